//! The `datetime` of a search, which STAC holds to a stricter form than WMS does its `TIME`.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex_lite::Regex;

use crate::reply::{ApiError, Result};
use crate::request::Period;

const PARAMETER: &str = "datetime";

/// A `+` that a client did not escape arrives as a space.
static RFC_3339: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+ ]\d\d:\d\d)$").expect("the pattern is valid")
});

/// An instant must be in RFC 3339, and a day alone is not one. A year, a month and a span of dates are taken too.
pub fn parse(text: &str) -> Result<Period> {
    let period = Period::parse(PARAMETER, text)?;
    let is_malformed_instant = |end: &str| end.contains(['T', 't']) && !RFC_3339.is_match(end);
    if text.split('/').any(is_malformed_instant) {
        return Err(ApiError::invalid(PARAMETER, "expected an instant with its offset, as in 2021-06-14T10:30:00Z"));
    }
    if let Ok(day) = Date::strptime("%Y-%m-%d", text) {
        let cause = format_args!("STAC takes no day alone; write {day}T00:00:00Z, which finds all of that day");
        return Err(ApiError::invalid(PARAMETER, cause));
    }
    Ok(period)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_stac_forbids_is_refused() {
        for text in ["2021", "2021-06", "2015/2021", "2021-06-14/2021-06-14", "2021-06-14T10:30:00.5 01:00/.."] {
            assert!(parse(text).is_ok(), "{text}");
        }
        for text in ["2021-06-14", "2021-06-14T10:30:00", "../2021-06-14T10:30:00+0100", "2021/current"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
