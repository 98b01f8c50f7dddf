//! The rows that name files, and how each file of a delivery gets what its rows say.
//!
//! A file whose row is bad is left out: without that row it might be misdated, uncut or public.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terra_grid::ThemeName;
use terra_reader::Source;
use terra_reader::tables::Row;

use super::headings::Meaning;
use super::locator::{Located, Locator};
use super::sheet::Sheet;
use super::statement::Statements;
use crate::find::{Delivery, SceneFile};
use crate::report::{Rejected, Rejection, RowFault, RowPlace};
use crate::scene::{Statement, Supplied, Supplier};

struct FileRow {
    place: RowPlace,
    table: Arc<Path>,
    /// Of the file, as the row gives it.
    name: String,
    /// Only its file's name agrees, and none of the folders that it gives.
    is_loosely_matched: bool,
    statement: Result<Statement, RowFault>,
    /// Whether it has a say in who may see its file, or what of it.
    restricts: bool,
}

/// What each of a file's scenes is to be, by its theme.
type ByTheme = BTreeMap<Option<ThemeName>, (RowPlace, Statement)>;

#[derive(Default)]
pub struct FileRows {
    /// By the file, zip or folder that they name.
    by_path: BTreeMap<PathBuf, Vec<FileRow>>,
    /// By location, the URLs that rows give, with their secrets.
    links: BTreeMap<PathBuf, PathBuf>,
    /// Those that lead to no file.
    lost: Vec<(FileRow, RowFault)>,
}

