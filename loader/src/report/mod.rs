//! What the loader tells its caller: typed errors, rejections, notes and progress.
//!
//! Each message gives the cause. Naming the flag or form field that would settle it is the caller's job.

mod balanced;
mod calibration_fault;
mod catalog_fault;
mod error;
mod note;
mod placement_fault;
mod progress;
mod rejection;
mod row_fault;
mod setting_name;
mod skipped;

pub use balanced::Balanced;
pub use calibration_fault::CalibrationFault;
pub use catalog_fault::CatalogFault;
pub use error::Error;
pub use note::{Note, NoteKind, Outlier};
pub use placement_fault::PlacementFault;
pub use progress::{Monitor, Progress};
pub use rejection::{Rejected, Rejection};
pub(crate) use row_fault::excerpt;
pub use row_fault::{BadRow, RowFault, RowPlace};
pub use setting_name::SettingName;
pub use skipped::{SkipReason, Skipped};
