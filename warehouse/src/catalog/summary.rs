//! What each theme holds, kept up to date by every commit so that nobody has to count.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use terra_grid::{Bounds, Kind, Layer, Scale, ThemeName, Vintage, Zone};

use super::Draft;
use super::scenes::{self, SceneSummary};
use super::tree::Tree;
use crate::format::from_json;
use crate::{Error, Result};

const PREFIX: &str = "summary/";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Theme {
    pub name: ThemeName,
    pub kind: Kind,
    pub private: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ThemeSummary {
    #[serde(flatten)]
    pub theme: Theme,
    pub tiles: u64,
    /// In one mirror.
    pub bytes: u64,
    pub bounds: Bounds,
    pub attributions: Vec<String>,
    /// Oldest first, and never empty.
    pub vintages: Vec<VintageSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VintageSummary {
    pub vintage: Vintage,
    pub tiles: u64,
    pub scenes: u64,
    pub bounds: Bounds,
    pub attributions: BTreeSet<String>,
    pub zones: Vec<ZoneSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ZoneSummary {
    pub zone: Zone,
    /// Of the scenes, clipped to the zone.
    pub bounds: Bounds,
    /// Finest first.
    pub native_scales: Vec<Scale>,
}

/// One layer's entry in the catalog.
#[derive(Default, Serialize, Deserialize)]
struct Totals {
    tiles: u64,
    bytes: u64,
    scenes: u64,
    bounds: Option<Bounds>,
    attributions: BTreeSet<String>,
    zones: Vec<ZoneSummary>,
}

impl Totals {
    fn add(&mut self, share: SceneSummary) {
        self.scenes += 1;
        self.bounds = Some(self.bounds.map_or(share.bounds, |bounds| bounds.union(&share.bounds)));
        self.attributions.extend(share.attribution);
        for zone in share.zones {
            let bounds = clip(&share.bounds, &zone.bounds());
            let index = self.zones.binary_search_by_key(&zone, |summary| summary.zone).unwrap_or_else(|index| {
                self.zones.insert(index, ZoneSummary { zone, bounds, native_scales: Vec::new() });
                index
            });
            let summary = &mut self.zones[index];
            summary.bounds = summary.bounds.union(&bounds);
            if let Err(index) = summary.native_scales.binary_search(&share.scale) {
                summary.native_scales.insert(index, share.scale);
            }
        }
    }
}

fn clip(bounds: &Bounds, zone: &Bounds) -> Bounds {
    let within = |part: Bounds| Bounds {
        west: part.west.max(zone.west),
        south: part.south.max(zone.south),
        east: part.east.min(zone.east),
        north: part.north.min(zone.north),
    };
    bounds.parts().filter(|part| part.intersects(zone)).map(within).reduce(|a, b| a.union(&b)).unwrap_or(*bounds)
}

/// What one commit does to one layer.
#[derive(Default)]
pub struct Difference {
    pub tiles: i64,
    pub bytes: i64,
    pub added: Vec<SceneSummary>,
    /// A scene went or shrank, so the layer's bounds must be worked out again from those that are left.
    pub shrunk: bool,
}

pub fn kind_key(theme: &ThemeName) -> String {
    format!("theme/{theme}")
}

/// Call this once the draft holds the layer's scenes.
pub fn update(draft: &mut Draft, layer: &Layer, difference: Difference) -> Result<()> {
    let key = format!("{PREFIX}{}/{}", layer.theme, layer.vintage);
    let old: Totals = draft.get(&key)?.unwrap_or_default();
    let (tiles, bytes) =
        (old.tiles.saturating_add_signed(difference.tiles), old.bytes.saturating_add_signed(difference.bytes));
    let (mut totals, shares) = match difference.shrunk {
        true => (Totals { tiles, bytes, ..Totals::default() }, draft.values(&scenes::layer_prefix(layer))?),
        false => (Totals { tiles, bytes, ..old }, difference.added),
    };
    shares.into_iter().for_each(|share| totals.add(share));
    if totals.scenes > 0 && draft.get::<Kind>(&kind_key(&layer.theme))?.is_none() {
        return Err(Error::Invalid { text: layer.theme.to_string(), expected: "a theme whose kind has been set" });
    }
    draft.set(key, (totals.scenes > 0 || totals.tiles > 0).then_some(&totals));
    Ok(())
}

/// The themes that have scenes, in order of name.
pub fn themes(tree: Tree, private: &BTreeSet<ThemeName>) -> Result<Vec<ThemeSummary>> {
    let mut themes = BTreeMap::<ThemeName, ThemeSummary>::new();
    tree.each(PREFIX, |key, json| {
        let Totals { tiles, bytes, scenes, bounds: Some(bounds), attributions, zones } = from_json(key, json)? else {
            return Ok(());
        };
        let names = key[PREFIX.len()..].split_once('/');
        let layer = names.and_then(|(theme, vintage)| Some((theme.parse().ok()?, vintage.parse().ok()?)));
        let (name, vintage): (ThemeName, _) = layer.ok_or_else(|| Error::malformed(key, "not the key of a layer"))?;
        let kind = tree.get(&kind_key(&name))?.ok_or_else(|| Error::malformed(key, "its theme has no kind"))?;
        let theme = Theme { private: private.contains(&name), name: name.clone(), kind };
        let empty = ThemeSummary { theme, tiles: 0, bytes: 0, bounds, attributions: Vec::new(), vintages: Vec::new() };
        let summary = themes.entry(name).or_insert(empty);
        summary.tiles += tiles;
        summary.bytes += bytes;
        summary.bounds = summary.bounds.union(&bounds);
        summary.attributions.extend(attributions.clone());
        summary.vintages.push(VintageSummary { vintage, tiles, scenes, bounds, attributions, zones });
        Ok(())
    })?;
    for summary in themes.values_mut() {
        summary.vintages.sort_unstable_by_key(|summary| summary.vintage);
        summary.attributions.sort_unstable();
        summary.attributions.dedup();
    }
    Ok(themes.into_values().collect())
}
