//! The formats that names come in. Each is recognised from the start of a file, and read as a stream of rows.

mod cells;
mod delimited;
mod feature_limit;
mod geojson;
mod geonames;
mod geonames_kinds;
mod gnis;
mod headings;
mod table;
mod user_columns;
mod user_file;

use std::{io::Read, path::Path};

use super::{report::FileFormat, staging::Staging};
use crate::error::RejectionCause;
use geonames::GeoNamesFile;
use table::TableHeader;

pub enum TextFormat {
    GeoJson,
    GeoNames(GeoNamesFile),
    /// GNIS, or the user's own.
    Table(Box<TableHeader>),
}

impl TextFormat {
    /// Takes the first bytes of a file, after any byte order mark.
    pub fn of(head: &[u8]) -> Option<Self> {
        if geojson::recognises(head) {
            return Some(Self::GeoJson);
        }
        if let Some(file) = GeoNamesFile::of(head) {
            return Some(Self::GeoNames(file));
        }
        Some(Self::Table(Box::new(TableHeader::find(head)?)))
    }

    pub fn reported(&self) -> FileFormat {
        match self {
            Self::GeoJson => FileFormat::GeoJson,
            Self::GeoNames(file) => file.format(),
            Self::Table(header) => header.format(),
        }
    }

    /// Adds and counts each row. An error is why the file broke off; the rows before that stay.
    pub fn read(&self, input: &mut dyn Read, path: &Path, staging: &mut Staging) -> Result<(), RejectionCause> {
        match self {
            Self::GeoJson => geojson::read(input, path, staging),
            Self::GeoNames(file) => geonames::read(input, *file, staging),
            Self::Table(header) => table::read(input, header, path, staging),
        }
    }
}
