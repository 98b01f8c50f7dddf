//! A tile's corners and date, and the tiles that cover an area.

use std::ops::RangeInclusive;

use axum::Json;
use serde::Serialize;
use terra_grid::{Bounds, Crs, Extent, Scale, TileKey, Transform, Vintage, Zone};
use terra_warehouse::SceneQuery;
use utoipa::ToSchema;

use super::utm::{self, UtmPosition};
use crate::access::{RequestContext, VisibleLayer};
use crate::reply::schema::{Bbox, LonLat};
use crate::reply::{ApiError, Result};
use crate::request::Params;
use crate::runtime::Lane;

/// Fifty tiles square. Each may have to be drawn to tell whether it exists.
const MAX_TILES: usize = 2500;
/// Gives a box that is only a point or a line some area, so that it can overlap a zone.
const BOX_MARGIN_DEGREES: f64 = 1e-12;

/// A tile as a request names it. Unlike a `TileKey`, it may lie off the grid, where it has corners but no imagery.
#[derive(Clone, Copy, Serialize, ToSchema)]
struct TilePosition {
    #[schema(value_type = u8)]
    scale: Scale,
    #[schema(value_type = String)]
    zone: Zone,
    x: u32,
    y: u32,
}

#[derive(Serialize, ToSchema)]
struct TileAddress {
    #[serde(flatten)]
    position: TilePosition,
    url: String,
    /// Whether `url` has imagery.
    exists: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TileFacts)]
pub struct TileMetadata {
    #[serde(flatten)]
    address: TileAddress,
    /// In the zone's metres.
    #[schema(value_type = Bbox)]
    extent: [f64; 4],
    #[schema(value_type = LonLat)]
    north_west: [f64; 2],
    #[schema(value_type = LonLat)]
    north_east: [f64; 2],
    #[schema(value_type = LonLat)]
    south_west: [f64; 2],
    #[schema(value_type = LonLat)]
    south_east: [f64; 2],
    #[schema(value_type = LonLat)]
    center: [f64; 2],
    /// The date of a scene of the newest vintage in the tile.
    #[schema(value_type = Option<String>, required)]
    captured: Option<Vintage>,
}

#[derive(Serialize, ToSchema)]
pub struct TileList {
    /// Zone by zone, and in each row by row from the north-west.
    tiles: Vec<TileAddress>,
}

/// A tile's corners and date, from a point or from its key
#[utoipa::path(get, path = "/api/tile", tag = "TerraServer", operation_id = "tileFacts",
    params(
        ("theme" = String, Query),
        ("scale" = u8, Query),
        ("lon" = Option<f64>, Query, description = "With `lat`, in place of `zone`, `x` and `y`"),
        ("lat" = Option<f64>, Query),
        ("zone" = Option<String>, Query),
        ("x" = Option<u32>, Query),
        ("y" = Option<u32>, Query),
    ),
    responses((status = 200, body = TileMetadata)),
)]
pub async fn one(context: RequestContext, params: Params) -> Result<Json<TileMetadata>> {
    let layer = context.layer(params.text("theme")?)?;
    let scale = params.required("scale")?;
    let describe = move |context: &RequestContext| metadata(context, &layer, TilePosition::of(&params, scale)?);
    context.run(Lane::Catalog, describe).await.map(Json)
}

/// The tiles that cover an area
#[utoipa::path(get, path = "/api/tiles", tag = "TerraServer", operation_id = "tileList",
    params(
        ("theme" = String, Query),
        ("scale" = u8, Query),
        ("bbox" = String, Query, description = "West, south, east and north, in degrees"),
    ),
    responses((status = 200, body = TileList)))]
pub async fn list(context: RequestContext, params: Params) -> Result<Json<TileList>> {
    let layer = context.layer(params.text("theme")?)?;
    let scale = params.required("scale")?;
    let bounds = params.bounds()?.ok_or(ApiError::Missing("bbox"))?;
    let list = move |context: &RequestContext| {
        let tiles = covering(scale, bounds)?.into_iter().map(|position| address(context, &layer, position));
        Ok(Json(TileList { tiles: tiles.collect::<Result<_>>()? }))
    };
    // To tell whether a tile exists, it may have to be drawn.
    context.run(Lane::Medium, list).await
}

