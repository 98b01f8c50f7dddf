//! Calls to mirrors run on worker threads, so that a caller can stop waiting for a disk that has hung.

use std::io;
use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, TrySendError};

use super::mirror::Mirror;
use crate::storage::{Medium, Store};

/// How long a call is waited for when no other mirror has answered either.
pub const LAST_RESORT: Duration = Duration::from_secs(120);
/// The least that the others are waited for when only one mirror has answered.
const LONE_ANSWER_PATIENCE: Duration = Duration::from_secs(5);
const WORKER_IDLE_LIFE: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

/// Hands a job to an idle worker, or to a new one: it must never queue behind a job that has hung.
fn spawn(job: Job) -> io::Result<()> {
    static IDLE: LazyLock<(Sender<Job>, Receiver<Job>)> = LazyLock::new(|| crossbeam_channel::bounded(0));
    if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) = IDLE.0.try_send(job) {
        std::thread::Builder::new().name("mirror".into()).spawn(move || {
            job();
            while let Ok(job) = IDLE.1.recv_timeout(WORKER_IDLE_LIFE) {
                job();
            }
        })?;
    }
    Ok(())
}

pub fn no_answer() -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, "not answering")
}

/// Calls in flight. Those still running when this is dropped count against their mirrors.
pub struct Calls<T> {
    answers: (Sender<Answer<T>>, Receiver<Answer<T>>),
    /// The token dies when its call returns.
    started: Vec<(Arc<Mirror>, Weak<()>)>,
    unanswered: usize,
}

/// A call's place in the order of starting, and its result.
type Answer<T> = (usize, io::Result<T>);

impl<T: Send + 'static> Calls<T> {
    pub fn new() -> Self {
        Self { answers: crossbeam_channel::bounded(super::COPIES + 1), started: Vec::new(), unanswered: 0 }
    }

    /// Starts the same call on each mirror.
    pub fn on_each(
        mirrors: &[Arc<Mirror>],
        call: impl Fn(&dyn Store) -> io::Result<T> + Send + Sync + 'static,
    ) -> Self {
        let (mut calls, call) = (Self::new(), Arc::new(call));
        for mirror in mirrors {
            let call = call.clone();
            calls.start(mirror, move |store| call(store));
        }
        calls
    }

    pub fn start(&mut self, mirror: &Arc<Mirror>, call: impl FnOnce(&dyn Store) -> io::Result<T> + Send + 'static) {
        let (index, token, store, answer) =
            (self.started.len(), Arc::new(()), mirror.store.clone(), self.answers.0.clone());
        self.started.push((mirror.clone(), Arc::downgrade(&token)));
        self.unanswered += 1;
        let job = move || {
            let result = call(&*store);
            drop(token);
            // Nobody is listening if the caller gave up.
            let _ = answer.send((index, result));
        };
        if !mirror.store.medium().is_real() {
            job();
        } else if let Err(error) = spawn(Box::new(job)) {
            let _ = self.answers.0.send((index, Err(error)));
        }
    }

    /// The next answer, unless all are in or none comes in time.
    pub fn next(&mut self, timeout: Duration) -> Option<Answer<T>> {
        let remaining = self.unanswered.checked_sub(1)?;
        let answer = self.answers.1.recv_timeout(timeout).ok()?;
        self.unanswered = remaining;
        Some(answer)
    }

    pub fn have_returned(&self) -> bool {
        self.started.iter().all(|(_, token)| token.strong_count() == 0)
    }

    /// How long to wait when no mirror has answered.
    pub fn last_resort(&self) -> Duration {
        let limits_itself = self.started.iter().all(|(mirror, _)| mirror.store.medium() == Medium::Bucket);
        if limits_itself { Duration::from_secs(24 * 3600) } else { LAST_RESORT }
    }

    /// Every result, in the order of starting. A mirror is given up on once it is `patience` slower than two others.
    pub fn gather(self, patience: Duration) -> Vec<io::Result<T>> {
        let all: Vec<_> = self.started.iter().map(|(mirror, _)| mirror.clone()).collect();
        self.gather_from(&all, patience)
    }

    /// As [`Self::gather`], but waits only for the `awaited` mirrors.
    pub fn gather_from(mut self, awaited: &[Arc<Mirror>], patience: Duration) -> Vec<io::Result<T>> {
        let is_awaited = |mirror| awaited.iter().any(|other| Arc::ptr_eq(mirror, other));
        let mut results: Vec<_> =
            self.started.iter().map(|(mirror, _)| (!is_awaited(mirror)).then(|| Err(no_answer()))).collect();
        let (mut successes, mut deadline) = (0, Instant::now() + self.last_resort());
        while results.iter().any(Option::is_none)
            && let Some((index, result)) = self.next(deadline.saturating_duration_since(Instant::now()))
        {
            if result.is_ok() {
                successes += 1;
                deadline = Instant::now() + if successes == 1 { patience.max(LONE_ANSWER_PATIENCE) } else { patience };
            }
            results[index] = Some(result);
        }
        results.into_iter().map(|result| result.unwrap_or_else(|| Err(no_answer()))).collect()
    }
}

impl<T> Drop for Calls<T> {
    fn drop(&mut self) {
        for (mirror, token) in self.started.drain(..).filter(|(_, token)| token.strong_count() > 0) {
            mirror.give_up_on(token);
        }
    }
}
