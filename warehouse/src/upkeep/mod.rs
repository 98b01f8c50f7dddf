//! Looking after a warehouse, one verb to a file.

pub mod background;
mod background_scrub;
pub mod gc;
pub mod losses;
pub mod rebuild;
pub mod scrub;
mod scrub_pass;
pub mod status;
mod stop_signal;
pub mod sync;
pub mod undo;
