//! The fields of a user's own table or GeoJSON, found by what people call them.

use std::collections::HashMap;

use super::intake::{Intake, Row, tidy};
use crate::{
    atlas,
    kind::{self, Score},
    records::Address,
    text,
};

/// People import their own places because they want to find them. Each counts as a town of a thousand.
const LEAST_IMPORTANCE: Score = 300;

/// The key of a heading, without any note in brackets: "Latitude (°N)" is `latitude`.
pub fn heading_key(heading: &str) -> String {
    text::key(heading.split(['(', '[']).next().unwrap_or(heading))
}

/// The column with the first of these headings that there is.
pub fn find(headings: &[String], wanted: &[&str]) -> Option<usize> {
    wanted.iter().find_map(|wanted| headings.iter().position(|heading| heading == wanted))
}

pub struct Fields {
    name: usize,
    id: Option<usize>,
    kind: Option<usize>,
    population: Option<usize>,
    /// Country, region and county.
    address: [Option<usize>; 3],
    alternates: Vec<usize>,
}

impl Fields {
    /// Takes the keys of the headings. `None` if there is no name.
    pub fn of(headings: &[String]) -> Option<Self> {
        let find = |wanted: &[&str]| find(headings, wanted);
        let address = [
            find(&["countrycode", "isoa2", "iso2", "country", "countryname", "adm0name"]),
            find(&[
                "state",
                "statename",
                "province",
                "region",
                "admin1",
                "adm1name",
                "adminname",
                "stateid",
                "statecode",
            ]),
            find(&["county", "countyname", "admin2", "district"]),
        ];
        let is_alternate = |heading: &str| {
            [
                "altname",
                "alternatename",
                "alternativename",
                "othername",
                "alias",
                "namealt",
                "nameascii",
                "asciiname",
                "oldname",
            ]
            .iter()
            .any(|start| heading.starts_with(start))
        };
        let is_other_name = |at: &usize| {
            let heading = &headings[*at];
            (heading.ends_with("name") || heading.starts_with("name"))
                && !address.contains(&Some(*at))
                && !is_alternate(heading)
        };
        let name =
            find(&["name", "placename", "sitename", "featurename", "title", "label", "nom", "nombre", "nome", "naam"])
                .or_else(|| (0..headings.len()).find(is_other_name))
                .or_else(|| {
                    find(&["place", "site", "station", "location", "locality", "city", "town", "village", "ort"])
                })?;
        // OpenStreetMap's name:de, Natural Earth's name_de.
        let is_translation = |heading: &str| heading.len() == "namede".len() && heading.starts_with("name");
        Some(Self {
            name,
            id: find(&["id", "placeid", "siteid", "fid", "objectid"]),
            kind: find(&["kind", "type", "class", "category", "featureclass", "featurecla", "place"])
                .filter(|&at| at != name),
            population: find(&["population", "pop", "popmax", "inhabitants"]),
            address,
            alternates: (0..headings.len())
                .filter(|&at| is_alternate(&headings[at]) || is_translation(&headings[at]))
                .collect(),
        })
    }
}

/// The rows of one file.
pub struct OwnFile {
    source: u32,
    /// How often each id has been seen. Rows that share one are still different places.
    ids: HashMap<String, u32>,
}

impl OwnFile {
    pub fn new(path: &std::path::Path, intake: &mut Intake) -> Self {
        Self { source: intake.own_source(path), ids: HashMap::new() }
    }

    pub fn add(
        &mut self,
        fields: &Fields,
        cells: &[&str],
        position: [f64; 2],
        intake: &mut Intake,
    ) -> Result<(), String> {
        let cell = |column: Option<usize>| column.and_then(|column| cells.get(column)).copied().unwrap_or_default();
        let file = intake.file();
        let given = Some(tidy(cell(fields.id))).filter(|id| !id.is_empty());
        let mut id = given.unwrap_or_else(|| (file.imported + file.rejected + 1).to_string());
        while let Some(seen) = self.ids.get_mut(&id) {
            *seen += 1;
            id = format!("{id}#{seen}");
        }
        self.ids.insert(id.clone(), 1);

        let [mut country, region, county] = fields.address.map(|column| tidy(cell(column)));
        if country == "-99" {
            // Natural Earth's way to say that there is none.
            country.clear();
        }
        let is_north_america = position[0] < -50.0 && position[1] > 18.0;
        if let Some(region) = atlas::north_american_region(&region).filter(|_| country.is_empty() && is_north_america) {
            country = region.country.to_owned();
        }
        let (kind, population) = (kind::from_words(cell(fields.kind)), population(cell(fields.population)));
        let kind = if fields.kind.is_none() && population > 0 { kind::TOWN.to_owned() } else { kind };
        let row = Row {
            id: &id,
            name: cell(Some(fields.name)),
            alternates: fields.alternates.iter().flat_map(|&at| cell(Some(at)).split([';', '|', ','])).collect(),
            importance: kind::importance(&kind, population).max(if population == 0 { LEAST_IMPORTANCE } else { 0 }),
            kind,
            address: Address { country, region, county, coded: false },
            position,
            population,
        };
        intake.add(self.source, row)
    }
}

/// People come whole, so a separator before three digits groups thousands, whichever mark it is. Zero if unreadable.
fn population(cell: &str) -> u32 {
    let whole = cell.rsplit_once(['.', ',']).filter(|(_, last)| last.len() != 3).map_or(cell, |(whole, _)| whole);
    whole.replace([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}'], "").parse().unwrap_or(0)
}
