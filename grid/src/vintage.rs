//! A capture date at any precision.

use std::ops::RangeInclusive;
use std::{fmt, str::FromStr};

use jiff::civil::Date;

use crate::Error;

/// Any other number is more likely a mistake, such as a year of two digits.
const YEARS: RangeInclusive<u16> = 1000..=2999;
/// Stands for a part of the date that is not known, and sorts before those that are.
const UNKNOWN: u8 = 0;

/// `undated`, a year, a month or a day. The order is `undated` < `2021` < `2021-06` < `2021-06-14`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vintage {
    /// Zero if undated.
    year: u16,
    month: u8,
    day: u8,
}

impl Vintage {
    pub const UNDATED: Self = Self { year: 0, month: UNKNOWN, day: UNKNOWN };

    /// `None` unless this is a real date from 1000 to 2999.
    pub fn new(year: u16, month: Option<u8>, day: Option<u8>) -> Option<Self> {
        if !YEARS.contains(&year) || (month.is_none() && day.is_some()) {
            return None;
        }
        calendar_date(year, month.unwrap_or(1), day.unwrap_or(1))?;
        Some(Self { year, month: month.unwrap_or(UNKNOWN), day: day.unwrap_or(UNKNOWN) })
    }

    pub fn is_dated(self) -> bool {
        self != Self::UNDATED
    }

    pub fn year(self) -> Option<u16> {
        if self.is_dated() { Some(self.year) } else { None }
    }

    /// Whether it is known to the day.
    pub fn is_day(self) -> bool {
        self.day != UNKNOWN
    }

    /// Whether `other` is this period or lies within it. `undated` is no period, and lies in none.
    pub fn includes(self, other: Self) -> bool {
        let allows = |ours: u8, theirs: u8| ours == UNKNOWN || ours == theirs;
        self.is_dated() && self.year == other.year && allows(self.month, other.month) && allows(self.day, other.day)
    }

    /// The year alone.
    pub fn whole_year(self) -> Self {
        Self { month: UNKNOWN, day: UNKNOWN, ..self }
    }

    /// The first day of the period.
    pub fn first_day(self) -> Option<Self> {
        let year = self.year()?;
        Some(Self { year, month: self.month.max(1), day: self.day.max(1) })
    }

    /// The last day of the period.
    pub fn last_day(self) -> Option<Self> {
        let first = self.first_day()?;
        let first = calendar_date(first.year, first.month, first.day)?;
        let last = match self {
            Self { month: UNKNOWN, .. } => first.last_of_year(),
            Self { day: UNKNOWN, .. } => first.last_of_month(),
            _ => first,
        };
        Some(Self { year: self.year, month: last.month() as u8, day: last.day() as u8 })
    }

    /// From a year, and perhaps a month and a day.
    fn from_parts(parts: &[&str]) -> Option<Self> {
        match parts {
            [year] => Self::new(year.parse().ok()?, None, None),
            [year, month] => Self::new(year.parse().ok()?, Some(month.parse().ok()?), None),
            [year, month, day] => Self::new(year.parse().ok()?, Some(month.parse().ok()?), Some(day.parse().ok()?)),
            _ => None,
        }
    }
}

/// `None` if the calendar has no such day.
fn calendar_date(year: u16, month: u8, day: u8) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

impl FromStr for Vintage {
    type Err = Error;

    /// Takes the year first, with `-`, `/`, `.`, `_`, `:` or nothing between the parts.
    fn from_str(text: &str) -> Result<Self, Error> {
        let date = text.trim();
        if date.eq_ignore_ascii_case("undated") {
            return Ok(Self::UNDATED);
        }
        let is_compact = date.len() == "YYYYMMDD".len() && date.bytes().all(|byte| byte.is_ascii_digit());
        let parts: Vec<&str> = if is_compact {
            vec![&date[..4], &date[4..6], &date[6..]]
        } else {
            date.split(['-', '/', '.', '_', ':']).collect()
        };
        Self::from_parts(&parts)
            .ok_or_else(|| Error::invalid(text, "a vintage: write the year first, as in 2021, 2021-06 or 2021-06-14"))
    }
}

impl fmt::Display for Vintage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match *self {
            Self::UNDATED => "undated".to_owned(),
            Self { year, month: UNKNOWN, .. } => format!("{year}"),
            Self { year, month, day: UNKNOWN } => format!("{year}-{month:02}"),
            Self { year, month, day } => format!("{year}-{month:02}-{day:02}"),
        })
    }
}

crate::serde_as_text!(Vintage);

#[cfg(test)]
mod tests {
    use super::*;

    fn vintage(text: &str) -> Vintage {
        text.parse().unwrap()
    }

    #[test]
    fn a_more_precise_date_is_newer() {
        assert!(["undated", "2020-12-31", "2021", "2021-06", "2021-06-14"].map(vintage).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn year_first_spellings_agree_and_ambiguous_ones_are_refused() {
        for text in ["2021-06-04", "2021/6/4", "2021.06.04", "20210604", " 2021_06_04 "] {
            assert_eq!(vintage(text).to_string(), "2021-06-04");
        }
        for text in ["04/06/2021", "21", "2021-13", "2021-02-29", "2021-00", "", "june"] {
            assert!(text.parse::<Vintage>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_period_includes_itself_and_what_lies_within_it() {
        for (period, other, is_included) in [
            ("2021", "2021", true),
            ("2021", "2021-06-14", true),
            ("2021-06", "2021-06-14", true),
            ("2021-06", "2021", false),
            ("2021-06", "2021-07-14", false),
            ("2021-06-14", "2021-06-15", false),
            ("2021", "2022", false),
            ("undated", "undated", false),
        ] {
            assert_eq!(vintage(period).includes(vintage(other)), is_included, "{period} {other}");
        }
    }

    #[test]
    fn a_period_has_a_first_and_a_last_day() {
        assert_eq!(vintage("2020-02").last_day(), Some(vintage("2020-02-29")));
        assert_eq!(vintage("2020").first_day(), Some(vintage("2020-01-01")));
        assert_eq!(vintage("2020").last_day(), Some(vintage("2020-12-31")));
        assert_eq!(vintage("1900-02").last_day(), Some(vintage("1900-02-28")));
        assert_eq!(vintage("2020-02-03").last_day(), Some(vintage("2020-02-03")));
        assert_eq!(Vintage::UNDATED.last_day(), None);
    }
}
