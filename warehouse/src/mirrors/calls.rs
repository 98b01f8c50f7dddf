//! Calls to mirrors run on worker threads, so that a caller can stop waiting for a disk that has hung.

use std::io;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::MIRROR_COUNT;
use super::mirror::{CallWatch, Mirror};
use crate::storage::{Medium, Store};

/// How much slower than the others a mirror may be at reading or writing one file.
pub const FILE_TIMEOUT: Duration = Duration::from_secs(10);
/// For calls that go through many files, and for any call that no other mirror has answered either.
pub const LONG_TIMEOUT: Duration = Duration::from_secs(120);
/// One answer is no quorum, so a second is always waited for this long.
const MIN_SECOND_ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// A bucket's requests have time limits of their own, so this one is never meant to be reached.
const BUCKET_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
/// A worker thread ends once it has had nothing to do for this long.
const MAX_WORKER_IDLE_TIME: Duration = Duration::from_secs(10);

type WorkerTask = Box<dyn FnOnce() + Send>;

/// Hands a task to an idle worker, or to a new one: it must never queue behind a task that has hung.
fn run_on_worker(task: WorkerTask) -> io::Result<()> {
    // With no capacity, sending succeeds only while a worker is waiting to receive.
    static HANDOVER: LazyLock<(Sender<WorkerTask>, Receiver<WorkerTask>)> =
        LazyLock::new(|| crossbeam_channel::bounded(0));
    let (sender, receiver) = &*HANDOVER;
    let Err(refused) = sender.try_send(task) else { return Ok(()) };
    let first_task = refused.into_inner();
    std::thread::Builder::new().name("mirror".into()).spawn(move || {
        first_task();
        while let Ok(task) = receiver.recv_timeout(MAX_WORKER_IDLE_TIME) {
            task();
        }
    })?;
    Ok(())
}

pub fn no_answer() -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, "not answering")
}

impl Mirror {
    /// Makes one call, and waits at most `timeout` for it.
    pub fn call<T: Send + 'static>(
        self: &Arc<Self>,
        timeout: Duration,
        call: impl FnOnce(&dyn Store) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let mut calls = Calls::new();
        calls.start(self, call);
        calls.next(timeout).ok_or_else(no_answer)?.result
    }
}

/// How long to wait for several mirrors' answers.
#[derive(Clone, Copy)]
pub enum Patience {
    /// This much longer for the last mirror than the others took.
    AfterOthers(Duration),
    /// This long in all.
    AtMost(Duration),
}

impl Patience {
    pub fn gather<T: Send + 'static>(self, calls: Calls<T>) -> Vec<io::Result<T>> {
        match self {
            Self::AfterOthers(timeout) => calls.gather(timeout),
            Self::AtMost(timeout) => calls.gather_within(timeout),
        }
    }
}

/// Calls in flight. Those still running when this is dropped mark their mirrors as slow.
pub struct Calls<T> {
    sender: Sender<CallAnswer<T>>,
    receiver: Receiver<CallAnswer<T>>,
    started: Vec<StartedCall>,
    unanswered: usize,
}

struct StartedCall {
    mirror: Arc<Mirror>,
    watch: CallWatch,
}

pub struct CallAnswer<T> {
    /// The call's place in the order of starting.
    pub index: usize,
    pub result: io::Result<T>,
}

