//! Crashes at every durable step, and random histories, held against a model of what may have been acknowledged.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;

use super::fixtures::{Machine, Scenes, contents, load, mirror, resumable_load, withdraw};
use super::simulated_disk::{Fault, SimulatedDisk};
use crate::{Error, Rebuild, Result, Warehouse};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Command {
    Load(u8),
    ResumableLoad(u8),
    Withdraw(u8),
    Undo,
    Gc { keep_undo: bool },
    Scrub,
    Rebuild(usize),
}

impl Command {
    fn run(self, warehouse: &Warehouse) -> Result<()> {
        match self {
            Self::Load(scene) => load(warehouse, scene).map(drop),
            Self::ResumableLoad(scene) => resumable_load(warehouse, scene).map(drop),
            Self::Withdraw(scene) => withdraw(warehouse, scene).map(drop),
            Self::Undo => warehouse.undo(|| ()).map(drop),
            Self::Gc { keep_undo } => {
                warehouse.gc(Duration::from_secs(if keep_undo { 3600 } else { 0 }), || ()).map(drop)
            }
            Self::Scrub => warehouse.scrub(None, |_| ()).map(drop),
            Self::Rebuild(mirror) => warehouse.rebuild(&Rebuild { mirror, ..Rebuild::default() }, || ()).map(drop),
        }
    }

    /// The model: the states that undo can go back to, and last the present one. `None` if the command is refused.
    fn apply(self, states: &[Scenes]) -> Option<Vec<Scenes>> {
        let (mut states, mut next) = (states.to_vec(), states.last().unwrap().clone());
        match self {
            Self::Load(scene) | Self::ResumableLoad(scene) if next.insert(scene) => states.push(next),
            Self::Withdraw(scene) if next.remove(&scene) => states.push(next),
            Self::Undo => _ = states.pop(),
            Self::Gc { keep_undo: false } => states = vec![next],
            _ => {}
        }
        Some(states).filter(|states| !states.is_empty())
    }
}

/// Stops `command` at each of its steps in turn, cuts the power, and then loads on with each pair of mirrors.
fn crash_everywhere(start: &Machine, command: Command, absent: Option<usize>) {
    let before = start.contents().unwrap();
    let after = command.apply(&[Scenes::from([0]), before.clone()]).unwrap().pop().unwrap();
    for step in 0.. {
        let (machine, mut rng) = (start.fork(), Rng::with_seed(step as u64));
        let case = format!("{command:?} without mirror {absent:?}, stopped at step {step}");
        machine.fail(absent, Fault::Absent);
        machine.disk.stop_after(step);
        let acknowledged = machine.open().and_then(|warehouse| command.run(&warehouse)).is_ok();
        let stopped = machine.disk.restart();
        assert!(acknowledged || stopped, "{case}");
        machine.disk.cut_power(&mut rng);

        let whole = |scenes: &Scenes| *scenes == after || (!acknowledged && *scenes == before);
        let mut outcomes = BTreeSet::new();
        for absent in 1..=3 {
            machine.fail([absent], Fault::Absent);
            let scenes = machine.contents().expect(&case);
            assert!(whole(&scenes), "{case}: {scenes:?}");
            outcomes.insert(scenes);
        }
        // Where the pairs disagree, the next writer may be any of them.
        for absent in (1..=3).filter(|absent| outcomes.len() > 1 || *absent == step % 3 + 1) {
            let machine = machine.fork();
            if let Command::Rebuild(_) = command {
                machine.cure();
                command.run(&machine.open().unwrap()).expect(&case);
            }
            machine.fail([absent], Fault::Absent);
            load(&machine.open().unwrap(), 7).expect(&case);
            machine.disk.cut_power(&mut rng);
            let mut scenes = machine.contents().expect(&case);
            machine.fail([absent % 3 + 1], Fault::Absent);
            assert_eq!(machine.contents().expect(&case), scenes, "{case}");
            machine.cure();
            drop(machine.open().unwrap().begin(|| ()).expect(&case));
            machine.assert_each_mirror_holds(&scenes);
            assert!(scenes.remove(&7) && whole(&scenes), "{case}: {scenes:?}");
        }
        if !stopped {
            return assert!(step > 5, "{case}");
        }
    }
}

fn crash_with_each_mirror_absent(command: Command) {
    let start = Machine::with_scenes([0, 1]);
    for absent in [None, Some(1), Some(2), Some(3)] {
        crash_everywhere(&start, command, absent);
    }
}

