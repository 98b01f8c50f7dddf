//! One flight must never silently hide another, nor a surface model a terrain model.
//!
//! Two scenes clash only if they share more than half of the smaller one's ground. Their boxes are compared first, then
//! their outlines, and last a grid of their pixels.

use std::collections::{BTreeMap, HashSet};

use geo::{Area, BooleanOps, BoundingRect, Contains, Point};
use terra_grid::{Bounds, Kind, ThemeName};
use terra_raster::{Height, Pixel, Rect, Rgba};
use terra_warehouse::{SceneQuery, Snapshot};

use super::addition::Addition;
use crate::context::Context;
use crate::pixels::SceneReader;
use crate::plan::BoundsIndex;
use crate::report::{Error, Rejected, Rejection};
use crate::scene::{Description, LoadedScene, Revision};

const SAMPLES_A_SIDE: u32 = 24;
/// Scenes that overlap by exactly a half must not clash through rounding.
const ROUNDING_ALLOWANCE: f64 = 1.001;
/// Further out than any picture reaches, and small enough to convert to an integer.
const MAX_PIXEL_COORDINATE: f64 = 1e9;
const TERRAIN_WORDS: [&str; 4] = ["dtm", "terrain", "bare", "bareearth"];
const SURFACE_WORDS: [&str; 2] = ["dsm", "surface"];

/// Gives the additions that clash with nothing.
pub fn reject(
    additions: Vec<Addition>,
    base: Option<&Snapshot>,
    context: &Context,
    rejects: &mut Vec<Rejected>,
) -> Result<Vec<Addition>, Error> {
    let mut clashes = find(&additions, base, context)?;
    let mut kept = Vec::with_capacity(additions.len());
    for (place, addition) in additions.into_iter().enumerate() {
        match clashes.remove(&place) {
            Some(cause) => rejects.push(Rejected::new(addition.revision.path(), cause)),
            None => kept.push(addition),
        }
    }
    Ok(kept)
}

/// Each new scene that clashes with a stored one or with an earlier one of the load, by its place in `additions`.
pub fn find(
    additions: &[Addition],
    base: Option<&Snapshot>,
    context: &Context,
) -> Result<BTreeMap<usize, Rejection>, Error> {
    let mut at_risk: BTreeMap<&ThemeName, Vec<usize>> = BTreeMap::new();
    for (place, Addition { revision, replaces, .. }) in additions.iter().enumerate() {
        let Description { layer, kind, .. } = &*revision.description;
        if replaces.is_none() && (*kind == Kind::Relief || !layer.vintage.is_dated()) {
            at_risk.entry(&layer.theme).or_default().push(place);
        }
    }

    let mut clashes = BTreeMap::new();
    for (theme, places) in at_risk {
        let boxes = places.iter().map(|place| additions[*place].revision.description.footprint.bounds);
        let standing = standing_scenes(theme, boxes.reduce(|all, one| all.union(&one)), additions, base)?;
        let mut index = BoundsIndex::of(standing.iter().map(|scene| (scene, scene.description.footprint.bounds)));
        for place in places {
            let new = &additions[place].revision;
            let bounds = &new.description.footprint.bounds;
            let mut near: Vec<&Revision> = index.meeting(bounds).collect();
            near.sort_by_key(|other| other.path());

            if let Some(cause) = near.into_iter().find_map(|other| clash(new, other, context)) {
                clashes.insert(place, cause);
                continue;
            }
            index.insert(new, bounds);
        }
    }
    Ok(clashes)
}

/// The theme's scenes within some bounds, other than the new ones, as they will be after the load.
fn standing_scenes(
    theme: &ThemeName,
    bounds: Option<Bounds>,
    additions: &[Addition],
    base: Option<&Snapshot>,
) -> Result<Vec<Revision>, Error> {
    let Some(base) = base else { return Ok(Vec::new()) };
    let mut standing = Vec::new();
    let mut replaced = HashSet::new();
    let mut own_files = HashSet::new();
    let mut own_stamps = HashSet::new();
    for Addition { revision, replaces, .. } in additions {
        let layer = &revision.description.layer;
        if layer.theme != *theme {
            continue;
        }
        own_files.insert((revision.path(), revision.content_hash.as_deref(), layer));
        own_stamps.insert((revision.path(), revision.description.version.file_stamp, layer));
        if let Some(old) = replaces {
            replaced.insert(old.id);
            standing.push(revision.clone());
        }
    }

    let query = SceneQuery { themes: vec![theme.clone()], bounds, ..SceneQuery::default() };
    for stored in LoadedScene::matching(base, &query)? {
        // Another loader of the same files may have stored a scene since it was found to be new.
        // A shard has not read every file through, so it may know one only by its stamp.
        let Description { layer, version, .. } = &*stored.description;
        let is_own = own_files.contains(&(stored.path(), Some(&*stored.content_hash), layer))
            || own_stamps.contains(&(stored.path(), version.file_stamp, layer));
        if !replaced.contains(&stored.id) && !is_own {
            standing.push(stored.revision());
        }
    }
    Ok(standing)
}

