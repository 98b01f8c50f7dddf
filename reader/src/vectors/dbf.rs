//! The attributes of a shapefile, which are in its dBase file.
//!
//! The `dbase` crate reads the header. The records are read here, because that crate rounds long parcel numbers, and
//! passes over a deleted record without a word, which would give every later shape its neighbour's attributes.

use std::io::{BufReader, Read};
use std::sync::Arc;

use dbase::encoding::{DynEncoding, EncodingRs};
use dbase::{CodePageMark, Encoding, ReaderBuilder};

use super::feature::{Field, FieldType, Value};
use crate::sources::RangeStream;
use crate::{Error, RangeReader, Result};

/// Where the header names its code page.
const CODE_PAGE_OFFSET: u64 = 29;
/// GDAL and ArcGIS write this for Windows' western code page.
const ANSI_CODE_PAGE: u8 = 0x57;
/// Of the header, and of each column's description after it.
const DESCRIPTION_BYTES: u64 = 32;
/// Within a column's description.
const DECIMALS_OFFSET: u64 = 17;
/// A record's first byte.
const DELETED: u8 = b'*';

pub struct Dbf {
    file: Arc<dyn RangeReader>,
    encoding: DynEncoding,
    columns: Vec<Column>,
    first_record: u64,
    record_bytes: usize,
    /// The deleted ones too.
    pub record_count: u64,
}

struct Column {
    field: Field,
    stored_as: dbase::FieldType,
    /// Within a record.
    bytes: std::ops::Range<usize>,
}

impl Dbf {
    /// `code_page` is the text of any `.cpg`.
    pub fn open(file: Arc<dyn RangeReader>, code_page: Option<&str>) -> Result<Self> {
        let encoding = match code_page.and_then(named_encoding) {
            Some(encoding) => encoding,
            None => encoding_in_header(&*file)?,
        };
        let builder = ReaderBuilder::new().with_encoding(encoding.clone());
        let reader = builder.build(RangeStream::whole(&*file)).map_err(Error::corrupt)?;

        let mut columns = Vec::new();
        let mut record_bytes = 1;
        for (number, described) in (1..).zip(reader.fields()) {
            let decimals = file.read_at(number * DESCRIPTION_BYTES + DECIMALS_OFFSET, 1)?[0];
            let stored_as = described.field_type();
            let start = record_bytes;
            record_bytes += usize::from(described.length());
            let field = Field::new(described.name().trim(), type_of(stored_as, decimals));
            columns.push(Column { field, stored_as, bytes: start..record_bytes });
        }
        let first_record = reader.header().offset_to_first_record.into();
        let record_count = reader.header().num_records.into();
        drop(reader);
        Ok(Self { file, encoding, columns, first_record, record_bytes, record_count })
    }

    pub fn fields(&self) -> Vec<Field> {
        self.columns.iter().map(|column| column.field.clone()).collect()
    }

    pub fn records(&self) -> Records<'_> {
        let stream = RangeStream::buffered(&*self.file, self.first_record..self.file.size());
        Records { dbf: self, stream, record: vec![0; self.record_bytes] }
    }

    fn value(&self, column: &Column, record: &[u8]) -> Value {
        let bytes = &record[column.bytes.clone()];
        let written = bytes.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii();
        let ascii = || str::from_utf8(written).unwrap_or_default();
        let value = match column.stored_as {
            dbase::FieldType::Character => self.encoding.decode(written).ok().map(|text| Value::text(&text)),
            dbase::FieldType::Numeric | dbase::FieldType::Float => number(ascii(), column.field.of_type),
            dbase::FieldType::Date => day(ascii()),
            dbase::FieldType::Logical => match written {
                b"T" | b"t" | b"Y" | b"y" | b"1" => Some(Value::Boolean(true)),
                b"F" | b"f" | b"N" | b"n" | b"0" => Some(Value::Boolean(false)),
                _ => None,
            },
            dbase::FieldType::Integer => {
                bytes.first_chunk().map(|&bytes| Value::Integer(i32::from_le_bytes(bytes).into()))
            }
            dbase::FieldType::Double => bytes.first_chunk().map(|&bytes| Value::real(f64::from_le_bytes(bytes))),
            _ => None,
        };
        value.unwrap_or_default()
    }
}

pub struct Records<'a> {
    dbf: &'a Dbf,
    stream: BufReader<RangeStream<&'a dyn RangeReader>>,
    record: Vec<u8>,
}

impl Records<'_> {
    /// The values of these columns in the next record. `None` if that record has been deleted.
    pub fn next_values(&mut self, columns: &[usize]) -> Result<Option<Vec<Value>>> {
        self.stream.read_exact(&mut self.record)?;
        if self.record[0] == DELETED {
            return Ok(None);
        }
        Ok(Some(columns.iter().map(|&column| self.dbf.value(&self.dbf.columns[column], &self.record)).collect()))
    }
}

/// As in `UTF-8`, `88591`, `ISO-8859-2`, `1257` or `ANSI 1252`.
fn named_encoding(name: &str) -> Option<DynEncoding> {
    let by_label = |label: &str| Some(EncodingRs::from(encoding_rs::Encoding::for_label(label.as_bytes())?).into());
    let number = name.trim().trim_start_matches(|letter: char| !letter.is_ascii_digit());
    DynEncoding::from_name(name).or_else(|| by_label(name)).or_else(|| by_label(&format!("windows-{number}")))
}

fn encoding_in_header(file: &dyn RangeReader) -> Result<DynEncoding> {
    let mark = match file.read_at(CODE_PAGE_OFFSET, 1)?[0] {
        ANSI_CODE_PAGE => CodePageMark::CP1252,
        mark => CodePageMark::from(mark),
    };
    Ok(mark.to_encoding().unwrap_or_else(|| dbase::UnicodeLossy.into()))
}

fn type_of(stored_as: dbase::FieldType, decimals: u8) -> FieldType {
    match stored_as {
        dbase::FieldType::Numeric | dbase::FieldType::Float if decimals == 0 => FieldType::Integer,
        dbase::FieldType::Numeric | dbase::FieldType::Float | dbase::FieldType::Double => FieldType::Real,
        dbase::FieldType::Integer => FieldType::Integer,
        dbase::FieldType::Logical => FieldType::Boolean,
        _ => FieldType::Text,
    }
}

/// Stars stand for no number. Some programs write a decimal comma.
fn number(text: &str, of_type: FieldType) -> Option<Value> {
    if of_type == FieldType::Integer && text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(text.parse().map_or_else(|_| Value::text(text), Value::Integer));
    }
    text.replace(',', ".").parse().ok().map(Value::real)
}

/// Zeros stand for no date.
fn day(text: &str) -> Option<Value> {
    const DIGITS: usize = "YYYYMMDD".len();
    let is_date = text.len() == DIGITS && text.bytes().all(|byte| byte.is_ascii_digit()) && !text.starts_with("0000");
    is_date.then(|| Value::Text(format!("{}-{}-{}", &text[..4], &text[4..6], &text[6..])))
}
