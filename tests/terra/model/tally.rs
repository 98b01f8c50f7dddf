//! Counts what the histories did, so that a Terra which refused everything would not pass.

use std::collections::BTreeMap;
use std::fmt;

use super::choose::Kind;

/// Faults pile up, so many steps are rightly refused. Of each kind, at least this share must not be.
const MIN_SHARE_DONE: f64 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// A load that changed no scene, and rejected some files.
    Rejected,
    Refused,
}

#[derive(Default)]
pub struct Tally {
    pub steps: Vec<(Kind, Outcome)>,
    pub histories: usize,
    /// The histories that ended at a load whose result the docs leave open.
    pub cut_short: usize,
    /// Those with the bytes of a fresh load.
    pub tiles_identical: usize,
    /// Those that were encoded twice, and look like a fresh load's.
    pub tiles_alike: usize,
    /// Those that a step had to leave as they were.
    pub tiles_unchanged: usize,
    pub tiles_requested: usize,
    /// The requests with no token, a revoked one or another theme's.
    pub tiles_denied: usize,
    /// The scenes that were cut afresh, after stored pixels had stood in for them.
    pub scenes_recovered: usize,
    /// The servers that were started with no sound mirror.
    pub doubtful_starts: usize,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.steps.extend(other.steps);
        self.histories += other.histories;
        self.cut_short += other.cut_short;
        self.tiles_identical += other.tiles_identical;
        self.tiles_alike += other.tiles_alike;
        self.tiles_unchanged += other.tiles_unchanged;
        self.tiles_requested += other.tiles_requested;
        self.tiles_denied += other.tiles_denied;
        self.scenes_recovered += other.scenes_recovered;
        self.doubtful_starts += other.doubtful_starts;
    }

    pub fn assert_healthy(&self) {
        for (kind, _) in Kind::WEIGHTS {
            let done = self.count(kind, Outcome::Done);
            let tried = self.steps.iter().filter(|(one, _)| *one == kind).count();
            assert!(done > 0 && done as f64 >= MIN_SHARE_DONE * tried as f64, "{kind:?}: {done} of {tried} went ahead");
        }
        assert!(2 * self.cut_short < self.histories, "most histories should run to their end");
        assert!(self.tiles_identical > self.tiles_alike, "most tiles should be compared byte for byte");
        assert!(self.tiles_alike > 0 && self.scenes_recovered > 0, "no stored pixels stood in");
        assert!(self.tiles_denied > 0, "nothing was private");
        assert!(self.doubtful_starts > 0, "the mirrors were never stale");
    }

    fn count(&self, kind: Kind, outcome: Outcome) -> usize {
        self.steps.iter().filter(|step| **step == (kind, outcome)).count()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut totals = BTreeMap::new();
        writeln!(f, "{:<16} {:>8} {:>8} {:>8}", "step", "done", "rejected", "refused")?;
        for (kind, _) in Kind::WEIGHTS {
            write!(f, "{:<16}", format!("{kind:?}"))?;
            for outcome in [Outcome::Done, Outcome::Rejected, Outcome::Refused] {
                let count = self.count(kind, outcome);
                *totals.entry(format!("{outcome:?}")).or_insert(0) += count;
                write!(f, " {count:>8}")?;
            }
            writeln!(f)?;
        }
        writeln!(f, "{} histories passed, of which {} were cut short", self.histories, self.cut_short)?;
        writeln!(f, "{} steps: {totals:?}", self.steps.len())?;
        let Self { tiles_identical, tiles_alike, tiles_unchanged, tiles_requested, tiles_denied, .. } = self;
        writeln!(f, "stored tiles: {tiles_identical} identical, {tiles_alike} alike, {tiles_unchanged} unchanged")?;
        writeln!(f, "requests for tiles: {tiles_requested} checked, {tiles_denied} denied")?;
        write!(f, "{} scenes recovered, {} servers started in doubt", self.scenes_recovered, self.doubtful_starts)
    }
}
