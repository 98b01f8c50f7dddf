//! Runs one history, and checks the warehouse and its servers after each step.

use std::fmt::Write;
use std::panic::{self, AssertUnwindSafe};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::choose::{Chooser, Kind};
use super::record::Fidelity;
use super::step::{Command, MirrorStep, Step};
use super::tally::{Outcome, Tally};
use super::world::World;
use crate::harness::Server;

const STEPS: usize = 60;
/// A running server follows a change within a second. This allows for a very busy machine.
const MAX_FOLLOWING: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(60);

struct History {
    /// It runs throughout. It comes first so as to be stopped before its folder is deleted.
    server: Server,
    world: World,
    tally: Tally,
    /// The steps so far, as commands.
    script: String,
}

/// On a fault, gives a report with the history up to it.
pub fn run(seed: u64) -> Result<Tally, String> {
    let world = World::new();
    let mut history = History { server: serve(&world), world, tally: Tally::default(), script: String::new() };
    let ended = panic::catch_unwind(AssertUnwindSafe(|| history.play(Chooser::new(seed))));
    match ended.unwrap_or_else(|_| Err(anyhow!("see the panic above"))) {
        Ok(()) => Ok(Tally { histories: 1, ..history.tally }),
        Err(fault) => Err(format!(
            "TERRA_MODEL_SEED={seed}\n{}The model has:\n{}FAULT in seed {seed}: {fault:#}\n",
            history.script, history.world.record
        )),
    }
}

fn serve(world: &World) -> Server {
    Server::start(world.terra.command(&["serve", "--listen", "127.0.0.1:0"]).stderr(Stdio::null()))
}

impl History {
    fn play(&mut self, mut chooser: Chooser) -> Result<()> {
        for _ in 0..STEPS {
            let (kind, step) = chooser.next(&self.world);
            let Some(outcome) = self.take(&step)? else {
                self.tally.cut_short += 1;
                return Ok(());
            };
            self.tally.steps.push((kind, outcome));
        }
        // Whatever has befallen the mirrors, this mends it.
        for mirror in self.world.mirrors.away.clone() {
            self.take(&Step::Mirrors(MirrorStep::BringBack(mirror)))?;
            self.tally.steps.push((Kind::BringBack, Outcome::Done));
        }
        self.take(&Step::Terra(Command::Scrub))?;
        Ok(())
    }

    /// `None` if the docs do not say what the step has done, which ends the history.
    fn take(&mut self, step: &Step) -> Result<Option<Outcome>> {
        writeln!(self.script, "{step}")?;
        let outcome = match step {
            Step::Files(step) => {
                self.world.change_files(step);
                return Ok(Some(Outcome::Done));
            }
            Step::Mirrors(step) => {
                self.world.mirrors.apply(step, &self.world.terra);
                Outcome::Done
            }
            Step::Terra(command) => {
                let Some(outcome) = self.run_command(command)? else { return Ok(None) };
                outcome
            }
        };

        let World { terra, mirrors, record, stored_tiles, .. } = &mut self.world;
        let is_readable = mirrors.has_sound_one_here(terra);
        let are_mirrors_well = mirrors.are_all_well();
        if is_readable {
            stored_tiles.check(terra, record, &mut self.tally)?;
        }
        if !are_mirrors_well && matches!(step, Step::Mirrors(_)) {
            self.check_fresh_server(is_readable).context("on a fresh server")?;
        }
        self.check_running_server(is_readable).context("on the running server")?;
        Ok(Some(outcome))
    }

    fn run_command(&mut self, command: &Command) -> Result<Option<Outcome>> {
        let inexact =
            |world: &World| world.record.scenes.iter().filter(|scene| scene.fidelity != Fidelity::Exact).count();
        let inexact_before = inexact(&self.world);
        let attempt = self.world.run(command);
        let folder = format!("{}/", self.world.terra.path("").canonicalize()?.display());
        for line in attempt.ran.stderr.lines() {
            writeln!(self.script, "    # {}", line.replace(&folder, ""))?;
        }
        let outcome = self.world.follow(command, &attempt)?;
        if matches!(command, Command::Load(_)) {
            self.tally.scenes_recovered += inexact_before.saturating_sub(inexact(&self.world));
        }
        Ok(outcome)
    }

    fn check_fresh_server(&mut self, must_answer: bool) -> Result<()> {
        let world = &mut self.world;
        let may_not_start =
            !must_answer && world.mirrors.here().iter().any(|mirror| world.mirrors.damaged.contains(mirror));
        if may_not_start && world.terra.run(&["token", "list"]).status != 0 {
            return Ok(());
        }
        self.tally.doubtful_starts += usize::from(!must_answer);
        world.visitor.check(&serve(world), &world.record, must_answer, &mut self.tally)
    }

    fn check_running_server(&mut self, must_answer: bool) -> Result<()> {
        let started = Instant::now();
        loop {
            let mut tally = Tally::default();
            let checked = self.world.visitor.check(&self.server, &self.world.record, must_answer, &mut tally);
            if checked.is_ok() || started.elapsed() > MAX_FOLLOWING {
                self.tally.add(tally);
                return checked;
            }
            std::thread::sleep(POLL);
        }
    }
}
