//! The shift, rotation and scale that best take some points to others: a Helmert transformation of four parameters.

/// Sources that are closer together than this, in their own unit, are one point.
const MIN_SOURCE_SPREAD: f64 = 1e-6;

/// A point whose place is known in two planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ControlPoint {
    pub source: [f64; 2],
    pub target: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    /// The scale times the cosine of the rotation.
    a: f64,
    /// The scale times its sine.
    b: f64,
    /// Where the source's origin goes.
    shift: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    pub similarity: Similarity,
    /// How far each point misses its target, in the target's unit.
    pub residuals: Vec<f64>,
    /// The mean of the sources.
    pub source_centre: [f64; 2],
    /// Their root mean square distance from it.
    pub source_spread: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FitError {
    #[error("a fit needs at least two points")]
    TooFew,
    #[error("the points are coincident")]
    Coincident,
    #[error("the points fit only when mirrored")]
    Mirrored,
    /// `worst` is the index of the point with the greatest residual.
    #[error("a point misses its target by {residual}")]
    Poor { worst: usize, residual: f64 },
}

impl Similarity {
    pub fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.shift[0] + self.a * x - self.b * y, self.shift[1] + self.b * x + self.a * y]
    }

    /// Units of the target in one of the source.
    pub fn scale(&self) -> f64 {
        self.a.hypot(self.b)
    }

    /// Anticlockwise.
    pub fn rotation_degrees(&self) -> f64 {
        self.b.atan2(self.a).to_degrees()
    }

    /// In the order of GDAL's geotransform: the origin's x, x for each source x and each source y, then the same for y.
    pub fn affine_terms(&self) -> [f64; 6] {
        [self.shift[0], self.a, -self.b, self.shift[1], self.b, self.a]
    }
}

/// By least squares. No point may miss its target by more than `tolerance`, in the target's unit.
pub fn fit_similarity(points: &[ControlPoint], tolerance: f64) -> Result<Fit, FitError> {
    if points.len() < 2 {
        return Err(FitError::TooFew);
    }
    let (_, source_spread) = centre_and_spread(points, |point| point.source);
    let (_, target_spread) = centre_and_spread(points, |point| point.target);
    // Any transform that shrinks enough would fit targets that lie within the tolerance of each other.
    if source_spread < MIN_SOURCE_SPREAD || target_spread <= tolerance {
        return Err(FitError::Coincident);
    }

    let fit = least_squares(points);
    let (worst, residual) = fit.worst();
    if residual <= tolerance {
        return Ok(fit);
    }
    let mirror = |point: &ControlPoint| ControlPoint { source: [point.source[1], point.source[0]], ..*point };
    let mirrored: Vec<ControlPoint> = points.iter().map(mirror).collect();
    let (_, mirrored_residual) = least_squares(&mirrored).worst();
    if mirrored_residual <= tolerance { Err(FitError::Mirrored) } else { Err(FitError::Poor { worst, residual }) }
}

/// How much wider apart the targets lie than the sources. `None` if the sources are one point.
pub fn scale_between(points: &[ControlPoint]) -> Option<f64> {
    let (_, source_spread) = centre_and_spread(points, |point| point.source);
    let (_, target_spread) = centre_and_spread(points, |point| point.target);
    (source_spread >= MIN_SOURCE_SPREAD).then(|| target_spread / source_spread)
}

impl Fit {
    /// The index and size of the greatest residual.
    pub fn worst(&self) -> (usize, f64) {
        let residuals = self.residuals.iter().copied().enumerate();
        residuals.max_by(|(_, one), (_, other)| one.total_cmp(other)).unwrap_or_default()
    }

    pub fn root_mean_square(&self) -> f64 {
        let sum_of_squares: f64 = self.residuals.iter().map(|residual| residual * residual).sum();
        (sum_of_squares / self.residuals.len() as f64).sqrt()
    }
}

