//! Keeps the best few of the spots that a search turns up, and skips those that cannot be among them.

use std::ops::Range;

use super::readings::{CODE_AS_PREFIX, Reading};
use crate::{
    Filter, Imagery,
    gazetteer::Names,
    index::{Area, BLOCK_SPOTS, Shard, Spot},
    kind::Score,
    place::Sieve,
    sphere,
};

const IMAGERY_LIFT: Score = 150;
/// Within `HERE_M` of the `near` point. It falls by `LIFT_PER_DECADE` with each tenfold distance.
const NEAR_LIFT: Score = 500;
const LIFT_PER_DECADE: f64 = 200.0;
const HERE_M: f64 = 3_000.0;
/// Where the lift has run out: 950 km.
const FAR_DEGREES: f64 = 8.6;
/// A guess at what was meant is noise unless it scores within this of the best match, before lifts.
const GUESS_MARGIN: Score = 100;

/// One way of matching the query.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub reading: &'a Reading,
    pub cost: Score,
    pub letters: usize,
    pub has_typos: bool,
}

impl Attempt<'_> {
    /// Lifts count for half where the text says little, or every nearby ditch would match.
    fn lift(&self, full: Score) -> Score {
        if self.has_typos || self.letters <= 2 { full / 2 } else { full }
    }
}

pub struct Candidate<'a> {
    pub spot: Spot,
    pub score: Score,
    pub reading: &'a Reading,
    /// The score before lifts, if the match needs a typo or an unlikely meaning of a qualifier.
    guess: Option<Score>,
}

pub struct Ranking<'a> {
    areas: &'a [Area],
    sieve: Sieve<'a>,
    imagery: &'a Imagery<'a>,
    near: Option<[f64; 2]>,
    capacity: usize,
    /// Best first, one for each place.
    best: Vec<Candidate<'a>>,
    best_before_lifts: Score,
}

impl<'a> Ranking<'a> {
    pub fn new(
        names: &'a Names,
        capacity: usize,
        near: Option<[f64; 2]>,
        filter: &Filter,
        imagery: &'a Imagery<'a>,
    ) -> Self {
        let (areas, sieve) = (&names.geography.areas, Sieve::new(names, filter, imagery));
        Self { areas, sieve, imagery, near, capacity, best: Vec::new(), best_before_lifts: Score::MIN / 2 }
    }

    pub fn could_use(&self, attempt: &Attempt, rank: Score) -> bool {
        rank >= self.least_rank(attempt)
    }

    fn least_score(&self) -> Score {
        self.best.get(self.capacity - 1).map_or(Score::MIN / 2, |last| last.score)
    }

    /// The rank that a spot needs, even with every lift.
    fn least_rank(&self, attempt: &Attempt) -> Score {
        let lifts = Score::from(self.near.is_some()) * NEAR_LIFT + Score::from(!self.imagery.is_empty()) * IMAGERY_LIFT;
        let least = self.least_score() - attempt.lift(lifts);
        attempt.cost + if attempt.has_typos { least.max(self.best_before_lifts - GUESS_MARGIN) } else { least }
    }

    pub fn offer(&mut self, shard: &Shard, spots: Range<usize>, attempt: &Attempt<'a>) {
        let mut least_rank = self.least_rank(attempt);
        for block in spots.start / BLOCK_SPOTS..spots.end.div_ceil(BLOCK_SPOTS) {
            if shard.block_ranks[block] < least_rank {
                continue;
            }
            for spot in &shard.spots[spots.start.max(block * BLOCK_SPOTS)..spots.end.min((block + 1) * BLOCK_SPOTS)] {
                if self.sieve.passes_quick_tests(spot)
                    && spot.rank() >= least_rank
                    && self.consider(spot, attempt).is_some()
                {
                    least_rank = self.least_rank(attempt);
                }
            }
        }
    }

    /// `Some` if the spot is kept. The cheap tests come first.
    fn consider(&mut self, spot: &Spot, attempt: &Attempt<'a>) -> Option<()> {
        let reading = attempt.reading;
        let area_cost = if reading.is_qualified() { reading.area_cost(&self.areas[spot.area as usize])? } else { 0 };
        let before_lifts = spot.rank() - attempt.cost - area_cost;
        let mut score = before_lifts + self.near.map_or(0, |near| attempt.lift(near_lift(near, spot.position())));
        let imagery_lift = if self.imagery.is_empty() { 0 } else { attempt.lift(IMAGERY_LIFT) };
        if score + imagery_lift < self.least_score() || !self.sieve.admits(spot) {
            return None;
        }
        if self.imagery.covers(spot.position()) {
            score += imagery_lift;
        }
        let at = self.best.partition_point(|other| (other.score, spot.place) >= (score, other.spot.place));
        if at == self.capacity || self.best[..at].iter().any(|other| other.spot.place == spot.place) {
            return None;
        }
        self.best.retain(|other| other.spot.place != spot.place);
        let guess = (attempt.has_typos || area_cost >= CODE_AS_PREFIX).then_some(before_lifts);
        self.best.insert(at, Candidate { spot: *spot, score, reading, guess });
        self.best.truncate(self.capacity);
        self.best_before_lifts = self.best_before_lifts.max(before_lifts);
        Some(())
    }

    pub fn finish(mut self) -> Vec<Candidate<'a>> {
        self.best
            .retain(|candidate| candidate.guess.is_none_or(|score| score >= self.best_before_lifts - GUESS_MARGIN));
        self.best
    }
}

#[inline]
fn near_lift(near: [f64; 2], position: [f64; 2]) -> Score {
    let east = (near[0] - position[0]).abs();
    // Below 55°, a degree of longitude is more than half a degree of latitude.
    let is_far_east = near[1].abs() < 55.0 && east.min(360.0 - east) > 2.0 * FAR_DEGREES;
    if is_far_east || (near[1] - position[1]).abs() > FAR_DEGREES {
        return 0;
    }
    let decades = (sphere::distance_m(near, position) / HERE_M).max(1.0).log10();
    (NEAR_LIFT - (decades * LIFT_PER_DECADE) as Score).max(0)
}
