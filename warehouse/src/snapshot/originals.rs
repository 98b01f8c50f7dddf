//! Reading the files of an original, a checked piece at a time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::Snapshot;
use crate::catalog::originals;
use crate::catalog::tree::Catalog;
use crate::format::file::FileRole;
use crate::mirrors::Mirrors;
use crate::original::{OriginalFile, OriginalTotals, PIECE_BYTES, Pieces};
use crate::{Digest, Error, Result};

/// The kept files of one commit. Only a snapshot or a change keeps gc from their pieces, so use it while one lives.
#[derive(Clone)]
pub struct OriginalStore {
    mirrors: Arc<Mirrors>,
    /// The root of the catalog that lists their pieces.
    catalog: Option<Digest>,
}

/// One kept file. Its calls block.
pub struct OriginalReader {
    store: OriginalStore,
    hash: String,
    size: u64,
    pieces: OnceLock<Pieces>,
}

impl OriginalStore {
    /// For a file of one of the commit's scenes. It reads nothing yet.
    pub fn reader(&self, file: &OriginalFile) -> OriginalReader {
        OriginalReader { store: self.clone(), hash: file.hash.clone(), size: file.size, pieces: OnceLock::new() }
    }
}

impl Snapshot {
    pub fn original_store(&self) -> OriginalStore {
        OriginalStore { mirrors: self.mirrors.clone(), catalog: self.commit.contents.catalog }
    }

    /// Whether any scene keeps a file with this content. One that is limited to some projects never tells.
    pub fn keeps_content(&self, hash: &str) -> Result<bool> {
        Ok(!self.is_limited() && originals::pieces(self.catalog(), hash)?.is_some())
    }

    pub fn original_totals(&self) -> OriginalTotals {
        self.original_totals
    }
}

impl OriginalReader {
    pub fn size(&self) -> u64 {
        self.size
    }

    /// As much of the start of a range as lies in one piece. The range must be within the file, and not empty.
    pub fn read_start_of(&self, range: Range<u64>) -> Result<Bytes> {
        let number = range.start / PIECE_BYTES;
        let piece_start = number * PIECE_BYTES;
        let piece_bytes = PIECE_BYTES.min(self.size.saturating_sub(piece_start));
        let from = (range.start - piece_start) as usize;
        let to = (range.end - piece_start).min(piece_bytes) as usize;
        let digest = self.pieces()?.pieces.get(number as usize).filter(|_| from < to);
        let digest = *digest.ok_or_else(|| Error::invalid(range.start, "a place within the original"))?;

        // Whoever reads a part of a piece will soon want another. Whole pieces would only push those out of the cache.
        let piece = if (to - from) as u64 == piece_bytes {
            self.store.mirrors.read(FileRole::Original.file(digest))?
        } else {
            self.store.mirrors.cached_piece(digest)?
        };
        if piece.len() as u64 != piece_bytes {
            return Err(Error::malformed(format!("piece {digest}"), "it has another length than the catalog gives"));
        }
        Ok(piece.slice(from..to))
    }

    /// Fills all of `out`.
    pub fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let end = offset + out.len() as u64;
        let mut filled = 0;
        while filled < out.len() {
            let bytes = self.read_start_of(offset + filled as u64..end)?;
            out[filled..][..bytes.len()].copy_from_slice(&bytes);
            filled += bytes.len();
        }
        Ok(())
    }

    fn pieces(&self) -> Result<&Pieces> {
        if let Some(pieces) = self.pieces.get() {
            return Ok(pieces);
        }
        let catalog = Catalog { nodes: &*self.store.mirrors, root: self.store.catalog };
        let listed = originals::pieces(catalog, &self.hash)?;
        let listed = listed.ok_or_else(|| Error::malformed(format!("original {}", self.hash), "it has no pieces"))?;
        Ok(self.pieces.get_or_init(|| listed))
    }
}
