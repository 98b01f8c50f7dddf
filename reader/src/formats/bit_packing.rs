//! Samples that are packed from the highest bit, with each row starting on a byte, as in TIFF and PNG.

use crate::{Layout, Sample};

/// Widens rows of `packed_stride` bytes into rows of `stride` bytes of plain samples.
pub fn unpack(packed: &[u8], packed_stride: usize, stride: usize, layout: &Layout) -> Vec<u8> {
    let is_signed = matches!(layout.sample, Sample::I8 | Sample::I16 | Sample::I32 | Sample::I64);
    let mut samples = vec![0; packed.len() / packed_stride * stride];
    for (packed_row, row) in packed.chunks_exact(packed_stride).zip(samples.chunks_exact_mut(stride)) {
        if !is_signed && u8::BITS.is_multiple_of(layout.bits) {
            unpack_within_bytes(packed_row, layout.bits, row);
        } else {
            unpack_across_bytes(packed_row, layout, is_signed, row);
        }
    }
    samples
}

/// The quick case: unsigned samples of 1, 2 or 4 bits, none of which straddles two bytes.
fn unpack_within_bytes(packed: &[u8], bits: u32, row: &mut [u8]) {
    let samples_per_byte = (u8::BITS / bits) as usize;
    for (byte, samples) in packed.iter().zip(row.chunks_mut(samples_per_byte)) {
        for (sample, place) in samples.iter_mut().zip(0..) {
            *sample = byte << (place * bits) >> (u8::BITS - bits);
        }
    }
}

/// Bytes are shifted into a queue until it holds a whole sample. That is moved to the top of a word and back down,
/// which drops the samples before it and extends its sign.
fn unpack_across_bytes(packed: &[u8], layout: &Layout, is_signed: bool, row: &mut [u8]) {
    let sample_bytes = layout.sample.bytes();
    let spare_bits = u64::BITS - layout.bits;
    let mut bytes = packed.iter();
    let mut queue = 0u128;
    let mut queued_bits = 0;
    for sample in row.chunks_exact_mut(sample_bytes) {
        while queued_bits < layout.bits {
            queue = queue << u8::BITS | u128::from(*bytes.next().unwrap_or(&0));
            queued_bits += u8::BITS;
        }
        queued_bits -= layout.bits;
        let at_top = ((queue >> queued_bits) as u64) << spare_bits;
        let value = if is_signed { (at_top as i64 >> spare_bits) as u64 } else { at_top >> spare_bits };
        sample.copy_from_slice(&value.to_le_bytes()[..sample_bytes]);
    }
}
