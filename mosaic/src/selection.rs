//! Which imagery to draw.

use std::collections::BTreeSet;
use std::{fmt, str::FromStr};

use terra_grid::{Bounds, Layer, ThemeName, Vintage};
use terra_warehouse::{Scene, SceneQuery, Snapshot, ThemeSummary, VintageSummary};

use crate::{Error, Result};

/// Some vintages of a theme, with the newest on top. `photo` is all of them. `photo@2021` is the vintage of that name
/// or, if there is none, all that lie in that year; and so for a month.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub theme: ThemeName,
    pub vintage: Option<Vintage>,
}

impl Selection {
    /// The theme, if it is loaded and any of it is selected.
    pub fn find<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a ThemeSummary> {
        let has_vintage = |theme: &&ThemeSummary| !self.vintages_in(theme).is_empty();
        snapshot.theme(&self.theme).filter(has_vintage).ok_or_else(|| Error::NotLoaded { selection: self.to_string() })
    }

    /// The selected vintages of its theme, the oldest first.
    pub fn vintages_in<'a>(&self, theme: &'a ThemeSummary) -> &'a [VintageSummary] {
        let all = theme.vintages.as_slice();
        let Some(period) = self.vintage else { return all };
        match all.binary_search_by_key(&period, |summary| summary.vintage) {
            Ok(named) => &all[named..=named],
            Err(first) => {
                // A year or a month sorts just before the dates in it.
                let last_day = period.last_day();
                let end = all.partition_point(|summary| Some(summary.vintage) <= last_day);
                &all[first..end.max(first)]
            }
        }
    }

    /// The selected vintages, the top one first.
    pub(crate) fn vintages<'a>(&self, snapshot: &'a Snapshot) -> Result<Vec<&'a VintageSummary>> {
        Ok(self.vintages_in(self.find(snapshot)?).iter().rev().collect())
    }

    /// A query for all the selected scenes of its theme.
    pub fn scene_query(&self, theme: &ThemeSummary) -> SceneQuery {
        let layers = self.vintages_in(theme).iter().map(|summary| self.layer(summary.vintage)).collect();
        SceneQuery { themes: vec![self.theme.clone()], layers, ..SceneQuery::default() }
    }

    /// Whom the selected vintages are credited to.
    pub fn attributions<'a>(&self, theme: &'a ThemeSummary) -> BTreeSet<&'a str> {
        self.vintages_in(theme).iter().flat_map(|summary| &summary.attributions).map(String::as_str).collect()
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
        Ok(snapshot.scan(SceneQuery { bounds, ..self.scene_query(self.find(snapshot)?) }))
    }

    /// The error for an area where the selection has no imagery.
    pub(crate) fn nothing_there(&self) -> Error {
        Error::NothingThere { selection: self.to_string() }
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
