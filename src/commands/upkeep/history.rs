//! `terra log`, `terra undo` and `terra gc`.

use std::time::Duration;

use anyhow::Result;
use jiff::{Span, SpanRelativeTo};
use terra_warehouse::{LogEntry, Warehouse};

use crate::commands::text::{announce_wait, count, moment, printable_lines, size, warn_of};
use crate::commands::{Context, Outcome};

/// `--json` lists them all.
const SCENES_SHOWN: usize = 20;

pub fn log(warehouse: &Warehouse, limit: Option<usize>, context: &Context) -> Result<Outcome> {
    let entries = warehouse.log(limit.unwrap_or(usize::MAX))?;
    context.report(&entries, || {
        let is_undone = |number| entries.iter().any(|later| later.undoes == Some(number));
        let texts: Vec<_> = entries.iter().map(|entry| describe(entry, is_undone(entry.number))).collect();
        if texts.is_empty() { "No changes yet.".into() } else { texts.join("\n\n") }
    })?;
    Ok(Outcome::Done)
}

fn describe(entry: &LogEntry, undone: bool) -> String {
    let report = &entry.report;
    let mut title = format!("{}  {}  {}", entry.number, moment(entry.time), report.action);
    title.extend(entry.undoes.map(|number| format!(" of {number}")));
    title.extend((entry.tiles > 0).then(|| format!(", {} stored", count(entry.tiles, "tile"))));
    title.extend((entry.bytes > 0).then(|| format!(", {}", size(entry.bytes))));
    title += &format!(", {:.1} s{}", report.seconds, if undone { " (undone)" } else { "" });

    let mut lines = vec![title];
    for (verb, scenes) in [("added", &entry.added), ("updated", &entry.updated), ("removed", &entry.removed)] {
        let shown = scenes.iter().take(SCENES_SHOWN);
        lines.extend(shown.map(|scene| format!("   {verb:8} {}  {}  {}", scene.id, scene.layer, scene.name)));
        if scenes.len() > SCENES_SHOWN {
            lines.push(format!("   {verb:8} {}, which --json lists", count(scenes.len() - SCENES_SHOWN, "more scene")));
        }
    }
    lines.extend(report.rejects.iter().map(|reject| format!("   rejected {}: {}", reject.path, reject.cause)));
    lines.extend(report.notes.iter().map(|note| format!("   note     {note}")));
    printable_lines(lines)
}

pub fn undo(warehouse: &Warehouse, context: &Context) -> Result<Outcome> {
    let undone = warehouse.undo(announce_wait)?;
    context.report(&undone, || format!("Took back this change:\n{}", describe(&undone.change, false)))?;
    Ok(warn_of(&undone.degraded))
}

pub fn gc(warehouse: &Warehouse, keep: Duration, context: &Context) -> Result<Outcome> {
    let collected = warehouse.gc(keep, announce_wait)?;
    context.report(&collected, || {
        let mut text = format!("Freed {} in {}. ", size(collected.bytes), count(collected.files, "file"));
        text += &format!("{} can still be undone.", count(collected.undoable, "change"));
        if collected.commits_in_use > 0 {
            text += &format!(
                "\nKept {} that a running command is reading.",
                count(collected.commits_in_use, "earlier state")
            );
        }
        text
    })?;
    Ok(warn_of(&collected.degraded))
}

pub fn parse_age(text: &str) -> Result<Duration, String> {
    let span = if text.trim() == "0" { Ok(Span::new()) } else { text.trim().to_lowercase().parse() };
    span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
        .and_then(Duration::try_from)
        .map_err(|_| "give a time in weeks, days, hours or minutes, as in 2w, 30d, 12h or 0".to_owned())
}
