//! A capture date at any precision.

use std::{fmt, str::FromStr};

use crate::Error;

/// `undated`, a year, a month or a day. The order is `undated` < `2021` < `2021-06` < `2021-06-14`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vintage {
    // Zero stands for a part that is not known.
    year: u16,
    month: u8,
    day: u8,
}

impl Vintage {
    pub const UNDATED: Self = Self { year: 0, month: 0, day: 0 };

    /// `None` unless this is a real date from 1000 to 2999.
    pub fn new(year: u16, month: Option<u8>, day: Option<u8>) -> Option<Self> {
        let valid = (1000..3000).contains(&year)
            && month.is_none_or(|month| (1..=12).contains(&month))
            && day.is_none_or(|day| month.is_some_and(|month| (1..=days_in(year, month)).contains(&day)));
        valid.then_some(Self { year, month: month.unwrap_or(0), day: day.unwrap_or(0) })
    }

    pub fn is_dated(self) -> bool {
        self != Self::UNDATED
    }

    pub fn year(self) -> Option<u16> {
        self.is_dated().then_some(self.year)
    }

    /// The year alone.
    pub fn whole_year(self) -> Self {
        Self { month: 0, day: 0, ..self }
    }

    /// The first day of the period.
    pub fn first_day(self) -> Option<Self> {
        self.is_dated().then(|| Self { month: self.month.max(1), day: self.day.max(1), ..self })
    }

    /// The last day of the period.
    pub fn last_day(self) -> Option<Self> {
        let month = if self.month == 0 { 12 } else { self.month };
        let day = if self.day == 0 { days_in(self.year, month) } else { self.day };
        self.is_dated().then_some(Self { month, day, ..self })
    }
}

fn days_in(year: u16, month: u8) -> u8 {
    match month {
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl FromStr for Vintage {
    type Err = Error;

    /// Takes the year first, with `-`, `/`, `.`, `_`, `:` or nothing between the parts.
    fn from_str(text: &str) -> Result<Self, Error> {
        let date = text.trim();
        if date.eq_ignore_ascii_case("undated") {
            return Ok(Self::UNDATED);
        }
        let parts: Vec<&str> = if date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit()) {
            vec![&date[..4], &date[4..6], &date[6..]]
        } else {
            date.split(['-', '/', '.', '_', ':']).collect()
        };
        let parse = || match parts[..] {
            [year] => Self::new(year.parse().ok()?, None, None),
            [year, month] => Self::new(year.parse().ok()?, Some(month.parse().ok()?), None),
            [year, month, day] => Self::new(year.parse().ok()?, Some(month.parse().ok()?), Some(day.parse().ok()?)),
            _ => None,
        };
        parse()
            .ok_or_else(|| Error::invalid(text, "a vintage: write the year first, as in 2021, 2021-06 or 2021-06-14"))
    }
}

impl fmt::Display for Vintage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match *self {
            Self { year: 0, .. } => "undated".to_owned(),
            Self { year, month: 0, .. } => format!("{year}"),
            Self { year, month, day: 0 } => format!("{year}-{month:02}"),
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
    fn a_period_has_a_first_and_a_last_day() {
        assert_eq!(vintage("2020-02").last_day(), Some(vintage("2020-02-29")));
        assert_eq!(vintage("2020").first_day(), Some(vintage("2020-01-01")));
        assert_eq!(Vintage::UNDATED.last_day(), None);
    }
}
