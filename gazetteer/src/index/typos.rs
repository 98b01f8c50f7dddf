//! A bit-parallel automaton that accepts text within a few typos of a query. A typo is a letter added, dropped or
//! changed, or two neighbours swapped.

pub const MOST_TYPOS: usize = 2;
/// One bit for each letter, one for the start, and room to shift.
const LONGEST_QUERY: usize = 61;

pub struct Automaton {
    letters: Vec<char>,
    /// For each ASCII letter, bit `j + 1` is set where it is letter `j` of the query.
    ascii: [u64; 128],
    /// The first bytes of the letters that a typo may bring in: those of the query's own scripts.
    scripts: [bool; 256],
    typos: usize,
}

#[derive(Clone, Copy)]
pub struct State {
    /// Bit `j` of `reached[n]`: the text so far is within `n` typos of the query's first `j` letters.
    reached: [u64; MOST_TYPOS + 1],
    /// Like `reached`, for positions that the second half of a swap would reach.
    swapping: [u64; MOST_TYPOS + 1],
}

fn first_byte(letter: char) -> u8 {
    letter.encode_utf8(&mut [0; 4]).as_bytes()[0]
}

impl Automaton {
    /// `None` if the query is too long to look for typos in.
    pub fn new(query: &str, typos: usize) -> Option<Self> {
        let letters: Vec<char> = query.chars().collect();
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
        Some(Self { letters, ascii, scripts, typos })
    }

    pub fn start(&self) -> State {
        State { reached: [0b1, 0b11, 0b111], swapping: [0; MOST_TYPOS + 1] }
    }

    /// Whether a letter that starts with this byte is worth trying.
    #[inline]
    pub fn may_use(&self, byte: u8) -> bool {
        self.scripts[usize::from(byte)]
    }

    /// `None` once no continuation can be accepted.
    #[inline]
    pub fn step(&self, state: &State, letter: char) -> Option<State> {
        let matches = match self.ascii.get(letter as usize) {
            Some(&matches) => matches,
            None => self.letters.iter().rev().fold(0, |bits, &other| (bits | u64::from(other == letter)) << 1),
        };
        let within_query = (2 << self.letters.len()) - 1;
        let mut next = State { reached: [(state.reached[0] << 1) & matches, 0, 0], swapping: [0; MOST_TYPOS + 1] };
        for n in 1..=MOST_TYPOS {
            let fewer = state.reached[n - 1];
            let by_a_typo = fewer | (fewer | next.reached[n - 1]) << 1 | (state.swapping[n] & matches << 1);
            next.reached[n] = ((state.reached[n] << 1) & matches | by_a_typo) & within_query;
            next.swapping[n] = (fewer << 2) & matches;
        }
        (next.reached[self.typos] != 0).then_some(next)
    }

    /// Whether the text so far is the whole query with all the typos allowed, and no fewer.
    #[inline]
    pub fn accepts(&self, state: &State) -> bool {
        (state.reached[self.typos] & !state.reached[self.typos - 1]) >> self.letters.len() != 0
    }

    /// Once every typo is spent, the first bytes of the only letters that can come next, perhaps repeated.
    #[inline]
    pub fn forced(&self, state: &State) -> Option<impl Iterator<Item = u8>> {
        let mut positions = state.reached[self.typos] | state.swapping[self.typos] >> 2;
        (state.reached[self.typos - 1] == 0).then_some(std::iter::from_fn(move || {
            let letter = self.letters.get(positions.trailing_zeros() as usize)?;
            positions &= positions - 1;
            Some(first_byte(*letter))
        }))
    }
}
