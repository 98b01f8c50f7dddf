//! The vintages that have imagery in a box, and whom to credit for it.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use serde::Serialize;
use terra_grid::{Bounds, Extent, Vintage};
use terra_mosaic::{View, sample_view};
use terra_warehouse::SceneQuery;
use utoipa::ToSchema;

use crate::access::{RequestContext, VisibleLayer};
use crate::reply::{ApiError, Result};
use crate::request::{Params, crs, params};
use crate::runtime::Lane;

/// A box that holds more scenes than this of one vintage is credited from a sample of them.
const MAX_CREDITED_SCENES: usize = 144;
/// As many as one WMS map may stack.
const MAX_LAYERS_ABOVE: usize = 16;

#[derive(Serialize, ToSchema)]
pub struct Timelines {
    themes: Vec<Timeline>,
    /// With `extent`: the vintages of `theme` whose pixels show there, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    visible: Option<Vec<String>>,
}

/// What a theme has within the box.
#[derive(Serialize, ToSchema)]
struct Timeline {
    name: String,
    /// Oldest first.
    vintages: Vec<String>,
    /// The dates for a timeline, oldest first: the vintages, with a year in place of those that cover different ground.
    steps: Vec<String>,
    /// For each vintage, the credits of its scenes in the box.
    attributions: BTreeMap<String, BTreeSet<String>>,
}

/// The vintages with imagery in a box
#[utoipa::path(get, path = "/api/vintages", tag = "Catalog",
    params(
        ("bbox" = String, Query, description = "West, south, east and north, in degrees"),
        ("theme" = Option<String>, Query),
        ("extent" = Option<String>, Query, description = "A map's least east, least north, greatest east and greatest north"),
        ("crs" = Option<String>, Query, description = "The system of `extent`, as `EPSG:N`"),
        ("beneath" = Option<String>, Query, description = "The opaque layers over `theme`, separated by commas"),
    ),
    responses((status = 200, body = Timelines)),
)]
pub async fn vintages(context: RequestContext, params: Params) -> Result<Json<Timelines>> {
    let bounds = params.bounds()?.ok_or(ApiError::Missing("bbox"))?;
    let layers = context.layer_or_all(&params)?;
    let visible = match params.read("extent", |text| map_view(&params, text))? {
        Some(view) => Some(visible_vintages(&context, &params, view).await?),
        None => None,
    };
    let themes = context.run(Lane::Small, move |context| timelines(context, &layers, bounds)).await?;
    Ok(Json(Timelines { themes, visible }))
}

fn map_view(params: &Params, extent: &str) -> Result<View> {
    let malformed = |_| ApiError::invalid("extent", "expected four numbers, the least east and north first");
    let [min_x, min_y, max_x, max_y] = params::edges(extent).map_err(malformed)?;
    let crs = crs::parse("crs", params.text("crs")?)?;
    sample_view(crs, Extent { min_x, min_y, max_x, max_y }).map_err(|cause| ApiError::invalid("extent", cause))
}

async fn visible_vintages(context: &RequestContext, params: &Params, view: View) -> Result<Vec<String>> {
    let layer = context.layer(params.text("theme")?)?;
    let names: Vec<&str> = params.get("beneath").unwrap_or_default().split_terminator(',').collect();
    if names.len() > MAX_LAYERS_ABOVE {
        return Err(ApiError::invalid("beneath", format_args!("at most {MAX_LAYERS_ABOVE} layers at once")));
    }
    let above = names.into_iter().map(|name| context.layer(name)).collect::<Result<Vec<_>>>()?;
    // Each vintage is drawn by itself, so each counts toward the work.
    let drawn: Vec<_> = layer.vintages().map(|summary| layer.only(summary)).chain(above.clone()).collect();
    let sampled = view.clone();
    let visible = context.run_drawing(&drawn, &view, move |_| layer.visible_vintages(&above, &sampled)).await?;
    Ok(visible.iter().map(Vintage::to_string).collect())
}

fn timelines(context: &RequestContext, layers: &[VisibleLayer], bounds: Bounds) -> Result<Vec<Timeline>> {
    let mut themes = Vec::new();
    for layer in layers {
        let mut vintages = Vec::new();
        let mut attributions = BTreeMap::new();
        for summary in layer.vintages() {
            if let Some(credits) = credits(context, &layer.only(summary), bounds)? {
                vintages.push(summary.vintage);
                attributions.insert(summary.vintage.to_string(), credits);
            }
        }
        if vintages.is_empty() {
            continue;
        }
        let mut steps = Vec::new();
        for in_year in vintages.chunk_by(|a, b| a.year() == b.year()) {
            steps.extend(steps_in_year(layer, in_year, bounds)?);
        }
        themes.push(Timeline {
            name: layer.theme_name().to_string(),
            vintages: vintages.iter().map(Vintage::to_string).collect(),
            steps: steps.iter().map(Vintage::to_string).collect(),
            attributions,
        });
    }
    Ok(themes)
}

/// A flight whose ground in the box was flown again that year is a step of its own. The rest are one step, the year,
/// unless they are just the last of those repeats. `vintages` are the year's that have imagery in the box.
fn steps_in_year(layer: &VisibleLayer, vintages: &[Vintage], bounds: Bounds) -> Result<Vec<Vintage>> {
    let Some(year) = layer.year_of(vintages[0]) else { return Ok(vintages.to_vec()) };
    let reflown_scenes = year.reflown_scenes()?;
    let in_box = reflown_scenes.iter().filter(|scene| scene.bounds.intersects(&bounds));
    let reflown: BTreeSet<Vintage> = in_box.map(|scene| scene.vintage).collect();

    let (mut steps, rest): (Vec<Vintage>, Vec<Vintage>) =
        vintages.iter().partition(|vintage| reflown.contains(vintage));
    if !steps.is_empty() && rest.len() <= 1 {
        return Ok(vintages.to_vec());
    }
    steps.push(vintages[0].whole_year());
    Ok(steps)
}

/// Whom to credit for the imagery in a box, or `None` if there is no imagery.
fn credits(context: &RequestContext, layer: &VisibleLayer, bounds: Bounds) -> Result<Option<BTreeSet<String>>> {
    if !layer.bounds().intersects(&bounds) {
        return Ok(None);
    }
    let credits_in_layer = layer.attributions().len();
    let mut found: Option<BTreeSet<String>> = None;
    let query = SceneQuery { bounds: Some(bounds), ..layer.scene_query() };
    for scene in context.scenes(query).take(MAX_CREDITED_SCENES) {
        let credits = found.get_or_insert_default();
        credits.extend(scene?.attribution);
        if credits.len() == credits_in_layer {
            break;
        }
    }
    Ok(found)
}
