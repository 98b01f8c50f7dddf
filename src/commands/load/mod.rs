//! `terra load`, and the reports that it shares with the other commands that change scenes.

mod options;
mod progress;
pub mod report;
pub mod shards;

use std::path::PathBuf;

use anyhow::Result;
use terra_loader::{LoadOptions, SceneAction, Summary};
use terra_warehouse::{SceneId, Warehouse};

pub use self::options::{Machine, Options, guards};
pub use self::progress::Bar;
use self::report::Detail;
use super::text::printable_lines;
use super::{Context, Outcome, advice};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Cut files and folders of imagery into tiles
    #[command(mut_arg("paths", |paths| paths.required_unless_present("table")))]
    Load {
        #[command(flatten)]
        options: Box<Options>,
        /// Say what would be loaded and why, from headers and samples, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// In a dry run, also draw each scene into this folder, as --json then names it. That reads every pixel
        #[arg(long, value_name = "DIR", requires = "dry_run")]
        thumbnails: Option<PathBuf>,
    },
}

pub fn run(command: Command, context: &Context) -> Result<Outcome> {
    match command {
        Command::Load { options, dry_run: false, .. } => Ok(load(&options, context)?.outcome),
        Command::Load { options, dry_run: true, thumbnails } => preview_load(&options, thumbnails, context),
    }
}

pub struct Loaded {
    pub outcome: Outcome,
    /// Those of the files that were given, whether or not they were loaded before.
    pub scenes: Vec<SceneId>,
}

pub fn load(options: &Options, context: &Context) -> Result<Loaded> {
    let loader = options.machine.loader_for(context)?;
    let resolved = options.resolve(&loader)?;
    let existing = existing_warehouse(context)?;
    let delivery = options.find(&loader, existing.as_ref().map(Warehouse::snapshot).as_deref())?;
    let warehouse = existing.map_or_else(|| context.open_or_create_warehouse(), Ok)?;
    let summary = Bar::during(|monitor| loader.load(&warehouse, delivery, &resolved, monitor))?;
    let outcome = finish(&summary, context, report::outcome(&summary, options.detail()), options.detail())?;
    let given =
        summary.scenes.iter().filter(|scene| !matches!(scene.action, SceneAction::Recut | SceneAction::Withdrawn));
    Ok(Loaded { outcome, scenes: given.filter_map(|scene| scene.id).collect() })
}

fn preview_load(options: &Options, thumbnail_folder: Option<PathBuf>, context: &Context) -> Result<Outcome> {
    let loader = options.machine.loader_for(context)?;
    let resolved = LoadOptions { thumbnail_folder, ..options.resolve(&loader)? };
    let base = existing_warehouse(context)?.map(|warehouse| warehouse.snapshot());
    let delivery = options.find(&loader, base.as_deref())?;
    let summary = Bar::during(|monitor| loader.preview_load(base.as_deref(), delivery, &resolved, monitor))?;
    let text = report::planned_load(&summary, options.detail());
    finish_with(&report::Json::for_review(&summary), &summary, context, text, options.detail())
}

fn existing_warehouse(context: &Context) -> Result<Option<Warehouse>> {
    match Warehouse::open(&context.warehouse) {
        Err(terra_warehouse::Error::NoWarehouse { .. }) => Ok(None),
        opened => Ok(Some(opened?)),
    }
}

pub fn finish(summary: &Summary, context: &Context, text: String, detail: Detail) -> Result<Outcome> {
    finish_with(&report::Json::of(summary), summary, context, text, detail)
}

fn finish_with(
    json: &report::Json,
    summary: &Summary,
    context: &Context,
    text: String,
    detail: Detail,
) -> Result<Outcome> {
    if !summary.rejects.is_empty() {
        context.warn(&printable_lines(report::reject_lines(&summary.rejects, detail)));
    }
    let doubts = report::alignments::doubt_lines(&summary.alignments, detail);
    let is_whole = summary.rejects.is_empty() && doubts.is_empty();
    if !doubts.is_empty() {
        context.warn(&printable_lines(doubts));
    }
    context.report(json, || text)?;
    let outcome = advice::warehouse::warn_of(&summary.mirror_problems, context);
    Ok(if is_whole { outcome } else { Outcome::DoneWithFaults })
}
