//! A line that someone has drawn, and stations along it.

use geo::{Geometry, LineString};
use terra_grid::geodesy::{distance_and_bearing, wrap_longitude};
use terra_grid::{Bounds, Extent};

use super::TerrainError;
use super::outline::densified;
use super::region::unwrapped;

/// Stations closer than this are one.
const MIN_GAP_M: f64 = 0.001;
/// Of all the lines or sides that are measured at once: about 500,000 km.
const MAX_TOTAL_DEGREES: f64 = 5_000.0;

/// Its legs are straight in longitude and latitude.
#[derive(Clone, Debug)]
pub struct Transect {
    pub name: String,
    /// Its corners, and enough points between them that distance is in proportion from each to the next.
    path: Vec<Station>,
    corners: Vec<Station>,
}

#[derive(Clone, Copy, Debug)]
pub struct Station {
    /// From the start, on the ellipsoid.
    pub distance_m: f64,
    /// The longitude may run on past 180°.
    pub point: [f64; 2],
}

impl Transect {
    /// One for each line of each feature.
    pub fn all_in(features: &[(Option<String>, Geometry)]) -> Result<Vec<Self>, TerrainError> {
        check_total_length(features.iter().flat_map(|(_, geometry)| lines_in(geometry)))?;
        let mut transects = Vec::new();
        for (name, geometry) in features {
            let lines = lines_in(geometry);
            for (part, line) in (1..).zip(&lines) {
                let name = match name {
                    Some(name) if lines.len() > 1 => format!("{name}, part {part}"),
                    Some(name) => name.clone(),
                    None => format!("Line {}", transects.len() + 1),
                };
                let transect = Self::through(&unwrapped(line, 0.0, &name)?, name);
                if transect.length_m() < MIN_GAP_M {
                    return Err(TerrainError::NoLength { name: transect.name });
                }
                transects.push(transect);
            }
        }
        if transects.is_empty() { Err(TerrainError::NoLine) } else { Ok(transects) }
    }

    pub(super) fn through(corner_points: &[[f64; 2]], name: String) -> Self {
        let mut path: Vec<Station> = Vec::new();
        let mut corners = Vec::new();
        for point in densified(corner_points) {
            let distance_m =
                path.last().map_or(0.0, |last| last.distance_m + distance_and_bearing(last.point, point).0);
            let station = Station { distance_m, point };
            path.push(station);
            if corner_points.get(corners.len()) == Some(&point) {
                corners.push(station);
            }
        }
        Self { name, path, corners }
    }

    pub(super) fn length_m(&self) -> f64 {
        self.path.last().map_or(0.0, |end| end.distance_m)
    }

    pub(super) fn corner_count(&self) -> usize {
        self.corners.len()
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        Extent::around(self.corners.iter().map(|corner| corner.point)).as_ref().map(Bounds::wrapping)
    }

    /// The station that is so far along. The transect must have a length.
    pub(super) fn at(&self, distance_m: f64) -> Station {
        let next = self.path.partition_point(|station| station.distance_m < distance_m).clamp(1, self.path.len() - 1);
        let before = self.path[next - 1];
        let after = self.path[next];
        let leg_m = after.distance_m - before.distance_m;
        let fraction = if leg_m > 0.0 { (distance_m - before.distance_m) / leg_m } else { 0.0 };
        let point = [0, 1].map(|axis| before.point[axis] + fraction * (after.point[axis] - before.point[axis]));
        Station { distance_m, point }
    }

    /// One at each multiple of `step_m`, from the start.
    pub(super) fn steps(&self, step_m: f64) -> impl Iterator<Item = Station> {
        let count = (self.length_m() / step_m).ceil() as usize;
        (0..count).map(move |step| self.at(step as f64 * step_m))
    }

    /// The [`Self::steps`] and the corners, in order.
    pub(super) fn stations(&self, step_m: f64) -> Vec<Station> {
        let mut stations: Vec<Station> = self.steps(step_m).chain(self.corners.iter().copied()).collect();
        stations.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        stations.dedup_by(|next, kept| next.distance_m - kept.distance_m < MIN_GAP_M);
        stations
    }
}

impl Station {
    pub fn lon_lat(&self) -> [f64; 2] {
        [wrap_longitude(self.point[0]), self.point[1]]
    }
}

/// A few corners can make a very long line, and the work of following one grows with its length.
pub(super) fn check_total_length(lines: impl Iterator<Item = LineString>) -> Result<(), TerrainError> {
    let degrees = |line: LineString| line.lines().map(|leg| wrap_longitude(leg.dx()).hypot(leg.dy())).sum::<f64>();
    if lines.map(degrees).sum::<f64>() > MAX_TOTAL_DEGREES { Err(TerrainError::TooLong) } else { Ok(()) }
}

pub(super) fn lines_in(geometry: &Geometry) -> Vec<LineString> {
    let mut lines = match geometry {
        Geometry::LineString(line) => vec![line.clone()],
        Geometry::MultiLineString(lines) => lines.0.clone(),
        Geometry::GeometryCollection(members) => members.iter().flat_map(lines_in).collect(),
        _ => Vec::new(),
    };
    lines.retain(|line| !line.0.is_empty());
    lines
}
