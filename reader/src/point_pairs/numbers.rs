//! Numbers as a spreadsheet writes them in any country.

use super::InvalidPairs;

/// Besides the point or comma that is not the decimal mark.
const GROUP_MARKS: [char; 5] = [' ', '\'', '’', '\u{a0}', '\u{202f}'];
const DIGITS_IN_GROUP: usize = 3;
const MAX_QUOTED_CHARACTERS: usize = 40;

/// A table has one throughout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
    /// No cell shows it. A point is then taken as one, and a comma is in doubt.
    Unknown,
}

pub fn is_numeric(cell: &str) -> bool {
    with_mark(cell, '.', ',').or(with_mark(cell, ',', '.')).is_some()
}

impl DecimalMark {
    /// That of the first cell that can be read in only one way.
    pub fn of<'a>(mut cells: impl Iterator<Item = &'a str>) -> Self {
        let shown = cells.find_map(|cell| match (with_mark(cell, '.', ','), with_mark(cell, ',', '.')) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        });
        shown.unwrap_or(Self::Unknown)
    }

    pub fn read(self, cell: &str, line: u64) -> Result<f64, InvalidPairs> {
        let quoted = || cell.chars().take(MAX_QUOTED_CHARACTERS).collect();
        let value = match self {
            Self::Unknown if cell.contains(',') && is_numeric(cell) => {
                return Err(InvalidPairs::AmbiguousNumber { line, cell: quoted() });
            }
            Self::Point | Self::Unknown => with_mark(cell, '.', ','),
            Self::Comma => with_mark(cell, ',', '.'),
        };
        value.ok_or_else(|| InvalidPairs::NotANumber { line, cell: quoted() })
    }
}

/// `None` unless any groups are of three digits.
fn with_mark(cell: &str, decimal_mark: char, group_mark: char) -> Option<f64> {
    let cell = cell.trim_end_matches('°').replace('−', "-");
    let (whole, fraction) = cell.split_once(decimal_mark).unwrap_or((&cell, ""));
    let group_mark = GROUP_MARKS.into_iter().find(|mark| whole.contains(*mark)).unwrap_or(group_mark);
    let groups: Vec<&str> = whole.split(group_mark).collect();
    if let [first, later @ ..] = &groups[..]
        && !later.is_empty()
    {
        let digits = first.trim_start_matches(['-', '+']);
        let starts_well = (1..=DIGITS_IN_GROUP).contains(&digits.len()) && !digits.starts_with('0');
        if !starts_well || later.iter().any(|group| group.len() != DIGITS_IN_GROUP) {
            return None;
        }
    }
    let plain = if fraction.is_empty() { groups.concat() } else { format!("{}.{fraction}", groups.concat()) };
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}
