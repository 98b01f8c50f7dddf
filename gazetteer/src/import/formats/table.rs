//! Delimited text with a row of headings: GNIS, or the user's own as a spreadsheet saves it.

use std::{io::Read, path::Path};

use super::{
    cells::Cells,
    delimited::{self, Dialect},
    gnis::GnisColumns,
    headings::Headings,
    user_columns::{AttributeColumns, PositionColumns},
    user_file::UserFile,
};
use crate::{
    error::{FilePart, RejectionCause},
    import::{report::FileFormat, staging::Staging},
    records::Dataset,
};

/// Where two find headings on the same line, the earlier is taken.
const DELIMITERS: [u8; 4] = *b",;\t|";
const BYTE_ORDER_MARK: char = '\u{feff}';

/// A table's row of headings, and what it shows about the file.
pub struct TableHeader {
    dialect: Dialect,
    /// Whatever is above this line is a title.
    line: u64,
    /// As they are written.
    headings: Vec<String>,
    columns: TableColumns,
}

enum TableColumns {
    Gnis(GnisColumns),
    User { attributes: AttributeColumns, position: PositionColumns },
}

/// How a table that could be read ended.
#[derive(PartialEq)]
enum TableEnd {
    Whole,
    /// An unclosed quote swallowed its last rows.
    BrokeOff,
}

impl TableColumns {
    fn of(cells: &[&str]) -> Option<Self> {
        let headings = Headings::new(cells);
        if let Some(columns) = GnisColumns::of(&headings) {
            return Some(Self::Gnis(columns));
        }
        let position = PositionColumns::of(&headings)?;
        let attributes = AttributeColumns::of(&headings)?;
        Some(Self::User { attributes, position })
    }
}

impl TableHeader {
    /// The first row of a file's start that, split at some delimiter, has the headings of a name and a position.
    pub fn find(head: &[u8]) -> Option<Self> {
        let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
        let mut first: Option<Self> = None;
        for delimiter in DELIMITERS {
            let dialect = Dialect { delimiter, has_quotes: true, line_end };
            let consider_row = |line: u64, cells: Result<&[&str], RejectionCause>| {
                if first.as_ref().is_none_or(|first| line < first.line)
                    && let Ok(cells) = cells
                    && let Some(columns) = TableColumns::of(cells)
                {
                    let headings = cells.iter().map(|&cell| cell.to_owned()).collect();
                    first = Some(Self { dialect, line, headings, columns });
                }
            };
            delimited::for_each_row(&mut &*head, dialect, consider_row).ok()?;
        }
        let mut header = first?;
        // GNIS as published never quotes, and has names that start with a quotation mark.
        if header.format() == FileFormat::Gnis && header.dialect.delimiter == b'|' {
            header.dialect.has_quotes = head.windows(3).any(|bytes| bytes == br#""|""#);
        }
        Some(header)
    }

    pub fn format(&self) -> FileFormat {
        match self.columns {
            TableColumns::Gnis(_) => FileFormat::Gnis,
            TableColumns::User { .. } => FileFormat::Table,
        }
    }

    /// A comment, or the headings again, as in files that were joined end to end.
    fn is_not_data(&self, cells: &[&str]) -> bool {
        let is_comment = matches!(cells, [only] if only.starts_with('#'));
        is_comment || cells.iter().map(|cell| cell.trim_start_matches(BYTE_ORDER_MARK)).eq(&self.headings)
    }

    /// A row with extra cells would put its place somewhere else: 48,85 would be latitude 48 and longitude 85.
    fn check_width(&self, cells: &[&str]) -> Result<(), RejectionCause> {
        if cells.iter().skip(self.headings.len()).all(|cell| cell.is_empty()) {
            return Ok(());
        }
        let last_heading = self.headings.iter().rposition(|heading| !heading.is_empty());
        Err(RejectionCause::ExtraCells {
            cells: cells.len(),
            headings: last_heading.map_or(0, |column| column + 1),
            delimiter: char::from(self.dialect.delimiter),
        })
    }
}

pub fn read(
    input: &mut dyn Read,
    header: &TableHeader,
    path: &Path,
    staging: &mut Staging,
) -> Result<(), RejectionCause> {
    match &header.columns {
        TableColumns::Gnis(columns) => {
            let dataset = staging.number_dataset(Dataset::Gnis);
            read_rows(input, header, staging, |row, staging| columns.add(row, dataset, staging))?;
        }
        TableColumns::User { attributes, position } => {
            let mut file = UserFile::begin(path, staging);
            let add = |row: Cells, staging: &mut Staging| file.add(attributes, row, position.read(row)?, staging);
            if read_rows(input, header, staging, add)? == TableEnd::Whole {
                file.finish(staging);
            }
        }
    }
    Ok(())
}

/// Calls `add` for each row of data below the headings, and counts the outcome.
fn read_rows(
    input: &mut dyn Read,
    header: &TableHeader,
    staging: &mut Staging,
    mut add: impl FnMut(Cells, &mut Staging) -> Result<(), RejectionCause>,
) -> Result<TableEnd, RejectionCause> {
    let mut end = TableEnd::Whole;
    delimited::for_each_row(input, header.dialect, |line, cells| {
        if line <= header.line {
            return;
        }
        let outcome = match cells {
            Ok(cells) if header.is_not_data(cells) => return,
            Ok(cells) => header.check_width(cells).and_then(|()| add(Cells(cells), staging)),
            Err(cause) => Err(cause),
        };
        if matches!(outcome, Err(RejectionCause::UnclosedQuote)) {
            end = TableEnd::BrokeOff;
        }
        staging.log.count(FilePart::Line(line), outcome);
    })?;
    Ok(end)
}
