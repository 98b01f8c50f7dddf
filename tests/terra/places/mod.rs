//! End-to-end tests: places.
