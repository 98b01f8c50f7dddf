//! Segments that are written but in no commit, and can be taken into a change without being read.

use terra_grid::{Layer, Square, TileKey};

use super::Change;
use super::staged::StagedSquares;
use crate::catalog::squares::SegmentEntry;
use crate::format::file::FileId;
use crate::{Result, Tile};

/// What some change made of one square.
pub struct StagedSegment {
    pub layer: Layer,
    pub square: Square,
    /// `None` if it emptied the square.
    entry: Option<SegmentEntry>,
}

impl StagedSegment {
    pub(super) fn all(squares: StagedSquares) -> Vec<Self> {
        squares.into_iter().map(|((layer, square), entry)| Self { layer, square, entry }).collect()
    }

    pub(super) fn file(&self) -> Option<FileId> {
        self.entry.as_ref().map(SegmentEntry::file)
    }
}

impl Change {
    /// Takes out every staged segment, which leaves each square as it is in the base.
    pub fn take_segments(&self) -> Vec<StagedSegment> {
        let mut staged = self.staged.lock();
        staged.overtaken.clear();
        staged.unsaved.clear();
        StagedSegment::all(std::mem::take(&mut staged.squares))
    }

    /// Stages a segment as it is.
    pub fn adopt_segment(&self, segment: &StagedSegment) {
        self.stage_square(&segment.layer, segment.square, segment.entry);
    }

    pub fn read_segment(&self, segment: &StagedSegment) -> Result<Vec<(TileKey, Tile)>> {
        self.read_entry(segment.square, segment.entry)
    }
}
