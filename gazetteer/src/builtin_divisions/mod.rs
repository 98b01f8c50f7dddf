//! The countries and regions that are known without importing any table of them.

use std::{collections::HashMap, sync::LazyLock};

use crate::text;

pub struct Country {
    /// ISO 3166-1 alpha-2.
    pub code: &'static str,
    /// The usual English name, then others that people type.
    pub names: Vec<&'static str>,
}

/// A state, a province or a country of the UK.
pub struct Region {
    pub country_code: &'static str,
    /// The code that GeoNames uses.
    pub code: &'static str,
    /// The abbreviation in a postal address.
    pub postal: &'static str,
    pub name: &'static str,
}

static COUNTRIES: LazyLock<Vec<Country>> = LazyLock::new(|| {
    let country = |row: Vec<&'static str>| Country { code: row[0], names: row[1..].to_vec() };
    table_rows(include_str!("countries.txt")).map(country).collect()
});

static REGIONS: LazyLock<Vec<Region>> = LazyLock::new(|| {
    let region = |row: Vec<&'static str>| Region { country_code: row[0], code: row[1], postal: row[2], name: row[3] };
    table_rows(include_str!("regions.txt")).map(region).collect()
});

static COUNTRY_BY_KEY: LazyLock<HashMap<String, &Country>> = LazyLock::new(|| {
    let mut by_key = HashMap::new();
    for country in COUNTRIES.iter() {
        for name in &country.names {
            by_key.insert(text::key(name), country);
        }
        by_key.insert(text::key(country.code), country);
    }
    by_key
});

fn table_rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('|').collect())
}

pub fn country(code_or_name: &str) -> Option<&'static Country> {
    COUNTRY_BY_KEY.get(&text::key(code_or_name)).copied()
}

pub fn region(country_code: &str, code_or_name: &str) -> Option<&'static Region> {
    let is_named = |region: &Region| {
        [region.code, region.postal, region.name].iter().any(|name| name.eq_ignore_ascii_case(code_or_name))
    };
    REGIONS.iter().find(|region| region.country_code == country_code && is_named(region))
}

/// The US state or Canadian province meant by a row that names no country.
pub fn north_american_region(postal_or_name: &str) -> Option<&'static Region> {
    // GeoNames numbers Canada's provinces, but a number in another file means something else.
    if postal_or_name.starts_with(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    region("US", postal_or_name).or_else(|| region("CA", postal_or_name))
}
