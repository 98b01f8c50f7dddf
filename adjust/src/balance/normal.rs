//! The normal equations of one band's trends, as a block for each photo and for each tie.

use nalgebra::{Cholesky, Const, SMatrix, SVector};

use super::conjugate_gradient::{self, Equations, Vector};

pub const TERMS: usize = 7;
/// The terms of the gain's logarithm, then those of the offset. The first of each is the constant.
const UNKNOWNS: usize = 2 * TERMS;
pub type Trend = SVector<f64, UNKNOWNS>;
pub type Block = SMatrix<f64, UNKNOWNS, UNKNOWNS>;

const MAX_SOLVER_STEPS: usize = 150;
/// For each photo.
const SOLVER_TOLERANCE: f64 = 1e-7;

/// A pull towards zero on the mean of one unknown over some photos. A negative weight eases the pulls that each has alone.
pub struct SharedPull {
    pub photos: Vec<usize>,
    pub unknown: usize,
    /// For each photo.
    pub weight: f64,
}

/// Adds a weighted outer product to the first rows and columns of a block.
pub fn add_product<const SIZE: usize>(
    block: &mut Block,
    weight: f64,
    rows: &SVector<f64, SIZE>,
    columns: &SVector<f64, SIZE>,
) {
    for (cells, column) in block.data.0.iter_mut().zip(columns.as_slice()) {
        for (cell, row) in cells.iter_mut().zip(rows.as_slice()) {
            *cell += weight * column * row;
        }
    }
}

/// One band's normal equations.
pub struct Normal<'a> {
    /// On the diagonal, for each photo.
    pub blocks: Vec<Block>,
    /// Off it: the rows of one photo in the columns of another.
    pub couplings: Vec<(usize, usize, Block)>,
    pub right: Vec<Trend>,
    shared: &'a [SharedPull],
    /// Of the blocks, once they are complete.
    inverses: Vec<Block>,
}

impl<'a> Normal<'a> {
    /// For a step from `trends`. It has nothing yet but the shared pulls.
    pub fn new(trends: &[Trend], shared: &'a [SharedPull]) -> Self {
        let mut right = vec![Trend::zeros(); trends.len()];
        add_shared_forces(shared, trends, -1.0, &mut right);
        Self { blocks: vec![Block::zeros(); trends.len()], couplings: Vec::new(), right, shared, inverses: Vec::new() }
    }

    pub fn solve(mut self) -> Vec<Trend> {
        let inverse =
            |block: &Block| Cholesky::<f64, Const<UNKNOWNS>>::new(*block).map_or(Block::zeros(), |it| it.inverse());
        self.inverses = self.blocks.iter().map(inverse).collect();
        let tolerance = SOLVER_TOLERANCE * self.blocks.len() as f64;
        let steps = conjugate_gradient::solve(&self, joined(&self.right), tolerance, MAX_SOLVER_STEPS);
        by_photo(&steps).collect()
    }
}

fn add_shared_forces(shared: &[SharedPull], trends: &[Trend], sign: f64, forces: &mut [Trend]) {
    for SharedPull { photos, unknown, weight } in shared {
        let mean = photos.iter().map(|photo| trends[*photo][*unknown]).sum::<f64>() / photos.len() as f64;
        for photo in photos {
            forces[*photo][*unknown] += sign * weight * mean;
        }
    }
}

fn joined(trends: &[Trend]) -> Vector {
    Vector::from_iterator(trends.len() * UNKNOWNS, trends.iter().flatten().copied())
}

fn by_photo(all: &Vector) -> impl Iterator<Item = Trend> {
    all.as_slice().as_chunks().0.iter().map(|unknowns| Trend::from(*unknowns))
}

impl Equations for Normal<'_> {
    fn times(&self, unknowns: &Vector) -> Vector {
        let unknowns: Vec<Trend> = by_photo(unknowns).collect();
        let mut products: Vec<Trend> = self.blocks.iter().zip(&unknowns).map(|(block, own)| block * own).collect();
        for (photo, other, coupling) in &self.couplings {
            products[*photo] += coupling * unknowns[*other];
            products[*other] += coupling.tr_mul(&unknowns[*photo]);
        }
        add_shared_forces(self.shared, &unknowns, 1.0, &mut products);
        joined(&products)
    }

    fn precondition(&self, right: &Vector) -> Vector {
        let rough: Vec<Trend> = self.inverses.iter().zip(by_photo(right)).map(|(inverse, own)| inverse * own).collect();
        joined(&rough)
    }
}
