//! A copy-on-write B-tree whose nodes are write-once files.
//!
//! A node names its children by their hashes, so the root vouches for every entry and for the absence of any other.
//! A change rewrites only the nodes above the keys that it touches, and the same edits always give the same files.

use std::sync::Arc;

use bytes::Bytes;
use serde::de::DeserializeOwned;

use super::Edits;
use crate::format::from_json;
use crate::format::table::{self, MAX_ROWS, Value};
use crate::{Digest, Error, Result};

const NODE_BYTES: usize = 64 << 10;

/// Entries in order of key. A branch has the first key of each child.
pub enum Node {
    Leaf(Vec<(String, String)>),
    Branch(Vec<(String, Digest)>),
}

impl Node {
    pub fn decode(digest: Digest, file: &[u8]) -> Result<Self> {
        let malformed = |cause: &dyn std::fmt::Display| Error::malformed(format!("catalog file {digest}"), cause);
        let text = |bytes: Bytes| String::from_utf8(bytes.to_vec()).map_err(|cause| malformed(&cause));
        let (mut entries, mut children) = (Vec::new(), Vec::new());
        for (_, row) in table::read_all(file).map_err(|cause| malformed(&cause))? {
            match row {
                [Some(key), Some(value), None] => entries.push((text(key)?, text(value)?)),
                [Some(key), None, Some(child)] => children.push((text(key)?, text(child)?.parse()?)),
                _ => return Err(malformed(&"a row is neither an entry nor a child")),
            }
        }
        Ok(if children.is_empty() { Self::Leaf(entries) } else { Self::Branch(children) })
    }
}

/// Where nodes come from.
pub trait Nodes {
    fn node(&self, digest: Digest) -> Result<Arc<Node>>;
}

#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub nodes: &'a dyn Nodes,
    pub root: Option<Digest>,
}

/// Stores a new node's file.
pub type Sink<'a> = &'a mut dyn FnMut(Bytes) -> Result<Digest>;

/// The index of the child that would hold `key`.
fn child_for(children: &[(String, Digest)], key: &str) -> usize {
    children.partition_point(|(first, _)| first.as_str() <= key).saturating_sub(1)
}

/// Finds a key's value, with the caller's own way of loading nodes and of failing to.
pub fn find<T, E>(
    root: Option<Digest>,
    key: &str,
    load: impl Fn(Digest) -> Result<Arc<Node>, E>,
    read: impl FnOnce(&str) -> T,
) -> Result<Option<T>, E> {
    let Some(mut digest) = root else { return Ok(None) };
    loop {
        match &*load(digest)? {
            Node::Branch(children) => digest = children[child_for(children, key)].1,
            Node::Leaf(entries) => {
                let found = entries.binary_search_by(|(other, _)| other.as_str().cmp(key));
                return Ok(found.ok().map(|index| read(&entries[index].1)));
            }
        }
    }
}

