//! What a load decided about its scenes, counted by the kind of evidence.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use terra_loader::{Basis, Finding, SceneAction, SceneReport, Subject};

use crate::commands::advice;
use crate::commands::text::count;

/// A dry run gives a line each to this many answers of one kind, so that an odd file shows.
const MAX_ANSWER_LINES: usize = 3;

/// The scenes for which one subject was decided on one kind of evidence.
struct Kind<'a> {
    /// The commonest first.
    answers: Vec<Answer<'a>>,
}

/// The scenes that have equal findings.
struct Answer<'a> {
    finding: &'a Finding,
    first_scene: &'a SceneReport,
    scenes: usize,
}

pub fn is_cut(scene: &SceneReport) -> bool {
    matches!(scene.action, SceneAction::Added | SceneAction::Replaced | SceneAction::Recut)
}

/// What this change decided about a scene.
pub fn of(scene: &SceneReport) -> impl Iterator<Item = &Finding> {
    let findings = if is_cut(scene) { Some(scene.findings()) } else { None };
    findings.into_iter().flat_map(|findings| findings.iter())
}

/// A line for each kind of guess.
pub fn guess_lines(scenes: &[SceneReport]) -> Vec<String> {
    let kinds = by_kind(scenes.iter());
    let guesses = kinds.iter().filter(|kind| kind.answers[0].finding.basis == Basis::Guessed);
    let lines = guesses.map(|kind| line(&kind.answers, scenes.len()));
    under_heading("Guessed:".to_owned(), lines.collect())
}

pub fn guess_lines_of_scene(scene: &SceneReport) -> Vec<String> {
    let guesses = of(scene).filter(|finding| finding.basis == Basis::Guessed);
    let lines = guesses.map(|finding| line(&[Answer { finding, first_scene: scene, scenes: 1 }], 1));
    under_heading(format!("Guessed for {}:", scene.path().display()), lines.collect())
}

/// Every decision, in a few lines for each kind.
pub fn plan_lines(scenes: &[&SceneReport]) -> Vec<String> {
    let mut lines = Vec::new();
    for Kind { answers } in by_kind(scenes.iter().copied()) {
        let answers_a_line = if answers.len() > MAX_ANSWER_LINES { answers.len() } else { 1 };
        lines.extend(answers.chunks(answers_a_line).map(|answers| line(answers, scenes.len())));
    }
    lines
}

fn under_heading(heading: String, mut lines: Vec<String>) -> Vec<String> {
    if !lines.is_empty() {
        lines.insert(0, heading);
    }
    lines
}

/// In order of subject.
fn by_kind<'a>(scenes: impl Iterator<Item = &'a SceneReport>) -> Vec<Kind<'a>> {
    let mut kinds: BTreeMap<(Subject, Basis, &str), HashMap<&str, Answer>> = BTreeMap::new();
    for scene in scenes {
        for finding in of(scene) {
            let answers = kinds.entry((finding.subject, finding.basis, &finding.reason)).or_default();
            answers.entry(&finding.answer).or_insert(Answer { finding, first_scene: scene, scenes: 0 }).scenes += 1;
        }
    }
    let in_order = |answers: HashMap<&str, Answer<'a>>| {
        let mut answers: Vec<Answer> = answers.into_values().collect();
        answers.sort_by_key(|answer| (Reverse(answer.scenes), &answer.finding.answer));
        Kind { answers }
    };
    kinds.into_values().map(in_order).collect()
}

/// The first of some answers of one kind, with a count of the rest. Unless that holds for all the scenes, it also says
/// for how many, and names one.
fn line(answers: &[Answer], all_scenes: usize) -> String {
    let Answer { finding, first_scene, .. } = answers[0];
    let mut shown = finding.clone();
    if answers.len() > 1 {
        shown.answer += &format!(" (and {})", count(answers.len() - 1, "other"));
    }
    let name = first_scene.path().file_name().unwrap_or_default().display();
    let scenes = match answers.iter().map(|answer| answer.scenes).sum() {
        number if number == all_scenes => String::new(),
        1 => format!(" [{name}]"),
        number => format!(" [{}, such as {name}]", count(number, "scene")),
    };
    format!("  {:<9} {}{scenes}", finding.subject.to_string(), advice::loader::finding(&shown))
}
