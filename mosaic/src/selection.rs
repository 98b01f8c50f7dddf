//! Which imagery to draw.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::{fmt, str::FromStr};

use terra_grid::{Bounds, Kind, Layer, ThemeName, Vintage};
use terra_warehouse::{Scene, SceneId, SceneQuery, Snapshot, ThemeSummary, VintageSummary};

use crate::{Error, RequestError, Result, SceneAlone, SceneTiles};

/// Some vintages of a theme, with the newest on top. `photo` is all of them. `photo@2021` is the vintage of that name
/// or, if there is none, all that lie in that year; and so for a month. `photo@ID` is one scene by itself.
///
/// `relief@A..B` is a difference: the numbers of `relief@B` less those of `relief@A`. Its vintages and scenes are B's.
#[derive(Clone)]
pub struct Selection {
    pub theme: ThemeName,
    /// For one scene, its own. For a difference, B.
    pub vintage: Option<Vintage>,
    /// A difference's A.
    since: Option<Vintage>,
    alone: Option<Arc<SceneAlone>>,
}

impl Selection {
    pub fn during(theme: ThemeName, period: Vintage) -> Self {
        Self { theme, vintage: Some(period), since: None, alone: None }
    }

    /// The change from one period to another.
    pub fn difference(theme: ThemeName, since: Vintage, until: Vintage) -> Self {
        Self { theme, vintage: Some(until), since: Some(since), alone: None }
    }

    pub fn is_difference(&self) -> bool {
        self.since.is_some()
    }

    /// A difference's A and B.
    pub fn dates_compared(&self) -> Option<[Vintage; 2]> {
        Some([self.since?, self.vintage?])
    }

    /// Those two as layers.
    pub fn sides(&self) -> Option<[Self; 2]> {
        Some(self.dates_compared()?.map(|period| Self::during(self.theme.clone(), period)))
    }

    /// All that is read to draw it: both sides of a difference, or else itself.
    pub(crate) fn inputs(&self) -> Vec<Self> {
        self.sides().map_or_else(|| vec![self.clone()], Vec::from)
    }

    /// The two parts of a name such as `photo@ID`. [`FromStr`] reads every other name.
    pub fn scene_named(name: &str) -> Option<(ThemeName, SceneId)> {
        let (theme, id) = name.split_once('@')?;
        Some((theme.parse().ok()?, id.parse().ok()?))
    }

    /// It is for this snapshot alone. `None` unless the theme has that scene.
    pub fn of_scene(
        theme: &ThemeName,
        id: SceneId,
        snapshot: &Snapshot,
        tiles: &Arc<SceneTiles>,
    ) -> Result<Option<Self>> {
        let Some(summary) = snapshot.theme(theme) else { return Ok(None) };
        let query = SceneQuery { themes: vec![theme.clone()], ids: Some(vec![id]), ..SceneQuery::default() };
        Ok(snapshot.scenes(&query)?.pop().map(|scene| Self {
            theme: theme.clone(),
            vintage: Some(scene.layer.vintage),
            since: None,
            alone: Some(Arc::new(SceneAlone::new(scene, summary, tiles))),
        }))
    }

    pub fn alone(&self) -> Option<&SceneAlone> {
        self.alone.as_deref()
    }

    /// False for one scene of which only the stored part is left.
    pub fn is_whole(&self, snapshot: &Snapshot) -> Result<bool> {
        self.alone().map_or(Ok(true), |alone| alone.is_whole(snapshot))
    }

    fn scene_id(&self) -> Option<SceneId> {
        self.alone().map(|alone| alone.scene.id)
    }

    fn identity(&self) -> (&ThemeName, Option<Vintage>, Option<Vintage>, Option<SceneId>) {
        (&self.theme, self.since, self.vintage, self.scene_id())
    }