impl Tree<'_> {
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        find(self.root, key, |digest| self.nodes.node(digest), |json| from_json(key, json))?.transpose()
    }

    /// Visits the entries from `start` on, for as long as `visit` returns true.
    pub fn scan(&self, start: &str, mut visit: impl FnMut(&str, &str) -> Result<bool>) -> Result<()> {
        self.root.map_or(Ok(()), |root| self.scan_node(root, start, &mut visit).map(drop))
    }

    /// Visits the entries whose keys start with `prefix`.
    pub fn each(&self, prefix: &str, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        self.scan(prefix, |key, json| if key.starts_with(prefix) { visit(key, json).map(|()| true) } else { Ok(false) })
    }

    fn scan_node(
        &self,
        digest: Digest,
        start: &str,
        visit: &mut dyn FnMut(&str, &str) -> Result<bool>,
    ) -> Result<bool> {
        match &*self.nodes.node(digest)? {
            Node::Branch(children) => {
                for (_, child) in &children[child_for(children, start)..] {
                    if !self.scan_node(*child, start, visit)? {
                        return Ok(false);
                    }
                }
            }
            Node::Leaf(entries) => {
                for (key, json) in &entries[entries.partition_point(|(key, _)| key.as_str() < start)..] {
                    if !visit(key, json)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    /// Writes the nodes of the edited tree, and returns its root.
    pub fn apply(&self, edits: &Edits, sink: Sink) -> Result<Option<Digest>> {
        let edits: Vec<_> = edits.iter().map(|(key, value)| (key.as_str(), value.as_deref())).collect();
        let mut level = match self.root {
            Some(root) => self.apply_to(root, &edits, sink)?,
            None => write_leaves(&[], &edits, sink)?,
        };
        while level.len() > 1 {
            level = write_branches(&level, sink)?;
        }
        Ok(level.pop().map(|(_, root)| root))
    }

    /// The nodes that take the place of one.
    fn apply_to(
        &self,
        digest: Digest,
        mut edits: &[(&str, Option<&str>)],
        sink: Sink,
    ) -> Result<Vec<(String, Digest)>> {
        match &*self.nodes.node(digest)? {
            Node::Leaf(entries) => write_leaves(entries, edits, sink),
            Node::Branch(children) => {
                let mut updated = Vec::new();
                for (index, child) in children.iter().enumerate() {
                    let own = |(next, _): &(String, _)| edits.partition_point(|(key, _)| *key < next.as_str());
                    let own_edits;
                    (own_edits, edits) = edits.split_at(children.get(index + 1).map_or(edits.len(), own));
                    match own_edits {
                        [] => updated.push(child.clone()),
                        _ => updated.extend(self.apply_to(child.1, own_edits, sink)?),
                    }
                }
                if updated.len() <= 1 { Ok(updated) } else { write_branches(&updated, sink) }
            }
        }
    }
}

fn write_leaves(old: &[(String, String)], edits: &[(&str, Option<&str>)], sink: Sink) -> Result<Vec<(String, Digest)>> {
    let is_edited = |key: &str| edits.binary_search_by_key(&key, |edit| edit.0).is_ok();
    let kept = old.iter().map(|(key, json)| (key.as_str(), json.as_str())).filter(|(key, _)| !is_edited(key));
    let mut entries: Vec<_> = kept.chain(edits.iter().filter_map(|&(key, json)| Some((key, json?)))).collect();
    entries.sort_by_key(|entry| entry.0);
    write_nodes(&entries, |json| [Value::Text(json), Value::Null], sink)
}

fn write_branches(children: &[(String, Digest)], sink: Sink) -> Result<Vec<(String, Digest)>> {
    let names: Vec<_> = children.iter().map(|(_, digest)| digest.to_string()).collect();
    let entries: Vec<_> = children.iter().zip(&names).map(|((key, _), name)| (key.as_str(), name.as_str())).collect();
    write_nodes(&entries, |name| [Value::Null, Value::Text(name)], sink)
}

/// Spreads entries evenly over as few nodes as will hold them.
fn write_nodes(
    mut entries: &[(&str, &str)],
    columns: impl Fn(&str) -> [Value<'_>; 2],
    sink: Sink,
) -> Result<Vec<(String, Digest)>> {
    // No entry weighs less than its share of a node's rows.
    let weight = |(key, value): &(&str, &str)| (key.len() + value.len()).max(NODE_BYTES / MAX_ROWS);
    let total: usize = entries.iter().map(weight).sum();
    let target = total.div_ceil(total.div_ceil(NODE_BYTES).max(1));
    let mut nodes = Vec::new();
    while let Some((first, _)) = entries.first() {
        let mut filled = 0;
        let count = entries.iter().take_while(|entry| {
            let has_room = filled < target;
            filled += weight(entry);
            has_room
        });
        let own;
        (own, entries) = entries.split_at(count.count());
        let rows = own.iter().zip(0..=u8::MAX).map(|((key, value), rowid)| {
            let [value, child] = columns(value);
            (rowid, [Value::Text(key), value, child])
        });
        let file = table::write("catalog", "key TEXT, value TEXT, child TEXT", &rows.collect::<Vec<_>>());
        nodes.push((first.to_string(), sink(file)?));
    }
    Ok(nodes)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::{BTreeMap, HashMap};

    use super::*;

    #[derive(Default)]
    struct Memory(RefCell<HashMap<Digest, Arc<Node>>>);

    impl Nodes for Memory {
        fn node(&self, digest: Digest) -> Result<Arc<Node>> {
            Ok(self.0.borrow()[&digest].clone())
        }
    }

    impl Memory {
        /// The new root, and how many files were written.
        fn apply(&self, root: Option<Digest>, edits: &Edits) -> (Option<Digest>, usize) {
            let mut written = 0;
            let root = Tree { nodes: self, root }.apply(edits, &mut |file| {
                let digest = Digest::of(&file);
                written += 1;
                self.0.borrow_mut().insert(digest, Arc::new(Node::decode(digest, &file)?));
                Ok(digest)
            });
            (root.unwrap(), written)
        }
    }

    #[test]
    fn behaves_as_an_ordered_map_and_keeps_every_earlier_version() {
        let (mut rng, memory) = (fastrand::Rng::with_seed(3), Memory::default());
        let (mut root, mut model, mut versions) = (None, BTreeMap::new(), Vec::new());
        for round in 0..40 {
            let mut edits = Edits::new();
            for _ in 0..rng.usize(1..600) {
                let length = if rng.u8(..) == 0 { 100_000 } else { rng.usize(..400) };
                let value = rng.bool().then(|| format!("\"{round}{}\"", "x".repeat(length)));
                edits.insert(format!("{:x}", rng.u16(..4000)), value);
            }
            if round % 10 == 9 {
                edits.extend(model.keys().skip(rng.usize(..3)).cloned().map(|key| (key, None)));
            }
            root = memory.apply(root, &edits).0;
            for (key, value) in edits {
                match value {
                    Some(value) => model.insert(key, value),
                    None => model.remove(&key),
                };
            }
            versions.push((root, model.clone()));
        }
        for (root, model) in versions {
            let (tree, start) = (Tree { nodes: &memory, root }, format!("{:x}", rng.u8(..)));
            let mut seen = Vec::new();
            let visit = |key: &str, value: &str| {
                seen.push((key.to_owned(), value.to_owned()));
                Ok(true)
            };
            tree.scan(&start, visit).unwrap();
            assert!(seen.iter().map(|(key, value)| (key, value)).eq(model.range(start..)));
            for key in (0..4000).step_by(7).map(|key| format!("{key:x}")) {
                let expected = model.get(&key).map(|json| json.trim_matches('"'));
                assert_eq!(tree.get::<String>(&key).unwrap().as_deref(), expected);
            }
        }
    }

    #[test]
    fn one_edit_of_a_hundred_thousand_entries_writes_one_file_per_level() {
        let memory = Memory::default();
        let (root, _) = memory.apply(None, &(0..100_000).map(|key| (key.to_string(), Some("0".into()))).collect());
        assert_eq!(memory.apply(root, &Edits::from([("5000".into(), Some("1".into()))])).1, 3);
    }
}
