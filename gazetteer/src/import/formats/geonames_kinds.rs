//! Groups GeoNames' several hundred feature codes into the kinds that users filter by.
//!
//! The classes are A for administrative areas, H water, L parks and other areas, P populated places, R roads, S
//! buildings, T landforms, U undersea features and V vegetation.

use crate::kind::{COUNTRY, COUNTY, HISTORICAL, NEIGHBOURHOOD, PLACE, REGION, TOWN};

/// The kind for a GeoNames feature class and code.
pub fn kind(class: &str, code: &str) -> &'static str {
    match (class, code) {
        (_, "PPLH" | "PPLQ" | "PPLW" | "PPLCH" | "PCLH" | "ADM1H" | "ADM2H" | "ADM3H" | "ADM4H" | "ADMDH") => {
            HISTORICAL
        }
        (_, "PPLX") => NEIGHBOURHOOD,
        ("P", _) => TOWN,
        ("A", "ADM1") => REGION,
        ("A", "ADM2") => COUNTY,
        ("A", _) if code.starts_with("PCL") => COUNTRY,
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
