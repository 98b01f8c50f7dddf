//! A tile's pixels before they are encoded.

use terra_grid::TILE_PIXELS;
use terra_raster::{Error, Height, Heights, Mask, Picture, heights, lossless};

const HALF_TILE_PIXELS: i64 = TILE_PIXELS as i64 / 2;
/// The column and row at which each child starts: north-west, north-east, south-west, south-east.
const QUARTER_CORNERS: [[i64; 2]; 4] =
    [[0, 0], [HALF_TILE_PIXELS, 0], [0, HALF_TILE_PIXELS], [HALF_TILE_PIXELS, HALF_TILE_PIXELS]];

/// A picture whose every pixel is opaque or empty. For relief, also the heights that the picture shades, rounded as
/// they are stored.
#[derive(Clone, Debug, PartialEq)]
pub struct TileBuffer {
    pub picture: Picture,
    pub heights: Option<Heights>,
}

impl TileBuffer {
    /// A parent from its four halved children, in the order of `Node::children`. `None` if it has no child.
    pub fn join(quarters: [Option<&Self>; 4]) -> Option<Self> {
        let any_quarter = quarters.iter().flatten().next()?;
        let mut whole = Self {
            picture: Picture::empty(TILE_PIXELS, TILE_PIXELS),
            heights: any_quarter.heights.as_ref().map(|_| Heights::empty(TILE_PIXELS, TILE_PIXELS)),
        };
        for (quarter, [x, y]) in quarters.into_iter().zip(QUARTER_CORNERS) {
            let Some(quarter) = quarter else { continue };
            whole.picture.paste(&quarter.picture, x, y);
            if let (Some(heights), Some(quarter_heights)) = (&mut whole.heights, &quarter.heights) {
                heights.paste(quarter_heights, x, y);
            }
        }
        Some(whole)
    }

    /// This buffer, with its empty pixels taken from `below`.
    pub fn over(mut self, below: &Self) -> Self {
        self.picture.fill_from(&below.picture);
        if let (Some(heights), Some(heights_below)) = (&mut self.heights, &below.heights) {
            heights.fill_from(heights_below);
        }
        self
    }

    /// Empties the pixels that are not in the mask.
    pub fn keep(&mut self, mask: &Mask) {
        self.picture.keep(mask);
        if let Some(heights) = &mut self.heights {
            heights.keep(mask);
        }
    }

    /// Hillshade is averaged like any picture, not worked out again, so it needs no neighbours and has no seams.
    pub fn halve(&self) -> Self {
        Self { picture: self.picture.halve(), heights: self.heights.as_ref().map(halve_heights) }
    }

    /// For a checkpoint: the length of the encoded heights as four bytes (zero for none), the heights, then the picture.
    pub fn to_lossless(&self) -> Result<Vec<u8>, Error> {
        let heights = match &self.heights {
            Some(heights) => heights::encode(heights)?,
            None => Vec::new(),
        };
        let mut bytes = (heights.len() as u32).to_le_bytes().to_vec();
        bytes.extend(heights);
        bytes.extend(lossless::encode(&self.picture)?);
        Ok(bytes)
    }

    pub fn from_lossless(bytes: &[u8]) -> Result<Self, Error> {
        let cut_short = || Error::new("tile buffer", "it is cut short");
        let (length, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
        let heights_length = u32::from_le_bytes(*length) as usize;
        let (heights, picture) = rest.split_at_checked(heights_length).ok_or_else(cut_short)?;
        let picture = lossless::decode(picture)?;
        let heights = if heights.is_empty() { None } else { Some(heights::decode(heights)?) };
        Ok(Self { picture, heights })
    }
}

pub(crate) fn halve_heights(heights: &Heights) -> Heights {
    heights.halve().map(Height::rounded)
}

#[cfg(test)]
mod tests {
    use terra_raster::Rgba;

    use super::*;

    fn flat(level: u8) -> TileBuffer {
        TileBuffer {
            picture: Picture::from_fn(TILE_PIXELS, TILE_PIXELS, |_, _| Rgba::grey(level)),
            heights: Some(Heights::from_fn(TILE_PIXELS, TILE_PIXELS, |_, _| Height::of(level.into()))),
        }
    }

    #[test]
    fn children_go_to_their_corners_and_what_is_below_fills_the_gaps() {
        let [north_west, north_east, south_east] = [10, 20, 40].map(|level| flat(level).halve());
        let joined = TileBuffer::join([Some(&north_west), Some(&north_east), None, Some(&south_east)]).unwrap();
        let whole = joined.over(&flat(99));
        for (x, y, level) in [(99, 99, 10), (100, 99, 20), (99, 100, 99), (100, 100, 40)] {
            assert_eq!(whole.picture.get(x, y), Rgba::grey(level));
            assert_eq!(whole.heights.as_ref().unwrap().get(x, y).number(), Some(level.into()));
        }
        assert_eq!(TileBuffer::join([None; 4]), None);
    }

    #[test]
    fn lossless_bytes_give_the_buffer_back_or_an_error_if_cut_short() {
        for buffer in [flat(7), TileBuffer { heights: None, ..flat(7) }] {
            let bytes = buffer.to_lossless().unwrap();
            assert_eq!(TileBuffer::from_lossless(&bytes).unwrap(), buffer);
            for length in 0..bytes.len() {
                assert!(TileBuffer::from_lossless(&bytes[..length]).is_err(), "{length} bytes");
            }
        }
    }
}
