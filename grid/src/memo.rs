//! Answers that took a search of PROJ's database, kept because a delivery asks the same of it for every file.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Requests may name any number of systems, so a memo starts again when it holds this many answers.
const MAX_ANSWERS: usize = 1024;

pub struct Memo<Question, Answer>(Mutex<HashMap<Question, Answer>>);

impl<Question, Answer> Default for Memo<Question, Answer> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Question: Clone + Eq + Hash, Answer: Clone> Memo<Question, Answer> {
    /// `work_out` runs unlocked, so it may ask other questions, and two threads may both run it.
    pub fn get(&self, question: &Question, work_out: impl FnOnce() -> Answer) -> Answer {
        if let Some(answer) = self.answers().get(question) {
            return answer.clone();
        }
        let answer = work_out();
        let mut answers = self.answers();
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.insert(question.clone(), answer.clone());
        answer
    }

    fn answers(&self) -> MutexGuard<'_, HashMap<Question, Answer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
