//! What sort of thing a place is, and how much that alone says about its importance and size.

use crate::{
    score::{self, Score},
    text,
};

pub const COUNTRY: &str = "country";
pub const REGION: &str = "region";
pub const COUNTY: &str = "county";
pub const TOWN: &str = "town";
pub const NEIGHBOURHOOD: &str = "neighbourhood";
pub const HISTORICAL: &str = "historical";
/// For a row that does not say.
pub const PLACE: &str = "place";
/// For a point that was typed, and is in no dataset.
pub const COORDINATES: &str = "coordinates";

/// The least importance of a town whose people were counted. It puts that town before the hamlets that have no count.
pub const MIN_COUNTED_TOWN_IMPORTANCE: Score = 240;
/// Taken from the population of a region or a county. "New York" and "São Paulo" mean the city, although more people
/// live in the state around it.
const DIVISION_POPULATION_COST: Score = 150;

/// What is assumed of a place when only its kind is known.
struct Typical {
    importance: Score,
    /// The Web Mercator zoom level that shows one.
    zoom: u8,
}

fn typical(kind: &str) -> Typical {
    match kind {
        COUNTRY => Typical { importance: 600, zoom: 5 },
        REGION => Typical { importance: 450, zoom: 7 },
        "sea" => Typical { importance: 400, zoom: 6 },
        COUNTY => Typical { importance: 220, zoom: 10 },
        TOWN | NEIGHBOURHOOD => Typical { importance: 180, zoom: 15 },
        "airport" | "park" => Typical { importance: 160, zoom: 14 },
        "range" | "plain" | "forest" | "reserve" => Typical { importance: 150, zoom: 10 },
        "summit" | "island" | "glacier" | "crater" | "lake" | "bay" | "military" => {
            Typical { importance: 130, zoom: 14 }
        }
        "falls" | "arch" | "beach" | "cape" | "gap" | "pillar" | "dam" => Typical { importance: 120, zoom: 16 },
        "stream" | "valley" | "reservoir" | "ridge" | "basin" | "channel" | "canal" | "swamp" | "area" => {
            Typical { importance: 110, zoom: 14 }
        }
        "civil" => Typical { importance: 90, zoom: 12 },
        "census" => Typical { importance: 70, zoom: 12 },
        HISTORICAL => Typical { importance: 40, zoom: 15 },
        _ => Typical { importance: 100, zoom: 16 },
    }
}

pub fn is_settlement(kind: &str) -> bool {
    kind == TOWN || kind == NEIGHBOURHOOD
}

/// A population of zero is an unknown one.
pub fn importance(kind: &str, population: u32) -> Score {
    let by_kind = typical(kind).importance;
    if population == 0 {
        return by_kind;
    }
    let by_population = score::from_ratio(f64::from(population));
    match kind {
        TOWN | NEIGHBOURHOOD => by_population.max(MIN_COUNTED_TOWN_IMPORTANCE),
        COUNTRY | PLACE => by_population.max(by_kind),
        _ => (by_population - DIVISION_POPULATION_COST).max(by_kind),
    }
}

/// The Web Mercator zoom level that shows a place. A population of zero is an unknown one.
pub fn zoom(kind: &str, population: u32) -> u8 {
    if !is_settlement(kind) {
        return typical(kind).zoom;
    }
    match population {
        2_000_000.. => 10,
        300_000.. => 11,
        50_000.. => 12,
        5_000.. => 13,
        1.. => 14,
        0 => typical(kind).zoom,
    }
}

/// The kind for a description in words, such as a GNIS feature class, a cell in the user's own file or a filter.
pub fn from_description(description: &str) -> String {
    let kind = text::words(description).join("-");
    let synonym = match kind.as_str() {
        "" => PLACE,
        "populated-place" | "city" | "village" | "hamlet" | "settlement" => TOWN,
        // Natural Earth has "Admin-0 capital" and the like.
        _ if kind.contains("capital") => TOWN,
        "neighborhood" | "suburb" => NEIGHBOURHOOD,
        "mountain" | "peak" | "hill" => "summit",
        "river" | "creek" => "stream",
        "waterfall" => "falls",
        "woods" => "forest",
        _ => return kind,
    };
    synonym.to_owned()
}
