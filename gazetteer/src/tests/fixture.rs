//! A gazetteer in a temporary folder, and short ways to ask it things.

use std::{fs, path::PathBuf};

use tempfile::TempDir;

use super::samples::{FEATURES, TOWNS, geonames, gnis};
use crate::{Error, Filter, Gazetteer, Imagery, Import, Imported, Place, Search};

/// A gazetteer that grows with each import.
pub struct Fixture {
    folder: TempDir,
    import_count: u32,
    database: Option<PathBuf>,
    pub gazetteer: Gazetteer,
}

impl Fixture {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), import_count: 0, database: None, gazetteer: Gazetteer::default() }
    }

    /// Imports each name and content in turn. None may have a bad row.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let mut fixture = Self::new();
        for (name, content) in files {
            assert_eq!(fixture.import(name, content).unwrap().rejected_rows, 0, "{name}");
        }
        fixture
    }

    /// The sample towns and features.
    pub fn world() -> Self {
        Self::with(&[("cities.txt", &geonames(TOWNS)), ("gnis.txt", &gnis(FEATURES))])
    }

    pub fn import(&mut self, name: &str, content: impl AsRef<[u8]>) -> Result<Imported, Error> {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        self.import_count += 1;
        // The name has what a URI must escape.
        let next = self.folder.path().join(format!("{} ?#%.sqlite", self.import_count));
        let imported = Import { paths: &[path], credit: None }.write(self.database.as_deref(), &next)?;
        self.gazetteer = Gazetteer::open(&next)?;
        self.database = Some(next);
        Ok(imported)
    }

    pub fn search_with(&self, text: &str, near: Option<[f64; 2]>, filter: &Filter) -> Vec<Place> {
        self.gazetteer.search(&Search { text, near, limit: 10, home: None }, filter, &Imagery::default()).unwrap()
    }

    pub fn search(&self, text: &str) -> Vec<Place> {
        self.search_with(text, None, &Filter::default())
    }

    pub fn labels(&self, text: &str) -> Vec<String> {
        self.search(text).into_iter().map(|place| place.label).collect()
    }

    /// Most important first.
    pub fn everything(&self) -> Vec<Place> {
        self.gazetteer.most_important(usize::MAX, &Filter::default(), &Imagery::default()).unwrap()
    }
}
