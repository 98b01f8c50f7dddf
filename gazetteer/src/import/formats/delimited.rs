//! Rows of delimited text, each with the line on which it starts.

use std::io::{self, Read};

use crate::{
    error::RejectionCause,
    limits::{MAX_COLUMNS, MAX_ROW_BYTES},
};

const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// Whether a quotation mark can enclose a cell. Otherwise it is just text.
    pub has_quotes: bool,
    /// A line feed, or the lone carriage return that Excel for Mac writes.
    pub line_end: u8,
}

/// Calls `on_row` for each row that is not blank, with its line and its trimmed cells, or why they cannot be read.
pub fn for_each_row(
    input: &mut dyn Read,
    dialect: Dialect,
    mut on_row: impl FnMut(u64, Result<&[&str], RejectionCause>),
) -> Result<(), RejectionCause> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(dialect.delimiter)
        .quoting(dialect.has_quotes)
        // With the default, which also ends a row at a carriage return, line numbers lag in files from Windows.
        .terminator(csv::Terminator::Any(b'\n'))
        .buffer_capacity(BUFFER_BYTES)
        .from_reader(LineInput::new(input, dialect.line_end));
    let mut record = csv::ByteRecord::new();
    loop {
        match reader.read_byte_record(&mut record) {
            Ok(true) => reader.get_mut().row_bytes = 0,
            Ok(false) => return Ok(()),
            Err(_) if reader.get_ref().is_row_too_long() => return Err(RejectionCause::RowTooLong),
            Err(error) => return Err(io::Error::from(error).into()),
        }

        // The reader has passed the line feeds in the row's quoted cells, and the one that ends it.
        let quoted_line_feeds = if dialect.has_quotes { count_line_feeds(record.as_slice()) } else { 0 };
        let line_after_start = reader.position().line() - quoted_line_feeds;
        // Every line ends in a line feed, so only an open quote makes a row run to the end of the input.
        if reader.get_ref().has_ended {
            on_row(line_after_start, Err(RejectionCause::UnclosedQuote));
            continue;
        }
        let line = line_after_start - 1;
        if record.len() > MAX_COLUMNS {
            on_row(line, Err(RejectionCause::TooManyCells));
            continue;
        }
        let cells: Result<Vec<&str>, _> = record.iter().map(|cell| str::from_utf8(cell).map(str::trim)).collect();
        match cells {
            Ok(cells) if cells.iter().all(|cell| cell.is_empty()) => {}
            Ok(cells) => on_row(line, Ok(&cells)),
            Err(_) => on_row(line, Err(RejectionCause::RowNotUtf8)),
        }
    }
}

fn count_line_feeds(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u64
}

/// The input with every line ended by a line feed, the last one too. It fails at a row that never ends.
struct LineInput<'a> {
    input: io::Chain<&'a mut dyn Read, &'static [u8]>,
    line_end: u8,
    /// Read since the last whole row.
    row_bytes: usize,
    has_ended: bool,
}

impl<'a> LineInput<'a> {
    fn new(input: &'a mut dyn Read, line_end: u8) -> Self {
        Self { input: input.chain(b"\n".as_slice()), line_end, row_bytes: 0, has_ended: false }
    }

    fn is_row_too_long(&self) -> bool {
        self.row_bytes > MAX_ROW_BYTES
    }
}

impl Read for LineInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_row_too_long() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let count = self.input.read(buffer)?;
        self.row_bytes += count;
        self.has_ended = count == 0;
        if self.line_end != b'\n' {
            for byte in &mut buffer[..count] {
                if *byte == self.line_end {
                    *byte = b'\n';
                }
            }
        }
        Ok(count)
    }
}
