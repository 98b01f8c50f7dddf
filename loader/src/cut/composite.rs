//! Draws the scenes of one native scale on one tile.
//!
//! Scenes are warped from the top of the stack down, each filling only the alpha that is still missing, until the tile
//! is full. If a stored scene's source has gone, the pixels that the tile holds for it **stand in**.

use std::sync::Arc;

use terra_grid::{Crs, Kind, TILE_PIXELS, TileKey, Transform};
use terra_raster::{Coverage, Height, Mask, Raster, Rect, Rgba, hillshade, warp};
use terra_tile::{StoredPixel, TileBuffer};
use terra_warehouse::Snapshot;

use super::scene::{CutScene, Role, ZoneScene};
use crate::context::Context;
use crate::pixels::PagePixel;
use crate::report::{Error, Rejection};
use crate::scene::collar::CollarPixel;

/// A pixel that scenes can be drawn in: colour or height.
trait CutPixel: PagePixel + StoredPixel + CollarPixel {
    /// How many pixels are drawn beyond each edge of the tile.
    const BORDER: u32;
    /// Any value that holds data and cannot be taken for fill.
    const GROUND: Self;
}

impl CutPixel for Rgba {
    const BORDER: u32 = 0;
    const GROUND: Self = Rgba::grey(128);
}

impl CutPixel for Height {
    /// Shading a pixel takes its neighbours.
    const BORDER: u32 = 1;
    const GROUND: Self = Height::of(100.0);
}

#[derive(Default)]
pub struct Composite {
    /// `None` if no scene has data in the tile.
    pub buffer: Option<TileBuffer>,
    /// A scene that the change adds or removes has a part in it.
    pub is_changed: bool,
    /// Added scenes that could not be read. They are left out.
    pub failures: Vec<(Arc<CutScene>, Rejection)>,
    /// Stored scenes for which stored pixels stood in.
    pub stand_ins: Vec<Arc<CutScene>>,
}

pub struct Compositor<'a> {
    pub context: &'a Context<'a>,
    /// Supplies the pixels that stand in.
    pub base: Option<&'a Snapshot>,
    pub kind: Kind,
    pub key: TileKey,
    /// The top one first.
    pub scenes: &'a [Arc<ZoneScene>],
}

