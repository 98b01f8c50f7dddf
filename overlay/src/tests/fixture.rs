//! Builds overlays, and decodes their tiles by the letter of the specification.

use std::f64::consts::PI;

use geo::{Area, Coord, Geometry, LineString, MultiPolygon, Polygon, Rect};
use geozero::mvt::{Message, Tile, tile};

use crate::*;

pub struct Built {
    pub overlay: Overlay,
    pub file: tempfile::NamedTempFile,
}

/// Every field is searched.
pub fn build(fields: &[&str], features: impl IntoIterator<Item = (Geometry, Vec<Value>)>) -> Built {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fields: Vec<String> = fields.iter().map(|&field| field.to_owned()).collect();
    let definition = Definition { name: "test".into(), searched: fields.clone(), fields };
    let mut builder = Builder::create(file.path(), definition).unwrap();
    for (geometry, values) in features {
        builder.add(&geometry, &values).unwrap();
    }
    builder.finish().unwrap();
    Built { overlay: Overlay::open(file.path()).unwrap(), file }
}

pub fn build_plain(geometries: impl IntoIterator<Item = Geometry>) -> Built {
    build(&[], geometries.into_iter().map(|geometry| (geometry, Vec::new())))
}

pub fn square(lon: f64, lat: f64, side: f64) -> Geometry {
    Rect::new((lon, lat), (lon + side, lat + side)).into()
}

/// Zoom, column and row.
#[derive(Clone, Copy, Debug)]
pub struct Xyz(pub u8, pub u32, pub u32);

impl Xyz {
    pub fn at(zoom: u8, place: Coord) -> Self {
        let units = Self(zoom, 0, 0).units(place);
        Self(zoom, (units.x / 4096.0) as u32, (units.y / 4096.0) as u32)
    }

    /// Where degrees lie in this tile.
    pub fn units(self, place: Coord) -> Coord {
        let tiles = f64::from(1 << self.0);
        let x = (place.x + 180.0) / 360.0 * tiles;
        let y = (1.0 - (PI / 4.0 + place.y.to_radians() / 2.0).tan().ln() / PI) / 2.0 * tiles;
        Coord { x: (x - f64::from(self.1)) * 4096.0, y: (y - f64::from(self.2)) * 4096.0 }
    }
}

impl Built {
    pub fn bytes(&self, Xyz(zoom, column, row): Xyz, content: TileContent) -> Result<Option<Vec<u8>>, Error> {
        self.overlay.tile(TileAddress::new(zoom, column, row).unwrap(), content, TileEncoding::Plain)
    }

    pub fn layer(&self, xyz: Xyz, content: TileContent) -> tile::Layer {
        let bytes = self.bytes(xyz, content).unwrap();
        bytes.map(|bytes| Tile::decode(&bytes[..]).unwrap().layers.remove(0)).unwrap_or_default()
    }

    pub fn features(&self, xyz: Xyz) -> Vec<tile::Feature> {
        self.layer(xyz, TileContent::Features).features
    }
}

pub fn paths(feature: &tile::Feature) -> Vec<LineString> {
    let mut paths: Vec<LineString> = Vec::new();
    let mut pen = Coord::zero();
    let mut numbers = feature.geometry.iter();
    while let Some(command) = numbers.next() {
        if command & 7 == 7 {
            assert!(!paths.last().unwrap().is_closed(), "a ring does not repeat its first vertex");
            paths.last_mut().unwrap().close();
            continue;
        }
        for _ in 0..command >> 3 {
            let [x, y] = [(); 2].map(|()| *numbers.next().unwrap() as i32).map(|it| f64::from((it >> 1) ^ -(it & 1)));
            pen = pen + Coord { x, y };
            if command & 7 == 1 {
                paths.push(LineString(Vec::new()));
            } else {
                assert!(x != 0.0 || y != 0.0, "no edge has zero length");
            }
            paths.last_mut().unwrap().0.push(pen);
        }
    }
    paths
}

pub fn polygons(feature: &tile::Feature) -> MultiPolygon {
    let mut polygons: Vec<Polygon> = Vec::new();
    for ring in paths(feature) {
        let polygon = Polygon::new(ring.clone(), Vec::new());
        assert_ne!(polygon.signed_area(), 0.0);
        if polygon.signed_area() > 0.0 {
            polygons.push(polygon);
        } else {
            polygons.last_mut().expect("the first ring is an outer one").interiors_push(ring);
        }
    }
    MultiPolygon(polygons)
}
