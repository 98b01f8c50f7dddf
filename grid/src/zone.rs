//! WGS 84 UTM zones.

use std::{fmt, str::FromStr};

use crate::{Bounds, Error};

/// UTM reaches no further north or south than this.
const NORTH_LIMIT: f64 = 84.0;
const SOUTH_LIMIT: f64 = -80.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hemisphere {
    North,
    South,
}

/// A UTM zone and hemisphere, written `12N` or `50S`. Zones are plain six-degree strips, with no exception for Norway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Zone {
    number: u8,
    hemisphere: Hemisphere,
}

impl Zone {
    pub fn new(number: u8, hemisphere: Hemisphere) -> Option<Self> {
        (1..=60).contains(&number).then_some(Self { number, hemisphere })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (1..=60).flat_map(|number| [Hemisphere::North, Hemisphere::South].map(|hemisphere| Self { number, hemisphere }))
    }

    /// The zone that holds a point, or `None` near the poles.
    pub fn at(lon: f64, lat: f64) -> Option<Self> {
        if !lon.is_finite() || !(SOUTH_LIMIT..=NORTH_LIMIT).contains(&lat) {
            return None;
        }
        let strip = ((lon + 180.0).rem_euclid(360.0) / 6.0) as u8;
        Self::new(strip.min(59) + 1, if lat >= 0.0 { Hemisphere::North } else { Hemisphere::South })
    }

    /// The zones that meet a box, edges included.
    pub fn touching(bounds: &Bounds) -> impl Iterator<Item = Self> + use<> {
        let bounds = *bounds;
        Self::all().filter(move |zone| zone.bounds().intersects(&bounds))
    }

    pub fn from_epsg(code: u32) -> Option<Self> {
        let hemisphere = match code / 100 {
            326 => Hemisphere::North,
            327 => Hemisphere::South,
            _ => return None,
        };
        Self::new((code % 100) as u8, hemisphere)
    }

    pub fn number(self) -> u8 {
        self.number
    }

    pub fn hemisphere(self) -> Hemisphere {
        self.hemisphere
    }

    pub fn epsg(self) -> u32 {
        u32::from(self.number) + if self.hemisphere == Hemisphere::North { 32600 } else { 32700 }
    }

    pub fn central_meridian(self) -> f64 {
        f64::from(self.number) * 6.0 - 183.0
    }

    pub fn bounds(self) -> Bounds {
        let (south, north) = if self.hemisphere == Hemisphere::North { (0.0, NORTH_LIMIT) } else { (SOUTH_LIMIT, 0.0) };
        Bounds { west: self.central_meridian() - 3.0, south, east: self.central_meridian() + 3.0, north }
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let north = text.strip_suffix(['N', 'n']).map(|number| (number, Hemisphere::North));
        north
            .or_else(|| text.strip_suffix(['S', 's']).map(|number| (number, Hemisphere::South)))
            .and_then(|(number, hemisphere)| Self::new(number.parse().ok()?, hemisphere))
            .ok_or_else(|| Error::invalid(text, "a UTM zone such as 12N or 50S"))
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.number, if self.hemisphere == Hemisphere::North { 'N' } else { 'S' })
    }
}

crate::serde_as_text!(Zone);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_owns_its_western_edge_and_the_north_owns_the_equator() {
        for (lon, lat, name) in [(-78.0, 36.0, "18N"), (-78.01, 36.0, "17N"), (180.0, 0.0, "1N"), (179.9, -1.0, "60S")]
        {
            assert_eq!(Zone::at(lon, lat).unwrap().to_string(), name);
        }
        assert_eq!(Zone::at(0.0, 84.1), None);
        assert_eq!(Zone::at(0.0, -80.1), None);
    }

    #[test]
    fn names_and_codes_round_trip() {
        assert_eq!("50s".parse::<Zone>().unwrap().epsg(), 32750);
        for zone in Zone::all() {
            assert_eq!(zone.to_string().parse(), Ok(zone));
            assert_eq!(Zone::from_epsg(zone.epsg()), Some(zone));
        }
        for text in ["", "N", "0N", "61N", "12", "12T"] {
            assert!(text.parse::<Zone>().is_err(), "{text}");
        }
    }
}
