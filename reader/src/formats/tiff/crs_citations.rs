//! What the free text among a GeoTIFF's keys says of its coordinate system.
//!
//! ArcGIS and GDAL write fields as `Datum = D_North_American_1927|`, and ERDAS writes them one to a line. Other programs
//! write just a name.

use terra_grid::geodesy::{FOOT_M, US_SURVEY_FOOT_M};
use terra_grid::{Crs, Hemisphere, Zone, state_plane};
use terra_raster::geotiff::{ESRI_WKT_PREFIX, key};

use super::geokeys::GeoKeys;

/// Before Web Mercator had a code, it was written as plain Mercator, which is up to 20 km away, under these names.
const WEB_MERCATOR_NAMES: [&str; 5] = ["pseudo", "popular vis", "google", "web mercator", "web_mercator"];
const SYSTEM_FIELDS: [&str; 3] = ["PCS Name", "Projection Name", "Projection"];
const DATUM_FIELDS: [&str; 2] = ["Datum", "GCS Name"];
/// Each name that is tried takes a search of the registry. Real citations have a handful.
const MAX_NAMES_TRIED: usize = 12;
/// What ERDAS writes above its fields.
const ERDAS_HEADING: &str = "IMAGINE GeoTIFF Support";

pub struct Citations<'a> {
    /// Of the projected system, then of the whole.
    of_system: Vec<&'a str>,
    of_datum: Option<&'a str>,
}

impl<'a> Citations<'a> {
    pub fn of(keys: &'a GeoKeys) -> Self {
        let of_system = [key::PROJECTED_CITATION, key::CITATION].into_iter().filter_map(|key| keys.text(key));
        Self { of_system: of_system.collect(), of_datum: keys.text(key::GEOGRAPHIC_CITATION) }
    }

    fn all(&self) -> impl Iterator<Item = &'a str> {
        self.of_datum.into_iter().chain(self.of_system.clone())
    }

    fn field(&self, name: &str) -> Option<&'a str> {
        let mut fields = self.all().flat_map(|text| text.split(['|', '\n'])).filter_map(|part| part.split_once('='));
        fields.find(|(found, _)| found.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    /// The first line, as a name for a system that has no other.
    pub fn title(&self) -> Option<&'a str> {
        self.of_system.first()?.lines().next()
    }

    pub fn esri_wkt(&self) -> Option<&'a str> {
        let mut texts = self.of_system.iter().copied().chain(self.of_datum);
        texts.find_map(|text| text.split_once(ESRI_WKT_PREFIX)).map(|(_, wkt)| wkt)
    }

    pub fn names_web_mercator(&self) -> bool {
        let mut texts = self.of_system.iter().map(|text| text.to_lowercase());
        texts.any(|text| WEB_MERCATOR_NAMES.iter().any(|name| text.contains(name)))
    }

    /// Metres in the unit that ERDAS names. It tells the two feet apart only here, and "feet" is the survey foot.
    pub fn unit_m(&self) -> Option<f64> {
        let name = self.field("Units")?.to_lowercase();
        if name.contains("international") {
            Some(FOOT_M)
        } else if name.contains("feet") || name.contains("foot") {
            Some(US_SURVEY_FOOT_M)
        } else {
            name.starts_with("met").then_some(1.0)
        }
    }

    /// What may be the name of the whole system.
    fn system_names(&self) -> impl Iterator<Item = &'a str> {
        let in_fields = SYSTEM_FIELDS.into_iter().filter_map(|name| self.field(name));
        let titles = self.of_system.iter().filter_map(|text| text.split(['|', '\n']).next());
        // A compound system's name goes on to its heights.
        let titles = titles.filter_map(|title| title.split(" + ").next()).filter(|title| is_a_name(title));
        in_fields.chain(titles).map(str::trim)
    }

    /// The registered projected system that is named.
    pub fn projected_system(&self) -> Option<Crs> {
        self.system_names().find_map(Crs::projected_named)
    }

    /// Longitude and latitude on the datum that is named, by itself or within the system's name.
    pub fn datum(&self) -> Option<Crs> {
        let in_fields = DATUM_FIELDS.into_iter().filter_map(|name| self.field(name)).map(str::to_owned);
        let in_erdas_field = self.field("NAD").map(|year| match year {
            "27" | "83" => format!("NAD{year}"),
            other => other.to_owned(),
        });
        let title = self.of_datum.and_then(|text| text.split(['|', '\n']).next()).filter(|title| is_a_name(title));
        let names = in_fields.chain(in_erdas_field).chain(title.map(str::to_owned));
        let by_itself = names.into_iter().find_map(|name| Crs::on_datum_named(&name));
        by_itself.or_else(|| self.projected_system()?.geographic().ok()).or_else(|| self.datum_in_system_name())
    }

    /// As in "NAD27 / County grid" or "UTM; North American 1983; Zone 18N". Two datums in one name settle nothing.
    fn datum_in_system_name(&self) -> Option<Crs> {
        let parts = self.system_names().flat_map(|name| name.split(['/', ';', ','])).take(MAX_NAMES_TRIED);
        let mut found = parts.filter_map(|part| Crs::on_datum_named(part.trim()));
        let first = found.find(|crs| crs.datum().is_specified())?;
        found.filter(|crs| crs.datum().is_specified()).all(|other| other == first).then_some(first)
    }

    /// The FIPS code in "State Plane Zone 403". ERDAS may write it with a minus, or write ArcInfo's number instead.
    pub fn state_plane_zone(&self) -> Option<u32> {
        /// ArcInfo's numbers end in 01, 26, 51 or 76. Only the first can be a FIPS code too, and is taken as one.
        const MAX_ZONE_IN_STATE: u32 = 13;
        let rest = self.of_system.iter().find_map(|text| text.split_once("State Plane Zone"))?.1.trim_start();
        let (number, _) = leading_number(rest.trim_start_matches('-'))?;
        if number % 100 > MAX_ZONE_IN_STATE { state_plane::fips_of_arcinfo_zone(number) } else { Some(number) }
    }

    /// The zone in "UTM Zone 10N" or "UTM Zone 18, Northern Hemisphere". A bare S may be a band of latitude, which is
    /// in the north, so only ERDAS's is taken for the hemisphere.
    pub fn utm_zone(&self) -> Option<Zone> {
        self.of_system.iter().find_map(|citation| {
            let text = citation.to_lowercase().replace('_', " ");
            let (number, rest) = leading_number(text.split_once("utm zone")?.1.trim_start())?;
            let word = rest.trim_start_matches([' ', ',']).split(|c: char| !c.is_alphabetic()).next()?;
            let hemisphere = match word {
                "n" | "north" | "northern" => Hemisphere::North,
                "south" | "southern" => Hemisphere::South,
                "s" if citation.starts_with(ERDAS_HEADING) => Hemisphere::South,
                _ => return None,
            };
            Zone::new(number.try_into().ok()?, hemisphere)
        })
    }
}

fn is_a_name(title: &str) -> bool {
    !title.contains('=') && !title.starts_with(ERDAS_HEADING)
}

/// The number, and the text after it.
fn leading_number(text: &str) -> Option<(u32, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    Some((text[..end].parse().ok()?, &text[end..]))
}
