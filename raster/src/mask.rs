//! Which pixels hold data, apart from the pixels.

use crate::{Error, Pixel, zstandard};

/// One bit for each pixel, row by row, the first pixel in the lowest bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask(Vec<u8>);

impl Mask {
    pub(crate) fn of<P: Pixel>(pixels: &[P]) -> Self {
        let byte = |run: &[P]| run.iter().rev().fold(0, |byte, pixel| byte << 1 | u8::from(!pixel.is_empty()));
        // Runs of a fixed length unroll.
        let (eights, rest) = pixels.as_chunks::<8>();
        let mut bytes: Vec<u8> = eights.iter().map(|run| byte(run)).collect();
        if !rest.is_empty() {
            bytes.push(byte(rest));
        }
        Self(bytes)
    }

    pub(crate) fn apply<P: Pixel>(&self, pixels: &mut [P]) {
        let runs_with_holes = pixels.chunks_mut(8).zip(&self.0).filter(|(_, byte)| **byte != u8::MAX);
        for (run, byte) in runs_with_holes {
            let holes = run.iter_mut().enumerate().filter(|(bit, _)| byte >> bit & 1 == 0);
            for (_, pixel) in holes {
                *pixel = P::zeroed();
            }
        }
    }

    /// Whether the pixel with this number holds data.
    pub fn has(&self, index: usize) -> bool {
        self.0.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1)
    }

    /// Whether this has every pixel that `other` has.
    pub fn contains(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(ours, theirs)| theirs & !ours == 0)
    }

    /// The bits as one Zstandard frame.
    pub fn encode(&self) -> Result<Vec<u8>, Error> {
        zstandard::compress(&self.0)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        zstandard::decompress(bytes).map(Self)
    }
}
