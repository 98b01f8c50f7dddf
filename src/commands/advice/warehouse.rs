//! Advice on the errors of the `warehouse` crate.

use terra_warehouse::MirrorProblem;

use crate::commands::Outcome;

pub fn advice(_error: &anyhow::Error) -> Option<String> {
    None
}

/// Prints a loud line for each problem.
pub fn warn_of(problems: &[MirrorProblem]) -> Outcome {
    for problem in problems {
        eprintln!("WARNING: {problem}");
    }
    if problems.is_empty() { Outcome::Done } else { Outcome::DoneWithFaults }
}
