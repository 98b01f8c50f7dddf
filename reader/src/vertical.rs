//! The vertical part of a coordinate system: what a file's numbers are, if they are heights.

use terra_grid::Crs;

use crate::HeightUnit;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct VerticalSystem {
    /// Metres in one unit, once for each time that it is stated. The statements may disagree.
    pub units_m: Vec<f64>,
    /// Its axis points down.
    pub is_depth: bool,
}

impl VerticalSystem {
    /// `None` unless the system is compound.
    pub fn of(crs: &Crs) -> Option<Self> {
        Some(Self { units_m: vec![crs.vertical_unit_m()?], is_depth: crs.has_depth_axis() })
    }

    /// From the text of a `.prj`, which may be well-known text or ArcInfo's list of keywords.
    pub fn in_prj(text: &str) -> Option<Self> {
        if text.contains('[') {
            return Self::in_wkt(text);
        }
        let z_units = text.lines().find_map(|line| {
            let (keyword, value) = line.trim().split_once(char::is_whitespace)?;
            keyword.eq_ignore_ascii_case("zunits").then_some(value.trim())
        })?;
        // ArcInfo gives a unit by its name, or as so many to the metre.
        let by_number = z_units.parse().ok().filter(|count: &f64| count.is_normal() && *count > 0.0).map(f64::recip);
        let unit_m = z_units.parse().ok().map(HeightUnit::metres).or(by_number)?;
        Some(Self { units_m: vec![unit_m], is_depth: false })
    }

    pub(crate) fn in_wkt(wkt: &str) -> Option<Self> {
        // Most systems have no vertical part, and need not be parsed for one.
        if !wkt.contains("VERT") {
            return None;
        }
        Self::of(&Crs::parse(wkt).ok()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arcinfo_gives_the_unit_of_heights_apart_from_that_of_coordinates() {
        for (z_units, unit_m) in [("FEET", Some(0.3048)), ("meters", Some(1.0)), ("100.0", Some(0.01)), ("NO", None)] {
            let prj = format!("Projection    UTM\r\nZone 10\r\nZunits        {z_units}\r\nUnits METERS\r\n");
            assert_eq!(VerticalSystem::in_prj(&prj).map(|system| system.units_m[0]), unit_m, "{z_units}");
        }
    }
}
