//! Planes of integers, packed without loss.
//!
//! One Zstandard frame holds the width and the height (16 bits each, little-endian), then each plane. A plane is stored
//! as residuals: each value's difference from left + above − above-left (zero outside the plane). They are
//! zigzag-coded in 32 bits and split into four runs of bytes, lowest first, so that smooth data is mostly zeros.

use multiversion::multiversion;

use crate::{Error, zstandard};

const HEADER_BYTES: usize = 4;
const VALUE_BYTES: usize = size_of::<i32>();

pub struct Planes<const COUNT: usize> {
    pub width: u32,
    pub height: u32,
    /// Each is row by row.
    pub planes: [Vec<i32>; COUNT],
}

impl<const COUNT: usize> Planes<COUNT> {
    pub fn pack(&self) -> Result<Vec<u8>, Error> {
        let plane_bytes = VALUE_BYTES * self.width as usize * self.height as usize;
        let mut bytes = vec![0; HEADER_BYTES + COUNT * plane_bytes];
        let (header, body) = bytes.split_at_mut(HEADER_BYTES);
        header.copy_from_slice([self.width as u16, self.height as u16].map(u16::to_le_bytes).as_flattened());
        for (plane, runs) in self.planes.iter().zip(body.chunks_mut(plane_bytes)) {
            write_residuals(plane, self.width as usize, runs);
        }
        zstandard::compress(&bytes)
    }

    pub fn unpack(frame: &[u8]) -> Result<Self, Error> {
        let wrong_size = || Error::new("stored pixels", "their size does not match their header");
        let bytes = zstandard::decompress(frame)?;
        let (header, body) = bytes.split_first_chunk::<HEADER_BYTES>().ok_or_else(wrong_size)?;
        let width = u16::from_le_bytes([header[0], header[1]]);
        let height = u16::from_le_bytes([header[2], header[3]]);
        let plane_bytes = VALUE_BYTES * usize::from(width) * usize::from(height);
        if plane_bytes == 0 || body.len() != COUNT * plane_bytes {
            return Err(wrong_size());
        }
        let plane = |index: usize| read_residuals(&body[index * plane_bytes..][..plane_bytes], width.into());
        Ok(Self { width: width.into(), height: height.into(), planes: std::array::from_fn(plane) })
    }
}

/// A residual is found in two steps: the rise from the value above, then that less the rise to its left.
#[multiversion(targets("x86_64+avx2"))]
fn write_residuals(plane: &[i32], width: usize, runs: &mut [u8]) {
    let mut rises = plane.to_vec();
    for (rise, above) in rises[width..].iter_mut().zip(plane) {
        *rise = rise.wrapping_sub(*above);
    }
    let mut residuals = rises.clone();
    for (residuals, rises) in residuals.chunks_mut(width).zip(rises.chunks(width)) {
        for (residual, left) in residuals[1..].iter_mut().zip(rises) {
            *residual = residual.wrapping_sub(*left);
        }
    }
    for (byte, run) in runs.chunks_mut(plane.len()).enumerate() {
        for (out, residual) in run.iter_mut().zip(&residuals) {
            *out = (zigzag(*residual) >> (8 * byte)) as u8;
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn read_residuals(runs: &[u8], width: usize) -> Vec<i32> {
    let count = runs.len() / VALUE_BYTES;
    let [a, b, c, d] = [0, 1, 2, 3].map(|byte| &runs[byte * count..][..count]);
    let codes = (0..count).map(|index| u32::from_le_bytes([a[index], b[index], c[index], d[index]]));
    let mut plane: Vec<i32> = codes.map(unzigzag).collect();
    let mut above = vec![0i32; width];
    for row in plane.chunks_mut(width) {
        let mut rise = 0i32;
        for (value, above) in row.iter_mut().zip(&mut above) {
            rise = rise.wrapping_add(*value);
            *above = above.wrapping_add(rise);
            *value = *above;
        }
    }
    plane
}

/// Numbers 0, −1, 1, −2 and so on from zero up, so that small values of either sign have no high bits.
#[inline(always)]
fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

#[inline(always)]
fn unzigzag(code: u32) -> i32 {
    (code >> 1) as i32 ^ -((code & 1) as i32)
}
