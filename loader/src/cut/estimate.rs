//! How many tiles, bytes and seconds a load will take, from a few tiles cut for real.

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use terra_grid::{Kind, Scale, TileKey};

use super::draw::draw;
use super::member::{Entry, Placed};
use super::node::Node;
use super::trees::{Tree, trees};
use crate::Error;
use crate::scatter::scatter;
use crate::source::Pages;

const SAMPLED_TILES: usize = 48;
/// The lossless copies and SQLite's pages, over the tiles themselves.
const OVERHEAD: f64 = 1.12;
/// Drawing, reducing and storing a tile, over the time that encoding it takes.
const TIME_OVER_ENCODING: f64 = 2.0;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Estimate {
    pub tiles: u64,
    /// On each mirror.
    pub bytes: u64,
    pub seconds: f64,
}

/// `None` if even tiles of pure noise would take no more than `unless_within` bytes, which spares cutting the samples.
pub fn estimate(
    entries: &[Entry],
    decode_seconds: f64,
    pages: &Arc<Pages>,
    unless_within: u64,
) -> Result<Option<Estimate>, Error> {
    let trees = trees(None, &mut entries.to_vec(), pages)?;
    let placed: Vec<(&Tree, &Arc<Placed>, f64)> = trees
        .iter()
        .flat_map(|tree| tree.scenes.iter().map(move |placed| (tree, placed, placed.work_in(&placed.extent))))
        .filter(|(_, placed, _)| placed.entry().role.is_active())
        .collect();
    let noisiest = |kind| if kind == Kind::Photo { 40e3 } else { 130e3 };
    let most: f64 =
        placed.iter().map(|(tree, _, work)| ((work.sqrt() + 2.0).powi(2) * 1.5 + 24.0) * noisiest(tree.kind)).sum();
    if most < unless_within as f64 {
        return Ok(None);
    }

    // Points spread evenly over the scenes' boxes, each scene in proportion to its tiles.
    let all_work: f64 = placed.iter().map(|(.., work)| work).sum();
    let sample = |step: usize| {
        let mut left = (step as f64 + 0.5) / SAMPLED_TILES as f64 * all_work;
        let (tree, placed, _) = placed.iter().find(|(.., work)| {
            left -= work;
            left <= 0.0
        })?;
        let [across, along] = scatter(step);
        let (area, scale) = (placed.extent, placed.entry().scene.scale);
        let (x, y) = (area.min_x + area.width() * across, area.min_y + area.height() * along);
        let key = TileKey::at(scale, tree.zone, x, y)?;
        Node { tree: 0, level: scale.get(), x: key.x, y: key.y }
            .touches(tree.zone)
            .ok()?
            .then_some((*tree, *placed, key))
    };
    let costs = (0..SAMPLED_TILES).into_par_iter().filter_map(sample).map(|(tree, placed, key)| {
        let Some(plate) = draw(tree, key, std::slice::from_ref(placed), None)?.plate else {
            return Ok([1.0, 0.0, 0.0, 0.0]);
        };
        let started = Instant::now();
        let tile = plate.encode(tree.kind, None, None)?;
        let bytes = tile.jpeg.len() + tile.heights.map_or(0, |heights| heights.len());
        Ok([1.0, 1.0, bytes as f64, started.elapsed().as_secs_f64()])
    });
    let costs: Vec<[f64; 4]> = costs.collect::<Result<_, Error>>()?;
    let [tried, drawn, bytes, seconds] = [0, 1, 2, 3].map(|part| costs.iter().map(|cost| cost[part]).sum::<f64>());

    let mut boxed = 0.0;
    for tree in &trees {
        boxed += count(tree, Node::root(0), &tree.scenes)?;
    }
    let per_tile = |total: f64| boxed * total / tried.max(1.0);
    let seconds = (per_tile(seconds) * TIME_OVER_ENCODING + decode_seconds) / rayon::current_num_threads() as f64;
    Ok(Some(Estimate { tiles: per_tile(drawn).round() as u64, bytes: (per_tile(bytes) * OVERHEAD) as u64, seconds }))
}

/// The tiles at and below a node that meet the scenes' boxes.
fn count(tree: &Tree, node: Node, scenes: &[Arc<Placed>]) -> Result<f64, Error> {
    let area = node.extent();
    let inner = |placed: &Placed| placed.extent.grown(-placed.margin_m() - 1e-3);
    let within: Vec<_> = scenes
        .iter()
        .filter(|placed| placed.level() <= node.level && inner(placed).intersects(&area))
        .cloned()
        .collect();
    let Some(finest) = within.iter().map(|placed| placed.level()).min() else { return Ok(0.0) };
    if !node.touches(tree.zone)? {
        return Ok(0.0);
    }
    let is_filled = |placed: &Arc<Placed>| placed.level() == finest && placed.extent.union(&area) == placed.extent;
    if node.level == finest || node.level <= finest + 6 && within.iter().any(is_filled) {
        return Ok((4f64.powi(i32::from(node.level - finest) + 1) - 1.0) / 3.0);
    }
    let own = f64::from(u8::from(Scale::new(node.level).is_some()));
    node.children().into_iter().try_fold(own, |sum, child| Ok(sum + count(tree, child, &within)?))
}
