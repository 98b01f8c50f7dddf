//! When a new scene is rejected because it would hide another, or be hidden: `docs/dates.md`.

use super::Refusal;
use super::arrival::Arrival;
use super::likeness::share_covered;
use crate::model::inbox::{Inbox, folder_of};
use crate::model::record::{Record, Scene};
use crate::model::source::{Content, Sheet, Source};

/// Terra draws each line from a sample, so either answer is right within this share of it.
const MARGIN: f64 = 0.07;
const MOST: f64 = 0.5;
/// Two pictures of one year may share this much of their ground, or more if they are in one folder.
const MAX_OVERLAP: f64 = 0.7;
const MAX_OVERLAP_IN_ONE_FOLDER: f64 = 0.9;

/// `arrivals` are those of all the load's files.
pub fn refusal(arrival: &Arrival, arrivals: &[Arrival], record: &Record, inbox: &Inbox) -> Refusal {
    let new = &arrival.scene;
    if arrival.claim.is_some() || new.is_year_named {
        return Refusal::Never;
    }
    let is_claimed = |place: usize| arrivals.iter().any(|other| other.claim.is_some_and(|(one, _)| one == place));
    let staying = record.scenes.iter().enumerate().filter(|(place, _)| !is_claimed(*place)).map(|(_, scene)| scene);
    let arriving = arrivals.iter().map(|other| &other.scene).filter(|other| *other != new);
    let is_in_theme = |other: &&Scene| other.layer.theme == new.layer.theme;

    let possible: Vec<&Scene> = record.scenes.iter().chain(arriving).filter(is_in_theme).collect();
    let certain: Vec<&Scene> = staying.filter(is_in_theme).filter(|other| is_square(other) && is_square(new)).collect();
    if new.layer.year.is_none() {
        under_dated(new, &possible, &certain).max(beside_undated(new, &possible))
    } else {
        in_one_year(new, &possible, &certain, inbox)
    }
}

fn under_dated(new: &Scene, possible: &[&Scene], certain: &[&Scene]) -> Refusal {
    let share_under = |others: &[&Scene]| {
        let dated: Vec<Scene> =
            others.iter().filter(|other| other.layer.year.is_some()).map(|one| solid(one)).collect();
        share_covered(&solid(new), &dated)
    };
    if share_under(certain) > MOST + MARGIN {
        Refusal::Required
    } else if share_under(possible) > MOST - MARGIN {
        Refusal::Allowed
    } else {
        Refusal::Never
    }
}

fn beside_undated(new: &Scene, possible: &[&Scene]) -> Refusal {
    let may_hide = |other: &&Scene| other.is_beside(new) && other.source.area().side == new.source.area().side;
    if possible.iter().any(may_hide) { Refusal::Allowed } else { Refusal::Never }
}

fn in_one_year(new: &Scene, possible: &[&Scene], certain: &[&Scene], inbox: &Inbox) -> Refusal {
    let overlap = |other: &Scene| {
        let is_comparable = other.layer == new.layer && other.source.area().side == new.source.area().side;
        let [ours, theirs] = [new, other].map(solid);
        let shares = [share_covered(&ours, std::slice::from_ref(&theirs)), share_covered(&theirs, &[ours])];
        if is_comparable { shares[0].max(shares[1]) } else { 0.0 }
    };
    let is_other_flight = |other: &Scene| other.source.content.flight != new.source.content.flight;
    let is_surely_hidden = |other: &&Scene| {
        let is_in_its_folder = folder_of(&other.path) == folder_of(&new.path);
        let max_overlap = if is_in_its_folder { MAX_OVERLAP_IN_ONE_FOLDER } else { MAX_OVERLAP };
        is_other_flight(other) && overlap(other) > max_overlap + MARGIN
    };
    let may_be_hidden = |other: &&Scene| {
        let is_plainly_same =
            !is_other_flight(other) && other.source.has_footprint_of(new.source) && !other.has_gone(inbox);
        !is_plainly_same && overlap(other) > MAX_OVERLAP - MARGIN
    };

    if certain.iter().any(is_surely_hidden) {
        Refusal::Required
    } else if possible.iter().any(may_be_hidden) {
        Refusal::Allowed
    } else {
        Refusal::Never
    }
}

fn is_square(scene: &Scene) -> bool {
    scene.source.is_opaque() && scene.cutline.is_none()
}

/// The scene with data all over its footprint.
fn solid(scene: &Scene) -> Scene {
    let sheet = Sheet { has_window: false, ..scene.source.content.sheet };
    let content = Content { sheet, is_half_written: false, ..scene.source.content };
    Scene { source: Source { content, masked_columns: 0, ..scene.source }, ..scene.clone() }
}
