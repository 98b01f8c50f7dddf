//! One node of the catalog's tree, and its file: a SQLite table `catalog(key, value, child)`.

use std::fmt::Display;

use bytes::Bytes;

use crate::format::table::{self, NewRow, Value};
use crate::{Digest, Error, Result};

/// Its rows are in order of key.
pub enum CatalogNode {
    Leaf(Vec<LeafEntry>),
    Branch(Vec<ChildLink>),
}

pub struct LeafEntry {
    pub key: String,
    pub json: String,
}

#[derive(Clone)]
pub struct ChildLink {
    pub first_key: String,
    pub digest: Digest,
}

#[derive(Clone, Copy)]
pub enum NodeKind {
    Leaf,
    Branch,
}

/// A row that is about to be written.
pub struct NodeRow<'a> {
    pub key: &'a str,
    /// An entry's JSON in a leaf, or a child's hash in a branch.
    pub text: &'a str,
}

impl CatalogNode {
    pub fn decode(digest: Digest, file: &[u8]) -> Result<Self> {
        let malformed = |cause: &dyn Display| Error::malformed(format!("catalog file {digest}"), cause);
        let text = |bytes: &Bytes| String::from_utf8(bytes.to_vec()).map_err(|cause| malformed(&cause));
        let mut entries = Vec::new();
        let mut children = Vec::new();
        for row in table::read_all(file).map_err(|cause| malformed(&cause))? {
            match &row.columns[..] {
                [Some(key), Some(json), None] => entries.push(LeafEntry { key: text(key)?, json: text(json)? }),
                [Some(key), None, Some(child)] => {
                    children.push(ChildLink { first_key: text(key)?, digest: text(child)?.parse()? });
                }
                _ => return Err(malformed(&"a row is neither an entry nor a child")),
            }
        }
        Ok(if children.is_empty() { Self::Leaf(entries) } else { Self::Branch(children) })
    }
}

/// The file of a node. There must be no more rows than a table holds.
pub fn encode(kind: NodeKind, rows: &[NodeRow]) -> Bytes {
    let mut table_rows = Vec::with_capacity(rows.len());
    for (id, row) in (0..=u8::MAX).zip(rows) {
        let values = match kind {
            NodeKind::Leaf => vec![Value::Text(row.key), Value::Text(row.text), Value::Null],
            NodeKind::Branch => vec![Value::Text(row.key), Value::Null, Value::Text(row.text)],
        };
        table_rows.push(NewRow { id, values });
    }
    table::write("catalog", "key TEXT, value TEXT, child TEXT", &table_rows)
}

/// The index of the child that would hold `key`.
pub fn child_for(children: &[ChildLink], key: &str) -> usize {
    children.partition_point(|child| child.first_key.as_str() <= key).saturating_sub(1)
}
