//! One flight must never silently hide another, nor a surface model a terrain model.

use std::collections::{BTreeMap, HashSet};

use geo::{Area, BooleanOps, BoundingRect, Contains, MultiPolygon, Point};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use terra_grid::{Bounds, Kind, ThemeName};
use terra_raster::{Height, Pixel, Rect, Rgba};
use terra_warehouse::{Scene, SceneQuery};

use super::{Addition, Plan, Setting};
use crate::recipe::{Record, Tone};
use crate::source::Source;
use crate::{Error, Fault};

const POINTS_A_SIDE: u32 = 24;

/// Rejects each new scene that would hide, or be hidden by, a stored one or an earlier one of this load.
pub fn reject(setting: &Setting, plan: &mut Plan) -> Result<(), Error> {
    let stored_as = |addition: &Addition| addition.replaces.as_ref().unwrap_or(&addition.surveyed.scene).id;
    let replaced: HashSet<_> = plan.added.iter().map(stored_as).collect();
    let mut themes: BTreeMap<&ThemeName, Vec<usize>> = BTreeMap::new();
    for (index, addition) in plan.added.iter().enumerate() {
        let (scene, kind) = (&addition.surveyed.scene, addition.surveyed.kind);
        if (kind == Kind::Relief || !scene.layer.vintage.is_dated()) && addition.replaces.is_none() {
            themes.entry(&scene.layer.theme).or_default().push(index);
        }
    }
    let mut faults = BTreeMap::new();
    for (theme, new) in themes {
        let kind = plan.added[new[0]].surveyed.kind;
        let bounds = new.iter().map(|index| plan.added[*index].surveyed.scene.bounds).reduce(|a, b| a.union(&b));
        let query = SceneQuery { themes: vec![theme.clone()], bounds, ..SceneQuery::default() };
        let stored = setting.base.map(|base| base.scenes(&query)).transpose()?.unwrap_or_default();
        let successors =
            plan.added.iter().filter(|addition| addition.replaces.is_some()).map(|addition| &addition.surveyed.scene);
        let standing = stored
            .iter()
            .filter(|scene| !replaced.contains(&scene.id))
            .chain(successors.filter(|scene| scene.layer.theme == *theme));
        let mut index = RTree::bulk_load(standing.flat_map(boxes).collect());
        for place in new {
            let scene = &plan.added[place].surveyed.scene;
            let near = scene.bounds.parts().flat_map(|part| index.locate_in_envelope_intersecting(&envelope(&part)));
            let mut near: Vec<&Scene> = near.map(|found| found.data).collect();
            near.sort_by_key(|other| &other.path);
            match near.into_iter().find_map(|other| clash(scene, other, kind, setting)) {
                Some(fault) => _ = faults.insert(place, fault),
                None => boxes(scene).for_each(|part| index.insert(part)),
            }
        }
    }
    for (place, addition) in std::mem::take(&mut plan.added).into_iter().enumerate() {
        match faults.remove(&place) {
            Some(fault) => plan.rejects.push((addition.surveyed.scene.path, fault)),
            None => plan.added.push(addition),
        }
    }
    Ok(())
}

fn envelope(part: &Bounds) -> AABB<[f64; 2]> {
    AABB::from_corners([part.west, part.south], [part.east, part.north])
}

fn boxes(scene: &Scene) -> impl Iterator<Item = GeomWithData<Rectangle<[f64; 2]>, &Scene>> {
    scene.bounds.parts().map(move |part| GeomWithData::new(Rectangle::from_aabb(envelope(&part)), scene))
}

