//! Adds files of names to a warehouse's gazetteer, in one commit.
//!
//! `files` finds the files, and `formats/` reads each into rows. `staging` checks the rows and adds them to the
//! previous database's records. The indexes are then built afresh, and a whole new database is written.

mod files;
mod formats;
mod replacement;
mod report;
mod row;
mod staging;

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use terra_warehouse::{Action, Change, Report};

use crate::{
    database::{self, ATTACHMENT, Database},
    error::{Error, Rejection},
    index::build::IndexBuilder,
    records::Records,
};
pub use report::{CommittedImport, FileFormat, FileReport, Imported};
use staging::Staging;

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    /// Files, folders and zip archives.
    pub paths: &'a [PathBuf],
    /// The credit for the user's own files. By default it is each file's name.
    pub credit: Option<&'a str>,
}

impl Import<'_> {
    /// Fails, and changes nothing, if not one row can be taken.
    pub fn commit(&self, change: Change) -> Result<CommittedImport, Error> {
        let start = Instant::now();
        let folder =
            tempfile::tempdir().map_err(|cause| Error::Write { path: std::env::temp_dir(), cause: cause.into() })?;
        let path = folder.path().join("gazetteer.sqlite");
        let previous = change.base().attachment(ATTACHMENT)?;
        let imported = self.write(previous.as_ref().map(|attachment| attachment.path.as_path()), &path)?;

        change.attach(ATTACHMENT, &path)?;
        let committed = change.commit(Report {
            rejects: imported.rejections.iter().map(Rejection::to_logged).collect(),
            notes: imported.files.iter().map(FileReport::to_string).collect(),
            public_notes: imported.files.iter().map(|file| file.without_folders().to_string()).collect(),
            seconds: start.elapsed().as_secs_f64(),
            ..Report::new(Action::ImportPlaces)
        })?;
        Ok(CommittedImport {
            imported,
            mirror_problems: committed.mirror_problems,
            seconds: start.elapsed().as_secs_f64(),
        })
    }

    /// Writes a database at `path` that holds the previous one's names and these.
    pub fn write(&self, previous: Option<&Path>, path: &Path) -> Result<Imported, Error> {
        let previous_records = match previous {
            Some(previous) => Database::open(previous)?.records()?,
            None => Records::default(),
        };
        let mut staging = Staging::new(previous_records, self.credit);
        files::read_all(self.paths, &mut staging);
        let (records, log) = staging.finish()?;
        if log.imported_rows() == 0 {
            return Err(Error::NothingImported { rejections: log.into_all_rejections() });
        }
        let builder = IndexBuilder::new(&records);
        database::write(path, &records, &builder)?;
        Ok(log.into_report(&builder.merged))
    }
}
