//! Looking after a warehouse, one verb to a file.

pub mod background;
pub mod gc;
mod inventory;
pub mod losses;
pub mod rebuild;
pub mod replay;
pub mod scrub;
pub mod status;
pub mod sync;
pub mod undo;
