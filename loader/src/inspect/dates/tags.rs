//! Dates in a file's tags. `TIFFTAG_DATETIME` is not among them: it is only when the file was made.

use std::collections::BTreeMap;

use terra_grid::Vintage;

use super::evidence::{Clue, Origin};
use crate::date_text::{self, Words};

/// Without case or punctuation, the most trusted first.
const CAPTURE_TAGS: [&str; 19] = [
    "acquisitiondatetime",
    "acquisitiondate",
    "acquisitiontime",
    "dateacquired",
    "acqdate",
    "capturedate",
    "capturetime",
    "collectiondate",
    "flightdate",
    "dateflown",
    "surveydate",
    "photodate",
    "sensingtime",
    "sensingdate",
    "productstarttime",
    "imagedate",
    "nitfidatim",
    "exifdatetimeoriginal",
    "datetimeoriginal",
];
/// What a clock that was never set gives, in Excel, Windows, Unix and DOS; and what GDAL writes into a NITF
/// that has no date.
const CLOCK_ZEROS: [&str; 5] = ["1899-12-30", "1900-01-01", "1970-01-01", "1980-01-01", "2002-12-16"];

pub fn of_capture(tags: &BTreeMap<String, String>, today: Vintage) -> Option<Clue> {
    CAPTURE_TAGS.iter().find_map(|wanted| clue(tags, wanted, today))
}

/// From a tag that does not say what it is the date of.
pub fn of_any_date(tags: &BTreeMap<String, String>, today: Vintage) -> Option<Clue> {
    clue(tags, "date", today)
}

fn clue(tags: &BTreeMap<String, String>, wanted: &str, today: Vintage) -> Option<Clue> {
    let is_wanted = |name: &str| {
        name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).eq(wanted.chars())
    };
    let (_, value) = tags.iter().find(|(name, _)| is_wanted(name))?;
    let first = date_text::find(&Words::of(value), today).into_iter().next()?;
    let is_unset = CLOCK_ZEROS.contains(&first.readings[0].to_string().as_str());
    (!is_unset).then(|| Clue::firm(first.readings, Origin::Tag))
}
