//! Which column of a table gives what. Headings propose, and where one may mean two things its cells decide.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use terra_grid::Kind;
use terra_reader::extension_of;
use terra_reader::tables::{Row, Table};
use terra_warehouse::{Placed, SceneId};

use super::cell;
use super::file_column::FileColumn;
use super::headings::{FIELD_PREFIX, FLAG_PREFIX, Heading, Meaning, letters_of};
use super::locator::Locator;
use super::reference::{Reference, is_picture};
use super::statement::stated_crs;
use crate::date_text::ColumnOrder;
use crate::scene::field_name;
use crate::scene::{Bands, Index, ValueUnit};

/// A column is judged by this many of its cells.
const SAMPLE_CELLS: usize = 200;
const POINTS_EXTENSIONS: [&str; 5] = ["points", "json", "csv", "tsv", "txt"];

#[derive(Default)]
pub struct Columns {
    pub by_meaning: BTreeMap<Meaning, usize>,
    /// Each with its field's name.
    pub fields: Vec<(usize, String)>,
    /// One that has the heading of a setting's column, and other cells.
    pub contradicting: Option<usize>,
}

impl Columns {
    pub fn of(table: &Table, locator: &Locator) -> Self {
        let headings: Vec<Option<Heading>> = table.headings.iter().map(|cell| Heading::of(cell)).collect();
        let mut columns = Self::default();
        let mut ranked: Vec<(usize, Heading)> =
            (0..).zip(&headings).filter_map(|(at, one)| Some((at, (*one)?))).collect();
        ranked.sort_by_key(|(_, heading)| (heading.meaning, heading.rank));
        for &(column, heading) in &ranked {
            let taken = columns.get(heading.meaning);
            if taken.is_some_and(|other| headings[other] == Some(heading) && differ(table, other, column)) {
                columns.contradicting = Some(column);
            }
            if taken.is_none() && columns.suits(table, column, heading) {
                columns.by_meaning.insert(heading.meaning, column);
            }
        }

        let named_as_file = ranked.iter().filter(|(_, heading)| heading.meaning == Meaning::File);
        let named_as_file: Vec<usize> = named_as_file.map(|(column, _)| *column).collect();
        let named_as_folder = columns.by_meaning.remove(&Meaning::Folder);
        if let Some(FileColumn { file, folder }) = FileColumn::choose(table, &named_as_file, named_as_folder, locator) {
            columns.by_meaning.insert(Meaning::File, file);
            columns.by_meaning.extend(folder.map(|folder| (Meaning::Folder, folder)));
        }

        let is_path = |column: &usize| named_as_file.contains(column) && sample(table, *column).any(is_path_of_picture);
        let is_repeat = |column: &usize| {
            let taken = headings[*column].and_then(|heading| columns.get(heading.meaning));
            taken.is_some_and(|taken| headings[taken] == headings[*column])
        };
        let is_unused = |column: &usize| headings[*column].is_some() && sample(table, *column).next().is_none();
        let others = (0..headings.len()).filter(|column| !columns.has(*column));
        let others = others.filter(|column| !is_path(column) && !is_repeat(column) && !is_unused(column));
        columns.fields = named_fields(table, others);
        columns
    }

    pub fn get(&self, meaning: Meaning) -> Option<usize> {
        self.by_meaning.get(&meaning).copied()
    }

    fn has(&self, column: usize) -> bool {
        self.by_meaning.values().any(|taken| *taken == column)
    }

