//! The two versions of WMS, and which one a request means.

use crate::request::Params;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    V1_1_1,
    V1_3_0,
}

impl Version {
    /// `None` if the request gives no hint.
    pub(super) fn of(params: &Params) -> Option<Self> {
        if let Some(asked) = params.get("VERSION").or(params.get("WMTVER")) {
            return Some(Self::negotiate(asked));
        }
        // With no version, the name under which the system comes says which axis order is meant.
        [Self::V1_1_1, Self::V1_3_0].into_iter().find(|version| params.get(version.crs_key()).is_some())
    }

    /// The newest version that is no newer than the one asked for, else the oldest.
    fn negotiate(asked: &str) -> Self {
        let numbers: Vec<u32> = asked.split('.').filter_map(|number| number.parse().ok()).collect();
        if numbers.as_slice() >= [1, 3].as_slice() { Self::V1_3_0 } else { Self::V1_1_1 }
    }

    /// Whichever of two spellings belongs to this version.
    pub(super) fn pick<T>(self, in_1_1_1: T, in_1_3_0: T) -> T {
        match self {
            Self::V1_1_1 => in_1_1_1,
            Self::V1_3_0 => in_1_3_0,
        }
    }

    /// Clients mix up the versions' names for a parameter, so the other's is taken too.
    pub(super) fn other(self) -> Self {
        self.pick(Self::V1_3_0, Self::V1_1_1)
    }

    pub(super) fn number(self) -> &'static str {
        self.pick("1.1.1", "1.3.0")
    }

    pub(super) fn crs_key(self) -> &'static str {
        self.pick("SRS", "CRS")
    }
}