fn clash(new: &Scene, old: &Scene, kind: Kind, setting: &Setting) -> Option<Fault> {
    let are_models = kind == Kind::Relief && is_surface(new) != is_surface(old);
    let are_flights = !new.layer.vintage.is_dated() && new.layer == old.layer && new.scale == old.scale;
    if !(are_models || are_flights) {
        return None;
    }
    let smaller = if new.footprint.unsigned_area() < old.footprint.unsigned_area() { new } else { old };
    let half = smaller.footprint.unsigned_area() / 2.0;
    let boxed = new.bounds.unwrapped().intersection(&old.bounds.unwrapped()).map(|both| both.width() * both.height());
    let crosses = [new, old].iter().any(|scene| scene.bounds.west > scene.bounds.east);
    if !crosses && boxed.is_none_or(|area| area <= half)
        || new.footprint.intersection(&old.footprint).unsigned_area() <= half * 1.001
        || !data_overlaps([new, old], &smaller.footprint, setting)
    {
        return None;
    }
    let other = old.path.display();
    Some(Fault::Clash(match (are_models, kind) {
        (true, _) => {
            format!("it and {other} are a surface and a terrain model of one place; give each its own --theme")
        }
        (_, Kind::Relief) => format!(
            "it and {other} are undated and cover the same ground, so one would hide the other; date them with --vintage, \
             or if one is a surface model and one a terrain model, give each its own --theme"
        ),
        _ => format!(
            "it and {other} are undated and cover the same ground, so one would hide the other; date them with --vintage"
        ),
    }))
}

/// Going by the words of its name and its folder's.
fn is_surface(scene: &Scene) -> bool {
    let says = |name: &str| {
        let words: Vec<String> = name.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_lowercase).collect();
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        if has(&["dtm", "terrain", "bare", "bareearth"]) {
            Some(false)
        } else {
            has(&["dsm", "surface"]).then_some(true)
        }
    };
    says(&scene.name).or_else(|| says(scene.path.parent()?.file_name()?.to_str()?)).unwrap_or(false)
}

/// Outlines can overlap where the data does not, as with two diagonal strips. Samples the smaller outline to see.
fn data_overlaps(scenes: [&Scene; 2], area: &MultiPolygon, setting: &Setting) -> bool {
    let Some(around) = area.bounding_rect() else { return false };
    let at = |(column, row): (i64, i64)| {
        let [across, down] = [column, row].map(|step| (step as f64 + 0.5) / f64::from(POINTS_A_SIDE));
        [around.min().x + around.width() * across, around.max().y - around.height() * down]
    };
    let points: Vec<[f64; 2]> = Rect::sized(POINTS_A_SIDE, POINTS_A_SIDE).cells(1, 1).map(at).collect();
    let [first, second] = scenes.map(|scene| {
        let sampled = has_data(scene, &points, setting);
        let inside = points.iter().map(|point| scene.footprint.contains(&Point::from(*point)));
        inside
            .enumerate()
            .map(|(index, inside)| inside && sampled.as_ref().is_none_or(|has| has[index]))
            .collect::<Vec<bool>>()
    });
    let count = |has: &[bool]| has.iter().filter(|has| **has).count();
    let both = first.iter().zip(&second).filter(|(a, b)| **a && **b).count();
    let own = if scenes[0].footprint == *area { &first } else { &second };
    2 * both > count(own)
}

/// `None` if the scene has no transparent pixels, or its file cannot say.
fn has_data(scene: &Scene, points: &[[f64; 2]], setting: &Setting) -> Option<Vec<bool>> {
    let recipe =
        Record::of(scene).ok().filter(|record| !record.recipe.look.is_solid() && record.is_available(scene))?.recipe;
    let (source, mut pixels) =
        (Source::new(setting.pages, &scene.path, &recipe.look, scene.width, scene.height), points.to_vec());
    recipe.position.locator().ok()?.to_pixels(&mut pixels);
    let has = |[x, y]: [f64; 2]| {
        let pixel = Rect::new(x.floor().clamp(-1.0, 1e9) as i64, y.floor().clamp(-1.0, 1e9) as i64, 1, 1);
        Some(!match recipe.look.tone {
            Tone::Heights { .. } => source.read::<Height>(pixel).ok()?.get(0, 0).is_empty(),
            _ => source.read::<Rgba>(pixel).ok()?.get(0, 0).is_empty(),
        })
    };
    pixels.into_iter().map(has).collect()
}
