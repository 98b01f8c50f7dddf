//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

use terra_grid::ThemeName;

use crate::problem::MirrorProblem;
use crate::{OverlayName, ProjectName};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no warehouse at {location}")]
    NoWarehouse { location: String },
    #[error("{location} is already a warehouse")]
    AlreadyExists { location: String },
    #[error("{} holds other things (such as {example}), so Terra will not write there", path.display())]
    Occupied { path: PathBuf, example: String, intended: FolderUse },
    #[error("{location} is in warehouse format {found}, and this Terra knows only format {known}; upgrade Terra")]
    NewerFormat { location: String, found: u64, known: u64 },
    #[error("{text:?} is not {expected}")]
    Invalid { text: String, expected: &'static str },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("no mirror can read {file} ({causes})")]
    Unreadable { file: String, causes: String },
    #[error("{what} is not in the warehouse format: {cause}")]
    Malformed { what: String, cause: String },
    #[error("{} is damaged, so it is not known where the mirrors are", path.display())]
    DamagedManifest { path: PathBuf },
    #[error("the warehouse cannot be changed, because too little of it can be written:\n{}", joined(problems, "\n"))]
    NoQuorum { problems: Vec<MirrorProblem> },
    #[error("too few mirrors confirmed the change, so it may or may not have been made:\n{}", joined(problems, "\n"))]
    Unconfirmed { problems: Vec<MirrorProblem> },
    #[error("the change was stopped, because it would fill the mirrors' disks")]
    OutOfRoom,
    #[error(
        "the mirrors within reach end at change {found}, but the warehouse has acknowledged another, number {witnessed}. \
         They have missed changes, or were restored from an old copy.\n\
         Bring back a mirror that has that change, or sync it here from a backup"
    )]
    Behind { found: u64, witnessed: u64, survivor: usize },
    #[error("{what} is withheld, because the mirrors within reach may lack later changes to it")]
    Withheld { what: String },
    #[error(
        "nothing was changed, because {} cannot be written: {cause}. \
         The warehouse's own folder records each change, so make it writable",
        path.display()
    )]
    WitnessUnwritable { path: PathBuf, cause: io::Error },
    #[error(
        "the change was made, but {} could not record it: {cause}. Until it does, a mirror that missed the change \
         cannot tell",
        path.display()
    )]
    Unwitnessed { path: PathBuf, cause: String },
    #[error("another writer changed the warehouse first")]
    Conflict,
    #[error(
        "{location} does not honour conditional writes: racing writers did not have exactly one winner, so loads \
         could be lost; use a store that does"
    )]
    UnsafeStore { location: String },
    #[error("{location} is a bucket, which keeps its own copies and has no mirrors to name or rebuild")]
    NoMirrors { location: String },
    #[error("nothing to undo")]
    NothingToUndo,
    #[error("change {number} can no longer be undone, because what it replaced is no longer kept")]
    PastUndo { number: u64 },
    #[error("nothing to redo: only an undo can be, and only until scenes, overlays or places are changed again")]
    NothingToRedo,
    #[error("change {number} can no longer be redone, because what it stored is no longer kept")]
    PastRedo { number: u64 },
    #[error("change {expected} is not the next to be reversed: change {next} is")]
    OtherChangeIsNext { expected: u64, next: u64 },
    #[error("that would bring back scenes that were private, into {theme}, which has been made public since")]
    WouldPublish { theme: ThemeName },
    #[error("that would bring back a private version of the overlay {overlay}, which more people may see now")]
    WouldPublishOverlay {
        overlay: OverlayName,
        /// That of the private version.
        project: Option<ProjectName>,
    },
    #[error("there is no theme {theme}")]
    UnknownTheme { theme: ThemeName },
    #[error(
        "only mirror {survivor} is left, and it may lack later changes. Its last commit is {last_commit}.\n\
         Bring another mirror back if you can"
    )]
    LossNotAccepted { survivor: usize, last_commit: String },
    #[error("mirror {number} cannot be rebuilt at {path}: {cause}")]
    CannotRebuild { number: usize, path: String, cause: RebuildRefusal },
    #[error("{location} holds changes that this warehouse lacks ({change}), and sync never discards any")]
    Diverged { location: String, change: OwnChange },
    #[error(
        "the destination was left as it was, because it would lose {what}, of which this warehouse has no good copy"
    )]
    WouldWorsenBackup { what: String },
}

/// What was done on the destination of a sync, and still holds there.
#[derive(Debug, thiserror::Error)]
pub enum OwnChange {
    #[error("scenes, overlays or places")]
    Contents,
    #[error("tokens, projects or downloads were changed there")]
    Tokens,
    #[error("{theme} was made {} there", if *is_private { "private" } else { "public" })]
    Privacy { theme: ThemeName, is_private: bool },
    #[error("the privacy or project of the overlay {overlay} was changed there")]
    OverlayAccess { overlay: OverlayName },
}

/// What a folder was named for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderUse {
    NewWarehouse,
    NewMirror,
    RebuiltMirror,
}

/// Why a mirror cannot be rebuilt in some place.
#[derive(Debug, thiserror::Error)]
pub enum RebuildRefusal {
    #[error("it belongs to another warehouse")]
    Foreign,
    #[error("it holds commits that the warehouse does not know")]
    UnknownCommits,
    /// Reading or writing there failed.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn io(path: &(impl AsRef<Path> + ?Sized)) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.as_ref().to_owned(), cause }
    }

    pub(crate) fn invalid(text: impl ToString, expected: &'static str) -> Self {
        Self::Invalid { text: text.to_string(), expected }
    }

    pub(crate) fn malformed(what: impl ToString, cause: impl ToString) -> Self {
        Self::Malformed { what: what.to_string(), cause: cause.to_string() }
    }

    /// `causes` has one entry for each mirror that answered.
    pub(crate) fn unreadable(file: impl ToString, causes: &[impl ToString]) -> Self {
        let causes = if causes.is_empty() { "none is answering".to_owned() } else { joined(causes, "; ") };
        Self::Unreadable { file: file.to_string(), causes }
    }
}

fn joined(items: &[impl ToString], separator: &str) -> String {
    let texts: Vec<String> = items.iter().map(ToString::to_string).collect();
    texts.join(separator)
}

/// The error for bytes that fail their check.
pub(crate) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "damaged")
}
