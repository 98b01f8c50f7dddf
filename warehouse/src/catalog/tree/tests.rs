//! The tree against the standard library's ordered map.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;

use super::*;

#[derive(Default)]
struct NodesInMemory(RefCell<HashMap<Digest, Arc<CatalogNode>>>);

impl NodeStore for NodesInMemory {
    fn node(&self, digest: Digest) -> Result<Arc<CatalogNode>> {
        Ok(self.0.borrow()[&digest].clone())
    }
}

impl NodesInMemory {
    /// Returns the new root.
    fn apply(&self, root: Option<Digest>, edits: &Edits) -> Option<Digest> {
        let mut store = |file: bytes::Bytes| {
            let digest = Digest::of(&file);
            self.0.borrow_mut().insert(digest, Arc::new(CatalogNode::decode(digest, &file)?));
            Ok(digest)
        };
        Catalog { nodes: self, root }.apply(edits, &mut store).unwrap()
    }
}

const KEYS: u16 = 4000;

/// Sets and removes keys. A few of the values are larger than a node.
fn random_edits(rng: &mut Rng, round: usize) -> Edits {
    let mut edits = Edits::new();
    for _ in 0..rng.usize(1..600) {
        let length = if rng.u8(..) == 0 { 100_000 } else { rng.usize(..400) };
        let json = if rng.bool() { Some(format!("\"{round}{}\"", "x".repeat(length))) } else { None };
        edits.insert(format!("{:x}", rng.u16(..KEYS)), json);
    }
    edits
}

fn assert_holds(catalog: Catalog, model: &BTreeMap<String, String>, scan_start: String) {
    let mut scanned = Vec::new();
    let visit = |key: &str, json: &str| {
        scanned.push((key.to_owned(), json.to_owned()));
        Ok(ControlFlow::Continue(()))
    };
    catalog.scan(&scan_start, visit).unwrap();
    assert!(scanned.iter().map(|(key, json)| (key, json)).eq(model.range(scan_start..)));
    for key in (0..KEYS).step_by(7).map(|key| format!("{key:x}")) {
        let expected = model.get(&key).map(|json| json.trim_matches('"'));
        assert_eq!(catalog.get::<String>(&key).unwrap().as_deref(), expected);
    }
}

#[test]
fn behaves_as_an_ordered_map_and_keeps_every_earlier_version() {
    let mut rng = Rng::with_seed(3);
    let nodes = NodesInMemory::default();
    let mut root = None;
    let mut model = BTreeMap::new();
    let mut versions = Vec::new();
    for round in 0..40 {
        let mut edits = random_edits(&mut rng, round);
        if round % 10 == 9 {
            let nearly_all = model.keys().skip(rng.usize(..3)).cloned();
            edits.extend(nearly_all.map(|key| (key, None)));
        }
        root = nodes.apply(root, &edits);
        for (key, json) in edits {
            match json {
                Some(json) => model.insert(key, json),
                None => model.remove(&key),
            };
        }
        versions.push((root, model.clone()));
    }
    for (root, model) in versions {
        assert_holds(Catalog { nodes: &nodes, root }, &model, format!("{:x}", rng.u8(..)));
    }
}

#[test]
fn one_edit_of_a_hundred_thousand_entries_writes_one_file_per_level() {
    let nodes = NodesInMemory::default();
    let root = nodes.apply(None, &(0..100_000).map(|key| (key.to_string(), Some("0".into()))).collect());
    // The hash that the first release gives. Replaying its edits must go on giving the same files.
    assert_eq!(root.unwrap().to_string(), "ece09e3f78e76b1300ad57c9963e5c8b");

    let mut written = 0;
    let mut store = |file: bytes::Bytes| {
        written += 1;
        Ok(Digest::of(&file))
    };
    Catalog { nodes: &nodes, root }.apply(&Edits::from([("5000".into(), Some("1".into()))]), &mut store).unwrap();
    assert_eq!(written, 3);
}
