//! A site calibration: the points that tie a local grid to the Earth.

use serde::{Deserialize, Serialize};
use terra_grid::{Crs, Extent};
use terra_reader::point_pairs::{self, InvalidPairs, PointPair, RealAxes};

/// A site spans less than this in degrees, and its control points span more in metres or feet.
const MAX_SITE_DEGREES: f64 = 1.0;

/// It is kept as it was given, and fitted whenever its scene is inspected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub(crate) pairs: Vec<PointPair>,
    pub(crate) real_axes: RealAxes,
}

impl Calibration {
    /// Also gives the system of the real coordinates, if the table shows it.
    pub fn parse(text: &str) -> Result<(Self, Option<Crs>), InvalidPairs> {
        let table = point_pairs::read(text)?;
        let real_axes = if look_like_degrees(&table.pairs) { RealAxes::LongitudeAndLatitude } else { table.real_axes };
        let crs = table.crs.or((real_axes == RealAxes::LongitudeAndLatitude).then(Crs::wgs84));
        Ok((Self { pairs: table.pairs, real_axes }, crs))
    }
}

fn look_like_degrees(pairs: &[PointPair]) -> bool {
    let Some(real) = Extent::around(pairs.iter().map(|pair| pair.real)) else { return false };
    let [lon, lat] = real.centre();
    lon.abs() <= 180.0 && lat.abs() <= 90.0 && real.width().max(real.height()) < MAX_SITE_DEGREES
}
