//! The scenes of one layer as they will be after a load, and what each has at a given place.
//!
//! Stored scenes are fetched only as they are needed.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use terra_grid::{Bounds, Layer};
use terra_raster::{Height, Rect, Rgba};
use terra_warehouse::{SceneId, SceneQuery, Snapshot};

use crate::context::Context;
use crate::pixels::SceneReader;
use crate::plan::{BoundsIndex, Edit};
use crate::report::{Error, Rejection};
use crate::scene::collar::CollarPixel;
use crate::scene::{HeightScale, LoadedScene, Region, Revision};

/// A scene's number in the survey, and a pixel of its picture.
#[derive(Clone, Copy)]
pub struct Spot {
    pub scene: usize,
    pub pixel: [i32; 2],
}

pub enum Origin {
    /// The edit at this place in the plan.
    Edit(usize),
    Stored(LoadedScene),
}

pub struct Member {
    pub revision: Revision,
    pub origin: Origin,
    /// The stored scene, if its file has not been inspected for this change and so may have gone.
    uninspected: Option<LoadedScene>,
    /// `None` until it is needed, unless inspecting the scene has left one.
    reader: Option<Arc<SceneReader>>,
    shapes: Option<Rc<Shapes>>,
}

/// A scene's recipe, unpacked.
pub struct Shapes {
    /// In the order of the recipe's blank areas.
    pub areas: Vec<Region>,
    /// Its collar, and the areas that are beyond doubt.
    pub sure_fill: Region,
}

pub struct Survey<'a> {
    layer: Layer,
    base: Option<&'a Snapshot>,
    context: &'a Context<'a>,
    pub scenes: Vec<Member>,
    index: BoundsIndex<usize>,
    /// Each stored scene that has been met, with its number unless the load takes it out of the layer.
    stored: HashMap<SceneId, Option<usize>>,
}

impl<'a> Survey<'a> {
    pub fn new(layer: &Layer, edits: &[Edit], base: Option<&'a Snapshot>, context: &'a Context<'a>) -> Self {
        let mut scenes = Vec::new();
        let mut stored = HashMap::new();
        for (place, edit) in edits.iter().enumerate() {
            let revision = edit.revision().filter(|new| new.description.layer == *layer);
            stored.extend(edit.old().map(|old| (old.id, revision.map(|_| scenes.len()))));
            let Some(revision) = revision else { continue };
            let reader = match edit {
                Edit::Add { decoded, .. } | Edit::Revise { decoded, .. } => decoded.reader.clone(),
                Edit::Carry { .. } | Edit::Relabel { .. } | Edit::Remove { .. } => None,
            };
            let uninspected = edit.old().filter(|_| matches!(edit, Edit::Carry { .. } | Edit::Relabel { .. })).cloned();
            scenes.push(Member {
                revision: revision.clone(),
                origin: Origin::Edit(place),
                uninspected,
                reader,
                shapes: None,
            });
        }
        let index = BoundsIndex::of(scenes.iter().map(|scene| scene.revision.description.footprint.bounds).enumerate());
        Self { layer: layer.clone(), base, context, scenes, index, stored }
    }

    /// Gives its number, unless the load takes it out of the layer.
    pub fn add_stored(&mut self, scene: LoadedScene) -> Option<usize> {
        *self.stored.entry(scene.id).or_insert_with(|| {
            let number = self.scenes.len();
            self.index.insert(number, &scene.description.footprint.bounds);
            let revision = scene.revision();
            let uninspected = Some(scene.clone());
            self.scenes.push(Member {
                revision,
                origin: Origin::Stored(scene),
                uninspected,
                reader: None,
                shapes: None,
            });
            Some(number)
        })
    }

    pub fn shapes(&mut self, scene: usize) -> Result<Rc<Shapes>, Error> {
        let Member { revision, shapes, .. } = &mut self.scenes[scene];
        if let Some(shapes) = shapes {
            return Ok(Rc::clone(shapes));
        }
        let recipe = &revision.recipe;
        let unpack = || {
            let areas = recipe.fill.0.iter().map(|area| area.pixels.unpack()).collect::<Result<_, Rejection>>()?;
            let sure_fill = recipe.fill.beyond_doubt()?.union(&recipe.collar.pixels(recipe.georeference.rect()));
            Ok(Shapes { areas, sure_fill })
        };
        let unpacked = unpack().map_err(|cause: Rejection| Error::file(revision.path(), cause))?;
        Ok(Rc::clone(shapes.insert(Rc::new(unpacked))))
    }

