//! Weighs the clues to a scene's date. The nearest wins, and any other that lies within it makes it more exact.

use terra_grid::Vintage;

use crate::scene::Basis;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A name of a form that its maker specifies, such as NAIP's.
    ProductName,
    Tag,
    Name,
    /// Or a zip.
    Folder,
}

impl Origin {
    pub(super) fn basis(self) -> Basis {
        match self {
            Self::ProductName | Self::Tag => Basis::Read,
            Self::Name | Self::Folder => Basis::Guessed,
        }
    }
}

/// What becomes of a clue that another contradicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// It wins, if it is the nearer.
    Firm,
    /// It may be a mere number. Neither wins.
    MayBeNumber,
    /// A date with a short year, as many sheet numbers look. It gives way.
    Faint,
    /// A year among other words in a folder's name. It wins only over a later year, as what is filed under that may.
    YearOfAnything,
    /// It may be when the files were delivered. It counts only if it is the nearest, and gives way to an earlier date.
    MayBeDelivery,
}

pub struct Clue {
    pub readings: Vec<Vintage>,
    pub origin: Origin,
    pub weight: Weight,
}

impl Clue {
    pub fn firm(readings: Vec<Vintage>, origin: Origin) -> Self {
        Self { readings, origin, weight: Weight::Firm }
    }
}

#[derive(Debug)]
pub struct Evidence {
    /// Each date that the scene could have, in order. Never empty.
    pub readings: Vec<Vintage>,
    /// Of the most exact clue.
    pub origin: Origin,
    /// Of a clue that gives another date.
    overruled: Option<Origin>,
}

impl Evidence {
    /// As much as is sure. Of several readings, that is their year or nothing.
    pub fn date(&self) -> Vintage {
        let year = self.readings[0].whole_year();
        match self.readings[..] {
            [only] => only,
            _ if self.readings.iter().all(|reading| year.includes(*reading)) => year,
            _ => Vintage::UNDATED,
        }
    }

    pub(super) fn reason(&self) -> String {
        let source = |origin: Origin| match origin {
            Origin::ProductName | Origin::Name => "its name",
            Origin::Tag => "its date tag",
            Origin::Folder => "its folder's name",
        };
        match self.overruled {
            Some(Origin::Folder) => format!("from {}, and not the date of a folder above", source(self.origin)),
            Some(other) => format!("from {}, although {} gives another date", source(self.origin), source(other)),
            None => format!("from {}", source(self.origin)),
        }
    }
}

/// The clues come nearest first.
pub fn weigh(clues: impl IntoIterator<Item = Clue>) -> Option<Evidence> {
    let mut clues = clues.into_iter();
    let mut best = clues.next()?;
    let mut overruled = None;
    for further in clues.filter(|clue| clue.weight != Weight::MayBeDelivery) {
        let agreed = agreement(&best.readings, &further.readings);
        if !agreed.is_empty() {
            let is_refined = !agreed.iter().all(|reading| best.readings.contains(reading));
            best = Clue::firm(agreed, if is_refined { further.origin } else { best.origin });
            continue;
        }

        let further_date = further.readings[0];
        let is_later = further_date > best.readings[0];
        let is_more_exact = further_date.is_day() && !best.readings[0].is_day();
        let is_own_day = is_more_exact && further.origin != Origin::Folder && further.weight == Weight::Firm;
        match best.weight {
            _ if further.weight == Weight::Faint => {}
            Weight::Faint => best = further,
            _ if is_own_day => {
                overruled = Some(best.origin);
                best = further;
            }
            Weight::MayBeDelivery if !is_later => best = further,
            Weight::YearOfAnything if is_later && further_date == further_date.whole_year() => {
                overruled = overruled.or(Some(further.origin));
            }
            Weight::MayBeNumber | Weight::YearOfAnything => {
                best.readings.extend(further.readings);
                break;
            }
            Weight::Firm | Weight::MayBeDelivery => overruled = overruled.or(Some(further.origin)),
        }
    }
    best.readings.sort();
    Some(Evidence { readings: best.readings, origin: best.origin, overruled })
}

/// The dates that both allow, each as exact as either has it.
pub fn agreement(ours: &[Vintage], theirs: &[Vintage]) -> Vec<Vintage> {
    let mut agreed = Vec::new();
    for &one in ours {
        for &other in theirs {
            if one.includes(other) {
                agreed.push(other);
            } else if other.includes(one) {
                agreed.push(one);
            }
        }
    }
    agreed.sort();
    agreed.dedup();
    agreed
}
