//! The attributes of a shapefile, which are in its dBase file.

use std::io::{Cursor, Read, Seek};

use dbase::encoding::DynEncoding;
use dbase::{CodePageMark, Date, FieldError, FieldIterator, FieldType, FieldValue, ReadableRecord, ReaderBuilder};

use super::budget::{self, Budget};
use super::{KnownHeadings, Row, Table};
use crate::{Error, Result, Scratch, Source, extension_of, sidecar};

/// Where the header names its code page.
const CODE_PAGE_OFFSET: usize = 29;
/// GDAL and ArcGIS write this for Windows' western code page.
const ANSI_CODE_PAGE: u8 = 0x57;

pub fn read(source: &Source, known: KnownHeadings, budget: &mut Budget, scratch: &Scratch) -> Result<Vec<Table>> {
    let missing = || Error::MissingPart { name: "its .dbf".to_owned() };
    let dbf = if extension_of(source.path()) == "dbf" { Some(source.clone()) } else { beside(source, "dbf", scratch) };
    let bytes = budget::bytes_of(&*dbf.ok_or_else(missing)?.open(scratch)?)?;
    let builder = ReaderBuilder::new().with_encoding(stated_encoding(source, &bytes, scratch));
    let mut reader = builder.build(Cursor::new(&bytes)).map_err(Error::corrupt)?;

    let headings: Vec<String> = reader.fields().iter().map(|field| field.name().to_owned()).collect();
    if known(&headings) == 0 {
        return Ok(Vec::new());
    }
    budget::check_columns(headings.len())?;
    let types: Vec<FieldType> = reader.fields().iter().map(|field| field.field_type()).collect();
    let mut rows = Vec::new();
    for (line, record) in (1..).zip(reader.iter_records_as::<Values>()) {
        let Values(values) = record.map_err(|_| Error::Truncated)?;
        let cells: Vec<String> =
            values.into_iter().zip(&types).map(|(value, of_type)| shown(value, *of_type)).collect();
        budget.add_row(&cells)?;
        rows.push(Row::new(line, cells));
    }
    rows.retain(|row| row.filled_cells() > 0);
    Ok(vec![Table { name: None, headings, rows }])
}

pub fn beside(source: &Source, extension: &str, scratch: &Scratch) -> Option<Source> {
    let sibling = |extension: String| Some(source.with_file_name(source.path().with_extension(extension).file_name()?));
    let mut spellings = [extension.to_owned(), extension.to_uppercase()].into_iter().filter_map(sibling);
    spellings.find(|file| file.open(scratch).is_ok())
}

/// That of the `.cpg`, or else of the header.
fn stated_encoding(source: &Source, bytes: &[u8], scratch: &Scratch) -> DynEncoding {
    let in_cpg = beside(source, "cpg", scratch).and_then(|cpg| sidecar::read_text(&cpg, scratch).ok());
    let in_header = match bytes.get(CODE_PAGE_OFFSET) {
        Some(&ANSI_CODE_PAGE) => CodePageMark::CP1252,
        Some(&mark) => CodePageMark::from(mark),
        None => CodePageMark::Undefined,
    };
    let stated = in_cpg.and_then(|name| DynEncoding::from_name(&name)).or_else(|| in_header.to_encoding());
    stated.unwrap_or_else(|| dbase::UnicodeLossy.into())
}

/// In the order of the columns. A value is `None` if it cannot be read, as with the zeros that stand for no date.
struct Values(Vec<Option<FieldValue>>);

impl ReadableRecord for Values {
    fn read_using<S: Read + Seek, M: Read + Seek>(fields: &mut FieldIterator<S, M>) -> Result<Self, FieldError> {
        Ok(Self(fields.map(|field| field.ok().map(|field| field.value)).collect()))
    }
}

fn shown(value: Option<FieldValue>, of_type: FieldType) -> String {
    let day = |date: Date| format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day());
    let text = match value {
        None => (of_type == FieldType::Character).then(|| char::REPLACEMENT_CHARACTER.to_string()),
        Some(FieldValue::Character(text)) => text,
        Some(FieldValue::Memo(text)) => Some(text),
        Some(FieldValue::Numeric(number)) => number.map(|number| number.to_string()),
        Some(FieldValue::Float(number)) => number.map(|number| number.to_string()),
        Some(FieldValue::Integer(number)) => Some(number.to_string()),
        Some(FieldValue::Currency(number) | FieldValue::Double(number)) => Some(number.to_string()),
        Some(FieldValue::Logical(value)) => value.map(|value| value.to_string()),
        Some(FieldValue::Date(date)) => date.filter(|date| date.year() > 0).map(day),
        Some(FieldValue::DateTime(moment)) => Some(day(moment.date())),
    };
    text.unwrap_or_default().trim().to_owned()
}
