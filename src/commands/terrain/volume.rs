//! `terra volume`: cut and fill.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use terra_mosaic::LengthUnit;
use terra_mosaic::terrain::{Base, MeasuredArea, Method, RegionVolume, Volumes};

use super::Inputs;
use super::columns::{UNKNOWN, columns, figure, percent};
use crate::commands::load::Machine;
use crate::commands::text::printable;
use crate::commands::{Context, export, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// Heights: relief, relief@2024-06 or relief@ID. A difference, relief@A..B, needs no base
    #[arg(value_parser = export::layer_name)]
    layer: String,
    /// Another layer; a level, as in 1900 or 6200ft; or from each polygon's edge: plane, edge or lowest
    #[arg(long, value_name = "LAYER|METRES|plane|edge|lowest", allow_hyphen_values = true)]
    base: Option<String>,
    /// Polygons, each measured by itself: GeoJSON, a GeoPackage, a shapefile or KML [default: all of the layer]
    #[arg(long, value_name = "FILE")]
    area: Option<PathBuf>,
    /// m; or ft or us-ft, for cubic yards and square feet. JSON is always in metres
    #[arg(long, alias = "units", default_value = "m")]
    unit: LengthUnit,
    /// Print a table with a row for each polygon
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(Arguments { layer, base, area, unit, csv, machine }: Arguments, context: &Context) -> Result<()> {
    let inputs = Inputs::open(context, &machine)?;
    let layer = inputs.layer(&layer)?;
    let base = base.map(|base| Base::parse(&base, |name| inputs.layer(name)).context("--base")).transpose()?;
    let regions = inputs.regions(area.as_deref())?;
    let volumes = inputs.terrain().volume(&layer, base.as_ref(), &regions)?;
    if csv {
        for warning in &volumes.warnings {
            context.warn(&printable(warning));
        }
        return print(&volumes.to_csv(unit)?);
    }
    context.report(&volumes, || describe(&volumes, unit))
}

fn describe(volumes: &Volumes, unit: LengthUnit) -> String {
    let length = unit.heading_symbol();
    let volume = if unit == LengthUnit::Metre { "m³" } else { "yd³" };
    let mut headings = vec![String::new()];
    headings.extend(["Cut", "Fill", "Net", "±"].map(|heading| format!("{heading} {volume}")));
    headings.extend([format!("Area {length}²"), "No data".to_owned()]);

    let row = |name: &str, volumes_m3: [Option<f64>; 4], area: MeasuredArea| {
        let mut row = vec![name.to_owned()];
        row.extend(volumes_m3.map(|m3| m3.map_or(UNKNOWN.to_owned(), |m3| figure(m3 / unit.volume_m3()))));
        row.extend([figure(area.area_m2 / unit.area_m2()), percent(area.no_data_share)]);
        row
    };
    let mut rows = vec![headings];
    for polygon in &volumes.polygons {
        let figures = [polygon.cut_m3, polygon.fill_m3, polygon.net_m3, polygon.uncertainty_m3];
        rows.push(row(&polygon.name, figures, polygon.area));
    }
    if volumes.polygons.len() > 1 {
        let figures = [Some(volumes.cut_m3), Some(volumes.fill_m3), Some(volumes.net_m3), volumes.uncertainty_m3];
        rows.push(row("Total", figures, volumes.area));
    }

    let mut lines = vec![title(volumes, unit)];
    lines.extend(columns(&rows));
    lines.extend(volumes.warnings.iter().map(|warning| printable(warning)));
    lines.join("\n")
}

fn title(volumes: &Volumes, unit: LengthUnit) -> String {
    let level_m = volumes.polygons.iter().find_map(|polygon| polygon.base_level_m).unwrap_or_default();
    let level = format!("{:.2} {}", level_m / unit.metres(), unit.heading_symbol());
    let base = match volumes.method {
        Method::Layer => with_dates(&volumes.base, volumes, |polygon| &polygon.base_vintages),
        Method::Level => format!("a level of {level}"),
        Method::Plane => "a plane fitted to the edge".to_owned(),
        Method::Edge => "triangles from the edge".to_owned(),
        Method::Lowest if volumes.polygons.len() == 1 => format!("the lowest point of the edge, {level}"),
        Method::Lowest => "the lowest point of each edge".to_owned(),
    };
    format!("{} against {base}", with_dates(&volumes.theme, volumes, |polygon| &polygon.vintages))
}

/// A layer's name, and the dates that were used unless the name says them.
fn with_dates(layer: &str, volumes: &Volumes, dates_of: fn(&RegionVolume) -> &Vec<String>) -> String {
    let dates: BTreeSet<&str> = volumes.polygons.iter().flat_map(dates_of).map(String::as_str).collect();
    let dates = Vec::from_iter(dates).join(", ");
    if layer.ends_with(&dates) { layer.to_owned() } else { format!("{layer} ({dates})") }
}
