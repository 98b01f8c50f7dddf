//! Dates in the names of the folders and zips that hold a scene. The further off one is, the plainer its date must be.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use terra_grid::Vintage;

use super::evidence::{Clue, Origin, Weight};
use super::names;
use super::siblings::Siblings;
use crate::date_text::{self, Mention, Spelling, Words, vocabulary};

/// So many folders are looked at, apart from those that only sort a job's files.
const MAX_FOLDERS: usize = 3;
/// A folder whose name has no other words says nothing of which job it is part of. Pix4D, ODM, DJI Terra and Metashape
/// write these, and so do people.
const SORTING_WORDS: &str = "odm orthophoto orthophotos ortho orthos orthomosaic mosaic mosaics dsm dtm dem extras \
    index indices reflectance map lidars terra result results output outputs export exports products assets all tiles \
    tile geo tif tiff tifs tiffs jpg jpeg jp png cog rgb rgbi rgbir cir images imagery raster rasters";
/// These hold a folder for each person.
const HOMES: [&str; 2] = ["/home", "/Users"];
/// The console keeps each delivery in a folder that has an id for its name, and this after it.
const UPLOAD_EXTENSION: &str = "upload";

/// The nearest first.
pub fn clues(path: &Path, siblings: Option<&Siblings>, today: Vintage) -> Vec<Clue> {
    let mut clues = Vec::new();
    let mut distance = 0;
    // The names of the folders passed on the way up, the nearest to the file first.
    let mut below: Vec<Words> = Vec::new();
    for folder in path.ancestors().skip(1).take_while(|folder| may_be_named_for_imagery(folder)) {
        let Some(name) = name_of(folder) else { break };
        let words = Words::of(&name);
        let mut mentions = if is_made_by_handling(&name, &words) { Vec::new() } else { date_text::find(&words, today) };
        if distance > 0 {
            mentions.retain(|mention| is_plain(mention, &words));
        }
        if let Some(siblings) = siblings {
            mentions = siblings.sift_folder(folder, mentions);
        }
        if let Some(mut clue) = names::combine(&mentions, Origin::Folder) {
            if words.has_any(vocabulary::is_delivery) {
                clue.weight = Weight::MayBeDelivery;
            } else if !mentions.iter().any(|mention| is_plain(mention, &words)) {
                clue.weight = Weight::YearOfAnything;
            }
            if let [year] = &mut clue.readings[..] {
                *year = with_month_below(*year, &below).filter(|date| *date <= today).unwrap_or(*year);
            }
            clues.push(clue);
        }

        if !only_sorts_files(&words) {
            distance += 1;
        }
        if distance == MAX_FOLDERS {
            break;
        }
        below.push(words);
    }
    clues
}

/// Those above one that is not are passed over too.
fn may_be_named_for_imagery(folder: &Path) -> bool {
    !is_home(folder) && !is_web_host(folder) && folder.extension().is_none_or(|extension| extension != UPLOAD_EXTENSION)
}

fn is_home(folder: &Path) -> bool {
    folder.parent().is_some_and(|parent| HOMES.iter().any(|home| parent == Path::new(home)))
}

/// Its name and port say nothing of a flight. A bucket's name may.
fn is_web_host(folder: &Path) -> bool {
    terra_reader::server_of(folder) == Some(folder) && !folder.starts_with("s3:")
}

fn name_of(folder: &Path) -> Option<String> {
    let folder = terra_reader::without_query(folder);
    let name = if terra_reader::is_zip(folder) { folder.file_stem() } else { folder.file_name() };
    Some(name?.to_string_lossy().into_owned())
}

/// A backup, a download or a temporary folder is dated by when it was made.
fn is_made_by_handling(name: &str, words: &Words) -> bool {
    /// Google Drive adds the time of the download to a folder's name.
    static DOWNLOAD_TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"-\d{8}T\d{6}Z(?:-\d+)?-\d{3}$").expect("it is valid"));
    // `2026-06-14 processed` holds that day's flight.
    let is_led_by_handling = vocabulary::is_handling(words.at(0).text());
    name.starts_with('.') || is_led_by_handling || DOWNLOAD_TIME.is_match(name)
}

/// A year among other words may be that of anything that the folder was made for.
fn is_plain(mention: &Mention, words: &Words) -> bool {
    let is_whole_name = mention.words.len() == words.count();
    mention.spelling != Spelling::BareYear || is_whole_name || words.has_any(vocabulary::is_imagery)
}

/// As `3_dsm_ortho` and `GeoTIFF` do.
fn only_sorts_files(words: &Words) -> bool {
    let is_sorting = |word: &str| SORTING_WORDS.split_ascii_whitespace().any(|listed| listed == word);
    words.has_any(is_sorting) && words.places().all(|place| place.digits() == 1 || is_sorting(place.text()))
}

/// A year's folder may hold `June`, `14 June`, `06 June`, `June/14` or `06/14`. A number alone may as well be a roll's.
fn with_month_below(year: Vintage, below: &[Words]) -> Option<Vintage> {
    let year = year.year().filter(|_| year == year.whole_year())?;
    let mut inwards = below.iter().rev();
    let child = inwards.next()?;
    let number_alone = |words: &Words| words.at(0).number(2..=2).filter(|_| words.count() == 1);
    let day_below = inwards.next().and_then(number_alone);

    let named_month = child.places().find_map(date_text::month);
    let number_beside = child.places().find_map(|place| place.number(1..=2));
    let (month, day) = match (named_month, child.count(), number_beside) {
        (Some(month), 1, _) => (month, day_below),
        (Some(month), 2, Some(number)) if number == month => (month, day_below),
        (Some(month), 2, Some(day)) => (month, Some(day)),
        _ => (number_alone(child)?, Some(day_below?)),
    };
    Vintage::new(year, Some(month as u8), day.map(|day| day as u8))
}
