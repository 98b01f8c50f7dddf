//! A GeoJSON geometry's `coordinates`, read in one scan whether they come before its `type` or after.

use std::fmt;

use geo::{Coord, LineString, Point, Polygon};
use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub enum Coordinates {
    Number(f64),
    /// Without any height or measure.
    Position(Coord),
    List(Vec<Coordinates>),
    /// Text, a null, or a position of one number.
    Misfit,
}

/// Each is `None` if the coordinates are not nested so.
impl Coordinates {
    pub fn point(&self) -> Option<Point> {
        match self {
            Self::Position(position) => Some(Point(*position)),
            _ => None,
        }
    }

    pub fn line(&self) -> Option<LineString> {
        self.each(|position| Some(position.point()?.0)).map(LineString)
    }

    pub fn polygon(&self) -> Option<Polygon> {
        let mut rings = self.each(Self::line)?.into_iter();
        Some(Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect()))
    }

    pub fn each<T>(&self, convert: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        let Self::List(items) = self else { return None };
        let mut converted = Vec::with_capacity(items.len());
        for item in items {
            converted.push(convert(item)?);
        }
        Some(converted)
    }
}

impl<'de> Deserialize<'de> for Coordinates {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CoordinatesVisitor)
    }
}

struct CoordinatesVisitor;

impl<'de> Visitor<'de> for CoordinatesVisitor {
    type Value = Coordinates;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("coordinates")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Coordinates, A::Error> {
        let first = items.next_element()?;
        if let Some(Coordinates::Number(x)) = first {
            let second = items.next_element()?;
            if second.is_some() {
                while items.next_element::<IgnoredAny>()?.is_some() {}
            }
            let Some(Coordinates::Number(y)) = second else { return Ok(Coordinates::Misfit) };
            return Ok(Coordinates::Position(Coord { x, y }));
        }
        let Some(first) = first else { return Ok(Coordinates::List(Vec::new())) };
        let mut list = Vec::with_capacity(8);
        list.push(first);
        while let Some(item) = items.next_element()? {
            list.push(item);
        }
        Ok(Coordinates::List(list))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Coordinates, E> {
        Ok(Coordinates::Number(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Coordinates, E> {
        Ok(Coordinates::Number(number as f64))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Coordinates, E> {
        Ok(Coordinates::Number(number as f64))
    }

    fn visit_str<E: Error>(self, _: &str) -> Result<Coordinates, E> {
        Ok(Coordinates::Misfit)
    }

    fn visit_unit<E: Error>(self) -> Result<Coordinates, E> {
        Ok(Coordinates::Misfit)
    }
}
