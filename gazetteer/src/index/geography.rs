//! The counties, regions and countries that places lie in: their names for labels, and their keys for qualifiers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Dictionary;
use crate::{
    atlas,
    kind::Score,
    records::{Address, Numbered, Records},
    text,
};

/// For a county named without the word "County".
const BARE_COUNTY: Score = 30;
/// For a reading that a likelier one shares: the country in "Salem, IN", the county in "Salem, Washington".
const SECOND_MEANING: Score = 220;

/// A county, region and country, as numbers of divisions. Division 0 is the unknown one.
pub type Area = [u32; 3];

#[derive(Serialize, Deserialize)]
pub struct Geography {
    /// The name of each division.
    pub names: Vec<String>,
    pub areas: Vec<Area>,
    /// An encoded [`Dictionary`] over `meanings`.
    pub keys: Vec<u8>,
    /// The division that a key may mean, and the cost of reading it so.
    pub meanings: Vec<(u32, Score)>,
}

/// Why a key names a division, likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Name,
    CountryCode,
    BareCounty,
}

#[derive(Default)]
pub struct GeographyBuilder {
    /// Level, country and name.
    divisions: Numbered<(usize, String, String)>,
    areas: Numbered<Area>,
    keys: BTreeMap<String, BTreeSet<(Naming, u32)>>,
}

impl GeographyBuilder {
    /// Also gives the area of each address in `records`.
    pub fn new(records: &Records) -> (Self, Vec<Area>) {
        let mut builder = Self::default();
        builder.divisions.number(Default::default());
        let areas =
            records.addresses.values().iter().map(|address| builder.resolve(address, &records.code_names)).collect();
        (builder, areas)
    }

    pub fn number(&mut self, area: Area) -> u32 {
        self.areas.number(area)
    }

    fn resolve(&mut self, address: &Address, code_names: &BTreeMap<String, String>) -> Area {
        let known_country = atlas::country(&address.country);
        let code = known_country.map_or(address.country.as_str(), |country| country.code);
        let country_name = known_country.map(|country| country.names[0]);
        let country_name = country_name.or(code_names.get(code).map(String::as_str)).unwrap_or(code);
        let mut country_names = known_country.map_or(Vec::new(), |country| country.names.clone());
        country_names.extend(code_names.get(code).map(String::as_str));
        let country = self.division(2, code, country_name, &country_names);
        self.file(code, Naming::CountryCode, country);

        let named = |given: &'_ str, path: String| match address.coded {
            true => code_names.get(&path).cloned().unwrap_or_default(),
            false => given.to_owned(),
        };
        let region_name = named(&address.region, format!("{code}.{}", address.region));
        let region = match atlas::region(code, &address.region) {
            Some(region) => self.division(1, code, region.name, &[region.postal, &region_name]),
            None => self.division(1, code, &region_name, &[]),
        };
        if let Some(bare) = without_rank(&region_name) {
            self.file(bare, Naming::BareCounty, region);
        }

        let county_name = named(&address.county, format!("{code}.{}.{}", address.region, address.county));
        let bare = without_rank(&county_name).unwrap_or(&county_name);
        let county = self.division(0, code, &county_name, &[&format!("{bare} County"), &format!("{bare} Co")]);
        self.file(bare, Naming::BareCounty, county);
        [county, region, country]
    }

    fn division(&mut self, level: usize, country: &str, name: &str, other_names: &[&str]) -> u32 {
        if name.is_empty() {
            return 0;
        }
        let known = self.divisions.values().len() as u32;
        let division = self.divisions.number((level, country.to_owned(), name.to_owned()));
        if division == known {
            let is_bare_county = level == 0 && without_rank(name).is_none();
            self.file(name, if is_bare_county { Naming::BareCounty } else { Naming::Name }, division);
            other_names.iter().for_each(|name| self.file(name, Naming::Name, division));
        }
        division
    }

    fn file(&mut self, name: &str, naming: Naming, division: u32) {
        for key in text::spellings(&text::words(name), 1) {
            if division != 0 && !key.is_empty() {
                self.keys.entry(key).or_default().insert((naming, division));
            }
        }
    }

    pub fn finish(self) -> Geography {
        let postings = self.keys.iter().flat_map(|(key, meanings)| {
            let likeliest = meanings.first().map(|(naming, _)| *naming);
            meanings.iter().map(move |&(naming, division)| {
                let cost = match naming {
                    _ if Some(naming) != likeliest => SECOND_MEANING,
                    Naming::BareCounty => BARE_COUNTY,
                    _ => 0,
                };
                (key.as_str(), (division, cost))
            })
        });
        Geography {
            names: self.divisions.values().iter().map(|(_, _, name)| name.clone()).collect(),
            areas: self.areas.values().to_vec(),
            keys: Dictionary::encode(postings.clone().map(|(key, _)| key)),
            meanings: postings.map(|(_, meaning)| meaning).collect(),
        }
    }
}

/// "Floyd" for "Floyd County", "Chubut" for "Provincia del Chubut".
fn without_rank(name: &str) -> Option<&str> {
    const AFTER: [&str; 14] = [
        " County",
        " Parish",
        " Borough",
        " Census Area",
        " Municipio",
        " (city)",
        " Province",
        " Region",
        " State",
        " District",
        " Oblast",
        " Governorate",
        " Department",
        " Prefecture",
    ];
    const BEFORE: [&str; 7] = [
        "County ",
        "Province of ",
        "Provincia del ",
        "Provincia de ",
        "Provincia di ",
        "Departamento de ",
        "Estado de ",
    ];
    let stripped = AFTER.iter().find_map(|rank| name.strip_suffix(rank));
    stripped.or_else(|| BEFORE.iter().find_map(|rank| name.strip_prefix(rank)))
}
