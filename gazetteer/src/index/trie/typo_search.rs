//! Finds the keys within a few typos of a query.
//!
//! The search goes down the trie depth first, and gives the automaton each letter on the way. It turns back as soon as
//! the automaton can accept nothing that starts so, which leaves nearly all of the trie unvisited. The trie's edges are
//! bytes and a typo is a letter, so a letter outside ASCII takes several edges to one step of the automaton.

use super::{
    automaton::{Progress, TypoAutomaton},
    keys::{Branch, KeyMatch, Trie},
};

/// Few keys are longer, so the buffer seldom grows.
const USUAL_MAX_KEY_BYTES: usize = 64;

/// Reports the keys that the automaton accepts, and those that start with something that it accepts.
pub fn find_with_typos(trie: &Trie, automaton: &TypoAutomaton, report: &mut dyn FnMut(KeyMatch)) {
    let mut search = TypoSearch { trie, automaton, key: Vec::with_capacity(USUAL_MAX_KEY_BYTES), report };
    search.visit(&trie.root(), &automaton.start(), false);
}

struct TypoSearch<'a> {
    trie: &'a Trie,
    automaton: &'a TypoAutomaton,
    /// The bytes from the root to the current node.
    key: Vec<u8>,
    report: &'a mut dyn FnMut(KeyMatch),
}

/// How things stood after the last whole letter.
struct LetterStart<'a> {
    /// The length of the key then, in bytes.
    key_length: usize,
    progress: &'a Progress,
    /// A reported prefix holds every key from here down, so no longer prefix need be reported.
    is_prefix_reported: bool,
}

impl TypoSearch<'_> {
    /// Visits a node that lies between two letters.
    fn visit(&mut self, branch: &Branch, progress: &Progress, mut is_prefix_reported: bool) {
        let automaton = self.automaton;
        if automaton.accepts(progress) {
            if let Some(postings) = branch.own_postings()
                && let Ok(key) = str::from_utf8(&self.key)
            {
                (self.report)(KeyMatch::Whole { key, postings });
            }
            if !is_prefix_reported && let Some(longer_keys) = branch.longer_keys() {
                (self.report)(longer_keys);
            }
            is_prefix_reported = true;
        }

        let start = LetterStart { key_length: self.key.len(), progress, is_prefix_reported };
        if let Some(bytes) = automaton.only_possible_bytes(progress) {
            // Looking up these few edges is quicker than trying them all.
            let mut tried = ByteSet::default();
            for byte in bytes {
                if tried.insert(byte)
                    && let Some(edge) = branch.node.find_input(byte)
                {
                    self.follow(branch, edge, byte, &start);
                }
            }
        } else {
            for edge in 0..branch.node.len() {
                let byte = branch.node.transition(edge).inp;
                if automaton.is_in_script(byte) {
                    self.follow(branch, edge, byte, &start);
                }
            }
        }
    }

    /// Takes one edge, and then every way of finishing the letter that its byte belongs to.
    fn follow(&mut self, parent: &Branch, edge: usize, byte: u8, start: &LetterStart) {
        self.key.push(byte);
        let letter = if byte.is_ascii() { Some(char::from(byte)) } else { whole_letter(&self.key[start.key_length..]) };
        if let Some(letter) = letter {
            if let Some(progress) = self.automaton.step(start.progress, letter) {
                self.visit(&self.trie.child(parent, edge), &progress, start.is_prefix_reported);
            }
        } else {
            let branch = self.trie.child(parent, edge);
            for edge in 0..branch.node.len() {
                self.follow(&branch, edge, branch.node.transition(edge).inp, start);
            }
        }
        self.key.pop();
    }
}

/// `None` until the last byte of the letter has come.
fn whole_letter(bytes: &[u8]) -> Option<char> {
    str::from_utf8(bytes).ok()?.chars().next()
}

/// One bit for each of the 256 bytes.
#[derive(Default)]
struct ByteSet([u64; 4]);

impl ByteSet {
    /// Returns whether the byte is new to the set.
    #[inline]
    fn insert(&mut self, byte: u8) -> bool {
        let word = &mut self.0[usize::from(byte / 64)];
        let bit = 1 << (byte % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}
