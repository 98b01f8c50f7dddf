//! Answers from heights and values: volumes, profiles, statistics and contours. Each is one method of [`Terrain`].
//!
//! | Module | Holds |
//! |---|---|
//! | `region`, `transect` | The polygons and lines that people measure, in degrees, checked |
//! | `outline` | A region in one zone's metres: clipping it, and the exact share of each pixel that it covers |
//! | `blocks` | The tiles under a region, each at the scale that is native there |
//! | `volume/`, `statistics` | Sums over those blocks. Each zone is measured on its own pixels. |
//! | `profile` | Samples along a transect |
//! | `contours/` | Lines traced on one grid, and the files that hold them |
//! | `csv` | The answers as tables |

mod blocks;
mod contours;
mod csv;
mod error;
mod outline;
mod profile;
mod region;
mod rounding;
mod self_crossing;
mod statistics;
mod transect;
mod typed_length;
mod volume;

use rayon::prelude::*;
use terra_grid::Kind;
use terra_raster::Values;
use terra_warehouse::Snapshot;

use crate::{Cancellation, Renderer, Result, Selection, View};

pub use blocks::MeasuredArea;
pub use contours::{
    ContourExport, ContourFormat, ContourLine, ContourMap, ContoursWritten, Interval, contour_map_view,
};
pub use error::TerrainError;
pub use profile::{MAX_PROFILE_LAYERS, Profiles, Spacing};
pub use region::Region;
pub use statistics::{Statistics, Summary};
pub use transect::Transect;
pub use volume::{Base, Method, RegionVolume, Volumes};

/// Enough for the tiles that neighbouring samples share.
const SAMPLE_CACHE_BYTES: u64 = 16 << 20;
/// A thread takes this many neighbouring samples at a time, so that it decodes their tile once.
const SAMPLES_PER_TASK: usize = 64;

/// Measures one snapshot. Every call blocks.
pub struct Terrain<'a> {
    snapshot: &'a Snapshot,
    /// For pixels that are read once, which would only churn a cache.
    streaming: Renderer,
    /// For points and patches.
    sampling: Renderer,
    threads: Threads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// Only the caller's, as in a server, whose lanes share out the cores.
    One,
    AllCores,
}

impl<'a> Terrain<'a> {
    pub fn new(snapshot: &'a Snapshot, cancellation: &Cancellation, threads: Threads) -> Self {
        let streaming = Renderer::new(0).cancelled_by(cancellation);
        let sampling = Renderer::new(SAMPLE_CACHE_BYTES).cancelled_by(cancellation);
        Self { snapshot, streaming, sampling, threads }
    }

    /// The results are in the order of `items`, so their sum does not depend on the threads.
    fn each<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> Result<R> + Send + Sync) -> Result<Vec<R>> {
        match self.threads {
            Threads::One => items.iter().map(work).collect(),
            Threads::AllCores => items.par_iter().map(work).collect(),
        }
    }

    /// Row by row from the north-west, with NaN where there is no data.
    fn numbers(&self, layer: &Selection, view: &View) -> Result<Vec<f32>> {
        self.streaming.values(self.snapshot, layer, view).map(|values| with_nan(&values))
    }

    /// As [`Self::numbers`], for a few pixels.
    fn patch(&self, layer: &Selection, view: &View) -> Result<Vec<f32>> {
        self.sampling.values(self.snapshot, layer, view).map(|values| with_nan(&values))
    }

    /// The number at each longitude and latitude, as a click on the map gives it.
    fn samples(&self, layer: &Selection, points: &[[f64; 2]]) -> Result<Vec<Option<f32>>> {
        let sample = |&[lon, lat]: &[f64; 2]| self.sampling.value_at(self.snapshot, layer, lon, lat);
        let tasks: Vec<_> = points.chunks(SAMPLES_PER_TASK).collect();
        let samples = self.each(&tasks, |task| task.iter().map(sample).collect::<Result<Vec<_>>>())?;
        Ok(samples.concat())
    }

    /// The unit of a layer's numbers, or `None` for an index. Fails for a layer of pictures.
    fn unit_of(&self, layer: &Selection) -> Result<Option<String>> {
        Ok(match &layer.find_numbers(self.snapshot)?.measure {
            Some(measure) => measure.unit.clone(),
            None => Some(METRES.to_owned()),
        })
    }

    fn holds_heights(&self, layer: &Selection) -> Result<bool> {
        Ok(layer.find(self.snapshot)?.theme.kind == Kind::Relief)
    }
}

/// The unit of every layer of heights.
const METRES: &str = "m";

fn with_nan(values: &Values) -> Vec<f32> {
    values.pixels().iter().map(|value| value.number().unwrap_or(f32::NAN)).collect()
}
