//! A box in the units of some coordinate system.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub min_x: f64,
    pub min_y: f64,
    pub max_x: f64,
    pub max_y: f64,
}

impl Extent {
    /// The box that is one point.
    pub const fn point([x, y]: [f64; 2]) -> Self {
        Self { min_x: x, min_y: y, max_x: x, max_y: y }
    }

    /// The box around the finite points, if there are any.
    pub fn around(points: impl IntoIterator<Item = [f64; 2]>) -> Option<Self> {
        points
            .into_iter()
            .filter(|[x, y]| x.is_finite() && y.is_finite())
            .map(Self::point)
            .reduce(|all, point| all.union(&point))
    }

    pub fn width(&self) -> f64 {
        self.max_x - self.min_x
    }

    pub fn height(&self) -> f64 {
        self.max_y - self.min_y
    }

    pub fn centre(&self) -> [f64; 2] {
        [self.min_x.midpoint(self.max_x), self.min_y.midpoint(self.max_y)]
    }

    /// Edges count.
    pub fn contains(&self, [x, y]: [f64; 2]) -> bool {
        (self.min_x..=self.max_x).contains(&x) && (self.min_y..=self.max_y).contains(&y)
    }

    /// Whether the two overlap by more than an edge.
    pub fn intersects(&self, other: &Self) -> bool {
        self.min_x < other.max_x && other.min_x < self.max_x && self.min_y < other.max_y && other.min_y < self.max_y
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        if !self.intersects(other) {
            return None;
        }
        Some(Self {
            min_x: self.min_x.max(other.min_x),
            min_y: self.min_y.max(other.min_y),
            max_x: self.max_x.min(other.max_x),
            max_y: self.max_y.min(other.max_y),
        })
    }

    pub fn union(&self, other: &Self) -> Self {
        Self {
            min_x: self.min_x.min(other.min_x),
            min_y: self.min_y.min(other.min_y),
            max_x: self.max_x.max(other.max_x),
            max_y: self.max_y.max(other.max_y),
        }
    }

    pub fn grown(&self, margin: f64) -> Self {
        Self {
            min_x: self.min_x - margin,
            min_y: self.min_y - margin,
            max_x: self.max_x + margin,
            max_y: self.max_y + margin,
        }
    }

    /// Points round the edge, anticlockwise from the minimum corner, `steps` to a side.
    pub fn outline(&self, steps: u32) -> Vec<[f64; 2]> {
        let Self { min_x, min_y, max_x, max_y } = *self;
        let corners = [[min_x, min_y], [max_x, min_y], [max_x, max_y], [min_x, max_y], [min_x, min_y]];
        let mut points = Vec::with_capacity(4 * steps as usize);
        for [[from_x, from_y], [to_x, to_y]] in corners.array_windows() {
            for step in 0..steps {
                let fraction = f64::from(step) / f64::from(steps);
                points.push([from_x + (to_x - from_x) * fraction, from_y + (to_y - from_y) * fraction]);
            }
        }
        points
    }
}
