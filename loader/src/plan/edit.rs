//! What a command wants done.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use terra_grid::ThemeName;
use terra_warehouse::ThemeUpdate;

use super::carry::Carries;
use crate::align::Alignment;
use crate::pixels::Decoded;
use crate::report::{Balanced, Note, Rejected, Skipped};
use crate::scene::{LoadedScene, Revision};

#[derive(Default)]
pub struct Plan {
    /// At most one for each stored scene.
    pub edits: Vec<Edit>,
    pub make_private: BTreeSet<ThemeName>,
    /// Folders and files to remember as private, each with its theme.
    pub private_paths: Vec<(PathBuf, ThemeName)>,
    pub theme_changes: Vec<ThemeChange>,
    pub guards: Guards,
    pub intent: Intent,
    /// The tiles that need no cutting. The planner works them out.
    pub carries: Arc<Carries>,
    /// The gone sources that it leaves holes in. The planner works them out.
    pub holes: BTreeSet<PathBuf>,

    // Only for the summary and the log.
    pub unchanged: Vec<LoadedScene>,
    pub rejects: Vec<Rejected>,
    pub skipped: Vec<Skipped>,
    pub notes: Vec<Note>,
    /// Only for the summary.
    pub alignments: Vec<Alignment>,
    pub balances: Vec<Balanced>,
}

pub struct ThemeChange {
    pub theme: ThemeName,
    /// The same, unless the plan's edits move all the theme's scenes there.
    pub new_name: ThemeName,
    pub update: ThemeUpdate,
}

pub enum Edit {
    Add {
        new: Revision,
        decoded: Decoded,
    },
    /// The scene keeps its id. Its ground is recut only if the revision draws differently.
    ///
    /// The revision is stored as it is given. So to correct a scene, change its settings and inspect its file again, as
    /// `edit/` does. Changing the recipe alone would leave the footprint stale, and the next load that
    /// inspects the file would undo it.
    Revise {
        old: LoadedScene,
        new: Revision,
        decoded: Decoded,
    },
    /// The scene goes to another layer with the same picture. It needs no source, and its tiles are cut again only where
    /// other scenes have a part in them.
    Carry {
        old: LoadedScene,
        new: Revision,
    },
    /// The scene's record changes, and no tile does.
    Relabel {
        old: LoadedScene,
        new: Revision,
    },
    Remove {
        old: LoadedScene,
    },
}

/// What to do about a change that would lose pixels, as by uncovering a scene whose source has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Guards {
    #[default]
    Refuse,
    Force,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intent {
    /// Each file is by itself. One that is rejected is left out, and the rest go ahead.
    #[default]
    Deliver,
    /// It is one correction, made to all its scenes or to none. Half of a shift could not safely be run again.
    Correct,
}

impl Edit {
    pub fn old(&self) -> Option<&LoadedScene> {
        match self {
            Self::Revise { old, .. } | Self::Carry { old, .. } | Self::Relabel { old, .. } | Self::Remove { old } => {
                Some(old)
            }
            Self::Add { .. } => None,
        }
    }

    pub fn revision(&self) -> Option<&Revision> {
        match self {
            Self::Add { new, .. } | Self::Revise { new, .. } | Self::Carry { new, .. } | Self::Relabel { new, .. } => {
                Some(new)
            }
            Self::Remove { .. } => None,
        }
    }

    pub fn revision_mut(&mut self) -> Option<&mut Revision> {
        match self {
            Self::Add { new, .. } | Self::Revise { new, .. } | Self::Carry { new, .. } | Self::Relabel { new, .. } => {
                Some(new)
            }
            Self::Remove { .. } => None,
        }
    }

    /// Whether any tile has to be cut for it.
    pub fn needs_cut(&self) -> bool {
        match self {
            Self::Add { .. } | Self::Carry { .. } | Self::Remove { .. } => true,
            Self::Revise { old, new, .. } => old.needs_recut() || !old.draws_like(new),
            Self::Relabel { .. } => false,
        }
    }

    /// Whether the scene, drawn alone, changes.
    pub fn changes_pixels(&self) -> bool {
        match (self.old(), self.revision()) {
            (Some(old), Some(new)) => !old.has_pixels_of(new),
            _ => true,
        }
    }

    /// Whether stored tiles may hold pixels of the scene that are not to stay.
    pub fn removes_pixels(&self) -> bool {
        match self {
            Self::Add { .. } | Self::Relabel { .. } => false,
            Self::Revise { old, new, .. } => !old.draws_like(new),
            Self::Carry { .. } | Self::Remove { .. } => true,
        }
    }
}
