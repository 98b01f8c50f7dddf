//! Writes Cloud Optimized GeoTIFF in one pass.
//!
//! Blocks are streamed, smallest overview first, behind room kept for the directories. Those are written last, when
//! it is known whether the file needs BigTIFF's offsets.

mod blocks;
mod codec;
mod directory;
mod georeference;
mod header;
mod writer;

pub use blocks::{block_count, blocks, with_overviews};
pub use codec::{BlockCodec, LOSSLESS, jpeg, numbers};
pub use writer::CogWriter;
