//! `terra load` and `terra withdraw`.

mod progress;
mod report;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use terra_grid::{Crs, Kind, ThemeName, Vintage};
use terra_loader::{Alpha, Bands, Cutline, HeightUnit, Nodata, Range, Shard, Summary, Trim};
use terra_warehouse::Warehouse;

use super::text::{printable, warn_of};
use super::{Context, Outcome};
use progress::Bar;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Cut files and folders of imagery into tiles
    #[command(mut_arg("paths", |paths| paths.required(true)))]
    Load {
        #[command(flatten)]
        options: Box<Options>,
        /// Say what would be loaded and why, from headers and samples, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Remove scenes, as if they had never been loaded
    Withdraw {
        /// A scene's id, or the path of its file, zip or folder
        #[arg(required = true, value_name = "SCENE")]
        scenes: Vec<PathBuf>,
        /// Only from this theme
        #[arg(long)]
        theme: Option<ThemeName>,
        /// Accept a hole where a hidden scene's file has gone
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        grids: Grids,
    },
}

/// What to load, and the automatic choices to override.
#[derive(clap::Args)]
#[group(id = "load")]
#[command(next_help_heading = "Loading")]
pub struct Options {
    /// Files, zips and folders, which are searched recursively
    #[arg(value_name = "PATH", help_heading = "Arguments")]
    pub paths: Vec<PathBuf>,
    /// The theme to load into [default: the kind]
    #[arg(long)]
    theme: Option<ThemeName>,
    /// photo, topo or relief [default: from each file]
    #[arg(long)]
    kind: Option<Kind>,
    /// The capture date, as in 2021 or 2021-06-14 [default: from the name, metadata or folder]
    #[arg(long, value_name = "DATE")]
    vintage: Option<Vintage>,
    /// The coordinate system, as in EPSG:26910, in place of the files' own
    #[arg(long)]
    crs: Option<String>,
    /// The band to show, or those for red, green and blue, as in 4,1,2
    #[arg(long)]
    bands: Option<Bands>,
    /// The band that holds transparency, or none
    #[arg(long, value_name = "BAND")]
    alpha: Option<Alpha>,
    /// The value that marks missing pixels, or none
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    nodata: Option<Nodata>,
    /// The values to show as black and white, as in 0,4095
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    stretch: Option<Range>,
    /// The unit of heights: m, cm, ft or us-ft
    #[arg(long, value_name = "UNIT")]
    z_units: Option<HeightUnit>,
    /// What to do about black or white fill and printed margins: auto, keep or remove
    #[arg(long, value_name = "HOW", default_value = "auto")]
    collar: Trim,
    /// Keep only what lies within the polygons of this GeoJSON file
    #[arg(long, value_name = "FILE")]
    cutline: Option<PathBuf>,
    /// The credit to show with the imagery
    #[arg(long, value_name = "TEXT")]
    attribution: Option<String>,
    /// Serve the theme only to holders of its tokens
    #[arg(long)]
    private: bool,
    /// Cut only this part of the load's area, as one of N loaders that are all given the same paths
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    grids: Grids,
}

#[derive(clap::Args)]
pub struct Grids {
    /// A folder of datum grids for PROJ
    #[arg(long = "grids", env = "TERRA_GRIDS", value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Grids {
    /// PROJ must hear of the grids before it reads any coordinate system, and they last as long as the result.
    fn install(&self) -> Result<Option<terra_loader::Grids>> {
        self.folder.as_deref().map(terra_loader::Grids::install).transpose().context("--grids")
    }
}

impl Options {
    fn resolve(&self) -> Result<terra_loader::Options> {
        Ok(terra_loader::Options {
            theme: self.theme.clone(),
            kind: self.kind,
            vintage: self.vintage,
            crs: self.crs.as_deref().map(Crs::parse).transpose().context("--crs")?,
            bands: self.bands.clone(),
            alpha: self.alpha,
            nodata: self.nodata,
            stretch: self.stretch,
            z_units: self.z_units,
            collar: self.collar,
            cutline: self.cutline.as_deref().map(Cutline::read).transpose()?,
            attribution: self.attribution.clone(),
            private: self.private,
            shard: self.shard,
            grids: self.grids.folder.as_ref().map(|folder| folder.display().to_string()),
        })
    }
}

pub fn run(command: Command, context: &Context) -> Result<Outcome> {
    match command {
        Command::Load { options, dry_run: false } => load(&options, context),
        Command::Load { options, dry_run: true } => {
            let (_grids, resolved) = (options.grids.install()?, options.resolve()?);
            let base = match Warehouse::open(&context.warehouse) {
                Err(terra_warehouse::Error::NoWarehouse { .. }) => None,
                opened => Some(opened?.snapshot()),
            };
            let summary =
                Bar::during(|observer| terra_loader::dry_run(base.as_deref(), &options.paths, &resolved, observer))?;
            finish(&summary, context, report::plan)
        }
        Command::Withdraw { scenes, theme, force, grids } => {
            let _grids = grids.install()?;
            let summary = Bar::during(|observer| {
                terra_loader::withdraw(&context.warehouse, &scenes, theme.as_ref(), force, observer)
            })?;
            finish(&summary, context, report::outcome)
        }
    }
}

pub fn load(options: &Options, context: &Context) -> Result<Outcome> {
    let (_grids, resolved) = (options.grids.install()?, options.resolve()?);
    let summary = Bar::during(|observer| terra_loader::load(&context.warehouse, &options.paths, &resolved, observer))?;
    finish(&summary, context, report::outcome)
}

fn finish(summary: &Summary, context: &Context, text: fn(&Summary) -> String) -> Result<Outcome> {
    summary
        .rejects
        .iter()
        .for_each(|reject| eprintln!("{}", printable(&format!("rejected {}: {}", reject.path, reject.cause))));
    context.report(summary, || text(summary))?;
    let outcome = warn_of(&summary.mirrors_down);
    Ok(if summary.rejects.is_empty() { outcome } else { Outcome::DoneWithFaults })
}
