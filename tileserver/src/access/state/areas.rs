//! Gathers a layer's scenes into separate areas of imagery, so that a map can offer to jump to them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use geo::InteriorPoint;
use terra_grid::{Bounds, Extent, Layer, Scale, ThemeName, Vintage};
use terra_warehouse::{SceneId, Snapshot};

use crate::reply::Result;

/// More than anyone would scroll through.
pub const MAX_AREAS: usize = 500;
/// About 100 m. Scenes that are closer than this are one area.
const MAX_GAP_DEGREES: f64 = 0.001;

pub struct ImageryArea {
    pub bounds: Bounds,
    /// A point on the finest imagery, near the middle.
    pub center: [f64; 2],
    pub scenes: usize,
    pub finest_scale: Scale,
    pub vintages: BTreeSet<Vintage>,
}

struct SceneBox {
    id: SceneId,
    scale: Scale,
    vintage: Vintage,
    centre: [f64; 2],
}

/// Members whose boxes touch, and the box around them all, in degrees.
struct Cluster<T> {
    extent: Extent,
    members: Vec<T>,
}

/// The areas with most scenes, in that order. Blocks.
pub fn find(
    snapshot: &Snapshot,
    theme: &ThemeName,
    vintages: impl Iterator<Item = Vintage>,
) -> Result<Vec<ImageryArea>> {
    let mut boxes = Vec::new();
    for vintage in vintages {
        for (id, summary) in snapshot.scene_summaries(&Layer { theme: theme.clone(), vintage })? {
            let extent = summary.bounds.unwrapped();
            boxes.push((extent, SceneBox { id, scale: summary.scale, vintage, centre: extent.centre() }));
        }
    }
    let mut clusters = cluster(boxes);
    clusters.sort_by_key(|cluster| Reverse(cluster.members.len()));
    clusters.truncate(MAX_AREAS);

    let mut areas = Vec::new();
    for cluster in clusters {
        let Some(central) = finest_central_scene(&cluster) else { continue };
        let interior_point = snapshot.scene(central.id)?.and_then(|scene| scene.imagery().interior_point());
        areas.push(ImageryArea {
            bounds: Bounds::wrapping(&cluster.extent),
            center: interior_point.map_or(central.centre, Into::into),
            scenes: cluster.members.len(),
            finest_scale: central.scale,
            vintages: cluster.members.iter().map(|scene| scene.vintage).collect(),
        });
    }
    Ok(areas)
}

/// Of the scenes with the finest scale, the one nearest the middle.
fn finest_central_scene(cluster: &Cluster<SceneBox>) -> Option<&SceneBox> {
    let [lon, lat] = cluster.extent.centre();
    let distance = |scene: &SceneBox| (scene.centre[0] - lon).hypot(scene.centre[1] - lat);
    cluster.members.iter().min_by(|a, b| a.scale.cmp(&b.scale).then(distance(a).total_cmp(&distance(b))))
}

/// Sweeps the boxes from west to east. Each box absorbs the open clusters that it touches, and is then open itself. A
/// cluster that ends west of the sweep can touch nothing more, so it is closed, which keeps the open list short.
fn cluster<T>(mut boxes: Vec<(Extent, T)>) -> Vec<Cluster<T>> {
    boxes.sort_by(|(a, _), (b, _)| a.min_x.total_cmp(&b.min_x));
    let mut open: Vec<Cluster<T>> = Vec::new();
    let mut closed = Vec::new();
    for (extent, member) in boxes {
        let reach = extent.grown(MAX_GAP_DEGREES);
        closed.extend(open.extract_if(.., |other| other.extent.max_x < reach.min_x));
        let mut joined = Cluster { extent, members: vec![member] };
        for touching in open.extract_if(.., |other| other.extent.intersects(&reach)) {
            joined.absorb(touching);
        }
        open.push(joined);
    }
    closed.append(&mut open);
    closed
}

impl<T> Cluster<T> {
    fn absorb(&mut self, mut other: Self) {
        self.extent = self.extent.union(&other.extent);
        // Moving the shorter list keeps the whole sweep near linear.
        if other.members.len() > self.members.len() {
            std::mem::swap(&mut other.members, &mut self.members);
        }
        self.members.append(&mut other.members);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_that_touches_two_areas_joins_them() {
        let unit = |x: f64, y: f64| (Extent { min_x: x, min_y: y, max_x: x + 1.0, max_y: y + 1.0 }, ());
        let sizes = |boxes| cluster(boxes).iter().map(|cluster| cluster.members.len()).collect::<Vec<_>>();
        assert_eq!(sizes(vec![unit(0.0, 0.0), unit(0.0, 1.5), unit(5.0, 0.0)]), [1, 1, 1]);
        assert_eq!(sizes(vec![unit(0.0, 0.0), unit(0.0, 1.5), unit(5.0, 0.0), unit(1.0, 0.7)]), [3, 1]);
    }
}
