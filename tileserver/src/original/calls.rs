//! The original's SOAP calls, as JSON: UTM and back, a tile's metadata, and the tiles that cover an area.

use axum::Json;
use serde::Serialize;
use terra_grid::{Bounds, Crs, Extent, Scale, TileKey, Transform, Zone};
use terra_warehouse::SceneQuery;
use utoipa::ToSchema;

use super::zone;
use crate::api::meets;
use crate::error::{ApiError, Result};
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

const MAX_TILES: usize = 2500;

#[derive(Serialize, ToSchema)]
pub struct Position {
    lon: f64,
    lat: f64,
    zone: String,
    easting: f64,
    northing: f64,
}

impl Position {
    /// In `zone`, or else in the point's own.
    fn of_degrees(params: &Params) -> Result<(Zone, Self)> {
        let [lon, lat] = params.point()?.ok_or(ApiError::Missing("lon"))?;
        let zone = match params.get("zone") {
            Some(_) => zone(params, "zone")?,
            None => Zone::at(lon, lat).ok_or_else(|| ApiError::invalid("lat", "UTM reaches from 80° S to 84° N"))?,
        };
        let projected = transform(&Crs::wgs84(), &zone.into())?.point([lon, lat]);
        let [easting, northing] = projected.ok_or_else(|| ApiError::invalid("zone", "the point is too far from it"))?;
        Ok((zone, Self { lon, lat, zone: zone.to_string(), easting, northing }))
    }
}

fn transform(from: &Crs, to: &Crs) -> Result<std::rc::Rc<Transform>> {
    Transform::between(from, to).map_err(ApiError::internal)
}

fn degrees(zone: Zone, parameter: &'static str, point: [f64; 2]) -> Result<[f64; 2]> {
    transform(&zone.into(), &Crs::wgs84())?
        .point(point)
        .ok_or_else(|| ApiError::invalid(parameter, "too far from the zone"))
}

/// Longitude and latitude to UTM
#[utoipa::path(get, path = "/api/utm", tag = "The original's service", operation_id = "toUtm",
    params(("lon" = f64, Query), ("lat" = f64, Query), ("zone" = Option<String>, Query, description = "Default: the point's own")),
    responses((status = 200, body = Position)))]
pub async fn to_utm(visit: Visit, params: Params) -> Result<Json<Position>> {
    visit.work(Lane::Small, move |_| Ok(Json(Position::of_degrees(&params)?.1))).await
}

/// UTM to longitude and latitude
#[utoipa::path(get, path = "/api/lonlat", tag = "The original's service", operation_id = "toLonLat",
    params(("zone" = String, Query, example = "18N"), ("easting" = f64, Query), ("northing" = f64, Query)),
    responses((status = 200, body = Position)))]
pub async fn to_degrees(visit: Visit, params: Params) -> Result<Json<Position>> {
    let metres = |name| match params.number(name)?.ok_or(ApiError::Missing(name))? {
        metres @ -1e6..=1e7 => Ok(metres),
        _ => Err(ApiError::invalid(name, "expected metres, up to 10000000")),
    };
    let (zone, easting, northing) = (zone(&params, "zone")?, metres("easting")?, metres("northing")?);
    let [lon, lat] = visit.work(Lane::Small, move |_| degrees(zone, "easting", [easting, northing])).await?;
    Ok(Json(Position { lon, lat, zone: zone.to_string(), easting, northing }))
}

#[derive(Serialize, ToSchema)]
struct TileAddress {
    scale: u8,
    zone: String,
    x: u32,
    y: u32,
    url: String,
    /// Whether `url` has imagery.
    exists: bool,
}

impl TileAddress {
    fn of(visit: &Visit, chosen: &Chosen, key: TileKey) -> Result<Self> {
        let TileKey { scale, zone, x, y } = key;
        let url = visit.link(format_args!("/tiles/{}/{scale}/{zone}/{x}/{y}", chosen.selection()));
        let exists = visit.app().renderer.tile(chosen.snapshot(), chosen.selection(), key)?.is_some();
        Ok(Self { scale: scale.get(), zone: zone.to_string(), x, y, url, exists })
    }
}

#[derive(Serialize, ToSchema)]
pub struct TileFacts {
    #[serde(flatten)]
    address: TileAddress,
    /// In the zone's metres: west, south, east, north.
    extent: [f64; 4],
    /// Longitude and latitude, as are the other corners and the centre.
    north_west: [f64; 2],
    north_east: [f64; 2],
    south_west: [f64; 2],
    south_east: [f64; 2],
    center: [f64; 2],
    /// The date of a scene of the newest vintage in the tile.
    captured: Option<String>,
}

