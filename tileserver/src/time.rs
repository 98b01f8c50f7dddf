//! Times as WMS, WMTS and STAC write them, and the vintages that they mean.

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde_json::{Value, json};
use terra_grid::Vintage;

use crate::error::{ApiError, Result};
use crate::visit::Chosen;

/// The default of a time dimension: every vintage, the newest on top.
pub const CURRENT: &str = "current";

/// A span of whole days, both ends included. `None` leaves an end open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    pub from: Option<Vintage>,
    pub to: Option<Vintage>,
}

impl Period {
    /// Reads a date or an instant, or two with `/` between them, of which one may be `..`.
    pub fn parse(parameter: &'static str, text: &str) -> Result<Self> {
        let (from, to) = text.split_once('/').unwrap_or((text, text));
        let end = |text: &str| match text {
            "" | ".." => Ok(None),
            text => date(text).map(Some).ok_or_else(|| {
                ApiError::invalid(
                    parameter,
                    "expected a time such as 2021, 2021-06-14 or 2021-06-14T00:00:00Z, or start/end",
                )
            }),
        };
        let period = Self { from: end(from)?.and_then(Vintage::first_day), to: end(to)?.and_then(Vintage::last_day) };
        match period {
            Self { from: None, to: None } => Err(ApiError::invalid(parameter, "give a start, an end or both")),
            Self { from: Some(from), to: Some(to) } if from > to => {
                Err(ApiError::invalid(parameter, "it ends before it starts"))
            }
            period => Ok(period),
        }
    }

    /// `undated` falls in no period.
    pub fn overlaps(self, vintage: Vintage) -> bool {
        let (Some(first), Some(last)) = (vintage.first_day(), vintage.last_day()) else { return false };
        self.from.is_none_or(|from| from <= last) && self.to.is_none_or(|to| first <= to)
    }
}

fn date(text: &str) -> Option<Vintage> {
    if !text.contains(['T', 't']) {
        return text.parse().ok();
    }
    // A `+` that a client did not escape arrives as a space.
    let text = text.replace(' ', "+");
    let in_utc = text.parse().map(|instant: Timestamp| TimeZone::UTC.to_datetime(instant));
    let day = in_utc.or_else(|_| text.parse::<civil::DateTime>()).ok()?;
    let day = day.date().clamp(civil::date(1000, 1, 1), civil::date(2999, 12, 31));
    Vintage::new(day.year() as u16, Some(day.month() as u8), Some(day.day() as u8))
}

/// The first and last instants of a vintage, in RFC 3339.
pub fn instants(vintage: Vintage) -> Option<[String; 2]> {
    Some([format!("{}T00:00:00Z", vintage.first_day()?), format!("{}T23:59:59Z", vintage.last_day()?)])
}

/// A collection's extent in space and time, as OGC API and STAC write it.
pub fn extent(chosen: &Chosen) -> Value {
    let spans = || chosen.vintages().filter_map(|summary| instants(summary.vintage));
    let interval = [spans().map(|[start, _]| start).min(), spans().map(|[_, end]| end).max()];
    json!({"spatial": {"bbox": [chosen.bounds()]}, "temporal": {"interval": [interval]}})
}

/// The values of a theme's time dimension. A theme with no dated vintage has no such dimension.
pub fn dimension(chosen: &Chosen) -> Vec<Vintage> {
    let dated = chosen.vintages().map(|summary| summary.vintage).filter(|vintage| vintage.is_dated());
    dated.filter(|_| chosen.selection().vintage.is_none()).collect()
}

/// What `TIME` picks from a theme, oldest first: the vintage that it names, else all that it overlaps.
pub fn select(chosen: Chosen, time: Option<&str>) -> Result<Vec<Chosen>> {
    let is_default = |time: &&str| [CURRENT, "default", "{Time}"].iter().any(|word| time.eq_ignore_ascii_case(word));
    let Some(time) = time.filter(|time| !is_default(time) && !dimension(&chosen).is_empty()) else {
        return Ok(vec![chosen]);
    };
    if let Some((_, named)) = chosen.each_vintage().find(|(vintage, _)| vintage.to_string() == time) {
        return Ok(vec![named]);
    }
    let period = Period::parse("TIME", time)?;
    let within: Vec<Chosen> =
        chosen.each_vintage().filter(|(vintage, _)| period.overlaps(*vintage)).map(|(_, one)| one).collect();
    // An animation steps through spans that are often empty, but a single time that matches nothing is a mistake.
    match within.is_empty() && !time.contains('/') {
        true => Err(ApiError::invalid("TIME", format_args!("{} has no vintage at that time", chosen.name()))),
        false => Ok(within),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_overlaps_the_vintages_that_share_a_day_with_it() {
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
