//! Evens out the colours of photos, and finds their seams. What it finds becomes part of each scene's recipe.
//!
//! | Module | Does |
//! |---|---|
//! | `command` | Plans `terra balance`: all the scenes of a theme and year are one block |
//! | `newcomers` | Fits the scenes that a load or an edit brings into a balanced layer to their neighbours, which stay |
//! | `block` | Takes a block through the steps below, and `adjust`'s solve |
//! | `member`, `pairs` | Its scenes, and where each lies in its neighbours |
//! | `reduce`, `reference`, `shelf` | Overviews from files and from stored tiles, and the temporary file where they wait |
//! | `seams` | Each scene's seam, as rings on the ground |
//! | `steps` | Tells from a load's tiles whether they need balancing |

mod block;
mod command;
mod member;
mod newcomers;
mod pairs;
mod reduce;
mod reference;
mod seams;
mod shelf;
mod steps;

pub use command::{BalanceOptions, Colours, plan};
pub use newcomers::fit_newcomers;
pub use steps::layers_with_steps;
