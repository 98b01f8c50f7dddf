//! Fits transforms to control points. It is arithmetic only, and knows no files or coordinate systems.
//!
//! ```
//! use terra_adjust::{ControlPoint, fit_similarity};
//!
//! let points = [
//!     ControlPoint { source: [1000.0, 5000.0], target: [420_000.0, 4_510_000.0] },
//!     ControlPoint { source: [1100.0, 5000.0], target: [420_000.0, 4_510_100.0] },
//! ];
//! let fit = fit_similarity(&points, 0.1)?;
//! assert_eq!(fit.similarity.rotation_degrees(), 90.0);
//! assert_eq!(fit.similarity.apply([1000.0, 5010.0]), [419_990.0, 4_510_000.0]);
//! # Ok::<(), terra_adjust::FitError>(())
//! ```

#![forbid(unsafe_code)]

mod similarity;

pub use similarity::{ControlPoint, Fit, FitError, Similarity, fit_similarity, scale_between};
