//! The web map, built and embedded.
