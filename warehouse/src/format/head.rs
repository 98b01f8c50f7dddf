//! The head: the one record in a mirror that changes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::commit::CommitId;
use super::{FORMAT, check_format, to_json};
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
    /// Changes numbered below this cannot be undone.
    pub undo_floor: u64,
    /// Counts runs of gc.
    pub collections: u64,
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

    /// The record and its hash on one line, twice over, so that a flipped bit costs a mirror no vote.
    pub fn encode(&self) -> Vec<u8> {
        let json = to_json(self);
        format!("{} {json}\n", Digest::of(json.as_bytes())).repeat(2).into_bytes()
    }

    /// `None` if both lines are damaged.
    pub fn decode(location: &str, file: &[u8]) -> Result<Option<Self>> {
        // The halves survive a damaged line break, and the lines survive a change in the file's length.
        let (first_half, second_half) = file.split_at(file.len() / 2);
        let mut candidates = [first_half, second_half].into_iter().chain(file.split(|&byte| byte == b'\n'));
        let Some(json) = candidates.find_map(intact_json) else { return Ok(None) };
        check_format(location, json.as_bytes())?;
        Ok(serde_json::from_str(json).ok())
    }
}

/// The record on a line, if it matches the hash before it.
fn intact_json(line: &[u8]) -> Option<&str> {
    let (hash, json) = str::from_utf8(line).ok()?.trim_end().split_once(' ')?;
    let hash: Digest = hash.parse().ok()?;
    (hash == Digest::of(json.as_bytes())).then_some(json)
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
