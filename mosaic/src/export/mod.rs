//! A selection as one file for other software. Memory does not grow with the pixels, and every core draws them.

mod cog;
mod geopackage;
mod mbtiles;
mod pmtiles;
mod pyramid;
mod web_metadata;

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use rayon::prelude::*;
use serde::Serialize;
use terra_grid::{Bounds, Crs, Kind, TILE_PIXELS};
use terra_warehouse::Snapshot;

use crate::{Area, Error, Framing, Renderer, Resolution, Result, Selection, View, frame};

/// For decoded tiles. The least suits a quadtree, whose neighbours follow each other.
const CACHE_BYTES: RangeInclusive<u64> = 32 << 20..=128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Cog,
    GeoPackage,
    MbTiles,
    PmTiles,
}

impl Format {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("tif" | "tiff") => Ok(Self::Cog),
            Some("gpkg") => Ok(Self::GeoPackage),
            Some("mbtiles") => Ok(Self::MbTiles),
            Some("pmtiles") => Ok(Self::PmTiles),
            _ => Err(Error::Invalid("the file's name must end in .tif, .gpkg, .mbtiles or .pmtiles".into())),
        }
    }
}

/// How colours are compressed. Heights are always lossless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// JPEG, but transparent where there is no imagery.
    #[default]
    Auto,
    /// JPEG for every tile, white where there is no imagery.
    Jpeg,
    /// PNG, or Deflate in a GeoTIFF.
    Lossless,
    WebP,
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "jpeg" | "jpg" => Ok(Self::Jpeg),
            "lossless" | "png" => Ok(Self::Lossless),
            "webp" => Ok(Self::WebP),
            _ => Err(Error::Invalid("choose auto, jpeg, lossless or webp".into())),
        }
    }
}

/// What to export. Whatever is left out is native.
#[derive(Clone, Debug)]
pub struct Export {
    pub selection: Selection,
    pub format: Format,
    pub encoding: Encoding,
    pub bounds: Option<Bounds>,
    pub crs: Option<Crs>,
    pub resolution: Option<Resolution>,
}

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
}

impl Export {
    /// Fills the file at `path`, which exists and is empty. `progress` hears how many tiles are done, of how many.
    pub fn write(&self, snapshot: &Snapshot, path: &Path, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<Exported> {
        let theme = self.selection.find(snapshot)?;
        let view = self.view(snapshot)?;
        let job = Job {
            export: self,
            snapshot,
            kind: theme.theme.kind,
            credit: self.selection.credit(theme),
            renderer: Renderer::new(self.cache_bytes(&view, theme.theme.kind)),
            view,
            progress,
        };
        let open = || File::options().write(true).open(path);
        let exported = match self.format {
            Format::Cog => cog::write(&job, open()?),
            Format::GeoPackage => geopackage::write(&job, path),
            Format::MbTiles => mbtiles::write(&job, path),
            Format::PmTiles => pmtiles::write(&job, open()?),
        }?;
        if exported.tiles == 0 { Err(Error::NothingThere(self.selection.clone())) } else { Ok(exported) }
    }

    /// A GeoTIFF is written row by row, so the five rows of stored tiles under a row of its blocks must last until the next.
    fn cache_bytes(&self, view: &View, kind: Kind) -> u64 {
        match self.format {
            Format::Cog if view.scale().is_some() && kind != Kind::Relief => {
                (5 * 4 * u64::from(TILE_PIXELS) * u64::from(view.width)).clamp(*CACHE_BYTES.start(), *CACHE_BYTES.end())
            }
            Format::Cog => *CACHE_BYTES.end(),
            _ => *CACHE_BYTES.start(),
        }
    }

    fn view(&self, snapshot: &Snapshot) -> Result<View> {
        let mut crs = self.crs.clone();
        if matches!(self.format, Format::MbTiles | Format::PmTiles)
            && *crs.get_or_insert_with(Crs::web_mercator) != Crs::web_mercator()
        {
            return Err(Error::Invalid(
                "this format is always in Web Mercator; for --crs, export a .tif or .gpkg".into(),
            ));
        }
        let area = self.bounds.map_or(Area::Everything, Area::Bounds);
        let view = frame(snapshot, &self.selection, &Framing { area, crs, resolution: self.resolution })?;
        if view.crs.is_geographic()
            && matches!(self.resolution, Some(Resolution::Units(_)))
            && view.width.max(view.height) <= 2
        {
            let pixel = view.pixel()[0];
            return Err(Error::Invalid(format!(
                "--resolution {pixel} is in degrees here, about the size of the whole area; for metres, write {pixel}m"
            )));
        }
        Ok(view)
    }
}

/// An export under way.
struct Job<'a> {
    export: &'a Export,
    snapshot: &'a Snapshot,
    kind: Kind,
    credit: String,
    view: View,
    renderer: Renderer,
    progress: &'a (dyn Fn(u64, u64) + Sync),
}

impl Job<'_> {
    fn may_show(&self, view: &View) -> Result<bool> {
        Ok(crate::content_key(self.snapshot, &self.export.selection, view)?.is_some())
    }

    /// Makes a tile of each item on every core, and writes them in order on this thread while the next are made.
    /// Returns how many were written.
    fn stream<T: Sync, U: Send>(
        &self,
        items: &[T],
        make: impl Fn(&T) -> Result<Option<U>> + Sync,
        mut write: impl FnMut(&T, U) -> Result<()>,
    ) -> Result<u64> {
        let threads = rayon::current_num_threads();
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        std::thread::scope(|scope| {
            let make = &make;
            scope.spawn(move || {
                for batch in items.chunks(16 * threads) {
                    let made: Result<Vec<_>> = batch.par_iter().map(make).collect();
                    // The writer has stopped on an error.
                    if sender.send((batch, made)).is_err() {
                        break;
                    }
                }
            });
            let (mut done, mut written) = (0, 0);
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

fn too_large() -> Error {
    Error::Invalid("that is over a million million pixels; choose a smaller --bbox or a coarser --resolution".into())
}

/// A database that is written once under a temporary name, and so needs no journal.
fn new_database(path: &Path, schema: &str) -> Result<rusqlite::Connection> {
    // SQLite would read a relative name that starts with "file:" as a URI.
    let database = rusqlite::Connection::open(std::path::absolute(path)?)?;
    database.execute_batch("PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")?;
    database.execute_batch(schema)?;
    Ok(database)
}
