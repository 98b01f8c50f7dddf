//! Dates that are all digits, and the numbers that only look like them.

use std::ops::{Range, RangeInclusive};

use terra_grid::Vintage;

use super::vocabulary::{has_unit, is_imagery, is_labelled};
use super::words::Place;
use super::{DayOrder, Mention, Spelling, day_of, month_of, with_short_year};

/// Wider than the years of any scene, so that a date in the future is passed over whole.
const YEARS: RangeInclusive<u16> = 1700..=2099;
/// Before this, six digits are as likely a day with a short year: `201105` may be 5 November 2020.
const FIRST_YEAR_OF_COMPACT_MONTHS: u16 = 2013;
/// A day, then nothing or the time to the minute, the second or the millisecond.
const COMPACT_DAY_DIGITS: [usize; 4] = [8, 12, 14, 17];
const SEPARATORS: [&str; 6] = ["-", "_", ".", "/", " ", ":"];
/// Tile numbers are seldom joined by these, so a date that has them needs no leading zeros.
const DATE_PUNCTUATION: [&str; 3] = ["-", ".", "/"];
/// Fewer letters beside a number are a map sheet's, an axis or part of a code.
const MIN_WORD_LETTERS: usize = 3;

pub fn starting_at(start: Place, today: Vintage) -> Option<Mention> {
    if start.digits() == 0 {
        return None;
    }
    let day = compact_day(start).or_else(|| year_month_day(start)).or_else(|| year_last(start));
    if day.is_some() || is_labelled(start) {
        return day;
    }
    short_year(start, today)
        .or_else(|| compact_month(start))
        .or_else(|| year_month(start))
        .or_else(|| month_year(start))
        .or_else(|| bare_year(start))
}

pub fn year(word: Place) -> Option<u16> {
    word.number(4..=4).filter(|year| YEARS.contains(year))
}

/// Whether a year is followed by its month and day.
pub fn starts_day(start: Place) -> bool {
    year_month_day(start).is_some()
}

/// A mention of so many words, which begins with its year.
fn from_year(start: Place, length: usize, date: Vintage, spelling: Spelling) -> Mention {
    Mention { readings: vec![date], spelling, words: start.index..start.index + length, year_word: start.index }
}

/// Some digits of a longer number.
fn part(number: Place, digits: Range<usize>) -> Option<u16> {
    number.text().get(digits)?.parse().ok()
}

/// The separator that joins three numbers, if it is the same twice.
fn separator(start: Place<'_>) -> Option<&str> {
    let gap = start.next().gap();
    (SEPARATORS.contains(&gap) && start.next().next().gap() == gap).then_some(gap)
}

/// `20260614`, `202606141030` or `14062026`
fn compact_day(start: Place) -> Option<Mention> {
    if !COMPACT_DAY_DIGITS.contains(&start.digits()) {
        return None;
    }
    let year = part(start, 0..4)?;
    let is_time_valid =
        part(start, 8..10).is_none_or(|hour| hour < 24) && part(start, 10..12).is_none_or(|minute| minute < 60);
    if YEARS.contains(&year)
        && is_time_valid
        && let Some(date) = day_of(year, part(start, 4..6)?, part(start, 6..8)?)
    {
        let spelling = if start.digits() == 8 { Spelling::EightDigits } else { Spelling::Plain };
        return Some(from_year(start, 1, date, spelling));
    }
    if start.digits() != 8 || is_labelled(start) {
        return None;
    }
    let year = part(start, 4..8).filter(|year| YEARS.contains(year))?;
    in_either_order(year, [part(start, 0..2)?, part(start, 2..4)?], start.index..start.index + 1)
}

/// `2026-06-14`, `2026_06_14` or `2026.6.4`
fn year_month_day(start: Place) -> Option<Mention> {
    let year = year(start)?;
    let separator = separator(start)?;
    let is_punctuated = DATE_PUNCTUATION.contains(&separator);
    let digits = if is_punctuated { 1..=2 } else { 2..=2 };
    let day_word = start.next().next();
    let date = day_of(year, start.next().number(digits.clone())?, day_word.number(digits)?)?;
    if has_unit(day_word) {
        return None;
    }
    let spelling = if is_punctuated { Spelling::Plain } else { Spelling::YearAndNumbers };
    Some(from_year(start, 3, date, spelling))
}

/// `14.06.2026` or `6_14_2026`
fn year_last(start: Place) -> Option<Mention> {
    separator(start)?;
    let year_word = start.next().next();
    let year = year(year_word)?;
    let numbers = [start.number(1..=2)?, start.next().number(1..=2)?];
    // In `site3_06_2026`, the first number belongs to the site.
    if is_labelled(start) || (start.is_attached() && start.digits() == 1) || starts_day(year_word) {
        return None;
    }
    in_either_order(year, numbers, start.index..year_word.index + 1)
}

/// If both orders give a date, that with the day first comes first.
fn in_either_order(year: u16, [first, second]: [u16; 2], words: Range<usize>) -> Option<Mention> {
    let (readings, order) = match (day_of(year, second, first), day_of(year, first, second)) {
        (Some(date), Some(_)) if first == second => (vec![date], None),
        (Some(day_first), Some(month_first)) => (vec![day_first, month_first], None),
        (Some(date), None) => (vec![date], Some(DayOrder::DayFirst)),
        (None, Some(date)) => (vec![date], Some(DayOrder::MonthFirst)),
        (None, None) => return None,
    };
    Some(Mention { readings, spelling: Spelling::YearLast(order), year_word: words.end - 1, words })
}

