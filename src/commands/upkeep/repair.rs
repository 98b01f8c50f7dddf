//! `terra scrub`, `terra mirror rebuild` and `terra sync`.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use terra_warehouse::{Location, Loss, MirrorProblem, Rebuild, Scrubbed, Snapshot, Warehouse};

use super::status::area;
use crate::commands::advice::warehouse::warn_of;
use crate::commands::text::{announce_wait, count, printable, size};
use crate::commands::{Context, Outcome};

const SPINNER_TICK: Duration = Duration::from_millis(200);
const CHECK_ACCESS: &str = "Nothing tells what the single mirror has missed. Before you serve its data, check the \
                            tokens, the private themes and the log.";

/// What became of the tiles and originals that a scrub found beyond repair.
enum LostTiles {
    None,
    Kept,
    Dropped,
}

pub fn scrub(
    warehouse: &Warehouse,
    backup: Option<&Location>,
    accept_loss: bool,
    context: &Context,
) -> Result<Outcome> {
    let backup = match backup {
        Some(location) => Some(Warehouse::open(location)?),
        None => None,
    };
    let scrubbed = scrub_with_progress_bar(warehouse, backup.as_ref())?;
    let lost_tiles = if !scrubbed.beyond_repair.iter().any(Loss::can_be_dropped) {
        LostTiles::None
    } else if accept_loss {
        warehouse.drop_lost_tiles(&scrubbed.beyond_repair, announce_wait)?;
        LostTiles::Dropped
    } else {
        LostTiles::Kept
    };
    context.report(&scrubbed, || describe_scrub(&scrubbed, lost_tiles))?;
    let outcome = warn_of(&scrubbed.mirror_problems, context);
    Ok(if scrubbed.beyond_repair.is_empty() { outcome } else { Outcome::DoneWithFaults })
}

fn scrub_with_progress_bar(warehouse: &Warehouse, backup: Option<&Warehouse>) -> Result<Scrubbed> {
    let style = ProgressStyle::with_template("Scrubbing {wide_bar} {human_pos}/{human_len} files, {eta} left")?;
    let bar = ProgressBar::new(0).with_style(style);
    let scrubbed = warehouse.scrub(backup, |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.checked);
    });
    bar.finish_and_clear();
    Ok(scrubbed?)
}

fn describe_scrub(scrubbed: &Scrubbed, lost_tiles: LostTiles) -> String {
    const TRY_AGAIN: &str =
        "Bring back any mirror that is down and scrub again, or use a backup: `terra scrub --from BACKUP`.";
    let checked = count(scrubbed.progress.checked, "file");
    let bytes = size(scrubbed.progress.bytes);
    let repaired = count(scrubbed.progress.repaired, "bad file");
    let mut lines =
        vec![format!("Checked {checked} ({bytes} in all) in {:.1} s, and repaired {repaired}.", scrubbed.seconds)];
    lines.extend(scrubbed.beyond_repair.iter().flat_map(loss_lines));
    let remedies: &[&str] = match lost_tiles {
        LostTiles::None if scrubbed.beyond_repair.is_empty() => &[],
        LostTiles::None => &[TRY_AGAIN],
        LostTiles::Kept => &[TRY_AGAIN, "Failing that, `terra scrub --accept-loss` lets you load the scenes again."],
        LostTiles::Dropped => &["What was lost has been dropped. Load these scenes' files again to restore it."],
    };
    lines.extend(remedies.iter().map(ToString::to_string));
    lines.join("\n")
}

fn loss_lines(loss: &Loss) -> Vec<String> {
    let mut lines = vec![format!("BEYOND REPAIR: {}, in {}", loss.what, loss.file)];
    if let Some(bounds) = &loss.bounds {
        lines.push(format!("   {}", area(bounds)));
    }
    lines.extend(loss.scenes.iter().map(|scene| format!("   scene {}  {}", scene.id, printable(&scene.name))));
    lines
}

pub fn rebuild(warehouse: &Warehouse, request: &Rebuild, context: &Context) -> Result<Outcome> {
    let before = warehouse.snapshot();
    let spinner = spinner("Rebuilding")?;
    let rebuilt = warehouse.rebuild(request, || spinner.suspend(announce_wait))?;
    drop(spinner);
    context.report(&rebuilt, || {
        let copied = describe_copy(rebuilt.files, rebuilt.bytes, rebuilt.seconds);
        let mut text = format!("Mirror {} at {} is complete: {copied}.", request.mirror, rebuilt.path);
        if let Some(path) = &rebuilt.former_path {
            text += &format!("\n{path} is no longer used, and can be deleted.");
        }
        for theme in &rebuilt.hidden {
            text += &format!(
                "\nThe lost changes had withdrawn or replaced pixels of {theme}, which are back, so it is private. \
                 Make those changes again. If it was public, then run `terra theme {theme} --public`."
            );
        }
        for overlay in &rebuilt.hidden_overlays {
            text += &format!(
                "\nThe lost changes had replaced or removed the overlay {overlay}, which is back, so it is private and \
                 in no project. Make those changes again, and then say who may see it with `terra overlay access`."
            );
        }
        if request.accept_loss && is_unvouched(&before) {
            text += &format!("\n{CHECK_ACCESS}");
        }
        text
    })?;
    Ok(warn_of(&rebuilt.mirror_problems, context))
}

pub fn sync(warehouse: &Warehouse, destination: &Location, context: &Context) -> Result<Outcome> {
    let spinner = spinner("Copying")?;
    let synced = warehouse.sync(destination, || spinner.suspend(announce_wait))?;
    drop(spinner);
    context.report(&synced, || {
        let copied = describe_copy(synced.files, synced.bytes, synced.seconds);
        format!("{destination} is up to date with change {}: {copied}.", synced.commit.number)
    })?;
    if is_unvouched(&warehouse.snapshot()) {
        eprintln!("WARNING: {CHECK_ACCESS}");
    }
    // Each command that is suggested must name the warehouse that has the problem.
    let is_at_source = |problem: &MirrorProblem| matches!(problem, MirrorProblem::DamagedAtSource { .. });
    let (at_source, at_destination): (Vec<_>, Vec<_>) = synced.mirror_problems.into_iter().partition(is_at_source);
    let there = Context { warehouse: destination.clone(), is_warehouse_typed: true, ..context.clone() };
    Ok(warn_of(&at_destination, &there).max(warn_of(&at_source, context)))
}

fn is_unvouched(snapshot: &Snapshot) -> bool {
    snapshot.staleness().is_some_and(|staleness| staleness.witnessed.is_none())
}

fn describe_copy(files: u64, bytes: u64, seconds: f64) -> String {
    format!("copied {} ({}) in {seconds:.1} s", count(files, "file"), size(bytes))
}

/// It is cleared from the terminal when it is dropped.
fn spinner(activity: &'static str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}")?;
    let bar = ProgressBar::new_spinner().with_style(style).with_message(activity).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(SPINNER_TICK);
    Ok(bar)
}
