//! A bit-parallel automaton that accepts text within a few typos of a query. A typo is a letter added, dropped or
//! changed, or two neighbours swapped.
//!
//! Nearly all the cost of a walk with two typos is near the root, where every short prefix is within two typos of any
//! query. So a forward automaton puts off its second typo until a few letters in. The keys that it misses end exactly as
//! the query does, and a backward automaton finds them in a dictionary of reversed keys.

pub const MOST_TYPOS: usize = 2;
/// One bit for each letter, one for the start, and room to shift.
const LONGEST_QUERY: usize = 60;

/// For each number of typos, a set of positions in the query. Bit `j` stands for its first `j` letters.
type Positions = [u64; MOST_TYPOS + 1];

pub struct Automaton {
    letters: Vec<char>,
    /// For each ASCII letter, bit `j + 1` is set where it is letter `j` of the query.
    ascii: [u64; 128],
    /// The first bytes of the letters that a typo may bring in: those of the query's own scripts.
    scripts: [bool; 256],
    typos: usize,
    /// Where so many typos may have been made.
    allowed: Positions,
}

#[derive(Clone, Copy)]
pub struct State {
    /// Where the text so far can have reached, with at most so many typos.
    reached: Positions,
    /// Where the second half of a swap would reach.
    swapping: Positions,
}

fn first_byte(letter: char) -> u8 {
    letter.encode_utf8(&mut [0; 4]).as_bytes()[0]
}

/// The first position at which a forward automaton may have made two typos.
fn second_typo_from(letters: usize) -> usize {
    (letters / 2 + 1).min(6)
}

impl Automaton {
    /// `None` if the query is too long to look for typos in.
    pub fn forward(query: &str, typos: usize) -> Option<Self> {
        let letters: Vec<char> = query.chars().collect();
        let from = [0, 0, second_typo_from(letters.len())];
        Self::new(letters, typos, from)
    }

    /// For reversed keys: accepts those with two typos that [`Automaton::forward`] does not.
    pub fn backward(query: &str) -> Option<Self> {
        let letters: Vec<char> = query.chars().rev().collect();
        let exact = letters.len() + 1 - second_typo_from(letters.len());
        Self::new(letters, MOST_TYPOS, [0, exact, exact])
    }

    fn new(letters: Vec<char>, typos: usize, from: [usize; MOST_TYPOS + 1]) -> Option<Self> {
        if letters.len() > LONGEST_QUERY || !(1..=MOST_TYPOS).contains(&typos) {
            return None;
        }
        let (mut ascii, mut scripts) = ([0; 128], [false; 256]);
        for (position, &letter) in letters.iter().enumerate() {
            if letter.is_ascii() {
                ascii[letter as usize] |= 2 << position;
                scripts[..128].fill(true);
            } else {
                // The two-byte alphabets each span an even first byte and the next.
                let byte = usize::from(first_byte(letter));
                (scripts[byte], scripts[byte ^ 1]) = (true, true);
            }
        }
        let within_query: u64 = (2 << letters.len()) - 1;
        let allowed = std::array::from_fn(|n| if n <= typos { within_query >> from[n] << from[n] } else { 0 });
        Some(Self { letters, ascii, scripts, typos, allowed })
    }

    pub fn start(&self) -> State {
        let reached = std::array::from_fn(|n| ((2 << n) - 1) & self.allowed[n]);
        State { reached, swapping: [0; MOST_TYPOS + 1] }
    }

    /// Whether a letter that starts with this byte is worth trying.
    #[inline]
    pub fn may_use(&self, byte: u8) -> bool {
        self.scripts[usize::from(byte)]
    }

    /// `None` once no continuation can be accepted.
    #[inline]
    pub fn step(&self, state: &State, letter: char) -> Option<State> {
        self.advance(
            state,
            match self.ascii.get(letter as usize) {
                Some(&matches) => matches,
                None => self.letters.iter().rev().fold(0, |bits, &other| (bits | u64::from(other == letter)) << 1),
            },
        )
    }

    #[inline]
    fn advance(&self, state: &State, matches: u64) -> Option<State> {
        let mut next = State { reached: [(state.reached[0] << 1) & matches, 0, 0], swapping: [0; MOST_TYPOS + 1] };
        let mut alive = next.reached[0];
        for n in 1..=MOST_TYPOS {
            let (fewer, fewer_now) = (state.reached[n - 1], next.reached[n - 1]);
            let by_a_typo = fewer | (fewer | fewer_now) << 1 | (state.swapping[n] & matches << 1);
            next.reached[n] = ((state.reached[n] << 1) & matches | fewer_now | by_a_typo) & self.allowed[n];
            next.swapping[n] = (fewer << 2) & matches & self.allowed[n];
            alive |= next.reached[n] | next.swapping[n];
        }
        (alive != 0).then_some(next)
    }

    /// Whether the text so far is the whole query with all the typos allowed, and no fewer.
    #[inline]
    pub fn accepts(&self, state: &State) -> bool {
        (state.reached[self.typos] & !state.reached[self.typos - 1]) >> self.letters.len() != 0
    }

    /// Where only the query's own letters can come next, their first bytes, perhaps repeated.
    #[inline]
    pub fn forced(&self, state: &State) -> Option<impl Iterator<Item = u8>> {
        let mut positions = state.reached[0];
        for n in 1..=self.typos {
            positions |= state.reached[n] | state.swapping[n] >> 2 | state.reached[n - 1] << 1;
        }
        self.advance(state, 0).is_none().then_some(std::iter::from_fn(move || {
            let letter = self.letters.get(positions.trailing_zeros() as usize)?;
            positions &= positions - 1;
            Some(first_byte(*letter))
        }))
    }
}

pub fn reversed(key: &str) -> String {
    key.chars().rev().collect()
}
