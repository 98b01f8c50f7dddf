//! The columns of a user's own table or GeoJSON, found by what people call them.
//!
//! Each list is of folded headings, likeliest first. Some are those of Natural Earth, OpenStreetMap and ArcGIS.

use super::{
    cells::{self, Cells},
    headings::Headings,
};
use crate::{coordinates, error::RejectionCause};

const NAME: &[&str] =
    &["name", "placename", "sitename", "featurename", "title", "label", "nom", "nombre", "nome", "naam"];
/// These give the name only if no other heading has "name" in it.
const NAME_BY_KIND: &[&str] = &["place", "site", "station", "location", "locality", "city", "town", "village", "ort"];
const ALTERNATE_NAME_PREFIXES: &[&str] = &[
    "altname",
    "alternatename",
    "alternativename",
    "othername",
    "alias",
    "namealt",
    "nameascii",
    "asciiname",
    "oldname",
];
const ID: &[&str] = &["id", "placeid", "siteid", "fid", "objectid"];
const KIND: &[&str] = &["kind", "type", "class", "category", "featureclass", "featurecla", "place"];
const POPULATION: &[&str] = &["population", "pop", "popmax", "inhabitants"];
const COUNTRY: &[&str] = &["countrycode", "isoa2", "iso2", "country", "countryname", "adm0name"];
const REGION: &[&str] =
    &["state", "statename", "province", "region", "admin1", "adm1name", "adminname", "stateid", "statecode"];
const COUNTY: &[&str] = &["county", "countyname", "admin2", "district"];

const LONGITUDE: &[&str] = &["longitude", "lon", "lng", "long", "longitud", "langengrad", "x"];
const LATITUDE: &[&str] = &["latitude", "lat", "latitud", "breitengrad", "y"];
const AXIS_PREFIXES: &[&str] = &["gps", "point", "site"];
const AXIS_SUFFIXES: &[&str] = &["dd", "deg", "degrees", "dec", "decimal", "dms", "wgs84", "coord", "coordinate"];
/// Any word may come before an axis's name that is this long. Too many headings end in a shorter one, such as y.
const MIN_DISTINCT_AXIS_LETTERS: usize = 4;
const POINT: &[&str] = &["coordinates", "coords", "latlon", "latlng", "latlong", "position", "wkt", "geometry", "geom"];

/// Where each of a place's attributes is in a row.
pub struct AttributeColumns {
    pub name: usize,
    pub alternates: Vec<usize>,
    pub id: Option<usize>,
    pub kind: Option<usize>,
    pub population: Option<usize>,
    pub country: Option<usize>,
    pub region: Option<usize>,
    pub county: Option<usize>,
}

impl AttributeColumns {
    /// `None` if no column is a name.
    pub fn of(headings: &Headings) -> Option<Self> {
        let country = headings.first_of(COUNTRY);
        let region = headings.first_of(REGION);
        let county = headings.first_of(COUNTY);
        let is_address = |column: usize| [country, region, county].contains(&Some(column));
        let name = headings
            .first_of(NAME)
            .or_else(|| headings.columns_where(may_be_name).find(|&column| !is_address(column)))
            .or_else(|| headings.first_of(NAME_BY_KIND))?;
        Some(Self {
            name,
            alternates: headings.columns_where(|heading| is_alternate(heading) || is_translation(heading)).collect(),
            id: headings.first_of(ID),
            // "place" can head either.
            kind: headings.first_of(KIND).filter(|&column| column != name),
            population: headings.first_of(POPULATION),
            country,
            region,
            county,
        })
    }
}

fn may_be_name(heading: &str) -> bool {
    (heading.starts_with("name") || heading.ends_with("name")) && !is_alternate(heading)
}

fn is_alternate(heading: &str) -> bool {
    ALTERNATE_NAME_PREFIXES.iter().any(|prefix| heading.starts_with(prefix))
}

/// OpenStreetMap's `name:de`, and Natural Earth's `name_de`.
fn is_translation(heading: &str) -> bool {
    const LANGUAGE_CODE_LETTERS: usize = 2;
    heading.strip_prefix("name").is_some_and(|language| language.len() == LANGUAGE_CODE_LETTERS)
}

/// Where a place's position is in a row of a table.
#[derive(Clone, Copy)]
pub enum PositionColumns {
    TwoCells {
        lon: usize,
        lat: usize,
    },
    /// "40.69, -74.04" or "POINT (-74.04 40.69)".
    OneCell(usize),
}

impl PositionColumns {
    pub fn of(headings: &Headings) -> Option<Self> {
        if let Some(lon) = axis_column(headings, LONGITUDE)
            && let Some(lat) = axis_column(headings, LATITUDE)
        {
            return Some(Self::TwoCells { lon, lat });
        }
        headings.first_of(POINT).map(Self::OneCell)
    }

    pub fn read(self, row: Cells) -> Result<[f64; 2], RejectionCause> {
        match self {
            Self::TwoCells { lon, lat } => cells::position(row.get(lon), row.get(lat)),
            Self::OneCell(column) => {
                let cell = row.get(column);
                let likeliest = coordinates::parse(cell).first().copied();
                likeliest.ok_or_else(|| RejectionCause::NotAPoint { cell: cell.into() })
            }
        }
    }
}

/// The column of the first of these names that is a heading, alone or with another word.
fn axis_column(headings: &Headings, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| {
        headings.column(name).or_else(|| headings.columns_where(|heading| is_axis_with_word(heading, name)).next())
    })
}

/// "lat_dd", "GPS Lat" or "Wellhead Latitude".
fn is_axis_with_word(heading: &str, axis_name: &str) -> bool {
    let has_known_suffix = heading.strip_prefix(axis_name).is_some_and(|suffix| AXIS_SUFFIXES.contains(&suffix));
    let has_prefix = heading
        .strip_suffix(axis_name)
        .is_some_and(|prefix| axis_name.len() >= MIN_DISTINCT_AXIS_LETTERS || AXIS_PREFIXES.contains(&prefix));
    has_known_suffix || has_prefix
}
