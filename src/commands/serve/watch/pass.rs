//! The child process that makes one pass over the watched folder. It writes to the server's log.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use terra_loader::{Error, HeldBack, Leftovers, Mark, Monitor, Pass, PassEvent, Progress, Rejected};
use terra_warehouse::{LEDGER_FOLDER, Location, Warehouse};

use super::messages::{Blame, Reply, Request, TakenFile};
use super::open_folder;
use crate::commands::load::report::{self, Detail};
use crate::commands::text::{count, printable};
use crate::commands::{Context, advice, child_process, load};

pub fn run(folder: &Path, options: &load::Options, context: &Context) {
    reply(&match load_what_is_due(folder, options, context) {
        Ok(leftovers) => Reply::Done(leftovers),
        Err(error) => {
            let cause = context.with_runnable_commands(&advice::explain(&error));
            Reply::Failed { cause, blame: blame_for(&error) }
        }
    });
}

fn load_what_is_due(folder: &Path, options: &load::Options, context: &Context) -> Result<Leftovers> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Request { settled, selection } = serde_json::from_str(&line)?;
    let monitor = Arc::new(Monitor::new(log_progress));
    child_process::stop_when_input_closes(Arc::clone(&monitor));

    let warehouse = Warehouse::open(&context.warehouse)?;
    let folder = open_folder(folder, Some(&warehouse))?;
    let loader = options.machine.loader()?;
    let pass = Pass {
        folder: &folder,
        settled: &settled,
        selection: &selection,
        options: &options.resolve(&loader)?,
        ledger: &ledger_path(&context.warehouse, folder.root())?,
        on_event: &|event| handle(event, options.detail(), context),
    };
    Ok(loader.make_pass(&warehouse, &pass, &monitor)?)
}

/// In the warehouse's own folder. A bucket has none, so it is then in the user's folder for state.
fn ledger_path(warehouse: &Location, root: &Path) -> Result<PathBuf> {
    if let Some(own_folder) = warehouse.path() {
        return Ok(own_folder.join(LEDGER_FOLDER).join(format!("{}.json", Mark::of_path(root))));
    }
    let name = Mark::of_path(root).and(warehouse.to_string());
    Ok(crate::commands::serve::state_folder()?.join(LEDGER_FOLDER).join(format!("{name}.json")))
}

fn blame_for(error: &anyhow::Error) -> Blame {
    match error.downcast_ref() {
        None | Some(Error::Warehouse(_) | Error::Ledger { .. } | Error::Overtaken | Error::WouldHideTheme(_)) => {
            Blame::Circumstances
        }
        Some(_) => Blame::Files,
    }
}

fn handle(event: PassEvent, detail: Detail, context: &Context) {
    match event {
        PassEvent::Taking(files) => {
            let taken = |(version, path): (Mark, PathBuf)| TakenFile { version, path: path.display().to_string() };
            reply(&Reply::Taking(files.into_iter().map(taken).collect()));
        }
        PassEvent::Loading { files } => tracing::info!("Loading {}", count(files, "file")),
        PassEvent::Loaded(summary) => {
            log_rejects(&summary.rejects, context);
            for line in report::alignments::doubt_lines(&summary.alignments, Detail::EachFile) {
                tracing::warn!("{}", printable(&context.with_runnable_commands(&line)));
            }
            for line in context.with_runnable_commands(&report::outcome(summary, detail)).lines() {
                tracing::info!("{line}");
            }
        }
        PassEvent::FaultsInTables(faults) => log_rejects(faults, context),
        PassEvent::HeldBack(files) => log_held_back(files),
    }
}

/// Each is named, since it will not be reported again.
fn log_rejects(rejects: &[Rejected], context: &Context) {
    for line in report::reject_lines(rejects, Detail::EachFile) {
        tracing::warn!("{}", printable(&context.with_runnable_commands(&line)));
    }
}

fn log_held_back(files: &[HeldBack]) {
    for alike in files.chunk_by(|one, next| one.by == next.by) {
        let HeldBack { path, by } = &alike[0];
        let held = if alike.len() == 1 { path.display().to_string() } else { count(alike.len(), "file") };
        tracing::info!("{}", printable(&format!("Holding back {held} until {} is ready", by.display())));
    }
}

fn log_progress(progress: Progress) {
    if progress == Progress::Waiting {
        tracing::info!("Waiting for another command that is changing the warehouse");
    }
}

fn reply(reply: &Reply) {
    let line = serde_json::to_string(reply).expect("a reply has no maps");
    // If the server has gone, the closed input ends this process.
    let _ = writeln!(io::stdout(), "{line}");
}
