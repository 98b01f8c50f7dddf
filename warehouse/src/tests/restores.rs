//! Random histories in which mirrors are restored from old copies, two are away at once, and the witness is lost.

use fastrand::Rng;

use super::machine::{MIRRORS, Machine, mirror_path, witness_path};
use super::model::{Model, View, WarehouseOperation};
use super::simulated_disk::DiskFailure;
use crate::format::head::Head;
use crate::storage::disk::Disk;
use crate::{CommitId, Error};

/// Set TERRA_HISTORIES for a longer run.
const DEFAULT_HISTORIES: u64 = 300;
const EVENTS_PER_HISTORY: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum WitnessFate {
    Kept,
    /// It is restored with the mirrors, or lost, so nothing can stop the warehouse from forking.
    SetBack,
}

struct History {
    machine: Machine,
    rng: Rng,
    fate: WitnessFate,
    /// What has been acknowledged.
    model: Model,
    latest: CommitId,
    copies: Vec<Machine>,
    away: Vec<usize>,
    story: Vec<String>,
}

impl History {
    fn random_event(&mut self) {
        match self.rng.u8(..10) {
            0 => {
                self.story.push(format!("copy {}", self.copies.len()));
                self.copies.push(self.machine.fork());
            }
            1..=2 => self.restore(),
            3..=4 => {
                let count = self.rng.choice([0, 1, 1, 1, 2]).unwrap();
                self.away = self.rng.choose_multiple(MIRRORS, count);
                self.story.push(format!("away: {:?}", self.away));
            }
            _ => {
                let operation = WarehouseOperation::random(&mut self.rng);
                self.run(operation);
            }
        }
    }

    /// Restores one or two mirrors, but never the last that holds the latest commit.
    fn restore(&mut self) {
        let count = self.rng.usize(1..=2);
        let restored = self.rng.choose_multiple(MIRRORS, count);
        let mut others = MIRRORS.into_iter().filter(|number| !restored.contains(number));
        if !others.any(|number| self.commit_of(number) == self.latest) {
            return;
        }
        let copy = self.rng.usize(..self.copies.len());
        self.story.push(format!("restore {restored:?} from copy {copy}"));
        for number in restored {
            self.machine.restore(&mirror_path(number), &self.copies[copy]);
        }
        match self.fate {
            WitnessFate::Kept => {}
            WitnessFate::SetBack if self.rng.bool() => self.machine.restore(&witness_path(), &self.copies[copy]),
            WitnessFate::SetBack => self.machine.disk.wipe(&witness_path()),
        }
    }

    fn commit_of(&self, mirror: usize) -> CommitId {
        let file = self.machine.disk.open(&mirror_path(mirror).join("head")).unwrap();
        Head::decode("head", &file.read_all().unwrap()).unwrap().unwrap().commit
    }

    fn run(&mut self, operation: WarehouseOperation) {
        // Restoring a mirror rightly brings back what this would have put beyond undo.
        let operation = match operation {
            WarehouseOperation::GcKeepingNothing => WarehouseOperation::GcKeepingUndo,
            WarehouseOperation::Rebuild(mirror) if self.away.contains(&mirror) => return,
            operation => operation,
        };
        let before = MIRRORS.map(|number| self.commit_of(number));
        self.machine.fail(self.away.clone(), DiskFailure::Absent);
        let result = self.machine.open().and_then(|warehouse| operation.run(&warehouse));
        self.machine.end_failures();
        self.story.push(format!("{operation:?}: {result:?}"));

        let warehouse = self.machine.fork().open().unwrap();
        for (number, before) in MIRRORS.into_iter().zip(before) {
            let after = self.commit_of(number);
            let has_kept_its_commits = warehouse.mirrors().leads_to(before, after).unwrap();
            assert!(has_kept_its_commits, "mirror {number}: {:#?}", self.story);
            if after != before && after.number >= self.latest.number {
                self.latest = after;
            }
        }
        if self.fate == WitnessFate::Kept {
            self.learn(operation, result);
        }
    }

    fn learn(&mut self, operation: WarehouseOperation, result: crate::Result<()>) {
        let is_right = match (result, self.model.after(operation)) {
            (Ok(()), Some(next)) => {
                self.model = next;
                true
            }
            (Ok(()), None) => false,
            (Err(Error::Behind { .. }), _) => self.away.len() == 1,
            (Err(Error::NoQuorum { .. } | Error::LossNotAccepted { .. }), _) => self.away.len() == 2,
            (Err(_), next) => next.is_none(),
        };
        assert!(is_right, "{:#?}", self.story);
    }

    /// Whichever mirrors are there, they serve the latest state, or nothing that it keeps from view.
    fn check(&mut self) {
        let machine = self.machine.fork();
        machine.fail(self.away.clone(), DiskFailure::Absent);
        let snapshot = machine.open().unwrap().snapshot();
        let view = View::of(&snapshot).unwrap();
        let has_latest =
            MIRRORS.iter().any(|number| !self.away.contains(number) && self.commit_of(*number) == self.latest);
        assert_eq!(snapshot.staleness().is_none(), has_latest, "{:#?}", self.story);
        let is_right = if has_latest { view == self.model.view() } else { view.shows_no_more_than(&self.model) };
        assert!(is_right, "{view:?} for {:?}: {:#?}", self.model, self.story);
    }
}

fn run_histories(fate: WitnessFate) {
    let start = Machine::with_scenes([]);
    for seed in 0..std::env::var("TERRA_HISTORIES").map_or(DEFAULT_HISTORIES, |count| count.parse().unwrap()) {
        let mut history = History {
            machine: start.fork(),
            rng: Rng::with_seed(seed),
            fate,
            model: Model::default(),
            latest: CommitId::default(),
            copies: vec![start.fork()],
            away: Vec::new(),
            story: vec![format!("seed {seed}")],
        };
        for _ in 0..EVENTS_PER_HISTORY {
            history.random_event();
            if fate == WitnessFate::Kept {
                history.check();
            }
        }
        history.away.clear();
        history.run(WarehouseOperation::Scrub);
        if fate == WitnessFate::Kept {
            history.machine.assert_each_mirror_holds(&history.model.scenes);
        }
    }
}

#[test]
fn random_histories_with_restored_mirrors_lose_nothing_and_leak_nothing() {
    run_histories(WitnessFate::Kept);
}

#[test]
fn random_histories_with_the_witness_set_back_too_erase_no_commit_from_any_mirror() {
    run_histories(WitnessFate::SetBack);
}
