//! An export under way: what the writer of every format needs.

use rayon::prelude::*;
use serde::Serialize;
use terra_grid::{Kind, TILE_PIXELS};
use terra_raster::jpeg::Quality;
use terra_raster::{Picture, Rgba, Values};
use terra_warehouse::{Snapshot, ThemeSummary};

use super::options::{Export, ExportFormat};
use crate::{Legend, Renderer, Result, StyledLayer, View, content_key};

/// For decoded tiles. This much suits a quadtree, whose neighbours follow each other.
const MIN_CACHE_BYTES: u64 = 32 << 20;
const MAX_CACHE_BYTES: u64 = 128 << 20;
/// A row of a GeoTIFF's blocks lies over up to four rows of stored tiles, and one more is kept to spare.
const CACHED_TILE_ROWS: u64 = 5;
/// Enough in a batch that threads seldom wait for the slowest, and few enough to keep two batches in memory.
const BATCH_TILES_PER_THREAD: usize = 16;

/// What was written.
#[derive(Clone, Debug, Serialize)]
pub struct Exported {
    pub crs: String,
    /// At full resolution, in pixels.
    pub width: u64,
    pub height: u64,
    /// The side of a pixel, in the system's unit.
    pub resolution: f64,
    pub levels: usize,
    pub tiles: u64,
    /// How many of the tiles are stored ones, byte for byte.
    pub copied: u64,
    /// Where numbers were written as colours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legend: Option<Legend>,
}

pub struct Exporter<'a> {
    pub export: &'a Export,
    pub snapshot: &'a Snapshot,
    pub theme: &'a ThemeSummary,
    pub layer: StyledLayer,
    pub credit: String,
    /// The whole export at full resolution.
    pub view: View,
    pub renderer: Renderer,
    progress: &'a (dyn Fn(u64, u64) + Sync),
}

impl<'a> Exporter<'a> {
    pub fn new(export: &'a Export, snapshot: &'a Snapshot, progress: &'a (dyn Fn(u64, u64) + Sync)) -> Result<Self> {
        let theme = export.selection.find(snapshot)?;
        export.check_style(theme)?;
        let credit = export.selection.credit(theme);
        let view = export.view(snapshot)?;
        let renderer = Renderer::new(cache_bytes(export.format, &view, theme.theme.kind));
        let fit = || {
            let in_area = export.bounds.map(|_| renderer.range_in(snapshot, &export.selection, &view));
            in_area.transpose()?.flatten().map_or_else(|| renderer.whole_range(snapshot, &export.selection), Ok)
        };
        let layer = export.style.apply(&export.selection, theme, fit)?;
        Ok(Self { export, snapshot, theme, layer, credit, view, renderer, progress })
    }

    /// False if the view surely has no imagery. It reads no tile.
    pub fn may_show(&self, view: &View) -> Result<bool> {
        Ok(content_key(self.snapshot, &self.export.selection, view)?.is_some())
    }

    pub fn picture(&self, view: &View) -> Result<Picture> {
        self.renderer.styled_picture(self.snapshot, &self.layer, view)
    }

    pub fn values(&self, view: &View) -> Result<Values> {
        self.renderer.values(self.snapshot, &self.export.selection, view)
    }

    pub fn jpeg_quality(&self) -> Quality {
        self.layer.jpeg_quality(self.theme.theme.kind)
    }

    pub fn legend(&self) -> Option<Legend> {
        self.layer.legend(self.theme)
    }

    /// Makes a tile of each item on every core, and writes them in order on this thread while the next are made.
    /// Returns how many were written.
    pub fn stream<T: Sync, U: Send>(
        &self,
        items: &[T],
        make: impl Fn(&T) -> Result<Option<U>> + Sync,
        mut write: impl FnMut(&T, U) -> Result<()>,
    ) -> Result<u64> {
        let batch_tiles = BATCH_TILES_PER_THREAD * rayon::current_num_threads();
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        std::thread::scope(|scope| {
            let make = &make;
            scope.spawn(move || {
                for batch in items.chunks(batch_tiles) {
                    let made: Result<Vec<_>> = batch.par_iter().map(make).collect();
                    let has_writer_failed = sender.send((batch, made)).is_err();
                    if has_writer_failed {
                        break;
                    }
                }
            });
            let mut done = 0;
            let mut written = 0;
            for (batch, made) in receiver {
                for (item, tile) in batch.iter().zip(made?) {
                    if let Some(tile) = tile {
                        write(item, tile)?;
                        written += 1;
                    }
                }
                done += batch.len() as u64;
                (self.progress)(done, items.len() as u64);
            }
            Ok(written)
        })
    }
}

/// A GeoTIFF is written row by row, so the stored tiles under one row of its blocks must last until the next row.
fn cache_bytes(format: ExportFormat, view: &View, kind: Kind) -> u64 {
    if format != ExportFormat::Cog {
        return MIN_CACHE_BYTES;
    }
    // Resampling reads up to four times as many pixels, and a number is twice the size of a colour.
    if view.scale().is_none() || kind.holds_numbers() {
        return MAX_CACHE_BYTES;
    }
    let pixels = CACHED_TILE_ROWS * u64::from(TILE_PIXELS) * u64::from(view.width);
    (pixels * size_of::<Rgba>() as u64).clamp(MIN_CACHE_BYTES, MAX_CACHE_BYTES)
}
