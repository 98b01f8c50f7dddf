//! Solves normal equations that are too large to write out, by preconditioned conjugate gradients.

use nalgebra::DVector;

pub type Vector = DVector<f64>;

/// Symmetric and positive definite.
pub trait Equations {
    /// The left-hand side, for some unknowns.
    fn times(&self, unknowns: &Vector) -> Vector;

    /// A rough solution for a right-hand side.
    fn precondition(&self, right: &Vector) -> Vector;
}

/// It stops when a step would lower the sum of squares by about `tolerance`, or after `max_steps`.
pub fn solve(equations: &impl Equations, right: Vector, tolerance: f64, max_steps: usize) -> Vector {
    let mut unknowns = Vector::zeros(right.len());
    let mut residual = right;
    let mut direction = equations.precondition(&residual);
    let mut remaining = residual.dot(&direction);
    for _ in 0..max_steps {
        if remaining <= tolerance {
            break;
        }
        let effect = equations.times(&direction);
        let length = remaining / direction.dot(&effect);
        unknowns.axpy(length, &direction, 1.0);
        residual.axpy(-length, &effect, 1.0);

        let downhill = equations.precondition(&residual);
        let still_remaining = residual.dot(&downhill);
        direction.axpy(1.0, &downhill, still_remaining / remaining);
        remaining = still_remaining;
    }
    unknowns
}
