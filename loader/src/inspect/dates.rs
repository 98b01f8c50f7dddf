//! When a scene was captured, from its name, its metadata or its folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use terra_grid::Vintage;

use crate::scene::{Basis, Findings, Subject};

/// File names that carry a date, in lower case.
const NAMES: [&str; 9] = [
    // NAIP quarter quads: the first date is the capture, and a second is the release.
    r"^[cmn]_\d{7}_[ns][ew]_\d{1,2}_[0-9a-z]{1,3}_(\d{8})",
    // NAIP county mosaics.
    r"^ortho_.*_[a-z]{2}\d{3}_(\d{4})_\d",
    // USGS historical topographic maps, and US Topo.
    r"^[a-z]{2}_.+_\d{5,7}_(\d{4})_\d{4,7}(?:_|\.)",
    r"^[a-z]{2}_.+_(\d{8})_tm",
    // USGS high-resolution orthoimagery.
    r"_(\d{4})(\d{2})_\dx\d{4}m_",
    // USGS elevation.
    r"^usgs_(?:1|2|13|19)_[ns]\d\d[ew]\d{3}_(\d{8})",
    r"^usgs_(?:1m|one_meter|opr|ned)_.*?_((?:19|20)\d\d)[_.]",
    // Landsat and Sentinel-2.
    r"^l[cemot]0\d_l\w{3}_\d{6}_(\d{8})_",
    r"^t\d\d[a-z]{3}_(\d{8})t\d{6}",
];

/// Tags that give the capture, without case or punctuation. `TIFFTAG_DATETIME` is only when the file was made.
const TAGS: [&str; 13] = [
    "acquisitiondatetime",
    "acquisitiondate",
    "acquisitiontime",
    "dateacquired",
    "capturedate",
    "capturetime",
    "collectiondate",
    "flightdate",
    "sensingtime",
    "productstarttime",
    "imagedate",
    "exifdatetimeoriginal",
    "date",
];

/// A year from 1850 to 2049, alone, with a month, or with a month and a day.
const DATE: &str = r"((?:18[5-9]|19\d|20[0-4])\d)(?:[-_.:/]?(\d\d)[-_.:/]?(\d\d)|[-_.](\d\d))?";

#[derive(Debug, PartialEq)]
pub struct Dates {
    pub vintage: Vintage,
    pub captured: Option<Vintage>,
}

/// A date that a file gives for itself.
pub struct OwnDate {
    pub date: Vintage,
    /// For people: "its name", or which tag.
    origin: String,
}

pub fn decide(path: &Path, tags: &BTreeMap<String, String>, given: Option<Vintage>, findings: &mut Findings) -> Dates {
    let own = own_date(path, tags);
    let vintage = if let Some(vintage) = given {
        findings.set(Subject::Vintage, Basis::Given, vintage.to_string());
        vintage
    } else if let Some(OwnDate { date, origin }) = &own {
        let vintage = date.whole_year();
        findings.set(Subject::Vintage, Basis::Read, format!("{vintage}, because {origin} gives {date}"));
        vintage
    } else if let Some(vintage) = from_folder(path) {
        findings.set(Subject::Vintage, Basis::Guessed, format!("{vintage}, from its folder's name"));
        vintage
    } else {
        let reason = "undated, because its name, its metadata and its folder give no date";
        findings.set(Subject::Vintage, Basis::Guessed, reason);
        Vintage::UNDATED
    };

    // A date of its own that contradicts a person's is not to be trusted: a scan's is the day it was scanned.
    let captured = match own {
        Some(OwnDate { date, .. }) if !vintage.is_dated() || date.year() == vintage.year() => Some(date),
        _ if vintage.is_dated() => Some(vintage),
        _ => None,
    };
    Dates { vintage, captured }
}

/// From its name, else from its tags.
pub fn own_date(path: &Path, tags: &BTreeMap<String, String>) -> Option<OwnDate> {
    match from_name(path) {
        Some(date) => Some(OwnDate { date, origin: "its name".to_owned() }),
        None => from_tags(tags),
    }
}

