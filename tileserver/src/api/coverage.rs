//! Where there is imagery: footprints, and the scenes at a point.

use axum::response::Response;
use serde_json::{Value, json};
use terra_grid::{Bounds, Crs};

use super::{SceneFacts, geo_json, geometry};
use crate::error::{ApiError, Result};
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

/// With no tolerance given, an outline is as fine as a picture this many pixels across could show.
const DEFAULT_DETAIL: f64 = 4096.0;
/// A box under this share of a theme is drawn from its own few scenes. A larger one is cut from the whole footprint,
/// which is made once for each commit.
const SMALL_SHARE: f64 = 0.01;

/// Each theme's footprint, or every scene at a point
#[utoipa::path(get, path = "/api/coverage", tag = "Catalog",
    params(
        ("theme" = Option<String>, Query),
        ("bbox" = Option<String>, Query, description = "Cuts the footprints to west, south, east and north, in degrees"),
        ("tolerance" = Option<f64>, Query, description = "Simplifies the footprints to this many metres"),
        ("lon" = Option<f64>, Query, description = "With `lat`, lists the scenes there, the one on top first"),
        ("lat" = Option<f64>, Query),
    ),
    responses((status = 200, description = "A FeatureCollection", body = Object, content_type = "application/geo+json")),
)]
pub async fn coverage(visit: Visit, params: Params) -> Result<Response> {
    let chosen = visit.choose_or_all(&params)?;
    if let Some(point) = params.point()? {
        return visit.work(Lane::Small, move |_| scenes_at(&chosen, point)).await;
    }
    let (clip, tolerance_m) = (params.bounds()?, params.number("tolerance")?);
    if tolerance_m.is_some_and(|metres| metres < 0.0) {
        return Err(ApiError::invalid("tolerance", "expected metres, zero or more"));
    }
    let outline = move |_: &Visit| {
        let features = chosen.iter().filter_map(|theme| footprint(theme, clip, tolerance_m).transpose());
        Ok(geo_json(features.collect::<Result<_>>()?))
    };
    visit.work(Lane::Medium, outline).await
}

fn scenes_at(chosen: &[Chosen], [lon, lat]: [f64; 2]) -> Result<Response> {
    let mut features = Vec::new();
    for theme in chosen {
        for scene in terra_mosaic::scenes_at(theme.snapshot(), theme.selection(), lon, lat)? {
            features.push(json!({
                "type": "Feature",
                "id": scene.id.to_string(),
                "geometry": geometry(&scene.footprint),
                "properties": SceneFacts::new(&scene, theme.kind()),
            }));
        }
    }
    Ok(geo_json(features))
}

fn footprint(theme: &Chosen, clip: Option<Bounds>, tolerance_m: Option<f64>) -> Result<Option<Value>> {
    let tolerance_m = tolerance_m.unwrap_or_else(|| {
        let height = |bounds: Bounds| bounds.north - bounds.south;
        height(theme.bounds()).min(clip.map_or(f64::MAX, height)) * Crs::wgs84().metres_per_unit() / DEFAULT_DETAIL
    });
    let outline =
        |clip, tolerance_m| Ok(terra_mosaic::footprint(theme.snapshot(), theme.selection(), clip, tolerance_m)?);
    let area = |bounds: Bounds| bounds.unwrapped().width() * bounds.unwrapped().height();
    let shape = match clip {
        Some(clip) if !clip.intersects(&theme.bounds()) => return Ok(None),
        Some(clip) if area(clip) < SMALL_SHARE * area(theme.bounds()) => outline(Some(clip), tolerance_m)?,
        _ => {
            let whole = theme.memo("footprint", || outline(None, 0.0))?;
            terra_mosaic::trim(&whole, clip.filter(|clip| clip.union(&theme.bounds()) != *clip), tolerance_m)
        }
    };
    let properties = json!({"theme": theme.selection().to_string(), "kind": theme.kind()});
    Ok((!shape.0.is_empty())
        .then(|| json!({"type": "Feature", "geometry": geometry(&shape), "properties": properties})))
}
