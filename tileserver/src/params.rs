//! Query parameters: keys in any case, and errors that name the parameter.

use std::convert::Infallible;
use std::fmt::Display;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use terra_grid::{Bounds, Crs};

use crate::error::{ApiError, Result};

/// A parameter with an empty value counts as absent, because clients send `STYLES=` and `TIME=`.
pub struct Params(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::parse(parts.uri.query().unwrap_or_default()))
    }
}

impl FromIterator<(String, String)> for Params {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl Params {
    pub fn parse(query: &str) -> Self {
        form_urlencoded::parse(query.as_bytes()).into_owned().collect()
    }

    fn pairs(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.trim())).filter(|(_, value)| !value.is_empty())
    }

    /// The last value wins: clients append their own parameters to whatever URL was pasted into them.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.pairs().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn text(&self, name: &'static str) -> Result<&str> {
        self.get(name).ok_or(ApiError::Missing(name))
    }

    pub fn optional<T: FromStr<Err: Display>>(&self, name: &'static str) -> Result<Option<T>> {
        self.get(name).map(|text| parse(name, text)).transpose()
    }

    pub fn required<T: FromStr<Err: Display>>(&self, name: &'static str) -> Result<T> {
        parse(name, self.text(name)?)
    }

    /// A finite number.
    pub fn number(&self, name: &'static str) -> Result<Option<f64>> {
        self.get(name).map(|text| number(name, text)).transpose()
    }

    /// A whole number from 1 to `limit`.
    pub fn count(&self, name: &'static str, limit: u32) -> Result<Option<u32>> {
        let count = |text: &str| text.parse().ok().filter(|count| (1..=limit).contains(count));
        let refusal = || ApiError::invalid(name, format!("expected a whole number from 1 to {limit}"));
        self.get(name).map(|text| count(text).ok_or_else(refusal)).transpose()
    }

    /// `lon` and `lat`, if either is given.
    pub fn point(&self) -> Result<Option<[f64; 2]>> {
        match (self.number("lon")?, self.number("lat")?) {
            (None, None) => Ok(None),
            (None, _) => Err(ApiError::Missing("lon")),
            (_, None) => Err(ApiError::Missing("lat")),
            (Some(lon), _) if lon.abs() > 180.0 => Err(ApiError::invalid("lon", "expected -180 to 180")),
            (_, Some(lat)) if lat.abs() > 90.0 => Err(ApiError::invalid("lat", "expected -90 to 90")),
            (Some(lon), Some(lat)) => Ok(Some([lon, lat])),
        }
    }

    /// `bbox`, in degrees.
    pub fn bounds(&self) -> Result<Option<Bounds>> {
        self.get("bbox").map(|text| bounds(corners(text)?)).transpose()
    }
}

pub fn parse<T: FromStr<Err: Display>>(name: &'static str, text: &str) -> Result<T> {
    text.parse().map_err(|cause| ApiError::invalid(name, cause))
}

pub fn number(name: &'static str, text: &str) -> Result<f64> {
    let finite = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    finite.ok_or_else(|| ApiError::invalid(name, "expected a finite number, with a point for decimals"))
}

/// The four numbers of a `bbox`.
pub fn corners(text: &str) -> Result<[f64; 4]> {
    let numbers = text.split(',').map(|part| number("bbox", part)).collect::<Result<Vec<_>>>()?;
    numbers.try_into().map_err(|_| ApiError::invalid("bbox", "expected four numbers: west,south,east,north"))
}

pub fn bounds([west, south, east, north]: [f64; 4]) -> Result<Bounds> {
    Bounds::new(west, south, east, north).map_err(|cause| ApiError::invalid("bbox", cause))
}

/// A system named by its EPSG code, in any of the spellings that clients use. Nothing else from a request reaches
/// PROJ, whose own strings can name files.
pub fn crs(name: &'static str, text: &str) -> Result<Crs> {
    let upper = text.to_ascii_uppercase();
    let code = match upper.rsplit([':', '/']).next().and_then(|code| code.parse().ok()) {
        _ if is_crs84(text) => 4326,
        Some(900_913 | 102_100) => 3857,
        Some(code) if upper.contains("EPSG") || upper.bytes().all(|byte| byte.is_ascii_digit()) => code,
        _ => return Err(ApiError::invalid(name, "expected an EPSG code, as in EPSG:3857")),
    };
    Crs::epsg(code).map_err(|_| ApiError::invalid(name, format!("EPSG:{code} is not a known system for maps")))
}

/// WGS 84 with longitude first.
pub fn is_crs84(text: &str) -> bool {
    let upper = text.to_ascii_uppercase();
    upper == "CRS:84" || upper.ends_with("CRS84")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_come_in_any_case_and_the_last_one_wins() {
        let params = Params::parse("request=GetCapabilities&STYLES=&Request=Get%4Dap");
        assert_eq!(params.get("REQUEST"), Some("GetMap"));
        assert_eq!(params.get("styles"), None);
    }

    #[test]
    fn systems_are_read_in_every_spelling_but_only_by_code() {
        for text in
            ["EPSG:32610", "epsg:32610", "urn:ogc:def:crs:EPSG::32610", "http://www.opengis.net/def/crs/EPSG/0/32610"]
        {
            assert_eq!(crs("crs", text).unwrap().code(), Some(32610), "{text}");
        }
        for text in ["+proj=utm +zone=10", "EPSG:1", "ESRI:32610", "EPSG:"] {
            assert_eq!(crs("crs", text).unwrap_err().parameter(), Some("crs"), "{text}");
        }
    }
}
