//! The name index: a trie of keys, and the postings of those keys in the same order.
//!
//! It is cut into partitions by the first byte of the key. They are built side by side, and a search reads from the
//! database only those that it needs.

use super::{posting::Posting, trie::Trie};
use crate::score::Score;

/// A search skips this many postings at a time where none of them can rank high enough.
pub const BLOCK_POSTINGS: usize = 64;

/// A partition as it is stored.
pub struct EncodedPartition {
    pub first_byte: u8,
    /// From [`Trie::encode`].
    pub keys: Vec<u8>,
    pub postings: Vec<Posting>,
}

/// A partition ready to search.
pub struct NamePartition {
    pub keys: Trie,
    pub postings: Vec<Posting>,
    /// The highest rank in each block of postings.
    pub block_max_ranks: Vec<Score>,
}

impl NamePartition {
    /// `None` if `keys` is not a trie.
    pub fn decode(keys: Vec<u8>, postings: Vec<Posting>) -> Option<Self> {
        let keys = Trie::decode(keys, postings.len())?;
        let max_rank = |block: &[Posting]| block.iter().map(Posting::rank).max();
        let block_max_ranks = postings.chunks(BLOCK_POSTINGS).filter_map(max_rank).collect();
        Some(Self { keys, postings, block_max_ranks })
    }
}
