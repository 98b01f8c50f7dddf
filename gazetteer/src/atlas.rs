//! The countries and regions that are known without importing any table of them.

use std::{collections::HashMap, sync::LazyLock};

use crate::text;

pub struct Country {
    /// ISO 3166-1 alpha-2.
    pub code: &'static str,
    /// The usual English name, then others that people type.
    pub names: Vec<&'static str>,
}

pub struct Region {
    pub country: &'static str,
    /// The code that GeoNames uses.
    pub code: &'static str,
    /// The abbreviation in a postal address.
    pub postal: &'static str,
    pub name: &'static str,
}

fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('|').collect())
}

static COUNTRIES: LazyLock<Vec<Country>> = LazyLock::new(|| {
    rows(include_str!("countries.txt")).map(|row| Country { code: row[0], names: row[1..].to_vec() }).collect()
});

static COUNTRY_BY_KEY: LazyLock<HashMap<String, &Country>> = LazyLock::new(|| {
    let keys = |country: &'static Country| country.names.iter().chain([&country.code]).map(|name| text::key(name));
    COUNTRIES.iter().flat_map(|country| keys(country).map(move |key| (key, country))).collect()
});

static REGIONS: LazyLock<Vec<Region>> = LazyLock::new(|| {
    rows(include_str!("regions.txt"))
        .map(|row| Region { country: row[0], code: row[1], postal: row[2], name: row[3] })
        .collect()
});

pub fn country(code_or_name: &str) -> Option<&'static Country> {
    COUNTRY_BY_KEY.get(&text::key(code_or_name)).copied()
}

pub fn region(country: &str, code_or_name: &str) -> Option<&'static Region> {
    let is_named = |region: &Region| {
        [region.code, region.postal, region.name].iter().any(|name| name.eq_ignore_ascii_case(code_or_name))
    };
    REGIONS.iter().find(|region| region.country == country && is_named(region))
}

/// The US state or Canadian province meant by a source that names no country.
pub fn north_american_region(postal_or_name: &str) -> Option<&'static Region> {
    let is_number = postal_or_name.starts_with(|letter: char| letter.is_ascii_digit());
    ["US", "CA"].iter().find_map(|country| region(country, postal_or_name)).filter(|_| !is_number)
}
