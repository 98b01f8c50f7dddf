//! Turns names and queries into index keys. Both go through the same functions, so whatever is ignored in one is
//! ignored in the other: case, accents, punctuation and the spaces between words.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The folded words of `text`. Scripts other than Latin keep their own letters, because transliteration would confuse
/// Paris (巴黎) with Bali.
pub fn words(text: &str) -> Vec<String> {
    let mut folded = String::with_capacity(text.len());
    if text.is_ascii() {
        text.chars().for_each(|letter| fold(letter, &mut folded));
    } else {
        text.chars().filter(|&letter| letter != '´').nfkd().for_each(|letter| fold(letter, &mut folded));
    }
    folded.split_ascii_whitespace().map(str::to_owned).collect()
}

/// The key of `text` exactly as it is spelled.
pub fn key(text: &str) -> String {
    words(text).concat()
}

fn fold(letter: char, folded: &mut String) {
    match letter {
        'a'..='z' | 'A'..='Z' | '0'..='9' => folded.push(letter.to_ascii_lowercase()),
        '&' => folded.push_str(" and "),
        // Apostrophes, the ʻokina and invisible joiners do not end a word.
        '\'' | '`' | '‘' | '’' | '\u{2b0}'..='\u{2ff}' | '\u{ad}' | '\u{200c}'..='\u{200f}' => {}
        // Accents, and the vowel points that Hebrew and Arabic are usually typed without.
        '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' => {}
        _ if letter.is_ascii() || !(letter.is_alphanumeric() || is_combining_mark(letter)) => folded.push(' '),
        'ə' | 'Ə' => folded.push('e'),
        '\u{c0}'..='\u{2af}' | '\u{1e00}'..='\u{1eff}' => {
            let plain = deunicode::deunicode_char(letter).unwrap_or_default().chars();
            folded.extend(plain.filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()));
        }
        'ς' => folded.push('σ'),
        _ => folded.extend(letter.to_lowercase()),
    }
}

/// What an abbreviation may stand for, likeliest first.
pub fn expansions(word: &str) -> &'static [&'static str] {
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

/// The keys of `words`: as spelled, then with abbreviations written out in each of up to `most` ways.
pub fn spellings(words: &[String], most: usize) -> Vec<String> {
    let ways = words.iter().map(|word| expansions(word).len()).max().unwrap_or(0);
    let ways = if words.len() > 1 { ways.min(most) } else { 0 };
    let written_out = (0..ways).map(|way| {
        let long = |word: &String| expansions(word).get(way).or(expansions(word).first()).copied();
        words.iter().map(|word| long(word).unwrap_or(word)).collect()
    });
    std::iter::once(words.concat()).chain(written_out).collect()
}

/// Whether a word says what a place is, or links two others, rather than naming it. Nobody finds Mill Creek by "creek".
pub fn is_generic(word: &str) -> bool {
    matches!(
        word,
        "and"
            | "of"
            | "the"
            | "on"
            | "de"
            | "del"
            | "di"
            | "du"
            | "la"
            | "le"
            | "les"
            | "en"
            | "sur"
            | "am"
            | "an"
            | "bay"
            | "branch"
            | "brook"
            | "canal"
            | "canyon"
            | "census"
            | "city"
            | "county"
            | "creek"
            | "designated"
            | "district"
            | "ditch"
            | "division"
            | "draw"
            | "election"
            | "estates"
            | "fork"
            | "gulch"
            | "hill"
            | "historical"
            | "hollow"
            | "home"
            | "island"
            | "lake"
            | "mobile"
            | "mountain"
            | "number"
            | "park"
            | "place"
            | "point"
            | "pond"
            | "precinct"
            | "reservoir"
            | "ridge"
            | "river"
            | "run"
            | "spring"
            | "springs"
            | "township"
            | "valley"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_people_mix_up_share_a_key() {
        for (name, typed) in [
            ("São Paulo", "SAO PAULO"),
            ("Łódź", "lodz"),
            ("Gießen", "giessen"),
            ("İzmir", "izmir"),
            ("Coeur d’Alene", "coeur d alene"),
            ("Kaʻaʻawa", "kaaawa"),
            ("Winston-Salem", "winstonsalem"),
            ("Αθήνα", "ΑΘΗΝΑ"),
            ("Орёл", "орел"),
            ("Ｔｏｋｙｏ", "tokyo"),
        ] {
            assert_eq!(key(name), key(typed), "{name}");
        }
    }

    #[test]
    fn other_scripts_keep_their_letters() {
        assert_eq!(key("巴黎"), "巴黎");
        assert_ne!(key("पाली"), key("पुल"));
    }

    #[test]
    fn abbreviations_are_written_out_only_beside_another_word() {
        assert_eq!(spellings(&words("E. St. Louis"), 2), ["estlouis", "eastsaintlouis", "eastsanktlouis"]);
        assert_eq!(spellings(&words("St"), 2), ["st"]);
    }
}
