//! Reads what a request asks for. Every error names the parameter that is wrong.

pub mod crs;
pub mod params;
mod period;
pub mod style;

pub use params::Params;
pub use period::Period;
