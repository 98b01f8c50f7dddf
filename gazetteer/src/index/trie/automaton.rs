//! A Levenshtein automaton that accepts text within a few typos of a query. A typo is a letter added, dropped or
//! changed, or two neighbours swapped. A digit is never part of one, since another number is another place.
//!
//! It reads a key one letter at a time, and keeps track of how much of the query those letters can stand for. Position
//! `j` means the query's first `j` letters, and a set of positions is the bits of one `u64`. There is one set for each
//! number of typos. A letter that matches moves a position on by one, which is a shift. A typo moves it to the next
//! set.
//!
//! Nearly all the cost of a search with two typos is near the root of the trie, where every short prefix is within two
//! typos of any query. So a forward automaton allows no second typo until a few letters in. The keys that it misses
//! have both typos early, and so end exactly as the query does. A backward automaton finds those, in a trie of reversed
//! keys.

pub const MAX_TYPOS: usize = 2;
/// A `u64` has a bit for each letter, one for the start, and room to shift.
const MAX_LETTERS: usize = 60;
/// The second typo is put off to the middle of the query, but no further than this. Few keys start alike for so long.
const MAX_SECOND_TYPO_DELAY: usize = 6;
const ASCII_LETTERS: usize = 128;
const NO_POSITIONS: u64 = 0;
const ALL_POSITIONS: u64 = u64::MAX;

/// A set of positions in the query for each number of typos, from none up.
type PositionSets = [u64; MAX_TYPOS + 1];

pub struct TypoAutomaton {
    letters: Vec<char>,
    /// For each ASCII letter, the positions just after the places where the query has it.
    ascii_matches: [u64; ASCII_LETTERS],
    /// The positions just after the letters of the query that are not digits.
    correctable: u64,
    /// For each byte, whether letters of the query's own scripts start with it. A typo brings in no other letter.
    script_bytes: [bool; 256],
    typos: usize,
    /// The positions at which so many typos may have been made.
    allowed: PositionSets,
}

/// The automaton's state after some letters of a key.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The positions that the letters can have reached, with at most so many typos.
    reached: PositionSets,
    /// The positions that will be reached if the last letter and the next are two of the query's, swapped.
    swapping: PositionSets,
}

impl TypoAutomaton {
    /// `None` for no typos, and for a query that is too long to look for typos in.
    pub fn forward(query: &str, typos: usize) -> Option<Self> {
        let letters: Vec<char> = query.chars().collect();
        let first_allowed = [0, 0, first_position_with_two_typos(letters.len())];
        Self::new(letters, typos, first_allowed)
    }

    /// For reversed keys: accepts those with two typos that [`TypoAutomaton::forward`] does not.
    pub fn backward(query: &str) -> Option<Self> {
        let letters: Vec<char> = query.chars().rev().collect();
        let exact_letters = letters.len() + 1 - first_position_with_two_typos(letters.len());
        Self::new(letters, MAX_TYPOS, [0, exact_letters, exact_letters])
    }

    /// `first_allowed[n]` is the first position at which `n` typos may have been made.
    fn new(letters: Vec<char>, typos: usize, first_allowed: [usize; MAX_TYPOS + 1]) -> Option<Self> {
        if letters.len() > MAX_LETTERS || !(1..=MAX_TYPOS).contains(&typos) {
            return None;
        }
        let mut ascii_matches = [0; ASCII_LETTERS];
        let mut script_bytes = [false; 256];
        let mut correctable = 0;
        for (index, &letter) in letters.iter().enumerate() {
            correctable |= u64::from(!letter.is_numeric()) << (index + 1);
            if letter.is_ascii() {
                ascii_matches[letter as usize] |= 1 << (index + 1);
                script_bytes[..ASCII_LETTERS].fill(true);
            } else {
                // In UTF-8, alphabets such as Greek and Cyrillic each span an even first byte and the odd one after it.
                let byte = usize::from(first_byte(letter));
                script_bytes[byte] = true;
                script_bytes[byte ^ 1] = true;
            }
        }
        let mut allowed = [0; MAX_TYPOS + 1];
        for n in 0..=typos {
            allowed[n] = positions_up_to(letters.len()) & (u64::MAX << first_allowed[n]);
        }
        Some(Self { letters, ascii_matches, correctable, script_bytes, typos, allowed })
    }

