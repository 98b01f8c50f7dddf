//! Folds text to lower-case words with no accents or punctuation.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The folded words of `text`. Scripts other than Latin keep their own letters, because transliteration would confuse
/// Paris (巴黎) with Bali.
pub fn words(text: &str) -> Vec<String> {
    folded(text).split_ascii_whitespace().map(str::to_owned).collect()
}

/// The same words, with spaces between them.
pub fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    if text.is_ascii() {
        for letter in text.chars() {
            fold(letter, &mut folded);
        }
    } else {
        // People type ´ for an apostrophe. Decomposed, it would be a space and an accent, and so end the word.
        for letter in text.chars().filter(|&letter| letter != '´').nfkd() {
            fold(letter, &mut folded);
        }
    }
    folded
}

/// The folded words run together, with no abbreviation written out.
pub fn key(text: &str) -> String {
    words(text).concat()
}

/// Appends what one decomposed character becomes: letters, a space or nothing.
fn fold(letter: char, folded: &mut String) {
    match letter {
        'a'..='z' | 'A'..='Z' | '0'..='9' => folded.push(letter.to_ascii_lowercase()),
        '&' => folded.push_str(" and "),
        // Apostrophes, the ʻokina and invisible joiners do not end a word.
        '\'' | '`' | '‘' | '’' | '\u{2b0}'..='\u{2ff}' | '\u{ad}' | '\u{200c}'..='\u{200f}' => {}
        // Accents, and the vowel points that Hebrew and Arabic are usually typed without.
        '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' => {}
        // Any other punctuation ends a word.
        _ if letter.is_ascii() || !(letter.is_alphanumeric() || is_combining_mark(letter)) => folded.push(' '),
        'ə' | 'Ə' => folded.push('e'),
        // Latin letters that do not decompose, such as ł and ß.
        '\u{c0}'..='\u{2af}' | '\u{1e00}'..='\u{1eff}' => {
            let plain = deunicode::deunicode_char(letter).unwrap_or_default().chars();
            folded.extend(plain.filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()));
        }
        // Sigma has its own form at the end of a word.
        'ς' => folded.push('σ'),
        _ => folded.extend(letter.to_lowercase()),
    }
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
}
