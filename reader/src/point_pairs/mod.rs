//! A table of points whose place is known twice: in a local grid, and in the real world.
//!
//! It is delimited text as a spreadsheet, a survey controller or QGIS's georeferencer saves it.

mod columns;
mod numbers;

use serde::{Deserialize, Serialize};
use terra_grid::Crs;

use self::columns::Columns;
pub(crate) use self::numbers::DecimalMark;
use crate::tables::delimited::{DELIMITERS, rows, with_plain_line_ends};
use crate::tables::{MAX_TITLE_ROWS, Row};

/// A site is calibrated on a dozen at most, and every scene's record keeps them.
pub const MAX_PAIRS: usize = 200;
/// How QGIS names the system of the real coordinates.
const CRS_COMMENT: &str = "#CRS:";

/// East, then north.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointPair {
    pub local: [f64; 2],
    pub real: [f64; 2],
}

/// What the headings say of the real coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RealAxes {
    LongitudeAndLatitude,
    /// They are those of a coordinate system, which may also be geographic.
    OfSystem,
}

#[derive(Debug)]
pub struct PointPairs {
    pub pairs: Vec<PointPair>,
    /// Those that are switched off, each with its index among all. Any that cannot be read is left out.
    pub disabled: Vec<(usize, PointPair)>,
    /// One for each of `pairs`, if the file gives them.
    pub residuals: Option<Vec<f64>>,
    pub real_axes: RealAxes,
    /// Of the real coordinates, if the file names it.
    pub crs: Option<Crs>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum InvalidPairs {
    #[error(
        "no row has headings for both local and real coordinates, as in local_x,local_y,easting,northing \
         or local_x,local_y,longitude,latitude"
    )]
    NoHeadings,
    #[error("line {line}: {cell:?} is not a coordinate, as a plain number or in decimal degrees")]
    NotANumber { line: u64, cell: String },
    #[error("line {line}: the comma in {cell:?} may mark decimals or thousands; write decimals with a point")]
    AmbiguousNumber { line: u64, cell: String },
    #[error(
        "line {line} has more cells than there are headings; a decimal comma needs quotes, or semicolons between cells"
    )]
    ExtraCells { line: u64 },
    #[error("past a limit: it may hold {max_pairs} pairs of points")]
    TooMany { max_pairs: usize },
    #[error(transparent)]
    Crs(#[from] terra_grid::Error),
}

/// Where the pairs are, once the text is split at some delimiter.
struct Table {
    delimiter: u8,
    columns: Columns,
    /// `None` in a file that has none.
    headings: Option<Row>,
}

pub fn read(text: &str) -> Result<PointPairs, InvalidPairs> {
    read_up_to(text, MAX_PAIRS)
}

pub(crate) fn read_up_to(text: &str, max_pairs: usize) -> Result<PointPairs, InvalidPairs> {
    let text = with_plain_line_ends(text);
    let named_crs = text.lines().find_map(|line| line.strip_prefix(CRS_COMMENT)).filter(|name| !name.trim().is_empty());
    let crs = named_crs.map(Crs::parse).transpose()?;
    // Comments become blank, so that lines keep their numbers and a quote in one opens no cell.
    let lines: Vec<&str> = text.lines().map(|line| if is_comment(line) { "" } else { line }).collect();
    let text = lines.join("\n");

    let tables = DELIMITERS.into_iter().chain([b' ']).filter_map(|delimiter| Table::find(&text, delimiter));
    let table = tables.min_by_key(|table| table.headings.as_ref().map_or(u64::MAX, |row| row.line));
    let table = table.ok_or(InvalidPairs::NoHeadings)?;
    let rows = table.data_rows(&text, max_pairs)?;

    let is_enabled = |row: &&Row| table.columns.is_enabled(&row.cells);
    let mark = DecimalMark::of(rows.iter().filter(is_enabled).flat_map(|row| table.columns.coordinates(&row.cells)));
    let pair_in = |row: &Row| -> Result<PointPair, InvalidPairs> {
        let [local_x, local_y, real_x, real_y] =
            table.columns.coordinates(&row.cells).map(|cell| mark.read(cell, row.line));
        Ok(PointPair { local: [local_x?, local_y?], real: [real_x?, real_y?] })
    };
    let mut pairs = Vec::new();
    let mut disabled = Vec::new();
    for row in &rows {
        if is_enabled(&row) {
            pairs.push(pair_in(row)?);
        } else if let Ok(pair) = pair_in(row) {
            disabled.push((pairs.len() + disabled.len(), pair));
        }
    }
    let residual_in = |row: &Row| mark.read(row.cells.get(table.columns.residual?)?, row.line).ok();
    let residuals = rows.iter().filter(is_enabled).map(residual_in).collect();
    Ok(PointPairs { pairs, disabled, residuals, real_axes: table.columns.real_axes, crs })
}

/// A first column may be headed `#`, or number its points as `#1`.
fn is_comment(line: &str) -> bool {
    let Some(rest) = line.strip_prefix('#') else { return false };
    !rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with([',', ';', '\t', '|'])
}

impl Table {
    fn find(text: &str, delimiter: u8) -> Option<Self> {
        for row in rows(text, delimiter).take(MAX_TITLE_ROWS) {
            if let Some(columns) = Columns::headed(&row.cells) {
                return Some(Self { delimiter, columns, headings: Some(row) });
            }
        }
        let columns = Columns::unheaded(&rows(text, delimiter).next()?.cells)?;
        Some(Self { delimiter, columns, headings: None })
    }