#[test]
fn a_load_is_all_or_nothing() {
    crash_with_each_mirror_absent(Command::ResumableLoad(2));
}

#[test]
fn a_withdrawal_is_all_or_nothing() {
    crash_with_each_mirror_absent(Command::Withdraw(0));
}

#[test]
fn an_undo_is_all_or_nothing() {
    crash_with_each_mirror_absent(Command::Undo);
}

#[test]
fn gc_never_takes_what_is_needed() {
    crash_with_each_mirror_absent(Command::Gc { keep_undo: false });
}

#[test]
fn a_mirror_that_is_catching_up_takes_the_head_last() {
    for lagging in 1..=3 {
        let start = Machine::with_scenes([0]);
        start.fail([lagging], Fault::Absent);
        load(&start.open().unwrap(), 1).unwrap();
        crash_everywhere(&start, Command::Load(2), Some(lagging % 3 + 1));
    }
}

#[test]
fn an_interrupted_rebuild_harms_nothing_and_can_be_run_again() {
    let start = Machine::with_scenes([0, 1]);
    start.disk.wipe(&mirror(2));
    crash_everywhere(&start, Command::Rebuild(2), None);
}

#[test]
fn an_interrupted_first_load_can_be_run_again() {
    for step in 0.. {
        let machine = Machine { disk: SimulatedDisk::new() };
        machine.disk.stop_after(step);
        let made = machine.folder("/warehouse").create(&[]).is_ok();
        let stopped = machine.disk.restart();
        machine.disk.cut_power(&mut Rng::with_seed(step as u64));
        if let Err(Error::NoWarehouse { .. }) = machine.open() {
            assert!(!made);
            machine.folder("/warehouse").create(&[]).unwrap();
        }
        assert_eq!(load(&machine.open().unwrap(), 1).unwrap().degraded, [""; 0], "step {step}");
        if !stopped {
            break;
        }
    }
}

#[test]
fn the_simulation_notices_a_missing_sync() {
    let machine = Machine::with_scenes([0]);
    machine.disk.ignore_folder_syncs();
    load(&machine.open().unwrap(), 1).unwrap();
    let loses_the_load = |seed| {
        let machine = machine.fork();
        machine.disk.cut_power(&mut Rng::with_seed(seed));
        machine.contents().ok() != Some(Scenes::from([0, 1]))
    };
    assert!((0..10).any(loses_the_load));
}

struct History {
    machine: Machine,
    rng: Rng,
    /// Each way that the commands so far may have turned out.
    possible: BTreeSet<Vec<Scenes>>,
    ever_possible: BTreeSet<Scenes>,
    /// The one mirror that may rot or be wiped, until a scrub with all three has mended it.
    weak: Option<usize>,
    wiped: bool,
    down: Option<(usize, Fault)>,
    story: Vec<String>,
}

impl History {
    /// With one mirror weak and another down, Terra may refuse or lag, but must still never be wrong.
    fn is_within_tolerance(&self) -> bool {
        self.weak.zip(self.down).is_none_or(|(weak, (down, _))| weak == down)
    }

    fn set_down(&mut self, down: Option<(usize, Fault)>) {
        self.down = down;
        self.machine.fail(down.map(|(number, _)| number), down.map_or(Fault::Absent, |(_, fault)| fault));
    }

    fn rot(&mut self) {
        let weak = *self.weak.get_or_insert(self.rng.usize(1..=3));
        self.machine.cure();
        if self.rng.u8(..4) == 0 {
            self.machine.disk.wipe(&mirror(weak));
            self.wiped = true;
        }
        let files = self.machine.disk.files_under(&mirror(weak));
        for file in files.iter().filter(|_| self.rng.u8(..3) == 0).collect::<Vec<_>>() {
            match self.rng.u8(..4) {
                0 => self.machine.disk.wipe(file),
                1 => self.machine.disk.rot(file, |bytes| bytes.truncate(bytes.len() / 3)),
                _ => self.machine.disk.rot(file, |bytes| {
                    (0..bytes.len().min(40)).for_each(|_| {
                        let at = self.rng.usize(..bytes.len());
                        bytes[at] ^= 1 << self.rng.u8(..8);
                    });
                }),
            }
        }
        self.story.push(format!("rot mirror {weak}, wiped: {}", self.wiped));
        self.set_down(self.down);
    }