fn least_squares(points: &[ControlPoint]) -> Fit {
    let (source_centre, source_spread) = centre_and_spread(points, |point| point.source);
    let (target_centre, _) = centre_and_spread(points, |point| point.target);
    let mut along = 0.0;
    let mut across = 0.0;
    for point in points {
        let [x, y] = difference(point.source, source_centre);
        let [target_x, target_y] = difference(point.target, target_centre);
        along += x * target_x + y * target_y;
        across += x * target_y - y * target_x;
    }
    let sum_of_squares = source_spread * source_spread * points.len() as f64;
    let unshifted = Similarity { a: along / sum_of_squares, b: across / sum_of_squares, shift: [0.0; 2] };
    let similarity = Similarity { shift: difference(target_centre, unshifted.apply(source_centre)), ..unshifted };

    let residual = |point: &ControlPoint| {
        let [east, north] = difference(similarity.apply(point.source), point.target);
        east.hypot(north)
    };
    Fit { similarity, residuals: points.iter().map(residual).collect(), source_centre, source_spread }
}

/// The mean of one side of the points, and their root mean square distance from it.
fn centre_and_spread(points: &[ControlPoint], side: impl Fn(&ControlPoint) -> [f64; 2]) -> ([f64; 2], f64) {
    let count = points.len() as f64;
    let centre = [0, 1].map(|axis| points.iter().map(|point| side(point)[axis]).sum::<f64>() / count);
    let squares = points.iter().map(|point| difference(side(point), centre)).map(|[x, y]| x * x + y * y);
    (centre, (squares.sum::<f64>() / count).sqrt())
}

fn difference(one: [f64; 2], other: [f64; 2]) -> [f64; 2] {
    [one[0] - other[0], one[1] - other[1]]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(rows: &[[f64; 4]]) -> Vec<ControlPoint> {
        rows.iter().map(|&[x, y, east, north]| ControlPoint { source: [x, y], target: [east, north] }).collect()
    }

    #[test]
    fn any_similarity_is_found_again_and_no_other_fits_noisy_points_better() {
        const NOISE: f64 = 0.05;
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let scale = 0.1 + 3.0 * random.f64();
            let (sine, cosine) = (random.f64() * std::f64::consts::TAU).sin_cos();
            let truth = Similarity { a: scale * cosine, b: scale * sine, shift: [1e6 * random.f64(), 9e6] };
            let count = random.usize(3..12);
            let noisy_point = |_| {
                let source = [5000.0 + 900.0 * random.f64(), 1000.0 + 900.0 * random.f64()];
                ControlPoint { source, target: truth.apply(source).map(|exact| exact + NOISE * (random.f64() - 0.5)) }
            };
            let points: Vec<ControlPoint> = (0..count).map(noisy_point).collect();

            let fit = fit_similarity(&points, 2.0 * NOISE).unwrap();
            assert!((fit.similarity.scale() - scale).abs() < 1e-3);
            let misses = points.iter().map(|point| difference(truth.apply(point.source), point.target));
            let true_mean_square = misses.map(|[x, y]| x * x + y * y).sum::<f64>() / count as f64;
            assert!(fit.root_mean_square() <= true_mean_square.sqrt());
        }
    }

    #[test]
    fn points_that_fix_no_similarity_are_refused_with_the_cause() {
        for (rows, error) in [
            (&[[0.0, 0.0, 5.0, 5.0]][..], FitError::TooFew),
            (&[[1.0, 1.0, 5.0, 5.0], [1.0, 1.0, 9.0, 9.0]], FitError::Coincident),
            (&[[0.0, 0.0, 5.0, 5.0], [9.0, 9.0, 5.0, 5.01]], FitError::Coincident),
            (&[[0.0, 0.0, 0.0, 0.0], [9.0, 0.0, 0.0, 9.0], [0.0, 4.0, 4.0, 0.0]], FitError::Mirrored),
        ] {
            assert_eq!(fit_similarity(&points(rows), 0.1), Err(error));
        }
    }

    #[test]
    fn a_blunder_is_named() {
        let square = [[0.0, 0.0, 0.0, 0.0], [99.0, 0.0, 99.0, 0.0], [99.0, 99.0, 99.0, 99.0], [0.0, 99.0, 0.0, 99.0]];
        let with_blunder = points(&[&square[..], &[[50.0, 50.0, 55.0, 50.0]]].concat());
        assert!(matches!(fit_similarity(&with_blunder, 0.1), Err(FitError::Poor { worst: 4, .. })));
    }
}
