//! The pull towards the photos as they are.
//!
//! The ties cannot tell a trend that runs through the whole block from one in each photo, and say nothing of the block's
//! own brightness and contrast. This settles those, by how large each term is likely to be in a photo of its sort.

use super::normal::{Normal, SharedPull, TERMS, Trend};
use super::overview::Look;
use super::patches::Patch;
use super::robust::brightness;
use super::tie::{Contact, Difference, Tie};

/// A gain counts for as much as an offset that moves this level as far.
pub const MIDDLE_LEVEL: f64 = 128.0;
/// How far a photo's brightness is likely to be out, in levels, and the logarithm of its contrast.
const LIKELY_BRIGHTNESS: f64 = 50.0;
const LIKELY_CONTRAST: f64 = 0.5;
/// Past this many levels the pull on brightness grows steeply. That is what keeps a long strip from drifting.
const DRIFT_LEVELS: f64 = 28.0;
/// With a reference, the photos as they are count this much less.
const REFERENCE_SLACK: f64 = 10.0;
/// A photo that shares this much of its ground is taken for a single exposure.
const MIN_EXPOSURE_OVERLAP: f32 = 0.15;
/// A group keeps its contrast as if each photo's were known to within this.
const LIKELY_GROUP_CONTRAST: f64 = 0.01;
/// Exposures have one lens and one sun, so what they share may be much larger than what each has alone. For each term but
/// the constant, this is its likely size in the gain and in the offset, in levels. A lens only ever multiplies.
const LIKELY_SHARED_TERMS: [[f64; 2]; TERMS - 1] =
    [[30.0, 30.0], [30.0, 30.0], [5.0, 5.0], [25.0, 8.0], [100.0, 30.0], [15.0, 8.0]];
/// One band's terms are likely to differ from those of brightness by this share of their own likely size.
const HUE_SHARE: f64 = 0.2;
/// So many ties that step the same way, by so many levels, are no accident.
const MIN_STEPS: usize = 7;
const MIN_STEP_LEVELS: f32 = 1.0;
/// The terms that are slopes.
const SLOPES: [usize; 2] = [1, 2];

/// What a photo's ties show it to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// Its ties have plain differences, so it is even within itself.
    Even,
    /// It differs from its neighbours in places, and is known only along its edges.
    Tile,
    /// It is uneven, and overlaps others widely. It probably has dark corners and a bright side.
    Exposure,
}

impl Sort {
    /// How large each term but the constant is likely to be, in levels, in the order of the terms in `trend.rs`.
    fn likely_terms(self) -> [f64; TERMS - 1] {
        match self {
            Self::Even => [2.0, 2.0, 0.5, 0.5, 0.5, 0.2],
            Self::Tile => [8.0, 8.0, 2.0, 2.0, 2.0, 0.5],
            Self::Exposure => [8.0, 8.0, 3.0, 3.0, 15.0, 4.0],
        }
    }
}

pub struct Pull {
    sorts: Vec<Sort>,
    /// How many times further than usual brightness and contrast may be out.
    slack: f64,
    /// Of each photo, once it is known.
    brightness_trends: Option<Vec<Trend>>,
    pub shared: Vec<SharedPull>,
}

impl Pull {
    pub fn for_brightness(photos: &[Look], ties: &[Tie]) -> Self {
        let sorts = sorts(photos, ties);
        let keep_contrast = |photos| SharedPull { photos, unknown: 0, weight: LIKELY_GROUP_CONTRAST.powi(-2) };
        let mut shared: Vec<SharedPull> = floating_groups(photos.len(), ties).into_iter().map(keep_contrast).collect();

        let mut share = |sort: Sort, term: usize, likely: [f64; 2]| {
            let photos: Vec<usize> = (0..photos.len()).filter(|photo| sorts[*photo] == sort).collect();
            let [gain, offset] = likely.map(|likely| likely.powi(-2) - sort.likely_terms()[term - 1].powi(-2));
            shared.push(SharedPull { photos: photos.clone(), unknown: term, weight: gain * MIDDLE_LEVEL.powi(2) });
            shared.push(SharedPull { photos, unknown: TERMS + term, weight: offset });
        };
        for (term, likely) in (1..).zip(LIKELY_SHARED_TERMS) {
            share(Sort::Exposure, term, likely);
        }
        for (axis, term) in SLOPES.into_iter().enumerate() {
            if steps_one_way(photos, ties, axis) {
                share(Sort::Even, term, LIKELY_SHARED_TERMS[term - 1]);
                share(Sort::Tile, term, LIKELY_SHARED_TERMS[term - 1]);
            }
        }
        let has_reference = ties.iter().any(|tie| tie.contact == Contact::Reference);
        Self { sorts, slack: if has_reference { REFERENCE_SLACK } else { 1.0 }, brightness_trends: None, shared }
    }

    /// All terms but the constants are then pulled towards those of brightness.
    pub fn for_bands_near(mut self, brightness_trends: Vec<Trend>) -> Self {
        self.shared.retain(|pull| pull.unknown == 0);
        Self { brightness_trends: Some(brightness_trends), ..self }
    }

