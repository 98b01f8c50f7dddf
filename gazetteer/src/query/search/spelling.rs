//! What it costs for a name to differ from what was typed.

use crate::{score::Score, text};

const TYPO_COST: Score = 480;
/// Someone who has made one typo is likelier to make another.
const SECOND_TYPO_COST: Score = TYPO_COST - 100;
/// For a word too short for two typos, which is one typo from many other names.
const SHORT_WORD_TYPO_COST: Score = TYPO_COST + 100;
/// Added for a letter that has nothing to do with the name. Any of 25 could have been hit, so each is that much less
/// likely than a letter dropped, doubled or swapped.
const STRAY_LETTER_COST: Score = 110;

// With fewer letters than these, a typo cannot be told from another name.
const MIN_LETTERS_FOR_ONE_TYPO: usize = 3;
const MIN_LETTERS_FOR_TWO_TYPOS: usize = 5;
const MIN_PREFIX_LETTERS_FOR_ONE_TYPO: usize = 5;
const MIN_PREFIX_LETTERS_FOR_TWO_TYPOS: usize = 9;

/// For a name that goes on after the text.
const PREFIX_COST: Score = 320;
/// The same after one, two and three letters. Nobody who has typed one letter means the village of Y.
const SHORT_PREFIX_COSTS: [Score; 3] = [40, 130, 240];

const OTHER_WORD_BREAKS_COST: Score = 150;
const OTHER_ACCENTS_COST: Score = 120;

/// The scripts of China, Japan and Korea start here.
const FIRST_CJK_CHARACTER: char = '\u{2e80}';

/// The length of a key, counted in Latin letters. A Chinese character says about as much as two of them.
pub fn letter_count(key: &str) -> usize {
    key.chars().map(|letter| if letter >= FIRST_CJK_CHARACTER { 2 } else { 1 }).sum()
}

/// `None` where the text is too short for so many typos.
pub fn typo_cost(letters: usize, typos: usize) -> Option<Score> {
    match typos {
        0 => Some(0),
        1 if letters >= MIN_LETTERS_FOR_TWO_TYPOS => Some(TYPO_COST),
        1 if letters >= MIN_LETTERS_FOR_ONE_TYPO => Some(SHORT_WORD_TYPO_COST),
        2 if letters >= MIN_LETTERS_FOR_TWO_TYPOS => Some(TYPO_COST + SECOND_TYPO_COST),
        _ => None,
    }
}

/// The further cost of a name that goes on after the text, which has at least one letter. `None` where the text is too
/// short to be both unfinished and misspelled.
pub fn prefix_cost(letters: usize, typos: usize) -> Option<Score> {
    // A prefix stands for many names, so its typos are not looked at, and are taken for the unlikely sort.
    let misspelled_cost = PREFIX_COST + STRAY_LETTER_COST;
    match typos {
        0 => Some(SHORT_PREFIX_COSTS.get(letters - 1).copied().unwrap_or(PREFIX_COST)),
        1 if letters >= MIN_PREFIX_LETTERS_FOR_ONE_TYPO => Some(misspelled_cost),
        2 if letters >= MIN_PREFIX_LETTERS_FOR_TWO_TYPOS => Some(misspelled_cost),
        _ => None,
    }
}

/// The further cost of the stray letters among the typos between two keys.
///
/// It is an edit distance, in which each typo costs `TYPO_COST` and a stray letter a little more. Two stray letters
/// come to less than one typo, so what is left of the distance after whole typos is their cost.
pub fn stray_letter_cost(typed: &str, name: &str) -> Score {
    let typed: Vec<char> = typed.chars().collect();
    let name: Vec<char> = name.chars().collect();
    // The cell (i, j) is the cost of typing `typed[..i]` for `name[..j]`.
    let cell = |i: usize, j: usize| i * (name.len() + 1) + j;
    let mut costs = vec![0; cell(typed.len(), name.len()) + 1];
    for i in 0..=typed.len() {
        for j in 0..=name.len() {
            let mut cost = if i == 0 && j == 0 { 0 } else { Score::MAX };
            if j > 0 {
                let dropped = TYPO_COST;
                cost = cost.min(costs[cell(i, j - 1)] + dropped);
            }
            if i > 0 {
                let is_doubled = i > 1 && typed[i - 1] == typed[i - 2];
                let added = if is_doubled { TYPO_COST } else { TYPO_COST + STRAY_LETTER_COST };
                cost = cost.min(costs[cell(i - 1, j)] + added);
            }
            if i > 0 && j > 0 {
                let changed = if typed[i - 1] == name[j - 1] { 0 } else { TYPO_COST + STRAY_LETTER_COST };
                cost = cost.min(costs[cell(i - 1, j - 1)] + changed);
            }
            if i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1] {
                let swapped = TYPO_COST;
                cost = cost.min(costs[cell(i - 2, j - 2)] + swapped);
            }
            costs[cell(i, j)] = cost;
        }
    }
    costs[cell(typed.len(), name.len())] % TYPO_COST
}

/// Tells apart names that share a key: "La Grange" from "Lagrange", and "Mérida" from "Merida" if the accent was typed.
///
/// `typed_words` is the query's name, folded. A place that was found by a typo or by another name costs nothing more.
pub fn exact_spelling_cost(query: &str, typed_words: &[String], name: &str) -> Score {
    let name_words = text::words(name);
    let typed_key = typed_words.concat();
    if !name_words.concat().starts_with(&typed_key) {
        return 0;
    }
    let mut cost = 0;
    if word_breaks(&name_words, typed_key.len()) != word_breaks(typed_words, typed_key.len()) {
        cost += OTHER_WORD_BREAKS_COST;
    }
    if lacks_typed_accent(query, name) {
        cost += OTHER_ACCENTS_COST;
    }
    cost
}

/// Where words end within the first `key_length` bytes of their key.
fn word_breaks(words: &[String], key_length: usize) -> Vec<usize> {
    let mut breaks = Vec::new();
    let mut end = 0;
    for word in words {
        end += word.len();
        if end < key_length {
            breaks.push(end);
        }
    }
    breaks
}

fn lacks_typed_accent(query: &str, name: &str) -> bool {
    let before_comma = query.split_once(',').map_or(query, |(before, _)| before);
    let name = name.to_lowercase();
    let is_lacking = |letter: char| !letter.is_ascii() && letter.is_alphabetic() && !name.contains(letter);
    before_comma.to_lowercase().contains(is_lacking)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stray_letters_cost_extra() {
        for (typed, strays) in
            [("bostn", 0), ("bsoton", 0), ("bostton", 0), ("bostxn", 1), ("xbostn", 1), ("xostxn", 2)]
        {
            assert_eq!(stray_letter_cost(typed, "boston"), strays * STRAY_LETTER_COST, "{typed}");
        }
    }
}
