//! The commands that measure heights and values, and what they share.

mod columns;
mod contours;
mod profile;
mod statistics;
mod volume;

use std::path::Path;

use anyhow::{Context as _, Result};
use terra_loader::Loader;
use terra_mosaic::terrain::{Region, Terrain, Threads, Transect};
use terra_mosaic::{Cancellation, Selection};
use terra_reader::vectors::named::{self, NamedShape};
use terra_reader::{Scratch, Source};
use terra_warehouse::{Snapshot, Warehouse};

use super::load::Machine;
use super::{Context, Outcome, export};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure cut and fill against another date, a level, or the edge of a polygon
    Volume(volume::Arguments),
    /// Sample heights or values along lines, for several dates at once
    Profile(profile::Arguments),
    /// Give the range, mean and percentiles of heights or values within polygons
    Statistics(statistics::Arguments),
    /// Write contours as GeoJSON, a GeoPackage or DXF
    Contours(contours::Arguments),
}

pub fn run(command: Command, context: &Context) -> Result<Outcome> {
    match command {
        Command::Volume(arguments) => volume::run(arguments, context)?,
        Command::Profile(arguments) => profile::run(arguments, context)?,
        Command::Statistics(arguments) => statistics::run(arguments, context)?,
        Command::Contours(arguments) => contours::run(arguments, context)?,
    }
    Ok(Outcome::Done)
}

/// Turns the names of layers and files into what is measured.
struct Inputs<'a> {
    context: &'a Context,
    snapshot: std::sync::Arc<Snapshot>,
    loader: Loader,
}

impl<'a> Inputs<'a> {
    fn open(context: &'a Context, machine: &Machine) -> Result<Self> {
        Ok(Self { context, snapshot: Warehouse::open(&context.warehouse)?.snapshot(), loader: machine.loader()? })
    }

    fn terrain(&self) -> Terrain<'_> {
        Terrain::new(&self.snapshot, &Cancellation::default(), Threads::AllCores)
    }

    fn layer(&self, name: &str) -> Result<Selection> {
        let layer = export::select(name, &self.snapshot, &self.loader)?;
        if !layer.is_whole(&self.snapshot)? {
            self.context.warn(&format!("The file of {layer} has gone, so it lacks the parts that other scenes hide."));
        }
        Ok(layer)
    }

    /// None if there is no file.
    fn regions(&self, file: Option<&Path>) -> Result<Vec<Region>> {
        let Some(file) = file else { return Ok(Vec::new()) };
        Region::all_in(&self.features(file)?).map_err(printable).with_context(|| file.display().to_string())
    }

    fn transects(&self, file: &Path) -> Result<Vec<Transect>> {
        Transect::all_in(&self.features(file)?).map_err(printable).with_context(|| file.display().to_string())
    }

    fn features(&self, file: &Path) -> Result<Vec<NamedShape>> {
        let scratch = Scratch::in_folder(std::env::temp_dir());
        let features = named::read(&Source::at(file), self.loader.datum_grids(), &scratch);
        features.map_err(printable).with_context(|| file.display().to_string())
    }
}

/// The error may quote a name from the file.
fn printable(error: impl ToString) -> anyhow::Error {
    anyhow::Error::msg(super::text::printable(&error.to_string()))
}