    /// For one photo, whose mean level in the band is `mean`.
    pub fn add(&self, normal: &mut Normal, photo: usize, mean: f64, trend: &Trend) {
        let mut pull = |slopes: Trend, value: f64, likely: f64, stiffness: f64| {
            normal.blocks[photo].ger(stiffness / (likely * likely), &slopes, &slopes, 1.0);
            normal.right[photo] -= slopes * (value / (likely * likely));
        };
        let alone = |unknown: usize| Trend::ith(unknown, 1.0);

        let gained_mean = trend[0].exp() * mean;
        let brightening = gained_mean + trend[TERMS] - mean;
        let drift = (brightening / (DRIFT_LEVELS * self.slack)).powi(4);
        let slopes = gained_mean * alone(0) + alone(TERMS);
        pull(slopes, brightening * (1.0 + drift), LIKELY_BRIGHTNESS * self.slack, 1.0 + 5.0 * drift);
        pull(alone(0), trend[0], LIKELY_CONTRAST * self.slack, 1.0);

        let (excess, share) = match &self.brightness_trends {
            Some(brightness) => (trend - brightness[photo], HUE_SHARE),
            None => (*trend, 1.0),
        };
        for (term, likely) in (1..).zip(self.sorts[photo].likely_terms()) {
            pull(alone(term), excess[term], share * likely / MIDDLE_LEVEL, 1.0);
            pull(alone(TERMS + term), excess[TERMS + term], share * likely, 1.0);
        }
    }
}

fn sorts(photos: &[Look], ties: &[Tie]) -> Vec<Sort> {
    let mut varied_less_plain = vec![0.0; photos.len()];
    let mut shared_cells = vec![0.0; photos.len()];
    // Against another day, a varied difference is mostly real change.
    for tie in ties.iter().filter(|tie| matches!(tie.contact, Contact::Overlap | Contact::Edge)) {
        let trust: f32 = tie.patches.iter().map(|patch| patch.trust).sum();
        for (side, photo) in tie.free_sides() {
            // A photo that is even differs unevenly from one that is not, so one plain tie says more than one varied.
            varied_less_plain[photo] += if tie.difference == Difference::Varied { trust } else { -2.0 * trust };
            if tie.contact == Contact::Overlap {
                shared_cells[photo] += cells_under(tie, side, &photos[photo]);
            }
        }
    }
    let sort_of = |(photo, look): (usize, &Look)| match shared_cells[photo] / look.lattice.node_count() as f32 {
        _ if varied_less_plain[photo] <= 0.0 => Sort::Even,
        overlap if overlap < MIN_EXPOSURE_OVERLAP => Sort::Tile,
        _ => Sort::Exposure,
    };
    photos.iter().enumerate().map(sort_of).collect()
}

/// Whether nearly every photo is brighter than its neighbour to the east, or to the north, or nearly every one darker. Then
/// each has a bright side, and levelling them one after another would run to black.
fn steps_one_way(photos: &[Look], ties: &[Tie], axis: usize) -> bool {
    let step_along_axis = |tie: &Tie| {
        let mean_of =
            |value: &dyn Fn(&Patch) -> f32| tie.patches.iter().map(value).sum::<f32>() / tie.patches.len() as f32;
        let towards = photos[tie.photo].east_and_north([0, 1].map(|axis| mean_of(&|patch| patch.seen[0].place[axis])));
        let step = mean_of(&|patch| brightness(patch.seen[1].mean) - brightness(patch.seen[0].mean));
        (towards[axis].abs() > 2.0 * towards[1 - axis].abs()).then(|| step * towards[axis].signum() as f32)
    };
    let steps: Vec<f32> = ties.iter().filter(|tie| tie.other.is_some()).filter_map(step_along_axis).collect();
    let nearly_all =
        |sign: f32| 10 * steps.iter().filter(|step| sign * **step > MIN_STEP_LEVELS).count() > 9 * steps.len();
    steps.len() >= MIN_STEPS && (nearly_all(1.0) || nearly_all(-1.0))
}

/// The sets of photos that are tied to each other, and to nothing that stays as it is. Nothing else sets their contrast.
fn floating_groups(photos: usize, ties: &[Tie]) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); photos];
    let mut is_anchored = vec![false; photos];
    for tie in ties {
        match tie.other {
            Some(other) => {
                neighbours[tie.photo].push(other);
                neighbours[other].push(tie.photo);
            }
            None => is_anchored[tie.photo] = true,
        }
    }
    let mut is_reached = vec![false; photos];
    let mut groups = Vec::new();
    for first in 0..photos {
        let mut group = Vec::new();
        let mut pending = vec![first];
        while let Some(photo) = pending.pop() {
            if !std::mem::replace(&mut is_reached[photo], true) {
                group.push(photo);
                pending.extend(&neighbours[photo]);
            }
        }
        if group.len() > 1 && !group.iter().any(|photo| is_anchored[*photo]) {
            groups.push(group);
        }
    }
    groups
}

/// How many of a photo's cells have a patch of the tie.
fn cells_under(tie: &Tie, side: usize, photo: &Look) -> f32 {
    let mut cells: Vec<usize> =
        tie.patches.iter().map(|patch| photo.lattice.corners(patch.seen[side].place)[0].0).collect();
    cells.sort_unstable();
    cells.dedup();
    cells.len() as f32
}
