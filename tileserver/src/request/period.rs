//! Spans of time, as WMS, WMTS and STAC write them.

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use terra_grid::Vintage;

use crate::reply::{ApiError, Result};

/// The days that a vintage can name. Clients write an open end as the year 1 or 9999, which is brought within these.
const FIRST_DAY: civil::Date = civil::date(1000, 1, 1);
const LAST_DAY: civil::Date = civil::date(2999, 12, 31);

/// A span of whole days, both ends included. `None` leaves an end open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    pub from: Option<Vintage>,
    pub to: Option<Vintage>,
}

impl Period {
    /// Reads a date or an instant, or two with `/` between them, of which one may be `..`.
    pub fn parse(parameter: &'static str, text: &str) -> Result<Self> {
        let (start, end) = text.split_once('/').unwrap_or((text, text));
        let from = parse_end(parameter, start)?.and_then(Vintage::first_day);
        let to = parse_end(parameter, end)?.and_then(Vintage::last_day);
        match (from, to) {
            (None, None) => Err(ApiError::invalid(parameter, "give a start, an end or both")),
            (Some(from), Some(to)) if from > to => Err(ApiError::invalid(parameter, "it ends before it starts")),
            _ => Ok(Self { from, to }),
        }
    }

    /// `undated` falls in no period.
    pub fn overlaps(self, vintage: Vintage) -> bool {
        let Some(first_day) = vintage.first_day() else { return false };
        let Some(last_day) = vintage.last_day() else { return false };
        self.from.is_none_or(|from| from <= last_day) && self.to.is_none_or(|to| first_day <= to)
    }
}

/// One end of a span, or `None` if it is open.
fn parse_end(parameter: &'static str, text: &str) -> Result<Option<Vintage>> {
    if matches!(text, "" | "..") {
        return Ok(None);
    }
    let date = if text.contains(['T', 't']) { day_of_instant(text) } else { text.parse().ok() };
    let expected = "expected a time such as 2021, 2021-06-14 or 2021-06-14T00:00:00Z, or start/end";
    date.map(Some).ok_or_else(|| ApiError::invalid(parameter, expected))
}

/// The day in UTC, or as written where there is no offset.
fn day_of_instant(text: &str) -> Option<Vintage> {
    // A `+` that a client did not escape arrives as a space.
    let text = text.replace(' ', "+");
    let time = match text.parse::<Timestamp>() {
        Ok(instant) => TimeZone::UTC.to_datetime(instant),
        Err(_) => text.parse::<civil::DateTime>().ok()?,
    };
    let day = time.date().clamp(FIRST_DAY, LAST_DAY);
    Vintage::new(day.year() as u16, Some(day.month() as u8), Some(day.day() as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_overlaps_the_vintages_with_a_day_in_it() {
        for (period, vintage, expected) in [
            ("2021-06-14T12:00:00Z", "2021", true),
            ("2021-12-31T23:00:00-05:00", "2021", false),
            ("2021", "2021-12-31", true),
            ("2021-01-01T00:00:00", "2020", false),
            ("../2020-01-01T00:00:00.000Z", "2020", true),
            ("2021-07/..", "2021-06-30", false),
            ("0001-01-01T00:00:00Z/9999-01-01T00:00:00Z", "1938", true),
            ("1000/2999", "undated", false),
        ] {
            let overlaps = Period::parse("time", period).unwrap().overlaps(vintage.parse().unwrap());
            assert_eq!(overlaps, expected, "{period} and {vintage}");
        }
        for period in ["yesterday", "2022/2021", "../..", "2021-13", "2021/06/14"] {
            assert!(Period::parse("time", period).is_err(), "{period}");
        }
    }
}
