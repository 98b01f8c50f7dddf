//! From pixels to coordinates.

use serde::{Deserialize, Serialize};

/// An affine transform in GDAL's order: x of the top left corner, x per column, x per row, then the same three for y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geotransform(pub [f64; 6]);

impl Geotransform {
    /// From the centre of the first pixel, and the steps to the next column and the next row.
    pub(crate) fn from_first_centre(centre: [f64; 2], per_column: [f64; 2], per_row: [f64; 2]) -> Self {
        Self([centre[0], per_column[0], per_row[0], centre[1], per_column[1], per_row[1]]).shifted(-0.5, -0.5)
    }

    pub fn apply(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        let [x, x_per_column, x_per_row, y, y_per_column, y_per_row] = self.0;
        [x + x_per_column * column + x_per_row * row, y + y_per_column * column + y_per_row * row]
    }

    /// From coordinates back to pixels.
    pub fn invert(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, x_per_column, x_per_row, y, y_per_column, y_per_row] = self.0;
        let east = point[0] - x;
        let north = point[1] - y;
        let determinant = self.determinant();
        let column = (y_per_row * east - x_per_row * north) / determinant;
        let row = (x_per_column * north - y_per_column * east) / determinant;
        [column, row]
    }

    pub fn is_invertible(&self) -> bool {
        self.0.iter().all(|term| term.is_finite()) && self.determinant().is_normal()
    }

    /// Programs that know no position write pixel coordinates, counted from the top or from the bottom.
    pub fn is_placeholder(&self, picture_height: u32) -> bool {
        let placeholders = [
            [0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
            [0.0, 1.0, 0.0, 0.0, 0.0, -1.0],
            [0.0, 1.0, 0.0, picture_height.into(), 0.0, -1.0],
        ];
        placeholders.contains(&self.0)
    }

    /// The same grid with its origin moved by so many pixels.
    pub fn shifted(&self, columns: f64, rows: f64) -> Self {
        let [_, x_per_column, x_per_row, _, y_per_column, y_per_row] = self.0;
        let [x, y] = self.apply([columns, rows]);
        Self([x, x_per_column, x_per_row, y, y_per_column, y_per_row])
    }

    fn determinant(&self) -> f64 {
        let [_, x_per_column, x_per_row, _, y_per_column, y_per_row] = self.0;
        x_per_column * y_per_row - x_per_row * y_per_column
    }
}
