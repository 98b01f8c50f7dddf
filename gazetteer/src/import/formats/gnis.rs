//! The U.S. Geological Survey's Geographic Names Information System, in its layouts from before and after 2021.

use super::{
    cells::{self, Cells},
    headings::Headings,
};
use crate::{
    builtin_divisions,
    error::RejectionCause,
    import::{row::PlaceRow, staging::Staging},
    kind,
    records::Address,
    score::{self, Score},
    sphere,
};

// GNIS gives no sizes, so a feature's importance beyond its kind's comes from these signs.

/// A stream gains as it would from population, from this length up.
const MIN_NOTABLE_LENGTH_M: f64 = 10_000.0;
/// At most this many times that length counts, which is 3,000 km.
const MAX_LENGTH_RATIO: f64 = 300.0;
/// The topographic map that the feature lies on is named for it.
const MAP_NAME_IMPORTANCE: Score = 40;
/// The Board on Geographic Names has had to rule on its name.
const BOARD_DECISION_IMPORTANCE: Score = 15;

/// A state ranks as one of the median population would.
const TYPICAL_STATE_POPULATION: u32 = 4_500_000;

/// The feature class of states, counties and townships.
const CIVIL_CLASS: &str = "Civil";

/// Where each field is in a row.
pub struct GnisColumns {
    id: usize,
    name: usize,
    class: usize,
    state: usize,
    county: Option<usize>,
    county_code: Option<usize>,
    map_name: Option<usize>,
    board_authority: Option<usize>,
    /// For a stream or a valley, these are its mouth.
    lon: usize,
    lat: usize,
    /// Where a stream or a valley begins.
    head_lon: Option<usize>,
    head_lat: Option<usize>,
}

impl GnisColumns {
    /// `None` if these are not the headings of a GNIS file.
    pub fn of(headings: &Headings) -> Option<Self> {
        Some(Self {
            id: headings.column("featureid")?,
            name: headings.column("featurename")?,
            class: headings.column("featureclass")?,
            state: headings.first_of(&["statename", "statealpha"])?,
            county: headings.column("countyname"),
            county_code: headings.column("countynumeric"),
            map_name: headings.column("mapname"),
            board_authority: headings.column("bgnauthority"),
            lon: headings.column("primlongdec")?,
            lat: headings.column("primlatdec")?,
            head_lon: headings.column("sourcelongdec"),
            head_lat: headings.column("sourcelatdec"),
        })
    }

    pub fn add(&self, row: Cells, dataset: u32, staging: &mut Staging) -> Result<(), RejectionCause> {
        let id = row.get(self.id);
        if !cells::is_numeric_id(id) {
            return Err(RejectionCause::NotAGnisId { cell: id.into() });
        }
        let position = cells::position(row.get(self.lon), row.get(self.lat))?;
        let mut address = address(row.get(self.state), row.optional(self.county));
        // GeoNames gives counties only by these codes, so this names its counties too.
        if address.country == "US"
            && let Ok(code) = row.optional(self.county_code).parse::<u16>()
        {
            staging.add_code_name(&format!("US.{}.{code:03}", address.region), &address.county);
        }

        let name = row.get(self.name);
        let class = row.get(self.class);
        let state_name = state_name(name, class);
        let kind = if name.ends_with("(historical)") {
            kind::HISTORICAL.to_owned()
        } else if state_name.is_some() {
            kind::REGION.to_owned()
        } else if class == CIVIL_CLASS && name == address.county {
            kind::COUNTY.to_owned()
        } else {
            kind::from_description(class)
        };
        if state_name.is_some() {
            // A state's row gives the county that its centre is in.
            address.county.clear();
        }
        let likely_population = if state_name.is_some() { TYPICAL_STATE_POPULATION } else { 0 };
        let importance = kind::importance(&kind, likely_population) + self.added_importance(row, position);
        let alternates = state_name.into_iter().collect();
        staging.add(dataset, PlaceRow { id, name, alternates, kind, address, position, population: 0, importance })
    }

    fn added_importance(&self, row: Cells, position: [f64; 2]) -> Score {
        let length_m = match cells::position(row.optional(self.head_lon), row.optional(self.head_lat)) {
            Ok([0.0, 0.0]) | Err(_) => 0.0,
            Ok(head) => sphere::distance_m(position, head),
        };
        let mut importance = score::from_ratio((length_m / MIN_NOTABLE_LENGTH_M).clamp(1.0, MAX_LENGTH_RATIO));
        if row.optional(self.map_name).starts_with(row.get(self.name)) {
            importance += MAP_NAME_IMPORTANCE;
        }
        if !row.optional(self.board_authority).is_empty() {
            importance += BOARD_DECISION_IMPORTANCE;
        }
        importance
    }
}

/// "Iowa" for the row of the "State of Iowa". `None` if the feature is not a state.
fn state_name<'a>(name: &'a str, class: &str) -> Option<&'a str> {
    if class != CIVIL_CLASS {
        return None;
    }
    name.strip_prefix("State of ").or_else(|| name.strip_prefix("Commonwealth of "))
}

fn address(state: &str, county: &str) -> Address {
    let mut address = Address::default();
    if let Some(region) = builtin_divisions::north_american_region(state) {
        address.country = region.country_code.to_owned();
        address.region = region.code.to_owned();
    } else if let Some(territory) = builtin_divisions::country(state) {
        // Puerto Rico and the other territories have country codes of their own, which GeoNames uses.
        address.country = territory.code.to_owned();
    } else {
        address.region = state.to_owned();
    }
    address.county = full_county_name(county, &address.country, &address.region);
    address
}

/// GNIS leaves "County" and "Parish" off.
fn full_county_name(county: &str, country: &str, state: &str) -> String {
    // Virginia's "Norfolk (city)" and Nevada's Carson City are in no county.
    let is_city = county.ends_with(')') || (state == "NV" && county.ends_with("City"));
    if county.is_empty() || is_city || country != "US" {
        return county.to_owned();
    }
    match state {
        // Alaska has boroughs and census areas, Connecticut has planning regions, and the District has neither.
        "AK" | "CT" | "DC" => county.to_owned(),
        "LA" => format!("{county} Parish"),
        _ => format!("{county} County"),
    }
}
