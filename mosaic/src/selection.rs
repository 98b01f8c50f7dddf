//! Which imagery to draw.

use std::collections::BTreeSet;
use std::{fmt, str::FromStr};

use terra_grid::{Bounds, Layer, ThemeName, Vintage};
use terra_warehouse::{Scene, SceneQuery, Snapshot, ThemeSummary, VintageSummary};

use crate::{Error, Result};

/// One vintage of a theme (`photo@2021`), or all of them with the newest on top (`photo`).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub theme: ThemeName,
    pub vintage: Option<Vintage>,
}

impl Selection {
    /// The theme, if it is loaded and has the vintage.
    pub fn find<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a ThemeSummary> {
        let has_vintage = |theme: &&ThemeSummary| theme.vintages.iter().any(|summary| self.admits(summary));
        snapshot.theme(&self.theme).filter(has_vintage).ok_or_else(|| Error::NotLoaded { selection: self.to_string() })
    }

    /// The selected vintages, the top one first.
    pub(crate) fn vintages<'a>(&self, snapshot: &'a Snapshot) -> Result<Vec<&'a VintageSummary>> {
        Ok(self.find(snapshot)?.vintages.iter().rev().filter(|summary| self.admits(summary)).collect())
    }

    /// Whom the selected vintages are credited to.
    pub fn attributions<'a>(&self, theme: &'a ThemeSummary) -> BTreeSet<&'a str> {
        let vintages = theme.vintages.iter().filter(|summary| self.admits(summary));
        vintages.flat_map(|summary| &summary.attributions).map(String::as_str).collect()
    }

    /// The attributions on one line.
    pub fn credit(&self, theme: &ThemeSummary) -> String {
        Vec::from_iter(self.attributions(theme)).join("; ")
    }

    pub(crate) fn layer(&self, vintage: Vintage) -> Layer {
        Layer { theme: self.theme.clone(), vintage }
    }

    /// The selected scenes whose boxes meet `bounds`.
    pub(crate) fn scenes(
        &self,
        snapshot: &Snapshot,
        bounds: Option<Bounds>,
    ) -> Result<impl Iterator<Item = terra_warehouse::Result<Scene>>> {
        self.find(snapshot)?;
        let themes = vec![self.theme.clone()];
        Ok(snapshot.scan(SceneQuery { themes, vintage: self.vintage, bounds, ..SceneQuery::default() }))
    }

    /// The error for an area where the selection has no imagery.
    pub(crate) fn nothing_there(&self) -> Error {
        Error::NothingThere { selection: self.to_string() }
    }

    fn admits(&self, summary: &VintageSummary) -> bool {
        self.vintage.is_none_or(|vintage| vintage == summary.vintage)
    }
}

impl From<ThemeName> for Selection {
    fn from(theme: ThemeName) -> Self {
        Self { theme, vintage: None }
    }
}

impl FromStr for Selection {
    type Err = terra_grid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.split_once('@') {
            Some((theme, vintage)) => Self { theme: theme.parse()?, vintage: Some(vintage.parse()?) },
            None => Self { theme: text.parse()?, vintage: None },
        })
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.vintage {
            Some(vintage) => self.layer(vintage).fmt(f),
            None => self.theme.fmt(f),
        }
    }
}
