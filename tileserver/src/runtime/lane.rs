//! The lanes in which blocking work waits.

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
