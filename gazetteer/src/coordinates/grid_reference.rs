//! Tells UTM and MGRS references apart, however they are spaced and labelled.

use super::{mgrs, utm};

const SEPARATORS: &[u8] = b" \t,;:";
const MAX_ZONE_DIGITS: usize = 2;

/// The points that a reference can mean, likeliest first. Empty if the text is not one.
pub fn parse(text: &str) -> Vec<[f64; 2]> {
    if !text.is_ascii() {
        return Vec::new();
    }
    let text = text.to_ascii_uppercase();
    let fields = fields(&text);
    let points = match fields[..] {
        // "18T 580736 4504695" or "18TWL8073604695".
        [zone, letter, ref metres @ ..] if zone.len() <= MAX_ZONE_DIGITS => {
            utm::parse(zone, letter, metres).or_else(|| Some(vec![mgrs::parse(zone, &fields[1..].concat())?]))
        }
        // "580736 4504695 18N".
        [ref metres @ .., zone, letter] => utm::parse(zone, letter, metres),
        _ => None,
    };
    points.unwrap_or_default()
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
