//! Piecing a lost segment together from other versions of its square.
//!
//! A load rewrites a whole segment to change a few of its tiles. So a tile that is damaged in every copy is often
//! intact in the segment before, which undo or a backup has kept. The file's hash tells whether the pieces are right.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use bytes::Bytes;

use crate::catalog::squares::SegmentEntry;
use crate::catalog::tree::Catalog;
use crate::format::file::{FileId, FileRole};
use crate::format::head::Head;
use crate::format::segment;
use crate::mirrors::Mirrors;
use crate::mirrors::inventory::retained_commits;
use crate::{Digest, Tile};

/// Each version that is tried is a segment read from every mirror.
const MAX_VERSIONS_TRIED: usize = 32;

/// The warehouses to take pieces from.
pub struct Salvage<'a> {
    donors: Vec<Donor<'a>>,
}

struct Donor<'a> {
    mirrors: &'a Mirrors,
    head: &'a Head,
    /// The root of each catalog that it keeps, newest first.
    roots: OnceCell<Vec<Digest>>,
}

impl Donor<'_> {
    /// The segments that it keeps of one square, newest first.
    fn versions(&self, square_key: &str) -> Vec<SegmentEntry> {
        let roots = self.roots.get_or_init(|| {
            let commits = retained_commits(self.mirrors, self.head).flatten();
            commits.filter_map(|commit| commit.contents.catalog).collect()
        });
        let mut versions = Vec::new();
        for &root in roots {
            if let Ok(Some(entry)) = (Catalog { nodes: self.mirrors, root: Some(root) }).get(square_key)
                && !versions.contains(&entry)
            {
                versions.push(entry);
            }
        }
        versions
    }
}

impl<'a> Salvage<'a> {
    pub fn among(warehouses: impl IntoIterator<Item = (&'a Mirrors, &'a Head)>) -> Self {
        let donors = warehouses.into_iter().map(|(mirrors, head)| Donor { mirrors, head, roots: OnceCell::new() });
        Self { donors: donors.collect() }
    }

    /// The original of a file, if all that the warehouses hold adds up to it.
    pub fn original(&self, file: FileId) -> Option<Bytes> {
        let copies: Vec<_> = self.donors.iter().flat_map(|donor| donor.mirrors.copies(file)).collect();
        if let Some(original) = crate::mirrors::repair::recover(file, &copies) {
            return Some(original);
        }
        if file.role != FileRole::Segment {
            return None;
        }
        segment::stated_keys(&copies).into_iter().find_map(|key| self.complete_segment(file, key, &copies))
    }

    fn complete_segment(&self, file: FileId, square_key: &str, copies: &[Bytes]) -> Option<Bytes> {
        let mut versions = Vec::new();
        for donor in &self.donors {
            versions.extend(donor.versions(square_key).into_iter().map(|entry| (donor, entry)));
        }
        let slots = versions.iter().find(|(_, entry)| entry.file() == file)?.1.tiles;
        versions.retain(|(_, entry)| entry.file() != file);

        let mut known = segment::surviving_tiles(square_key, copies);
        for (donor, entry) in versions.into_iter().take(MAX_VERSIONS_TRIED) {
            let mut guess = segment::surviving_tiles(square_key, &donor.mirrors.copies(entry.file()));
            guess.retain(|&slot, _| slots.contains(slot) && !known.contains_key(&slot));
            known.extend(confirmed_tiles(square_key, &guess, copies));
            guess.extend(known.clone());
            let bytes = segment::write(square_key, &guess);
            if Digest::of(&bytes) == file.digest {
                return Some(bytes);
            }
        }
        None
    }
}

/// Those of `tiles` whose hash a damaged copy still holds.
fn confirmed_tiles(square_key: &str, tiles: &BTreeMap<u8, Tile>, copies: &[Bytes]) -> BTreeMap<u8, Tile> {
    let mut confirmed = tiles.clone();
    confirmed.retain(|&slot, tile| copies.iter().any(|copy| segment::states_hash_of(copy, square_key, slot, tile)));
    confirmed
}
