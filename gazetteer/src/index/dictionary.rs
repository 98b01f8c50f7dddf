//! Sorted keys, each with a run of postings. A key maps to the start of its run, so all the keys that share a prefix
//! own one unbroken range of postings, and a prefix search never lists keys.

use std::ops::Range;

use fst::raw::{Builder, Fst, Node};

use super::typos::{Automaton, State};

pub struct Dictionary {
    keys: Fst<Vec<u8>>,
    postings: usize,
}

/// The postings that a search found.
pub enum Match<'a> {
    /// Those of this key.
    Whole(&'a str, Range<usize>),
    /// Those of keys that go on after the text.
    Prefix(Range<usize>),
}

/// A node of the trie, and the postings beneath it.
#[derive(Clone, Copy)]
struct Branch<'a> {
    node: Node<'a>,
    start: usize,
    end: usize,
}

impl Branch<'_> {
    /// Where the postings of the child at `index` begin. The node's own come before them all.
    #[inline]
    fn child_start(&self, index: usize) -> usize {
        if index < self.node.len() { self.start + self.node.transition(index).out.value() as usize } else { self.end }
    }
}

impl Dictionary {
    /// Takes the key of each posting, in sorted order.
    pub fn encode<'a>(keys: impl Iterator<Item = &'a str>) -> Vec<u8> {
        let (mut builder, mut previous) = (Builder::memory(), None);
        for (key, posting) in keys.zip(0..) {
            if previous.replace(key) != Some(key) {
                builder.insert(key, posting).expect("the keys are sorted");
            }
        }
        builder.into_fst().into_inner()
    }

    pub fn decode(bytes: Vec<u8>, postings: usize) -> Option<Self> {
        Some(Self { keys: Fst::new(bytes).ok()?, postings })
    }

    fn root(&self) -> Branch<'_> {
        Branch { node: self.keys.root(), start: 0, end: self.postings }
    }

    #[inline]
    fn child(&self, parent: &Branch, index: usize) -> Branch<'_> {
        let transition = parent.node.transition(index);
        let start = parent.start + transition.out.value() as usize;
        Branch { node: self.keys.node(transition.addr), start, end: parent.child_start(index + 1) }
    }

    /// Reports the key equal to `text`, and those that start with it.
    pub fn find(&self, text: &str, found: &mut dyn FnMut(Match)) {
        let step = |branch: Branch, byte| Some(self.child(&branch, branch.node.find_input(byte)?));
        if let Some(branch) = text.bytes().try_fold(self.root(), step) {
            if branch.node.is_final() {
                found(Match::Whole(text, branch.start..branch.child_start(0)));
            }
            if !branch.node.is_empty() {
                found(Match::Prefix(branch.child_start(0)..branch.end));
            }
        }
    }

    /// Reports the keys that the automaton accepts, and those that start with something it accepts.
    pub fn find_with_typos(&self, automaton: &Automaton, found: &mut dyn FnMut(Match)) {
        let mut walk = Walk { dictionary: self, automaton, key: Vec::with_capacity(64), found };
        walk.visit(&self.root(), &automaton.start(), false);
    }
}

struct Walk<'a> {
    dictionary: &'a Dictionary,
    automaton: &'a Automaton,
    key: Vec<u8>,
    found: &'a mut dyn FnMut(Match),
}

