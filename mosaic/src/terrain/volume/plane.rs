//! A plane fitted by least squares.

/// Points whose spread across is below a 100,000th of their spread along are in line, and fix no plane.
const MIN_BREADTH: f64 = 1e-10;

#[derive(Clone, Copy, Debug)]
pub struct Plane {
    /// A point on it.
    pub centre: [f64; 3],
    /// Its rise for each unit of x, and of y.
    pub slope: [f64; 2],
}

impl Plane {
    /// `None` if the points are in line when seen from above.
    pub fn fitted(points: &[[f64; 3]]) -> Option<Self> {
        let centre = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
        let moment = |a: usize, b: usize| -> f64 {
            points.iter().map(|point| (point[a] - centre[a]) * (point[b] - centre[b])).sum()
        };
        let xx = moment(0, 0);
        let xy = moment(0, 1);
        let yy = moment(1, 1);
        let xz = moment(0, 2);
        let yz = moment(1, 2);
        let determinant = xx * yy - xy * xy;
        let slope = [(xz * yy - yz * xy) / determinant, (yz * xx - xz * xy) / determinant];
        (determinant > MIN_BREADTH * (xx + yy).powi(2)).then_some(Self { centre, slope })
    }

    #[inline]
    pub fn z_at(&self, [x, y]: [f64; 2]) -> f64 {
        self.centre[2] + self.slope[0] * (x - self.centre[0]) + self.slope[1] * (y - self.centre[1])
    }

    /// How far a point is above it.
    pub fn residual(&self, [x, y, z]: [f64; 3]) -> f64 {
        z - self.z_at([x, y])
    }

    /// The root mean square of the residuals.
    pub fn misfit(&self, points: &[[f64; 3]]) -> f64 {
        let squares: f64 = points.iter().map(|point| self.residual(*point).powi(2)).sum();
        (squares / points.len() as f64).sqrt()
    }
}
