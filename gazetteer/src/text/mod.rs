//! Turns names and queries into index keys. Both go through the same functions, so whatever is ignored in one is
//! ignored in the other: case, accents, punctuation and the spaces between words.

mod abbreviations;
mod folding;
mod generic_words;

pub use abbreviations::{is_abbreviation, spellings};
pub use folding::{folded, key, words};
pub use generic_words::is_generic;
