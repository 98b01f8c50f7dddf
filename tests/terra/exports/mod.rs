//! End-to-end tests: exports.
