//! The pull towards the photos as they are.
//!
//! The ties cannot tell a trend that runs through the whole block from one in each photo, and say nothing of the block's
//! own brightness and contrast. This settles those, by how large each term is likely to be in a photo of its sort.

use super::normal::{Normal, SharedPull, TERMS, Trend};
use super::overview::Look;
use super::tie::{Contact, Difference, Tie};

/// A gain counts for as much as an offset that moves this level as far.
pub const MIDDLE_LEVEL: f64 = 128.0;
/// How far a photo's brightness is likely to be out, in levels, and the logarithm of its contrast.
const LIKELY_BRIGHTNESS: f64 = 60.0;
const LIKELY_CONTRAST: f64 = 0.5;
/// Past this many levels the pull on brightness grows steeply. That is what keeps a long strip from drifting.
const DRIFT_LEVELS: f64 = 28.0;
/// With a reference, the photos as they are count this much less.
const REFERENCE_SLACK: f64 = 10.0;
/// A photo that shares this much of its ground is taken for a single exposure.
const MIN_EXPOSURE_OVERLAP: f32 = 0.15;
/// A group keeps its contrast as if each photo's were known to within this.
const LIKELY_GROUP_CONTRAST: f64 = 0.01;
/// The sun and the haze brighten the same side of every exposure, so a slope that they share may be this steep, in levels.
const LIKELY_SHARED_SLOPE: f64 = 80.0;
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
            Self::Exposure => [12.0, 12.0, 5.0, 5.0, 80.0, 15.0],
        }
    }
}

pub struct Pull {
    sorts: Vec<Sort>,
    /// How many times further than usual brightness and contrast may be out.
    slack: f64,
    pub shared: Vec<SharedPull>,
}

impl Pull {
    pub fn new(photos: &[Look], ties: &[Tie]) -> Self {
        let sorts = sorts(photos, ties);
        let keep_contrast = |photos| SharedPull { photos, unknown: 0, weight: LIKELY_GROUP_CONTRAST.powi(-2) };
        let mut shared: Vec<SharedPull> = floating_groups(photos.len(), ties).into_iter().map(keep_contrast).collect();

        let exposures: Vec<usize> = (0..photos.len()).filter(|photo| sorts[*photo] == Sort::Exposure).collect();
        for term in SLOPES {
            let weight = LIKELY_SHARED_SLOPE.powi(-2) - Sort::Exposure.likely_terms()[term - 1].powi(-2);
            shared.push(SharedPull { photos: exposures.clone(), unknown: term, weight: weight * MIDDLE_LEVEL.powi(2) });
            shared.push(SharedPull { photos: exposures.clone(), unknown: TERMS + term, weight });
        }
        let has_reference = ties.iter().any(|tie| tie.contact == Contact::Reference);
        Self { sorts, slack: if has_reference { REFERENCE_SLACK } else { 1.0 }, shared }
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

        for (term, likely) in (1..).zip(self.sorts[photo].likely_terms()) {
            pull(alone(term), trend[term], likely / MIDDLE_LEVEL, 1.0);
            pull(alone(TERMS + term), trend[TERMS + term], likely, 1.0);
        }
    }
}

fn sorts(photos: &[Look], ties: &[Tie]) -> Vec<Sort> {
    let mut varied_less_plain = vec![0.0; photos.len()];
    let mut shared_cells = vec![0.0; photos.len()];
    for tie in ties.iter().filter(|tie| tie.contact != Contact::Reference) {
        let trust: f32 = tie.patches.iter().map(|patch| patch.trust).sum();
        for (side, photo) in tie.free_sides() {
            // A photo that is even differs unevenly from one that is not, so one plain tie says more than one varied.
            varied_less_plain[photo] += if tie.difference == Difference::Varied { trust } else { -2.0 * trust };
            if tie.contact != Contact::Edge {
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
