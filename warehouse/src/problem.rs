//! What can be wrong with the mirrors while the warehouse still works.
//!
//! Where there is a remedy, the text ends with it, so that a caller can go on to name its own command for it.

use std::fmt;

use serde::{Serialize, Serializer};

/// Something that did not stop a change, but that the operator should hear. It serialises as its line of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MirrorProblem {
    /// One mirror is down or damaged.
    Mirror { number: usize, path: String, condition: MirrorCondition },
    /// A mirror that was catching up needed files of which no other mirror has a good copy.
    NoGoodCopy { files: usize, example: String },
    /// A sync left out a file of which its source has no good copy.
    DamagedAtSource { file: String },
}

/// What is wrong with one mirror. It serialises as its text, which never names the mirror's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MirrorCondition {
    /// Its folder is absent or empty, as on an unmounted disk.
    Blank,
    /// It is a mirror of another warehouse.
    Foreign,
    /// It holds acknowledged commits that are not in the log.
    Diverged {
        last_commit: u64,
    },
    /// Its head record is lost or damaged.
    HeadLost,
    /// Reading its head failed or timed out.
    Unreadable {
        cause: String,
    },
    /// A write to it failed or timed out.
    Unwritable {
        cause: String,
    },
    ReadOnly,
    Full,
    /// It has missed changes.
    Lagging,
    /// It has missed changes, and has no room for them.
    FullAndLagging,
    /// It lacks acknowledged changes, and so does every other mirror within reach.
    Stale,
    /// Damaged files were found on it and rewritten, and no scrub has checked the rest since.
    Repaired,
    /// This scrub found damaged files on it, and could not rewrite them.
    RepairFailed {
        files: usize,
        cause: String,
    },
    /// At least this many of its files are known to be damaged or missing.
    DamagedFiles {
        files: usize,
    },
    /// The scrub left it out, because it could not be caught up.
    CatchUpFailed {
        cause: String,
    },
    /// The scrub left it out, because it fell behind or stopped answering on the way.
    DroppedOut,
}

impl fmt::Display for MirrorProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Mirror { number, path, condition } => write!(f, "mirror {number} ({path}): {condition}"),
            Self::NoGoodCopy { files, example } => {
                write!(f, "{files} file(s), such as {example}, have no good copy within reach; scrub the warehouse")
            }
            Self::DamagedAtSource { file } => write!(f, "the source has no good copy of {file}; scrub the source"),
        }
    }
}

impl fmt::Display for MirrorCondition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Blank => write!(f, "missing or blank; mount its disk, or rebuild it"),
            Self::Foreign => write!(f, "belongs to another warehouse; mount the right disk, or rebuild it elsewhere"),
            Self::Diverged { last_commit } => write!(
                f,
                "holds commits that the warehouse does not know, up to number {last_commit}, and is left untouched; \
                 move it aside and rebuild it"
            ),
            Self::HeadLost => write!(f, "its head is lost or damaged; scrub the warehouse"),
            Self::Unreadable { cause } => write!(f, "{cause}"),
            Self::Unwritable { cause } => write!(f, "cannot be written: {cause}"),
            Self::ReadOnly => write!(f, "this user cannot write to it, so it can serve but not take changes"),
            Self::Full => write!(f, "make room on its disk, or move it"),
            Self::Lagging => write!(f, "it catches up at the next change or scrub, or while a server runs"),
            Self::FullAndLagging => write!(f, "has no room to catch up; to free what it no longer needs, rebuild it"),
            Self::Stale => write!(f, "it has missed changes that no mirror within reach holds"),
            Self::Repaired => write!(f, "had damaged files, which were repaired; scrub the rest"),
            Self::RepairFailed { files, cause } => write!(f, "{files} bad file(s) cannot be rewritten: {cause}"),
            Self::DamagedFiles { files } => {
                write!(f, "at least {files} file(s) are damaged or missing; to repair or list them, scrub it")
            }
            Self::CatchUpFailed { cause } => write!(f, "lags, and was not checked: {cause}"),
            Self::DroppedOut => write!(f, "lags or stopped answering, and was not checked"),
        }
    }
}

impl Serialize for MirrorProblem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for MirrorCondition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