    /// The theme, if it is loaded and any of it is selected. A difference needs both its sides, and numbers.
    pub fn find<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a ThemeSummary> {
        if let Some([since, until]) = self.sides() {
            since.find(snapshot)?;
            let summary = until.find(snapshot)?;
            let kind = summary.theme.kind;
            if !kind.holds_numbers() {
                return Err(RequestError::NoDifference { theme: self.theme.clone(), kind }.into());
            }
            return Ok(summary);
        }
        let has_vintage = |theme: &&ThemeSummary| !self.vintages_in(theme).is_empty();
        snapshot.theme(&self.theme).filter(has_vintage).ok_or_else(|| Error::NotLoaded { selection: self.to_string() })
    }

    /// As [`Self::find`], but it fails unless the theme holds heights or values.
    pub(crate) fn find_numbers<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a ThemeSummary> {
        let summary = self.find(snapshot)?;
        match summary.theme.kind {
            kind if kind.holds_numbers() => Ok(summary),
            kind => Err(RequestError::NoValues { theme: self.theme.clone(), kind }.into()),
        }
    }

    /// As [`Self::find`], but it fails unless the theme holds heights.
    pub(crate) fn find_heights<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a ThemeSummary> {
        let summary = self.find(snapshot)?;
        match summary.theme.kind {
            Kind::Relief => Ok(summary),
            kind => Err(RequestError::NoHeights { theme: self.theme.clone(), kind }.into()),
        }
    }

    /// The selected vintages of its theme, the oldest first.
    pub fn vintages_in<'a>(&'a self, theme: &'a ThemeSummary) -> &'a [VintageSummary] {
        if let Some(alone) = self.alone() {
            return std::slice::from_ref(&alone.summary);
        }
        match self.vintage {
            Some(period) => vintages_during(theme, period),
            None => &theme.vintages,
        }
    }

    /// The selected vintages, the top one first.
    pub(crate) fn vintages<'a>(&'a self, snapshot: &'a Snapshot) -> Result<Vec<&'a VintageSummary>> {
        Ok(self.vintages_in(self.find(snapshot)?).iter().rev().collect())
    }

    /// A query for all the selected scenes of its theme.
    pub fn scene_query(&self, theme: &ThemeSummary) -> SceneQuery {
        let layers = self.vintages_in(theme).iter().map(|summary| self.layer(summary.vintage)).collect();
        let ids = self.scene_id().map(|id| vec![id]);
        SceneQuery { themes: vec![self.theme.clone()], layers, ids, ..SceneQuery::default() }
    }

    /// Whom the selected vintages are credited to.
    pub fn attributions<'a>(&'a self, theme: &'a ThemeSummary) -> BTreeSet<&'a str> {
        let subtracted = self.since.map(|since| vintages_during(theme, since)).unwrap_or_default();
        let vintages = self.vintages_in(theme).iter().chain(subtracted);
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
        Ok(snapshot.scan(SceneQuery { bounds, ..self.scene_query(self.find(snapshot)?) }))
    }

    /// The error for an area where the selection has no imagery.
    pub(crate) fn nothing_there(&self) -> Error {
        Error::NothingThere { selection: self.to_string() }
    }
}

/// The vintage of that name or, if there is none, all that lie in the period.
fn vintages_during(theme: &ThemeSummary, period: Vintage) -> &[VintageSummary] {
    let all = theme.vintages.as_slice();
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

impl From<ThemeName> for Selection {
    fn from(theme: ThemeName) -> Self {
        Self { theme, vintage: None, since: None, alone: None }
    }
}

impl FromStr for Selection {
    type Err = terra_grid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((theme, dates)) = text.split_once('@') else { return Ok(Self::from(text.parse::<ThemeName>()?)) };
        Ok(match dates.split_once("..") {
            Some((since, until)) => Self::difference(theme.parse()?, since.parse()?, until.parse()?),
            None => Self::during(theme.parse()?, dates.parse()?),
        })
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.scene_id(), self.since, self.vintage) {
            (Some(id), ..) => write!(f, "{}@{id}", self.theme),
            (None, Some(since), Some(until)) => write!(f, "{}@{since}..{until}", self.theme),
            (None, None, Some(vintage)) => write!(f, "{}", self.layer(vintage)),
            (None, _, None) => write!(f, "{}", self.theme),
        }
    }
}

impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Selection {}

impl Hash for Selection {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}
