//! Any table as headings and rows of text: delimited text, a workbook, or the attributes of a vector file.
//!
//! It does not know what the columns mean. The caller says which rows look like headings.

mod attributes;
pub(crate) mod budget;
pub(crate) mod delimited;
#[cfg(test)]
mod tests;
mod workbook;

use std::path::Path;

use self::budget::Budget;
use crate::formats::catching;
use crate::{Error, Result, Scratch, Source, extension_of};

/// Headings are looked for in this many rows, below any title.
pub(crate) const MAX_TITLE_ROWS: usize = 50;
const SUM_LABELS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Delimited,
    Workbook,
    /// A spreadsheet of a kind that Terra does not read.
    OtherSpreadsheet,
    /// Its `.shp` or its `.dbf`.
    Shapefile,
    GeoJson,
    GeoPackage,
}

impl TableFormat {
    /// Going by its name.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension_of(path).as_str() {
            "csv" | "tsv" | "txt" => Self::Delimited,
            "xlsx" | "xlsm" => Self::Workbook,
            "xls" | "xlsb" | "ods" | "numbers" => Self::OtherSpreadsheet,
            "shp" | "dbf" => Self::Shapefile,
            "geojson" | "json" => Self::GeoJson,
            "gpkg" => Self::GeoPackage,
            _ => return None,
        })
    }

    /// Whether it is a vector file.
    pub fn is_tile_index(self) -> bool {
        matches!(self, Self::Shapefile | Self::GeoJson | Self::GeoPackage)
    }

    /// What its rows are counted as.
    pub fn row_noun(self) -> &'static str {
        match self {
            Self::Delimited => "line",
            Self::Workbook | Self::OtherSpreadsheet => "row",
            Self::Shapefile | Self::GeoJson | Self::GeoPackage => "feature",
        }
    }
}

/// A whole file, or one of its sheets or layers.
#[derive(Debug, PartialEq)]
pub struct Table {
    /// Of the sheet or layer.
    pub name: Option<String>,
    pub headings: Vec<String>,
    /// Those below the headings that are not blank.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Counted from one.
    pub line: u64,
    /// Trimmed. They may be fewer than the headings.
    pub cells: Vec<String>,
    pub flaw: Option<Flaw>,
}

/// Why a row's cells may not be under the right headings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it opens a quote that it does not close")]
    UnclosedQuote,
    #[error("it has more cells than there are headings; put quotes round a cell that holds the separator")]
    ExtraCells,
}

impl Row {
    fn new(line: u64, cells: Vec<String>) -> Self {
        Self { line, cells, flaw: None }
    }

    /// Empty if the row ends before it.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn is_sum(&self) -> bool {
        let is_label = |cell: &str| SUM_LABELS.iter().any(|label| cell.eq_ignore_ascii_case(label));
        self.cells.iter().any(|cell| is_label(cell.trim_end_matches(':')))
    }

    fn filled_cells(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// The weight of those of a row's cells that the caller knows as headings. Zero if the row will not do.
pub type KnownHeadings<'a> = &'a dyn Fn(&[String]) -> usize;

/// The file's tables that have such headings. A file with any other name is taken for delimited text.
pub fn read(source: &Source, known: KnownHeadings, scratch: &Scratch) -> Result<Vec<Table>> {
    let budget = &mut Budget::default();
    catching(|| match TableFormat::of(source.path()).unwrap_or(TableFormat::Delimited) {
        TableFormat::Delimited => delimited::read(&text_of(source, scratch)?, known, budget),
        TableFormat::Workbook => workbook::read(&budget::bytes_of(&*source.open(scratch)?)?, known, budget),
        TableFormat::OtherSpreadsheet => Err(Error::UnreadSpreadsheet),
        TableFormat::Shapefile | TableFormat::GeoJson | TableFormat::GeoPackage => {
            attributes::read(source, known, budget, scratch)
        }
    })
}

/// UTF-8, unless a byte-order mark says otherwise.
pub(crate) fn text_of(source: &Source, scratch: &Scratch) -> Result<String> {
    let bytes = budget::bytes_of(&*source.open(scratch)?)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// How well a row does as headings. A title, or a line of an export's details, has fewer of them and fewer cells.
fn merit(row: &Row, known: KnownHeadings) -> Option<(usize, usize)> {
    let count = known(&row.cells);
    (count > 0).then(|| (count, row.filled_cells()))
}

/// The first of the rows that do best as headings.
fn best_headings(rows: impl Iterator<Item = Row>, known: KnownHeadings) -> Option<Row> {
    let rated = rows.take(MAX_TITLE_ROWS).filter_map(|row| Some((merit(&row, known)?, row)));
    rated.min_by_key(|(merit, _)| std::cmp::Reverse(*merit)).map(|(_, row)| row)
}