impl FileRows {
    /// Passes over a total or a comment.
    pub fn add(&mut self, table: &Arc<Path>, sheet: &Sheet, row: &Row, locator: &Locator, statements: &mut Statements) {
        let reference = sheet.columns.reference(row);
        let names_picture = reference.as_ref().is_some_and(|reference| reference.is_picture());
        let is_remark = !names_picture && (row.cell(0).starts_with('#') || row.is_sum());
        let is_filled = |meaning: &Meaning| !sheet.columns.cell(row, *meaning).is_empty();
        let file_row = FileRow {
            place: sheet.place(row),
            table: Arc::clone(table),
            name: reference.as_ref().map(|reference| reference.shown()).unwrap_or_default(),
            is_loosely_matched: false,
            statement: statements.of(sheet, row),
            restricts: [Meaning::Theme, Meaning::Cutline, Meaning::Private].iter().any(is_filled),
        };
        let is_garbled = file_row.name.contains(char::REPLACEMENT_CHARACTER);
        match reference.ok_or(RowFault::NamesNoFile).and_then(|reference| locator.locate(&reference)) {
            Ok(Located { path, link, is_loose }) => {
                self.links.extend(link.map(|link| (path.clone(), link)));
                self.by_path.entry(path).or_default().push(FileRow { is_loosely_matched: is_loose, ..file_row });
            }
            Err(_) if is_remark => {}
            Err(_) if is_garbled => self.lost.push((file_row, RowFault::NotUtf8)),
            Err(fault) => self.lost.push((file_row, row.flaw.map_or(fault, RowFault::from))),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_path.is_empty() && self.lost.is_empty()
    }

    /// The files, zips and folders that rows name, each with its table. A member of a zip is given as that zip.
    pub fn listed(&self) -> impl Iterator<Item = (PathBuf, &Path)> {
        let whole_file = |path: &Path| Source::at(path).file_on_disk().to_owned();
        self.by_path.iter().filter_map(move |(path, rows)| Some((whole_file(path), &*rows.first()?.table)))
    }

    /// What to ask for, to be given one of those.
    pub fn as_written<'a>(&'a self, path: &'a PathBuf) -> &'a PathBuf {
        self.links.get(path).unwrap_or(path)
    }

    pub fn covers(&self, file: &Path) -> bool {
        file.ancestors().any(|path| self.by_path.contains_key(path))
    }

    /// Gives up on the rows under which the delivery has nothing. A manifest's rows for sidecars are no fault.
    pub fn lose_those_not_in(&mut self, delivery: &Delivery) {
        let found: HashSet<&Path> = delivery.all_paths().flat_map(Path::ancestors).collect();
        let empty = self.by_path.extract_if(.., |path, _| !found.contains(path.as_path()) && !path.is_file());
        self.lost.extend(empty.flat_map(|(_, rows)| rows).map(FileRow::not_found));
    }

    /// A file that several rows put in several themes is in the delivery once for each.
    pub fn apply(mut self, delivery: &mut Delivery) {
        let mut rejects = Vec::new();
        for file in std::mem::take(&mut delivery.files) {
            match self.statements_of(file.source.path()) {
                Ok(by_theme) if by_theme.is_empty() => delivery.files.push(file),
                Ok(by_theme) => delivery.files.extend(with_each(file, by_theme)),
                Err(cause) => rejects.push(Rejected::new(file.source.path(), cause)),
            }
        }
        self.lost.sort_by(|(one, _), (other, _)| (&one.table, one.place.line).cmp(&(&other.table, other.place.line)));
        let lost = self.lost.iter().map(|(row, fault)| Rejected::new(&row.table, row.place.rejection(fault.clone())));
        delivery.rejects.extend(lost.chain(rejects));
    }

    /// By its table's folder, the first lost row that would have restricted its file.
    pub fn lost_restrictions(&self) -> BTreeMap<&Path, &RowPlace> {
        let restricting = self.lost.iter().rev().map(|(row, _)| row).filter(|row| row.restricts);
        restricting.filter_map(|row| Some((row.table.parent()?, &row.place))).collect()
    }

    /// Of `D:\2019\ortho.tif` and `D:\2021\ortho.tif`, only one is the `2021/ortho.tif` that is here.
    pub fn lose_outdone_rows(&mut self) {
        for rows in self.by_path.values_mut().filter(|rows| rows.iter().any(|row| !row.is_loosely_matched)) {
            self.lost.extend(rows.extract_if(.., |row| row.is_loosely_matched).map(FileRow::not_found));
        }
    }

    /// A file's own row ranks above that of its folder. Empty if it has neither.
    fn statements_of(&self, file: &Path) -> Result<ByTheme, Rejection> {
        let mut nearer = ByTheme::new();
        for rows in file.ancestors().filter_map(|path| self.by_path.get(path)) {
            let mut joined = ByTheme::new();
            for row in rows {
                let statement = row.statement.as_ref().map_err(|fault| row.place.rejection(fault.clone()))?;
                if nearer.is_empty() {
                    add(&mut joined, &row.place, statement.clone())?;
                }
                for (place, own) in nearer.values() {
                    add(&mut joined, place, own.over(statement))?;
                }
            }
            nearer = joined;
        }
        Ok(nearer)
    }
}

impl FileRow {
    fn not_found(self) -> (Self, RowFault) {
        let name = self.name.clone();
        (self, RowFault::NoSuchFile { name })
    }
}

/// Rows for one file must be the same, or each have a theme of its own.
fn add(by_theme: &mut ByTheme, place: &RowPlace, statement: Statement) -> Result<(), Rejection> {
    let contradicts = |other: &RowPlace| place.rejection(RowFault::Contradicts { other: other.clone() });
    if let Some((theme, (other, _))) = by_theme.first_key_value()
        && theme.is_some() != statement.settings.theme.is_some()
    {
        return Err(contradicts(other));
    }
    match by_theme.entry(statement.settings.theme.clone()) {
        Entry::Occupied(earlier) if earlier.get().1 != statement => return Err(contradicts(&earlier.get().0)),
        Entry::Occupied(_) => {}
        Entry::Vacant(vacant) => _ = vacant.insert((place.clone(), statement)),
    }
    Ok(())
}

/// A row ranks above any that an earlier table has given the file, cell by cell.
fn with_each(file: SceneFile, by_theme: ByTheme) -> impl Iterator<Item = SceneFile> {
    let earlier = file.supplied.as_deref().filter(|supplied| supplied.supplier == Supplier::Table);
    let earlier_statement = earlier.map(Supplied::statement).unwrap_or_default();
    let beneath = earlier.map_or(&file.supplied, |row| &row.beneath).clone();
    let mut themes: BTreeSet<ThemeName> = by_theme.keys().flatten().cloned().collect();
    themes.extend(earlier.iter().flat_map(|row| row.other_themes.clone()));
    by_theme.into_values().map(move |(_, statement)| {
        let Statement { settings, fields, is_private } = statement.over(&earlier_statement);
        let supplied = Supplied {
            other_themes: themes.iter().filter(|other| Some(*other) != settings.theme.as_ref()).cloned().collect(),
            is_private,
            beneath: beneath.clone(),
            ..Supplied::new(Supplier::Table, settings, fields)
        };
        SceneFile { supplied: Some(Arc::new(supplied)), ..file.clone() }
    })
}
