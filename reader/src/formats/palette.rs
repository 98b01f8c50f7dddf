//! Turns the colours of a decoded picture back into one band and its palette.

/// As many as one byte can tell apart.
const MAX_COLOURS: usize = 256;
/// Black and white alone are a line map's, and any more greys are a photo's.
const MAX_GREYS_IN_A_MAP: usize = 2;

pub struct Palette {
    /// The colours that a picture uses, as red, green, blue and alpha, sorted.
    sorted: Vec<[u8; 4]>,
    /// The value of each, which is its place in the file's own palette. A nodata value counts by that.
    values: Vec<u8>,
}

impl Palette {
    /// From RGB or RGBA pixels. `None` if they have too many colours.
    pub fn of(pixels: &[u8], bands: usize, in_file: &[[u8; 3]]) -> Option<Self> {
        let mut colours = Vec::new();
        for pixel in pixels.chunks_exact(bands) {
            let colour = rgba(pixel);
            if let Err(place) = search(&colours, colour) {
                if colours.len() == MAX_COLOURS {
                    return None;
                }
                colours.insert(place, colour);
            }
        }
        Some(Self { values: places_in(in_file, &colours), sorted: colours })
    }

    /// `None` for a grey photo. GIF and BMP can store one only through a palette, so it is given as plain greys.
    pub fn colours(&self) -> Option<Vec<[u8; 4]>> {
        if self.is_grey_photo() {
            return None;
        }
        let mut colours = vec![[0, 0, 0, u8::MAX]; usize::from(*self.values.iter().max()?) + 1];
        for (value, colour) in self.values.iter().zip(&self.sorted) {
            colours[usize::from(*value)] = *colour;
        }
        Some(colours)
    }

    /// One byte for each pixel: its place in the palette, or its level in a grey photo. `None` if a colour is unknown.
    pub fn values_of(&self, pixels: &[u8], bands: usize) -> Option<Vec<u8>> {
        let pixels = pixels.chunks_exact(bands);
        if self.is_grey_photo() {
            return Some(pixels.map(|pixel| pixel[0]).collect());
        }
        pixels.map(|pixel| Some(self.values[search(&self.sorted, rgba(pixel)).ok()?])).collect()
    }

    fn is_grey_photo(&self) -> bool {
        let is_opaque_grey = |&[red, green, blue, alpha]: &[u8; 4]| red == green && green == blue && alpha == u8::MAX;
        self.sorted.len() > MAX_GREYS_IN_A_MAP && self.sorted.iter().all(is_opaque_grey)
    }
}

/// A place of its own for each colour: where the file's palette has it, or else any that is free.
fn places_in(in_file: &[[u8; 3]], colours: &[[u8; 4]]) -> Vec<u8> {
    let mut free: Vec<u8> = (0..=u8::MAX).collect();
    let mut take_own = |&[red, green, blue, _]: &[u8; 4]| {
        let found = free.iter().position(|place| in_file.get(usize::from(*place)) == Some(&[red, green, blue]))?;
        Some(free.remove(found))
    };
    let own: Vec<Option<u8>> = colours.iter().map(&mut take_own).collect();
    own.into_iter().filter_map(|place| place.or_else(|| free.pop())).collect()
}

fn rgba(pixel: &[u8]) -> [u8; 4] {
    [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)]
}

/// Colours are compared as whole words, which is quicker than byte by byte.
fn search(sorted: &[[u8; 4]], colour: [u8; 4]) -> Result<usize, usize> {
    sorted.binary_search_by_key(&u32::from_le_bytes(colour), |colour| u32::from_le_bytes(*colour))
}
