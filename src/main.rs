//! The `terra` command: parses arguments, runs one command and turns its outcome into an exit status.

#![forbid(unsafe_code)]

mod commands;

use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser};

use commands::{Command, Context, Outcome};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Cuts aerial photos, topo maps and elevation models into tiles, keeps them in three mirrors, and serves them.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done; 1 failed, nothing changed; 2 usage; 3 done, but with rejected inputs or a mirror down."
)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let arguments = Cli::command().get_matches();
    let mut cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    cli.context.is_warehouse_typed = arguments.value_source("warehouse") == Some(ValueSource::CommandLine);
    cli.context.warehouse.actor = Some(commands::actor::name());
    cli.context.warehouse.job = commands::job_process::begin();
    match cli.command.run(&cli.context) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::DoneWithFaults) => ExitCode::from(3),
        Err(error) => {
            cli.context.warn(&format!("error: {}", commands::advice::explain(&error)));
            ExitCode::FAILURE
        }
    }
}
