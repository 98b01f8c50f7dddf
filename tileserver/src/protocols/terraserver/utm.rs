//! Longitude and latitude to UTM, and back.

use std::ops::RangeInclusive;

use axum::Json;
use serde::Serialize;
use terra_grid::{Crs, Transform, Zone};
use utoipa::ToSchema;

use crate::access::RequestContext;
use crate::reply::{ApiError, Result};
use crate::request::{Params, params};
use crate::runtime::Lane;

/// From well west of a zone's false origin to the equator's northing in the south.
const COORDINATE_RANGE_M: RangeInclusive<f64> = -1e6..=1e7;

#[derive(Serialize, ToSchema)]
#[schema(as = Position)]
pub struct UtmPosition {
    lon: f64,
    lat: f64,
    #[schema(value_type = String)]
    pub zone: Zone,
    pub easting: f64,
    pub northing: f64,
}

impl UtmPosition {
    /// `lon` and `lat` in `zone`, or else in the point's own. Blocks.
    pub fn of(params: &Params) -> Result<Self> {
        let [lon, lat] = params.required_point()?;
        let zone = match params.get("zone") {
            Some(_) => zone(params, "zone")?,
            None => Zone::at(lon, lat).ok_or_else(|| ApiError::invalid("lat", "UTM reaches from 80° S to 84° N"))?,
        };
        let to_zone = Transform::between(&Crs::wgs84(), &zone.into()).map_err(ApiError::internal)?;
        let projected = to_zone.point([lon, lat]);
        let [easting, northing] = projected.ok_or_else(|| ApiError::invalid("zone", "the point is too far from it"))?;
        Ok(Self { lon, lat, zone, easting, northing })
    }
}

/// Longitude and latitude to UTM
#[utoipa::path(get, path = "/api/utm", tag = "TerraServer", operation_id = "toUtm",
    params(
        ("lon" = f64, Query),
        ("lat" = f64, Query),
        ("zone" = Option<String>, Query, description = "Default: the point's own"),
    ),
    responses((status = 200, body = UtmPosition)))]
pub async fn to_utm(context: RequestContext, params: Params) -> Result<Json<UtmPosition>> {
    context.run(Lane::Small, move |_| UtmPosition::of(&params)).await.map(Json)
}

/// UTM to longitude and latitude
#[utoipa::path(get, path = "/api/lonlat", tag = "TerraServer", operation_id = "toLonLat",
    params(("zone" = String, Query, example = "18N"), ("easting" = f64, Query), ("northing" = f64, Query)),
    responses((status = 200, body = UtmPosition)))]
pub async fn to_degrees(context: RequestContext, params: Params) -> Result<Json<UtmPosition>> {
    let zone = zone(&params, "zone")?;
    let easting = coordinate_m(&params, "easting")?;
    let northing = coordinate_m(&params, "northing")?;
    let [lon, lat] = context.run(Lane::Small, move |_| lon_lat(zone, "easting", [easting, northing])).await?;
    Ok(Json(UtmPosition { lon, lat, zone, easting, northing }))
}

/// TerraServer knew only the northern hemisphere, so a bare number is northern.
pub fn zone(params: &Params, name: &'static str) -> Result<Zone> {
    let text = params.text(name)?;
    let hemisphere = if text.ends_with(|last: char| last.is_ascii_digit()) { "N" } else { "" };
    params::parse(name, &format!("{text}{hemisphere}"))
}

/// A point that has no longitude and latitude is blamed on `parameter`. Blocks.
pub fn lon_lat(zone: Zone, parameter: &'static str, point: [f64; 2]) -> Result<[f64; 2]> {
    let to_degrees = Transform::between(&zone.into(), &Crs::wgs84()).map_err(ApiError::internal)?;
    to_degrees.point(point).ok_or_else(|| ApiError::invalid(parameter, "too far from the zone"))
}

fn coordinate_m(params: &Params, name: &'static str) -> Result<f64> {
    let metres = params.number(name)?.ok_or(ApiError::Missing(name))?;
    if !COORDINATE_RANGE_M.contains(&metres) {
        return Err(ApiError::invalid(name, format_args!("expected metres, up to {}", COORDINATE_RANGE_M.end())));
    }
    Ok(metres)
}
