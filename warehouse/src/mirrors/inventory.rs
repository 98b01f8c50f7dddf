//! The files that a head needs: what scrub checks, sync copies and gc keeps.

use std::collections::{BTreeSet, HashMap};

use super::Mirrors;
use crate::catalog::squares::{self, SegmentEntry};
use crate::catalog::tree::CatalogNode;
use crate::format::commit::{Commit, CommitContents};
use crate::format::file::{FileId, FileRole};
use crate::format::from_json;
use crate::format::head::Head;
use crate::{CommitId, Digest, Error, Result};

#[derive(Default)]
pub struct Inventory {
    pub files: BTreeSet<FileId>,
    /// Why some commit or catalog file could not be read. What it names is then missing from `files`.
    first_error: Option<Error>,
}

impl Inventory {
    /// The whole log, the latest contents and settings, and the contents that undo can still go back to.
    pub fn of(mirrors: &Mirrors, head: &Head) -> Self {
        let mut inventory = Self::default();
        let undo_targets = inventory.add_log(mirrors, head.commit);
        let mut id = head.commit;
        loop {
            match mirrors.commit(id) {
                Ok(commit) if id == head.commit => inventory.add_commit(mirrors, &commit),
                Ok(commit) => inventory.add_contents(mirrors, &commit.contents),
                Err(error) => inventory.record_error(error),
            }
            match undo_targets.get(&id) {
                // Going back to a commit undoes the change after it.
                Some(&target) if target.number + 1 >= head.undo_floor => id = target,
                _ => return inventory,
            }
        }
    }

    pub fn is_complete(&self) -> bool {
        self.first_error.is_none()
    }

    /// Fails unless it is complete.
    pub fn complete(self) -> Result<Self> {
        match self.first_error {
            Some(error) => Err(error),
            None => Ok(self),
        }
    }

    /// Adds all that a reader of this commit needs, apart from the commit's own file.
    pub fn add_commit(&mut self, mirrors: &Mirrors, commit: &Commit) {
        self.files.extend(commit.settings.values().map(|&digest| FileRole::Attachment.file(digest)));
        self.add_contents(mirrors, &commit.contents);
    }

    fn record_error(&mut self, error: Error) {
        self.first_error.get_or_insert(error);
    }

    /// Adds every commit's file and edits. Returns, for each commit, the one that an undo would go back to.
    fn add_log(&mut self, mirrors: &Mirrors, latest: CommitId) -> HashMap<CommitId, CommitId> {
        self.files.extend(latest.file());
        let mut undo_targets = HashMap::new();
        for step in mirrors.history(latest) {
            match step {
                Ok((id, commit)) => {
                    self.files.extend(commit.parent.file());
                    self.files.extend(commit.edits.map(|digest| FileRole::Edits.file(digest)));
                    if let Some(target) = commit.undo_to {
                        undo_targets.insert(id, target);
                    }
                }
                Err(error) => self.record_error(error),
            }
        }
        undo_targets
    }

    fn add_contents(&mut self, mirrors: &Mirrors, contents: &CommitContents) {
        self.files.extend(contents.attachments.values().map(|&digest| FileRole::Attachment.file(digest)));
        let mut unvisited = Vec::from_iter(contents.catalog);
        while let Some(digest) = unvisited.pop() {
            // Catalogs share most of their files, and each is read once.
            if !self.files.insert(FileRole::Catalog.file(digest)) {
                continue;
            }
            match self.add_node(mirrors, digest) {
                Ok(children) => unvisited.extend(children),
                Err(error) => self.record_error(error),
            }
        }
    }

    /// Adds the segments that a leaf names, or returns a branch's children.
    fn add_node(&mut self, mirrors: &Mirrors, digest: Digest) -> Result<Vec<Digest>> {
        // Going through the cache of nodes would hide a lost file, and push out the nodes that readers need.
        match mirrors.read_node(digest)? {
            CatalogNode::Branch(children) => Ok(children.into_iter().map(|child| child.digest).collect()),
            CatalogNode::Leaf(entries) => {
                for entry in entries.iter().filter(|entry| entry.key.starts_with(squares::PREFIX)) {
                    self.files.insert(from_json::<SegmentEntry>(&entry.key, &entry.json)?.file());
                }
                Ok(Vec::new())
            }
        }
    }
}
