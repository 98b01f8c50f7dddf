//! `terra contours`: a layer's contours as a file.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result};
use serde::Serialize;
use terra_grid::{Bounds, Crs};
use terra_mosaic::terrain::{ContourExport, ContourFormat, ContoursWritten, Interval};
use terra_mosaic::{LengthUnit, Resolution};

use super::Inputs;
use crate::commands::load::Machine;
use crate::commands::output_file::OutputFile;
use crate::commands::text::{count, size};
use crate::commands::{Context, export, position_flags};

const PROGRESS_BAR: &str = "{wide_bar} {percent}%, {eta} left";

#[derive(clap::Args)]
pub struct Arguments {
    /// Heights or a difference: relief, relief@2024-06, relief@ID or relief@A..B
    #[arg(value_parser = export::layer_name)]
    layer: String,
    /// The file to write: .geojson, .gpkg or .dxf
    #[arg(value_parser = |text: &str| ContourFormat::of(text.as_ref()).map(|_| PathBuf::from(text)))]
    out: PathBuf,
    /// The rise from one contour to the next: 0.5 in the unit of the elevations, or 2m, or 5ft
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    interval: String,
    /// Of the elevations: m, ft or us-ft [default: that of the interval, or else of --crs, or else m]
    #[arg(long, alias = "units")]
    unit: Option<LengthUnit>,
    /// The area, in degrees [default: all of the layer]
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true)]
    bbox: Option<Bounds>,
    /// The coordinate system, as in EPSG:3566, WKT or a .prj [default: WGS 84 for GeoJSON, or else the area's UTM zone]
    #[arg(long, value_parser = |text: &str| position_flags::crs(text).map_err(|cause| format!("{cause:#}")))]
    crs: Option<Crs>,
    /// Trace coarser pixels, for smoother lines: 2m, or 2 in the system's own unit [default: the finest loaded there]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true)]
    resolution: Option<Resolution>,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Serialize)]
struct ContoursReport {
    path: String,
    bytes: u64,
    seconds: f64,
    #[serde(flatten)]
    written: ContoursWritten,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let Arguments { layer, out, interval, unit, bbox: bounds, crs, resolution, overwrite, machine } = arguments;
    let started = Instant::now();
    let system_unit = crs.as_ref().and_then(LengthUnit::of_system).unwrap_or_default();
    let interval = Interval::parse(&interval, unit, system_unit).context("--interval")?;
    let resolution_m = resolution.map(|resolution| match resolution {
        Resolution::Metres(metres) => metres,
        Resolution::Units(units) => units * system_unit.metres(),
    });
    let inputs = Inputs::open(context, &machine)?;
    let layer = inputs.layer(&layer)?;
    let crs = crs.map(|crs| crs.using(inputs.loader.datum_grids()));
    let export = ContourExport { layer, format: ContourFormat::of(&out)?, interval, bounds, crs, resolution_m };

    let path = out.display().to_string();
    let file = OutputFile::begin(&out, overwrite)?;
    let written =
        file.write(PROGRESS_BAR, |partial, progress| inputs.terrain().contours(&export, partial, progress))?;
    let bytes = file.finish()?;

    let report = ContoursReport { path, bytes, seconds: started.elapsed().as_secs_f64(), written };
    context.report(&report, || describe(&report))
}

fn describe(ContoursReport { path, bytes, seconds, written }: &ContoursReport) -> String {
    let ContoursWritten { crs, interval, unit, resolution_m, lines, lowest, highest, .. } = written;
    let contents = match lowest.zip(*highest) {
        Some((lowest, highest)) => {
            format!("{} every {interval} {unit}, from {lowest} to {highest} {unit}", count(*lines, "contour"))
        }
        None => format!("No contours: the ground crosses no multiple of {interval} {unit}"),
    };
    let bytes = size(*bytes);
    format!("Wrote {path}: {bytes} in {seconds:.1} s\n  {contents}\n  In {crs}, traced on pixels of {resolution_m} m")
}
