//! Rebuilding the catalog from the commits, for when some file of it is gone from every mirror.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;

use super::inventory::Inventory;
use crate::catalog::tree::{Node, Nodes, Tree};
use crate::format::file::Role;
use crate::format::from_json;
use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::{Digest, Error, Result};

/// Catalog files, remade in memory.
#[derive(Default)]
struct Remade(RefCell<HashMap<Digest, Bytes>>);

impl Nodes for Remade {
    fn node(&self, digest: Digest) -> Result<Arc<Node>> {
        let files = self.0.borrow();
        let file =
            files.get(&digest).ok_or_else(|| Error::malformed("the log", "its edits do not give its catalog"))?;
        Node::decode(digest, file).map(Arc::new)
    }
}

/// The same edits give the same files, so replaying the log remakes every catalog file that there has ever been.
fn remake(mirrors: &Mirrors, head: &Head) -> Result<HashMap<Digest, Bytes>> {
    let steps = mirrors.history(head.commit).map(|commit| commit.map(|(_, one)| (one.edits, one.contents.catalog)));
    let (remade, mut root) = (Remade::default(), None);
    for (edits, catalog) in steps.collect::<Result<Vec<_>>>()?.into_iter().rev() {
        if let Some(edits) = edits.map(|digest| Role::Edits.file(digest)) {
            Tree { nodes: &remade, root }.apply(&from_json(edits.name(), mirrors.read(edits)?)?, &mut |file| {
                let digest = Digest::of(&file);
                remade.0.borrow_mut().insert(digest, file);
                Ok(digest)
            })?;
        }
        root = catalog;
    }
    Ok(remade.0.into_inner())
}

/// Puts back what it can of the catalog files that `head` needs. Whoever reads them next finds out what is still lost.
pub fn restore_catalog(mirrors: &Mirrors, head: &Head) {
    let mut inventory = Inventory::of(mirrors, head);
    if inventory.gap.is_none() {
        return;
    }
    let Ok(mut remade) = remake(mirrors, head).inspect_err(|error| tracing::warn!("cannot replay the log: {error}"))
    else {
        return;
    };
    // Each round uncovers the level below the last.
    loop {
        let catalog = inventory.files.iter().filter(|file| file.role == Role::Catalog);
        let spares = catalog.filter_map(|&file| Some((file, remade.remove(&file.digest)?)));
        if spares.map(|(file, spare)| mirrors.repair(file, Some(spare)).rewritten.len()).sum::<usize>() == 0 {
            return;
        }
        inventory = Inventory::of(mirrors, head);
    }
}
