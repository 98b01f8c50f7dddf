//! Runs one pass as a child process.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::{Mutex, PoisonError};

use terra_loader::Leftovers;

use super::messages::{Blame, Reply, Request, TakenFile};
use crate::commands::child_process;

pub const IS_PASS_VARIABLE: &str = "TERRA_WATCH_PASS";

/// How a pass ended.
pub enum Ending {
    Done(Leftovers),
    Failed {
        cause: String,
        /// One of these is likely to be the cause. It is empty if no file is.
        suspects: Vec<TakenFile>,
    },
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Running {
        _input: ChildStdin,
    },
    Stopped,
}

#[derive(Default)]
pub struct Passes(Mutex<State>);

impl Passes {
    /// `None` once [`Self::stop`] has been called.
    pub fn run(&self, request: &Request) -> Option<Ending> {
        let ending = spawn().and_then(|mut child| {
            let ending = self.talk_to(&mut child, request);
            self.set(State::Idle);
            let status = child.wait()?;
            Ok(ending
                .unwrap_or_else(|suspects| Ending::Failed { cause: format!("the load ended with {status}"), suspects }))
        });
        let not_started =
            |cause| Ending::Failed { cause: format!("cannot start a load: {cause}"), suspects: Vec::new() };
        self.set(State::Idle).then(|| ending.unwrap_or_else(not_started))
    }

    /// Ends the pass under way, and any later one as soon as it starts.
    pub fn stop(&self) {
        self.set(State::Stopped);
    }

    /// Gives false, and does nothing, once it has been stopped.
    fn set(&self, next: State) -> bool {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let goes_on = !matches!(*state, State::Stopped);
        if goes_on {
            *state = next;
        }
        goes_on
    }

    /// The error, for a pass that died, is the files that it had in hand.
    fn talk_to(&self, child: &mut Child, request: &Request) -> Result<Ending, Vec<TakenFile>> {
        let mut input = child.stdin.take().expect("it was started with a pipe");
        let output = child.stdout.take().expect("it was started with a pipe");
        let line = serde_json::to_string(request).expect("a request has no maps");
        // A pass that has stopped reading has died, which its output shows.
        let _ = writeln!(input, "{line}");
        self.set(State::Running { _input: input });

        let mut taken = Vec::new();
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            match serde_json::from_str(&line) {
                Ok(Reply::Taking(files)) => taken = files,
                Ok(Reply::Done(leftovers)) => return Ok(Ending::Done(leftovers)),
                Ok(Reply::Failed { cause, blame: Blame::Files }) => {
                    return Ok(Ending::Failed { cause, suspects: taken });
                }
                Ok(Reply::Failed { cause, blame: Blame::Circumstances }) => {
                    return Ok(Ending::Failed { cause, suspects: Vec::new() });
                }
                Err(_) => break,
            }
        }
        Err(taken)
    }
}

fn spawn() -> io::Result<Child> {
    let mut command = child_process::command("the watched folder");
    command.args(std::env::args_os().skip(1)).env(IS_PASS_VARIABLE, "true").stdout(Stdio::piped()).spawn()
}
