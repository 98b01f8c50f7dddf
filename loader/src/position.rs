//! Where a scene's pixels are on the Earth.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use terra_grid::{Crs, Operation, Transform, Zone};

use crate::Fault;
use crate::affine::Affine;

const COARSEST_PIXEL_M: f64 = 1e6;
/// A square degree at 84° is ten times as tall as it is wide, so this is well past real use.
const MOST_ELONGATION: f64 = 100.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub width: u32,
    pub height: u32,
    pub affine: Affine,
    pub to_wgs84: Operation,
    /// How far east the same meridian comes round again, in a system that can run past 180°.
    pub period: Option<f64>,
    pub is_geographic: bool,
}

impl Position {
    /// Pins the datum shift that PROJ picks for the scene's centre.
    pub fn new(width: u32, height: u32, affine: Affine, crs: &Crs) -> Result<Self, Fault> {
        if !affine.is_invertible() {
            return Err(Fault::corrupt("its position gives its pixels no size"));
        }
        let centre = affine.apply([f64::from(width) / 2.0, f64::from(height) / 2.0]);
        let off_the_earth = || Fault::OffTheEarth { x: centre[0].round(), y: centre[1].round(), crs: crs.to_string() };
        let (period, is_geographic) = (crs.period(), crs.is_geographic());
        let (mut probe, mut corner) = (centre, affine.apply([0.0, 0.0]));
        if let Some(period) = period {
            corner = [0, 1].map(|axis| (corner[axis] - centre[axis]).abs());
            // Longitudes from 0 to 360 are common, and so is a half pixel past the pole.
            let tallest = if is_geographic { 0.26 * period } else { period };
            if centre[0].abs() > period || corner[0] > 0.6 * period || centre[1].abs() + corner[1] > tallest {
                return Err(off_the_earth());
            }
            probe[0] -= (probe[0] / period).round() * period;
        }
        let to_wgs84 = Transform::between(crs, &Crs::wgs84())?.operation_at(probe).ok_or_else(off_the_earth)?;
        let position = Self { width, height, affine, to_wgs84, period, is_geographic };

        // Most projections turn any numbers into some longitude and latitude, but not back into the same numbers.
        let (locator, mut points) = (position.locator()?, [position.centre()]);
        locator.to_lon_lat(&mut points);
        let on_earth = points[0][1].abs() <= 90.0;
        locator.to_pixels(&mut points);
        let back = affine.apply(points[0]);
        let miss_m = (back[0] - centre[0]).hypot(back[1] - centre[1]) * crs.metres_per_unit();
        if on_earth && miss_m < 10.0 { Ok(position) } else { Err(off_the_earth()) }
    }

    pub fn centre(&self) -> [f64; 2] {
        [f64::from(self.width) / 2.0, f64::from(self.height) / 2.0]
    }

    pub fn locator(&self) -> Result<Locator<'_>, terra_grid::Error> {
        Ok(Locator { position: self, transform: Transform::pinned(&self.to_wgs84)? })
    }

    /// The square root of a pixel's area on the ground, at the centre or, if that is near a pole, on the way to a corner.
    pub fn ground_pixel_m(&self) -> Result<f64, Fault> {
        let locator = self.locator()?;
        let corners = [[-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0]];
        let towards =
            [0.0, 0.5, 0.9, 1.0].into_iter().flat_map(|share| corners.map(|sign| [share * sign[0], share * sign[1]]));
        let mut sides = towards.filter_map(|step| {
            let [x, y] = [0, 1].map(|axis| self.centre()[axis] * (1.0 + step[axis]));
            let mut points = [[x, y], [x + 1.0, y], [x, y + 1.0]];
            locator.to_lon_lat(&mut points);
            Transform::between(&Crs::wgs84(), &Zone::at(points[0][0], points[0][1])?.into()).ok()?.apply(&mut points);
            Some([1, 2].map(|side| [points[side][0] - points[0][0], points[side][1] - points[0][1]]))
        });
        let [across, down] = sides.next().ok_or(Fault::Polar)?;
        let (width_m, height_m) = (across[0].hypot(across[1]), down[0].hypot(down[1]));
        let (side_m, longest_m) = ((across[0] * down[1] - across[1] * down[0]).abs().sqrt(), width_m.max(height_m));
        if longest_m <= COARSEST_PIXEL_M && longest_m <= side_m * MOST_ELONGATION.sqrt() {
            return Ok(side_m);
        }
        Err(Fault::PastLimit(format!(
            "its pixels are {width_m:.3} by {height_m:.3} m on the ground; they may be 1,000 km long, \
             and {MOST_ELONGATION} times as long as wide; check the world file and the coordinate system"
        )))
    }

    /// Whether two pictures lie on the same ground, to within a pixel.
    pub fn matches(&self, other: &Self) -> bool {
        let corners = |position: &Self| {
            let (width, height) = (f64::from(position.width), f64::from(position.height));
            [[0.0, 0.0], [width, 0.0], [0.0, height]].map(|corner| self.affine.invert(position.affine.apply(corner)))
        };
        let near = |(a, b): (&[f64; 2], [f64; 2])| (a[0] - b[0]).hypot(a[1] - b[1]) < 1.0;
        self.to_wgs84 == other.to_wgs84 && corners(self).iter().zip(corners(other)).all(near)
    }
}

/// A position, ready to transform points on this thread.
pub struct Locator<'a> {
    position: &'a Position,
    transform: Rc<Transform>,
}

impl Locator<'_> {
    pub fn to_lon_lat(&self, points: &mut [[f64; 2]]) {
        let pole =
            self.position.period.filter(|_| self.position.is_geographic).map_or(f64::INFINITY, |period| period / 4.0);
        for point in points.iter_mut() {
            let [x, y] = self.position.affine.apply(*point);
            *point = [x, y.clamp(-pole, pole)];
        }
        self.transform.apply(points);
    }

    pub fn to_pixels(&self, points: &mut [[f64; 2]]) {
        self.transform.apply_inverse(points);
        let centre = self.position.affine.apply(self.position.centre());
        for point in points {
            if let Some(period) = self.position.period {
                point[0] += ((centre[0] - point[0]) / period).round() * period;
            }
            *point = self.position.affine.invert(*point);
        }
    }
}
