//! The threads that draw and search, so that the async workers stay free for stored tiles.
//!
//! Each lane has its own threads and a bounded queue: big jobs never hold up small ones, memory is bounded by the
//! number of threads, and a full queue refuses at once. The threads live as long as the server, because each keeps the
//! coordinate transforms that it has made.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};

use crossbeam_channel::Sender;
use tokio::sync::oneshot;

use crate::error::{ApiError, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Tiles, and questions about one point.
    Small,
    /// Screenfuls, and searches over many scenes.
    Medium,
    /// Prints and downloads.
    Large,
}

impl Lane {
    pub const NAMES: [(Self, &str); 3] = [(Self::Small, "small"), (Self::Medium, "medium"), (Self::Large, "large")];

    pub fn for_pixels(width: u32, height: u32) -> Self {
        match u64::from(width) * u64::from(height) {
            ..=300_000 => Self::Small,
            300_001..=4_200_000 => Self::Medium,
            _ => Self::Large,
        }
    }
}

type Job = Box<dyn FnOnce() + Send>;

pub struct Pool {
    queues: [Sender<Job>; 3],
}

impl Pool {
    /// `waits_on_network` adds threads to the small lane, where they mostly sleep.
    pub fn start(cores: usize, waits_on_network: bool) -> io::Result<Self> {
        let small = if waits_on_network { cores.max(32) } else { cores };
        Ok(Self { queues: [lane(small, 1024, 1)?, lane(cores, 32 * cores, 3)?, lane(cores.div_ceil(4), 8, 5)?] })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let job = move || {
            // A map that is being panned abandons most of what it asks for.
            if !reply.is_closed() {
                let _ = reply.send(work());
            }
        };
        self.queues[lane as usize].try_send(Box::new(job)).map_err(|_| ApiError::Overloaded)?;
        answer.await.map_err(|_| ApiError::internal("a job panicked"))?
    }

    pub fn waiting(&self, lane: Lane) -> usize {
        self.queues[lane as usize].len()
    }
}

fn lane(threads: usize, capacity: usize, niceness: i32) -> io::Result<Sender<Job>> {
    let (queue, jobs) = crossbeam_channel::bounded::<Job>(capacity);
    for _ in 0..threads {
        let jobs = jobs.clone();
        thread::Builder::new().name("render".to_owned()).spawn(move || {
            // A little below the async workers, but not so far that a load on the same machine starves them.
            // Only Linux gives each thread its own priority; elsewhere this would slow the whole server.
            if cfg!(target_os = "linux") {
                let _ = rustix::process::nice(niceness);
            }
            for job in jobs {
                let _ = catch_unwind(AssertUnwindSafe(job));
            }
        })?;
    }
    Ok(queue)
}

#[cfg(test)]
mod tests {
    use std::pin::Pin;
    use std::task::{Context, Poll, Waker};

    use super::*;

    #[tokio::test]
    async fn a_full_lane_refuses_and_the_others_still_answer() {
        let pool = Pool::start(1, false).unwrap();
        let (release, held) = crossbeam_channel::bounded::<()>(0);
        let mut jobs: Vec<Pin<Box<dyn Future<Output = Result<()>>>>> = Vec::new();
        let mut refused = 0;
        for _ in 0..20 {
            let held = held.clone();
            let mut job = Box::pin(pool.run(Lane::Large, move || held.recv().or(Ok(()))));
            match job.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => refused += usize::from(matches!(result, Err(ApiError::Overloaded))),
                Poll::Pending => jobs.push(job),
            }
        }
        assert!(refused >= 11, "{refused}");
        assert_eq!(pool.run(Lane::Small, || Ok(7)).await.unwrap(), 7);
        drop(release);
        for job in jobs {
            job.await.unwrap();
        }
    }

    #[tokio::test]
    async fn a_panic_fails_one_job_only() {
        let pool = Pool::start(1, false).unwrap();
        assert!(matches!(pool.run::<()>(Lane::Small, || panic!("on purpose")).await, Err(ApiError::Internal)));
        assert_eq!(pool.run(Lane::Small, || Ok(7)).await.unwrap(), 7);
    }
}
