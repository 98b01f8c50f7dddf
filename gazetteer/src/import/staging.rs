//! Gathers an import's rows after the previous database's records, and in the end lets them replace what they update.

use std::{collections::HashMap, path::Path};

use super::{
    replacement::{self, UserFileRows},
    report::ImportLog,
    row::{PlaceRow, is_too_long, push_other_name, single_line},
};
use crate::{
    error::{Error, RejectionCause},
    limits::MAX_RECORDS,
    records::{Dataset, Record, Records},
};

pub struct Staging<'a> {
    pub log: ImportLog,
    records: Records,
    /// The rows from earlier imports come first in `records`, this many of them.
    earlier_row_count: usize,
    credit: Option<&'a str>,
    /// The user's files that this import has read to their end.
    whole_user_files: Vec<UserFileRows>,
    /// From GeoNames' files of alternate names, by the id of the place.
    translations: HashMap<Box<str>, String>,
}

impl<'a> Staging<'a> {
    pub fn new(earlier_records: Records, credit: Option<&'a str>) -> Self {
        Self {
            log: ImportLog::default(),
            earlier_row_count: earlier_records.rows.len(),
            records: earlier_records,
            credit,
            whole_user_files: Vec::new(),
            translations: HashMap::new(),
        }
    }

    /// The number by which rows refer to the dataset.
    pub fn number_dataset(&mut self, dataset: Dataset) -> u32 {
        self.records.datasets.intern(dataset)
    }

    /// The dataset of one of the user's files. Unless this import gives a credit, the file keeps its latest one.
    pub fn number_user_file(&mut self, path: &Path) -> u32 {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let earlier_credit = self.records.datasets.values().iter().rev().find_map(|dataset| match dataset {
            Dataset::UserFile { path: earlier, credit, .. } if Path::new(earlier) == path => Some(credit.as_str()),
            _ => None,
        });
        let credit = self.credit.or(earlier_credit).unwrap_or(&name).to_owned();
        self.number_dataset(Dataset::UserFile { path: path.to_string_lossy().into_owned(), name, credit })
    }

    /// The number of the next record to be added.
    pub fn next_record(&self) -> usize {
        self.records.rows.len()
    }

    /// Says that the records from `first_record` on are all of a user's file, so they may replace its earlier version.
    /// A file that broke off must not, or the rows that it lacks would be deleted.
    pub fn mark_whole_file(&mut self, dataset: u32, first_record: usize) {
        self.whole_user_files.push(UserFileRows { dataset, rows: first_record..self.next_record() });
    }

    pub fn add(&mut self, dataset: u32, row: PlaceRow) -> Result<(), RejectionCause> {
        let name = row.check()?;
        if self.records.rows.len() - self.earlier_row_count > MAX_RECORDS {
            return Err(RejectionCause::TooManyRecords);
        }
        let kind = u16::try_from(self.records.kinds.intern(row.kind)).map_err(|_| RejectionCause::TooManyKinds)?;
        let mut alternates = String::new();
        for alternate in row.alternates {
            if alternate != name {
                push_other_name(&mut alternates, alternate);
            }
        }
        self.records.rows.push(Record {
            dataset,
            id: row.id.into(),
            name: name.into(),
            alternates: alternates.into(),
            translations: Box::default(),
            kind,
            address: self.records.addresses.intern(row.address),
            position: row.position,
            population: row.population,
            importance: row.importance,
        });
        Ok(())
    }

    /// Names a GeoNames code for a country, region or county, such as `US.IA.067`.
    pub fn add_code_name(&mut self, code: &str, name: &str) {
        let is_known = self.records.code_names.get(code).is_some_and(|known| known == name);
        if !is_known && !is_too_long(code) && !is_too_long(name) {
            self.records.code_names.insert(code.to_owned(), single_line(name));
        }
    }

    pub fn add_translation(&mut self, geonames_id: &str, name: &str) {
        if !is_too_long(geonames_id) {
            push_other_name(self.translations.entry(geonames_id.into()).or_default(), name);
        }
    }

    /// The records, sorted by dataset and id, with each updated row in place of the old one.
    pub fn finish(mut self) -> Result<(Records, ImportLog), Error> {
        replacement::drop_replaced_files(&mut self.records, self.earlier_row_count, &self.whole_user_files);
        replacement::keep_latest_of_each_id(&mut self.records.rows);
        let translated_places = self.translations.len();
        self.attach_translations();
        if translated_places > 0 && self.translations.len() == translated_places {
            return Err(Error::AlternateNamesWithoutPlaces);
        }
        if self.records.rows.len() > MAX_RECORDS {
            return Err(Error::TooManyRecords);
        }
        Ok((self.records, self.log))
    }

    /// GeoNames also publishes these names a country at a time, so a place that this import has none for keeps its own.
    fn attach_translations(&mut self) {
        let Some(geonames) = self.records.datasets.number_of(&Dataset::GeoNames) else { return };
        for row in self.records.rows.iter_mut().filter(|row| row.dataset == geonames) {
            if let Some(names) = self.translations.remove(&row.id) {
                row.translations = names.into();
            }
        }
    }
}