    fn run(&mut self, command: Command, stop_after: Option<usize>) {
        stop_after.into_iter().for_each(|steps| self.machine.disk.stop_after(steps));
        let warehouse = self.machine.open();
        let result = warehouse
            .as_ref()
            .map_err(Error::to_string)
            .and_then(|warehouse| command.run(warehouse).map_err(|error| error.to_string()));
        let stopped = self.machine.disk.restart();
        self.story.push(format!("{command:?} with {:?} down, stopped: {stopped}, {result:?}", self.down));

        let outcomes: BTreeSet<_> = self.possible.iter().filter_map(|states| command.apply(states)).collect();
        if result.is_ok() {
            self.possible = outcomes;
        } else {
            let refusable = self.possible.iter().any(|states| command.apply(states).is_none());
            assert!(stopped || refusable || !self.is_within_tolerance(), "{:#?}", self.story);
            self.possible.extend(outcomes);
        }
        self.ever_possible.extend(self.possible.iter().filter_map(|states| states.last().cloned()));
        if result.is_ok() && !stopped {
            self.wiped &= command != Command::Rebuild(self.weak.unwrap_or(0));
            self.weak = self.weak.filter(|_| command != Command::Scrub || self.down.is_some() || self.wiped);
            // An acknowledged change settles which of the earlier, unacknowledged ones took effect.
            if command != Command::Scrub
                && let Ok(warehouse) = warehouse
                && let Ok(scenes) = warehouse.refresh().and_then(|_| contents(&warehouse.snapshot()))
            {
                self.possible.retain(|states| states.last() == Some(&scenes));
            }
        }
        assert!(!self.possible.is_empty(), "{:#?}", self.story);
    }

    fn check(&self) {
        let read = self.machine.contents();
        let right = match &read {
            Ok(scenes) if self.is_within_tolerance() => {
                self.possible.iter().any(|states| states.last() == Some(scenes))
            }
            Ok(scenes) => self.ever_possible.contains(scenes),
            Err(_) => !self.is_within_tolerance(),
        };
        assert!(right, "read {read:?}, expected one of {:?}: {:#?}", self.possible, self.story);
    }

    fn step(&mut self) {
        let scene = self.rng.u8(..6);
        let command = match self.rng.u8(..20) {
            0..=3 => Command::Load(scene),
            4..=6 => Command::ResumableLoad(scene % 2),
            7..=8 => Command::Withdraw(scene),
            9..=10 => Command::Undo,
            11..=12 => Command::Gc { keep_undo: self.rng.bool() },
            13 => Command::Scrub,
            14 => Command::Rebuild(self.weak.unwrap_or(self.rng.usize(1..=3))),
            15..=16 => return self.rot(),
            _ => {
                let fault =
                    [Fault::Absent, Fault::Absent, Fault::Full, Fault::ReadOnly, Fault::Broken][self.rng.usize(..5)];
                let down = Some((self.rng.usize(..=3), fault)).filter(|(number, _)| *number > 0);
                return self.set_down(down);
            }
        };
        if self.down.is_some_and(|(down, _)| command == Command::Rebuild(down)) {
            self.set_down(None);
        }
        let stop_after = (self.rng.u8(..3) == 0).then(|| self.rng.usize(..90));
        self.run(command, stop_after);
        if self.rng.bool() {
            self.story.push("power cut".into());
            self.machine.disk.cut_power(&mut self.rng);
        }
    }
}

fn run_histories(seeds: std::ops::Range<u64>) {
    let start = Machine::with_scenes([]);
    for seed in seeds {
        let mut history = History {
            machine: start.fork(),
            rng: Rng::with_seed(seed),
            possible: BTreeSet::from([vec![Scenes::new()]]),
            ever_possible: BTreeSet::from([Scenes::new()]),
            weak: None,
            wiped: false,
            down: None,
            story: vec![format!("seed {seed}")],
        };
        for _ in 0..20 {
            history.step();
            // Reading repairs, so some damage is left for the next command to meet.
            if history.rng.bool() {
                history.check();
            }
        }
        history.set_down(None);
        if let Some(weak) = history.weak {
            history.run(Command::Rebuild(weak), None);
        }
        history.run(Command::Scrub, None);
        history.machine.disk.cut_power(&mut history.rng);
        history.check();
        history.machine.assert_each_mirror_holds(&history.machine.contents().unwrap());
    }
}

/// Set TERRA_HISTORIES for a longer run.
#[test]
fn a_thousand_random_histories_lose_no_acknowledged_change_and_serve_no_wrong_byte() {
    let count = std::env::var("TERRA_HISTORIES").map_or(1000, |count| count.parse().unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| run_histories(0..count / 2));
        run_histories(count / 2..count);
    });
}
