//! `terra scrub`, `terra mirror rebuild` and `terra sync`.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use terra_warehouse::{Location, Loss, Rebuild, Warehouse};

use super::status::area;
use crate::commands::text::{announce_wait, count, printable, size, warn_of};
use crate::commands::{Context, Outcome};

pub fn scrub(
    warehouse: &Warehouse,
    backup: Option<&Location>,
    accept_loss: bool,
    context: &Context,
) -> Result<Outcome> {
    let backup = backup.map(Warehouse::open).transpose()?;
    let style = ProgressStyle::with_template("Scrubbing {wide_bar} {human_pos}/{human_len} files, {eta} left")?;
    let bar = ProgressBar::new(0).with_style(style);
    let scrubbed = warehouse.scrub(backup.as_ref(), |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.checked);
    });
    bar.finish_and_clear();
    let scrubbed = scrubbed?;
    let has_lost_tiles = scrubbed.beyond_repair.iter().any(|loss| loss.layer.is_some());
    if accept_loss && has_lost_tiles {
        warehouse.drop_lost_tiles(&scrubbed.beyond_repair, announce_wait)?;
    }
    context.report(&scrubbed, || {
        let progress = scrubbed.progress;
        let (files, repaired) = (count(progress.checked, "file"), count(progress.repaired, "bad file"));
        let mut text = format!(
            "Checked {files} ({} in all) in {:.1} s, and repaired {repaired}.",
            size(progress.bytes),
            scrubbed.seconds
        );
        text.extend(scrubbed.beyond_repair.iter().map(describe));
        if accept_loss && has_lost_tiles {
            text += "\nThese tiles have been dropped. Withdraw their scenes and load them again.";
        } else if !scrubbed.beyond_repair.is_empty() {
            text +=
                "\nBring back any mirror that is down and scrub again, or use a backup: `terra scrub --from BACKUP`.";
            text.extend(
                has_lost_tiles.then_some("\nFailing that, `terra scrub --accept-loss` lets you load the scenes again."),
            );
        }
        text
    })?;
    let outcome = warn_of(&scrubbed.degraded);
    Ok(if scrubbed.beyond_repair.is_empty() { outcome } else { Outcome::DoneWithFaults })
}

fn describe(loss: &Loss) -> String {
    let mut text = format!("\nBEYOND REPAIR: {}, in {}", loss.what, loss.file);
    text.extend(loss.bounds.map(|bounds| format!("\n   {}", area(&bounds))));
    text.extend(loss.scenes.iter().map(|scene| format!("\n   scene {}  {}", scene.id, printable(&scene.name))));
    text
}

fn spinner(action: &'static str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}")?;
    let bar = ProgressBar::new_spinner().with_style(style).with_message(action).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    Ok(bar)
}

pub fn rebuild(warehouse: &Warehouse, order: &Rebuild, context: &Context) -> Result<Outcome> {
    let bar = spinner("Rebuilding")?;
    let rebuilt = warehouse.rebuild(order, || bar.suspend(announce_wait))?;
    drop(bar);
    context.report(&rebuilt, || {
        let copied = format!("{} ({}) in {:.1} s", count(rebuilt.files, "file"), size(rebuilt.bytes), rebuilt.seconds);
        let former =
            rebuilt.former_path.as_ref().map(|path| format!("\n{path} is no longer used, and can be deleted."));
        format!(
            "Mirror {} at {} is complete: copied {copied}.{}",
            order.mirror,
            rebuilt.path,
            former.unwrap_or_default()
        )
    })?;
    Ok(warn_of(&rebuilt.degraded))
}

pub fn sync(warehouse: &Warehouse, destination: &Location, context: &Context) -> Result<Outcome> {
    let bar = spinner("Copying")?;
    let synced = warehouse.sync(destination, || bar.suspend(announce_wait))?;
    drop(bar);
    context.report(&synced, || {
        let copied = format!("{} ({}) in {:.1} s", count(synced.files, "file"), size(synced.bytes), synced.seconds);
        format!("{destination} is up to date with change {}: copied {copied}.", synced.commit.number)
    })?;
    Ok(warn_of(&synced.degraded))
}
