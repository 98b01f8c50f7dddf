//! `terra profile`: heights or values along lines.

use std::path::PathBuf;

use anyhow::Result;
use terra_mosaic::LengthUnit;
use terra_mosaic::terrain::Spacing;

use super::Inputs;
use crate::commands::load::Machine;
use crate::commands::{Context, export, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// Heights, differences or values, each of which gets a column
    #[arg(required = true, value_name = "LAYER", value_parser = export::layer_name)]
    layers: Vec<String>,
    /// Lines: GeoJSON, a GeoPackage, a shapefile or KML
    #[arg(long, value_name = "FILE")]
    line: PathBuf,
    /// From one sample to the next, as in 0.5 or 10ft [default: a stored pixel, up to 1,000 samples a line]
    #[arg(long, value_name = "LENGTH")]
    step: Option<String>,
    /// Of distances, heights and the step: m, ft or us-ft. JSON is always in metres
    #[arg(long, alias = "units", default_value = "m")]
    unit: LengthUnit,
    /// Print a table with a row for each sample, as is the default
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(Arguments { layers, line, step, unit, csv: _, machine }: Arguments, context: &Context) -> Result<()> {
    let spacing = step.map(|step| Spacing::parse(&step, unit)).transpose().map_err(terra_mosaic::Error::from)?;
    let inputs = Inputs::open(context, &machine)?;
    let layers = layers.iter().map(|name| inputs.layer(name)).collect::<Result<Vec<_>>>()?;
    let transects = inputs.transects(&line)?;
    let profiles = inputs.terrain().profile(&layers, &transects, spacing.unwrap_or(Spacing::Native))?;
    if context.json { context.report(&profiles, String::new) } else { print(&profiles.to_csv(unit)?) }
}
