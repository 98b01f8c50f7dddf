//! Gathers a layer's scenes into separate areas of imagery, so that a map can offer to jump to them.
//!
//! Scenes of one scale that touch make a patch. Patches whose boxes touch make one area, unless one is far smaller than
//! the other: a drone site in the middle of a county's imagery is an area of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use geo::InteriorPoint;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use terra_grid::{Bounds, Extent, Layer, Scale, ThemeName, Vintage};
use terra_warehouse::{SceneId, Snapshot};

use crate::reply::Result;

/// About 100 m. Scenes that are closer than this touch.
const MAX_GAP_DEGREES: f64 = 0.001;
/// A patch joins a larger one only if that is at most this many times as wide.
const MAX_SIZE_RATIO: f64 = 8.0;

pub struct ImageryArea {
    pub bounds: Bounds,
    pub scenes: usize,
    pub finest_scale: Scale,
    pub vintages: BTreeSet<Vintage>,
    /// Of the scenes with the finest scale, the one nearest the middle.
    central_scene: SceneBox,
    center: OnceLock<[f64; 2]>,
}

#[derive(Clone, Copy)]
struct SceneBox {
    id: SceneId,
    scale: Scale,
    vintage: Vintage,
    /// In degrees.
    extent: Extent,
}

/// Scenes, and the box around them all.
struct Patch {
    extent: Extent,
    scenes: Vec<SceneBox>,
}

type Indexed<T> = GeomWithData<Rectangle<[f64; 2]>, T>;

impl ImageryArea {
    fn new(patch: &Patch) -> Option<Self> {
        let [lon, lat] = patch.extent.centre();
        let distance = |scene: &SceneBox| {
            let [scene_lon, scene_lat] = scene.extent.centre();
            (scene_lon - lon).hypot(scene_lat - lat)
        };
        let central =
            patch.scenes.iter().min_by(|a, b| a.scale.cmp(&b.scale).then(distance(a).total_cmp(&distance(b))))?;
        Some(Self {
            bounds: Bounds::wrapping(&patch.extent),
            scenes: patch.scenes.len(),
            finest_scale: central.scale,
            vintages: patch.scenes.iter().map(|scene| scene.vintage).collect(),
            central_scene: *central,
            center: OnceLock::new(),
        })
    }

    /// A point on the finest imagery, near the middle. The first call reads a scene's footprint, and blocks.
    pub(in crate::access) fn center(&self, snapshot: &Snapshot) -> Result<[f64; 2]> {
        if let Some(center) = self.center.get() {
            return Ok(*center);
        }
        let interior_point = snapshot.scene(self.central_scene.id)?.and_then(|scene| scene.imagery().interior_point());
        let center = interior_point.map_or(self.central_scene.extent.centre(), Into::into);
        Ok(*self.center.get_or_init(|| center))
    }
}

/// The widest first. Blocks.
pub fn find(
    snapshot: &Snapshot,
    theme: &ThemeName,
    vintages: impl Iterator<Item = Vintage>,
) -> Result<Vec<ImageryArea>> {
    let mut scenes = Vec::new();
    for vintage in vintages {
        for (id, summary) in snapshot.scene_summaries(&Layer { theme: theme.clone(), vintage })? {
            scenes.push(SceneBox { id, scale: summary.scale, vintage, extent: summary.bounds.unwrapped() });
        }
    }
    Ok(gather(scenes).iter().filter_map(ImageryArea::new).collect())
}

fn gather(scenes: Vec<SceneBox>) -> Vec<Patch> {
    let mut by_scale: BTreeMap<Scale, Vec<SceneBox>> = BTreeMap::new();
    for scene in scenes {
        by_scale.entry(scene.scale).or_default().push(scene);
    }
    join_patches(by_scale.into_values().flat_map(patches).collect())
}

/// A flood fill. A scene leaves the index once it is reached, so a deep stack of scenes costs no more than a flat one.
fn patches(scenes: Vec<SceneBox>) -> Vec<Patch> {
    let mut unreached = RTree::bulk_load(scenes.into_iter().map(|scene| indexed(&scene.extent, scene)).collect());
    let mut patches = Vec::new();
    while let Some(mut extent) = any_extent(&unreached) {
        let mut scenes = Vec::new();
        let mut frontier = vec![extent];
        while let Some(reached) = frontier.pop() {
            for touching in unreached.drain_in_envelope_intersecting(reach(&reached)) {
                extent = extent.union(&touching.data.extent);
                frontier.push(touching.data.extent);
                scenes.push(touching.data);
            }
        }
        patches.push(Patch { extent, scenes });
    }
    patches
}

