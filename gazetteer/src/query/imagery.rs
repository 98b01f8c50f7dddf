//! The imagery that one query may know of. The caller chooses the themes, so a query cannot reveal a private one.

use std::{cell::RefCell, sync::Arc};

use terra_grid::{Bounds, ThemeName};
use terra_warehouse::Snapshot;

use super::footprints::{Evidence, Footprints};
use crate::error::Error;

/// Collected from each theme's snapshot and footprints. The default is no imagery.
#[derive(Default)]
pub struct Imagery<'a> {
    themes: Vec<VisibleTheme<'a>>,
    /// The inner loops of a search cannot fail, so a failure to read the warehouse waits here for `check`.
    failure: RefCell<Option<Error>>,
}

struct VisibleTheme<'a> {
    snapshot: &'a Snapshot,
    footprints: Arc<Footprints>,
}

impl<'a> FromIterator<(&'a Snapshot, Arc<Footprints>)> for Imagery<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a Snapshot, Arc<Footprints>)>>(themes: I) -> Self {
        let themes = themes.into_iter().map(|(snapshot, footprints)| VisibleTheme { snapshot, footprints }).collect();
        Self { themes, failure: RefCell::default() }
    }
}

impl<'a> Imagery<'a> {
    /// Every theme, private ones included.
    pub fn all(snapshot: &'a Snapshot) -> Self {
        snapshot.themes().iter().map(|summary| (snapshot, Arc::new(Footprints::new(summary)))).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.themes.is_empty()
    }

    /// `None` if there is no imagery.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        self.themes.iter().map(|theme| theme.footprints.bounds()).reduce(|a, b| a.union(&b))
    }

    /// False only if there is no imagery in the box.
    pub(crate) fn may_touch(&self, bounds: &Bounds) -> bool {
        self.themes.iter().any(|theme| theme.footprints.may_touch(bounds))
    }

    pub(crate) fn covers(&self, point: [f64; 2]) -> bool {
        self.themes.iter().any(|theme| self.theme_covers(theme, point, Evidence::TilesIfNeeded))
    }

    /// Quicker than `covers`, and good enough to rank by. It may say yes in the transparent part of an old scene.
    pub(crate) fn is_outlined_at(&self, point: [f64; 2]) -> bool {
        self.themes.iter().any(|theme| self.theme_covers(theme, point, Evidence::OutlinesAlone))
    }

    /// The themes that have a scene over a point. Call `check` after it.
    pub fn themes_at(&self, point: [f64; 2]) -> Vec<ThemeName> {
        let covering = self.themes.iter().filter(|theme| self.theme_covers(theme, point, Evidence::TilesIfNeeded));
        covering.map(|theme| theme.footprints.theme().clone()).collect()
    }

    fn theme_covers(&self, theme: &VisibleTheme, point: [f64; 2], evidence: Evidence) -> bool {
        let mut failure = self.failure.borrow_mut();
        if failure.is_some() {
            return false;
        }
        match theme.footprints.covers(theme.snapshot, point, evidence) {
            Ok(is_covered) => is_covered,
            Err(error) => {
                *failure = Some(error);
                false
            }
        }
    }

    /// Fails if any answer so far was "no" only because the warehouse could not be read.
    pub fn check(&self) -> Result<(), Error> {
        match self.failure.take() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }
}
