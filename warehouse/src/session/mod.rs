//! A session is a writer's hold on the mirrors, from taking their locks to swapping their heads.
//!
//! A mirror that fails any step is left out of the rest of the session, and so never takes a head whose files it lacks.
//! This file keeps track of that. A session starts in `agree`, stores files through `writes`, and ends in `publish`.

mod agree;
pub mod catch_up;
pub mod locks;
mod publish;
mod witnessing;
mod writes;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use self::witnessing::Start;
use self::writes::WriteQueue;
use crate::format::head::Head;
use crate::format::witness::Witness;
use crate::mirrors::Mirrors;
use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::Mirror;
use crate::storage::{Guard, Store, StoredHead};
use crate::{Error, MirrorCondition, MirrorProblem, Result};

pub struct Session {
    pub mirrors: Arc<Mirrors>,
    pub head: Head,
    /// How many mirrors must stay healthy for the session to go on.
    quorum: usize,
    /// As it was last read or written.
    witness: Option<Arc<Witness>>,
    start: Start,
    participants: Mutex<Vec<Participant>>,
    queue: Mutex<WriteQueue>,
    /// What catching up could not copy.
    warnings: Mutex<Vec<MirrorProblem>>,
}

/// One mirror's part in a session.
struct Participant {
    mirror: Arc<Mirror>,
    /// What its head must still be for the next swap to succeed.
    stored_head: Option<StoredHead>,
    /// Why it has been left out. `None` while it is healthy.
    failure: Option<MirrorCondition>,
    locks: Vec<Guard>,
}

impl Session {
    /// The mirrors that have done all that was asked of them.
    pub fn healthy(&self) -> Vec<Arc<Mirror>> {
        let participants = self.participants.lock();
        let healthy = participants.iter().filter(|participant| participant.failure.is_none());
        healthy.map(|participant| participant.mirror.clone()).collect()
    }

    fn healthy_among(&self, mirrors: &[Arc<Mirror>]) -> Vec<Arc<Mirror>> {
        self.healthy().into_iter().filter(|mirror| mirror.is_among(mirrors)).collect()
    }

    /// Why mirror `number` has been left out, if it has.
    pub fn failure_of(&self, number: usize) -> Option<MirrorCondition> {
        let participants = self.participants.lock();
        participants.iter().find(|participant| participant.mirror.number == number)?.failure.clone()
    }

    /// The mirrors that have been left out, and anything else that the operator should hear.
    pub fn problems(&self) -> Vec<MirrorProblem> {
        let mut problems = Vec::new();
        for participant in self.participants.lock().iter() {
            if let Some(failure) = &participant.failure {
                problems.push(participant.mirror.problem(failure.clone()));
            }
        }
        problems.extend(self.warnings.lock().iter().cloned());
        problems
    }

    /// Takes in a prepared mirror, in place of the one with its number. That one's lock is kept to the end.
    pub fn admit(&mut self, mirror: Arc<Mirror>, stored_head: Option<StoredHead>, lock: Option<Guard>) {
        let participants = self.participants.get_mut();
        let mut locks = Vec::from_iter(lock);
        if let Some(index) = participants.iter().position(|participant| participant.mirror.number == mirror.number) {
            locks.append(&mut participants.remove(index).locks);
        }
        participants.push(Participant { mirror, stored_head, failure: None, locks });
    }

    /// Makes a call on every healthy mirror, and returns the answers of those that are still healthy after it.
    pub fn call_all<T: Send + 'static>(
        &self,
        timeout: Duration,
        call: impl Fn(&dyn Store) -> io::Result<T> + Send + Sync + 'static,
    ) -> Result<Vec<T>> {
        let answers = self.call(&self.healthy(), timeout, call)?;
        Ok(answers.into_iter().map(|(_, answer)| answer).collect())
    }

    /// Makes a call on those of `targets` that are healthy. It fails only if that leaves no quorum.
    pub fn call<T: Send + 'static>(
        &self,
        targets: &[Arc<Mirror>],
        timeout: Duration,
        call: impl Fn(&dyn Store) -> io::Result<T> + Send + Sync + 'static,
    ) -> Result<Vec<(Arc<Mirror>, T)>> {
        let targets = self.healthy_among(targets);
        let answers = self.leave_out_failed(&targets, Calls::on_each(&targets, call).gather(timeout));
        self.require_quorum()?;
        Ok(answers)
    }

    /// Leaves out the mirrors whose result is an error, and returns what the others answered.
    fn leave_out_failed<T>(&self, targets: &[Arc<Mirror>], results: Vec<io::Result<T>>) -> Vec<(Arc<Mirror>, T)> {
        let mut answers = Vec::new();
        for (mirror, result) in targets.iter().zip(results) {
            match result {
                Ok(answer) => answers.push((mirror.clone(), answer)),
                Err(cause) => {
                    mirror.set_current(false);
                    self.update_participant(mirror, |participant| {
                        participant.failure.get_or_insert(MirrorCondition::Unwritable { cause: cause.to_string() });
                    });
                }
            }
        }
        answers
    }

    fn update_participant(&self, mirror: &Arc<Mirror>, update: impl FnOnce(&mut Participant)) {
        let mut participants = self.participants.lock();
        if let Some(participant) = participants.iter_mut().find(|participant| Arc::ptr_eq(&participant.mirror, mirror))
        {
            update(participant);
        }
    }

    fn has_quorum(&self) -> bool {
        self.healthy().len() >= self.quorum
    }

    fn require_quorum(&self) -> Result<()> {
        if self.has_quorum() { Ok(()) } else { Err(Error::NoQuorum { problems: self.problems() }) }
    }
}