fn any_extent(scenes: &RTree<Indexed<SceneBox>>) -> Option<Extent> {
    scenes.iter().next().map(|scene| scene.data.extent)
}

/// A patch is held against each area's first patch, not against all of the area, so that sizes cannot step down in a chain.
fn join_patches(mut patches: Vec<Patch>) -> Vec<Patch> {
    let size = |extent: &Extent| extent.width().max(extent.height());
    patches.sort_by(|a, b| size(&b.extent).total_cmp(&size(&a.extent)));

    let mut areas: Vec<Patch> = Vec::new();
    let mut first_patches: RTree<Indexed<(usize, Extent)>> = RTree::new();
    for mut patch in patches {
        let host = first_patches
            .locate_in_envelope_intersecting(&reach(&patch.extent))
            .map(|first| first.data)
            .find(|(_, extent)| size(extent) <= MAX_SIZE_RATIO * size(&patch.extent));
        if let Some((number, _)) = host {
            let area = &mut areas[number];
            area.extent = area.extent.union(&patch.extent);
            area.scenes.append(&mut patch.scenes);
        } else {
            first_patches.insert(indexed(&patch.extent, (areas.len(), patch.extent)));
            areas.push(patch);
        }
    }
    areas
}

fn envelope(extent: &Extent) -> AABB<[f64; 2]> {
    AABB::from_corners([extent.min_x, extent.min_y], [extent.max_x, extent.max_y])
}

/// Whatever meets this touches the extent.
fn reach(extent: &Extent) -> AABB<[f64; 2]> {
    envelope(&extent.grown(MAX_GAP_DEGREES))
}

fn indexed<T>(extent: &Extent, data: T) -> Indexed<T> {
    GeomWithData::new(Rectangle::from_aabb(envelope(extent)), data)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of scenes in each area, from each square scene's west, south, side and scale.
    fn counts(squares: &[(f64, f64, f64, u8)]) -> Vec<usize> {
        let scenes = squares.iter().map(|&(x, y, side, scale)| SceneBox {
            id: SceneId::of(b""),
            scale: Scale::new(scale).unwrap(),
            vintage: "2020".parse().unwrap(),
            extent: Extent { min_x: x, min_y: y, max_x: x + side, max_y: y + side },
        });
        gather(scenes.collect()).iter().map(|area| area.scenes.len()).collect()
    }

    #[test]
    fn a_scene_that_touches_two_areas_joins_them() {
        let apart = [(0.0, 0.0, 1.0, 10), (0.0, 1.5, 1.0, 10), (5.0, 0.0, 1.0, 10)];
        assert_eq!(counts(&apart), [1, 1, 1]);
        assert_eq!(counts(&[&apart[..], &[(1.0, 0.7, 1.0, 10)]].concat()), [3, 1]);
    }

    #[test]
    fn many_scenes_are_gathered_whether_stacked_abutting_or_apart() {
        for (spacing, areas) in [(0.0, 1), (0.01, 1), (0.02, 50_000)] {
            let square = |at: u32| (f64::from(at % 250) * spacing, f64::from(at / 250) * spacing, 0.01, 10);
            let squares: Vec<_> = (0..50_000).map(square).collect();
            assert_eq!(counts(&squares).len(), areas, "{spacing}");
        }
    }

    #[test]
    fn a_small_site_within_a_larger_area_is_its_own() {
        let diagonal = [(0.0, 0.0, 1.0, 10), (1.0, 1.0, 1.0, 10)];
        for (site, expected) in [
            ((0.2, 1.5, 0.01, 10), &[2, 1][..]),
            ((0.5, 0.5, 0.01, 6), &[2, 1]),
            ((0.5, 0.5, 0.01, 10), &[3]),
            ((0.5, 0.5, 1.0, 6), &[3]),
        ] {
            assert_eq!(counts(&[&diagonal[..], &[site]].concat()), expected, "{site:?}");
        }
    }
}
