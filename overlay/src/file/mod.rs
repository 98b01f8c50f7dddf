//! The overlay's file: a header, checked blocks, and a directory of them. `docs/format.md` describes it.

mod blocks;
mod directory;

pub use blocks::{Block, BlockReader, BlockWriter, Compressed};
pub use directory::{Directory, FEATURES_PER_BLOCK, FeatureRecord};
