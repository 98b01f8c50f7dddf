//! The summary of a load or a withdrawal, for people. However many files there are, it should fit one screen.

pub mod alignments;
pub mod balances;
mod decisions;
pub mod edits;
mod files;
mod json;
mod review;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use indicatif::HumanDuration;
use terra_grid::{ThemeName, Vintage};
use terra_loader::{Cost, SceneAction, SceneReport, Summary};

pub use self::files::reject_lines;
pub use self::json::Json;
use crate::commands::text::{count, printable_lines, size};

/// A theme's vintages get a line each up to this many.
const MAX_VINTAGES_NAMED: usize = 5;
/// The dry run of a withdrawal names each scene up to this many.
const MAX_SCENES_NAMED: usize = 20;
const MAX_ZONES_NAMED: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Like files share a line.
    Grouped,
    EachFile,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Done,
    Planned,
}

impl Tense {
    fn choose(self, done: &'static str, planned: &'static str) -> &'static str {
        if self == Self::Done { done } else { planned }
    }
}

impl Detail {
    pub fn of(is_verbose: bool) -> Self {
        if is_verbose { Self::EachFile } else { Self::Grouped }
    }
}

/// What a load or a withdrawal did.
pub fn outcome(summary: &Summary, detail: Detail) -> String {
    let mut lines = match detail {
        Detail::Grouped => decisions::guess_lines(&summary.scenes),
        Detail::EachFile => summary.scenes.iter().flat_map(decisions::guess_lines_of_scene).collect(),
    };
    lines.extend(files::skip_lines(&summary.skipped, detail));
    lines.extend(files::note_lines(&summary.notes, detail));
    lines.extend(alignments::lines(&summary.alignments, detail, Tense::Done));
    for ((action, theme), scenes) in by_action_and_theme(&summary.scenes) {
        let vintages = scenes_by_vintage(&scenes);
        if detail == Detail::Grouped && vintages.len() > MAX_VINTAGES_NAMED {
            lines.push(done(action, scenes.len(), &layers(theme, &scenes)));
        } else {
            lines.extend(vintages.iter().map(|(vintage, number)| done(action, *number, &format!("{theme}@{vintage}"))));
        }
    }
    if !summary.rejects.is_empty() {
        lines.push(format!("Rejected {}", count(summary.rejects.len(), "file")));
    }
    let Cost { tiles, bytes, seconds } = summary.cost;
    if summary.original_bytes > 0 {
        lines.push(format!("Kept {} of originals on each mirror", size(summary.original_bytes)));
    }
    if tiles > 0 {
        let bytes = bytes.saturating_sub(summary.original_bytes);
        lines.push(format!("Cut {} in {seconds:.1} s, {} on each mirror", count(tiles, "tile"), size(bytes)));
    }
    lines.extend(summary.steps.iter().map(balances::step_line));
    lines.extend(super::shards::waiting_line(&summary.waiting_for_shards));
    printable_lines(lines)
}

pub fn planned_load(summary: &Summary, detail: Detail) -> String {
    let mut lines = plan_lines(summary, detail);
    lines.extend(alignments::lines(&summary.alignments, detail, Tense::Planned));
    lines.push(format!(
        "Would load {} and reject {}: {}. Nothing was changed.",
        count(summary.scenes.iter().filter(|scene| decisions::is_cut(scene)).count(), "scene"),
        summary.rejects.len(),
        estimate(summary.cost),
    ));
    printable_lines(lines)
}

fn estimate(Cost { tiles, bytes, seconds }: Cost) -> String {
    let time = HumanDuration(Duration::from_secs_f64(seconds.max(1.0)));
    format!("about {}, {} on each mirror, {time}", count(tiles, "tile"), size(bytes))
}

pub fn withdrawal(summary: &Summary, detail: Detail) -> String {
    let named = summary.scenes.iter().filter(|_| detail == Detail::EachFile);
    let mut text = printable_lines(named.map(|scene| format!("{} was in {}", scene.path().display(), scene.layer())));
    if !text.is_empty() {
        text.push('\n');
    }
    text + &outcome(summary, detail)
}

pub fn planned_withdrawal(summary: &Summary, detail: Detail) -> String {
    let is_short = summary.scenes.len() <= MAX_SCENES_NAMED;
    let mut lines = plan_lines(summary, if is_short { Detail::EachFile } else { detail });
    if !is_short && detail == Detail::Grouped {
        lines.push(format!("  {}", files::TO_SEE_ALL));
    }
    lines.push(format!("Would withdraw {}. Nothing was changed.", count(summary.scenes.len(), "scene")));
    printable_lines(lines)
}

