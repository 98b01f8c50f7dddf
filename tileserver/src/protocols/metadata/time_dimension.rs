//! A theme's vintages as the time dimension of WMS and WMTS.

use terra_grid::Vintage;

use crate::access::VisibleLayer;
use crate::reply::{ApiError, Result};
use crate::request::Period;

/// The default: every vintage, the newest on top.
pub const CURRENT: &str = "current";
/// A client that knows no dimensions leaves the template's variable as it is.
const WORDS_FOR_DEFAULT: [&str; 3] = [CURRENT, "default", "{Time}"];

/// Oldest first. A single vintage has no such dimension, nor has a theme with no dated vintage.
pub fn values(layer: &VisibleLayer) -> Vec<Vintage> {
    if layer.selection().vintage.is_some() {
        return Vec::new();
    }
    layer.vintages().map(|summary| summary.vintage).filter(|vintage| vintage.is_dated()).collect()
}

/// What `TIME` picks from a layer, oldest first: the vintage that it names, else all that it overlaps.
pub fn select(layer: VisibleLayer, time: Option<&str>) -> Result<Vec<VisibleLayer>> {
    let time = time.unwrap_or(CURRENT);
    let is_default = WORDS_FOR_DEFAULT.iter().any(|word| time.eq_ignore_ascii_case(word));
    if is_default || values(&layer).is_empty() {
        return Ok(vec![layer]);
    }
    if let Some(named) = layer.vintages().find(|summary| summary.vintage.to_string() == time) {
        return Ok(vec![layer.only(named)]);
    }
    let period = Period::parse("TIME", time)?;
    let overlapped = layer.vintages().filter(|summary| period.overlaps(summary.vintage));
    let selected: Vec<_> = overlapped.map(|summary| layer.only(summary)).collect();
    // An animation steps through spans that are often empty, but a single time that matches nothing is a mistake.
    let is_span = time.contains('/');
    if selected.is_empty() && !is_span {
        return Err(ApiError::invalid("TIME", format_args!("{} has no vintage at that time", layer.theme_name())));
    }
    Ok(selected)
}
