//! Turns the colours of a decoded picture back into one band and its palette.

/// As many as one byte can tell apart.
const MAX_COLOURS: usize = 256;
/// Black and white alone are a line map's, and any more greys are a photo's.
const MAX_GREYS_IN_A_MAP: usize = 2;

/// The colours that a picture uses, as red, green, blue and alpha, sorted.
pub struct Palette(Vec<[u8; 4]>);

impl Palette {
    /// From RGB or RGBA pixels. `None` if they have too many colours.
    pub fn of(pixels: &[u8], bands: usize) -> Option<Self> {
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
        Some(Self(colours))
    }

    /// `None` for a grey photo. GIF and BMP can store one only through a palette, so it is given as plain greys.
    pub fn colours(&self) -> Option<Vec<[u8; 4]>> {
        if self.is_grey_photo() { None } else { Some(self.0.clone()) }
    }

    /// One byte for each pixel: its place in the palette, or its level in a grey photo. `None` if a colour is unknown.
    pub fn values_of(&self, pixels: &[u8], bands: usize) -> Option<Vec<u8>> {
        let pixels = pixels.chunks_exact(bands);
        if self.is_grey_photo() {
            return Some(pixels.map(|pixel| pixel[0]).collect());
        }
        pixels.map(|pixel| Some(search(&self.0, rgba(pixel)).ok()? as u8)).collect()
    }

    fn is_grey_photo(&self) -> bool {
        let is_opaque_grey = |&[red, green, blue, alpha]: &[u8; 4]| red == green && green == blue && alpha == u8::MAX;
        self.0.len() > MAX_GREYS_IN_A_MAP && self.0.iter().all(is_opaque_grey)
    }
}

fn rgba(pixel: &[u8]) -> [u8; 4] {
    [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)]
}

/// Colours are compared as whole words, which is quicker than byte by byte.
fn search(sorted: &[[u8; 4]], colour: [u8; 4]) -> Result<usize, usize> {
    sorted.binary_search_by_key(&u32::from_le_bytes(colour), |colour| u32::from_le_bytes(*colour))
}
