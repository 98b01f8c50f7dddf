//! Tile keys, scales, zones and coordinate transforms.
