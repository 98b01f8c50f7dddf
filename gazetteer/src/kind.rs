//! What sort of thing a place is, and how much that alone says about its importance and size.

use crate::text;

/// Importance, and every lift and cost in ranking, in hundredths of a power of ten: a town of 1,000 people scores 300,
/// and a cost of 100 takes ten times the people to overcome.
pub type Score = i32;

pub const TOWN: &str = "town";
pub const NEIGHBOURHOOD: &str = "neighbourhood";
pub const HISTORICAL: &str = "historical";
/// For a source that does not say.
pub const PLACE: &str = "place";
pub const COORDINATES: &str = "coordinates";

/// Importance without a population, and a zoom level that shows a typical one.
fn traits(kind: &str) -> (Score, u8) {
    match kind {
        "country" => (600, 5),
        "region" => (450, 7),
        "sea" => (400, 6),
        "county" => (220, 10),
        TOWN | NEIGHBOURHOOD => (180, 15),
        "airport" | "park" => (160, 14),
        "range" | "plain" | "forest" | "reserve" => (150, 10),
        "summit" | "island" | "glacier" | "crater" | "lake" | "bay" | "military" => (130, 14),
        "falls" | "arch" | "beach" | "cape" | "gap" | "pillar" | "dam" => (120, 16),
        "stream" | "valley" | "reservoir" | "ridge" | "basin" | "channel" | "canal" | "swamp" | "area" => (110, 14),
        "civil" => (90, 12),
        "census" => (70, 12),
        HISTORICAL => (40, 15),
        _ => (100, 16),
    }
}

pub fn is_settlement(kind: &str) -> bool {
    kind == TOWN || kind == NEIGHBOURHOOD
}

pub fn importance(kind: &str, population: u32) -> Score {
    let by_kind = traits(kind).0;
    let by_people = (f64::from(population.max(1)).log10() * 100.0) as Score;
    match kind {
        _ if population == 0 => by_kind,
        // Any town that somebody counted comes before the hamlets that nobody did.
        TOWN | NEIGHBOURHOOD => by_people.max(240),
        "country" | PLACE => by_people.max(by_kind),
        // "New York" and "São Paulo" mean the city, although more people live in the state around it.
        _ => (by_people - 150).max(by_kind),
    }
}

pub fn zoom(kind: &str, population: u32) -> u8 {
    match population {
        2_000_000.. if is_settlement(kind) => 10,
        300_000.. if is_settlement(kind) => 11,
        50_000.. if is_settlement(kind) => 12,
        5_000.. if is_settlement(kind) => 13,
        1.. if is_settlement(kind) => 14,
        _ => traits(kind).1,
    }
}

/// The kind for a description in words, such as a GNIS feature class, a cell in the user's own file or a filter.
pub fn from_words(description: &str) -> String {
    let kind = text::words(description).join("-");
    let same = match kind.as_str() {
        "" => PLACE,
        "populated-place" | "city" | "village" | "hamlet" | "settlement" => TOWN,
        _ if kind.contains("capital") => TOWN,
        "neighborhood" | "suburb" => NEIGHBOURHOOD,
        "mountain" | "peak" | "hill" => "summit",
        "river" | "creek" => "stream",
        "waterfall" => "falls",
        "woods" => "forest",
        _ => return kind,
    };
    same.to_owned()
}

/// The kind for a GeoNames feature class and code.
pub fn from_geonames(class: &str, code: &str) -> &'static str {
    match (class, code) {
        (_, "PPLH" | "PPLQ" | "PPLW" | "PPLCH" | "PCLH" | "ADM1H" | "ADM2H" | "ADM3H" | "ADM4H" | "ADMDH") => {
            HISTORICAL
        }
        (_, "PPLX") => NEIGHBOURHOOD,
        ("P", _) => TOWN,
        ("A", "ADM1") => "region",
        ("A", "ADM2") => "county",
        ("A", _) if code.starts_with("PCL") => "country",
        ("A", _) => "civil",
        (_, "SEA" | "OCN" | "GULF") => "sea",
        (_, "BAY" | "BAYS" | "COVE" | "FJD" | "HBR" | "INLT") => "bay",
        (_, "RSV") => "reservoir",
        (_, "CNL" | "DTCH") => "canal",
        (_, "CHN" | "STRT" | "SD") => "channel",
        (_, "SPNG" | "SPNT") => "spring",
        (_, "FLLS") => "falls",
        (_, "GLCR") => "glacier",
        (_, "SWMP" | "MRSH" | "BOG") => "swamp",
        ("H", _) if code.starts_with("STM") || code == "WAD" => "stream",
        ("H", _) if code.starts_with("LK") || code == "PND" || code == "LGN" => "lake",
        ("H", _) => "water",
        (_, "MT" | "PK" | "HLL" | "VLC" | "BUTE" | "MESA") => "summit",
        (_, "MTS" | "HLLS" | "PKS") => "range",
        (_, "ISL" | "ISLS" | "ISLET" | "ATOL") => "island",
        (_, "VAL" | "CNYN" | "GRGE" | "RVN") => "valley",
        (_, "CAPE" | "PT" | "PEN" | "HDLD") => "cape",
        (_, "PASS" | "GAP") => "gap",
        (_, "RDGE") => "ridge",
        (_, "BCH") => "beach",
        (_, "CLF") => "cliff",
        (_, "PLN" | "PLAT" | "DSRT") => "plain",
        ("T" | "U", _) => "landform",
        (_, "PRK") => "park",
        ("L", _) if code.starts_with("RES") => "reserve",
        ("L", _) => "area",
        ("V", _) => "forest",
        ("R", _) => "road",
        (_, "AIRP" | "AIRF" | "AIRB") => "airport",
        (_, "SCH" | "UNIV") => "school",
        (_, "CH") => "church",
        (_, "CMTY") => "cemetery",
        (_, "HSP") => "hospital",
        (_, "DAM") => "dam",
        (_, "BDG") => "bridge",
        (_, "MN") => "mine",
        ("S", _) => "building",
        _ => PLACE,
    }
}
