//! Stored imagery as a member sees it: the layer that it is to match, or its own tiles if its source has gone.

use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;

use terra_adjust::balance::{Reducer, Reduction};
use terra_grid::{Crs, Extent, Kind, Layer, Transform};
use terra_mosaic::{Renderer, SceneCutter, SceneTiles, Selection, View};
use terra_raster::{Picture, warp};
use terra_warehouse::Snapshot;

use super::member::{Member, Placement};
use crate::report::Error;
use crate::selector::Selector;

/// Only broad trends are matched, so the reference under a scene is drawn no larger than this.
const MAX_SIDE_PIXELS: f64 = 256.0;
/// For the tiles of one scene by itself.
const CACHE_BYTES: u64 = 32 << 20;

pub struct Reference {
    pub name: String,
    /// The top one first.
    selections: Vec<Selection>,
}

/// Stored imagery round a member, in its zone.
pub struct Backdrop {
    pub picture: Picture,
    view: View,
    from_wgs84: Rc<Transform>,
}

impl Reference {
    /// Reads `THEME`, `THEME@VINTAGE` or `THEME@ID`. It leaves out the layers that are being balanced.
    pub fn named(name: &str, balanced: &[Layer], base: &Snapshot, cutter: Box<dyn SceneCutter>) -> Result<Self, Error> {
        let unknown = || Error::NoSuchReference(name.to_owned());
        let mut selections = match Selector::by_name(name, base)? {
            Some(Selector::Layers(layers)) => layers.iter().rev().map(selection_of).collect(),
            Some(Selector::Scene(id)) => {
                let theme = base.scene(id)?.ok_or_else(unknown)?.layer.theme;
                Vec::from_iter(Selection::of_scene(&theme, id, base, &Arc::new(SceneTiles::new(cutter, CACHE_BYTES)))?)
            }
            Some(Selector::Path(_)) | None => return Err(unknown()),
        };
        let theme = &selections.first().ok_or_else(unknown)?.find(base)?.theme;
        if theme.kind != Kind::Photo {
            return Err(Error::NotPhotos { theme: theme.name.clone(), kind: theme.kind });
        }
        let is_balanced = |selection: &Selection| {
            balanced.iter().any(|layer| layer.theme == selection.theme && Some(layer.vintage) == selection.vintage)
        };
        selections.retain(|selection| !is_balanced(selection));
        if selections.is_empty() {
            return Err(Error::MatchesItself(name.to_owned()));
        }
        Ok(Self { name: name.to_owned(), selections })
    }

    /// In pixels that are no finer than its own. `None` if it has nothing near.
    pub fn under(&self, member: &Member, base: &Snapshot) -> Result<Option<Backdrop>, Error> {
        let bounds = member.description().footprint.bounds;
        let mut scales = Vec::new();
        for selection in &self.selections {
            let zones = selection.vintages_in(selection.find(base)?).iter().flat_map(|vintage| &vintage.zones);
            scales.extend(zones.filter(|zone| zone.bounds.intersects(&bounds)).flat_map(|zone| &zone.native_scales));
        }
        let Some(finest_m) = scales.into_iter().min().map(|scale: &terra_grid::Scale| scale.metres_per_pixel()) else {
            return Ok(None);
        };
        let [width, height] = member.size();
        let pixel_m = member.pixel_m() * (width.max(height) / MAX_SIDE_PIXELS).max(1.0);
        Backdrop::draw(&self.selections, member, pixel_m.max(finest_m), base)
    }
}

fn selection_of(layer: &Layer) -> Selection {
    Selection::during(layer.theme.clone(), layer.vintage)
}

impl Backdrop {
    /// `None` for a member that lies beyond UTM.
    fn draw(selections: &[Selection], member: &Member, pixel_m: f64, base: &Snapshot) -> Result<Option<Self>, Error> {
        let description = member.description();
        let Some(&zone) = description.footprint.zones.first() else { return Ok(None) };
        let Some(around) = description.footprint.extent_in(zone, description.resolution_m)? else { return Ok(None) };
        let [width, height] = [around.width(), around.height()].map(|metres| (metres / pixel_m).ceil());
        let extent = Extent { max_x: around.min_x + width * pixel_m, min_y: around.max_y - height * pixel_m, ..around };
        let view = View::new(zone.into(), extent, width as u32, height as u32)?;

        let renderer = Renderer::new(0);
        let mut picture = Picture::empty(view.width, view.height);
        for selection in selections {
            picture.fill_from(&renderer.picture(base, selection, &view)?);
        }
        Ok(Some(Self { picture, view, from_wgs84: Transform::between(&Crs::wgs84(), &zone.into())? }))
    }

    /// From a member's overview to its own pixels.
    pub fn locate(&self, member: &Placement, points: &mut [[f64; 2]]) {
        member.to_lon_lat(points);
        self.from_wgs84.apply(points);
        let [pixel_m, _] = self.view.pixel();
        for [x, y] in points {
            *x = (*x - self.view.extent.min_x) / pixel_m;
            *y = (self.view.extent.max_y - *y) / pixel_m;
        }
    }
}

/// What the stored tiles of a member's layer show within its picture.
pub fn from_tiles(member: &Member, placement: &Placement, base: &Snapshot) -> Result<Reduction, Error> {
    let rect = member.rect();
    let mut reducer = Reducer::new(rect, 0);
    if let Some(stored) = Backdrop::draw(&[selection_of(&member.description().layer)], member, member.pixel_m(), base)?
    {
        let read = |window| Ok::<_, Infallible>(stored.picture.crop(window));
        let locate = |points: &mut [[f64; 2]]| stored.locate(placement, points);
        let Ok(mut overview) = warp(rect.width, rect.height, stored.picture.rect(), locate, read);
        overview.threshold();
        reducer.add(overview, rect);
    }
    Ok(reducer.finish())
}
