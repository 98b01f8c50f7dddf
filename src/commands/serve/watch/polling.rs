//! The server's thread that polls the watched folder. Notifications would miss what other machines write to a share.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use terra_loader::Settling;
use terra_warehouse::Warehouse;

use super::child::Passes;
use super::messages::Request;
use super::open_folder;
use super::schedule::{Schedule, Trouble};
use crate::commands::child_process::TIME_TO_STOP;
use crate::commands::text::{count, printable};

const POLLS_PER_SETTLE_TIME: u32 = 5;
/// A large folder is polled less often, so that polling takes a twentieth of the time.
const REST_PER_POLL_TIME: u32 = 20;
/// That no longer holds for a share that is very slow, or was frozen.
const MAX_REST: Duration = Duration::from_secs(120);

/// Dropping it stops the polling, and waits for any pass to end.
pub struct Watcher {
    passes: Arc<Passes>,
    stop: Sender<()>,
    /// Nothing is sent. It closes when the thread ends.
    ended: Receiver<()>,
}

impl Watcher {
    pub fn start(folder: PathBuf, settle_time: Duration, warehouse: Warehouse) -> Result<Self> {
        let root = open_folder(&folder, Some(&warehouse))?.root().to_owned();
        tracing::info!("{}", printable(&format!("Watching {}", root.display())));
        let passes = Arc::new(Passes::default());
        let (stop, stopped) = mpsc::channel();
        let (running, ended) = mpsc::channel();
        let mut poller = Poller {
            folder,
            warehouse,
            passes: Arc::clone(&passes),
            min_rest: settle_time / POLLS_PER_SETTLE_TIME,
            settling: Settling::new(settle_time),
            schedule: Schedule::new(settle_time),
            reported_failure: None,
        };
        std::thread::Builder::new().name("watcher".into()).spawn(move || {
            let _running = running;
            while stopped.recv_timeout(poller.step()) == Err(RecvTimeoutError::Timeout) {}
        })?;
        Ok(Self { passes, stop, ended })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        self.passes.stop();
        // A frozen share may hold the thread for ever.
        let _ = self.ended.recv_timeout(TIME_TO_STOP * 2);
    }
}

struct Poller {
    folder: PathBuf,
    warehouse: Warehouse,
    passes: Arc<Passes>,
    min_rest: Duration,
    settling: Settling,
    schedule: Schedule,
    reported_failure: Option<Failure>,
}

/// Why nothing can be loaded for now.
#[derive(PartialEq, Eq)]
enum Failure {
    OfPoll(String),
    OfPass(String),
}

impl Poller {
    /// Polls once, and makes a pass if one is due. Gives the time to rest.
    fn step(&mut self) -> Duration {
        let started = Instant::now();
        let polled = self.poll(started);
        let rest = (started.elapsed() * REST_PER_POLL_TIME).min(MAX_REST).max(self.min_rest);
        match polled {
            Ok(()) => self.make_due_pass(),
            Err(cause) => self.report(Failure::OfPoll(format!("{cause:#}"))),
        }
        rest
    }

    fn poll(&mut self, started: Instant) -> Result<()> {
        let folder = open_folder(&self.folder, Some(&self.warehouse))?;
        let survey = folder.survey().with_context(|| format!("cannot list {}", self.folder.display()))?;
        if self.reported_failure.take_if(|failure| matches!(failure, Failure::OfPoll(_))).is_some() {
            tracing::info!("The watched folder is back");
        }

        let was_still = self.settling.unsettled().is_empty();
        if self.settling.observe(&survey, started, Instant::now()) {
            self.schedule.note_news(started);
        }
        if was_still && let Some(first) = self.settling.unsettled().iter().min() {
            let files = count(self.settling.unsettled().len(), "file");
            tracing::info!("{}", printable(&format!("Waiting for {files} to settle, such as {}", first.display())));
        }
        Ok(())
    }

    fn make_due_pass(&mut self) {
        let Some(selection) = self.schedule.next(Instant::now()) else { return };
        let request = Request { settled: self.settling.settled(), selection };
        let Some(ending) = self.passes.run(&request) else { return };
        match self.schedule.note_ending(&request.selection, ending, Instant::now()) {
            Trouble::None => self.reported_failure = None,
            Trouble::WithEveryFile { cause } => self.report(Failure::OfPass(cause)),
            Trouble::WithOneFile { path, cause } => {
                tracing::error!("{}", printable(&format!("Set {path} aside, to try it again later: {cause}")));
            }
        }
    }

    fn report(&mut self, failure: Failure) {
        if self.reported_failure.as_ref() != Some(&failure) {
            let (Failure::OfPoll(cause) | Failure::OfPass(cause)) = &failure;
            tracing::error!("{}", printable(&format!("Cannot load for now, and will keep trying: {cause}")));
            self.reported_failure = Some(failure);
        }
    }
}
