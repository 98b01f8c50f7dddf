//! Writing the next version of the catalog.
//!
//! The edits are handed down the tree to the leaves that they fall in. Each such leaf is replaced by as many leaves as
//! its entries now need, which may be none, and each branch above it is then replaced in the same way.
//!
//! A lost node is remade by replaying the stored edits, so how entries are split among nodes is part of the format.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::Catalog;
use super::node::{self, CatalogNode, ChildLink, LeafEntry, NodeKind, NodeRow};
use crate::format::table::MAX_ROWS;
use crate::{Digest, Result};

/// A node takes no further row once it holds this much.
const NODE_BYTES: usize = 64 << 10;
/// A smaller row counts as this large, so that no node gets more rows than a table holds.
const MIN_ROW_BYTES: usize = NODE_BYTES / MAX_ROWS;

/// New JSON by key, with `None` for a key to remove.
pub type Edits = BTreeMap<String, Option<String>>;

/// Stores a new node's file, and returns its hash.
type StoreNode<'a> = &'a mut dyn FnMut(Bytes) -> Result<Digest>;

/// One of the [`Edits`], in a list that can be split among a branch's children.
struct KeyEdit<'a> {
    key: &'a str,
    json: Option<&'a str>,
}

impl Catalog<'_> {
    /// Writes the nodes of the edited tree, and returns its root.
    pub fn apply(&self, edits: &Edits, store: StoreNode) -> Result<Option<Digest>> {
        let edits: Vec<_> = edits.iter().map(|(key, json)| KeyEdit { key, json: json.as_deref() }).collect();
        let mut top_level = match self.root {
            Some(root) => self.replace_node(root, &edits, store)?,
            None => write_leaves(&[], &edits, store)?,
        };
        while top_level.len() > 1 {
            top_level = write_branches(&top_level, store)?;
        }
        Ok(top_level.pop().map(|root| root.digest))
    }

    /// The nodes that take the place of one.
    fn replace_node(&self, digest: Digest, edits: &[KeyEdit], store: StoreNode) -> Result<Vec<ChildLink>> {
        match &*self.nodes.node(digest)? {
            CatalogNode::Leaf(entries) => write_leaves(entries, edits, store),
            CatalogNode::Branch(children) => self.replace_branch(children, edits, store),
        }
    }

    fn replace_branch(
        &self,
        children: &[ChildLink],
        mut edits: &[KeyEdit],
        store: StoreNode,
    ) -> Result<Vec<ChildLink>> {
        let mut new_children = Vec::new();
        for (index, child) in children.iter().enumerate() {
            let count = match children.get(index + 1) {
                Some(next) => edits.partition_point(|edit| edit.key < next.first_key.as_str()),
                None => edits.len(),
            };
            if count == 0 {
                new_children.push(child.clone());
            } else {
                new_children.extend(self.replace_node(child.digest, &edits[..count], store)?);
            }
            edits = &edits[count..];
        }
        // A lone child needs no branch above it.
        if new_children.len() <= 1 {
            return Ok(new_children);
        }
        write_branches(&new_children, store)
    }
}

fn write_leaves(old: &[LeafEntry], edits: &[KeyEdit], store: StoreNode) -> Result<Vec<ChildLink>> {
    let mut rows = Vec::new();
    for entry in old {
        let is_edited = edits.binary_search_by_key(&entry.key.as_str(), |edit| edit.key).is_ok();
        if !is_edited {
            rows.push(NodeRow { key: &entry.key, text: &entry.json });
        }
    }
    for edit in edits {
        if let Some(json) = edit.json {
            rows.push(NodeRow { key: edit.key, text: json });
        }
    }
    rows.sort_by_key(|row| row.key);
    write_nodes(NodeKind::Leaf, &rows, store)
}

fn write_branches(children: &[ChildLink], store: StoreNode) -> Result<Vec<ChildLink>> {
    let hashes: Vec<_> = children.iter().map(|child| child.digest.to_string()).collect();
    let rows: Vec<_> =
        children.iter().zip(&hashes).map(|(child, text)| NodeRow { key: &child.first_key, text }).collect();
    write_nodes(NodeKind::Branch, &rows, store)
}

fn counted_bytes(row: &NodeRow) -> usize {
    (row.key.len() + row.text.len()).max(MIN_ROW_BYTES)
}

/// Spreads rows evenly over as few nodes as will hold them.
fn write_nodes(kind: NodeKind, mut rows: &[NodeRow], store: StoreNode) -> Result<Vec<ChildLink>> {
    let total_bytes: usize = rows.iter().map(counted_bytes).sum();
    let node_count = total_bytes.div_ceil(NODE_BYTES).max(1);
    let target_bytes = total_bytes.div_ceil(node_count);
    let mut nodes = Vec::new();
    while let Some(first) = rows.first() {
        let mut count = 0;
        let mut bytes = 0;
        while count < rows.len() && bytes < target_bytes {
            bytes += counted_bytes(&rows[count]);
            count += 1;
        }
        let digest = store(node::encode(kind, &rows[..count]))?;
        nodes.push(ChildLink { first_key: first.key.to_owned(), digest });
        rows = &rows[count..];
    }
    Ok(nodes)
}
