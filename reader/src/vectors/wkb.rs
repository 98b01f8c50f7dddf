//! Well-known binary, as a GeoPackage holds it. Heights and measures are dropped.

use geo::{Coord, Geometry, GeometryCollection, LineString, Point, Polygon};

use crate::{Error, Result};

const POINT: u32 = 1;
const LINE_STRING: u32 = 2;
const POLYGON: u32 = 3;
const MULTI_POINT: u32 = 4;
const GEOMETRY_COLLECTION: u32 = 7;
/// A type has 1000 added for heights, 2000 for measures, and 3000 for both.
const DIMENSIONS_STEP: u32 = 1000;
const MAX_NESTING: usize = 16;

pub fn read(bytes: &[u8]) -> Result<Geometry> {
    Reader { rest: bytes, is_little_endian: true, extra_numbers: 0 }.geometry(0)
}

struct Reader<'a> {
    rest: &'a [u8],
    is_little_endian: bool,
    /// After each point's x and y.
    extra_numbers: u32,
}

impl Reader<'_> {
    /// Every kind of multiple geometry becomes a collection.
    fn geometry(&mut self, depth: usize) -> Result<Geometry> {
        if depth > MAX_NESTING {
            return Err(Error::PastLimit(format!("geometries may be nested {MAX_NESTING} deep")));
        }
        self.is_little_endian = self.bytes()? == [1];
        let code = self.count()?;
        self.extra_numbers = (code / DIMENSIONS_STEP).div_ceil(2).min(2);
        match code % DIMENSIONS_STEP {
            POINT => Ok(Point(self.corner()?).into()),
            LINE_STRING => Ok(self.line()?.into()),
            POLYGON => {
                let mut rings = self.several(Self::line)?.into_iter();
                Ok(Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect()).into())
            }
            MULTI_POINT..=GEOMETRY_COLLECTION => {
                let members = self.several(|reader| reader.geometry(depth + 1))?;
                Ok(Geometry::GeometryCollection(GeometryCollection(members)))
            }
            _ => Err(Error::unsupported("curves; save the shapes with straight sides")),
        }
    }

    fn line(&mut self) -> Result<LineString> {
        self.several(Self::corner).map(LineString)
    }

    fn several<T>(&mut self, read_one: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| read_one(self)).collect()
    }

    fn corner(&mut self) -> Result<Coord> {
        let x = f64::from_le_bytes(self.bytes()?);
        let y = f64::from_le_bytes(self.bytes()?);
        for _ in 0..self.extra_numbers {
            self.bytes::<8>()?;
        }
        Ok(Coord { x, y })
    }

    fn count(&mut self) -> Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    /// In little-endian order.
    fn bytes<const COUNT: usize>(&mut self) -> Result<[u8; COUNT]> {
        let (bytes, rest) = self.rest.split_first_chunk::<COUNT>().ok_or(Error::Truncated)?;
        self.rest = rest;
        let mut bytes = *bytes;
        if !self.is_little_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}
