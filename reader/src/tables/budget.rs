//! The limits on one file of tables. A small file can ask for much: a workbook is zipped, and shares text between cells.

use crate::{Error, RangeReader, Result};

pub const MAX_FILE_BYTES: u64 = 256 << 20;
pub const MAX_COLUMNS: usize = 500;
const MAX_ROWS: usize = 1_000_000;
const MAX_CELLS: usize = 20_000_000;
const MAX_TEXT_BYTES: usize = 256 << 20;

/// What has been read so far.
#[derive(Default)]
pub struct Budget {
    rows: usize,
    cells: usize,
    text_bytes: usize,
}

impl Budget {
    pub fn add_row(&mut self, cells: &[String]) -> Result<()> {
        self.rows += 1;
        if self.rows > MAX_ROWS {
            return Err(Error::PastLimit("a table may have 1,000,000 rows".to_owned()));
        }
        self.add_cells(cells.len(), cells.iter().map(String::len).sum())
    }

    pub fn add_cells(&mut self, cells: usize, text_bytes: usize) -> Result<()> {
        self.cells += cells;
        self.text_bytes += text_bytes;
        if self.cells > MAX_CELLS || self.text_bytes > MAX_TEXT_BYTES {
            let limit = format!("a table may have 20,000,000 cells, with {} MiB of text", MAX_TEXT_BYTES >> 20);
            return Err(Error::PastLimit(limit));
        }
        Ok(())
    }
}

pub fn check_columns(columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(Error::PastLimit(format!("a table may have {MAX_COLUMNS} columns")));
    }
    Ok(())
}

pub fn bytes_of(file: &dyn RangeReader) -> Result<Vec<u8>> {
    check_size(file)?;
    file.read_at(0, file.size())
}

pub fn check_size(file: &dyn RangeReader) -> Result<()> {
    match file.size() {
        0 => Err(Error::Empty),
        1..=MAX_FILE_BYTES => Ok(()),
        _ => Err(Error::PastLimit(format!("a table may hold {} MiB", MAX_FILE_BYTES >> 20))),
    }
}
