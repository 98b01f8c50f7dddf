//! The U.S. Geological Survey's Geographic Names Information System, in its layouts from before and after 2021.

use super::{
    intake::{Intake, Row},
    lines,
};
use crate::{
    atlas,
    kind::{self, Score},
    records::Address,
    sphere,
};

/// Where each field is in a row.
pub struct Columns {
    id: usize,
    name: usize,
    class: usize,
    state: usize,
    county: Option<usize>,
    county_code: Option<usize>,
    map: Option<usize>,
    decision: Option<usize>,
    position: [usize; 2],
    source: [Option<usize>; 2],
}

impl Columns {
    /// Takes the keys of the headings.
    pub fn of(headings: &[String]) -> Option<Self> {
        let find = |name: &str| headings.iter().position(|heading| heading == name);
        Some(Self {
            id: find("featureid")?,
            name: find("featurename")?,
            class: find("featureclass")?,
            state: find("statename").or(find("statealpha"))?,
            county: find("countyname"),
            county_code: find("countynumeric"),
            map: find("mapname"),
            decision: find("bgnauthority"),
            position: [find("primlongdec")?, find("primlatdec")?],
            source: [find("sourcelongdec"), find("sourcelatdec")],
        })
    }

    pub fn add(&self, cells: &[&str], source: u32, intake: &mut Intake) -> Result<(), String> {
        let cell = |column: Option<usize>| column.and_then(|column| cells.get(column)).copied().unwrap_or_default();
        let [id, name, class, state] = [self.id, self.name, self.class, self.state].map(|column| cell(Some(column)));
        id.parse::<u32>().map_err(|_| format!("{} is not a GNIS feature id", lines::quoted(id)))?;
        let position = lines::position(self.position.map(|column| cell(Some(column))))?;
        let address = address(state, cell(self.county));
        // GeoNames gives counties only by these codes, so this names its counties too.
        if let (Ok(code), "US") = (cell(self.county_code).parse::<u16>(), address.country.as_str()) {
            intake.name_code(&format!("US.{}.{code:03}", address.region), &address.county);
        }

        let state_name =
            name.strip_prefix("State of ").or(name.strip_prefix("Commonwealth of ")).filter(|_| class == "Civil");
        let kind = match class {
            _ if name.ends_with("(historical)") => kind::HISTORICAL.to_owned(),
            "Civil" if state_name.is_some() => "region".to_owned(),
            "Civil" if name == address.county => "county".to_owned(),
            _ => kind::from_words(class),
        };
        // GNIS gives no sizes. But a long stream matters more than a short one, and so does whatever a map is
        // named for, or the Board on Geographic Names has had to rule on.
        let length_m = match lines::position(self.source.map(cell)) {
            Ok([0.0, 0.0]) | Err(_) => 0.0,
            Ok(source) => sphere::distance_m(position, source),
        };
        let for_length = ((length_m / 10_000.0).clamp(1.0, 300.0).log10() * 100.0) as Score;
        let for_map = if cell(self.map).starts_with(name) { 40 } else { 0 };
        let for_ruling = if cell(self.decision).is_empty() { 0 } else { 15 };
        let importance = kind::importance(&kind, 0) + for_length + for_map + for_ruling;
        let address = if state_name.is_some() { Address { county: String::new(), ..address } } else { address };
        let alternates = state_name.into_iter().collect();
        intake.add(source, Row { id, name, alternates, kind, address, position, population: 0, importance })
    }
}

fn address(state: &str, county: &str) -> Address {
    let (country, region) = match atlas::north_american_region(state) {
        Some(region) => (region.country, region.code),
        // Puerto Rico and the other territories have country codes of their own, which GeoNames uses.
        None => atlas::country(state).map_or(("", state), |territory| (territory.code, "")),
    };
    let has_rank = county.ends_with(')') || county.ends_with("City") && region == "NV";
    let county = match (country, region) {
        // Alaska has boroughs and census areas, and Connecticut planning regions.
        _ if county.is_empty() || has_rank || matches!(region, "AK" | "CT" | "DC") => county.to_owned(),
        ("US", "LA") => format!("{county} Parish"),
        ("US", _) => format!("{county} County"),
        _ => county.to_owned(),
    };
    Address { country: country.to_owned(), region: region.to_owned(), county, coded: false }
}