/// What a dry run decided, and its notes.
fn plan_lines(summary: &Summary, detail: Detail) -> Vec<String> {
    let groups: Vec<Vec<&SceneReport>> = match detail {
        Detail::Grouped => by_action_and_theme(&summary.scenes).into_values().collect(),
        Detail::EachFile => summary.scenes.iter().map(|scene| vec![scene]).collect(),
    };
    let mut lines = Vec::new();
    for scenes in groups {
        lines.push(plan_heading(&scenes));
        lines.extend(decisions::plan_lines(&scenes));
    }
    lines.extend(files::skip_lines(&summary.skipped, detail));
    lines.extend(files::note_lines(&summary.notes, detail));
    if summary.original_bytes > 0 {
        lines.push(format!("Would keep {} of originals on each mirror", size(summary.original_bytes)));
    }
    lines
}

/// For scenes with one action and one theme.
fn plan_heading(scenes: &[&SceneReport]) -> String {
    let first = scenes[0];
    let is_one = scenes.len() == 1;
    let subject = if is_one { first.path().display().to_string() } else { count(scenes.len(), "scene") };
    let fate = match first.action {
        SceneAction::Added => "would go into",
        SceneAction::Replaced if is_one => "would replace its old version in",
        SceneAction::Replaced => "would replace their old versions in",
        SceneAction::Moved => "would move to",
        SceneAction::Relinked => "would be relinked in",
        SceneAction::Updated => "would have new settings in",
        SceneAction::Recut => "would be cut again in",
        SceneAction::Unchanged if is_one => "is already in",
        SceneAction::Unchanged => "are already in",
        SceneAction::Withdrawn => "would be withdrawn from",
    };
    format!("{subject} {fate} {}, {}", layers(&first.layer().theme, scenes), zones(scenes))
}

fn done(action: SceneAction, number: usize, layer: &str) -> String {
    let scenes = count(number, "scene");
    match action {
        SceneAction::Added => format!("Loaded {scenes} into {layer}"),
        SceneAction::Replaced => format!("Replaced {scenes} in {layer}"),
        SceneAction::Moved => format!("Moved {scenes} to {layer}"),
        SceneAction::Relinked => format!("Relinked {scenes} in {layer} to moved files"),
        SceneAction::Updated => format!("Updated the settings of {scenes} in {layer}"),
        SceneAction::Recut => format!("Cut {scenes} again in {layer}"),
        SceneAction::Unchanged => format!("Left {scenes} unchanged in {layer}"),
        SceneAction::Withdrawn => format!("Withdrew {scenes} from {layer}"),
    }
}

fn by_action_and_theme(scenes: &[SceneReport]) -> BTreeMap<(SceneAction, &ThemeName), Vec<&SceneReport>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for scene in scenes {
        groups.entry((scene.action, &scene.layer().theme)).or_default().push(scene);
    }
    groups
}

fn scenes_by_vintage(scenes: &[&SceneReport]) -> BTreeMap<Vintage, usize> {
    let mut numbers = BTreeMap::new();
    for scene in scenes {
        *numbers.entry(scene.layer().vintage).or_default() += 1;
    }
    numbers
}

/// As in "photo@2021" and "photo (12 vintages, 2021-06-02 to 2021-09-14)".
fn layers(theme: &ThemeName, scenes: &[&SceneReport]) -> String {
    layer_names(theme, scenes.iter().map(|scene| scene.layer().vintage).collect())
}

fn layer_names(theme: &ThemeName, vintages: BTreeSet<Vintage>) -> String {
    let vintages = Vec::from_iter(vintages);
    match vintages.as_slice() {
        [] => theme.to_string(),
        [only] => format!("{theme}@{only}"),
        [first, .., last] => format!("{theme} ({}, {first} to {last})", count(vintages.len(), "vintage")),
    }
}

fn zones(scenes: &[&SceneReport]) -> String {
    let zones: BTreeSet<_> = scenes.iter().flat_map(|scene| scene.zones()).collect();
    if zones.len() > MAX_ZONES_NAMED {
        return count(zones.len(), "zone");
    }
    let names: Vec<String> = zones.iter().map(ToString::to_string).collect();
    format!("zone {}", names.join(" "))
}
