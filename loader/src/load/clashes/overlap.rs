//! How much ground two scenes share, and whether they show the same there.
//!
//! Their boxes are compared first, then their outlines, and last a grid of their pixels.

use geo::{Area, BooleanOps, BoundingRect, Contains, Point};
use terra_grid::Kind;
use terra_raster::{Height, Pixel, Rect, Rgba};

use crate::context::Context;
use crate::pixels::SceneReader;
use crate::report::Rejection;
use crate::scene::{HeightScale, Revision};

const SAMPLES_A_SIDE: u32 = 24;
/// Scenes that overlap by exactly the fraction in question must not clash through rounding.
const ROUNDING_ALLOWANCE: f64 = 1.001;
/// Further out than any picture reaches, and small enough to convert to an integer.
const MAX_PIXEL_COORDINATE: f64 = 1e9;
/// Values are compared as the mean of a square this wide, which evens out the noise of compression.
const WINDOW_PIXELS: u32 = 4;
const MAX_SAME_COLOUR_LEVELS: f32 = 6.0;
/// Heights are stored to a centimetre.
const MAX_SAME_HEIGHT_M: f32 = 0.03;
/// The rest of a picture may have been painted over.
const MIN_SAME_COLOURS: f64 = 2.0 / 3.0;
/// A new survey of a pit is often set into the old model of the ground round it.
const MIN_SAME_HEIGHTS: f64 = 0.98;

/// A longitude and a latitude.
pub type Place = [f64; 2];

/// In square degrees.
pub fn area(scene: &Revision) -> f64 {
    scene.description.footprint.outline.unsigned_area()
}

pub fn smaller_first<'a>(one: &'a Revision, other: &'a Revision) -> [&'a Revision; 2] {
    if area(one) <= area(other) { [one, other] } else { [other, one] }
}

/// Whether `cover` has data on more than this fraction of the ground of `scene`.
pub fn covers(cover: &Revision, scene: &Revision, fraction: f64, context: &Context) -> bool {
    let min_area = area(scene) * fraction;
    let ours = &scene.description.footprint;
    let theirs = &cover.description.footprint;
    if !ours.bounds.crosses_antimeridian() && !theirs.bounds.crosses_antimeridian() {
        let shared_box = ours.bounds.unwrapped().intersection(&theirs.bounds.unwrapped());
        if shared_box.is_none_or(|shared| shared.width() * shared.height() <= min_area) {
            return false;
        }
    }
    if ours.outline.intersection(&theirs.outline).unsigned_area() <= min_area * ROUNDING_ALLOWANCE {
        return false;
    }

    // Outlines can overlap where the data does not, as with two diagonal strips.
    let places = with_data(scene, grid_over(scene), context);
    let min_count = places.len() as f64 * fraction;
    with_data(cover, places, context).len() as f64 > min_count
}

/// Evenly spread places within a scene's outline.
pub fn grid_over(scene: &Revision) -> Vec<Place> {
    let Some(around) = scene.description.footprint.outline.bounding_rect() else { return Vec::new() };
    let place_of = |(column, row): (i64, i64)| {
        let [across, down] = [column, row].map(|step| (step as f64 + 0.5) / f64::from(SAMPLES_A_SIDE));
        [around.min().x + around.width() * across, around.max().y - around.height() * down]
    };
    let places = Rect::sized(SAMPLES_A_SIDE, SAMPLES_A_SIDE).cells(1, 1).map(place_of);
    places.filter(|place| outline_holds(scene, *place)).collect()
}

pub fn outline_holds(scene: &Revision, place: Place) -> bool {
    scene.description.footprint.outline.contains(&Point::from(place))
}

/// If the scene's file cannot say, its outline does.
pub fn with_data(scene: &Revision, mut places: Vec<Place>, context: &Context) -> Vec<Place> {
    places.retain(|place| outline_holds(scene, *place));
    let is_opaque = scene.recipe.band_mapping.is_opaque() && !scene.recipe.fill.removes_any();
    if places.is_empty() || is_opaque || has_gone(scene, context) {
        return places;
    }
    let scale = HeightScale::by_range(None);
    let Some(values) = values_at(scene, &places, 1, scale, context) else { return places };
    places.into_iter().zip(values).filter_map(|(place, value)| value.and(Some(place))).collect()
}