impl Walk<'_> {
    /// Visits a node that lies between two letters. `covered` says that a prefix above it has been reported.
    fn visit(&mut self, branch: &Branch, state: &State, mut covered: bool) {
        let automaton = self.automaton;
        if automaton.accepts(state) {
            if let (true, Ok(key)) = (branch.node.is_final(), str::from_utf8(&self.key)) {
                (self.found)(Match::Whole(key, branch.start..branch.child_start(0)));
            }
            if !covered && !branch.node.is_empty() {
                (self.found)(Match::Prefix(branch.child_start(0)..branch.end));
            }
            covered = true;
        }
        let letter_start = self.key.len();
        if let Some(bytes) = automaton.forced(state) {
            let mut tried = [0u64; 4];
            for byte in bytes {
                let (word, bit) = (&mut tried[usize::from(byte / 64)], 1 << (byte % 64));
                if let (0, Some(index)) = (*word & bit, branch.node.find_input(byte)) {
                    self.follow(branch, index, byte, letter_start, state, covered);
                }
                *word |= bit;
            }
        } else {
            for index in 0..branch.node.len() {
                let byte = branch.node.transition(index).inp;
                if automaton.may_use(byte) {
                    self.follow(branch, index, byte, letter_start, state, covered);
                }
            }
        }
    }

    /// Takes one byte, and then every way of finishing the letter that it belongs to.
    fn follow(&mut self, parent: &Branch, index: usize, byte: u8, letter_start: usize, state: &State, covered: bool) {
        self.key.push(byte);
        let letter = match byte.is_ascii() {
            true => Some(char::from(byte)),
            false => str::from_utf8(&self.key[letter_start..]).ok().and_then(|letter| letter.chars().next()),
        };
        match letter {
            Some(letter) => {
                if let Some(next) = self.automaton.step(state, letter) {
                    self.visit(&self.dictionary.child(parent, index), &next, covered);
                }
            }
            None => {
                let branch = self.dictionary.child(parent, index);
                for index in 0..branch.node.len() {
                    self.follow(&branch, index, branch.node.transition(index).inp, letter_start, state, covered);
                }
            }
        }
        self.key.pop();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::index::reversed;

    fn dictionary(keys: impl Iterator<Item = String>) -> (Vec<String>, Dictionary) {
        let mut keys: Vec<String> = keys.collect();
        keys.sort();
        let dictionary = Dictionary::decode(Dictionary::encode(keys.iter().map(String::as_str)), keys.len());
        (keys, dictionary.unwrap())
    }

    #[test]
    fn matches_agree_with_a_scan_by_edit_distance() {
        let mut random = fastrand::Rng::with_seed(1);
        for alphabet in [['a', 'b', 'c', 'd'], ['а', 'б', 'р', 'я']] {
            let mut word = |shortest| -> String {
                (0..random.usize(shortest..9)).map(|_| random.choice(alphabet).unwrap()).collect()
            };
            let (keys, forward) = dictionary((0..1_500).map(|_| word(1)));
            let (_, backward) = dictionary(keys.iter().map(|key| reversed(key)));
            for (query, typos) in (0..150).map(|round| (word(3), round % 3)) {
                let (mut whole, mut prefixed) = (BTreeSet::new(), BTreeSet::new());
                let mut found = |found: Match| match found {
                    Match::Whole(_, postings) => whole.extend(keys[postings].iter().cloned()),
                    Match::Prefix(postings) => prefixed.extend(keys[postings].iter().cloned()),
                };
                match Automaton::forward(&query, typos) {
                    Some(automaton) => forward.find_with_typos(&automaton, &mut found),
                    None => forward.find(&query, &mut found),
                }
                let is_match = |text: &str| strsim::osa_distance(text, &query) == typos;
                let scan = |test: &dyn Fn(&str) -> bool| -> BTreeSet<String> {
                    keys.iter().filter(|key| test(key)).cloned().collect()
                };
                let has_prefix = scan(&|key| key.char_indices().any(|(end, _)| is_match(&key[..end])));
                if typos == 2 {
                    backward.find_with_typos(&Automaton::backward(&query).unwrap(), &mut |found| {
                        if let Match::Whole(key, _) = found {
                            whole.insert(reversed(key));
                        }
                    });
                    // Walking backward may count two typos where one would do, and cannot find prefixes.
                    whole.retain(|key| strsim::osa_distance(key, &query) >= 2);
                    assert!(prefixed.is_subset(&has_prefix), "{query}");
                } else {
                    assert_eq!(prefixed, has_prefix, "{query}");
                }
                assert_eq!(whole, scan(&is_match), "{query} with {typos} typos");
            }
        }
    }
}
