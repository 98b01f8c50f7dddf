//! Shares the quadtrees out among threads, in order, and saves a checkpoint every few seconds.
//!
//! Threads take small neighbouring subtrees from one queue, so they share decoded pixels. Whoever
//! finishes a node's last child makes the node. The finished nodes whose parents are not finished are all the state
//! there is, which makes them the checkpoint.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::checkpoint;
use super::member::Placed;
use super::node::Node;
use super::queue::Queue;
use super::release::release;
use super::tiles::{Child, Cutter, Done, Split};
use super::trees::Tree;
use crate::{Error, Observer, Progress};

/// One thread takes a subtree this many levels high: 4×4 native tiles.
const JOB_LEVELS: u8 = 2;
/// Unless `TERRA_CHECKPOINT_SECONDS` says otherwise.
const CHECKPOINT_SECONDS: u64 = 5;
const REPORT_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Walk {
    queue: Queue,
    /// Each with the count of its children that are not yet finished.
    waiting: HashMap<Node, (usize, Split)>,
    done: HashMap<Node, Arc<Done>>,
    work_done: f64,
    running: usize,
    error: Option<Error>,
}

enum Job {
    Subtree(Node, Vec<Arc<Placed>>),
    Join(Node, Split),
}

/// With a `job` name, resumes from that job's checkpoint and saves new ones.
pub fn run(cutter: &Cutter, mut trees: Vec<Tree>, job: Option<&str>, observer: Observer) -> Result<(), Error> {
    let mut walk = Walk { running: rayon::current_num_threads(), ..Walk::default() };
    if let Some((findings, done)) =
        job.map(|job| cutter.change.resume(job)).transpose()?.flatten().and_then(|saved| checkpoint::decode(&saved))
    {
        (*cutter.findings.lock(), walk.done) = (findings, done);
    }
    let mut all_work = 0.0;
    for (index, tree) in trees.iter_mut().enumerate().rev() {
        let (root, scenes) = (Node::root(index), std::mem::take(&mut tree.scenes));
        if !walk.done.contains_key(&root) {
            all_work += work_in(root, &scenes);
            walk.queue.push((root, scenes));
        }
    }

    let (threads, walk, stopped, trees) = (walk.running, Mutex::new(walk), Condvar::new(), &trees);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                let _running = Running(&walk, &stopped);
                if let Err(error) = work(cutter, trees, &walk) {
                    walk.lock().error.get_or_insert(error);
                }
            });
        }
        let interval = std::env::var("TERRA_CHECKPOINT_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
        let interval = Duration::from_secs(interval.unwrap_or(CHECKPOINT_SECONDS));
        let (mut state, mut saved_at) = (walk.lock(), Instant::now());
        while state.running > 0 {
            observer(Progress::Cutting { done: state.work_done as u64, tiles: all_work.ceil() as u64 });
            stopped.wait_for(&mut state, REPORT_EVERY);
            if let Some(job) = job.filter(|_| saved_at.elapsed() > interval && state.running == threads) {
                let done = state.done.clone();
                saved_at = Instant::now();
                let saved = parking_lot::MutexGuard::unlocked(&mut state, || {
                    let findings = cutter.findings.lock().clone();
                    Ok(cutter.change.checkpoint(job, checkpoint::encode(findings, &done)?)?)
                });
                state.error = state.error.take().or(saved.err());
            }
        }
    });
    walk.into_inner().error.map_or(Ok(()), Err)
}

/// Counts a thread out, also if it panics, so that the scope ends and passes the panic on.
struct Running<'a>(&'a Mutex<Walk>, &'a Condvar);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.lock().running -= 1;
        self.1.notify_all();
    }
}

fn work(cutter: &Cutter, trees: &[Tree], walk: &Mutex<Walk>) -> Result<(), Error> {
    let mut next = walk.lock().next_job(trees)?;
    while let Some(job) = next {
        let (node, done, work) = match job {
            Job::Subtree(node, scenes) => {
                let done = cutter.subtree(&trees[node.tree], node, &scenes)?;
                for placed in scenes.iter().filter(|placed| node.level == placed.level() + JOB_LEVELS) {
                    release(placed, node)?;
                }
                (node, done, work_in(node, &scenes))
            }
            Job::Join(node, split) => (
                node,
                cutter.join(&trees[node.tree], node, &split, |child, _| Ok(Arc::clone(&walk.lock().done[&child])))?,
                0.0,
            ),
        };
        let mut walk = walk.lock();
        walk.work_done += work;
        next = match walk.finish(node, done) {
            Some(parent) => Some(parent),
            None => walk.next_job(trees)?,
        };
    }
    Ok(())
}

fn work_in(node: Node, scenes: &[Arc<Placed>]) -> f64 {
    let area = node.extent();
    scenes.iter().map(|placed| placed.work_in(&area)).sum()
}

impl Walk {
    fn next_job(&mut self, trees: &[Tree]) -> Result<Option<Job>, Error> {
        while let Some((node, scenes)) = self.queue.pop().filter(|_| self.error.is_none()) {
            if scenes.iter().all(|placed| !placed.entry().stirs || node.level <= placed.level() + JOB_LEVELS) {
                return Ok(Some(Job::Subtree(node, scenes)));
            }
            let (mut split, mut queued) = (Split::of(&trees[node.tree], node, &scenes)?, 0);
            self.work_done += work_in(node, &scenes);
            for (child, part) in node.children().into_iter().zip(&mut split.children).rev() {
                // The waiting node lets go of its children's scenes, so that each is closed when its last job ends.
                if let Child::Stirred(scenes) = part
                    && let scenes = std::mem::take(scenes)
                    && !self.done.contains_key(&child)
                {
                    self.work_done -= work_in(child, &scenes);
                    self.queue.push((child, scenes));
                    queued += 1;
                }
            }
            match queued {
                0 => return Ok(Some(Job::Join(node, split))),
                children => _ = self.waiting.insert(node, (children, split)),
            }
        }
        Ok(None)
    }

    /// Gives the parent's job if this was its last child.
    fn finish(&mut self, node: Node, done: Done) -> Option<Job> {
        if node.level > 0 {
            node.children().iter().for_each(|child| _ = self.done.remove(child));
        }
        self.done.insert(node, Arc::new(done));
        let (unfinished, _) = self.waiting.get_mut(&node.parent())?;
        *unfinished -= 1;
        (*unfinished == 0)
            .then(|| self.waiting.remove(&node.parent()))?
            .map(|(_, split)| Job::Join(node.parent(), split))
    }
}