impl TilePosition {
    fn of(params: &Params, scale: Scale) -> Result<Self> {
        if params.point()?.is_none() {
            let zone = utm::zone(params, "zone")?;
            return Ok(Self { scale, zone, x: params.required("x")?, y: params.required("y")? });
        }
        let UtmPosition { zone, easting, northing, .. } = UtmPosition::of(params)?;
        let index = |metres| {
            u32::try_from(scale.column_at(metres)).map_err(|_| ApiError::invalid("zone", "the point is off its grid"))
        };
        Ok(Self { scale, zone, x: index(easting)?, y: index(northing)? })
    }

    fn extent(self) -> Extent {
        let side_m = self.scale.tile_metres();
        let min_x = f64::from(self.x) * side_m;
        let min_y = f64::from(self.y) * side_m;
        Extent { min_x, min_y, max_x: min_x + side_m, max_y: min_y + side_m }
    }
}

fn address(context: &RequestContext, layer: &VisibleLayer, position: TilePosition) -> Result<TileAddress> {
    let TilePosition { scale, zone, x, y } = position;
    let url = context.url(format_args!("/tiles/{}/{scale}/{zone}/{x}/{y}", layer.selection()));
    context.check_cancelled()?;
    let exists = match TileKey::new(scale, zone, x, y) {
        Some(key) => layer.has_tile(key)?,
        None => false,
    };
    Ok(TileAddress { position, url, exists })
}

fn metadata(context: &RequestContext, layer: &VisibleLayer, position: TilePosition) -> Result<TileMetadata> {
    let extent = position.extent();
    let Extent { min_x, min_y, max_x, max_y } = extent;
    let lon_lat = |point| utm::lon_lat(position.zone, "x", point);
    let north_west = lon_lat([min_x, max_y])?;
    let north_east = lon_lat([max_x, max_y])?;
    let south_west = lon_lat([min_x, min_y])?;
    let south_east = lon_lat([max_x, min_y])?;
    let center = lon_lat(extent.centre())?;

    let address = address(context, layer, position)?;
    let mut captured = None;
    if address.exists
        && let Some(bounds) = bounds_around([north_west, north_east, south_west, south_east])
    {
        captured = capture_date(context, layer, bounds)?;
    }
    let extent = [min_x, min_y, max_x, max_y];
    Ok(TileMetadata { address, extent, north_west, north_east, south_west, south_east, center, captured })
}

fn bounds_around(corners: [[f64; 2]; 4]) -> Option<Bounds> {
    corners.into_iter().filter_map(|[lon, lat]| Bounds::point(lon, lat).ok()).reduce(|a, b| a.union(&b))
}

/// That of a scene of the newest vintage in a box; `None` if that is undated.
fn capture_date(context: &RequestContext, layer: &VisibleLayer, bounds: Bounds) -> Result<Option<Vintage>> {
    for summary in layer.vintages().rev() {
        let query = SceneQuery { bounds: Some(bounds), ..layer.only(summary).scene_query() };
        if let Some(scene) = context.scenes(query).next() {
            let date = scene?.captured.unwrap_or(summary.vintage);
            return Ok(if date.is_dated() { Some(date) } else { None });
        }
    }
    Ok(None)
}

fn covering(scale: Scale, bounds: Bounds) -> Result<Vec<TilePosition>> {
    let mut positions = Vec::new();
    for part in bounds.parts() {
        for zone in Zone::touching(&part) {
            let Some(extent) = extent_in_zone(part, zone)? else { continue };
            for y in indexes(scale, extent.min_y, extent.max_y).rev() {
                for x in indexes(scale, extent.min_x, extent.max_x) {
                    if positions.len() == MAX_TILES {
                        let cause = format!("more than {MAX_TILES} tiles; ask for less, or a coarser scale");
                        return Err(ApiError::invalid("bbox", cause));
                    }
                    positions.push(TilePosition { scale, zone, x, y });
                }
            }
        }
    }
    Ok(positions)
}

/// The part of a box that lies in a zone, in the zone's metres.
fn extent_in_zone(bounds: Bounds, zone: Zone) -> Result<Option<Extent>> {
    let to_zone = Transform::between(&Crs::wgs84(), &zone.into()).map_err(ApiError::internal)?;
    let inside = bounds.unwrapped().grown(BOX_MARGIN_DEGREES).intersection(&zone.bounds().unwrapped());
    Ok(inside.and_then(|inside| to_zone.extent(&inside)))
}

/// The columns between two eastings, or the rows between two northings.
fn indexes(scale: Scale, from_m: f64, to_m: f64) -> RangeInclusive<u32> {
    let index = |metres| scale.column_at(metres).max(0) as u32;
    index(from_m)..=index(to_m)
}
