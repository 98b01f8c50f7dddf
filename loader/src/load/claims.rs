//! Settles what the files of one load cannot all be. Each was identified without knowing of the others.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use terra_grid::ThemeName;

use super::addition::{Addition, Claim};
use super::outcome::Outcome;
use crate::report::{Note, NoteKind};
use crate::scene::Revision;

/// Where several files would be the same stored scene, one with its content comes before one that has only taken its
/// path, and then the first by path. The others are copies, or new scenes. Namesakes are left to `rivals.rs`.
pub fn give_each_scene_one_file(outcomes: &mut [Outcome]) {
    settle(outcomes, &[Strength::Source, Strength::Content, Strength::Path]);
}

/// A namesake that has neither won nor lost against the scene's other files is a new scene.
pub fn settle_namesakes(outcomes: &mut [Outcome]) {
    settle(outcomes, &[Strength::Source, Strength::Content, Strength::Path, Strength::Name]);
}

#[derive(PartialEq, Eq)]
enum Strength {
    /// It has the content, at the path.
    Source,
    Content,
    Path,
    Name,
}

fn settle(outcomes: &mut [Outcome], strongest_first: &[Strength]) {
    let mut claimed = HashSet::new();
    for strength in strongest_first {
        for outcome in outcomes.iter_mut().filter(|outcome| strength_of(outcome).as_ref() == Some(strength)) {
            if outcome.stored_scene().is_some_and(|scene| !claimed.insert(scene.id)) {
                give_up_claim(outcome);
            }
        }
    }
}

/// `None` for a file that makes no claim.
fn strength_of(outcome: &Outcome) -> Option<Strength> {
    let is_at_path = outcome.description()?.path() == outcome.stored_scene()?.path();
    let claim = if let Outcome::Cut(candidate) = outcome { &candidate.claim } else { &Claim::Content };
    Some(match claim {
        Claim::Content if is_at_path => Strength::Source,
        Claim::Content => Strength::Content,
        Claim::Path(_) | Claim::FormerPath => Strength::Path,
        Claim::Name { .. } => Strength::Name,
    })
}

fn give_up_claim(outcome: &mut Outcome) {
    match outcome {
        Outcome::Update { old, new } => *outcome = Outcome::Copy { path: new.path().to_owned(), of: old.clone() },
        Outcome::Cut(candidate) => match (&candidate.claim, &candidate.replaces) {
            (Claim::Content | Claim::FormerPath, Some(old)) => {
                *outcome = Outcome::Copy { path: candidate.inspection.description.path().to_owned(), of: old.clone() }
            }
            _ => candidate.give_up_claim(),
        },
        Outcome::Unchanged(_) | Outcome::Copy { .. } | Outcome::Superseded { .. } => {}
    }
}

/// Leaves out each new scene that would be drawn just as another of the load is, with a note. An undated one may be a
/// copy of one in any vintage.
pub fn without_copies(additions: Vec<Addition>, notes: &mut Vec<Note>) -> Vec<Addition> {
    let mut originals = Originals::default();
    for addition in additions.iter().filter(|addition| addition.replaces.is_some()) {
        originals.add(&addition.revision);
    }
    let mut new: Vec<_> = additions.iter().enumerate().filter(|(_, addition)| addition.replaces.is_none()).collect();
    new.sort_by_key(|(_, addition)| !addition.revision.description.layer.vintage.is_dated());

    let mut copies = HashSet::new();
    for (place, Addition { revision, .. }) in new {
        if let Some(original) = originals.find(revision) {
            notes.push(Note::about(revision.path(), NoteKind::CopyOfFileInThisLoad(original.path().to_owned())));
            copies.insert(place);
        } else {
            originals.add(revision);
        }
    }
    let kept = additions.into_iter().enumerate().filter(|(place, _)| !copies.contains(place));
    kept.map(|(_, addition)| addition).collect()
}

/// Scenes by their content, theme and position.
#[derive(Default)]
struct Originals(HashMap<OriginalKey, Vec<Revision>>);

#[derive(PartialEq, Eq, Hash)]
struct OriginalKey {
    content_hash: Arc<str>,
    theme: ThemeName,
    geotransform_bits: [u64; 6],
}

impl OriginalKey {
    /// A file that has not been read through is like no other.
    fn of(revision: &Revision) -> Option<Self> {
        Some(Self {
            content_hash: revision.content_hash.clone()?,
            theme: revision.description.layer.theme.clone(),
            geotransform_bits: revision.recipe.georeference.geotransform.0.map(f64::to_bits),
        })
    }
}

impl Originals {
    fn add(&mut self, revision: &Revision) {
        if let Some(key) = OriginalKey::of(revision) {
            // There is nearly always just one.
            self.0.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(revision.clone());
        }
    }

    fn find(&self, revision: &Revision) -> Option<&Revision> {
        let mask_hash = &revision.description.version.mask_hash;
        let vintage = revision.description.layer.vintage;
        let is_same = |other: &&Revision| {
            let has_its_date = other.description.layer.vintage == vintage || !vintage.is_dated();
            has_its_date && other.recipe == revision.recipe && other.description.version.mask_hash == *mask_hash
        };
        self.0.get(&OriginalKey::of(revision)?)?.iter().find(is_same)
    }
}