    /// Empty if the table has no such column.
    pub fn cell<'a>(&self, row: &'a Row, meaning: Meaning) -> &'a str {
        self.get(meaning).map_or("", |column| row.cell(column))
    }

    pub fn reference(&self, row: &Row) -> Option<Reference> {
        FileColumn { file: self.get(Meaning::File)?, folder: self.get(Meaning::Folder) }.reference(row)
    }

    /// Inventories also have a `kind` that is vertical or oblique, `bands` and `points` that are counts, a camera's
    /// `model`, a `datum` that is NAD83, an `index` that is a sheet's number, and a `unit` that is an office or a forest.
    fn suits(&self, table: &Table, column: usize, heading: Heading) -> bool {
        let any = |is_so: &dyn Fn(&str) -> bool| table.rows.iter().any(|row| is_so(row.cell(column)));
        let any_sampled = |is_so: &dyn Fn(&str) -> bool| sample(table, column).any(is_so);
        let is_year = |column: usize| letters_of(&table.headings[column]).ends_with("year");
        if table.headings[column].starts_with(FLAG_PREFIX) {
            return true;
        }
        match heading.meaning {
            Meaning::Id => any(&is_scene_id),
            Meaning::File => false,
            Meaning::Date if letters_of(&table.headings[column]) == "datum" => any_sampled(&is_date),
            Meaning::Date => any(&|cell| !cell.is_empty()),
            Meaning::Month => self.get(Meaning::Date).is_some_and(is_year),
            Meaning::Day => self.get(Meaning::Month).is_some(),
            Meaning::Crs if heading.rank > 0 => any_sampled(&|cell| stated_crs(cell).is_ok()),
            Meaning::Kind => any(&|cell| cell.parse::<Kind>().is_ok()),
            Meaning::Points => any(&|cell| POINTS_EXTENSIONS.contains(&extension_of(Path::new(cell)).as_str())),
            Meaning::Model => any(&|cell| cell.parse::<crate::Model>().is_ok()),
            Meaning::Placed => any(&|cell| Placed::ALL.iter().any(|placed| placed.as_str() == cell)),
            Meaning::Bands => {
                let is_plain = |bands: Bands| bands.numbered().len() > 1 || bands == Bands::Infrared;
                any(&|cell| cell::text(cell).parse().is_ok_and(is_plain))
            }
            Meaning::Index => any(&|cell| cell.parse::<Index>().is_ok()),
            Meaning::ValueUnit if !letters_of(&table.headings[column]).starts_with("value") => {
                let is_values = |cell: &str| cell.parse().is_ok_and(|kind: Kind| kind == Kind::Values);
                let has_values = |kinds: usize| table.rows.iter().any(|row| is_values(row.cell(kinds)));
                let is_temperature = |cell: &str| cell.parse().is_ok_and(|unit: ValueUnit| unit.is_temperature());
                let are_temperatures = any(&is_temperature) && !any(&|cell| !cell.is_empty() && !is_temperature(cell));
                are_temperatures || self.get(Meaning::Kind).is_some_and(has_values)
            }
            _ => true,
        }
    }
}

/// Two columns of one name become `notes` and `notes_2`. One with no heading is left out.
fn named_fields(table: &Table, columns: impl Iterator<Item = usize>) -> Vec<(usize, String)> {
    let mut names = HashSet::new();
    let mut fields = Vec::new();
    for column in columns {
        let heading = field_name(&cell::text(&table.headings[column]));
        let name = heading.strip_prefix(FIELD_PREFIX).unwrap_or(&heading);
        if !name.is_empty() {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            let unused = [name.to_owned()].into_iter().chain(numbered).find(|name| names.insert(name.clone()));
            fields.extend(unused.map(|name| (column, name)));
        }
    }
    fields
}

/// The first cells that are not empty.
fn sample(table: &Table, column: usize) -> impl Iterator<Item = &str> {
    table.rows.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty()).take(SAMPLE_CELLS)
}

fn differ(table: &Table, one: usize, other: usize) -> bool {
    table.rows.iter().any(|row| row.cell(one) != row.cell(other))
}

/// Sixteen plain digits are as likely an archive's own number. Terra guards an id that has no letter.
fn is_scene_id(cell: &str) -> bool {
    cell.len() <= 20 && cell::text(cell).parse::<SceneId>().is_ok() && !cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_date(cell: &str) -> bool {
    ColumnOrder::of("", [cell].into_iter()).read(cell) != Err(crate::DateError::NotADate)
}

/// As a field, it would publish where files are kept, or a signed link to them.
fn is_path_of_picture(cell: &str) -> bool {
    cell.contains(['/', '\\']) && is_picture(cell)
}
