//! Stored tiles as a picture of any area in any coordinate system.
