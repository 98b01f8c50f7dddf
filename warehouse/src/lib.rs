//! Segments, commits, the catalog and their mirrors.

/// Where a warehouse is.
pub type Location = std::path::PathBuf;
