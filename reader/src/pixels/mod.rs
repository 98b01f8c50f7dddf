//! The form in which every format gives its pixels: blocks of plain samples.

mod decoder;
mod layout;
mod sample;

pub(crate) use decoder::slabs;
pub use decoder::{Decoder, SLAB_ROWS, Sink, Slab};
pub use layout::Layout;
pub use sample::Sample;
