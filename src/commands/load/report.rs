//! A load's summary, for people.

use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::HumanDuration;
use terra_loader::{Action, Summary};

use crate::commands::text::{count, printable_lines, size};

/// What a load or a withdrawal did.
pub fn outcome(summary: &Summary) -> String {
    let mut groups = BTreeMap::new();
    for scene in &summary.scenes {
        *groups.entry((scene.action, &scene.theme, scene.vintage)).or_insert(0) += 1;
    }
    let mut lines: Vec<String> = summary.notes.iter().map(|note| format!("note: {note}")).collect();
    for ((action, theme, vintage), number) in groups {
        let scenes = count(number, "scene");
        lines.push(match action {
            Action::Added => format!("Loaded {scenes} into {theme}@{vintage}"),
            Action::Replaced => format!("Replaced {scenes} in {theme}@{vintage}"),
            Action::Relinked => format!("Relinked {scenes} in {theme}@{vintage} to moved files"),
            Action::Updated => format!("Updated the attribution of {scenes} in {theme}@{vintage}"),
            Action::Unchanged => format!("Left {scenes} unchanged in {theme}@{vintage}"),
            Action::Withdrawn => format!("Withdrew {scenes} from {theme}@{vintage}"),
        });
    }
    if !summary.rejects.is_empty() {
        lines.push(format!("Rejected {}", count(summary.rejects.len(), "file")));
    }
    let cost = summary.cost;
    if cost.tiles > 0 {
        let (tiles, bytes) = (count(cost.tiles, "tile"), size(cost.bytes));
        lines.push(format!("Cut {tiles} in {:.1} s, {bytes} on each mirror", cost.seconds));
    }
    printable_lines(lines)
}

/// What a dry run decided.
pub fn plan(summary: &Summary) -> String {
    let mut lines = Vec::new();
    for scene in &summary.scenes {
        let zones: Vec<String> = scene.zones.iter().map(ToString::to_string).collect();
        let fate = match scene.action {
            Action::Unchanged => "is already in",
            Action::Replaced => "would replace its old version in",
            _ => "would go into",
        };
        lines.push(format!("{} {fate} {}@{}, zone {}", scene.path, scene.theme, scene.vintage, zones.join(" ")));
        lines.extend(scene.decisions.iter().map(|(subject, decision)| format!("  {subject:<9} {decision}")));
    }
    lines.extend(summary.notes.iter().map(|note| format!("note: {note}")));
    let new = summary.scenes.iter().filter(|scene| scene.action != Action::Unchanged).count();
    lines.push(format!(
        "Would load {} and reject {}: about {}, {} on each mirror, {}. Nothing was changed.",
        count(new, "scene"),
        summary.rejects.len(),
        count(summary.cost.tiles, "tile"),
        size(summary.cost.bytes),
        HumanDuration(Duration::from_secs_f64(summary.cost.seconds.max(1.0))),
    ));
    printable_lines(lines)
}
