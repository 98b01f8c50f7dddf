//! Planes of integers, packed without loss.
//!
//! One Zstandard frame holds the width and the height (16 bits each, little-endian), then each plane. A plane is each
//! value's difference from left + above − above-left (zero outside the plane), zigzag-coded in 32 bits and split into
//! four runs of bytes, lowest first.

use multiversion::multiversion;

use super::{Error, compress, decompress};

pub fn pack(width: u32, height: u32, planes: &[Vec<i32>]) -> Result<Vec<u8>, Error> {
    let area = width as usize * height as usize;
    let mut bytes = vec![0; 4 + 4 * area * planes.len()];
    bytes[..2].copy_from_slice(&(width as u16).to_le_bytes());
    bytes[2..4].copy_from_slice(&(height as u16).to_le_bytes());
    for (plane, runs) in planes.iter().zip(bytes[4..].chunks_mut(4 * area)) {
        predict(plane, width as usize, runs);
    }
    compress(&bytes)
}

#[multiversion(targets("x86_64+avx2"))]
fn predict(plane: &[i32], width: usize, runs: &mut [u8]) {
    let mut rises = plane.to_vec();
    rises[width..].iter_mut().zip(plane).for_each(|(rise, above)| *rise = rise.wrapping_sub(*above));
    let mut misses = rises.clone();
    for (misses, rises) in misses.chunks_mut(width).zip(rises.chunks(width)) {
        misses[1..].iter_mut().zip(rises).for_each(|(miss, left)| *miss = miss.wrapping_sub(*left));
    }
    for (byte, run) in runs.chunks_mut(plane.len()).enumerate() {
        run.iter_mut().zip(&misses).for_each(|(out, miss)| *out = (((miss << 1) ^ (miss >> 31)) >> (8 * byte)) as u8);
    }
}

/// The width, the height and the planes.
pub fn unpack<const PLANES: usize>(bytes: &[u8]) -> Result<(u32, u32, [Vec<i32>; PLANES]), Error> {
    let bytes = decompress(bytes)?;
    let side = |at: usize| bytes.get(at..at + 2).map_or(0, |side| usize::from(side[0]) | usize::from(side[1]) << 8);
    let (width, height) = (side(0), side(2));
    let area = width * height;
    if area == 0 || bytes.len() != 4 + 4 * area * PLANES {
        return Err(Error::new("stored pixels", "their size does not match their header"));
    }
    let planes = std::array::from_fn(|plane| restore(&bytes[4 + 4 * area * plane..][..4 * area], width));
    Ok((width as u32, height as u32, planes))
}

#[multiversion(targets("x86_64+avx2"))]
fn restore(runs: &[u8], width: usize) -> Vec<i32> {
    let area = runs.len() / 4;
    let [a, b, c, d] = [0, 1, 2, 3].map(|byte| &runs[byte * area..][..area]);
    let zigzag = (0..area).map(|at| u32::from_le_bytes([a[at], b[at], c[at], d[at]]));
    let mut plane: Vec<i32> = zigzag.map(|code| (code >> 1) as i32 ^ -((code & 1) as i32)).collect();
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
