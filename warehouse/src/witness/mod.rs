//! Keeping the witness, which tells whether the mirrors within reach hold the latest acknowledged commit.

pub mod advance;
pub mod file;
mod renew;
pub mod staleness;