/// `6-14-26`, or `14.06.26`, which may also have its year first.
fn short_year(start: Place, today: Vintage) -> Option<Mention> {
    let separator = separator(start).filter(|separator| DATE_PUNCTUATION.contains(separator))?;
    let last = start.next().next();
    let is_joined_to_number = |place: Place, gap: &str| place.digits() > 0 && gap == separator;
    let is_in_longer_run =
        is_joined_to_number(start.previous(), start.gap()) || is_joined_to_number(last.next(), last.next().gap());
    if is_in_longer_run || start.is_attached() || last.next().is_attached() {
        return None;
    }
    let first = start.number(1..=2)?;
    let second = start.next().number(1..=2)?;
    let third = last.number(2..=2)?;

    let mut readings = Vec::new();
    readings.extend(with_short_year(third, second, first, today));
    readings.extend(with_short_year(third, first, second, today));
    if start.digits() == 2 && start.next().digits() == 2 {
        readings.extend(with_short_year(first, second, third, today));
    }
    readings.sort();
    readings.dedup();
    let words = start.index..last.index + 1;
    (!readings.is_empty()).then_some(Mention { readings, spelling: Spelling::ShortYear, words, year_word: last.index })
}

/// `202606`
fn compact_month(start: Place) -> Option<Mention> {
    let is_coordinate = [start.previous(), start.next()].iter().any(|other| other.digits() >= start.digits());
    let is_in_code = start.is_attached() && !is_imagery(start.previous().text());
    if start.digits() != 6 || is_coordinate || is_in_code || start.next().is_attached() {
        return None;
    }
    let year = part(start, 0..4).filter(|year| (FIRST_YEAR_OF_COMPACT_MONTHS..=*YEARS.end()).contains(year))?;
    Some(from_year(start, 1, month_of(year, part(start, 4..6)?)?, Spelling::Plain))
}

/// `2026-06` or `2026_06`
fn year_month(start: Place) -> Option<Mention> {
    let year = year(start)?;
    let month_word = start.next();
    let date = month_of(year, month_word.number(2..=2)?)?;
    // In `2026_06_3` and `2026_06_45`, the numbers are a row and a column.
    let after = month_word.next();
    let is_row = after.number(1..=2).is_some() && after.gap() == month_word.gap() && !has_unit(after);
    let is_joined = SEPARATORS.contains(&month_word.gap()) && month_word.gap() != " ";
    if !is_joined || is_row || after.is_attached() || has_unit(month_word) || is_in_code(start) {
        return None;
    }
    Some(from_year(start, 2, date, Spelling::YearAndNumbers))
}

/// `06-2026`
fn month_year(start: Place) -> Option<Mention> {
    let year_word = start.next();
    let date = month_of(year(year_word)?, start.number(2..=2)?)?;
    let stands_alone = start.previous().digits() == 0 && year_word.next().digits() == 0 && !start.is_attached();
    if !DATE_PUNCTUATION.contains(&year_word.gap()) || !stands_alone {
        return None;
    }
    let words = start.index..year_word.index + 1;
    Some(Mention { readings: vec![date], spelling: Spelling::YearAndNumbers, words, year_word: year_word.index })
}

/// `2026`, or the first year of a season such as `2025-2026`
fn bare_year(start: Place) -> Option<Mention> {
    let year = year(start)?;
    let date = Vintage::new(year, None, None)?;
    let after = start.next();
    if after.gap() == "-" && after.number(4..=4) == Some(year + 1) {
        return Some(from_year(start, 2, date, Spelling::BareYear));
    }
    let is_decimal =
        (start.gap() == "." && start.previous().digits() > 0) || (after.gap() == "." && after.digits() > 0);
    if is_decimal || has_unit(start) || is_in_code(start) || is_scale(start) || is_half_of_tile_number(start) {
        return None;
    }
    Some(from_year(start, 1, date, Spelling::BareYear))
}

/// As in `SU1999`, `N2000` and `f3a2019bc`, but not `Ortho2023` or `2023Ortho`.
fn is_in_code(number: Place) -> bool {
    let is_word = |place: Place| place.text().chars().count() >= MIN_WORD_LETTERS;
    let before = number.previous();
    let after = number.next();
    match (number.is_attached(), after.is_attached()) {
        (false, false) => false,
        (true, false) => !is_word(before) || (before.is_attached() && before.previous().digits() > 0),
        (false, true) => !is_word(after),
        (true, true) => !is_imagery(before.text()) && !is_imagery(after.text()),
    }
}

/// As in `1:2000`, `1_2000` and `1 to 2000`.
fn is_scale(number: Place) -> bool {
    let mut before = number.previous();
    if matches!(before.text(), "to" | "in") {
        before = before.previous();
    }
    before.text() == "1" && !before.is_attached() && number.text().ends_with("00")
}

/// Two numbers of four digits are a column and a row. Of three, the first or the last may be a year.
fn is_half_of_tile_number(number: Place) -> bool {
    // A frame's number has leading zeros.
    let is_ordinate = |place: Place| place.digits() == 4 && !place.text().starts_with('0');
    let after = number.next();
    let before = number.previous();
    let pairs_with_next = is_ordinate(after) && !is_ordinate(after.next());
    let pairs_with_previous = is_ordinate(before) && !is_ordinate(before.previous()) && !is_labelled(before);
    let is_named_year = number.is_attached() && is_imagery(before.text());
    (pairs_with_next || pairs_with_previous) && !is_named_year
}
