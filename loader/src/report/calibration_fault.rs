//! Why a site calibration cannot place a scene.

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CalibrationFault {
    #[error("nothing says which system the real coordinates of its site calibration are in")]
    NoSystem,
    #[error("its site calibration has fewer than two pairs of points")]
    TooFew,
    #[error("the real coordinates of its site calibration are not longitude and latitude, in that order")]
    NotDegrees,
    #[error("the points of its site calibration are coincident, so they give no scale or rotation")]
    Coincident,
    #[error("its site calibration fits only when mirrored, as when easting and northing are swapped on one side")]
    Mirrored,
    /// `pair` is counted from one.
    #[error(
        "its site calibration fits badly: pair {pair} has a residual of {residual_m:.2} m, \
         and {tolerance_m:.2} m is allowed"
    )]
    Poor { pair: usize, residual_m: f64, tolerance_m: f64 },
    #[error("the two pairs of its site calibration give a scale of {local_unit_m:.4} m, which is no unit of length")]
    OddScale { local_unit_m: f64 },
    #[error("it lies at ({x:.0}, {y:.0}), too far from the local points of its site calibration for their spread")]
    FarFromPoints { x: f64, y: f64 },
}
