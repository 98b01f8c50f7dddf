//! The files that a head needs: what scrub checks, sync copies and gc spares.

use std::collections::{BTreeSet, HashMap};

use crate::catalog::squares::{self, Entry};
use crate::catalog::tree::Node;
use crate::format::commit::Commit;
use crate::format::file::{FileId, Role};
use crate::format::from_json;
use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::{CommitId, Digest, Error, Result};

#[derive(Default)]
pub struct Inventory {
    pub files: BTreeSet<FileId>,
    /// Why some commit or catalog file could not be read. What it names is then missing from `files`.
    pub gap: Option<Error>,
}

impl Inventory {
    /// The whole log, the latest contents, and those that undo can still go back to.
    pub fn of(mirrors: &Mirrors, head: &Head) -> Self {
        let mut inventory = Self::default();
        inventory.files.extend(head.commit.file());
        let mut undo_to = HashMap::new();
        for commit in mirrors.history(head.commit) {
            if let Some((id, commit)) = inventory.note(commit) {
                inventory.files.extend(commit.parent.file());
                inventory.files.extend(commit.edits.map(|edits| Role::Edits.file(edits)));
                undo_to.insert(id, commit.undo_to);
            }
        }
        let earlier = |id: &CommitId| undo_to.get(id)?.filter(|parent| parent.number + 1 >= head.undo_floor);
        for id in std::iter::successors(Some(head.commit), earlier) {
            if let Some(commit) = inventory.note(mirrors.commit(id)) {
                inventory.add_contents(mirrors, &commit, id == head.commit);
            }
        }
        inventory
    }

    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| _ = self.gap.get_or_insert(error)).ok()
    }

    pub fn add_contents(&mut self, mirrors: &Mirrors, commit: &Commit, with_settings: bool) {
        let settings = commit.settings.values().filter(|_| with_settings);
        self.files.extend(commit.contents.attachments.values().chain(settings).map(|&one| Role::Attachment.file(one)));
        let mut unvisited = Vec::from_iter(commit.contents.catalog);
        while let Some(digest) = unvisited.pop() {
            // Catalogs share most of their files, and each is read once.
            if self.files.insert(Role::Catalog.file(digest)) {
                let children = self.add_node(mirrors, digest);
                unvisited.extend(self.note(children).unwrap_or_default());
            }
        }
    }

    /// Reads past the cache, which would hide a lost file and lose what readers need.
    fn add_node(&mut self, mirrors: &Mirrors, digest: Digest) -> Result<Vec<Digest>> {
        match Node::decode(digest, &mirrors.read(Role::Catalog.file(digest))?)? {
            Node::Branch(children) => Ok(children.into_iter().map(|(_, child)| child).collect()),
            Node::Leaf(entries) => {
                for (key, json) in entries.iter().filter(|(key, _)| key.starts_with(squares::PREFIX)) {
                    self.files.insert(Role::Segment.file(from_json::<Entry>(key, json)?.segment));
                }
                Ok(Vec::new())
            }
        }
    }
}
