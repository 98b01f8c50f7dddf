//! Adds files of names to a warehouse's gazetteer, in one commit.

mod files;
mod geojson;
mod geonames;
mod gnis;
mod intake;
mod lines;
mod own;
mod table;

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use serde::Serialize;
use terra_warehouse::{Change, Reject, Report};

use crate::{
    ATTACHMENT, Error,
    database::{self, Database},
    index::Index,
    records::Records,
};
pub use intake::FileReport;
use intake::Intake;

/// The position index is one SQLite blob, which holds at most a gigabyte.
pub const MOST_RECORDS: usize = 40_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    /// Files, folders and zip archives.
    pub paths: &'a [PathBuf],
    /// The credit for the user's own files. By default it is each file's name.
    pub credit: Option<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct Imported {
    pub files: Vec<FileReport>,
    /// Files in folders and archives that hold no names, such as a readme.
    pub ignored: Vec<String>,
    /// The rows of these files that were taken, and that were not.
    pub imported: u64,
    pub rejected: u64,
    /// Why, for the first thousand of each file. The path ends in the line number.
    pub rejects: Vec<Reject>,
    /// The distinct places in the gazetteer now, and the further rows that are one of those from another source.
    pub places: usize,
    pub merged: usize,
    /// A line for each mirror that is down.
    pub degraded: Vec<String>,
    pub seconds: f64,
}

impl Import<'_> {
    /// Fails, and changes nothing, if not one row can be taken.
    pub fn commit(&self, change: Change) -> Result<Imported, Error> {
        let start = Instant::now();
        let folder =
            tempfile::tempdir().map_err(|cause| Error::Write { path: std::env::temp_dir(), cause: cause.into() })?;
        let path = folder.path().join("gazetteer.sqlite");
        let previous = change.base().attachment(ATTACHMENT)?;
        let mut imported = self.write(previous.as_ref().map(|attachment| attachment.path.as_path()), &path)?;

        change.attach(ATTACHMENT, &path)?;
        let committed = change.commit(Report {
            action: "import places".to_owned(),
            rejects: imported.rejects.clone(),
            notes: imported.files.iter().map(FileReport::to_string).collect(),
            seconds: start.elapsed().as_secs_f64(),
        })?;
        (imported.degraded, imported.seconds) = (committed.degraded, start.elapsed().as_secs_f64());
        Ok(imported)
    }

    /// Writes a database at `path` that holds the previous one's names and these.
    pub fn write(&self, previous: Option<&Path>, path: &Path) -> Result<Imported, Error> {
        let records = previous.map_or(Ok(Records::default()), |previous| Database::open(previous)?.records())?;
        let mut intake = Intake::new(records, self.credit);
        let ignored = files::read_all(self.paths, &mut intake);
        let (records, files, rejects) = intake.finish()?;
        let imported = files.iter().map(|file| file.imported).sum();
        if imported == 0 {
            let rejects = rejects.iter().map(|reject| format!("  {}: {}", reject.path, reject.cause));
            let ignored = ignored.iter().map(|path| format!("  {path}: {}", files::UNRECOGNISED));
            let mut causes: Vec<String> = rejects.chain(ignored).take(10).collect();
            if causes.is_empty() {
                causes.push("  there are no rows to import".to_owned());
            }
            return Err(Error::NothingImported { causes });
        }
        let index = Index::new(&records);
        database::write(path, &records, &index)?;
        let (places, merged) = (index.places.len(), index.duplicates.len());
        let rejected = files.iter().map(|file| file.rejected).sum();
        Ok(Imported { files, ignored, imported, rejected, rejects, places, merged, degraded: Vec::new(), seconds: 0.0 })
    }
}
