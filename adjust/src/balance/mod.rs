//! Evens out the colours of photos that overlap or abut, and finds where their seams should run.
//!
//! | Step | Module |
//! |---|---|
//! | Reduce each photo to an overview, and keep the pixels along its rim | `overview`, `rim` |
//! | Compare two photos in patches of the ground that they share, or that lies along their edge | `patches`, `tie`, `plain_fit` |
//! | Fit each photo's broad trend: exposure, haze, fall-off and lighting across it | `trend`, `pull` |
//! | Fit what is left, such as a hot spot, on a lattice | `detail` |
//! | Apply the result to pixels | `field` |
//! | Find the ground that a photo leaves to those beneath it | `depth`, `seam` |
//!
//! Both fits minimise one robust sum of squares over the whole block: the differences in the ties, plus a pull towards
//! the photos as they are. The same input always gives the same result, on any number of threads.

mod conjugate_gradient;
mod depth;
mod detail;
mod field;
mod normal;
mod overview;
mod patches;
mod plain_fit;
mod pull;
mod rim;
mod robust;
mod seam;
#[cfg(test)]
mod tests;
mod tie;
mod trend;

pub use depth::Depth;
pub use field::Field;
pub use overview::{Look, Reducer, Reduction};
pub use patches::{Locate, Patch, Side, along_edge, in_overlap};
pub use rim::RimPoint;
pub use seam::{Laid, SEAM_MARGIN_PIXELS, SeamFinder};
pub use tie::{Contact, Tie};

/// Red, green and blue, in 8-bit levels.
type Levels = [f32; 3];

/// The most cells along a lattice's longer side, and the fewest that a large block is held to.
const MAX_LATTICE_CELLS: u32 = 32;
const MIN_LATTICE_CELLS: u32 = 8;
/// All the lattices of a block have about this many cells together, which bounds the time and memory of its solve.
const BLOCK_CELLS: f64 = 300_000.0;

/// How many cells the lattices of a block of so many photos have along their longer sides.
pub fn lattice_cells(photos: usize) -> u32 {
    ((BLOCK_CELLS / photos as f64).sqrt() as u32).clamp(MIN_LATTICE_CELLS, MAX_LATTICE_CELLS)
}

/// A field for each photo. The ties name the photos by their places in `photos`.
pub fn solve(photos: &[Look], ties: &mut [Tie]) -> Vec<Field> {
    tie::remove_noise(ties);
    let mut fields = trend::fit(photos, ties);
    detail::refine(&mut fields, photos, ties);
    fields.into_iter().zip(photos).map(|(field, photo)| field.finished(photo)).collect()
}

/// The root mean square of what the ties' patches differ by, in levels, before the fields are applied and after.
pub fn differences(ties: &[Tie], fields: &[Field]) -> [f32; 2] {
    let unchanged = vec![Field::identity(); fields.len()];
    [&unchanged[..], fields].map(|fields| {
        let mut squares = 0.0;
        let mut trust = 0.0;
        for tie in ties.iter().filter(|tie| tie.contact != Contact::Reference) {
            for patch in &tie.patches {
                squares += f64::from(patch.trust * robust::size(tie.residual(patch, fields)).powi(2));
                trust += f64::from(patch.trust);
            }
        }
        if trust > 0.0 { (squares / trust).sqrt() as f32 } else { 0.0 }
    })
}
