//! A theme's vintages as the time dimension of WMS and WMTS.

use std::collections::BTreeSet;

use terra_grid::Vintage;

use crate::access::VisibleLayer;
use crate::reply::{ApiError, Result};
use crate::request::Period;

/// The default: every vintage, the newest on top.
pub const CURRENT: &str = "current";
/// A client that knows no dimensions leaves the template's variable as it is.
const WORDS_FOR_DEFAULT: [&str; 3] = [CURRENT, "default", "{Time}"];
/// At the end of a span. The first is the standard's word, and people try the others.
const WORDS_FOR_OPEN_END: [&str; 3] = [CURRENT, "present", "now"];

/// The first day of each dated vintage, because QGIS reads only full dates. A layer that is named with
/// a date has no such dimension.
pub fn values(layer: &VisibleLayer) -> BTreeSet<Vintage> {
    if layer.selection().vintage.is_some() {
        return BTreeSet::new();
    }
    layer.vintages().filter_map(|summary| summary.vintage.first_day()).collect()
}

/// What `TIME` picks from a layer, oldest first: what it names, as a date after `@` would; else the vintages that begin on
/// its day; else all that it overlaps.
pub fn select(layer: VisibleLayer, time: Option<&str>) -> Result<Vec<VisibleLayer>> {
    let time = time.unwrap_or(CURRENT);
    if is_one_of(WORDS_FOR_DEFAULT, time) || values(&layer).is_empty() {
        return Ok(vec![layer]);
    }
    let date = time.parse().ok().filter(|date: &Vintage| date.to_string() == time);
    if let Some(named) = date.and_then(|date| layer.during(date)) {
        return Ok(vec![named]);
    }
    // An animation steps through spans that are often empty, but a single time that matches nothing is a mistake.
    if let Some((start, end)) = time.split_once('/') {
        let end = if is_one_of(WORDS_FOR_OPEN_END, end) { ".." } else { end };
        let span = Period::parse("TIME", &format!("{start}/{end}"))?;
        return Ok(vintages_where(&layer, |vintage| span.overlaps(vintage)));
    }

    let period = Period::parse("TIME", time)?;
    let is_one_day = period.from == period.to;
    let beginning = vintages_where(&layer, |vintage| is_one_day && vintage.first_day() == period.from);
    if !beginning.is_empty() {
        return Ok(beginning);
    }
    let overlapped = vintages_where(&layer, |vintage| period.overlaps(vintage));
    if overlapped.is_empty() {
        return Err(ApiError::invalid("TIME", format_args!("{} has no vintage at that time", layer.theme_name())));
    }
    Ok(overlapped)
}

fn is_one_of(words: [&str; 3], text: &str) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn vintages_where(layer: &VisibleLayer, is_wanted: impl Fn(Vintage) -> bool) -> Vec<VisibleLayer> {
    let wanted = layer.vintages().filter(|summary| is_wanted(summary.vintage));
    wanted.map(|summary| layer.only(summary)).collect()
}
