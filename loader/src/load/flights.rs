//! Whether a file's date allows it to be of the same flight as a stored scene.
//!
//! A scene keeps the vintage of its first load, which may be less exact than its file's date, or `undated`. So a file
//! is also held against the date that the scene's own path and tags give now.

use terra_grid::Vintage;

use super::addition::Dating;
use crate::context::Context;
use crate::inspect::Header;
use crate::inspect::dates::{self, Origin};
use crate::scene::{Description, Settings};

/// A file's date, beside a stored scene's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateMatch {
    Same,
    /// The file is undated, or is known only to the year or month that the scene is of.
    Vaguer,
    /// It is the other way round.
    Finer,
    Other,
}

impl DateMatch {
    pub fn of(date: Vintage, stored: &Description, today: Vintage) -> Self {
        let by_path = date_by_path(stored, today);
        let recorded = stored.captured.unwrap_or(stored.layer.vintage);
        let known = if recorded.includes(by_path) || !recorded.is_dated() { by_path } else { recorded };

        if date == stored.layer.vintage || date == known || (date.is_dated() && date == by_path) {
            Self::Same
        } else if !date.is_dated() || date.includes(known) {
            Self::Vaguer
        } else if !known.is_dated() || known.includes(date) {
            Self::Finer
        } else {
            Self::Other
        }
    }
}

/// What a scene's path and tags give, whatever its vintage is.
pub fn date_by_path(scene: &Description, today: Vintage) -> Vintage {
    dates::of_path(scene.path(), &scene.tags, today).map_or(Vintage::UNDATED, |evidence| evidence.date())
}

/// Whether a file's name or tags give a date, and the stored scene's did not give that one.
pub fn gives_another_date(header: &Header, stored: &Description, today: Vintage) -> bool {
    let Some(own) = dates::own(header.file.source.path(), &header.metadata.tags, today) else { return false };
    dates::own(stored.path(), &stored.tags, today).is_none_or(|before| before.readings != own.readings)
}

/// For a file with other content, which would replace the stored scene in its vintage.
pub fn dating(header: &Header, given: &Settings, stored: &Description, context: &Context) -> Dating {
    let today = context.today();
    let is_another_date = gives_another_date(header, stored, today);
    if is_another_date && dates::own(stored.path(), &stored.tags, today).is_some() {
        return Dating::Contradicted;
    }
    if given.vintage.is_some() {
        return Dating::Known;
    }
    let Some(evidence) = dates::of_file(header, context) else { return Dating::Assumed };

    let date = evidence.date();
    let has_its_date = stored.layer.vintage.includes(date) && DateMatch::of(date, stored, today) == DateMatch::Same;
    // Two folders of one year or month may well hold two flights.
    let is_one_flight =
        date.is_day() || evidence.origin == Origin::ProductName || header.file.source.path() == stored.path();
    if has_its_date && is_one_flight && !is_another_date { Dating::Known } else { Dating::Assumed }
}

/// Whether another picture with its name, footprint and vintage may be another flight, and not a correction.
pub fn may_share_name_with_another_flight(scene: &Description, today: Vintage) -> bool {
    let is_product =
        || dates::own(scene.path(), &scene.tags, today).is_some_and(|own| own.origin == Origin::ProductName);
    !scene.layer.vintage.is_day() && scene.settings.vintage.is_none() && !is_product()
}
