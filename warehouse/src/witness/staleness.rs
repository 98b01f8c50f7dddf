//! What may be served from a commit that is not, or may not be, the latest.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use terra_grid::ThemeName;

use crate::format::witness::Witness;
use crate::{CommitId, Digest, OverlayAccess, OverlayName, ThemeSummary};

/// Why a commit cannot be served as it stands.
#[derive(Clone, PartialEq)]
pub enum Doubt {
    /// This witness knows of a later commit.
    Behind(Arc<Witness>),
    /// Too few mirrors are left to tell, and there is no witness.
    Unvouched,
}

/// How a snapshot differs from its commit, because later changes are out of reach. Its text names no theme or path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Staleness {
    /// The latest acknowledged commit, whose tokens and privacy apply. `None` if nothing tells which that is.
    pub witnessed: Option<CommitId>,
    /// The themes that may hold pixels which were since withdrawn or replaced. Reading their tiles is an error.
    pub withheld: BTreeSet<ThemeName>,
}

impl Doubt {
    /// `themes` are those of the commit `id`.
    pub fn staleness(&self, id: CommitId, themes: &[ThemeSummary]) -> Staleness {
        let mut withheld: BTreeSet<_> = themes.iter().map(|summary| summary.theme.name.clone()).collect();
        let Self::Behind(witness) = self else { return Staleness { witnessed: None, withheld } };
        if let Some(reduced) = witness.reduced_since(id) {
            withheld.retain(|theme| reduced.contains(theme));
        }
        Staleness { witnessed: Some(witness.commit), withheld }
    }

    /// Whether a theme has been, or may have been, made private since.
    pub fn hides(&self, theme: &ThemeName) -> bool {
        match self {
            Self::Behind(witness) => witness.private_themes.contains(theme),
            Self::Unvouched => true,
        }
    }

    /// Who may see an overlay, of which the doubted commit says `own`.
    pub fn overlay_access(&self, name: &OverlayName, own: OverlayAccess) -> OverlayAccess {
        let Self::Behind(witness) = self else { return OverlayAccess { private: true, project: None } };
        let latest = witness.overlay_access.of(name);
        OverlayAccess { private: own.private || latest.private, ..latest }
    }

    /// Whether the overlay whose file has this hash has been, or may have been, replaced or removed since.
    pub fn withholds_overlay(&self, name: &OverlayName, file: Digest) -> bool {
        match self {
            Self::Behind(witness) => witness.overlays.get(name) != Some(&file),
            Self::Unvouched => true,
        }
    }
}

impl fmt::Display for Staleness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(witnessed) = self.witnessed else {
            return write!(
                f,
                "only one mirror is left, and no witness tells whether it is up to date, so every theme is withheld"
            );
        };
        write!(f, "the mirrors within reach lack change {}; the latest tokens and privacy apply", witnessed.number)?;
        match self.withheld.len() {
            0 => Ok(()),
            themes => write!(f, ", and {themes} theme(s) that may have lost or replaced pixels since are withheld"),
        }
    }
}
