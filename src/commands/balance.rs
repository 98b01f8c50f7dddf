//! `terra balance`.

use anyhow::Result;
use terra_loader::{BalanceOptions, Colours};
use terra_warehouse::Warehouse;

use super::load::report::{self, Detail, Tense};
use super::load::{Bar, Machine, finish, guards};
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Even out the colours of a vintage's photos, and hide the seams between them
    Balance(Arguments),
}

#[derive(clap::Args)]
#[group(id = "balancing")]
pub struct Arguments {
    /// THEME@VINTAGE, or a theme for each of its years
    #[arg(value_name = "LAYER")]
    layer: String,
    /// Take the colours of this imagery too: a theme, THEME@VINTAGE or THEME@ID
    #[arg(long = "match", value_name = "LAYER")]
    reference: Option<String>,
    /// Go back to the colours of the files, with no seams
    #[arg(long, conflicts_with = "reference")]
    off: bool,
    /// Accept a hole where a hidden scene's file has gone
    #[arg(long)]
    force: bool,
    /// Solve, and say what would change, but change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(Command::Balance(arguments): Command, context: &Context) -> Result<Outcome> {
    let loader = arguments.machine.loader_for(context)?;
    let warehouse = Warehouse::open(&context.warehouse)?;
    let colours = match arguments.reference {
        Some(reference) => Colours::Matching(reference),
        None if arguments.off => Colours::Original,
        None => Colours::Even,
    };
    let options = BalanceOptions { layer: arguments.layer, colours, guards: guards(arguments.force) };
    let summary = Bar::during(|monitor| {
        if arguments.dry_run {
            loader.preview_balance(&warehouse.snapshot(), &options, monitor)
        } else {
            loader.balance(&warehouse, &options, monitor)
        }
    })?;
    let tense = if arguments.dry_run { Tense::Planned } else { Tense::Done };
    finish(&summary, context, report::balances::text(&summary, &options, tense), Detail::Grouped)
}
