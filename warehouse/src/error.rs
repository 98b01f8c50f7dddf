//! What can go wrong, each with its remedy.

use std::io;
use std::path::{Path, PathBuf};

use crate::format::FORMAT;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no warehouse at {location}; make one with `terra load`, or name another with --warehouse")]
    NoWarehouse { location: String },
    #[error("{location} is already a warehouse")]
    AlreadyExists { location: String },
    #[error(
        "{} holds other things (such as {example}), so Terra will not write there; name a new or empty folder with {option}",
        path.display()
    )]
    Occupied { path: PathBuf, example: String, option: &'static str },
    #[error("{location} is in warehouse format {found}, and this Terra knows only format {FORMAT}; upgrade Terra")]
    NewerFormat { location: String, found: u64 },
    #[error("{text:?} is not {expected}")]
    Invalid { text: String, expected: &'static str },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("no mirror can read {file} ({causes}); run `terra status` and `terra scrub`")]
    Unreadable { file: String, causes: String },
    #[error("{what} is not in the warehouse format: {cause}")]
    Malformed { what: String, cause: String },
    #[error("the warehouse cannot be changed, because too little of it can be written:\n{faults}")]
    NoQuorum { faults: String },
    #[error("too few mirrors confirmed the change, so it may or may not have been made; see `terra log`:\n{faults}")]
    Unconfirmed { faults: String },
    #[error("another writer changed the warehouse first; run the command again")]
    Conflict,
    #[error(
        "{location} does not honour conditional writes: racing writers did not have exactly one winner, so loads could be lost; use a store that does"
    )]
    UnsafeStore { location: String },
    #[error("{location} is a bucket, which keeps its own copies and has no mirrors to name or rebuild")]
    NoMirrors { location: String },
    #[error("nothing to undo")]
    NothingToUndo,
    #[error(
        "change {number} can no longer be undone, because what it replaced is no longer kept; use `terra withdraw`"
    )]
    PastUndo { number: u64 },
    #[error(
        "only mirror {survivor} is left, and it may lack later changes. Its last commit is {last_commit}.\n\
         Bring another mirror back if you can. To go on from this commit, add --accept-loss"
    )]
    LossNotAccepted { survivor: usize, last_commit: String },
    #[error("mirror {number} cannot be rebuilt at {path}: {cause}")]
    CannotRebuild { number: usize, path: String, cause: String },
    #[error("{location} holds changes that this warehouse lacks, and sync never discards any; sync to a new place")]
    Diverged { location: String },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn malformed(what: impl ToString, cause: impl ToString) -> Self {
        Self::Malformed { what: what.to_string(), cause: cause.to_string() }
    }
}

/// The error for bytes that fail their check.
pub(crate) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "damaged")
}
