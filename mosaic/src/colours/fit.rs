//! Finds the range that a ramp should span, from a sample of a layer's numbers.

use terra_grid::{Crs, Extent, Kind, Scale, TileKey};
use terra_warehouse::{Snapshot, ThemeSummary, VintageSummary};

use super::ValueRange;
use crate::render::loaded_zones;
use crate::{Renderer, Result, Selection, View};

/// This fraction of the numbers may lie beyond each end, so that a few blunders in a model do not pale all the rest.
/// Much more would leave out one pit or stockpile on a large site.
const OUTLYING_FRACTION: f64 = 0.001;
/// Along a sample's longer side.
const SAMPLE_PIXELS: f64 = 384.0;
/// A whole layer is sampled at the finest scale at which it has no more tiles than this.
const MAX_SAMPLE_TILES: usize = 24;
/// Heights are stored to the centimetre, and a narrower range would show only that.
const MIN_HEIGHT_SPAN_M: f64 = 0.2;
/// Of the size of the values. A 32-bit float has little to show within less.
const MIN_RELATIVE_SPAN: f64 = 1e-4;

/// A tile that may show some of a layer.
struct SampleTile<'a> {
    key: TileKey,
    /// The vintages that reach it: one list, or one for each side of a difference.
    inputs: Vec<Vec<&'a VintageSummary>>,
}

/// The pixels by which an area is sampled. They do not depend on a map's size, so a legend can be asked for without it.
pub fn sample_view(crs: Crs, extent: Extent) -> Result<View> {
    let pixel = extent.width().max(extent.height()) / SAMPLE_PIXELS;
    let pixels = |length: f64| ((length / pixel).round() as u32).max(1);
    View::new(crs, extent, pixels(extent.width()), pixels(extent.height()))
}

impl Renderer {
    /// The usual range of the numbers in a view. `None` if it has none.
    pub fn range_in(&self, snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Option<ValueRange>> {
        self.range_among(snapshot, selection, &[sample_view(view.crs.clone(), view.extent)?])
    }

    /// The usual range of a whole layer. Values have their theme's, so that a colour means the same on every date.
    pub fn whole_range(&self, snapshot: &Snapshot, selection: &Selection) -> Result<ValueRange> {
        let summary = selection.find(snapshot)?;
        if let Some(measure) = &summary.measure
            && !selection.is_difference()
        {
            return Ok(widened(measure.range, summary));
        }
        let views = match selection.alone() {
            Some(alone) => vec![sample_view(Crs::wgs84(), alone.scene.bounds.unwrapped())?],
            None => sample_tiles(snapshot, selection)?.into_iter().map(View::of_tile).collect(),
        };
        // Two dates may have no ground in common.
        Ok(self.range_among(snapshot, selection, &views)?.unwrap_or_else(|| widened([0.0; 2], summary)))
    }

    fn range_among(&self, snapshot: &Snapshot, selection: &Selection, views: &[View]) -> Result<Option<ValueRange>> {
        let mut numbers = Vec::new();
        for view in views {
            numbers.extend(self.values(snapshot, selection, view)?.pixels().iter().filter_map(|value| value.number()));
        }
        let Some(last) = numbers.len().checked_sub(1) else { return Ok(None) };
        let outlying = (numbers.len() as f64 * OUTLYING_FRACTION) as usize;
        let [low, high] =
            [outlying, last - outlying].map(|rank| f64::from(*numbers.select_nth_unstable_by(rank, f32::total_cmp).1));
        // No change belongs at the middle of a diverging ramp.
        let reach = high.max(-low);
        let ends = if selection.is_difference() { [-reach, reach] } else { [low, high] };
        Ok(Some(widened(ends, selection.find(snapshot)?)))
    }
}

/// The ends may be equal, as on a lake.
fn widened([low, high]: [f64; 2], summary: &ThemeSummary) -> ValueRange {
    let size = low.abs().max(high.abs());
    let min_span = match summary.theme.kind {
        Kind::Relief => MIN_HEIGHT_SPAN_M,
        _ if size == 0.0 => 1.0,
        _ => size * MIN_RELATIVE_SPAN,
    };
    ValueRange::spanning(low, high, min_span)
}

/// Goes down the pyramid for as long as it has few tiles, so that small sites far apart are each seen closely.
fn sample_tiles(snapshot: &Snapshot, selection: &Selection) -> Result<Vec<TileKey>> {
    let inputs = selection.inputs();
    let vintages = inputs.iter().map(|input| input.vintages(snapshot)).collect::<Result<Vec<_>>>()?;
    let mut frontier = Vec::new();
    for zone in loaded_zones(&selection.vintages(snapshot)?) {
        for key in (0..Scale::COARSEST.rows()).filter_map(|y| TileKey::new(Scale::COARSEST, zone, 0, y)) {
            frontier.extend(SampleTile::at(key, &vintages, snapshot, selection)?);
        }
    }

    let mut finest = Vec::new();
    while !frontier.is_empty() {
        let mut childless = Vec::new();
        let mut children = Vec::new();
        for tile in &frontier {
            let count_before = children.len();
            for key in tile.key.children().into_iter().flatten() {
                children.extend(SampleTile::at(key, &tile.inputs, snapshot, selection)?);
            }
            if children.len() == count_before {
                childless.push(tile.key);
            }
        }
        if finest.len() + childless.len() + children.len() > MAX_SAMPLE_TILES {
            break;
        }
        finest.append(&mut childless);
        frontier = children;
    }
    finest.extend(frontier.iter().map(|tile| tile.key));
    Ok(finest)
}

impl<'a> SampleTile<'a> {
    /// `above` are the vintages that reach its parent. `None` unless every input reaches it, and one has a tile there.
    fn at(
        key: TileKey,
        above: &[Vec<&'a VintageSummary>],
        snapshot: &Snapshot,
        selection: &Selection,
    ) -> Result<Option<Self>> {
        let mut inputs = Vec::new();
        let mut is_stored = false;
        for vintages in above {
            let mut reaching = Vec::new();
            for &vintage in vintages {
                let has_tile = snapshot.tile_id(&selection.layer(vintage.vintage), key)?.is_some();
                let mut native_scales = vintage.zones.iter().flat_map(|zone| &zone.native_scales);
                let is_enlarged = native_scales.all(|scale| *scale > key.scale());
                is_stored |= has_tile;
                if has_tile || is_enlarged {
                    reaching.push(vintage);
                }
            }
            inputs.push(reaching);
        }
        let is_reached = inputs.iter().all(|reaching| !reaching.is_empty());
        Ok((is_stored && is_reached).then_some(Self { key, inputs }))
    }
}
