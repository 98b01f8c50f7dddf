//! Latitude and longitude in degrees, with or without minutes, seconds and compass letters.
//!
//! A pair is found by trying each place at which the text could be cut in two, until both halves are angles.

use std::ops::RangeInclusive;

use super::lexer::{self, Axis, Comma, Lexeme, Sign};

/// Degrees, minutes and seconds.
const MAX_PARTS: usize = 3;
/// Minutes in a degree, and seconds in a minute.
const SIXTY: f64 = 60.0;
/// The whole digits of DDMMSS and of DDDMMSS.
const PACKED_DIGITS: RangeInclusive<usize> = 6..=7;

#[derive(Clone, Copy)]
struct Angle {
    degrees: f64,
    /// `None` if no letter or label says.
    axis: Option<Axis>,
}

impl Angle {
    fn may_be(self, axis: Axis) -> bool {
        self.axis.is_none_or(|named| named == axis)
    }
}

/// The `[lon, lat]` points that the text can mean: two where nothing but convention puts the latitude first.
pub fn parse_pair(text: &str) -> Vec<[f64; 2]> {
    let text = lexer::normalise(text);
    let is_wkt = text.starts_with("point");
    let text = text.trim_start_matches("point").trim_start_matches("geo:");
    // A comma can be the decimal mark only if something else is there to separate the angles.
    let comma = if !text.contains('.') && text.contains([' ', ';']) { Comma::DecimalMark } else { Comma::Separator };
    let Some(lexemes) = lexer::lexemes(text, comma) else { return Vec::new() };
    let Some([first, second]) = (1..lexemes.len()).find_map(|at| two_angles(&lexemes[..at], &lexemes[at..])) else {
        return Vec::new();
    };

    let mut points = Vec::new();
    // WKT always has the longitude first.
    if !is_wkt {
        points.extend(point(second, first));
    }
    points.extend(point(first, second));
    points.dedup();
    points
}

/// One cell of a table, in signed degrees. `None` if it is not an angle, or names the other axis.
pub fn parse_angle(text: &str, axis: Axis) -> Option<f64> {
    if let Ok(degrees) = text.parse::<f64>()
        && degrees.is_finite()
    {
        return Some(degrees);
    }
    let mut text = lexer::normalise(text);
    // A spreadsheet's accounting format writes -111.5 as (111.5).
    if let Some(inside) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        text = format!("-{inside}");
    }
    let angle = one_angle(&lexer::lexemes(&text, Comma::DecimalMark)?)?;
    if angle.may_be(axis) { Some(angle.degrees) } else { None }
}

fn point(lon: Angle, lat: Angle) -> Option<[f64; 2]> {
    let axes_agree = lon.may_be(Axis::Longitude) && lat.may_be(Axis::Latitude);
    let is_on_earth = lon.degrees.abs() <= 180.0 && lat.degrees.abs() <= 90.0;
    if axes_agree && is_on_earth { Some([lon.degrees, lat.degrees]) } else { None }
}

/// `None` unless each half is an angle, and this is plainly where the first one ends. Neither half is empty.
fn two_angles(before: &[Lexeme], after: &[Lexeme]) -> Option<[Angle; 2]> {
    let first = one_angle(before)?;
    if let [Lexeme::Separator, rest @ ..] = after {
        return Some([first, one_angle(rest)?]);
    }
    let second = one_angle(after)?;

    // With no separator, the two must be written alike.
    let starts_with_name = |half: &[Lexeme]| matches!(half[0], Lexeme::AxisName { .. });
    let is_alike = match (first.axis, second.axis) {
        (Some(_), Some(_)) => starts_with_name(before) == starts_with_name(after),
        (None, None) => before.len() == after.len(),
        _ => false,
    };
    if is_alike { Some([first, second]) } else { None }
}

/// One to three numbers. A label may come before them, and one compass letter before or after.
fn one_angle(mut lexemes: &[Lexeme]) -> Option<Angle> {
    let mut axis = None;
    let mut compass_sign = None;
    if let [Lexeme::AxisName { axis: named, sign }, rest @ ..] = lexemes {
        axis = Some(*named);
        compass_sign = *sign;
        lexemes = rest;
    }
    if let [rest @ .., Lexeme::AxisName { axis: named, sign: Some(sign) }] = lexemes {
        if compass_sign.is_some() || axis.is_some_and(|label| label != *named) {
            return None;
        }
        axis = Some(*named);
        compass_sign = Some(*sign);
        lexemes = rest;
    }

    // A pair is never cut at a hyphen, or a parcel's number would be a point.
    if matches!(lexemes, [Lexeme::Hyphen, ..] | [.., Lexeme::Hyphen]) {
        return None;
    }

    let mut numbers = Vec::new();
    for lexeme in lexemes.iter().filter(|&&lexeme| lexeme != Lexeme::Hyphen) {
        let Lexeme::Number(number) = *lexeme else { return None };
        numbers.push(number);
    }
    if let [packed] = numbers[..]
        && compass_sign.is_some()
        && let Some(parts) = unpack(packed)
    {
        numbers = parts.to_vec();
    }

    let has_minus = numbers.first()?.starts_with('-');
    let size = unsigned_degrees(&numbers)?;
    let degrees = match compass_sign {
        Some(Sign::Positive) if has_minus => return None,
        Some(Sign::Negative) => -size,
        _ if has_minus => -size,
        _ => size,
    };
    Some(Angle { degrees, axis })
}

/// GNIS and flight plans run degrees, minutes and seconds together, as in 0740240W.
fn unpack(number: &str) -> Option<[&str; MAX_PARTS]> {
    let whole_digits = number.bytes().take_while(u8::is_ascii_digit).count();
    if !PACKED_DIGITS.contains(&whole_digits) {
        return None;
    }
    let (degrees, rest) = number.split_at(whole_digits - "MMSS".len());
    let (minutes, seconds) = rest.split_at("MM".len());
    Some([degrees, minutes, seconds])
}

/// Adds up degrees, minutes and seconds. Only the first may have a sign, and only the last a fraction.
fn unsigned_degrees(parts: &[&str]) -> Option<f64> {
    if parts.len() > MAX_PARTS {
        return None;
    }
    let mut degrees = 0.0;
    for (at, part) in parts.iter().enumerate() {
        let value: f64 = part.replace(',', ".").parse().ok()?;
        let is_first = at == 0;
        let is_last = at + 1 == parts.len();
        if !is_first && (value >= SIXTY || part.starts_with(['-', '+'])) {
            return None;
        }
        if !is_last && value.fract() != 0.0 {
            return None;
        }
        degrees += value.abs() / SIXTY.powi(at as i32);
    }
    Some(degrees)
}
