//! `terra statistics`: heights or values within polygons.

use std::path::PathBuf;

use anyhow::Result;
use terra_mosaic::LengthUnit;
use terra_mosaic::terrain::{Statistics, Summary};

use super::Inputs;
use super::columns::{UNKNOWN, columns, figure, percent};
use crate::commands::load::Machine;
use crate::commands::text::printable;
use crate::commands::{Context, export, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// Heights, a difference or values
    #[arg(value_parser = export::layer_name)]
    layer: String,
    /// Polygons, each measured by itself: GeoJSON, a GeoPackage, a shapefile or KML [default: all of the layer]
    #[arg(long, value_name = "FILE")]
    area: Option<PathBuf>,
    /// Of heights and areas: m, ft or us-ft. JSON is always in metres
    #[arg(long, alias = "units", default_value = "m")]
    unit: LengthUnit,
    /// Print a table with a row for each polygon
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(Arguments { layer, area, unit, csv, machine }: Arguments, context: &Context) -> Result<()> {
    let inputs = Inputs::open(context, &machine)?;
    let layer = inputs.layer(&layer)?;
    let statistics = inputs.terrain().statistics(&layer, &inputs.regions(area.as_deref())?)?;
    if csv { print(&statistics.to_csv(unit)?) } else { context.report(&statistics, || describe(&statistics, unit)) }
}

fn describe(statistics: &Statistics, unit: LengthUnit) -> String {
    let length = unit.heading_symbol();
    let shown = |number: f32| {
        if statistics.holds_heights {
            format!("{:.2}", f64::from(number) / unit.metres())
        } else {
            format!("{number:.4}")
        }
    };
    let area = format!("Area {length}²");
    let mut rows = vec![["", "Min", "Max", "Mean", "Median", "Std dev", &area, "No data"].map(str::to_owned).to_vec()];
    for polygon in &statistics.polygons {
        let mut row = vec![polygon.name.clone()];
        row.extend(match polygon.summary {
            Some(Summary { min, max, mean, median, standard_deviation, .. }) => {
                [min, max, mean, median, standard_deviation].map(shown)
            }
            None => [UNKNOWN; 5].map(str::to_owned),
        });
        row.extend([figure(polygon.area.area_m2 / unit.area_m2()), percent(polygon.area.no_data_share)]);
        rows.push(row);
    }
    let layer_unit = if statistics.holds_heights { Some(length) } else { statistics.unit.as_deref() };
    let title = layer_unit.map_or_else(|| statistics.theme.clone(), |unit| format!("{}, in {unit}", statistics.theme));
    format!("{}\n{}", printable(&title), columns(&rows).join("\n"))
}
