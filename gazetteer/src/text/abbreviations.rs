//! Writes out the abbreviations that are common in place names, so that "St Louis" and "Saint Louis" share a key.

/// What an abbreviation may stand for, likeliest first.
fn expansions(word: &str) -> &'static [&'static str] {
    match word {
        "st" => &["saint", "sankt", "sint", "street", "sainte"],
        "ste" => &["sainte"],
        "sta" => &["santa", "station"],
        "sto" => &["santo"],
        "mt" => &["mount", "mountain", "mont", "monte"],
        "mtn" => &["mountain"],
        "mts" | "mtns" => &["mountains"],
        "ft" => &["fort"],
        "pt" => &["point", "port", "pointe"],
        "pto" => &["puerto"],
        "cd" => &["ciudad"],
        "gral" => &["general"],
        "n" => &["north"],
        "s" => &["south", "san", "sao"],
        "e" => &["east"],
        "w" => &["west"],
        "lk" => &["lake"],
        "cr" | "crk" | "ck" => &["creek"],
        "cyn" => &["canyon"],
        "pk" => &["park", "peak"],
        "spg" => &["spring"],
        "spgs" => &["springs"],
        "hts" => &["heights"],
        "jct" => &["junction"],
        "ctr" => &["center", "centre"],
        "bch" => &["beach"],
        "twp" => &["township"],
        "gt" => &["great"],
        _ => &[],
    }
}

pub fn is_abbreviation(word: &str) -> bool {
    !expansions(word).is_empty()
}

/// The keys of folded words: first as they are spelled, then with each abbreviation's likeliest expansion, then with
/// its second, and so on up to `max_expansions`. A word on its own is never written out.
pub fn spellings(words: &[String], max_expansions: usize) -> Vec<String> {
    let available = match words {
        [_] => 0,
        _ => words.iter().map(|word| expansions(word).len()).max().unwrap_or(0),
    };
    let written_out = |choice: usize| words.iter().map(|word| expand(word, choice)).collect();
    std::iter::once(words.concat()).chain((0..available.min(max_expansions)).map(written_out)).collect()
}

/// A word that has too few expansions takes its likeliest, and one that has none stays as it is.
fn expand(word: &str, choice: usize) -> &str {
    let expansions = expansions(word);
    expansions.get(choice).or(expansions.first()).copied().unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::words;

    #[test]
    fn abbreviations_are_written_out_only_beside_another_word() {
        assert_eq!(spellings(&words("E. St. Louis"), 2), ["estlouis", "eastsaintlouis", "eastsanktlouis"]);
        assert_eq!(spellings(&words("St"), 2), ["st"]);
    }
}
