//! WGS 84 UTM zones.

use std::{fmt, str::FromStr};

use crate::{Bounds, Error, Extent};

/// UTM reaches no further north than this latitude.
pub const UTM_NORTH_LIMIT: f64 = 84.0;
/// UTM reaches no further south than this latitude.
pub const UTM_SOUTH_LIMIT: f64 = -80.0;

/// In each hemisphere.
const ZONE_COUNT: u8 = 60;
const WIDTH_DEGREES: f64 = 6.0;
pub(crate) const HALF_WIDTH_DEGREES: f64 = WIDTH_DEGREES / 2.0;
/// A zone's EPSG code is its hemisphere's base plus its number.
const NORTH_EPSG_BASE: u32 = 32_600;
const SOUTH_EPSG_BASE: u32 = 32_700;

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
        if (1..=ZONE_COUNT).contains(&number) { Some(Self { number, hemisphere }) } else { None }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let both = |number| [Hemisphere::North, Hemisphere::South].map(|hemisphere| Self { number, hemisphere });
        (1..=ZONE_COUNT).flat_map(both)
    }

    /// The zone that holds a point, or `None` near the poles.
    pub fn at(lon: f64, lat: f64) -> Option<Self> {
        if !lon.is_finite() || !(UTM_SOUTH_LIMIT..=UTM_NORTH_LIMIT).contains(&lat) {
            return None;
        }
        let zones_to_the_west = ((lon + 180.0).rem_euclid(360.0) / WIDTH_DEGREES) as u8;
        let hemisphere = if lat >= 0.0 { Hemisphere::North } else { Hemisphere::South };
        Self::new((zones_to_the_west + 1).min(ZONE_COUNT), hemisphere)
    }

    /// The zones that meet a box, edges included.
    pub fn touching(bounds: &Bounds) -> impl Iterator<Item = Self> + use<> {
        let bounds = *bounds;
        Self::all().filter(move |zone| zone.bounds().intersects(&bounds))
    }

    pub fn from_epsg(code: u32) -> Option<Self> {
        let number = code % 100;
        let hemisphere = match code - number {
            NORTH_EPSG_BASE => Hemisphere::North,
            SOUTH_EPSG_BASE => Hemisphere::South,
            _ => return None,
        };
        Self::new(number as u8, hemisphere)
    }

    pub fn number(self) -> u8 {
        self.number
    }

    pub fn hemisphere(self) -> Hemisphere {
        self.hemisphere
    }

    pub fn epsg(self) -> u32 {
        let base = match self.hemisphere {
            Hemisphere::North => NORTH_EPSG_BASE,
            Hemisphere::South => SOUTH_EPSG_BASE,
        };
        base + u32::from(self.number)
    }

    pub fn central_meridian(self) -> f64 {
        f64::from(self.number) * WIDTH_DEGREES - HALF_WIDTH_DEGREES - 180.0
    }

    pub fn bounds(self) -> Bounds {
        let min_x = self.central_meridian() - HALF_WIDTH_DEGREES;
        let max_x = self.central_meridian() + HALF_WIDTH_DEGREES;
        Bounds::wrapping(&match self.hemisphere {
            Hemisphere::North => Extent { min_x, min_y: 0.0, max_x, max_y: UTM_NORTH_LIMIT },
            Hemisphere::South => Extent { min_x, min_y: UTM_SOUTH_LIMIT, max_x, max_y: 0.0 },
        })
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = || Error::invalid(text, "a UTM zone such as 12N or 50S");
        let hemisphere = match text.chars().last() {
            Some('N' | 'n') => Hemisphere::North,
            Some('S' | 's') => Hemisphere::South,
            _ => return Err(invalid()),
        };
        let number = text[..text.len() - 1].parse().map_err(|_| invalid())?;
        Self::new(number, hemisphere).ok_or_else(invalid)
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
