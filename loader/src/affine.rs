//! From pixels to coordinates.

use serde::{Deserialize, Serialize};

/// In GDAL's order: x of the top left corner, x per column, x per row, then the same three for y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affine(pub [f64; 6]);

impl Affine {
    pub fn apply(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        let [x, a, b, y, d, e] = self.0;
        [x + a * column + b * row, y + d * column + e * row]
    }

    /// From coordinates back to pixels.
    pub fn invert(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, a, b, y, d, e] = self.0;
        let (east, north, determinant) = (point[0] - x, point[1] - y, a * e - b * d);
        [(e * east - b * north) / determinant, (a * north - d * east) / determinant]
    }

    pub fn is_invertible(&self) -> bool {
        let [_, a, b, _, d, e] = self.0;
        self.0.iter().all(|term| term.is_finite()) && (a * e - b * d).is_normal()
    }

    /// The same grid with its origin moved by so many pixels.
    pub fn shifted(&self, columns: f64, rows: f64) -> Self {
        let ([_, a, b, _, d, e], [x, y]) = (self.0, self.apply([columns, rows]));
        Self([x, a, b, y, d, e])
    }
}
