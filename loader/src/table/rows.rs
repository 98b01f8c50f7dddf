//! Gathers the rows of a load's tables.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terra_reader::Source;
use terra_warehouse::Snapshot;

use super::file_rows::FileRows;
use super::headings::Meaning;
use super::locator::Locator;
use super::scene_rows::{Listed, SceneRows};
use super::sheet::Sheet;
use super::statement::Statements;
use crate::context::Resources;
use crate::find::Delivery;
use crate::report::{Error, Note, NoteKind, Rejected, Rejection};

/// The files that a table was meant to have rows for.
#[derive(Clone, Copy)]
pub enum Meant {
    EveryFile,
    FilesUnderItsFolder,
    /// Only some. The console writes such a table, so how it was read is no news.
    Answers,
}

pub struct Rows<'a> {
    pub of_files: FileRows,
    of_scenes: SceneRows,
    /// Those of the tables that have rows for files.
    folders: HashSet<PathBuf>,
    notes: Vec<Note>,
    /// Whether a cell may bring in this file, such as a cutline.
    may_read: &'a dyn Fn(&Path) -> bool,
    resources: &'a Resources,
}

impl<'a> Rows<'a> {
    pub fn new(may_read: &'a dyn Fn(&Path) -> bool, resources: &'a Resources) -> Self {
        Self {
            of_files: FileRows::default(),
            of_scenes: SceneRows::default(),
            folders: HashSet::new(),
            notes: Vec::new(),
            may_read,
            resources,
        }
    }

    /// A row is about a stored scene if it gives an id and its sheet lists scenes of `base`. Any other names a file.
    pub fn add(
        &mut self,
        table: &Source,
        sheets: Vec<Sheet>,
        locator: &Locator,
        base: Option<&Snapshot>,
    ) -> Result<(), Error> {
        let path: Arc<Path> = table.path().into();
        let statements = &mut Statements::new(&path, self.may_read, self.resources);
        for mut sheet in sheets {
            let base = base.filter(|_| sheet.columns.get(Meaning::Id).is_some());
            let listed = base.map(|base| Listed::of(&sheet, base)).transpose()?.flatten();
            self.folders.extend(path.parent().filter(|_| listed.is_none()).map(Path::to_owned));
            let date_note = listed.as_ref().and_then(|listed| listed.settle_date_order(&mut sheet));
            self.notes.extend([sheet.note()].into_iter().chain(date_note).map(Note::general));
            for (index, row) in sheet.table.rows.iter().enumerate() {
                match listed.as_ref().filter(|_| !sheet.columns.cell(row, Meaning::Id).is_empty()) {
                    Some(listed) => self.of_scenes.add(&path, &sheet, row, listed.scene_of(index), statements),
                    None => self.of_files.add(&path, &sheet, row, locator, statements),
                }
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.of_files.is_empty() && self.of_scenes.is_empty()
    }

    pub fn apply(mut self, delivery: &mut Delivery, meant: Meant) {
        self.of_files.lose_outdone_rows();
        let held_back = self.hold_back_unlisted(delivery, meant);
        self.of_files.apply(delivery);
        let (edits, rejects) = self.of_scenes.finish();
        delivery.rejects.extend(rejects.into_iter().chain(held_back));
        delivery.from_tables.edits.extend(edits);
        if !matches!(meant, Meant::Answers) {
            delivery.from_tables.notes.splice(..0, self.notes);
        }
    }

    /// A file that has no row is loaded with a note, unless a row that leads nowhere would have restricted its file.
    /// That may be this file, with its name misspelt.
    fn hold_back_unlisted(&self, delivery: &mut Delivery, meant: Meant) -> Vec<Rejected> {
        let restrictions = self.of_files.lost_restrictions();
        let mut held_back = Vec::new();
        delivery.files.retain(|file| {
            let path = file.source.path();
            let (is_meant, restriction) = match meant {
                Meant::EveryFile => (!self.folders.is_empty(), restrictions.values().next()),
                Meant::Answers => (false, None),
                Meant::FilesUnderItsFolder => (
                    path.ancestors().any(|folder| self.folders.contains(folder)),
                    path.ancestors().find_map(|folder| restrictions.get(folder)),
                ),
            };
            if !is_meant || self.of_files.covers(path) {
                return true;
            }
            match restriction {
                Some(&lost) => held_back.push(Rejected::new(path, Rejection::MayHaveLostRow(lost.clone()))),
                None => delivery.from_tables.notes.push(Note::about(path, NoteKind::HasNoRow)),
            }
            restriction.is_none()
        });
        held_back
    }
}
