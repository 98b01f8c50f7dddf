//! Where a tile is.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Extent, Node, Scale, Zone};

/// A tile's position on a zone's grid. `x` counts eastward and `y` northward from the zone's false origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "UncheckedPosition")]
pub struct TileKey {
    scale: Scale,
    zone: Zone,
    x: u32,
    y: u32,
}

/// The fields of a key or of a square, as they are read back.
#[derive(Deserialize)]
pub(crate) struct UncheckedPosition {
    pub scale: Scale,
    pub zone: Zone,
    pub x: u32,
    pub y: u32,
}

impl TileKey {
    /// `None` off the grid, which is [`Scale::columns`] wide and [`Scale::rows`] high. That is larger than the zone.
    pub fn new(scale: Scale, zone: Zone, x: u32, y: u32) -> Option<Self> {
        if x >= scale.columns() || y >= scale.rows() {
            return None;
        }
        Some(Self { scale, zone, x, y })
    }

    /// The tile that holds a point, or `None` off the grid.
    pub fn at(scale: Scale, zone: Zone, easting_m: f64, northing_m: f64) -> Option<Self> {
        if !easting_m.is_finite() || !northing_m.is_finite() {
            return None;
        }
        let x = u32::try_from(scale.column_at(easting_m)).ok()?;
        let y = u32::try_from(scale.column_at(northing_m)).ok()?;
        Self::new(scale, zone, x, y)
    }

    pub const fn scale(self) -> Scale {
        self.scale
    }

    pub const fn zone(self) -> Zone {
        self.zone
    }

    pub const fn x(self) -> u32 {
        self.x
    }

    pub const fn y(self) -> u32 {
        self.y
    }

    /// In the zone's metres.
    pub fn extent(self) -> Extent {
        Node::from(self).extent()
    }

    /// The tile so many columns to the east and rows to the north, or `None` off the grid.
    pub fn neighbour(self, east: i64, north: i64) -> Option<Self> {
        let x = u32::try_from(i64::from(self.x).checked_add(east)?).ok()?;
        let y = u32::try_from(i64::from(self.y).checked_add(north)?).ok()?;
        Self::new(self.scale, self.zone, x, y)
    }

    /// `None` at the coarsest scale.
    pub fn parent(self) -> Option<Self> {
        Node::from(self).parent().key(self.zone)
    }

    /// North-west, north-east, south-west, south-east; `None` at the finest scale.
    pub fn children(self) -> Option<[Self; 4]> {
        let scale = self.scale.finer()?;
        let children = Node::from(self).children()?;
        Some(children.map(|child| Self { scale, zone: self.zone, x: child.x(), y: child.y() }))
    }
}

impl TryFrom<UncheckedPosition> for TileKey {
    type Error = Error;

    fn try_from(UncheckedPosition { scale, zone, x, y }: UncheckedPosition) -> Result<Self, Error> {
        Self::new(scale, zone, x, y)
            .ok_or_else(|| Error::invalid(format!("{scale}/{zone}/{x}/{y}"), "a tile of the grid"))
    }
}

impl Node {
    /// The node's tile in a zone. `None` above the coarsest scale, and off the grid.
    pub fn key(self, zone: Zone) -> Option<TileKey> {
        TileKey::new(Scale::new(self.level())?, zone, self.x(), self.y())
    }
}

impl From<TileKey> for Node {
    fn from(key: TileKey) -> Self {
        Self::new(key.scale.get(), key.x, key.y)
    }
}

impl fmt::Display for TileKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}/{}", self.scale, self.zone, self.x, self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Crs, Transform};

    fn projected(lon: f64, lat: f64) -> [f64; 2] {
        let zone = Zone::at(lon, lat).unwrap();
        Transform::between(&Crs::wgs84(), &zone.into()).unwrap().point([lon, lat]).unwrap()
    }

    fn tile_at(scale: u8, lon: f64, lat: f64) -> TileKey {
        let [easting, northing] = projected(lon, lat);
        TileKey::at(Scale::new(scale).unwrap(), Zone::at(lon, lat).unwrap(), easting, northing).unwrap()
    }

    #[test]
    fn the_statue_of_liberty_has_its_terraserver_key() {
        let key = tile_at(10, -74.0445, 40.6892);
        assert_eq!(key.to_string(), "10/18N/2903/22523");
        assert_eq!(key.extent().min_x, 580_600.0);
        assert_eq!(key.extent().min_y, 4_504_600.0);
    }

    #[test]
    fn a_point_in_iowa_has_its_terraserver_key() {
        assert_eq!(tile_at(12, -93.0, 43.0).to_string(), "12/15N/625/5951");
        let [easting, northing] = projected(-93.0, 43.0);
        assert!((easting - 500_000.0).abs() < 1e-3);
        assert!((northing - 4_760_814.796).abs() < 1e-3);
    }

    #[test]
    fn parents_children_and_neighbours_agree() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let key = tile_at(random.u8(1..=23), random.f64() * 360.0 - 180.0, random.f64() * 160.0 - 79.0);
            let children = key.children().unwrap();
            assert!(children.iter().all(|child| child.parent() == Some(key)));
            assert_eq!(children[0].extent().union(&children[3].extent()), key.extent());
            assert_eq!(children[0].neighbour(1, -1), Some(children[3]));
        }
    }

    #[test]
    fn there_is_no_key_off_the_grid() {
        let zone = "12N".parse().unwrap();
        let last = TileKey::new(Scale::new(22).unwrap(), zone, 1, 15).unwrap();
        assert_eq!(last.neighbour(1, 0), None);
        assert_eq!(last.neighbour(0, 1), None);
        assert_eq!(last.neighbour(-2, 0), None);
        for easting_m in [-1.0, 2e6, f64::NAN] {
            assert_eq!(TileKey::at(Scale::FINEST, zone, easting_m, 0.0), None, "{easting_m}");
        }
    }

    #[test]
    fn a_key_is_checked_when_it_is_read_back() {
        let stored = r#"{"scale":22,"zone":"12N","x":1,"y":15}"#;
        let key: TileKey = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&key).unwrap(), stored);
        assert!(serde_json::from_str::<TileKey>(&stored.replace("15", "16")).is_err());
    }

    #[test]
    fn every_tile_that_touches_a_zone_has_a_key() {
        for zone in ["1N", "60S"].map(|name| name.parse::<Zone>().unwrap()) {
            let mut nodes = vec![Node::ROOT];
            let mut tiles = 0;
            while let Some(node) = nodes.pop() {
                if node.level() < 18 || !zone.touches(&node.extent()).unwrap() {
                    continue;
                }
                if Scale::new(node.level()).is_some() {
                    assert!(node.key(zone).is_some(), "{node:?}");
                    tiles += 1;
                }
                nodes.extend(node.children().unwrap());
            }
            assert!(tiles > 1000, "{tiles}");
        }
    }
}
