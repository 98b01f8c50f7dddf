//! Datum grids, in a form that the PROJ inside Terra can read.
//!
//! PROJ publishes its grids as GeoTIFF, but Terra's PROJ has no TIFF reader, so that the binary needs no library.
//! PROJ recognises a grid by its content, so each is given to it as NTv2 under the same name.

use std::ffi::OsStr;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use crate::formats::tiff_images;
use crate::{Decoder, Error, Image, Result, Scratch, Source};

/// A gibibyte as NTv2, and many times the largest grid that PROJ publishes.
const MAX_NODES: usize = 1 << 26;
const SECONDS_PER_DEGREE: f64 = 3600.0;
/// The file's header has this many records, and so has each subgrid's.
const HEADER_RECORDS: u64 = 11;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct GridFileError {
    pub path: PathBuf,
    pub cause: Error,
}

/// Fills the folder `into` with every horizontal grid in `folder`: converted if it is a GeoTIFF, else linked.
pub fn convert(folder: &Path, into: &Path) -> Result<(), GridFileError> {
    let grids = list(folder).map_err(|cause| GridFileError { path: folder.to_owned(), cause })?;
    let convert_each = |grids: &[PathBuf]| {
        for grid in grids {
            convert_one(grid, into).map_err(|cause| GridFileError { path: grid.clone(), cause })?;
        }
        Ok(())
    };
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
    let grids_per_thread = grids.len().div_ceil(threads).max(1);
    std::thread::scope(|scope| {
        let workers: Vec<_> = grids.chunks(grids_per_thread).map(|grids| scope.spawn(|| convert_each(grids))).collect();
        for worker in workers {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    })
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    folder.canonicalize()?.read_dir()?.map(|entry| Ok(entry?.path())).collect()
}

fn convert_one(grid: &Path, into: &Path) -> Result<()> {
    let copy = into.join(grid.file_name().unwrap_or_default());
    match grid.extension().and_then(OsStr::to_str) {
        Some("tif") => {}
        // Another PROJ's database and settings must not displace Terra's.
        Some("db" | "ini") => return Ok(()),
        _ => return Ok(std::os::unix::fs::symlink(grid, copy)?),
    }
    let reader = Source::File(grid.to_owned()).open(&Scratch::in_folder(into.to_owned()))?;
    let subgrids = tiff_images(&reader)?;
    if !subgrids.first().is_some_and(fits_ntv2) {
        return Ok(());
    }
    let mut ntv2 = Ntv2::new(subgrids.len());
    for subgrid in &subgrids {
        ntv2.add_subgrid(subgrid)?;
    }
    std::fs::write(copy, ntv2.bytes).map_err(Error::scratch)
}

/// Geoids and velocity grids play no part in placing a picture, and NTv2 cannot ask for NADCON5's interpolation.
fn fits_ntv2(grid: &Image) -> bool {
    let tags = &grid.metadata.tags;
    tags.get("TYPE").is_some_and(|kind| kind == "HORIZONTAL_OFFSET")
        && tags.get("interpolation_method").is_none_or(|method| method == "bilinear")
}

/// An NTv2 file. Its headers are records of an eight-byte name and an eight-byte value. It counts in seconds of arc,
/// with longitude positive westward.
struct Ntv2 {
    bytes: Vec<u8>,
}

impl Ntv2 {
    fn new(subgrids: usize) -> Self {
        let mut file = Self { bytes: Vec::new() };
        file.record("NUM_OREC", HEADER_RECORDS.to_le_bytes());
        file.record("NUM_SREC", HEADER_RECORDS.to_le_bytes());
        file.record("NUM_FILE", (subgrids as u64).to_le_bytes());
        file.record("GS_TYPE", padded("SECONDS"));
        for name in ["VERSION", "SYSTEM_F", "SYSTEM_T"] {
            file.record(name, padded(""));
        }
        for name in ["MAJOR_F", "MINOR_F", "MAJOR_T", "MINOR_T"] {
            file.record(name, [0; 8]);
        }
        file
    }

    fn add_subgrid(&mut self, subgrid: &Image) -> Result<()> {
        let layout = subgrid.decoder.layout();
        let node_count = layout.rect().area();
        let geotransform = subgrid.metadata.geotransform.ok_or_else(|| Error::corrupt("it has no position"))?;
        if layout.bands < 2 || node_count > MAX_NODES {
            return Err(Error::corrupt("it is not a grid of latitude and longitude offsets"));
        }
        let [west, north] = geotransform.apply([0.5, 0.5]);
        let [east, south] = geotransform.apply([f64::from(layout.width) - 0.5, f64::from(layout.height) - 0.5]);
        let [_, longitude_per_column, _, _, _, latitude_per_row] = geotransform.0;
        let name_in = |tag: &str| padded(subgrid.metadata.tags.get(tag).map_or(tag, String::as_str));
        let seconds = |degrees: f64| (degrees * SECONDS_PER_DEGREE).to_le_bytes();

        self.record("SUB_NAME", name_in("grid_name"));
        self.record("PARENT", name_in("parent_grid_name"));
        self.record("CREATED", padded(""));
        self.record("UPDATED", padded(""));
        self.record("S_LAT", seconds(south));
        self.record("N_LAT", seconds(north));
        self.record("E_LONG", seconds(-east));
        self.record("W_LONG", seconds(-west));
        self.record("LAT_INC", seconds(-latitude_per_row));
        self.record("LONG_INC", seconds(longitude_per_column));
        self.record("GS_COUNT", (node_count as u64).to_le_bytes());
        self.bytes.extend_from_slice(bytemuck::cast_slice(&read_nodes(&*subgrid.decoder)?));
        Ok(())
    }

    fn record(&mut self, name: &str, value: [u8; 8]) {
        self.bytes.extend(padded(name));
        self.bytes.extend(value);
    }
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GridShift {
    north_seconds: f32,
    west_seconds: f32,
    accuracies: [f32; 2],
}

/// In NTv2's order, which starts at the south-east corner: the reverse of a picture's.
fn read_nodes(decoder: &dyn Decoder) -> Result<Vec<GridShift>> {
    let layout = decoder.layout();
    let mut nodes = vec![GridShift::default(); layout.rect().area()];
    for block in layout.blocks() {
        decoder.read(block, &mut |slab| {
            for (x, y) in slab.rect.cells(1, 1) {
                let row = &slab.bytes[(y - slab.rect.y) as usize * slab.stride..];
                let first_band = (x - slab.rect.x) as usize * layout.bands;
                let node = &mut nodes[(y * i64::from(layout.width) + x) as usize];
                node.north_seconds = layout.sample.value(row, first_band) as f32;
                node.west_seconds = -layout.sample.value(row, first_band + 1) as f32;
            }
            Ok(())
        })?;
    }
    nodes.reverse();
    Ok(nodes)
}

/// Cut or padded with spaces to eight bytes.
fn padded(text: &str) -> [u8; 8] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(b' '))
}