impl Compositor<'_> {
    pub fn draw(&self) -> Result<Composite, Error> {
        let mut composite = Composite::default();
        let buffer = if self.kind == Kind::Relief {
            self.stack::<Height>(&mut composite)?.map(|heights| self.shade(&heights))
        } else {
            self.stack::<Rgba>(&mut composite)?.map(|picture| TileBuffer { picture, heights: None })
        };
        composite.buffer = buffer.filter(|buffer| buffer.picture.coverage() != Coverage::Empty);
        Ok(composite)
    }

    /// Heights are rounded as they will be stored before they are shaded, so stored ones give the same shade again.
    fn shade(&self, with_border: &Raster<Height>) -> TileBuffer {
        let with_border = with_border.map(Height::rounded);
        let border = i64::from(Height::BORDER);
        TileBuffer {
            picture: hillshade(&with_border, self.key.scale().metres_per_pixel() as f32),
            heights: Some(with_border.crop(Rect::new(border, border, TILE_PIXELS, TILE_PIXELS))),
        }
    }

    fn stack<P: CutPixel>(&self, composite: &mut Composite) -> Result<Option<Raster<P>>, Error> {
        let mut canvas: Option<Raster<P>> = None;
        for (place, scene) in self.scenes.iter().enumerate() {
            if !scene.role().is_drawn() {
                composite.is_changed |= self.was_drawn_here::<P>(scene)?;
                continue;
            }
            composite.is_changed |= scene.scene.force_rewrite;
            let Some(pixels) = self.pixels_of::<P>(place, composite)? else { continue };
            let mut coverage = pixels.coverage();
            if coverage == Coverage::Empty {
                continue;
            }
            composite.is_changed |= scene.role() == Role::Added;

            match &mut canvas {
                Some(canvas) => {
                    canvas.fill_from(&pixels);
                    coverage = canvas.coverage();
                }
                None => canvas = Some(pixels),
            }
            if coverage == Coverage::Full {
                return Ok(canvas);
            }
        }
        if let Some(canvas) = &mut canvas {
            canvas.threshold();
        }
        Ok(canvas)
    }

    /// Whether the stored tile may hold native pixels of a scene that is being removed.
    fn was_drawn_here<P: CutPixel>(&self, scene: &ZoneScene) -> Result<bool, Error> {
        if scene.role() == Role::Abandoned || scene.level() != self.key.scale().get() {
            return Ok(false);
        }
        Ok(self.silhouette::<P>(scene)?.coverage() != Coverage::Empty)
    }

    /// The scene at a place in the stack, from its source or else from the stored tile. `None` if it has failed.
    fn pixels_of<P: CutPixel>(&self, place: usize, composite: &mut Composite) -> Result<Option<Raster<P>>, Error> {
        let zone_scene = &self.scenes[place];
        let scene = &zone_scene.scene;
        if let Some(reader) = scene.reader(self.context) {
            match self.warp(zone_scene, |window| reader.read(window)) {
                Ok(pixels) => return Ok(Some(pixels)),
                Err(cause) if cause.stops_the_change() => return Err(Error::file(scene.description.path(), cause)),
                Err(cause) if scene.role == Role::Added => {
                    composite.failures.push((Arc::clone(scene), cause));
                    return Ok(None);
                }
                Err(_) => {}
            }
        }
        let pixels = self.stand_in(place)?;
        if pixels.coverage() != Coverage::Empty {
            composite.stand_ins.push(Arc::clone(scene));
        }
        Ok(Some(pixels))
    }

    /// One scene, less its collar and clip, with fractions of alpha along its edges.
    fn warp<P: CutPixel>(
        &self,
        scene: &ZoneScene,
        read: impl Fn(Rect) -> Result<Raster<P>, Rejection>,
    ) -> Result<Raster<P>, Rejection> {
        let recipe = &scene.scene.recipe;
        let picture = recipe.georeference.rect();
        let pixel_m = self.key.scale().metres_per_pixel();
        let area = self.key.extent().grown(f64::from(P::BORDER) * pixel_m);
        let side = TILE_PIXELS + 2 * P::BORDER;
        let zone_to_lon_lat = Transform::between(&self.key.zone().into(), &Crs::wgs84())?;
        let transform = recipe.georeference.transform(self.context.grids())?;

        let tile_to_scene = |points: &mut [[f64; 2]]| {
            for point in points.iter_mut() {
                let [column, row] = *point;
                *point = [area.min_x + column * pixel_m, area.max_y - row * pixel_m];
            }
            zone_to_lon_lat.apply(points);
            transform.to_pixels(points);
        };
        let read_without_collar = |window: Rect| {
            let mut pixels = read(window)?;
            recipe.collar.remove(&mut pixels, window, picture);
            Ok::<_, Rejection>(pixels)
        };
        let mut pixels = warp(side, side, picture, tile_to_scene, read_without_collar)?;

        if let Some(clip) = &scene.clip {
            let zone_to_tile = |[x, y]: [f64; 2]| [(x - area.min_x) / pixel_m, (area.max_y - y) / pixel_m];
            clip.apply(&mut pixels, zone_to_tile);
        }
        Ok(pixels)
    }

    /// Where a scene would be drawn if it had no transparent pixels. This needs only its recipe.
    fn silhouette<P: CutPixel>(&self, scene: &ZoneScene) -> Result<Raster<P>, Error> {
        let picture = scene.scene.recipe.georeference.rect();
        let read_ground = |window: Rect| {
            Ok(Raster::from_fn(window.width, window.height, |column, row| {
                let is_inside = (0..picture.right()).contains(&(window.x + i64::from(column)))
                    && (0..picture.bottom()).contains(&(window.y + i64::from(row)));
                if is_inside { P::GROUND } else { P::zeroed() }
            }))
        };
        self.warp(scene, read_ground).map_err(|cause| Error::file(scene.scene.description.path(), cause))
    }

    /// The stored pixels within a scene whose source has gone, less those that may be a removed scene's.
    fn stand_in<P: CutPixel>(&self, place: usize) -> Result<Raster<P>, Error> {
        let gone = &self.scenes[place];
        let mut pixels = self.stored_native_pixels::<P>(gone)?;
        pixels.keep(&self.silhouette::<P>(gone)?.mask());

        for (other_place, other) in self.scenes.iter().enumerate() {
            let was_above = other_place < place;
            let may_have_shown = match other.role() {
                Role::Withdrawn => was_above || !gone.scene.recipe.band_mapping.is_opaque(),
                Role::Replaced => was_above,
                Role::Added | Role::Kept | Role::Abandoned => false,
            };
            if may_have_shown {
                pixels.keep(&self.mask_outside::<P>(other)?);
            }
        }
        Ok(pixels)
    }

    fn mask_outside<P: CutPixel>(&self, scene: &ZoneScene) -> Result<Mask, Error> {
        let invert = |pixel: P| if pixel.thresholded().is_empty() { P::GROUND } else { P::zeroed() };
        Ok(self.silhouette::<P>(scene)?.map(invert).mask())
    }

    /// What scenes of this scale have in the stored tile, and in its neighbours as far as the border reaches.
    fn stored_native_pixels<P: CutPixel>(&self, scene: &ZoneScene) -> Result<Raster<P>, Error> {
        let side = TILE_PIXELS + 2 * P::BORDER;
        let mut pixels = Raster::empty(side, side);
        let Some(base) = self.base else { return Ok(pixels) };

        let border = i64::from(P::BORDER);
        let tile_pixels = i64::from(TILE_PIXELS);
        for (east, south) in Rect::new(-border, -border, side, side).cells(TILE_PIXELS, TILE_PIXELS) {
            if let Some(key) = self.key.neighbour(east, -south)
                && let Some(tile) = base.tile(&scene.scene.description.layer, key)?
                && let Some(native) = terra_tile::decode_native::<P>(&tile)?
            {
                pixels.paste(&native, east * tile_pixels + border, south * tile_pixels + border);
            }
        }
        Ok(pixels)
    }
}
