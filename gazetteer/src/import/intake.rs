//! Takes the rows that the readers produce: checks them, counts them, and lets them replace what they update.

use std::{
    collections::{HashMap, HashSet},
    fmt::{self, Display},
    path::Path,
};

use rayon::prelude::*;
use serde::Serialize;
use terra_warehouse::Reject;

use super::MOST_RECORDS;
use crate::{
    Error,
    kind::Score,
    records::{Address, NAME_SEPARATOR, Record, Records, Source},
    text,
};

/// In characters. The longest official name, Bangkok's, has 168.
const LONGEST_NAME: usize = 250;
const MOST_LOGGED_PER_FILE: u64 = 1_000;

/// What became of one file.
#[derive(Debug, Serialize)]
pub struct FileReport {
    pub path: String,
    pub format: &'static str,
    pub imported: u64,
    pub rejected: u64,
}

impl Display for FileReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}, {} imported", self.path, self.format, self.imported)?;
        if self.rejected > 0 { write!(f, ", {} rejected", self.rejected) } else { Ok(()) }
    }
}

pub struct Row<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub alternates: Vec<&'a str>,
    pub kind: String,
    pub address: Address,
    pub position: [f64; 2],
    pub population: u32,
    pub importance: Score,
}

pub struct Intake<'a> {
    records: Records,
    credit: Option<&'a str>,
    /// The rows from earlier imports come first in `records`, this many of them.
    earlier_rows: usize,
    /// The user's files that this import has read, each with the range of its rows.
    own_files: Vec<(u32, std::ops::Range<usize>)>,
    /// Whether the current file is the last of those.
    is_own_file: bool,
    /// By GeoNames id.
    translations: HashMap<Box<str>, String>,
    files: Vec<FileReport>,
    rejects: Vec<Reject>,
}

impl<'a> Intake<'a> {
    pub fn new(records: Records, credit: Option<&'a str>) -> Self {
        let (earlier_rows, translations) = (records.rows.len(), HashMap::new());
        Self {
            records,
            credit,
            earlier_rows,
            own_files: Vec::new(),
            is_own_file: false,
            translations,
            files: Vec::new(),
            rejects: Vec::new(),
        }
    }

    pub fn begin_file(&mut self, path: String, format: &'static str) {
        self.is_own_file = false;
        self.files.push(FileReport { path, format, imported: 0, rejected: 0 });
    }

    pub fn file(&mut self) -> &mut FileReport {
        self.files.last_mut().expect("a file is begun before its rows")
    }

    pub fn source(&mut self, source: Source) -> u32 {
        self.records.sources.number(source)
    }

    /// The source for one of the user's files, whose rows come next.
    pub fn own_source(&mut self, path: &Path) -> u32 {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let earlier_credit = self.records.sources.values().iter().rev().find_map(|source| match source {
            Source::File { path: earlier, credit, .. } if Path::new(earlier) == path => Some(credit.as_str()),
            _ => None,
        });
        let credit = self.credit.or(earlier_credit).unwrap_or(&name).to_owned();
        let source = self.source(Source::File { path: path.to_string_lossy().into_owned(), name, credit });
        self.is_own_file = true;
        self.own_files.push((source, self.records.rows.len()..self.records.rows.len()));
        source
    }

    /// The current file broke off, so the rows that it lacks must not be taken as deleted.
    pub fn cut_short(&mut self) {
        if std::mem::take(&mut self.is_own_file) {
            self.own_files.pop();
        }
    }

    /// `at` is the line, or the feature's number.
    pub fn count(&mut self, at: u64, outcome: Result<(), String>) {
        match outcome {
            Ok(()) => self.file().imported += 1,
            Err(cause) => self.reject(format_args!(":{at}"), cause),
        }
    }

    pub fn reject(&mut self, at: impl Display, cause: String) {
        let file = self.file();
        file.rejected += 1;
        if file.rejected <= MOST_LOGGED_PER_FILE {
            let path = format!("{}{at}", file.path);
            self.rejects.push(Reject { path, cause, public_cause: None });
        }
    }

