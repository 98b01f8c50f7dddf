//! The threads that draw and search, so that the async workers stay free for stored tiles.
//!
//! Each lane has its own threads and a bounded queue: big tasks never hold up small ones, memory is bounded by the
//! number of threads, and a full queue refuses at once. The threads live as long as the server, because each keeps the
//! coordinate transforms that it has made.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};

use crossbeam_channel::Sender;
use tokio::sync::oneshot;

use crate::reply::{ApiError, Result};

/// A 512-pixel tile, with a little to spare.
const MAX_SMALL_PIXELS: u64 = 300_000;
/// A picture of 2,048 pixels a side.
const MAX_MEDIUM_PIXELS: u64 = 4_200_000;
/// Threads that read from a bucket mostly sleep, so the small lane has more of them than cores.
const MIN_NETWORK_THREADS: usize = 32;
/// Several screenfuls of tiles.
const SMALL_QUEUE: usize = 1024;
const MEDIUM_QUEUE_PER_CORE: usize = 32;
/// Each thread of the large lane may hold hundreds of megabytes.
const CORES_PER_LARGE_THREAD: usize = 4;
const LARGE_QUEUE: usize = 8;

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
    pub const ALL: [Self; 3] = [Self::Small, Self::Medium, Self::Large];

    pub fn for_pixels(width: u32, height: u32) -> Self {
        let pixels = u64::from(width) * u64::from(height);
        if pixels <= MAX_SMALL_PIXELS {
            Self::Small
        } else if pixels <= MAX_MEDIUM_PIXELS {
            Self::Medium
        } else {
            Self::Large
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Medium => "medium",
            Self::Large => "large",
        }
    }

    /// A little below the async workers, but not so far that a load on the same machine starves the lane.
    fn niceness(self) -> i32 {
        match self {
            Self::Small => 1,
            Self::Medium => 3,
            Self::Large => 5,
        }
    }
}

type Task = Box<dyn FnOnce() + Send>;

pub struct Pool {
    small: Sender<Task>,
    medium: Sender<Task>,
    large: Sender<Task>,
}

impl Pool {
    pub fn start(cores: usize, waits_on_network: bool) -> io::Result<Self> {
        let small_threads = if waits_on_network { cores.max(MIN_NETWORK_THREADS) } else { cores };
        Ok(Self {
            small: start_lane(Lane::Small, small_threads, SMALL_QUEUE)?,
            medium: start_lane(Lane::Medium, cores, MEDIUM_QUEUE_PER_CORE * cores)?,
            large: start_lane(Lane::Large, cores.div_ceil(CORES_PER_LARGE_THREAD), LARGE_QUEUE)?,
        })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        let task = move || {
            // A map that is being panned abandons most of what it asks for.
            if !sender.is_closed() {
                let _ = sender.send(work());
            }
        };
        self.queue(lane).try_send(Box::new(task)).map_err(|_| ApiError::Overloaded)?;
        receiver.await.map_err(|_| ApiError::internal("a task panicked"))?
    }

    /// How many tasks have no thread yet.
    pub fn waiting(&self, lane: Lane) -> usize {
        self.queue(lane).len()
    }

    fn queue(&self, lane: Lane) -> &Sender<Task> {
        match lane {
            Lane::Small => &self.small,
            Lane::Medium => &self.medium,
            Lane::Large => &self.large,
        }
    }
}

fn start_lane(lane: Lane, threads: usize, capacity: usize) -> io::Result<Sender<Task>> {
    let (queue, tasks) = crossbeam_channel::bounded::<Task>(capacity);
    for _ in 0..threads {
        let tasks = tasks.clone();
        thread::Builder::new().name("render".to_owned()).spawn(move || {
            // Only Linux gives each thread its own priority; elsewhere this would slow the whole server.
            if cfg!(target_os = "linux") {
                let _ = rustix::process::nice(lane.niceness());
            }
            for task in tasks {
                let _ = catch_unwind(AssertUnwindSafe(task));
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
        let mut tasks: Vec<Pin<Box<dyn Future<Output = Result<()>>>>> = Vec::new();
        let mut refused = 0;
        for _ in 0..20 {
            let held = held.clone();
            let mut task = Box::pin(pool.run(Lane::Large, move || held.recv().or(Ok(()))));
            match task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => refused += usize::from(matches!(result, Err(ApiError::Overloaded))),
                Poll::Pending => tasks.push(task),
            }
        }
        // One task may have reached the thread, and so left the queue.
        assert!(refused >= 20 - LARGE_QUEUE - 1, "{refused}");
        assert_eq!(pool.run(Lane::Small, || Ok(7)).await.unwrap(), 7);
        drop(release);
        for task in tasks {
            task.await.unwrap();
        }
    }

    #[tokio::test]
    async fn a_panic_fails_one_task_only() {
        let pool = Pool::start(1, false).unwrap();
        assert!(matches!(pool.run::<()>(Lane::Small, || panic!("on purpose")).await, Err(ApiError::Internal)));
        assert_eq!(pool.run(Lane::Small, || Ok(7)).await.unwrap(), 7);
    }
}
