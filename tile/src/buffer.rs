//! A tile's pixels before they are encoded.

use terra_grid::TILE_PIXELS;
use terra_raster::{Error, Mask, Picture, Pixel, Rgba, Values, lossless};

use crate::Numbers;

const HALF_TILE_PIXELS: i64 = TILE_PIXELS as i64 / 2;
/// The column and row at which each child starts: north-west, north-east, south-west, south-east.
const QUARTER_CORNERS: [[i64; 2]; 4] =
    [[0, 0], [HALF_TILE_PIXELS, 0], [0, HALF_TILE_PIXELS], [HALF_TILE_PIXELS, HALF_TILE_PIXELS]];
/// Values get their colours when they are served, from a range that other scenes have a part in. So their stored
/// picture shows only where they are.
const VALUES_GREY: Rgba = Rgba::grey(128);

/// A picture whose every pixel is opaque or empty. For relief and values, also their numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct TileBuffer {
    pub picture: Picture,
    pub numbers: Option<Numbers>,
}

impl TileBuffer {
    pub fn of_values(values: &Values) -> Self {
        let picture = values.map(|value| if value.is_empty() { Rgba::EMPTY } else { VALUES_GREY });
        Self { picture, numbers: Some(Numbers::of_values(values)) }
    }

    /// A parent from its four halved children, in the order of `Node::children`. `None` if it has no child.
    pub fn join(quarters: [Option<&Self>; 4]) -> Option<Self> {
        let any_quarter = quarters.iter().flatten().next()?;
        let mut whole = Self {
            picture: Picture::empty(TILE_PIXELS, TILE_PIXELS),
            numbers: any_quarter.numbers.as_ref().map(|numbers| numbers.empty_like(TILE_PIXELS)),
        };
        for (quarter, [x, y]) in quarters.into_iter().zip(QUARTER_CORNERS) {
            let Some(quarter) = quarter else { continue };
            whole.picture.paste(&quarter.picture, x, y);
            if let (Some(numbers), Some(quarter_numbers)) = (&mut whole.numbers, &quarter.numbers) {
                numbers.values.paste(&quarter_numbers.values, x, y);
            }
        }
        Some(whole)
    }

    /// This buffer, with its empty pixels taken from `below`.
    pub fn over(mut self, below: &Self) -> Self {
        self.picture.fill_from(&below.picture);
        if let (Some(numbers), Some(numbers_below)) = (&mut self.numbers, &below.numbers) {
            numbers.values.fill_from(&numbers_below.values);
        }
        self
    }

    /// Empties the pixels that are not in the mask.
    pub fn keep(&mut self, mask: &Mask) {
        self.picture.keep(mask);
        if let Some(numbers) = &mut self.numbers {
            numbers.values.keep(mask);
        }
    }

    /// Hillshade is averaged like any picture, not worked out again, so it needs no neighbours and has no seams.
    pub fn halve(&self) -> Self {
        Self { picture: self.picture.halve(), numbers: self.numbers.as_ref().map(Numbers::halve) }
    }

    /// For a checkpoint: the length of the encoded numbers as four bytes (zero for none), the numbers, then the picture.
    pub fn to_lossless(&self) -> Result<Vec<u8>, Error> {
        let numbers = match &self.numbers {
            Some(numbers) => numbers.encode()?,
            None => Vec::new(),
        };
        let mut bytes = (numbers.len() as u32).to_le_bytes().to_vec();
        bytes.extend(numbers);
        bytes.extend(lossless::encode(&self.picture)?);
        Ok(bytes)
    }

    pub fn from_lossless(bytes: &[u8]) -> Result<Self, Error> {
        let cut_short = || Error::new("tile buffer", "it is cut short");
        let (length, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
        let numbers_length = u32::from_le_bytes(*length) as usize;
        let (numbers, picture) = rest.split_at_checked(numbers_length).ok_or_else(cut_short)?;
        let picture = lossless::decode(picture)?;
        let numbers = if numbers.is_empty() { None } else { Some(Numbers::decode(numbers)?) };
        Ok(Self { picture, numbers })
    }
}

#[cfg(test)]
mod tests {
    use terra_raster::{Height, Heights, Value};

    use super::*;

    fn flat(level: u8) -> TileBuffer {
        TileBuffer {
            picture: Picture::from_fn(TILE_PIXELS, TILE_PIXELS, |_, _| Rgba::grey(level)),
            numbers: Some(Numbers::of_heights(&Heights::from_fn(TILE_PIXELS, TILE_PIXELS, |_, _| {
                Height::of(level.into())
            }))),
        }
    }

    #[test]
    fn children_go_to_their_corners_and_what_is_below_fills_the_gaps() {
        let [north_west, north_east, south_east] = [10, 20, 40].map(|level| flat(level).halve());
        let joined = TileBuffer::join([Some(&north_west), Some(&north_east), None, Some(&south_east)]).unwrap();
        let whole = joined.over(&flat(99));
        for (x, y, level) in [(99, 99, 10), (100, 99, 20), (99, 100, 99), (100, 100, 40)] {
            assert_eq!(whole.picture.get(x, y), Rgba::grey(level));
            assert_eq!(whole.numbers.as_ref().unwrap().values.get(x, y).number(), Some(level.into()));
        }
        assert_eq!(TileBuffer::join([None; 4]), None);
    }

    #[test]
    fn lossless_bytes_give_the_buffer_back_or_an_error_if_cut_short() {
        let values = TileBuffer::of_values(&Values::from_fn(8, 8, |x, _| Value::of(x as f32 / 7000.0)));
        for buffer in [flat(7), values, TileBuffer { numbers: None, ..flat(7) }] {
            let bytes = buffer.to_lossless().unwrap();
            assert_eq!(TileBuffer::from_lossless(&bytes).unwrap(), buffer);
            for length in 0..bytes.len() {
                assert!(TileBuffer::from_lossless(&bytes[..length]).is_err(), "{length} bytes");
            }
        }
    }
}