    /// Before any letter is read, `n` typos can stand for the query's first `n` letters, up to its first digit.
    pub fn start(&self) -> Progress {
        let letters_before_digit = (self.correctable >> 1).trailing_ones() as usize;
        let reached = std::array::from_fn(|n| positions_up_to(n.min(letters_before_digit)) & self.allowed[n]);
        Progress { reached, swapping: [0; MAX_TYPOS + 1] }
    }

    /// Whether a letter that starts with this byte is worth trying.
    #[inline]
    pub fn is_in_script(&self, byte: u8) -> bool {
        self.script_bytes[usize::from(byte)]
    }

    /// Reads one more letter of a key. `None` once no key that starts so can be accepted.
    #[inline]
    pub fn step(&self, progress: &Progress, letter: char) -> Option<Progress> {
        let typo_positions = if letter.is_numeric() { NO_POSITIONS } else { ALL_POSITIONS };
        self.advance(progress, self.positions_after(letter), typo_positions)
    }

    /// The positions just after each place where the query has this letter.
    #[inline]
    fn positions_after(&self, letter: char) -> u64 {
        if let Some(&positions) = self.ascii_matches.get(letter as usize) {
            return positions;
        }
        let mut positions = 0;
        for (index, &other) in self.letters.iter().enumerate() {
            positions |= u64::from(other == letter) << (index + 1);
        }
        positions
    }

    /// Takes the letter as its [`TypoAutomaton::positions_after`], and the positions at which it may be a typo.
    #[inline]
    fn advance(&self, before: &Progress, matches: u64, typo_positions: u64) -> Option<Progress> {
        let mut after = Progress { reached: [0; MAX_TYPOS + 1], swapping: [0; MAX_TYPOS + 1] };
        after.reached[0] = (before.reached[0] << 1) & matches;
        let mut alive = after.reached[0];
        for n in 1..=MAX_TYPOS {
            let with_fewer_typos = after.reached[n - 1];
            let by_match = (before.reached[n] << 1) & matches;
            let by_letter_only_in_key = before.reached[n - 1] & typo_positions;
            let by_letter_only_in_query = (after.reached[n - 1] << 1) & self.correctable;
            let by_changed_letter = (before.reached[n - 1] << 1) & self.correctable & typo_positions;
            let by_swap = before.swapping[n] & (matches << 1) & self.correctable & typo_positions;
            let by_typo = by_letter_only_in_key | by_letter_only_in_query | by_changed_letter | by_swap;
            after.reached[n] = (with_fewer_typos | by_match | by_typo) & self.allowed[n];
            after.swapping[n] = (before.reached[n - 1] << 2) & matches & self.allowed[n];
            alive |= after.reached[n] | after.swapping[n];
        }
        if alive == 0 { None } else { Some(after) }
    }

    /// Whether the letters so far are the whole query with exactly the automaton's number of typos, and no fewer.
    #[inline]
    pub fn accepts(&self, progress: &Progress) -> bool {
        let with_every_typo = progress.reached[self.typos] & !progress.reached[self.typos - 1];
        with_every_typo >> self.letters.len() != 0
    }

    /// Where only the query's own letters can come next, their first bytes, perhaps repeated. `None` while a typo could
    /// bring in any letter.
    #[inline]
    pub fn only_possible_bytes(&self, progress: &Progress) -> Option<impl Iterator<Item = u8>> {
        if self.advance(progress, NO_POSITIONS, ALL_POSITIONS).is_some() {
            return None;
        }
        // The letter that follows position `j` has index `j`.
        let mut indexes = progress.reached[0];
        for n in 1..=self.typos {
            let to_finish_swap = progress.swapping[n] >> 2;
            let to_start_swap = progress.reached[n - 1] << 1;
            indexes |= progress.reached[n] | to_finish_swap | to_start_swap;
        }
        Some(std::iter::from_fn(move || {
            let letter = self.letters.get(indexes.trailing_zeros() as usize)?;
            // Clears the lowest bit.
            indexes &= indexes - 1;
            Some(first_byte(*letter))
        }))
    }
}

/// A key spelled backwards, for [`TypoAutomaton::backward`].
pub fn reversed(key: &str) -> String {
    key.chars().rev().collect()
}

/// For a forward automaton of a query with this many letters.
fn first_position_with_two_typos(letters: usize) -> usize {
    (letters / 2 + 1).min(MAX_SECOND_TYPO_DELAY)
}

/// The set of positions from 0 to `last`, inclusive.
fn positions_up_to(last: usize) -> u64 {
    (1 << (last + 1)) - 1
}

fn first_byte(letter: char) -> u8 {
    letter.encode_utf8(&mut [0; 4]).as_bytes()[0]
}