/// A tile's corners and date, from a point or from its key
#[utoipa::path(get, path = "/api/tile", tag = "The original's service", operation_id = "tileFacts",
    params(
        ("theme" = String, Query),
        ("scale" = u8, Query),
        ("lon" = Option<f64>, Query, description = "With `lat`, in place of `zone`, `x` and `y`"),
        ("lat" = Option<f64>, Query),
        ("zone" = Option<String>, Query),
        ("x" = Option<u32>, Query),
        ("y" = Option<u32>, Query),
    ),
    responses((status = 200, body = TileFacts)),
)]
pub async fn tile_facts(visit: Visit, params: Params) -> Result<Json<TileFacts>> {
    let (chosen, scale) = (visit.choose(params.text("theme")?)?, params.required("scale")?);
    let describe = move |visit: &Visit| {
        let key = match params.point()? {
            Some(_) => {
                let (zone, Position { easting, northing, .. }) = Position::of_degrees(&params)?;
                TileKey::at(scale, zone, easting, northing)
                    .ok_or_else(|| ApiError::invalid("zone", "the point is off its grid"))?
            }
            None => TileKey { scale, zone: zone(&params, "zone")?, x: params.required("x")?, y: params.required("y")? },
        };
        let extent @ Extent { min_x, min_y, max_x, max_y } = key.extent();
        let corner = |point| degrees(key.zone, "x", point);
        let (north_west, north_east) = (corner([min_x, max_y])?, corner([max_x, max_y])?);
        let (south_west, south_east) = (corner([min_x, min_y])?, corner([max_x, min_y])?);
        let address = TileAddress::of(visit, &chosen, key)?;
        let bounds =
            [north_west, north_east, south_west, south_east].map(|[lon, lat]| Bounds::from([lon, lat, lon, lat]));
        let bounds = bounds.into_iter().reduce(|a, b| a.union(&b)).filter(|_| address.exists);
        Ok(Json(TileFacts {
            address,
            extent: [min_x, min_y, max_x, max_y],
            north_west,
            north_east,
            south_west,
            south_east,
            center: corner(extent.centre())?,
            captured: bounds.map(|bounds| captured(visit, &chosen, bounds)).transpose()?.flatten(),
        }))
    };
    visit.work(Lane::Medium, describe).await
}

fn captured(visit: &Visit, chosen: &Chosen, bounds: Bounds) -> Result<Option<String>> {
    for (vintage, one) in chosen.each_vintage().rev() {
        for scene in visit.scenes(SceneQuery { bounds: Some(bounds), ..one.query() }) {
            let scene = scene?;
            if meets(&scene, &bounds) {
                return Ok(Some(scene.captured.unwrap_or(vintage))
                    .filter(|date| date.is_dated())
                    .map(|date| date.to_string()));
            }
        }
    }
    Ok(None)
}

#[derive(Serialize, ToSchema)]
pub struct TileList {
    /// Zone by zone, and in each row by row from the north-west.
    tiles: Vec<TileAddress>,
}

/// The tiles that cover an area
#[utoipa::path(get, path = "/api/tiles", tag = "The original's service", operation_id = "tileList",
    params(("theme" = String, Query), ("scale" = u8, Query), ("bbox" = String, Query, description = "West, south, east and north, in degrees")),
    responses((status = 200, body = TileList)))]
pub async fn tile_list(visit: Visit, params: Params) -> Result<Json<TileList>> {
    let (chosen, scale) = (visit.choose(params.text("theme")?)?, params.required("scale")?);
    let bounds = params.bounds()?.ok_or(ApiError::Missing("bbox"))?;
    let list = move |visit: &Visit| {
        let tiles = covering(scale, bounds)?.into_iter().map(|key| TileAddress::of(visit, &chosen, key));
        Ok(Json(TileList { tiles: tiles.collect::<Result<_>>()? }))
    };
    visit.work(Lane::Medium, list).await
}

fn covering(scale: Scale, bounds: Bounds) -> Result<Vec<TileKey>> {
    let mut keys = Vec::new();
    for (zone, part) in bounds.parts().flat_map(|part| Zone::touching(&part).map(move |zone| (zone, part))) {
        let inside = part.unwrapped().grown(1e-12).intersection(&zone.bounds().unwrapped());
        let transform = transform(&Crs::wgs84(), &zone.into())?;
        let Some(extent) = inside.and_then(|inside| transform.extent(&inside)) else { continue };
        let span = |from, to| scale.column_at(from).max(0) as u32..=scale.column_at(to).max(0) as u32;
        let (columns, rows) = (span(extent.min_x, extent.max_x), span(extent.min_y, extent.max_y));
        let tiles = rows.rev().flat_map(|y| columns.clone().map(move |x| TileKey { scale, zone, x, y }));
        keys.extend(tiles.take(MAX_TILES + 1 - keys.len()));
        if keys.len() > MAX_TILES {
            return Err(ApiError::invalid(
                "bbox",
                format_args!("more than {MAX_TILES} tiles; ask for less, or a coarser scale"),
            ));
        }
    }
    Ok(keys)
}
