//! The head: the one record in a mirror that changes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::arrivals::Arrivals;
use super::commit::CommitId;
use super::{FORMAT, sealed};
use crate::{Digest, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub format: u64,
    /// Tells this warehouse's mirrors from another's.
    pub warehouse: Digest,
    /// Rises when the warehouse goes on although no quorum of mirrors can say which commit is the latest.
    pub generation: u64,
    /// Rises each time that a writer finds the mirrors in disagreement.
    pub epoch: u64,
    /// Counts swaps.
    pub sequence: u64,
    /// The highest epoch that any writer has recorded on this mirror.
    pub promised: u64,
    pub commit: CommitId,
    /// Changes numbered below this cannot be undone, and undos numbered below it cannot be redone.
    pub undo_floor: u64,
    /// Counts runs of gc.
    pub collections: u64,
    #[serde(default, skip_serializing_if = "Arrivals::is_empty")]
    pub arrivals: Arrivals,
}

impl Head {
    pub fn first(warehouse: Digest) -> Self {
        Self {
            format: FORMAT,
            warehouse,
            generation: 0,
            epoch: 0,
            sequence: 0,
            promised: 0,
            commit: CommitId::default(),
            undo_floor: 0,
            collections: 0,
            arrivals: Arrivals::default(),
        }
    }

    /// The head with the highest rank is the latest.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.generation, self.epoch, self.sequence)
    }

    /// The number is taken from the clock, so that two survivors that each went on alone do not share a generation.
    pub fn start_generation(&mut self) {
        self.generation = (self.generation + 1).max(Timestamp::now().as_microsecond().unsigned_abs());
    }

    pub fn encode(&self) -> Vec<u8> {
        sealed::encode(self)
    }

    /// `None` if it is damaged beyond reading.
    pub fn decode(location: &str, file: &[u8]) -> Result<Option<Self>> {
        sealed::decode(location, file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn survives_any_one_flipped_bit() {
        let head = Head { epoch: 7, sequence: 42, ..Head::first(Digest(9)) };
        for bit in 0..head.encode().len() * 8 {
            let mut file = head.encode();
            file[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Head::decode("m", &file).unwrap().as_ref(), Some(&head), "bit {bit}");
        }
    }

    #[test]
    fn a_newer_format_is_refused_and_not_taken_for_damage() {
        let file = Head { format: FORMAT + 1, ..Head::first(Digest(9)) }.encode();
        assert!(Head::decode("m", &file).unwrap_err().to_string().contains("upgrade Terra"));
    }
}