impl<T: Send + 'static> Calls<T> {
    pub fn new() -> Self {
        // There is room for an answer from each mirror and from one being moved, so sending never blocks.
        let (sender, receiver) = crossbeam_channel::bounded(MIRROR_COUNT + 1);
        Self { sender, receiver, started: Vec::new(), unanswered: 0 }
    }

    /// Starts the same call on each mirror.
    pub fn on_each(
        mirrors: &[Arc<Mirror>],
        call: impl Fn(&dyn Store) -> io::Result<T> + Send + Sync + 'static,
    ) -> Self {
        let call = Arc::new(call);
        let mut calls = Self::new();
        for mirror in mirrors {
            let call = call.clone();
            calls.start(mirror, move |store| call(store));
        }
        calls
    }

    pub fn start(&mut self, mirror: &Arc<Mirror>, call: impl FnOnce(&dyn Store) -> io::Result<T> + Send + 'static) {
        let index = self.started.len();
        let running = Arc::new(());
        self.started.push(StartedCall { mirror: mirror.clone(), watch: CallWatch(Arc::downgrade(&running)) });
        self.unanswered += 1;

        let store = mirror.store.clone();
        let sender = self.sender.clone();
        let task = move || {
            let result = call(&*store);
            drop(running);
            // Nobody is listening if the caller gave up.
            let _ = sender.send(CallAnswer { index, result });
        };
        if !mirror.store.medium().is_real() {
            task();
        } else if let Err(error) = run_on_worker(Box::new(task)) {
            let _ = self.sender.send(CallAnswer { index, result: Err(error) });
        }
    }

    /// The next answer, unless all are in or none comes in time.
    pub fn next(&mut self, timeout: Duration) -> Option<CallAnswer<T>> {
        if self.unanswered == 0 {
            return None;
        }
        let answer = self.receiver.recv_timeout(timeout).ok()?;
        self.unanswered -= 1;
        Some(answer)
    }

    pub fn have_returned(&self) -> bool {
        self.started.iter().all(|call| !call.watch.is_running())
    }

    /// How long to wait while no mirror has answered.
    pub fn first_answer_timeout(&self) -> Duration {
        let is_bucket = self.started.iter().all(|call| call.mirror.store.medium() == Medium::Bucket);
        if is_bucket { BUCKET_TIMEOUT } else { LONG_TIMEOUT }
    }

    /// Every result, in the order of starting. A mirror is given up on once it is `timeout` slower than two others.
    pub fn gather(self, timeout: Duration) -> Vec<io::Result<T>> {
        let all: Vec<_> = self.started.iter().map(|call| call.mirror.clone()).collect();
        self.gather_from(&all, timeout)
    }

    /// Every result, in the order of starting. Any mirror is given up on after `timeout`, however few have answered.
    pub fn gather_within(mut self, timeout: Duration) -> Vec<io::Result<T>> {
        let mut results: Vec<_> = self.started.iter().map(|_| Err(no_answer())).collect();
        let deadline = Instant::now() + timeout;
        while let Some(answer) = self.next(deadline.saturating_duration_since(Instant::now())) {
            results[answer.index] = answer.result;
        }
        results
    }

    /// As [`Self::gather`], but waits only for the `awaited` mirrors.
    pub fn gather_from(mut self, awaited: &[Arc<Mirror>], timeout: Duration) -> Vec<io::Result<T>> {
        // `None` stands for an answer that is still waited for.
        let mut results = Vec::with_capacity(self.started.len());
        for call in &self.started {
            results.push(if call.mirror.is_among(awaited) { None } else { Some(Err(no_answer())) });
        }
        let mut successes = 0;
        let mut deadline = Instant::now() + self.first_answer_timeout();
        while results.iter().any(Option::is_none) {
            let Some(answer) = self.next(deadline.saturating_duration_since(Instant::now())) else { break };
            if answer.result.is_ok() {
                successes += 1;
                let wait = if successes == 1 { timeout.max(MIN_SECOND_ANSWER_TIMEOUT) } else { timeout };
                deadline = Instant::now() + wait;
            }
            results[answer.index] = Some(answer.result);
        }
        results.into_iter().map(|result| result.unwrap_or_else(|| Err(no_answer()))).collect()
    }
}

impl<T> Drop for Calls<T> {
    fn drop(&mut self) {
        for call in self.started.drain(..) {
            if call.watch.is_running() {
                call.mirror.give_up_on(call.watch);
            }
        }
    }
}
