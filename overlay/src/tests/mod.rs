//! Overlays that are built and read back through the crate's public interface.

mod crowding;
mod file;
mod fixture;
mod searching;
mod tiles;
