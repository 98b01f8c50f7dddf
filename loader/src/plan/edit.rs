//! What a command wants done.

use std::collections::BTreeMap;

use terra_grid::{Kind, ThemeName};

use crate::pixels::Decoded;
use crate::report::{Note, Rejected};
use crate::scene::{LoadedScene, Revision};

#[derive(Default)]
pub struct Plan {
    /// At most one for each stored scene.
    pub edits: Vec<Edit>,
    pub make_private: BTreeMap<ThemeName, Kind>,
    pub gone_sources: GoneSources,

    // Only for the summary and the log.
    pub unchanged: Vec<LoadedScene>,
    pub rejects: Vec<Rejected>,
    pub notes: Vec<Note>,
}

pub enum Edit {
    Add {
        new: Revision,
        decoded: Decoded,
    },
    /// The scene keeps its id. Its ground is recut only if the revision draws differently.
    ///
    /// The revision is stored as it is given. So to correct a scene, change its settings and inspect its file again, as
    /// `load/remembered.rs` does. Changing the recipe alone would leave the footprint stale, and the next load that
    /// inspects the file would undo it.
    Revise {
        old: LoadedScene,
        new: Revision,
        decoded: Decoded,
    },
    Remove {
        old: LoadedScene,
    },
}

/// What to do if the change would uncover a scene whose source has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GoneSources {
    #[default]
    Refuse,
    LeaveHoles,
}

impl Edit {
    pub fn old(&self) -> Option<&LoadedScene> {
        match self {
            Self::Revise { old, .. } | Self::Remove { old } => Some(old),
            Self::Add { .. } => None,
        }
    }

    pub fn revision(&self) -> Option<&Revision> {
        match self {
            Self::Add { new, .. } | Self::Revise { new, .. } => Some(new),
            Self::Remove { .. } => None,
        }
    }

    /// Whether any tile has to be cut for it.
    pub fn needs_cut(&self) -> bool {
        match self {
            Self::Add { .. } | Self::Remove { .. } => true,
            Self::Revise { old, new, .. } => old.is_partly_cut || !old.draws_like(new),
        }
    }
}
