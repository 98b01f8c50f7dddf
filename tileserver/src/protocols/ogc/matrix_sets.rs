//! Tile matrix sets in the JSON of OGC's Two Dimensional Tile Matrix Set standard.

use axum::Json;
use axum::extract::Path;
use serde::Serialize;
use terra_grid::{TileMatrix, TileMatrixSet};
use utoipa::ToSchema;

use crate::access::RequestContext;
use crate::protocols::metadata::link::Link;
use crate::protocols::metadata::matrix_sets::{ListedSet, epsg_code, is_web_mercator};
use crate::reply::{ApiError, Result};
use crate::request::crs;

pub const NO_SUCH_SET: ApiError = ApiError::NotFound("tile matrix set");
const WEB_MERCATOR_URI: &str = "http://www.opengis.net/def/tilematrixset/OGC/1.0/WebMercatorQuad";

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MatrixSetList {
    tile_matrix_sets: Vec<MatrixSetLink>,
}

#[derive(Serialize, ToSchema)]
struct MatrixSetLink {
    #[serde(flatten)]
    heading: MatrixSetHeading,
    links: Vec<Link>,
}

#[derive(Serialize, ToSchema)]
struct MatrixSetHeading {
    id: String,
    title: String,
    crs: String,
    /// Its place in OGC's register, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    uri: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MatrixSetDefinition {
    #[serde(flatten)]
    heading: MatrixSetHeading,
    ordered_axes: [&'static str; 2],
    tile_matrices: Vec<MatrixDefinition>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MatrixDefinition {
    id: String,
    scale_denominator: f64,
    cell_size: f64,
    corner_of_origin: &'static str,
    point_of_origin: [f64; 2],
    tile_width: u32,
    tile_height: u32,
    matrix_width: u64,
    matrix_height: u64,
}

/// The tile matrix sets
#[utoipa::path(get, path = "/ogc/tileMatrixSets", tag = "OGC", operation_id = "ogcMatrixSets",
    responses((status = 200, body = MatrixSetList)))]
pub async fn list(context: RequestContext) -> Json<MatrixSetList> {
    let link = |listed: &ListedSet| MatrixSetLink {
        heading: heading(&listed.set),
        links: vec![Link::to_json(&context, "self", path(&listed.set))],
    };
    Json(MatrixSetList { tile_matrix_sets: ListedSet::all(&context).iter().map(link).collect() })
}

/// One tile matrix set
#[utoipa::path(get, path = "/ogc/tileMatrixSets/{set}", tag = "OGC", operation_id = "ogcMatrixSet",
    params(("set" = String, Path, example = "WebMercatorQuad")), responses((status = 200, body = MatrixSetDefinition)))]
pub async fn one(context: RequestContext, Path(id): Path<String>) -> Result<Json<MatrixSetDefinition>> {
    let listed = ListedSet::all(&context).into_iter().find(|listed| listed.set.id() == id).ok_or(NO_SUCH_SET)?;
    Ok(Json(MatrixSetDefinition {
        heading: heading(&listed.set),
        ordered_axes: if listed.set.crs().is_north_first() { ["N", "E"] } else { ["E", "N"] },
        tile_matrices: listed.matrices().map(|matrix| define_matrix(&listed.set, &matrix)).collect(),
    }))
}

pub fn path(set: &TileMatrixSet) -> String {
    format!("/ogc/tileMatrixSets/{}", set.id())
}

pub fn registered_uri(set: &TileMatrixSet) -> Option<&'static str> {
    if is_web_mercator(set) { Some(WEB_MERCATOR_URI) } else { None }
}

fn heading(set: &TileMatrixSet) -> MatrixSetHeading {
    MatrixSetHeading {
        id: set.id().to_owned(),
        title: set.crs().name().to_owned(),
        crs: crs::uri(epsg_code(set)),
        uri: registered_uri(set),
    }
}

fn define_matrix(set: &TileMatrixSet, matrix: &TileMatrix) -> MatrixDefinition {
    MatrixDefinition {
        id: matrix.name.to_string(),
        scale_denominator: matrix.scale_denominator(set.crs().metres_per_unit()),
        cell_size: matrix.cell,
        corner_of_origin: "topLeft",
        point_of_origin: crs::in_axis_order(set.crs(), set.origin()),
        tile_width: set.tile_pixels(),
        tile_height: set.tile_pixels(),
        matrix_width: matrix.columns,
        matrix_height: matrix.rows,
    }
}