    pub fn add(&mut self, source: u32, row: Row) -> Result<(), String> {
        let name = tidy(row.name);
        if name.chars().count() > LONGEST_NAME {
            return Err(format!("the name is longer than {LONGEST_NAME} characters"));
        }
        if !name.contains(|letter: char| letter.is_ascii_alphanumeric()) && text::key(&name).is_empty() {
            return Err("there is no name".to_owned());
        }
        let Address { country, region, county, .. } = &row.address;
        if [row.id, &row.kind, country, region, county].iter().any(|part| part.chars().count() > LONGEST_NAME) {
            return Err(format!("the id, kind, county, region or country is longer than {LONGEST_NAME} characters"));
        }
        match row.position {
            [0.0, 0.0] => return Err("the position is 0, 0, which stands for unknown".to_owned()),
            [-180.0..=180.0, -90.0..=90.0] => {}
            [lon @ -90.0..=90.0, lat @ -180.0..=180.0] => {
                return Err(format!("latitude {lat} is impossible; is it swapped with longitude {lon}?"));
            }
            [lon, lat] => {
                return Err(format!("{lon}, {lat} is not a longitude and latitude in degrees; convert to WGS 84"));
            }
        }
        if self.records.rows.len() - self.earlier_rows > MOST_RECORDS {
            return Err(Error::TooManyRecords.to_string());
        }
        let kind = u16::try_from(self.records.kinds.number(row.kind)).map_err(|_| "there are over 65,536 kinds")?;
        let mut alternates = String::new();
        row.alternates.iter().filter(|&&other| other != name).for_each(|other| push_name(&mut alternates, other));
        self.records.rows.push(Record {
            source,
            id: row.id.into(),
            name: name.into(),
            alternates: alternates.into(),
            translations: Box::default(),
            kind,
            address: self.records.addresses.number(row.address),
            position: row.position,
            population: row.population,
            importance: row.importance,
        });
        if let Some((_, rows)) = self.own_files.last_mut().filter(|(own, _)| *own == source) {
            rows.end = self.records.rows.len();
        }
        Ok(())
    }

    pub fn name_code(&mut self, code: &str, name: &str) {
        if self.records.code_names.get(code).is_none_or(|known| known != name) && name.chars().count() <= LONGEST_NAME {
            self.records.code_names.insert(code.to_owned(), tidy(name));
        }
    }

    pub fn translate(&mut self, geonames_id: &str, name: &str) {
        push_name(self.translations.entry(geonames_id.into()).or_default(), name);
    }

    /// The records, sorted by source and id, with each updated row in place of the old one.
    pub fn finish(mut self) -> Result<(Records, Vec<FileReport>, Vec<Reject>), Error> {
        self.drop_replaced_files();
        let geonames = self.records.sources.find(&Source::GeoNames);
        let rows = &mut self.records.rows;
        rows.par_sort_by(|a, b| (a.source, &a.id).cmp(&(b.source, &b.id)));
        rows.dedup_by(|later, kept| {
            let is_update = (later.source, &later.id) == (kept.source, &kept.id);
            if is_update {
                std::mem::swap(later, kept);
                std::mem::swap(&mut later.translations, &mut kept.translations);
            }
            is_update
        });
        for row in rows.iter_mut().filter(|row| Some(row.source) == geonames) {
            // GeoNames also publishes these names a country at a time, so those of other places stay.
            if let Some(names) = self.translations.remove(&row.id) {
                row.translations = names.into();
            }
        }
        if rows.len() > MOST_RECORDS {
            return Err(Error::TooManyRecords);
        }
        Ok((self.records, self.files, self.rejects))
    }

    /// A user's file replaces its earlier version whole, since its rows need not have ids. An earlier file is that
    /// version if it had the same path, or the same name and mostly the same places. Another client's is not.
    fn drop_replaced_files(&mut self) {
        let (sources, rows) = (self.records.sources.values(), &self.records.rows);
        let mut earlier_rows = vec![Vec::new(); sources.len()];
        for row in rows[..self.earlier_rows].iter().filter(|row| sources[row.source as usize].is_file()) {
            earlier_rows[row.source as usize].push(neighbourhood(row));
        }
        let mut replaced = HashSet::new();
        for (source, new_rows) in self.own_files.iter().filter(|(_, rows)| !rows.is_empty()) {
            let Source::File { path, name, .. } = &sources[*source as usize] else { continue };
            let places: HashSet<_> = rows[new_rows.clone()].iter().map(neighbourhood).collect();
            for ((earlier, earlier_places), number) in sources.iter().zip(&earlier_rows).zip(0..) {
                let shared = || earlier_places.iter().filter(|place| places.contains(place)).count();
                if let Source::File { path: earlier_path, name: earlier_name, .. } = earlier
                    && (earlier_path == path || earlier_name == name && 2 * shared() > earlier_places.len())
                {
                    replaced.insert(number);
                }
            }
        }
        let mut at = 0;
        self.records.rows.retain(|row| {
            at += 1;
            at > self.earlier_rows || !replaced.contains(&row.source)
        });
    }
}

/// A name, and its position to about 100 m.
fn neighbourhood(row: &Record) -> (&str, [i32; 2]) {
    (&row.name, row.position.map(|degrees| (degrees * 1000.0).round() as i32))
}

/// One line, with single spaces and nothing that a terminal would obey.
pub fn tidy(name: &str) -> String {
    let mut tidy = String::with_capacity(name.len());
    for word in name.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty())
    {
        tidy.extend([if tidy.is_empty() { "" } else { " " }, word]);
    }
    tidy
}

fn push_name(names: &mut String, name: &str) {
    if !name.trim().is_empty() && name.chars().count() <= LONGEST_NAME {
        names.push_str(&tidy(name));
        names.push(NAME_SEPARATOR);
    }
}
