//! End-to-end tests: storage.
