//! The tile sets, matrix sets and tiles of OGC API - Tiles.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::RELATION;
use crate::error::{ApiError, Problem, Result};
use crate::imagery::{self, Format};
use crate::link::{self, JSON};
use crate::matrix_set::{Matrix, MatrixSet, Offer, WEB_MERCATOR};
use crate::params::{Params, parse};
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

const NO_SET: ApiError = ApiError::NotFound("tile matrix set");
const WEB_MERCATOR_URI: &str = "http://www.opengis.net/def/tilematrixset/OGC/1.0/WebMercatorQuad";

/// The tile matrix sets
#[utoipa::path(get, path = "/ogc/tileMatrixSets", tag = "OGC", operation_id = "ogcMatrixSets", responses((status = 200, body = Object)))]
pub async fn matrix_sets(visit: Visit) -> Json<Value> {
    let describe = |Offer { set, .. }: &Offer| {
        let mut entry = heading(set);
        entry["links"] = json!([link::to(&visit, "self", JSON, format_args!("/ogc/tileMatrixSets/{}", set.id))]);
        entry
    };
    Json(json!({"tileMatrixSets": Offer::all(&visit).iter().map(describe).collect::<Value>()}))
}

/// One tile matrix set
#[utoipa::path(get, path = "/ogc/tileMatrixSets/{set}", tag = "OGC", operation_id = "ogcMatrixSet",
    params(("set" = String, Path, example = "WebMercatorQuad")), responses((status = 200, body = Object)))]
pub async fn matrix_set(visit: Visit, Path(id): Path<String>) -> Result<Json<Value>> {
    let offer = Offer::all(&visit).into_iter().find(|offer| offer.set.id == id).ok_or(NO_SET)?;
    let set = &offer.set;
    let describe = |matrix: Matrix| {
        json!({
            "id": matrix.name.to_string(),
            "scaleDenominator": matrix.scale_denominator(set.crs.metres_per_unit()),
            "cellSize": matrix.cell,
            "cornerOfOrigin": "topLeft",
            "pointOfOrigin": set.ordered(set.origin),
            "tileWidth": set.tile_pixels,
            "tileHeight": set.tile_pixels,
            "matrixWidth": matrix.columns,
            "matrixHeight": matrix.rows,
        })
    };
    let mut document = heading(set);
    document["orderedAxes"] = json!(if set.crs.is_north_first() { ["N", "E"] } else { ["E", "N"] });
    document["tileMatrices"] = offer.matrices().map(describe).collect();
    Ok(Json(document))
}

/// A theme's tile sets
#[utoipa::path(get, path = "/ogc/collections/{theme}/map/tiles", tag = "OGC", operation_id = "ogcTileSets",
    params(("theme" = String, Path)), responses((status = 200, body = Object)))]
pub async fn tile_sets(visit: Visit, Path(theme): Path<String>) -> Result<Json<Value>> {
    let chosen = visit.choose(&theme)?;
    let offers = Offer::all(&visit);
    let sets = offers.iter().map(|offer| &offer.set).filter(|set| set.finest_level(&chosen).is_some());
    Ok(Json(json!({
        "links": [link::to(&visit, "self", JSON, format_args!("/ogc/collections/{}/map/tiles", chosen.selection()))],
        "tilesets": sets.map(|set| summary(&visit, &chosen, set)).collect::<Value>(),
    })))
}

/// One tile set
#[utoipa::path(get, path = "/ogc/collections/{theme}/map/tiles/{set}", tag = "OGC", operation_id = "ogcTileSet",
    params(("theme" = String, Path), ("set" = String, Path, example = "WebMercatorQuad")), responses((status = 200, body = Object)))]