/// Whether two scenes differ on the ground of the first by more than one picture in two formats does. A scene whose
/// file has gone is like no other.
pub fn are_different_pictures(scene: &Revision, other: &Revision, context: &Context) -> bool {
    if has_gone(scene, context) || has_gone(other, context) {
        return true;
    }
    let (max_difference, min_fraction) = match scene.description.kind {
        Kind::Relief | Kind::Values => (MAX_SAME_HEIGHT_M, MIN_SAME_HEIGHTS),
        Kind::Photo | Kind::Topo => (MAX_SAME_COLOUR_LEVELS, MIN_SAME_COLOURS),
    };
    let mut places = grid_over(scene);
    places.retain(|place| outline_holds(other, *place));
    let scale = HeightScale::by_range(scene.description.measure.as_ref());
    // The cut will reject a file that cannot be read, and give the cause.
    let Some(ours) = values_at(scene, &places, WINDOW_PIXELS, scale, context) else { return false };
    let Some(theirs) = values_at(other, &places, WINDOW_PIXELS, scale, context) else { return false };

    let mut compared: u32 = 0;
    let mut same: u32 = 0;
    for (ours, theirs) in ours.into_iter().zip(theirs).filter_map(|(ours, theirs)| ours.zip(theirs)) {
        compared += 1;
        same += u32::from(ours.into_iter().zip(theirs).all(|(one, other)| (one - other).abs() <= max_difference));
    }
    f64::from(same) < min_fraction * f64::from(compared)
}

fn has_gone(scene: &Revision, context: &Context) -> bool {
    let has_file = |hash: &str| context.has_file(&scene.description, hash).unwrap_or(false);
    !scene.description.original.is_kept() && !scene.content_hash.as_deref().is_none_or(has_file)
}

/// Red, green and blue, or a height three times.
type Value = [f32; 3];

/// The mean of a square of pixels at each place, if all of it has data. `None` if the file cannot be read.
fn values_at(
    scene: &Revision,
    places: &[Place],
    side: u32,
    scale: HeightScale,
    context: &Context,
) -> Option<Vec<Option<Value>>> {
    let reader = SceneReader::for_recipe(&context.readers, &scene.description.source_to_draw(), &scene.recipe);
    let mut pixels = places.to_vec();
    scene.recipe.georeference.transform(context.grids()).ok()?.to_pixels(&mut pixels);

    let fill = scene.recipe.fill.removed().ok()?;
    let window_at = |pixel: [f64; 2]| {
        let [x, y] = pixel.map(|coordinate| coordinate.floor().clamp(-1.0, MAX_PIXEL_COORDINATE) as i64);
        Rect::new(x, y, side, side)
    };
    let windows: Vec<Rect> = pixels.into_iter().map(window_at).collect();
    reader.expect(&windows);
    let value_in = |window: Rect| {
        if fill.within(window).is_empty() {
            read_mean(&reader, scene.description.kind, scale, window).ok()
        } else {
            Some(None)
        }
    };
    windows.into_iter().map(value_in).collect()
}

fn read_mean(reader: &SceneReader, kind: Kind, scale: HeightScale, window: Rect) -> Result<Option<Value>, Rejection> {
    let values: Option<Vec<Value>> = if kind.holds_numbers() {
        reader.read::<Height>(window)?.pixels().iter().map(|height| Some([scale.apply(*height).number()?; 3])).collect()
    } else {
        let value_of = |colour: &Rgba| (!colour.is_empty()).then(|| [0, 1, 2].map(|band| f32::from(colour.0[band])));
        reader.read::<Rgba>(window)?.pixels().iter().map(value_of).collect()
    };
    let Some(values) = values else { return Ok(None) };
    Ok(Some([0, 1, 2].map(|band| values.iter().map(|value| value[band]).sum::<f32>() / values.len() as f32)))
}
