//! `terra align`.

use std::path::PathBuf;

use anyhow::Result;
use terra_loader::AlignOptions;
use terra_warehouse::Warehouse;

use super::load::report::{self, Detail, Tense};
use super::load::{Bar, Machine, finish, guards};
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Move loaded scenes onto other imagery: place rough frames, and correct flights and their heights
    Align(Arguments),
}

#[derive(clap::Args)]
#[group(id = "alignment")]
pub struct Arguments {
    /// A theme, THEME@VINTAGE, a scene's id, or the path of a file, zip or folder
    #[arg(required = true, value_name = "SELECTOR")]
    selectors: Vec<PathBuf>,
    /// The imagery to match them against: a theme, THEME@VINTAGE or THEME@ID
    #[arg(long, value_name = "LAYER")]
    to: String,
    /// Accept a hole where a hidden scene's file has gone
    #[arg(long)]
    force: bool,
    /// Match them and say what would change, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Report on every frame and flight, however many there are
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(Command::Align(arguments): Command, context: &Context) -> Result<Outcome> {
    let loader = arguments.machine.loader_for(context)?;
    let warehouse = Warehouse::open(&context.warehouse)?;
    let options =
        AlignOptions { selectors: arguments.selectors, reference: arguments.to, guards: guards(arguments.force) };
    let summary = Bar::during(|monitor| {
        if arguments.dry_run {
            loader.preview_alignment(&warehouse.snapshot(), &options, monitor)
        } else {
            loader.align(&warehouse, &options, monitor)
        }
    })?;
    let detail = Detail::of(arguments.verbose);
    let tense = if arguments.dry_run { Tense::Planned } else { Tense::Done };
    finish(&summary, context, report::alignments::text(&summary, detail, tense), detail)
}
