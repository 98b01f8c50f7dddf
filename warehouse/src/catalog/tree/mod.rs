//! The catalog's storage: a copy-on-write B-tree whose nodes are write-once files.
//!
//! A node names its children by their hashes, so the root vouches for every entry and for the absence of any other.
//! A change rewrites only the nodes above the keys that it touches, and the same edits always give the same files.

mod edit;
mod node;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use self::edit::Edits;
pub use self::node::CatalogNode;
use self::node::child_for;
use crate::format::from_json;
use crate::{Digest, Result};

/// Sorts after every hex digit, so a prefix with this added comes after each id under that prefix.
pub const AFTER_ANY_ID: &str = "~";

/// Where nodes come from.
pub trait NodeStore {
    fn node(&self, digest: Digest) -> Result<Arc<CatalogNode>>;
}

/// One version of the catalog.
#[derive(Clone, Copy)]
pub struct Catalog<'a> {
    pub nodes: &'a dyn NodeStore,
    /// `None` if it is empty.
    pub root: Option<Digest>,
}

/// Is given each entry's key and JSON, and says whether to go on.
type Visitor<'a> = &'a mut dyn FnMut(&str, &str) -> Result<ControlFlow<()>>;

/// Finds a key and passes its JSON to `parse`. `load` is the caller's own way of loading nodes, and of failing to.
pub fn find<T, E>(
    root: Option<Digest>,
    key: &str,
    load: impl Fn(Digest) -> Result<Arc<CatalogNode>, E>,
    parse: impl FnOnce(&str) -> T,
) -> Result<Option<T>, E> {
    let Some(mut digest) = root else { return Ok(None) };
    loop {
        match &*load(digest)? {
            CatalogNode::Branch(children) => digest = children[child_for(children, key)].digest,
            CatalogNode::Leaf(entries) => {
                let Ok(index) = entries.binary_search_by(|entry| entry.key.as_str().cmp(key)) else { return Ok(None) };
                return Ok(Some(parse(&entries[index].json)));
            }
        }
    }
}

impl Catalog<'_> {
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let parsed = find(self.root, key, |digest| self.nodes.node(digest), |json| from_json(key, json))?;
        parsed.transpose()
    }

    /// Visits the key and JSON of each entry from `start` on, until `visit` breaks off.
    pub fn scan(&self, start: &str, mut visit: impl FnMut(&str, &str) -> Result<ControlFlow<()>>) -> Result<()> {
        let Some(root) = self.root else { return Ok(()) };
        self.scan_node(root, start, &mut visit).map(drop)
    }

    /// Visits the key and JSON of each entry whose key starts with `prefix`.
    pub fn each(&self, prefix: &str, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        self.scan(prefix, |key, json| {
            if !key.starts_with(prefix) {
                return Ok(ControlFlow::Break(()));
            }
            visit(key, json)?;
            Ok(ControlFlow::Continue(()))
        })
    }

    fn scan_node(&self, digest: Digest, start: &str, visit: Visitor) -> Result<ControlFlow<()>> {
        match &*self.nodes.node(digest)? {
            CatalogNode::Branch(children) => {
                for child in &children[child_for(children, start)..] {
                    if self.scan_node(child.digest, start, visit)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            CatalogNode::Leaf(entries) => {
                let first = entries.partition_point(|entry| entry.key.as_str() < start);
                for entry in &entries[first..] {
                    if visit(&entry.key, &entry.json)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
