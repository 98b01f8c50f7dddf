//! `terra export`: a theme as one file for other software.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use indicatif::HumanCount;
use serde::Serialize;
use terra_grid::{Bounds, Crs};
use terra_loader::Loader;
use terra_mosaic::{
    Export, ExportEncoding, ExportFormat, Exported, LengthUnit, Look, Ramp, Resolution, SceneTiles, Selection, Style,
    ValueRange,
};
use terra_warehouse::{Snapshot, Warehouse};

use super::load::Machine;
use super::output_file::OutputFile;
use super::text::{count, size};
use super::{Context, Outcome, position_flags};

const PROGRESS_BAR: &str = "{wide_bar} {human_pos}/{human_len} tiles, {eta} left";

/// For the tiles of a scene by itself, which its overviews are made from.
const SCENE_CACHE_BYTES: u64 = 64 << 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a theme as a Cloud Optimized GeoTIFF, GeoPackage, MBTiles or PMTiles file
    Export(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A theme, a vintage, one scene or the change between two dates: photo, photo@2021, photo@ID or relief@2019..2021
    #[arg(value_parser = layer_name)]
    theme: String,
    /// The file to write: .tif, .gpkg, .mbtiles or .pmtiles
    #[arg(value_parser = |text: &str| ExportFormat::of(text.as_ref()).map(|_| PathBuf::from(text)))]
    out: PathBuf,
    /// The area, in degrees [default: all the imagery]
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true)]
    bbox: Option<Bounds>,
    /// The coordinate system of a .tif or .gpkg, as in EPSG:3566, WKT or a .prj [default: the area's UTM zone]
    #[arg(long, value_parser = |text: &str| position_flags::crs(text).map_err(|cause| format!("{cause:#}")))]
    crs: Option<Crs>,
    /// The size of a pixel: 0.5 in the system's own unit, or 0.5m [default: the finest loaded in the area]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true)]
    resolution: Option<Resolution>,
    /// auto (JPEG, transparent where there is no imagery), jpeg, lossless or webp
    #[arg(long, default_value = "auto")]
    encoding: ExportEncoding,
    /// The unit of heights, in the file and in --range: m, ft or us-ft [default: m]
    #[arg(long)]
    unit: Option<LengthUnit>,
    /// colour gives colour relief, and makes a .tif of heights or values a picture
    #[arg(long = "style", value_name = "STYLE", default_value = "default")]
    look: Look,
    /// The colours of heights or values, as in viridis, or rdbu_r for one that is reversed
    #[arg(long)]
    ramp: Option<Ramp>,
    /// The numbers at the ends of the ramp [default: fitted to the area]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    range: Option<ValueRange>,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Serialize)]
struct ExportReport {
    path: String,
    bytes: u64,
    seconds: f64,
    /// False for one scene of which only the stored part is left.
    whole: bool,
    #[serde(flatten)]
    exported: Exported,
}

pub fn run(Command::Export(arguments): Command, context: &Context) -> Result<Outcome> {
    let style = Style { look: arguments.look, ramp: arguments.ramp, range: arguments.range, unit: arguments.unit };
    let Arguments { theme: layer, out, bbox: bounds, crs, resolution, encoding, overwrite, machine, .. } = arguments;
    let started = Instant::now();
    let path = out.display().to_string();
    let snapshot = Warehouse::open(&context.warehouse)?.snapshot();
    let loader = machine.loader()?;
    let selection = select(&layer, &snapshot, &loader)?;
    style.check(selection.find(&snapshot)?)?;
    let whole = selection.is_whole(&snapshot)?;
    if !whole {
        context.warn("The scene's file has gone, so this lacks the parts of it that other scenes hide.");
    }

    let crs = crs.map(|crs| crs.using(loader.datum_grids()));
    let export = Export { selection, style, format: ExportFormat::of(&out)?, encoding, bounds, crs, resolution };
    let file = OutputFile::begin(&out, overwrite)?;
    let exported = file.write(PROGRESS_BAR, |partial, progress| export.write(&snapshot, partial, progress))?;
    let bytes = file.finish()?;

    let report = ExportReport { path, bytes, seconds: started.elapsed().as_secs_f64(), whole, exported };
    context.report(&report, || describe(&report))?;
    Ok(Outcome::Done)
}

pub fn layer_name(text: &str) -> Result<String, terra_grid::Error> {
    if Selection::scene_named(text).is_none() {
        text.parse::<Selection>()?;
    }
    Ok(text.to_owned())
}

/// Fails unless it is loaded, so that a mistyped name is not reported as a failure to write.
pub fn select(layer: &str, snapshot: &Snapshot, loader: &Loader) -> Result<Selection> {
    let Some((theme, id)) = Selection::scene_named(layer) else {
        let selection: Selection = layer.parse()?;
        selection.find(snapshot)?;
        return Ok(selection);
    };
    let tiles = SceneTiles::new(loader.scene_cutter(), SCENE_CACHE_BYTES).into();
    let selection = Selection::of_scene(&theme, id, snapshot, &tiles)?;
    Ok(selection.ok_or_else(|| terra_mosaic::Error::NotLoaded { selection: layer.to_owned() })?)
}

fn describe(ExportReport { path, bytes, seconds, exported, .. }: &ExportReport) -> String {
    let Exported { crs, width, height, resolution, levels, tiles, copied, legend } = exported;
    let width = HumanCount(*width);
    let height = HumanCount(*height);
    let tiles = count(*tiles, "tile");
    let levels = count(*levels, "level");
    let copies =
        if *copied > 0 { format!(", {} of them copied as stored", HumanCount(*copied)) } else { String::new() };
    let colours = legend.as_ref().map(|legend| format!("\n  {legend}")).unwrap_or_default();
    format!(
        "Wrote {path}: {} in {seconds:.1} s\n  {width} × {height} pixels in {crs}, at a resolution of {}\n  \
         {tiles} in {levels}{copies}{colours}",
        size(*bytes),
        *resolution as f32,
    )
}
