//! The commands that look after a warehouse.

mod history;
mod repair;
mod status;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use terra_warehouse::{Location, Rebuild, Warehouse};

pub use self::history::parse_age;
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a warehouse (optional: the first load makes one)
    Init {
        /// Where to keep a mirror, best on a disk of its own. Up to three; the rest go inside the warehouse
        #[arg(long, value_name = "DIR")]
        mirror: Vec<PathBuf>,
    },
    /// Show the mirrors' health and the themes
    Status,
    /// List past changes with their scenes and rejects, newest first
    Log {
        /// Show only this many changes
        #[arg(long, short = 'n')]
        limit: Option<usize>,
    },
    /// Take back the last change; again for the one before
    Undo {
        /// Fail unless this is the number of the change to take back, as `terra log` gives it
        #[arg(long, value_name = "N")]
        change: Option<u64>,
    },
    /// Put back what the last undo took; again for the one before
    Redo {
        /// Fail unless this is the number of the change to put back, as `terra log` gives it
        #[arg(long, value_name = "N")]
        change: Option<u64>,
    },
    /// Free the space that no recent change needs
    Gc {
        /// Changes this recent stay undoable, and undos redoable, as in 12h, 30d or 0
        #[arg(long, default_value = "7d", value_name = "TIME", value_parser = history::parse_age)]
        keep: Duration,
    },
    /// Check every copy of every file, and repair the bad ones
    Scrub {
        /// A warehouse made by `sync`, from which to take what no mirror has a good copy of
        #[arg(long, value_name = "BACKUP")]
        from: Option<Location>,
        /// Drop the tiles that are beyond repair, so that their scenes can be withdrawn and loaded again
        #[arg(long)]
        accept_loss: bool,
    },
    /// Refill or move a mirror
    #[command(subcommand)]
    Mirror(MirrorCommand),
    /// Copy to another warehouse what it lacks, making it if need be
    Sync {
        #[arg(value_name = "DEST")]
        destination: Location,
    },
}

#[derive(clap::Subcommand)]
pub enum MirrorCommand {
    /// Refill a mirror from the others
    Rebuild {
        #[arg(value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
        number: u8,
        /// Move the mirror to this folder
        #[arg(long, value_name = "DIR")]
        at: Option<PathBuf>,
        /// Go on from a single surviving mirror, or from restored ones, though they may lack the latest changes
        #[arg(long)]
        accept_loss: bool,
    },
}

pub fn run(command: Command, context: &Context) -> Result<Outcome> {
    let open = || Warehouse::open(&context.warehouse);
    match command {
        Command::Init { mirror } => status::report(&Warehouse::create(&context.warehouse, &mirror)?, context),
        Command::Status => status::report(&open()?, context),
        Command::Log { limit } => history::log(&open()?, limit, context),
        Command::Undo { change } => history::undo(&open()?, change, context),
        Command::Redo { change } => history::redo(&open()?, change, context),
        Command::Gc { keep } => history::gc(&open()?, keep, context),
        Command::Scrub { from, accept_loss } => repair::scrub(&open()?, from.as_ref(), accept_loss, context),
        Command::Mirror(MirrorCommand::Rebuild { number, at, accept_loss }) => {
            repair::rebuild(&open()?, &Rebuild { mirror: number.into(), at, accept_loss }, context)
        }
        Command::Sync { destination } => repair::sync(&open()?, &destination, context),
    }
}
