//! Shell completions and man pages, made from the same definitions as `--help`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a script that completes terra's commands in a shell
    Completions { shell: Shell },
    /// Write a man page for each command into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
}

pub fn run(command: Command, _context: &Context) -> Result<Outcome> {
    let mut cli = crate::Cli::command();
    match command {
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut cli, "terra", &mut script);
            std::io::stdout().write_all(&script)?;
        }
        Command::Man { folder } => {
            clap_mangen::generate_to(cli, &folder).with_context(|| folder.display().to_string())?;
        }
    }
    Ok(Outcome::Done)
}
