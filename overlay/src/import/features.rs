//! Taking a layer's features to an overlay's builder. One thread reads while the others reproject.

use std::sync::mpsc::{self, Receiver};
use std::{mem, panic, thread};

use geo::{CoordsIter, Geometry};
use rayon::prelude::*;
use terra_grid::DatumGrids;
use terra_reader::vectors::{BadShape, Feature, Layer, ToDegrees, Wanted};

use super::Error;
use super::placement::{Corners, System};
use super::report::RejectedRow;
use crate::{Builder, Value};

/// Features go from thread to thread in batches of about this many corners.
const BATCH_CORNERS: usize = 50_000;
const MAX_WAITING_BATCHES: usize = 4;
/// A thread takes this many features at a time.
const CHUNK_FEATURES: usize = 256;
/// A side that is straight in its file's system strays from a straight one in Web Mercator by under 10 cm at this
/// length, in middle latitudes. Shorter ones keep just the corners that the file gives them.
const MAX_SIDE_M: f64 = 2000.0;
/// Further rejections are only counted, so that a file of bad rows cannot fill the log.
const MAX_REJECTIONS_KEPT: usize = 1000;
/// Browsers round a whole number that is larger, so it is kept as text.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

#[derive(Default)]
pub struct Tally {
    pub added: u64,
    pub rejected: u64,
    pub rejections: Vec<RejectedRow>,
}

/// `fields` are places among the layer's. It fails if no feature is added, or if the system cannot be right.
pub fn add_all(
    layer: &Layer,
    fields: &[usize],
    system: &System,
    grids: &DatumGrids,
    builder: &mut Builder,
) -> Result<Tally, Error> {
    let mut corners = Corners::default();
    let (sender, batches) = mpsc::sync_channel(MAX_WAITING_BATCHES);
    let tally = thread::scope(|scope| {
        let adding = scope.spawn(|| add_batches(batches, system, grids, builder));
        let reading = read_batches(layer, fields, &mut corners, sender);
        // If adding fails, reading is cancelled, so this is the error to give.
        let tally = adding.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        reading?;
        Ok::<_, Error>(tally)
    })?;

    corners.check(system, grids)?;
    match tally.rejections.first() {
        _ if tally.added > 0 => Ok(tally),
        Some(first) => Err(Error::AllRejected { row_noun: layer.row_noun, first: first.clone() }),
        None => Err(Error::Empty),
    }
}

fn read_batches(
    layer: &Layer,
    fields: &[usize],
    corners: &mut Corners,
    sender: mpsc::SyncSender<Vec<Feature>>,
) -> terra_reader::Result<()> {
    let send = |batch| sender.send(batch).map_err(|_| terra_reader::Error::Cancelled);
    let mut batch = Vec::new();
    let mut batch_corners = 0;
    layer.read(Wanted { fields, shapes: true }, &mut |mut feature| {
        if feature.shape.as_ref().is_ok_and(is_at_origin) {
            feature.shape = Err(BadShape::AtOrigin);
        }
        if let Ok(shape) = &feature.shape {
            corners.add(shape);
            batch_corners += shape.coords_count();
        }
        batch_corners += 1;
        batch.push(feature);
        if batch_corners >= BATCH_CORNERS {
            batch_corners = 0;
            send(mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    send(batch)
}

/// A geocoder puts there what it cannot find.
fn is_at_origin(shape: &Geometry) -> bool {
    shape.coords_count() == 1 && shape.coords_iter().all(|corner| corner.x == 0.0 && corner.y == 0.0)
}

fn add_batches(
    batches: Receiver<Vec<Feature>>,
    system: &System,
    grids: &DatumGrids,
    builder: &mut Builder,
) -> Result<Tally, Error> {
    let mut tally = Tally::default();
    for mut batch in batches {
        batch.par_chunks_mut(CHUNK_FEATURES).try_for_each(|features| reproject(features, system, grids))?;
        for Feature { row, shape, values } in batch {
            let values: Vec<Value> = values.into_iter().map(published).collect();
            match shape.map(|shape| builder.add(&shape, &values)) {
                Ok(Ok(_)) => tally.added += 1,
                Ok(Err(crate::Error::BadGeometry(cause))) => tally.reject(row, cause),
                Ok(Err(error)) => return Err(error.into()),
                Err(cause) => tally.reject(row, cause),
            }
        }
    }
    Ok(tally)
}

fn reproject(features: &mut [Feature], system: &System, grids: &DatumGrids) -> Result<(), Error> {
    let to_degrees = ToDegrees::new(&system.crs, grids, MAX_SIDE_M)?;
    for feature in features {
        let shape = mem::replace(&mut feature.shape, Err(BadShape::Missing));
        feature.shape = shape.and_then(|shape| to_degrees.apply(shape));
    }
    Ok(())
}

fn published(value: Value) -> Value {
    match value {
        Value::Integer(number) if number.unsigned_abs() > MAX_EXACT_INTEGER => Value::Text(number.to_string()),
        other => other,
    }
}

impl Tally {
    fn reject(&mut self, row: u64, cause: impl ToString) {
        self.rejected += 1;
        if self.rejections.len() < MAX_REJECTIONS_KEPT {
            self.rejections.push(RejectedRow { row, cause: cause.to_string() });
        }
    }
}
