//! Tells UTM and MGRS references apart, however they are spaced and labelled.

use super::digit_groups::{THOUSANDS_MARKS, plain_numbers};
use super::{mgrs, utm};

const SEPARATORS: &[u8] = b" ,;:";
const MAX_ZONE_DIGITS: usize = 2;

/// The points that a reference can mean, likeliest first. Empty if the text is not one.
pub fn parse(text: &str) -> Vec<[f64; 2]> {
    let to_ascii = |letter: char| match letter {
        '’' => '\'',
        _ if letter.is_whitespace() => ' ',
        _ => letter.to_ascii_uppercase(),
    };
    let text: String = text.chars().map(to_ascii).collect();
    if !text.is_ascii() {
        return Vec::new();
    }
    parse_plain(&text)
        .or_else(|| THOUSANDS_MARKS.iter().find_map(|&mark| parse_plain(&plain_numbers(&text, mark))))
        .unwrap_or_default()
}

/// Takes upper-case ASCII whose numbers have no marks but a decimal point.
fn parse_plain(text: &str) -> Option<Vec<[f64; 2]>> {
    let is_zone = |field: &str| field.len() <= MAX_ZONE_DIGITS && field.parse::<u8>().is_ok();
    let is_word = |field: &str| field.starts_with(|first: char| first.is_ascii_alphabetic());
    let fields = fields(text);
    match fields[..] {
        // "18T 580736 4504695" or "18TWL8073604695".
        [zone, letter, ref metres @ ..] if is_zone(zone) && is_word(letter) => {
            utm::parse(zone, Some(letter), metres).or_else(|| Some(vec![mgrs::parse(zone, &fields[1..].concat())?]))
        }
        // "18 580736 4504695".
        [zone, ref metres @ ..] if is_zone(zone) => utm::parse(zone, None, metres),
        // "580736 4504695 18".
        [ref metres @ .., zone] if is_zone(zone) => utm::parse(zone, None, metres),
        // "580736 4504695 18N".
        [ref metres @ .., zone, letter] => utm::parse(zone, Some(letter), metres),
        _ => None,
    }
}

/// The numbers, words and other marks of ASCII text, without separators and labels: "ZONE 18T" gives "18" and "T".
fn fields(text: &str) -> Vec<&str> {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let belong_together =
        |a: &u8, b: &u8| (is_numeric(a) && is_numeric(b)) || (a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
    text.as_bytes()
        .chunk_by(belong_together)
        .filter(|field| !SEPARATORS.contains(&field[0]))
        .flat_map(str::from_utf8)
        .filter(|field| !matches!(*field, "UTM" | "ZONE" | "MGRS" | "USNG"))
        .collect()
}
