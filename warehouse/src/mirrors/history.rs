//! Reading commits, and following them back through their parents.

use super::Mirrors;
use crate::format::commit::Commit;
use crate::format::file::FileRole;
use crate::format::from_json;
use crate::{CommitId, Result};

impl Mirrors {
    pub fn commit(&self, id: CommitId) -> Result<Commit> {
        let Some(file) = id.file() else { return Ok(Commit::empty()) };
        from_json(file.name(), self.read(file)?)
    }

    /// The commit `latest` and those before it, newest first. It ends after an error.
    pub fn history(&self, latest: CommitId) -> impl Iterator<Item = Result<(CommitId, Commit)>> {
        let mut next = Some(latest);
        std::iter::from_fn(move || {
            let id = next.take()?;
            if id.number == 0 {
                return None;
            }
            match self.commit(id) {
                Ok(commit) => {
                    next = Some(commit.parent);
                    Some(Ok((id, commit)))
                }
                Err(error) => Some(Err(error)),
            }
        })
    }

    /// Whether `earlier` is `later` or comes before it in its history.
    pub fn leads_to(&self, earlier: CommitId, mut later: CommitId) -> Result<bool> {
        while later.number > earlier.number {
            later = self.parent_of(later)?;
        }
        Ok(later == earlier)
    }

    /// `id` must not be commit 0.
    pub fn parent_of(&self, id: CommitId) -> Result<CommitId> {
        if let Some(&parent) = self.parents.lock().get(&id) {
            return Ok(parent);
        }
        let file = FileRole::Commit.file(id.digest);
        // It may not be in the log, and so must not be copied to the mirrors that lack it.
        let commit: Commit = from_json(file.name(), self.peek(file)?)?;
        self.parents.lock().insert(id, commit.parent);
        Ok(commit.parent)
    }
}
