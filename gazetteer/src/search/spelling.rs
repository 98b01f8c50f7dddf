//! What it costs for a name to differ from what was typed.

use crate::{kind::Score, text};

const TYPO: Score = 480;
/// For a letter that has nothing to do with the name. Any of 25 could have been hit, so each is that much less likely
/// than a letter dropped, doubled or swapped.
const STRAY_LETTER: Score = 110;
const OTHER_WORD_BREAKS: Score = 150;
const OTHER_ACCENTS: Score = 120;

/// The length of a key in Latin letters' worth. A Chinese character says about as much as two of them.
pub fn letters(key: &str) -> usize {
    key.chars().map(|letter| if letter >= '\u{2e80}' { 2 } else { 1 }).sum()
}

/// `None` where the text is too short to tell a typo from another name.
pub fn typo_cost(letters: usize, typos: usize) -> Option<Score> {
    match (typos, letters) {
        (0, _) => Some(0),
        (1, 3..=4) => Some(TYPO + 100),
        (1, 5..) => Some(TYPO),
        (2, 5..) => Some(2 * TYPO - 100),
        _ => None,
    }
}

/// For a name that goes on after the text. Nobody who has typed one letter means the village of Y.
pub fn prefix_cost(letters: usize, typos: usize) -> Option<Score> {
    match (typos, letters) {
        (0, 1) => Some(40),
        (0, 2) => Some(130),
        (0, 3) => Some(240),
        (0, _) => Some(320),
        (1, 5..) | (2, 9..) => Some(320 + STRAY_LETTER),
        _ => None,
    }
}

/// What the typos between two keys cost beyond the likeliest sort.
pub fn unlikely_typo_cost(typed: &str, name: &str) -> Score {
    let (typed, name): (Vec<char>, Vec<char>) = (typed.chars().collect(), name.chars().collect());
    // An edit distance in which each edit costs TYPO, and a stray letter more.
    let width = name.len() + 1;
    let mut costs = vec![0; (typed.len() + 1) * width];
    for i in 0..=typed.len() {
        for j in usize::from(i == 0)..width {
            let before = |up: usize, left: usize| costs[(i - up) * width + j - left];
            let dropped = (j > 0).then(|| before(0, 1) + TYPO);
            let is_doubled = i > 1 && typed[i - 1] == typed[i - 2];
            let added = (i > 0).then(|| before(1, 0) + TYPO + if is_doubled { 0 } else { STRAY_LETTER });
            let changed = (i > 0 && j > 0)
                .then(|| before(1, 1) + if typed[i - 1] == name[j - 1] { 0 } else { TYPO + STRAY_LETTER });
            let is_swap = i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1];
            let swapped = is_swap.then(|| before(2, 2) + TYPO);
            costs[i * width + j] = [dropped, added, changed, swapped].into_iter().flatten().min().unwrap_or(0);
        }
    }
    costs[costs.len() - 1] % TYPO
}

/// Tells apart names that share a key: "La Grange" from "Lagrange", and "Mérida" from "Merida" if the accent was typed.
pub fn mismatch_cost(query: &str, typed: &[String], name: &str) -> Score {
    let words = text::words(name);
    let (key, typed_key) = (words.concat(), typed.concat());
    if !key.starts_with(&typed_key) {
        return 0;
    }
    let breaks = |words: &[String]| -> Vec<usize> {
        let ends = words.iter().scan(0, |end, word| {
            *end += word.len();
            Some(*end)
        });
        ends.filter(|&end| end < typed_key.len()).collect()
    };
    let name = name.to_lowercase();
    let lacks = |letter: char| !letter.is_ascii() && letter.is_alphabetic() && !name.contains(letter);
    let lacks_accent = query.split(',').next().is_some_and(|typed| typed.to_lowercase().contains(lacks));
    Score::from(breaks(&words) != breaks(typed)) * OTHER_WORD_BREAKS + Score::from(lacks_accent) * OTHER_ACCENTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stray_letters_cost_extra() {
        for (typed, strays) in
            [("bostn", 0), ("bsoton", 0), ("bostton", 0), ("bostxn", 1), ("xbostn", 1), ("xostxn", 2)]
        {
            assert_eq!(unlikely_typo_cost(typed, "boston"), strays * STRAY_LETTER, "{typed}");
        }
    }
}
