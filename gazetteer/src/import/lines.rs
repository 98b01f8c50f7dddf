//! Rows of delimited text, each with the line on which it starts.

use std::io::{self, Read};

/// A row longer than this is a binary file or an unclosed quote, and would otherwise be held in memory whole.
const LONGEST_ROW_BYTES: usize = 16 << 20;

pub const UNCLOSED_QUOTE: &str = "a quote opens here and never closes, so the rest of the file is not read";

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub has_quotes: bool,
    /// A line feed, or the lone carriage return that Excel for Mac writes.
    pub line_end: u8,
}

/// Calls `take` with the line and the trimmed cells of each row that is not blank, or with why it cannot be read.
pub fn for_each(
    input: &mut dyn Read,
    dialect: Dialect,
    mut take: impl FnMut(u64, Result<&[&str], String>),
) -> io::Result<()> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(dialect.delimiter)
        .quoting(dialect.has_quotes)
        // With the default, which also ends a row at a carriage return, line numbers lag in files from Windows.
        .terminator(csv::Terminator::Any(b'\n'))
        .buffer_capacity(1 << 16)
        .from_reader(Feed {
            input: input.chain(&b"\n"[..]),
            line_end: dialect.line_end,
            row_bytes: 0,
            has_ended: false,
        });
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        reader.get_mut().row_bytes = 0;
        let inner_lines =
            if dialect.has_quotes { record.as_slice().iter().filter(|&&byte| byte == b'\n').count() } else { 0 };
        let is_unclosed = reader.get_ref().has_ended;
        let line = reader.position().line() - inner_lines as u64 - u64::from(!is_unclosed);
        match record.iter().map(|cell| str::from_utf8(cell).map(str::trim)).collect::<Result<Vec<_>, _>>() {
            _ if is_unclosed => take(line, Err(UNCLOSED_QUOTE.to_owned())),
            Ok(cells) if cells.iter().all(|cell| cell.is_empty()) => {}
            Ok(cells) => take(line, Ok(&cells)),
            Err(_) => take(line, Err("not UTF-8 text; save the file as CSV (UTF-8)".to_owned())),
        }
    }
    Ok(())
}

/// Ends every line with a line feed, and stops at a row that never ends.
struct Feed<R> {
    input: R,
    line_end: u8,
    row_bytes: usize,
    /// Every row ends in a line feed, so only an open quote makes the parser read this far before it returns one.
    has_ended: bool,
}

impl<R: Read> Read for Feed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > LONGEST_ROW_BYTES {
            return Err(io::Error::other("a row is longer than 16 MB, so the rest is not read; is a quote left open?"));
        }
        let count = self.input.read(buffer)?;
        self.row_bytes += count;
        self.has_ended = count == 0;
        if self.line_end != b'\n' {
            buffer[..count].iter_mut().filter(|byte| **byte == self.line_end).for_each(|byte| *byte = b'\n');
        }
        Ok(count)
    }
}

/// The start of a cell, for a message.
pub fn quoted(cell: &str) -> String {
    format!("{:?}", cell.chars().take(40).collect::<String>())
}

/// A longitude and a latitude cell.
pub fn position(cells: [&str; 2]) -> Result<[f64; 2], String> {
    let angle = |axis: usize, name| match cells[axis] {
        "" => Err(format!("there is no {name}")),
        cell => crate::coordinates::angle(cell, axis).ok_or_else(|| format!("{} is not a {name}", quoted(cell))),
    };
    Ok([angle(0, "longitude")?, angle(1, "latitude")?])
}