    /// A remark, a row of units, or a sum below the points.
    fn is_note(&self, row: &Row) -> bool {
        let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
        let is_one_cell = row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
        let is_remark = is_one_cell && !row.cells.iter().any(|cell| numbers::is_numeric(cell));
        is_remark || row.is_sum() || !self.columns.coordinates(&row.cells).into_iter().any(has_digit)
    }

    /// Leaves out notes and repeated headings.
    fn data_rows(&self, text: &str, max_pairs: usize) -> Result<Vec<Row>, InvalidPairs> {
        let is_above_data = |row: &Row| self.headings.as_ref().is_some_and(|headings| row.line <= headings.line);
        let mut data = Vec::new();
        for row in rows(text, self.delimiter).skip_while(is_above_data) {
            let is_repeated = self.headings.as_ref().is_some_and(|headings| headings.cells == row.cells);
            if is_repeated || self.is_note(&row) {
                continue;
            }
            let has_extra_cells = row.cells.iter().skip(self.columns.count).any(|cell| !cell.is_empty());
            if has_extra_cells && self.columns.is_enabled(&row.cells) {
                return Err(InvalidPairs::ExtraCells { line: row.line });
            }
            if data.len() == max_pairs {
                return Err(InvalidPairs::TooMany { max_pairs });
            }
            data.push(row);
        }
        Ok(data)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAIRS: [PointPair; 2] = [
        PointPair { local: [1000.0, 5000.5], real: [420_000.25, 4_510_000.0] },
        PointPair { local: [1200.0, -30.0], real: [420_200.0, 4_504_969.5] },
    ];

    #[test]
    fn a_table_is_read_as_people_save_it() {
        for text in [
            "local_x,local_y,easting,northing\n1000,5000.5,420000.25,4510000\n1200,-30,420200,4504969.5",
            "Point;Site N (m);Site E (m);N;E;Z\r\nA;5000,5;1000;4510000;420000,25;9\r\n;;;;;\r\nB;-30;1200;4504969,5;420200;8",
            "Control, 2026\n\nx\ty\tEasting\tNorthing\n1,000\t5,000.5\t420,000.25\t4,510,000\n1,200\t−30\t420,200\t4,504,969.5",
            "x;y;e;n\n1.000;5.000,5;420.000,25;4.510.000\n1.200;-30;420.200;4.504.969,5\nChecked;;;",
            "mapX,mapY,sourceX,sourceY,enable,dX\n420000.25,4510000,1000,5000.5,1,0\n1,2,3,4,0,0\n420200,4504969.5,1200,-30,1,0",
            "# pegs\n#,X_local,Y_local,X,Y\r#1,1000,5000.5,420000.25,4510000\r#2,1200,-30,420200,4504969.5\r",
            "id;x;y;e;n\n-;m;m;m;m\na;1 000,000;5 000,500;420 000,250;4 510 000\nb;1 200;-30;420 200;4 504 969,500\nTotal;1;2;3;4",
            "1000   5000.5  420000.25 4510000\n1200 -30 420200 4504969.5\n",
            "1,1000,5000.5,420000.25,4510000\n2,1200,-30,420200,4504969.5\n",
        ] {
            assert_eq!(read(text).map(|table| table.pairs), Ok(PAIRS.to_vec()), "{text}");
        }
    }

    #[test]
    fn the_file_may_say_what_the_real_coordinates_are() {
        let by_headings = read("Northing,Easting,Lat,Long\n5000,1000,40.7°,-111.9°").unwrap();
        assert_eq!(by_headings.pairs, [PointPair { local: [1000.0, 5000.0], real: [-111.9, 40.7] }]);
        assert_eq!(by_headings.real_axes, RealAxes::LongitudeAndLatitude);

        let wkt = Crs::epsg(26912).unwrap().wkt().unwrap();
        let by_comment = read(&format!("#CRS: {wkt}\nmapX,mapY,pixelX,pixelY\n1,2,3,4")).unwrap();
        assert_eq!(by_comment.crs.unwrap().code(), Some(26912));
    }

    #[test]
    fn a_table_that_could_be_misread_is_refused_by_its_line() {
        let cell = |text: &str| text.to_owned();
        for (text, error) in [
            ("a,b,c,d\n1,2,3,4", InvalidPairs::NoHeadings),
            ("x,y,x,y\n1,2,3,4", InvalidPairs::NoHeadings),
            ("x,y,e,n\n\n\n1,2,3,", InvalidPairs::NotANumber { line: 4, cell: cell("") }),
            ("x,y,e,n\n1,2,3,nan", InvalidPairs::NotANumber { line: 2, cell: cell("nan") }),
            ("x,y,lon,lat\n1,2,111 54 0,40 42 0", InvalidPairs::NotANumber { line: 2, cell: cell("111 54 0") }),
            ("x;y;e;n\n1,000;2;3;4", InvalidPairs::AmbiguousNumber { line: 2, cell: cell("1,000") }),
            ("x,y,e,n\n1,5,2,3,4", InvalidPairs::ExtraCells { line: 2 }),
            (
                &format!("x,y,e,n\n{}", "1,2,3,4\n".repeat(MAX_PAIRS + 1)),
                InvalidPairs::TooMany { max_pairs: MAX_PAIRS },
            ),
        ] {
            assert_eq!(read(text).unwrap_err(), error, "{text}");
        }
    }
}