pub async fn tile_set(visit: Visit, Path([theme, set]): Path<[String; 2]>) -> Result<Json<Value>> {
    let (chosen, set) = (visit.choose(&theme)?, MatrixSet::named(&visit, &set).map_err(|_| NO_SET)?);
    let describe = move |visit: &Visit| {
        let (extent, finest_level) = set.extent(&chosen).zip(set.finest_level(&chosen)).ok_or(NO_SET)?;
        let offer = Offer { set, finest_level };
        let limits = |matrix: Matrix| {
            let [rows, columns] = offer.set.limits(&matrix, &extent);
            json!({
                "tileMatrix": matrix.name.to_string(),
                "minTileRow": rows.start(),
                "maxTileRow": rows.end(),
                "minTileCol": columns.start(),
                "maxTileCol": columns.end(),
            })
        };
        let mut document = summary(visit, &chosen, &offer.set);
        document["tileMatrixSetLimits"] = offer.matrices().map(limits).collect();
        document["boundingBox"] = json!({
            "lowerLeft": offer.set.ordered([extent.min_x, extent.min_y]),
            "upperRight": offer.set.ordered([extent.max_x, extent.max_y]),
            "crs": crs_uri(&offer.set),
        });
        Ok(Json(document))
    };
    visit.work(Lane::Small, describe).await
}

/// An OGC API map tile
#[utoipa::path(get, path = "/ogc/collections/{theme}/map/tiles/{set}/{matrix}/{row}/{column}", tag = "OGC", operation_id = "ogcTile",
    params(
        ("theme" = String, Path),
        ("set" = String, Path, example = "WebMercatorQuad"),
        ("matrix" = u8, Path),
        ("row" = u32, Path),
        ("column" = String, Path, description = "May end in `.jpg`, `.png` or `.webp`"),
        ("f" = Option<String>, Query, description = "`jpeg`, `png` or `webp`"),
    ),
    responses(
        (status = 200, content_type = "image/*"),
        (status = 204, description = "No imagery"),
        (status = 404, description = "Outside the matrix", body = Problem),
    ),
)]
pub async fn tile(
    visit: Visit,
    Path([theme, set, matrix, row, column]): Path<[String; 5]>,
    params: Params,
) -> Result<Response> {
    let (column, format) = Format::split_extension(&column)?;
    let (chosen, set) = (visit.choose(&theme)?, MatrixSet::named(&visit, &set).map_err(|_| NO_SET)?);
    let subject = set.subject(chosen, &matrix, parse("row", &row)?, parse("column", column)?);
    let subject = subject.map_err(|_| ApiError::NotFound("tile in this matrix set"))?;
    let tile = imagery::reply(&visit, subject, params.optional("f")?.unwrap_or(format).into()).await?;
    Ok(tile.unwrap_or_else(|| StatusCode::NO_CONTENT.into_response()))
}

fn heading(set: &MatrixSet) -> Value {
    let mut heading = json!({"id": set.id, "title": set.crs.name(), "crs": crs_uri(set)});
    if set.id == WEB_MERCATOR {
        heading["uri"] = WEB_MERCATOR_URI.into();
    }
    heading
}

fn summary(visit: &Visit, chosen: &Chosen, set: &MatrixSet) -> Value {
    let path = format!("/ogc/collections/{}/map/tiles/{}", chosen.selection(), set.id);
    let template = |format: Format| {
        let path = format!("{path}/{{tileMatrix}}/{{tileRow}}/{{tileCol}}{}", format.extension());
        let mut link = link::to(visit, "item", format.media_type(), path);
        link["templated"] = true.into();
        link
    };
    let definition = format!("/ogc/tileMatrixSets/{}", set.id);
    json!({
        "title": format!("{} in {}", chosen.selection(), set.id),
        "dataType": "map",
        // GDAL picks a set by this, so one that is in no register has its address here.
        "tileMatrixSetURI": if set.id == WEB_MERCATOR { WEB_MERCATOR_URI.to_owned() } else { visit.base() + &definition },
        "crs": crs_uri(set),
        "links": [
            link::to(visit, "self", JSON, &path),
            link::to(visit, format_args!("{RELATION}/tiling-scheme"), JSON, &definition),
            // OpenLayers takes the last, and only PNG is transparent where the imagery ends.
            template(Format::Jpeg),
            template(Format::Png),
        ],
    })
}

fn crs_uri(set: &MatrixSet) -> String {
    format!("http://www.opengis.net/def/crs/EPSG/0/{}", set.epsg())
}
