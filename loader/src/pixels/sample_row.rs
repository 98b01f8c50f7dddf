//! One row of a slab, read as numbers whatever the type of its samples.

use std::marker::PhantomData;
use std::slice::ChunksExact;

use bytemuck::Pod;
use terra_raster::Rgba;

/// Its samples are of type `T`.
pub struct SampleRow<'a, T, F> {
    pub bytes: &'a [u8],
    pixel_bytes: usize,
    to_number: F,
    sample: PhantomData<T>,
}

impl<'a, T: Pod, F: Fn(T) -> f64> SampleRow<'a, T, F> {
    pub fn new(bytes: &'a [u8], pixel_bytes: usize, to_number: F) -> Self {
        Self { bytes, pixel_bytes, to_number, sample: PhantomData }
    }

    pub fn pixels(&self) -> ChunksExact<'a, u8> {
        self.bytes.chunks_exact(self.pixel_bytes)
    }

    #[inline(always)]
    pub fn value(&self, pixel: &[u8], band: usize) -> f64 {
        (self.to_number)(bytemuck::pod_read_unaligned(&pixel[band * size_of::<T>()..][..size_of::<T>()]))
    }

    /// Colours each pixel from the values of three of its bands.
    #[inline(always)]
    pub fn colour_by(&self, [red, green, blue]: [usize; 3], out: &mut [Rgba], colour: impl Fn([f64; 3]) -> Rgba) {
        for (pixel, out) in self.pixels().zip(out) {
            *out = colour([self.value(pixel, red), self.value(pixel, green), self.value(pixel, blue)]);
        }
    }
}
