//! Systems and datums that are known only by name.
//!
//! A name must be the whole of a registered name or alias, EPSG's or Esri's. Letter case, spaces and punctuation do not
//! matter. Nothing is taken for being near.

use std::sync::LazyLock;

use crate::proj::Object;
use crate::proj::database::{self, Among, NameMatch};
use crate::{Crs, Memo};

/// The longest registered name has 80 characters.
const MAX_NAME_BYTES: usize = 200;
/// What ArcInfo and ERDAS call some datums, folded, and the EPSG code of longitude and latitude on each.
const OLD_DATUM_NAMES: [(&str, u32); 9] = [
    ("nasc", 4267),
    ("nad27conus", 4267),
    ("narc", 4269),
    ("harn", 4152),
    ("hpgn", 4152),
    ("nad83hpgn", 4152),
    ("eur", 4230),
    ("eurm", 4230),
    ("ogbm", 4277),
];

/// A name with only its letters and digits, in lower case.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Crs {
    /// The projected or geographic system of this name.
    pub fn named(name: &str) -> Option<Self> {
        static NAMED: LazyLock<Memo<String, Option<Crs>>> = LazyLock::new(Memo::default);
        if name.len() > MAX_NAME_BYTES {
            return None;
        }
        NAMED.get(&name.to_owned(), || {
            let found = find(name, Among::GeographicSystems).or_else(|| find(name, Among::ProjectedSystems))?;
            Self::registered(&found)
        })
    }

    pub fn projected_named(name: &str) -> Option<Self> {
        Self::named(name).filter(|crs| !crs.is_geographic())
    }

    /// Longitude and latitude on the datum of this name, which may also be that of a geographic system.
    pub fn on_datum_named(name: &str) -> Option<Self> {
        let folded = fold(name);
        if let Some((_, code)) = OLD_DATUM_NAMES.iter().find(|(old_name, _)| *old_name == folded) {
            return Self::epsg(*code).ok();
        }
        if let Some(system) = find(name, Among::GeographicSystems) {
            return Self::registered(&system);
        }
        let as_esri_writes_it = format!("D_{}", name.replace(' ', "_"));
        let datum = find(name, Among::Datums).or_else(|| find(&as_esri_writes_it, Among::Datums))?;
        let (authority, code) = datum.identifier()?;
        Self::registered_on_datum(&authority, &code)
    }

    /// The usual system of longitude and latitude on a datum, which is the first that was registered.
    pub(crate) fn registered_on_datum(authority: &str, code: &str) -> Option<Self> {
        let systems = database::geographic_systems_on(authority, code);
        Self::registered(systems.iter().min_by_key(|system| (system.is_deprecated(), system.epsg_code()))?)
    }

    pub(crate) fn registered(system: &Object) -> Option<Self> {
        let (authority, code) = system.identifier()?;
        Self::parse(&format!("{authority}:{code}")).ok()
    }
}

/// The one object of this name. An alias that several share names none of them.
pub(crate) fn find(name: &str, among: Among) -> Option<Object> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let folded = fold(name);
    let has_the_name = |object: &Object| fold(&object.name()) == folded;
    let mut found = database::search(name, among, NameMatch::Whole);
    if found.len() == 1 {
        return found.pop();
    }
    if found.is_empty() {
        found = database::search(name, among, NameMatch::Part);
    }
    found.into_iter().filter(has_the_name).min_by_key(|object| object.epsg_code().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_gives_its_system_and_a_part_gives_none() {
        for (name, code) in [
            ("RGF93 v1 / Lambert-93", Some(2154)),
            ("nad83 utm zone 10n", Some(26910)),
            ("NAD_1983_StatePlane_California_III_FIPS_0403_Feet", Some(2227)),
            ("WGS84", Some(4326)),
            ("NAD83 / UTM zone 1", None),
            ("Lambert", None),
            ("Site grid", None),
            ("unknown", None),
        ] {
            assert_eq!(Crs::named(name).map(|crs| crs.code()), code.map(Some), "{name}");
        }
    }

    #[test]
    fn a_datum_is_known_by_each_program_s_name_for_it() {
        for (name, code) in [
            ("D_North_American_1927", Some(4267)),
            ("North_American_Datum_1927", Some(4267)),
            ("NAD27 (CONUS)", Some(4267)),
            ("GCS_North_American_1983_HARN", Some(4152)),
            ("NAD83_High_Accuracy_Reference_Network", Some(4152)),
            ("North American 1983", Some(4269)),
            ("NAD83", Some(4269)),
            ("WGS_1984", Some(4326)),
            ("OSGB_1936", Some(4277)),
            ("North American", None),
            ("unknown", None),
        ] {
            assert_eq!(Crs::on_datum_named(name).map(|crs| crs.code()), code.map(Some), "{name}");
        }
    }

    #[test]
    fn a_datum_s_code_gives_the_system_on_that_datum() {
        for (datum, code) in [(6267, 4267), (6326, 4326), (6656, 8997), (1116, 6318)] {
            assert_eq!(Crs::on_datum(datum).unwrap().code(), Some(code), "{datum}");
        }
    }
}
