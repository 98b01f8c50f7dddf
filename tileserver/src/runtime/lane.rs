//! The lanes in which blocking work waits, and which drawing goes to which.

use terra_mosaic::Work;

/// About 50 ms: several times an ordinary tile.
pub const MAX_SMALL_WORK: Work = Work { tiles: 250 };
/// About a second.
const MAX_MEDIUM_WORK: Work = Work { tiles: 5_000 };
/// About a minute, and twice what the largest map of the most layers takes over a county.
pub const MAX_WORK: Work = Work { tiles: 250_000 };

// However little there is to draw, a picture takes memory, and a lane's memory is its threads' pictures.
/// A 512-pixel tile, with a little to spare.
const MAX_SMALL_PIXELS: u64 = 300_000;
/// A picture of 2,048 pixels a side.
const MAX_MEDIUM_PIXELS: u64 = 4_200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Tiles, place names, and questions about one point.
    Small,
    /// Searches over many scenes, and documents that list every layer. Nothing is drawn here.
    Catalog,
    /// Screenfuls, and tiles that span many zones.
    Medium,
    /// Prints and downloads.
    Large,
}

impl Lane {
    pub const ALL: [Self; 4] = [Self::Small, Self::Catalog, Self::Medium, Self::Large];

    pub fn for_drawing(work: Work, pixels: u64) -> Self {
        if work <= MAX_SMALL_WORK && pixels <= MAX_SMALL_PIXELS {
            Self::Small
        } else if work <= MAX_MEDIUM_WORK && pixels <= MAX_MEDIUM_PIXELS {
            Self::Medium
        } else {
            Self::Large
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Catalog => "catalog",
            Self::Medium => "medium",
            Self::Large => "large",
        }
    }

    /// A little below the async workers, but not so far that a load on the same machine starves the lane.
    pub(super) fn niceness(self) -> i32 {
        match self {
            Self::Small => 1,
            Self::Catalog => 2,
            Self::Medium => 3,
            Self::Large => 5,
        }
    }
}
