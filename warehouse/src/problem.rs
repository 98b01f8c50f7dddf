//! What is wrong with a mirror.

use std::fmt;

/// Something about the mirrors that did not stop a change, but that the operator should hear.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct MirrorProblem(pub(crate) String);

impl fmt::Display for MirrorProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
