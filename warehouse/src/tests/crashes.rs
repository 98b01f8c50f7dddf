//! A crash and a power cut at every durable step of each operation.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::fixtures::SceneSet;
use super::machine::{MIRRORS, Machine, mirror_path, next_mirror};
use super::model::{Model, WarehouseOperation};
use super::simulated_disk::{DiskFailure, SimulatedDisk};
use crate::Error;

/// What the next writer loads after a crash.
const LATER_SCENE: u8 = 7;

/// One operation, stopped at one step.
struct Crash {
    machine: Machine,
    rng: Rng,
    operation: WarehouseOperation,
    /// What the warehouse may hold now: the outcome and, unless that was acknowledged, what it held before.
    allowed: Vec<SceneSet>,
    description: String,
}

impl Crash {
    /// Checks that each pair of mirrors shows an allowed state, and returns whether all show the same one.
    fn pairs_agree(&self) -> bool {
        let mut shown = BTreeSet::new();
        for absent in MIRRORS {
            self.machine.fail([absent], DiskFailure::Absent);
            let scenes = self.machine.contents().expect(&self.description);
            assert!(self.allowed.contains(&scenes), "{}: {scenes:?}", self.description);
            shown.insert(scenes);
        }
        shown.len() == 1
    }

    /// Checks that a load without mirror `absent` survives a power cut, and that all three mirrors then come to agree.
    fn load_on_without(&mut self, absent: usize) {
        let case = &self.description;
        let machine = self.machine.fork();
        if let WarehouseOperation::Rebuild(_) = self.operation {
            machine.end_failures();
            self.operation.run(&machine.open().unwrap()).expect(case);
        }
        machine.fail([absent], DiskFailure::Absent);
        machine.load(LATER_SCENE).expect(case);
        machine.disk.cut_power(&mut self.rng);
        let mut scenes = machine.contents().expect(case);
        machine.fail([next_mirror(absent)], DiskFailure::Absent);
        assert_eq!(machine.contents().expect(case), scenes, "{case}");

        // Beginning a change catches up the mirror that was absent.
        machine.end_failures();
        drop(machine.open().unwrap().begin(|| ()).expect(case));
        machine.assert_each_mirror_holds(&scenes);
        assert!(scenes.remove(&LATER_SCENE), "{case}: {scenes:?}");
        assert!(self.allowed.contains(&scenes), "{case}: {scenes:?}");
    }
}

/// Stops `operation` at each of its steps in turn, cuts the power, and then loads on. `before` is the model of `start`.
fn crash_everywhere(start: &Machine, before: &Model, operation: WarehouseOperation, absent: Option<usize>) {
    let after = before.after(operation).unwrap();
    for step in 0.. {
        let description = format!("{operation:?} without mirror {absent:?}, stopped at step {step}");
        let machine = start.fork();
        machine.fail(absent, DiskFailure::Absent);
        machine.disk.stop_after(step);
        let acknowledged = machine.open().and_then(|warehouse| operation.run(&warehouse)).is_ok();
        let stopped = machine.disk.restart();
        assert!(acknowledged || stopped, "{description}");
        let mut rng = Rng::with_seed(step as u64);
        machine.disk.cut_power(&mut rng);

        let mut allowed = vec![after.scenes.clone()];
        if !acknowledged {
            allowed.push(before.scenes.clone());
        }
        let mut crash = Crash { machine, rng, operation, allowed, description };
        if crash.pairs_agree() {
            crash.load_on_without(next_mirror(step));
        } else {
            // The outcome depends on which pair the next writer finds, so each is tried.
            for absent in MIRRORS {
                crash.load_on_without(absent);
            }
        }
        if !stopped {
            assert!(step > 5, "{}", crash.description);
            return;
        }
    }
}

fn model_of(scenes: &[u8]) -> Model {
    scenes.iter().fold(Model::default(), |model, &scene| model.after(WarehouseOperation::Load(scene)).unwrap())
}

fn crash_with_each_mirror_absent(operation: WarehouseOperation) {
    let start = Machine::with_scenes([0, 1, 3]);
    start.open().unwrap().undo(|| ()).unwrap();
    let before = model_of(&[0, 1, 3]).after(WarehouseOperation::Undo).unwrap();
    for absent in [None, Some(1), Some(2), Some(3)] {
        crash_everywhere(&start, &before, operation, absent);
    }
}

#[test]
fn a_load_is_all_or_nothing() {
    crash_with_each_mirror_absent(WarehouseOperation::ResumableLoad(2));
}

#[test]
fn a_withdrawal_is_all_or_nothing() {
    crash_with_each_mirror_absent(WarehouseOperation::Withdraw(0));
}

#[test]
fn an_undo_is_all_or_nothing() {
    crash_with_each_mirror_absent(WarehouseOperation::Undo);
}

#[test]
fn a_redo_is_all_or_nothing() {
    crash_with_each_mirror_absent(WarehouseOperation::Redo);
}

#[test]
fn gc_never_takes_what_is_needed() {
    crash_with_each_mirror_absent(WarehouseOperation::GcKeepingNothing);
}

#[test]
fn a_mirror_that_is_catching_up_takes_the_head_last() {
    for lagging in MIRRORS {
        let start = Machine::with_scenes([0]);
        start.fail([lagging], DiskFailure::Absent);
        start.load(1).unwrap();
        crash_everywhere(&start, &model_of(&[0, 1]), WarehouseOperation::Load(2), Some(next_mirror(lagging)));
    }
}

#[test]
fn an_interrupted_rebuild_harms_nothing_and_can_be_run_again() {
    let start = Machine::with_scenes([0, 1]);
    start.disk.wipe(&mirror_path(2));
    crash_everywhere(&start, &model_of(&[0, 1]), WarehouseOperation::Rebuild(2), None);
}

#[test]
fn an_interrupted_first_load_can_be_run_again() {
    for step in 0.. {
        let machine = Machine { disk: SimulatedDisk::new() };
        machine.disk.stop_after(step);
        let acknowledged = machine.folder("/warehouse").create(&[]).is_ok();
        let stopped = machine.disk.restart();
        machine.disk.cut_power(&mut Rng::with_seed(step as u64));
        if let Err(Error::NoWarehouse { .. }) = machine.open() {
            assert!(!acknowledged);
            machine.folder("/warehouse").create(&[]).unwrap();
        }
        assert_eq!(machine.load(1).unwrap().mirror_problems, [], "step {step}");
        if !stopped {
            break;
        }
    }
}

#[test]
fn the_simulation_notices_a_missing_sync() {
    let machine = Machine::with_scenes([0]);
    machine.disk.ignore_folder_syncs();
    machine.load(1).unwrap();
    let loses_the_load = |seed| {
        let machine = machine.fork();
        machine.disk.cut_power(&mut Rng::with_seed(seed));
        machine.contents().ok() != Some(SceneSet::from([0, 1]))
    };
    assert!((0..10).any(loses_the_load));
}
