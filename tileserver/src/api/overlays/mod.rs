//! Overlays as JSON: their list, their features, and their share of a search. Their tiles are in `protocols/`.

pub mod features;
pub mod list;
pub mod search;
