//! The `terra` command: parses arguments, runs one command and turns its outcome into an exit status.

#![forbid(unsafe_code)]

mod commands;

use std::process::ExitCode;

use clap::Parser;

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
    let cli = Cli::parse();
    match cli.command.run(&cli.context) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::DoneWithFaults) => ExitCode::from(3),
        Err(error) => {
            eprintln!("error: {}", commands::advice::explain(&error));
            ExitCode::FAILURE
        }
    }
}
