//! `terra withdraw`.

use anyhow::Result;
use terra_grid::ThemeName;
use terra_loader::Withdrawal;
use terra_warehouse::Warehouse;

use super::load::report;
use super::load::{Bar, finish};
use super::selected_scenes::SelectedScenes;
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Remove scenes, as if they had never been loaded
    Withdraw(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Only from this theme
    #[arg(long)]
    theme: Option<ThemeName>,
    #[command(flatten)]
    scenes: SelectedScenes,
}

pub fn run(Command::Withdraw(arguments): Command, context: &Context) -> Result<Outcome> {
    let Arguments { theme, scenes } = arguments;
    let withdrawal = Withdrawal { selectors: scenes.selectors.clone(), theme, guards: scenes.guards() };
    let detail = scenes.detail();
    let loader = scenes.machine.loader_for(context)?;
    let warehouse = Warehouse::open(&context.warehouse)?;
    if scenes.dry_run {
        let summary = Bar::during(|monitor| loader.preview_withdrawal(&warehouse.snapshot(), &withdrawal, monitor))?;
        return finish(&summary, context, report::planned_withdrawal(&summary, detail), detail);
    }
    let summary = Bar::during(|monitor| loader.withdraw(&warehouse, &withdrawal, monitor))?;
    finish(&summary, context, report::withdrawal(&summary, detail), detail)
}
