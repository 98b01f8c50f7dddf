//! Delimited text with a row of headings: GNIS, or the user's own as a spreadsheet saves it.

use std::{
    io::{self, Read},
    path::Path,
};

use super::{
    gnis,
    intake::Intake,
    lines::{self, Dialect},
    own::{self, Fields, OwnFile},
};
use crate::{coordinates, records::Source};

pub struct Layout {
    dialect: Dialect,
    /// Whatever is above the headings is a title.
    heading_line: u64,
    headings: Vec<String>,
    columns: Columns,
}

enum Columns {
    Gnis(gnis::Columns),
    Own(Fields, Position),
}

#[derive(Clone, Copy)]
enum Position {
    LonLat([usize; 2]),
    /// "40.69, -74.04" or "POINT (-74.04 40.69)".
    OneCell(usize),
}

impl Layout {
    /// Finds the first row that, split at some delimiter, has the headings of a name and a position.
    pub fn of(start: &[u8]) -> Option<Self> {
        let line_end = if start.contains(&b'\n') { b'\n' } else { b'\r' };
        let mut first: Option<Self> = None;
        for delimiter in *b",;\t|" {
            let dialect = Dialect { delimiter, has_quotes: true, line_end };
            let consider = |heading_line, cells: Result<&[&str], String>| {
                if let (Ok(cells), true) = (cells, first.as_ref().is_none_or(|first| heading_line < first.heading_line))
                    && let Some(columns) = Columns::of(cells)
                {
                    // GNIS as published never quotes, and has names that start with a quotation mark.
                    let is_published = delimiter == b'|' && !start.windows(3).any(|bytes| bytes == b"\"|\"");
                    let has_quotes = !(is_published && matches!(columns, Columns::Gnis(_)));
                    let headings = cells.iter().map(|&cell| cell.to_owned()).collect();
                    first = Some(Self { dialect: Dialect { has_quotes, ..dialect }, heading_line, headings, columns });
                }
            };
            lines::for_each(&mut &*start, dialect, consider).ok()?;
        }
        first
    }

    pub fn name(&self) -> &'static str {
        match self.columns {
            Columns::Gnis(_) => "GNIS",
            Columns::Own(..) => "table",
        }
    }
}

impl Columns {
    fn of(cells: &[&str]) -> Option<Self> {
        let headings: Vec<String> = cells.iter().map(|cell| own::heading_key(cell)).collect();
        if let Some(columns) = gnis::Columns::of(&headings) {
            return Some(Self::Gnis(columns));
        }
        let axis = |names: &[&str]| {
            let is_decorated = |heading: &String, name: &str| {
                let after = heading.strip_prefix(name).is_some_and(|rest| {
                    ["dd", "deg", "degrees", "dec", "decimal", "dms", "wgs84", "coord", "coordinate"].contains(&rest)
                });
                after
                    || name.len() > 3 && heading.ends_with(name)
                    || ["gps", "point", "site"].iter().any(|start| heading.strip_prefix(start) == Some(name))
            };
            let find = |name: &&str| {
                own::find(&headings, &[name])
                    .or_else(|| headings.iter().position(|heading| is_decorated(heading, name)))
            };
            names.iter().find_map(find)
        };
        let lon = axis(&["longitude", "lon", "lng", "long", "longitud", "langengrad", "x"]);
        let lat = axis(&["latitude", "lat", "latitud", "breitengrad", "y"]);
        let position = lon.zip(lat).map(|(lon, lat)| Position::LonLat([lon, lat])).or_else(|| {
            let names = ["coordinates", "coords", "latlon", "latlng", "latlong", "position", "wkt", "geometry", "geom"];
            own::find(&headings, &names).map(Position::OneCell)
        })?;
        Some(Self::Own(Fields::of(&headings)?, position))
    }
}

pub fn read(input: &mut dyn Read, layout: &Layout, path: &Path, intake: &mut Intake) -> io::Result<()> {
    type Add<'a> = Box<dyn FnMut(&[&str], &mut Intake) -> Result<(), String> + 'a>;
    let mut add: Add = match &layout.columns {
        Columns::Gnis(columns) => {
            let source = intake.source(Source::Gnis);
            Box::new(move |cells, intake| columns.add(cells, source, intake))
        }
        Columns::Own(fields, position) => {
            let mut file = OwnFile::new(path, intake);
            Box::new(move |cells, intake| file.add(fields, cells, position.read(cells)?, intake))
        }
    };
    let width = layout.headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1);
    lines::for_each(input, layout.dialect, |line, cells| {
        let outcome = match cells {
            _ if line <= layout.heading_line => return,
            // Files that were joined end to end repeat their headings.
            Ok(cells)
                if cells.get(1..) == Some(&[]) && cells[0].starts_with('#') || is_same(cells, &layout.headings) =>
            {
                return;
            }
            // Read on, this row would put its place somewhere else: 48,85 would be latitude 48 and longitude 85.
            Ok(cells) if cells.iter().skip(width.max(layout.headings.len())).any(|cell| !cell.is_empty()) => {
                Err(format!(
                    "{} cells under {width} headings; put quotes around a name or number that has a {:?} in it",
                    cells.len(),
                    char::from(layout.dialect.delimiter)
                ))
            }
            Ok(cells) => add(cells, intake),
            Err(cause) => {
                if cause == lines::UNCLOSED_QUOTE {
                    intake.cut_short();
                }
                Err(cause)
            }
        };
        intake.count(line, outcome);
    })
}

fn is_same(cells: &[&str], headings: &[String]) -> bool {
    cells.iter().map(|cell| cell.trim_start_matches('\u{feff}')).eq(headings)
}

impl Position {
    fn read(self, cells: &[&str]) -> Result<[f64; 2], String> {
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        match self {
            Self::LonLat(columns) => lines::position(columns.map(cell)),
            Self::OneCell(column) => {
                let point = coordinates::parse(cell(column)).first().copied();
                point.ok_or_else(|| format!("{} is not a point", lines::quoted(cell(column))))
            }
        }
    }
}
