//! Dates that name their month: `14Jun2026`, `June 14, 2026`, `14 de junio de 2026`, `May 2026` and `2026-Jun-14`.

use std::collections::HashMap;
use std::sync::LazyLock;

use terra_grid::Vintage;

use super::vocabulary::{has_unit, is_labelled};
use super::words::Place;
use super::{Mention, Spelling, day_of, month_of, numeric, with_short_year};

/// English, German, French, Spanish, Italian, Portuguese, Dutch, Scandinavian and Polish, without accents.
const MONTHS: [&str; 12] = [
    "january jan januar janner janvier janv enero gennaio janeiro januari styczen stycznia",
    "february feb febr februar fevrier fevr febrero febbraio fevereiro februari luty lutego",
    "march mar marz maerz mrz mars marzo maart mrt marts marzec marca",
    "april apr avril avr abril abr aprile kwiecien kwietnia",
    "may mai mayo maggio maio mei maj maja",
    "june jun juni juin junio giugno junho czerwiec czerwca",
    "july jul juli juillet juil julio luglio julho lipiec lipca",
    "august aug aout agosto augustus augusti sierpien sierpnia",
    "september sep sept septembre septiembre settembre setembro wrzesien wrzesnia",
    "october oct oktober okt octobre octubre ottobre outubro pazdziernik pazdziernika",
    "november nov novembre noviembre novembro listopad listopada",
    "december dec dezember dez decembre diciembre dic dicembre dezembro desember grudzien grudnia",
];
/// These are also words or names, so they are months only between a day and a year.
const DOUBTFUL_MONTHS: [(&str, u16); 12] = [
    ("ene", 1),
    ("gen", 1),
    ("fev", 2),
    ("marco", 3),
    ("mag", 5),
    ("giu", 6),
    ("lug", 7),
    ("ago", 8),
    ("set", 9),
    ("ott", 10),
    ("out", 10),
    ("des", 12),
];
/// Places whose names end like a month.
const PLACE_NAMES: [[&str; 2]; 7] =
    [["cape", "may"], ["del", "mar"], ["do", "mar"], ["al", "mar"], ["el", "mar"], ["county", "mayo"], ["co", "mayo"]];
const ORDINAL_ENDINGS: [&str; 5] = ["st", "nd", "rd", "th", "er"];
const LINKING_WORDS: [&str; 3] = ["of", "de", "del"];

pub fn starting_at(start: Place, today: Vintage) -> Option<Mention> {
    day_first(start, today).or_else(|| month_first(start)).or_else(|| year_first(start))
}

/// From 1 to 12.
pub fn month(word: Place) -> Option<u16> {
    static BY_NAME: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
        (1..).zip(MONTHS).flat_map(|(month, names)| names.split(' ').map(move |name| (name, month))).collect()
    });
    BY_NAME.get(word.text()).copied()
}

fn doubtful_month(word: Place) -> Option<u16> {
    DOUBTFUL_MONTHS.iter().find(|(name, _)| *name == word.text()).map(|(_, month)| *month)
}

fn skipping<'a>(words: &[&str], place: Place<'a>) -> Place<'a> {
    if words.contains(&place.text()) { place.next() } else { place }
}

fn mention(date: Vintage, first: Place, last: Place, year: Place) -> Mention {
    Mention {
        readings: vec![date],
        spelling: Spelling::Plain,
        words: first.index..last.index + 1,
        year_word: year.index,
    }
}

fn day_first(start: Place, today: Vintage) -> Option<Mention> {
    let day = start.number(1..=2)?;
    let month_word = skipping(&LINKING_WORDS, skipping(&ORDINAL_ENDINGS, start.next()));
    let month = month(month_word).or_else(|| doubtful_month(month_word))?;
    // In `site3_May2026`, the number belongs to the site.
    if is_labelled(start) || (start.is_attached() && !start.next().is_attached()) {
        return None;
    }
    let year_word = skipping(&LINKING_WORDS, month_word.next());
    if let Some(year) = numeric::year(year_word) {
        return Some(mention(day_of(year, month, day)?, start, year_word, year_word));
    }

    let after = year_word.next();
    let is_evenly_spaced = year_word.gap() == month_word.gap() || year_word.gap().contains('\'');
    let is_day_of_longer_date = month_first(month_word).is_some();
    if !is_evenly_spaced || is_day_of_longer_date || after.is_attached() || after.gap() == ":" || has_unit(year_word) {
        return None;
    }
    let date = with_short_year(year_word.number(2..=2)?, month, day, today)?;
    Some(Mention { spelling: Spelling::ShortYear, ..mention(date, start, year_word, year_word) })
}

fn month_first(start: Place) -> Option<Mention> {
    let month = month(start)?;
    if PLACE_NAMES.contains(&[start.previous().text(), start.text()]) {
        return None;
    }
    let day = start.next().number(1..=2);
    let year_word = match day {
        Some(_) => skipping(&ORDINAL_ENDINGS, start.next().next()),
        None => skipping(&LINKING_WORDS, start.next()),
    };
    let year = numeric::year(year_word)?;
    // In `mar_2018-06-01`, the first word is not a month.
    if numeric::starts_day(year_word) {
        return None;
    }
    let date = match day {
        Some(day) => day_of(year, month, day)?,
        None => month_of(year, month)?,
    };
    Some(mention(date, start, year_word, year_word))
}

fn year_first(start: Place) -> Option<Mention> {
    let year = numeric::year(start)?;
    let month_word = start.next();
    let month = month(month_word)?;
    if is_labelled(start) || month_first(month_word).is_some() {
        return None;
    }
    let day_word = month_word.next();
    let is_day = day_word.gap() == month_word.gap() && !has_unit(day_word);
    match day_word.number(1..=2).and_then(|day| day_of(year, month, day)) {
        Some(date) if is_day => Some(mention(date, start, day_word, start)),
        _ => Some(mention(month_of(year, month)?, start, month_word, start)),
    }
}
