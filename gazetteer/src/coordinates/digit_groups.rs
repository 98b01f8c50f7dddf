//! Metres as people write them: with marks between the thousands, and with a decimal comma.

const GROUP_DIGITS: usize = 3;

/// Those that are in use: 424,876 and 424.876 and 424'876 and 424 876.
pub const THOUSANDS_MARKS: [char; 4] = [',', '.', '\'', ' '];

/// The text without this mark between thousands, and with a point for each decimal comma.
pub fn plain_numbers(text: &str, thousands_mark: char) -> String {
    let mut plain = String::new();
    for (at, letter) in text.char_indices() {
        let digits_before = text[..at].bytes().rev().take_while(u8::is_ascii_digit).count();
        let digits_after = text[at + letter.len_utf8()..].bytes().take_while(u8::is_ascii_digit).count();
        let is_between_groups = (1..=GROUP_DIGITS).contains(&digits_before) && digits_after == GROUP_DIGITS;
        let is_before_fraction = digits_before >= GROUP_DIGITS && (1..=GROUP_DIGITS).contains(&digits_after);
        match letter {
            _ if letter == thousands_mark && is_between_groups => {}
            ',' if is_before_fraction && thousands_mark != ',' => plain.push('.'),
            _ => plain.push(letter),
        }
    }
    plain
}
