//! Groups a change's scenes by layer and zone, and adds the earlier scenes that their tiles also draw on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use terra_grid::{Bounds, Crs, Extent, Kind, Layer, Scale, Transform, Zone};
use terra_warehouse::{Scene, SceneQuery, Snapshot};

use super::member::{Entry, Member, Placed, Role};
use super::tiles::KEPT_FROM_DEPTH;
use crate::recipe::stacking_order;
use crate::shard::Area;
use crate::source::Pages;
use crate::{Error, footprint};

/// One layer in one zone.
pub struct Tree {
    pub layer: Layer,
    pub kind: Kind,
    pub zone: Zone,
    /// Top first.
    pub scenes: Vec<Arc<Placed>>,
    /// Limits what is redrawn.
    pub only: Option<Area>,
}

/// Takes the entries' surveyed sources.
pub fn trees(base: Option<&Snapshot>, entries: &mut [Entry], pages: &Arc<Pages>) -> Result<Vec<Tree>, Error> {
    let mut members = HashMap::new();
    let mut trees = BTreeMap::new();
    let place = |entry: &mut Entry| {
        let member = Arc::new(Member::new(Entry { source: entry.source.take(), ..entry.clone() }, pages));
        let zones = entry.scene.zones.iter().map(|&zone| Ok((zone, Placed::new(&member, zone)?.map(Arc::new))));
        Ok((zones.collect::<Result<Vec<_>, Error>>()?, member))
    };
    for (zones, member) in entries.par_iter_mut().map(place).collect::<Result<Vec<_>, Error>>()? {
        let entry = &member.entry;
        for (zone, placed) in zones {
            let (layer, kind) = (entry.scene.layer.clone(), entry.kind);
            let tree = trees.entry((layer.clone(), zone)).or_insert(Tree {
                layer,
                kind,
                zone,
                scenes: Vec::new(),
                only: None,
            });
            tree.scenes.extend(placed);
        }
        members.insert(member.entry.scene.id, member);
    }
    let changed: BTreeSet<_> = members.keys().copied().collect();
    let mut trees: Vec<Tree> =
        trees.into_values().filter(|tree| tree.scenes.iter().any(|placed| placed.entry().stirs)).collect();
    for tree in &mut trees {
        for scene in base.map(|base| neighbours(base, tree)).transpose()?.into_iter().flatten() {
            if !changed.contains(&scene.id) {
                let id = scene.id;
                if let std::collections::hash_map::Entry::Vacant(slot) = members.entry(id) {
                    slot.insert(Arc::new(Member::new(Entry::new(scene, tree.kind, Role::Kept)?, pages)));
                }
                tree.scenes.extend(Placed::new(&members[&id], tree.zone)?.map(Arc::new));
            }
        }
        tree.scenes.sort_by_cached_key(|placed| Reverse(stacking_order(&placed.entry().scene)));
    }
    Ok(trees)
}

/// A stored scene is needed only within the tiles from which its pixels are kept losslessly: further up, those serve.
fn neighbours(base: &Snapshot, tree: &Tree) -> Result<Vec<Scene>, Error> {
    let zones = base.zones(&tree.layer).iter();
    let scales =
        zones.filter(|summary| summary.zone == tree.zone).flat_map(|summary| summary.native_scales.iter().copied());
    let stirred =
        tree.scenes.iter().filter(|placed| placed.entry().stirs).map(|placed| placed.extent).reduce(|a, b| a.union(&b));
    let mut found = Vec::new();
    for (scale, stirred) in scales.filter_map(|scale: Scale| Some((scale, stirred?))) {
        let side_m = scale.tile_metres() * f64::from(1 << KEPT_FROM_DEPTH);
        let [min_x, min_y] = [stirred.min_x, stirred.min_y].map(|metres| (metres / side_m).floor() * side_m);
        let [max_x, max_y] = [stirred.max_x, stirred.max_y].map(|metres| (metres / side_m).ceil() * side_m);
        let area = Extent { min_x, min_y, max_x, max_y }.grown(scale.tile_metres() / 8.0);
        let query = SceneQuery {
            themes: vec![tree.layer.theme.clone()],
            vintage: Some(tree.layer.vintage),
            bounds: bounds_of(&area, tree.zone)?,
            ..SceneQuery::default()
        };
        found.extend(
            base.scenes(&query)?.into_iter().filter(|scene| scene.scale == scale && scene.zones.contains(&tree.zone)),
        );
    }
    Ok(found)
}

/// `None` for an area too large to have a simple outline.
fn bounds_of(area: &Extent, zone: Zone) -> Result<Option<Bounds>, Error> {
    if area.width().max(area.height()) > 400_000.0 {
        return Ok(None);
    }
    let mut outline = area.outline(32);
    Transform::between(&zone.into(), &Crs::wgs84())?.apply(&mut outline);
    let around = geo::BoundingRect::bounding_rect(&footprint::unwrapped(outline)).map(footprint::extent);
    Ok(around.map(|around| Bounds::wrapping(&around.grown(around.height() / 100.0))))
}