    /// For each of some pixels of one scene, in its picture or beyond it, the same place in each other picture that has
    /// it.
    pub fn elsewhere(&mut self, scene: usize, pixels: &[[i32; 2]]) -> Result<Vec<Vec<Spot>>, Error> {
        let mut spots = vec![Vec::new(); pixels.len()];
        for other in self.near(scene)? {
            let theirs = &self.scenes[other].revision;
            let Rect { width, height, .. } = theirs.recipe.georeference.rect();
            let places = self.carry(pixels, &self.scenes[scene].revision, theirs);
            for (spots, [x, y]) in spots.iter_mut().zip(places.map_err(|cause| Error::file(theirs.path(), cause))?) {
                if (0.0..f64::from(width)).contains(&x) && (0.0..f64::from(height)).contains(&y) {
                    spots.push(Spot { scene: other, pixel: [x as i32, y as i32] });
                }
            }
        }
        Ok(spots)
    }

    /// From the centres of one scene's pixels to places in another's.
    fn carry(&self, pixels: &[[i32; 2]], from: &Revision, to: &Revision) -> Result<Vec<[f64; 2]>, Rejection> {
        let from = &from.recipe.georeference;
        let to = &to.recipe.georeference;
        let mut points: Vec<[f64; 2]> = pixels.iter().map(|pixel| pixel.map(|at| f64::from(at) + 0.5)).collect();
        if from.to_wgs84 == to.to_wgs84 && from.shift.is_sideways_like(to.shift) && from.full_turn.is_none() {
            return Ok(points.into_iter().map(|at| to.pixel_at(from.coordinates_of(at))).collect());
        }
        from.transform(self.context.grids())?.to_lon_lat(&mut points);
        to.transform(self.context.grids())?.to_pixels(&mut points);
        Ok(points)
    }

    /// The other scenes whose pictures may meet this one's. Their footprints, less fill, may be as far off as it is
    /// wide.
    fn near(&mut self, scene: usize) -> Result<Vec<usize>, Error> {
        let own = self.scenes[scene].revision.description.footprint.bounds.unwrapped();
        let reach = Bounds::wrapping(&own.grown(own.width().min(own.height())));
        if let Some(base) = self.base.filter(|base| !base.zones(&self.layer).is_empty()) {
            for stored in base.scenes(&SceneQuery::in_layer(&self.layer, Some(reach)))? {
                if !self.stored.contains_key(&stored.id) {
                    self.add_stored(LoadedScene::read(base, stored)?);
                }
            }
        }
        let others = self.index.meeting(&reach).filter(|other| *other != scene);
        let by_path: BTreeMap<_, _> =
            others.map(|other| ((self.scenes[other].revision.path(), other), other)).collect();
        Ok(by_path.into_values().collect())
    }

    /// Whether the scene's file is there to be read.
    pub fn has_source(&self, scene: usize) -> Result<bool, Error> {
        let Some(stored) = &self.scenes[scene].uninspected else { return Ok(true) };
        Ok(self.context.can_draw(&stored.description, &stored.recipe, &stored.content_hash)?)
    }

    /// Empty if the scene's file has gone, or is damaged. Zero height is black, and any other is grey.
    pub fn colour_at(&mut self, Spot { scene, pixel: [x, y] }: Spot) -> Result<Rgba, Error> {
        if self.scenes[scene].reader.is_none() && !self.has_source(scene)? {
            return Ok(Rgba::EMPTY);
        }
        let Member { revision, reader, .. } = &mut self.scenes[scene];
        let open =
            || SceneReader::for_recipe(&self.context.readers, &revision.description.source_to_draw(), &revision.recipe);
        let reader = reader.get_or_insert_with(|| Arc::new(open()));
        let window = Rect::new(x.into(), y.into(), 1, 1);
        let colour = if revision.description.kind.holds_numbers() {
            let scale = HeightScale::by_magnitude(revision.description.measure.as_ref());
            reader.read::<Height>(window).map(|heights| scale.apply(heights.get(0, 0)).collar_colour())
        } else {
            reader.read::<Rgba>(window).map(|colours| colours.get(0, 0))
        };
        match colour {
            Err(cause) if cause.stops_the_change() => Err(Error::file(revision.path(), cause)),
            colour => Ok(colour.unwrap_or_default()),
        }
    }
}
