//! Whether a server has a console, where that keeps its files, and what its starter is told.

use std::fs::DirBuilder;
use std::io::IsTerminal;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use terra_loader::Loader;
use terra_tileserver::{ConsoleConfig, NoConsole};
use terra_warehouse::{CONSOLE_FOLDER, Digest, Location, Warehouse};

use super::{jobs, scans, scene_details, state_folder};
use crate::commands::load::Machine;
use crate::commands::{Context, token};

/// Uploads may be private, so only the server's own user may look inside.
const FOLDER_MODE: u32 = 0o700;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Serve no console, so that no token can change anything through this server
    #[arg(long)]
    no_console: bool,
    /// Where the console keeps sign-ins, uploads and jobs [default: within the warehouse's folder]
    #[arg(long, value_name = "DIR", conflicts_with = "no_console")]
    console_folder: Option<PathBuf>,
    #[command(flatten)]
    jobs: jobs::Options,
}

impl Options {
    /// The starter's link can change everything, so it is never printed to a log, a pipe or a program.
    pub fn admits_starter(&self, context: &Context) -> bool {
        !self.no_console && !context.json && std::io::stdout().is_terminal()
    }

    pub fn open(
        &self,
        warehouse: &Warehouse,
        loader: &Loader,
        machine: &Machine,
        context: &Context,
    ) -> Result<ConsoleConfig, NoConsole> {
        if self.no_console {
            return Err(NoConsole::TurnedOff);
        }
        if warehouse.is_read_only() {
            return Err(NoConsole::ReadOnlyStorage);
        }
        let folder = self.make_folder(&context.warehouse).map_err(|cause| {
            tracing::warn!("the console has no folder: {cause:#}; name one with --console-folder");
            NoConsole::NoFolder
        })?;
        Ok(ConsoleConfig {
            intake: self.jobs.intake(folder.clone(), warehouse, &context.warehouse, machine).into(),
            folder,
            admits_starter: self.admits_starter(context),
            describe_scenes: scene_details::describer(loader.clone()),
            scans: Box::new(scans::Placer(loader.scans())),
            creating_command: token::creating_command,
            revoking_command: token::revoking_command,
        })
    }

    fn make_folder(&self, warehouse: &Location) -> Result<PathBuf> {
        let folder = match (&self.console_folder, warehouse.path()) {
            (Some(named), _) => named.clone(),
            (None, Some(own_folder)) => own_folder.join(CONSOLE_FOLDER),
            (None, None) => {
                let name = Digest::of(warehouse.to_string().as_bytes());
                state_folder()?.join(CONSOLE_FOLDER).join(name.to_string())
            }
        };
        let make = || {
            DirBuilder::new().recursive(true).mode(FOLDER_MODE).create(&folder)?;
            // It may be there already, and be another user's.
            tempfile::tempfile_in(&folder)?;
            folder.canonicalize()
        };
        make().with_context(|| format!("cannot write to {}", folder.display()))
    }

    /// The line about the console that a server prints when it starts.
    pub fn announcement(&self, url: Result<String, NoConsole>, context: &Context) -> String {
        match url {
            Ok(url) if self.admits_starter(context) => format!("Console, for you alone: {url}"),
            Ok(url) => format!("Console: {url} (sign in with a token from `terra token create NAME --operator`)"),
            Err(cause) => format!("Note: {}", cause.reason()),
        }
    }
}
