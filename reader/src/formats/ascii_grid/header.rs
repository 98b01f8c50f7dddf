//! The lines at the top of an ASCII grid, in any order and letter case. Lines above the first of them are titles.
//!
//! GRASS writes the same grids with another header, which gives all four edges.

use std::collections::BTreeMap;

use super::numbers;
use crate::typed_number::{starts_like_a_number, typed_number};
use crate::{Error, Geotransform, Result};

/// Room for the header below a few lines of title.
pub const MAX_HEADER_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Columns,
    Rows,
    WestEdge,
    SouthEdge,
    WestCentre,
    SouthCentre,
    CellSize,
    CellWidth,
    CellHeight,
    Nodata,
    EastEdge,
    NorthEdge,
    Multiplier,
}

impl Key {
    fn named(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "ncols" | "cols" => Self::Columns,
            "nrows" | "rows" => Self::Rows,
            "xllcorner" | "west" => Self::WestEdge,
            "yllcorner" | "south" => Self::SouthEdge,
            "xllcenter" | "xllcentre" => Self::WestCentre,
            "yllcenter" | "yllcentre" => Self::SouthCentre,
            "cellsize" => Self::CellSize,
            "dx" | "xdim" => Self::CellWidth,
            "dy" | "ydim" => Self::CellHeight,
            "nodata_value" | "nodata" | "null" => Self::Nodata,
            "east" => Self::EastEdge,
            "north" => Self::NorthEdge,
            "multiplier" => Self::Multiplier,
            _ => return None,
        })
    }
}

pub struct Header {
    pub columns: u64,
    pub rows: u64,
    pub geotransform: Geotransform,
    pub nodata: Option<f32>,
    pub multiplier: Option<f64>,
    pub has_decimal_points: bool,
    /// In bytes.
    pub length: u64,
}

/// `start` is the file's first [`MAX_HEADER_BYTES`].
pub fn is_ascii_grid(start: &[u8]) -> bool {
    let entries = Entries::read(start);
    let has = |key: Key| entries.values.get(&key).is_some_and(|value| starts_like_a_number(value));
    has(Key::Columns) && has(Key::Rows) && (has(Key::WestEdge) || has(Key::WestCentre))
}

/// Whether a `.asc` was meant as a grid, even if it cannot be read as one.
pub fn resembles_ascii_grid(start: &[u8]) -> bool {
    // Without the zeros that UTF-16 has between its letters.
    let text = String::from_utf8_lossy(start).replace('\0', "").to_lowercase();
    text.is_empty() || ["cols", "rows"].iter().any(|key| text.contains(key))
}

impl Header {
    pub fn parse(start: &[u8]) -> Result<Self> {
        let entries = Entries::read(start);
        let lacks = |what: &str| Error::corrupt(format!("its header lacks {what}"));
        let columns = entries.count(Key::Columns)?.ok_or_else(|| lacks("ncols"))?;
        let rows = entries.count(Key::Rows)?.ok_or_else(|| lacks("nrows"))?;
        let cell_width = entries.cell_side(Key::CellWidth, [Key::WestEdge, Key::EastEdge], columns)?;
        let cell_height = entries.cell_side(Key::CellHeight, [Key::SouthEdge, Key::NorthEdge], rows)?;
        let (cell_width, cell_height) = cell_width.zip(cell_height).ok_or_else(|| lacks("cellsize"))?;
        if cell_width <= 0.0 || cell_height <= 0.0 {
            return Err(Error::corrupt("its cells have no size"));
        }

        let west_of_centre = entries.number(Key::WestCentre)?.map(|centre| centre - cell_width / 2.0);
        let west = entries.number(Key::WestEdge)?.or(west_of_centre).ok_or_else(|| lacks("xllcorner"))?;
        let south_of_centre = entries.number(Key::SouthCentre)?.map(|centre| centre - cell_height / 2.0);
        let south = entries.number(Key::SouthEdge)?.or(south_of_centre).ok_or_else(|| lacks("yllcorner"))?;
        let north = south + rows as f64 * cell_height;

        let nodata = entries.values.get(&Key::Nodata).map(|text| {
            numbers::cell_value(text.as_bytes()).ok_or_else(|| Error::corrupt("its NODATA_value is not a number"))
        });
        Ok(Self {
            columns,
            rows,
            geotransform: Geotransform([west, cell_width, 0.0, north, 0.0, -cell_height]),
            nodata: nodata.transpose()?,
            multiplier: entries.number(Key::Multiplier)?,
            has_decimal_points: entries.has_decimal_points(),
            length: entries.length as u64,
        })
    }
}

/// The header as text.
#[derive(Default)]
struct Entries {
    values: BTreeMap<Key, String>,
    /// Up to the end of the last line that has a key.
    length: usize,
}

impl Entries {
    fn read(start: &[u8]) -> Self {
        // With a byte-order mark, and what a spreadsheet puts round its cells.
        let is_padding = |letter: char| letter.is_whitespace() || "\u{feff}\";,=:".contains(letter);
        let mut entries = Self::default();
        let mut end = 0;
        for line in start.split_inclusive(|byte| b"\r\n".contains(byte)) {
            end += line.len();
            let line = String::from_utf8_lossy(line);
            let line = line.trim_matches(is_padding);
            let (word, rest) = line.split_once(is_padding).unwrap_or((line, ""));
            // A row may begin with "null", which is also a key.
            let is_new = |key: &Key| *key != Key::Nodata || !entries.values.contains_key(key);
            if let Some(key) = Key::named(word).filter(is_new) {
                entries.values.insert(key, rest.trim_matches(is_padding).to_owned());
                entries.length = end;
            } else if word.eq_ignore_ascii_case("type") && !entries.values.is_empty() {
                // Whole or not, the values are read alike.
                entries.length = end;
            } else if entries.values.contains_key(&Key::Columns) && (starts_like_a_number(word) || word == "*") {
                break;
            }
        }
        entries
    }

    fn has_decimal_points(&self) -> bool {
        self.values.values().any(|text| text.contains('.') && !text.contains(','))
    }

    fn number(&self, key: Key) -> Result<Option<f64>> {
        self.values.get(&key).map(|text| typed_number(text, self.has_decimal_points())).transpose()
    }

    /// From its own key, from the size of square cells, or from the two edges.
    fn cell_side(&self, own: Key, [first_edge, last_edge]: [Key; 2], cells: u64) -> Result<Option<f64>> {
        if let Some(side) = self.number(own)?.or(self.number(Key::CellSize)?) {
            return Ok(Some(side));
        }
        Ok(self.number(first_edge)?.zip(self.number(last_edge)?).map(|(first, last)| (last - first) / cells as f64))
    }

    fn count(&self, key: Key) -> Result<Option<u64>> {
        match self.number(key)? {
            Some(count) if count.fract() != 0.0 => Err(Error::corrupt("its ncols or nrows is not a whole number")),
            count => Ok(count.map(|count| count as u64)),
        }
    }
}
