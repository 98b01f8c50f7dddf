//! `terra log`, `terra undo`, `terra redo` and `terra gc`.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use jiff::{Span, SpanRelativeTo};
use terra_warehouse::{Collected, LogEntry, LoggedScene, Warehouse};

use crate::commands::advice::warehouse::warn_of;
use crate::commands::text::{announce_wait, count, moment, printable_lines, size};
use crate::commands::{Context, Outcome};

/// For each of added, updated and removed. `--json` lists them all.
const MAX_SCENES_SHOWN: usize = 20;

pub fn log(warehouse: &Warehouse, limit: Option<usize>, context: &Context) -> Result<Outcome> {
    let entries = warehouse.log(limit.unwrap_or(usize::MAX))?;
    context.report(&entries, || describe_log(&entries))?;
    Ok(Outcome::Done)
}

fn describe_log(entries: &[LogEntry]) -> String {
    if entries.is_empty() {
        return "No changes yet.".into();
    }
    let mut remarks = HashMap::new();
    for entry in entries.iter().rev() {
        remarks.extend(entry.undoes.map(|number| (number, " (undone)".to_owned())));
        remarks.extend(entry.redoes.map(|number| (number, format!(" (undone, and redone by {})", entry.number))));
    }
    let mut paragraphs = Vec::new();
    for entry in entries {
        let remark = remarks.get(&entry.number).map_or("", String::as_str);
        paragraphs.push(describe_entry(entry, remark));
    }
    paragraphs.join("\n\n")
}

/// `remark` ends the first line.
fn describe_entry(entry: &LogEntry, remark: &str) -> String {
    let mut lines = vec![title(entry) + remark];
    lines.extend(scene_lines("added", &entry.added));
    lines.extend(scene_lines("updated", &entry.updated));
    lines.extend(scene_lines("removed", &entry.removed));
    lines.extend(entry.report.rejects.iter().map(|reject| format!("   rejected {}: {}", reject.path, reject.cause)));
    lines.extend(entry.report.notes.iter().map(|note| format!("   note     {note}")));
    printable_lines(lines)
}

fn title(entry: &LogEntry) -> String {
    let mut title = format!("{}  {}  {}", entry.number, moment(entry.time), entry.report.action);
    if let Some(number) = entry.undoes.or(entry.redoes) {
        title += &format!(" of {number}");
    }
    if let Some(actor) = &entry.by {
        title += &format!(" by {actor}");
    }
    if entry.tiles > 0 {
        title += &format!(", {} stored", count(entry.tiles, "tile"));
    }
    if entry.bytes > 0 {
        title += &format!(", {}", size(entry.bytes));
    }
    format!("{title}, {:.1} s", entry.report.seconds)
}

fn scene_lines(verb: &str, scenes: &[LoggedScene]) -> Vec<String> {
    let mut lines = Vec::new();
    for scene in scenes.iter().take(MAX_SCENES_SHOWN) {
        lines.push(format!("   {verb:8} {}  {}  {}", scene.id, scene.layer, scene.name));
    }
    if scenes.len() > MAX_SCENES_SHOWN {
        lines.push(format!("   {verb:8} {}, which --json lists", count(scenes.len() - MAX_SCENES_SHOWN, "more scene")));
    }
    lines
}

pub fn undo(warehouse: &Warehouse, expected: Option<u64>, context: &Context) -> Result<Outcome> {
    let undone = warehouse.undo_only(expected, announce_wait)?;
    context.report(&undone, || {
        let change = describe_entry(&undone.change, "");
        format!("Took back this change:\n{change}\nTokens and privacy are as they were. `terra redo` puts it back.")
    })?;
    Ok(warn_of(&undone.mirror_problems, context))
}

pub fn redo(warehouse: &Warehouse, expected: Option<u64>, context: &Context) -> Result<Outcome> {
    let redone = warehouse.redo_only(expected, announce_wait)?;
    context.report(&redone, || format!("Put back this change:\n{}", describe_entry(&redone.change, "")))?;
    Ok(warn_of(&redone.mirror_problems, context))
}

pub fn gc(warehouse: &Warehouse, keep: Duration, context: &Context) -> Result<Outcome> {
    let collected = warehouse.gc(keep, announce_wait)?;
    context.report(&collected, || describe_gc(&collected))?;
    Ok(warn_of(&collected.mirror_problems, context))
}

fn describe_gc(collected: &Collected) -> String {
    let mut text = format!("Freed {} in {}. ", size(collected.bytes), count(collected.files, "file"));
    text += &format!("{} can still be undone.", count(collected.undoable, "change"));
    if collected.commits_in_use > 0 {
        let states = count(collected.commits_in_use, "earlier state");
        text += &format!("\nKept {states} that a running command is reading.");
    }
    text
}

pub fn parse_age(text: &str) -> Result<Duration, &'static str> {
    let text = text.trim().to_lowercase();
    if text == "0" {
        return Ok(Duration::ZERO);
    }
    let parse = || -> Result<Duration, jiff::Error> {
        let span: Span = text.parse()?;
        span.to_duration(SpanRelativeTo::days_are_24_hours())?.try_into()
    };
    parse().map_err(|_| "give a time in weeks, days, hours or minutes, as in 2w, 30d, 12h or 0")
}
