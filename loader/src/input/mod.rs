//! The files of a delivery: finding the scenes, and reading them and their sidecars in place or inside a zip.

mod archive;
mod file;
mod find;
pub mod sidecar;

pub use file::{ReadAt, SourceFile, scratch_file, stamp};
pub use find::{Found, Input, find};
