//! The date in one name, of a file or a folder.

use std::path::Path;

use terra_grid::Vintage;

use super::evidence::{Clue, Origin, Weight, agreement};
use super::folders;
use super::siblings::Siblings;
use crate::date_text::{self, Mention, Spelling, Words, vocabulary};

pub fn of_file(path: &Path, siblings: Option<&Siblings>, today: Vintage) -> Option<Clue> {
    let words = Words::of(&path.file_stem()?.to_string_lossy());
    let mut mentions = date_text::find(&words, today);
    if let Some(siblings) = siblings {
        mentions = siblings.sift_file(mentions);
    }
    let mut clue = combine(&mentions, Origin::Name)?;

    if let [only] = &mentions[..]
        && may_be_number(only, &words)
    {
        // Opening other files is worth it only if a folder gives another date.
        let is_contradicted = |folder: &Clue| agreement(&clue.readings, &folder.readings).is_empty();
        let is_confirmed = |siblings: &Siblings| siblings.show_one_place_at_several_dates(only);
        if folders::clues(path, siblings, today).iter().any(is_contradicted) && !siblings.is_some_and(is_confirmed) {
            clue.weight = Weight::MayBeNumber;
        }
    }
    Some(clue)
}

/// As in `area_1999`, `Job_20110312` and `20001005`, but not `ortho_1999` or `pit_20110312`.
fn may_be_number(mention: &Mention, words: &Words) -> bool {
    match mention.spelling {
        Spelling::BareYear => !words.has_any(vocabulary::is_imagery),
        Spelling::EightDigits => words.count() == 1 || vocabulary::is_labelled(words.at(mention.year_word)),
        _ => false,
    }
}

/// One clue from all the dates in a name.
pub fn combine(mentions: &[Mention], origin: Origin) -> Option<Clue> {
    let (faint, firm): (Vec<_>, Vec<_>) = mentions.iter().partition(|mention| mention.spelling == Spelling::ShortYear);
    let Some((first, others)) = firm.split_first() else {
        return Some(Clue { readings: faint.first()?.readings.clone(), origin, weight: Weight::Faint });
    };

    let mut readings = first.readings.clone();
    for other in others {
        let agreed = agreement(&readings, &other.readings);
        if !agreed.is_empty() {
            readings = agreed;
        } else if first.spelling == Spelling::BareYear || other.spelling == Spelling::BareYear {
            // It is a number beside the date, or the year of a photo beside the day of its scan.
            readings.extend(&other.readings);
        } else {
            // Imagery is captured before it is processed or released.
            readings = readings.min(other.readings.clone());
        }
    }
    Some(Clue::firm(readings, origin))
}
