//! The files of a GeoNames dump. They have no headings, so each is known by the shape of its rows.

use std::io::{self, Read};

use super::{
    intake::{Intake, Row},
    lines::{self, Dialect},
};
use crate::{
    kind::{self, Score},
    records::{Address, Source},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// `cities500.txt`, `allCountries.txt`, `US.txt`.
    Places,
    /// `alternateNames.txt` and its second version.
    AlternateNames,
    /// `admin1CodesASCII.txt` and `admin2Codes.txt`.
    Divisions,
    /// `countryInfo.txt`.
    Countries,
}

impl Layout {
    pub fn of(start: &[u8]) -> Option<Self> {
        let start = String::from_utf8_lossy(start);
        let rows = start.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty());
        rows.take(5).find_map(|row| Self::of_row(&row.split('\t').collect::<Vec<_>>()))
    }

    fn of_row(cells: &[&str]) -> Option<Self> {
        let is_id = |cell: &str| cell.parse::<u32>().is_ok();
        let is_country = |cell: &str| cell.len() == 2 && cell.bytes().all(|byte| byte.is_ascii_uppercase());
        match *cells {
            [id, _, _, _, lat, _, class, ..] if cells.len() == 19 && is_id(id) && class.len() <= 1 && !is_id(class) => {
                lat.parse::<f64>().ok().map(|_| Self::Places)
            }
            [code, _, number, ..] if cells.len() >= 17 && is_country(code) && is_id(number) => Some(Self::Countries),
            [code, _, _, id] if is_id(id) && is_country(code.split_once('.')?.0) => Some(Self::Divisions),
            [id, place, _, _, "" | "1", "" | "1", "" | "1", "" | "1", ..] if is_id(id) && is_id(place) => {
                Some(Self::AlternateNames)
            }
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Places => "GeoNames places",
            Self::AlternateNames => "GeoNames alternate names",
            Self::Divisions => "GeoNames regions",
            Self::Countries => "GeoNames countries",
        }
    }
}

pub fn read(input: &mut dyn Read, layout: Layout, intake: &mut Intake) -> io::Result<()> {
    let source = intake.source(Source::GeoNames);
    lines::for_each(input, Dialect { delimiter: b'\t', has_quotes: false, line_end: b'\n' }, |line, cells| {
        let outcome = match (layout, cells) {
            (_, Ok([first, ..])) if first.starts_with('#') || first.eq_ignore_ascii_case("geonameid") => return,
            // These "languages" are links, postal codes and the like.
            (Layout::AlternateNames, Ok([_, _, "link" | "wkdt" | "post" | "unlc", ..])) => return,
            (Layout::AlternateNames, Ok([_, place, _, name, ..])) => {
                intake.translate(place, name);
                Ok(())
            }
            (Layout::Divisions, Ok([code, name, _, _])) | (Layout::Countries, Ok([code, _, _, _, name, ..])) => {
                intake.name_code(code, name);
                Ok(())
            }
            (Layout::Places, Ok(cells)) if cells.len() == 19 => place(cells).and_then(|row| intake.add(source, row)),
            (_, Ok(cells)) => Err(format!("{} columns do not fit a file of {}", cells.len(), layout.name())),
            (_, Err(cause)) => Err(cause),
        };
        intake.count(line, outcome);
    })
}

fn place<'a>(cells: &[&'a str]) -> Result<Row<'a>, String> {
    let [id, name, ascii_name, alternates, lat, lon, class, code, country, _, region, county] = cells[..12] else {
        unreachable!("the caller counts the cells")
    };
    id.parse::<u32>().map_err(|_| format!("{} is not a GeoNames id", lines::quoted(id)))?;
    let (kind, population) = (kind::from_geonames(class, code), cells[14].parse().unwrap_or(0));
    let alternates: Vec<&str> = alternates.split(',').chain([ascii_name]).collect();
    // Without a population, being a seat of government or having a name in many languages is the best sign of fame.
    let importance = match population {
        0 if code.starts_with("PPLA") || code == "PPLC" => kind::importance(kind, 1),
        0 if !kind::is_settlement(kind) => kind::importance(kind, 0) + 4 * alternates.len().min(100) as Score,
        _ => kind::importance(kind, population),
    };
    Ok(Row {
        id,
        name,
        alternates,
        kind: kind.to_owned(),
        address: Address {
            country: country.to_owned(),
            region: region.to_owned(),
            county: county.to_owned(),
            coded: true,
        },
        position: lines::position([lon, lat])?,
        population,
        importance,
    })
}
