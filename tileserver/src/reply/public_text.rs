//! Which of the text that was read from a scene's file may be served.
//!
//! Producers' software writes people's names, job numbers and folders into files. So a tag is public only if its name is
//! listed here, and no text is public if it holds a path. The warehouse keeps every tag, and this is decided each time
//! that a scene is served, so it holds for scenes that any release stored.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use terra_warehouse::Scene;

/// Without case or punctuation. `docs/api.md` lists them too.
const PUBLIC_TAGS: &[&str] = &[
    // When it was taken.
    "acquisitiondate",
    "acquisitiondatetime",
    "acquisitiontime",
    "capturedate",
    "capturetime",
    "collectiondate",
    "date",
    "dateacquired",
    "exifdatetimeoriginal",
    "flightdate",
    "imagedate",
    "productstarttime",
    "sensingtime",
    "tifftagdatetime",
    // What took it.
    "camera",
    "instrument",
    "missionid",
    "platform",
    "satelliteid",
    "sensor",
    "spacecraftname",
    // Which picture of the survey it is.
    "flight",
    "flightline",
    "frame",
    "mgrstile",
    "productid",
    "roll",
    "tileid",
    // The light and the weather.
    "cloudcover",
    "cloudypixelpercentage",
    "sunazimuth",
    "sunelevation",
    // Its terms of use.
    "copyright",
    "licence",
    "license",
    "tifftagcopyright",
];

/// Stands for a name that holds a path.
const UNNAMED: &str = "unnamed";
/// The characters that GDAL escapes in a tag's value.
const XML_MARKUP: [char; 4] = ['&', '<', '>', '"'];

/// The tags of one scene that anyone who may see it may read.
#[derive(Serialize)]
pub struct PublicTags(BTreeMap<String, String>);

impl PublicTags {
    #[expect(clippy::disallowed_fields, reason = "this is where tags are made public")]
    pub fn of(scene: &Scene) -> Self {
        let mut public = BTreeMap::new();
        // Every later release stores an outline.
        let is_from_first_release = scene.data_outline.is_unknown();
        for (name, stored) in &scene.tags {
            let value = if is_from_first_release { unescaped(stored) } else { Cow::from(stored) };
            if is_public(name, &value) {
                public.insert(name.clone(), value.into_owned());
            }
        }
        Self(public)
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.0.get(name).is_some_and(|own| own == value)
    }
}

/// Whether a scene that had this tag would show it.
pub fn is_public(name: &str, value: &str) -> bool {
    let plain_name = name.replace(['_', '-', ' ', ':', '.'], "").to_ascii_lowercase();
    PUBLIC_TAGS.contains(&plain_name.as_str()) && !holds_path(value)
}

/// Whether every scene that shows this value has it stored in just these characters.
pub fn is_stored_verbatim(value: &str) -> bool {
    !value.contains(XML_MARKUP)
}

/// A name that came from a file, such as that of its coordinate system.
pub fn public_name(name: String) -> String {
    if holds_path(&name) { UNNAMED.to_owned() } else { name }
}

/// GDAL escapes a TIFF's tags twice, and the first release stored them with one of those escapes left on.
fn unescaped(stored: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(stored).unwrap_or(Cow::Borrowed(stored))
}

/// In doubt, it does.
fn holds_path(text: &str) -> bool {
    let lower_case = text.to_ascii_lowercase();
    let has_encoded_separator = lower_case.contains("%2f") || lower_case.contains("%5c");
    let is_path = |word: &str| word.contains('/') && !has_harmless_slashes(word);
    text.contains('\\') || has_encoded_separator || text.split_whitespace().any(is_path)
}

fn has_harmless_slashes(word: &str) -> bool {
    let word = word.trim_start_matches(['(', '<', '"']).trim_end_matches([')', '>', '"', ',', ';', '.']);
    word == "/" || is_date(word) || is_pair_of_initials(word) || is_plain_web_address(word)
}

/// As in `2021/06/14`.
fn is_date(word: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    word.split('/').all(is_number)
}

/// As in `OLI/TIRS` and `NAD83/UTM`.
fn is_pair_of_initials(word: &str) -> bool {
    let is_initial = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'-';
    let are_initials = |part: &str| !part.is_empty() && part.bytes().all(is_initial);
    word.split_once('/').is_some_and(|(first, second)| are_initials(first) && are_initials(second))
}

/// As a licence has. One with a user or a query may hold a password.
fn is_plain_web_address(word: &str) -> bool {
    let is_web_address = word.starts_with("https://") || word.starts_with("http://");
    is_web_address && !word.contains(['@', '?'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_in_any_spelling_and_anywhere_in_the_text() {
        for text in [
            "C:/Users/jane/ortho.tif",
            r"made from D:\jobs\smith",
            r"\\nas\jobs",
            "//nas/jobs",
            "source=/home/jane",
            "(see /srv)",
            "~/ortho.tif",
            "../smith",
            "jobs/smith",
            "JOBS/SMITH/2021",
            "/2021/06",
            "file:///home/jane",
            "s3://jobs/smith",
            "https://jane:secret@example.org/",
            "https://example.org/ortho.tif?signature=1",
            "C%3A%2FUsers%2Fjane",
        ] {
            assert!(holds_path(text), "{text}");
        }
    }

    #[test]
    fn dates_initials_and_web_addresses_are_not_paths() {
        for text in [
            "2021/06/14 10:30:00",
            "OLI/TIRS",
            "Public domain (USDA/FSA).",
            "NAD83 / UTM zone 12N",
            "CC BY 4.0, https://creativecommons.org/licenses/by/4.0/",
        ] {
            assert!(!holds_path(text), "{text}");
        }
    }

    #[test]
    fn a_name_is_listed_whatever_its_case_or_punctuation() {
        for (name, expected) in [
            ("ACQUISITION_DATE", true),
            ("Acquisition-Date", true),
            ("TIFFTAG_COPYRIGHT", true),
            ("TIFFTAG_ARTIST", false),
            ("TIFFTAG_IMAGEDESCRIPTION", false),
            ("date of birth", false),
            ("date/Иванов", false),
        ] {
            assert_eq!(is_public(name, "1"), expected, "{name}");
        }
    }

    #[test]
    fn the_docs_list_every_public_tag() {
        let docs = include_str!("../../../docs/api.md").replace('_', "").to_ascii_lowercase();
        for name in PUBLIC_TAGS {
            assert!(docs.contains(&format!("`{name}`")), "{name}");
        }
    }

    #[test]
    fn an_escape_that_was_left_on_is_taken_off() {
        for (stored, served) in [
            ("Smith &amp; Sons &lt;&quot;Air&quot;&gt;", "Smith & Sons <\"Air\">"),
            ("Smith & Sons", "Smith & Sons"),
            ("R&D; AT&T", "R&D; AT&T"),
        ] {
            assert_eq!(unescaped(stored), served);
        }
    }
}