fn clash(new: &Revision, other: &Revision, context: &Context) -> Option<Rejection> {
    let ours = &*new.description;
    let theirs = &*other.description;
    let are_unlike_models = ours.kind == Kind::Relief && is_surface_model(ours) != is_surface_model(theirs);
    let are_undated_flights =
        !ours.layer.vintage.is_dated() && ours.layer == theirs.layer && ours.scale == theirs.scale;
    if !(are_unlike_models || are_undated_flights) || !share_most_ground(new, other, context) {
        return None;
    }
    let other = other.path().to_owned();
    if are_unlike_models {
        Some(Rejection::SurfaceAndTerrain { other })
    } else {
        Some(Rejection::UndatedOverlap { other, kind: ours.kind })
    }
}

/// Going by the words of its name or, if those do not say, of its folder's.
pub fn is_surface_model(scene: &Description) -> bool {
    let names_surface = |name: &str| {
        let words: Vec<String> = name.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_lowercase).collect();
        let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        if has_any(&TERRAIN_WORDS) {
            Some(false)
        } else if has_any(&SURFACE_WORDS) {
            Some(true)
        } else {
            None
        }
    };
    let by_folder = || names_surface(scene.path().parent()?.file_name()?.to_str()?);
    names_surface(&scene.name).or_else(by_folder).unwrap_or(false)
}

fn share_most_ground(new: &Revision, other: &Revision, context: &Context) -> bool {
    let area = |scene: &Revision| scene.description.footprint.outline.unsigned_area();
    let (smaller, larger) = if area(new) <= area(other) { (new, other) } else { (other, new) };
    let half_area = area(smaller) / 2.0;
    let small = &smaller.description.footprint;
    let large = &larger.description.footprint;

    if !small.bounds.crosses_antimeridian() && !large.bounds.crosses_antimeridian() {
        let shared_box = small.bounds.unwrapped().intersection(&large.bounds.unwrapped());
        if shared_box.is_none_or(|shared| shared.width() * shared.height() <= half_area) {
            return false;
        }
    }
    small.outline.intersection(&large.outline).unsigned_area() > half_area * ROUNDING_ALLOWANCE
        && share_most_data(smaller, larger, context)
}

/// Outlines can overlap where the data does not, as with two diagonal strips.
fn share_most_data(smaller: &Revision, larger: &Revision, context: &Context) -> bool {
    let Some(around) = smaller.description.footprint.outline.bounding_rect() else { return false };
    let place_of = |(column, row): (i64, i64)| {
        let [across, down] = [column, row].map(|step| (step as f64 + 0.5) / f64::from(SAMPLES_A_SIDE));
        [around.min().x + around.width() * across, around.max().y - around.height() * down]
    };
    let places: Vec<[f64; 2]> = Rect::sized(SAMPLES_A_SIDE, SAMPLES_A_SIDE).cells(1, 1).map(place_of).collect();
    let in_smaller = places_with_data(smaller, places, context);
    let smaller_count = in_smaller.len();
    2 * places_with_data(larger, in_smaller, context).len() > smaller_count
}

/// If the scene's file cannot say, its outline does.
fn places_with_data(scene: &Revision, mut places: Vec<[f64; 2]>, context: &Context) -> Vec<[f64; 2]> {
    places.retain(|place| scene.description.footprint.outline.contains(&Point::from(*place)));
    let has_file = |hash: &str| context.has_file(&scene.description, hash).unwrap_or(false);
    if scene.recipe.band_mapping.is_opaque() || !scene.content_hash.as_deref().is_none_or(has_file) {
        return places;
    }
    read_places_with_data(scene, &places, context).unwrap_or(places)
}

fn read_places_with_data(scene: &Revision, places: &[[f64; 2]], context: &Context) -> Result<Vec<[f64; 2]>, Rejection> {
    let reader = SceneReader::for_recipe(&context.readers, &scene.description.source, &scene.recipe);
    let mut pixels = places.to_vec();
    scene.recipe.georeference.transform(context.grids())?.to_pixels(&mut pixels);

    let mut with_data = Vec::new();
    for (place, pixel) in places.iter().zip(pixels) {
        let [x, y] = pixel.map(|coordinate| coordinate.floor().clamp(-1.0, MAX_PIXEL_COORDINATE) as i64);
        let window = Rect::new(x, y, 1, 1);
        let is_empty = if scene.description.kind == Kind::Relief {
            reader.read::<Height>(window)?.get(0, 0).is_empty()
        } else {
            reader.read::<Rgba>(window)?.get(0, 0).is_empty()
        };
        if !is_empty {
            with_data.push(*place);
        }
    }
    Ok(with_data)
}