/// The groups that matched, as year, month and day.
fn date(found: &regex_lite::Captures) -> Option<Vintage> {
    let parts: Vec<&str> = found.iter().skip(1).flatten().map(|part| part.as_str()).collect();
    parts.join("-").parse().ok()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns in this file are valid")
}

fn from_name(path: &Path) -> Option<Vintage> {
    static PATTERNS: LazyLock<[Regex; 9]> = LazyLock::new(|| NAMES.map(pattern));
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    PATTERNS.iter().find_map(|pattern| date(&pattern.captures(&name)?))
}

fn from_tags(tags: &BTreeMap<String, String>) -> Option<OwnDate> {
    static LEADING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"^{DATE}(?:\D|\d{{6}}|$)")));
    static TRAILING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\S+[ ,./-]+\S+[ ,./-]+((?:19|20)\d\d)\b"));
    let plain = |name: &str| name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    TAGS.iter().find_map(|wanted| {
        let (name, value) = tags.iter().find(|(name, _)| plain(name) == *wanted)?;
        // Day and month may come in either order before a year, but the year is sure.
        let found = LEADING.captures(value).or_else(|| TRAILING.captures(value))?;
        Some(OwnDate { date: date(&found)?, origin: format!("its {name} tag") })
    })
}

/// The scene's own folder may have words beside its date. The two above it count only if they are nothing but a date,
/// as in `2021-06-14/odm_orthophoto/odm_orthophoto.tif`.
fn from_folder(path: &Path) -> Option<Vintage> {
    static WITHIN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?:^|[-_ (]){DATE}(?:$|[-_ ).])")));
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{DATE}$")));
    let mut folders = path.ancestors().skip(1).filter_map(|folder| folder.file_name()?.to_str());
    let own = folders.next()?;
    let found = WITHIN.captures(own).or_else(|| folders.take(2).find_map(|name| WHOLE.captures(name)))?;
    // Digits after the year that make no date, as in `2021-99`, leave the year.
    date(&found).or_else(|| found[1].parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_come_from_names_tags_and_folders() {
        for (path, tag, vintage, captured) in [
            ("/a/m_4709963_se_14_1_20090818.tif", None, "2009", "2009-08-18"),
            ("/2001/M_4709963_SE_14_060_20200831_20210104.JP2", None, "2020", "2020-08-31"),
            ("/a/ortho_1-1_hn_s_nd093_2020_1.tif", None, "2020", "2020"),
            ("/a/IN_Pendleton_160123_1962_24000_geo.tif", None, "1962", "1962"),
            ("/a/13SED190110_201404_0x1500m_CL_1.tif", None, "2014", "2014-04"),
            ("/a/LC08_L2SP_016033_20200101_20200823_02_T1_SR_B4.TIF", None, "2020", "2020-01-01"),
            ("/a/x.tif", Some(("ACQUISITION_DATE", "2019-07-04T10:00:00Z")), "2019", "2019-07-04"),
            ("/a/x.tif", Some(("Flight Date", "04/07/2019")), "2019", "2019"),
            ("/a/x.tif", Some(("TIFFTAG_DATETIME", "2019:07:04 10:00:00")), "undated", ""),
            ("/a/1958/x.tif", None, "1958", "1958"),
            ("/a/Quarry 2021-06-14/x.tif", None, "2021-06-14", "2021-06-14"),
            ("/a/20210614/odm_orthophoto/odm_orthophoto.tif", None, "2021-06-14", "2021-06-14"),
            ("/backup 2019/sheets/tile_2016_1141.tif", None, "undated", ""),
            ("/a/parcel12019/x.tif", None, "undated", ""),
        ] {
            let tags = tag.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
            let found = decide(Path::new(path), &tags, None, &mut Findings::default());
            assert_eq!(
                found,
                Dates { vintage: vintage.parse().unwrap(), captured: captured.parse().ok() },
                "{path} {tag:?}"
            );
        }
    }
}
