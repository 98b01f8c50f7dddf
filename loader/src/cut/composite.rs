//! Draws the scenes of one native scale on one tile.
//!
//! Scenes are warped from the top of the stack down, each filling only the alpha that is still missing, until the tile
//! is full. If a stored scene's source has gone, the pixels that the tile holds for it **stand in**: see
//! `stand_in.rs`. Frames have no one order, and share out their ground: see `frames.rs`. Balanced scenes meet along seams:
//! see `seams.rs`.

use std::sync::Arc;

use terra_grid::{Crs, Kind, TILE_PIXELS, TileKey, Transform};
use terra_raster::{Coverage, Height, Picture, Pixel, Raster, Rect, Rgba, Value, hillshade, warp};
use terra_tile::{Numbers, Salvage, StoredPixel, TileBuffer};
use terra_warehouse::Snapshot;

use super::scene::{CutScene, Role, ZoneScene};
use super::stand_in::{StandIn, mask_where};
use crate::context::Context;
use crate::pixels::PagePixel;
use crate::report::{Error, Rejection};
use crate::scene::collar::CollarPixel;
use crate::scene::{Recipe, Region};

/// Any colour that cannot be taken for fill.
const GROUND: Rgba = Rgba::grey(128);

/// A pixel that scenes can be drawn in: colour or height.
pub trait CutPixel: PagePixel + StoredPixel + CollarPixel {
    /// How many pixels are drawn beyond each edge of the tile.
    const BORDER: u32;

    /// For a pixel that is full or empty.
    fn raised(self, metres: f64) -> Self;

    /// `None` unless these pixels are colours.
    fn as_colours(pixels: &mut Raster<Self>) -> Option<&mut Picture>;
}

impl CutPixel for Rgba {
    const BORDER: u32 = 0;

    fn raised(self, _: f64) -> Self {
        self
    }

    fn as_colours(pixels: &mut Picture) -> Option<&mut Picture> {
        Some(pixels)
    }
}

impl CutPixel for Height {
    /// Shading a pixel takes its neighbours.
    const BORDER: u32 = 1;

    fn raised(self, metres: f64) -> Self {
        self.number().map_or(self, |height_m| Self::of((f64::from(height_m) + metres) as f32))
    }

    fn as_colours(_: &mut Raster<Self>) -> Option<&mut Picture> {
        None
    }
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
    /// Those pixels, for the tile to keep.
    pub salvage: Option<Salvage>,
    /// Each has data where a scene whose source has gone should show, and its pixels are not known.
    pub holes: Vec<(Arc<CutScene>, Picture)>,
    /// The places in the stack of the scenes that go, and that nothing hides.
    leaving: Vec<usize>,
}

impl Composite {
    pub(super) fn add_failure(&mut self, scene: &ZoneScene, cause: Rejection) {
        self.failures.push((Arc::clone(&scene.scene), cause));
    }
}

/// What has been drawn so far, with the compositor's border.
pub(super) struct Canvas<P> {
    pub pixels: Option<Raster<P>>,
    /// Those of them that stood in.
    salvage: Option<Raster<P>>,
}

impl<P: CutPixel> Canvas<P> {
    pub fn is_full(&self) -> bool {
        self.pixels.as_ref().is_some_and(|pixels| pixels.coverage() == Coverage::Full)
    }

    /// Under all that is there.
    pub fn lay(&mut self, scene: &ZoneScene, pixels: Raster<P>, composite: &mut Composite) {
        if pixels.coverage() != Coverage::Empty {
            composite.is_changed |= scene.role().is_new_here();
            lay_under(&mut self.pixels, pixels);
        }
    }

    /// Likewise, for a scene whose source has gone.
    pub fn lay_stand_in(&mut self, scene: &ZoneScene, mut stand_in: StandIn<P>, composite: &mut Composite) {
        if let Some(above) = &self.pixels {
            stand_in.pixels.keep(&mask_where(above, |pixel| !pixel.is_full()));
            stand_in.holes.keep(&mask_where(above, |pixel| pixel.thresholded().is_empty()));
        }
        self.note_stand_in(scene, &stand_in, composite);
        self.lay(scene, stand_in.pixels, composite);
    }

    /// For what shows of a scene whose source has gone.
    pub fn note_stand_in(&mut self, scene: &ZoneScene, stand_in: &StandIn<P>, composite: &mut Composite) {
        if stand_in.pixels.coverage() != Coverage::Empty {
            composite.stand_ins.push(Arc::clone(&scene.scene));
        }
        let holes = without_border(&stand_in.holes, P::BORDER);
        if holes.coverage() != Coverage::Empty {
            composite.holes.push((Arc::clone(&scene.scene), holes));
        }
        lay_under(&mut self.salvage, stand_in.pixels.clone());
    }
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
        let buffer = match self.kind {
            Kind::Relief => self.stack::<Height>(&mut composite)?.map(|heights| self.shade(&heights)),
            Kind::Values => {
                let with_border = self.stack::<Value>(&mut composite)?;
                with_border.map(|values| TileBuffer::of_values(&without_border(&values, Value::BORDER)))
            }
            Kind::Photo | Kind::Topo => {
                self.stack::<Rgba>(&mut composite)?.map(|picture| TileBuffer { picture, numbers: None })
            }
        };
        composite.buffer = buffer.filter(|buffer| buffer.picture.coverage() != Coverage::Empty);
        Ok(composite)
    }

    /// Heights are rounded as they will be stored before they are shaded, so stored ones give the same shade again.
    fn shade(&self, with_border: &Raster<Height>) -> TileBuffer {
        let with_border = with_border.map(Height::rounded);
        TileBuffer {
            picture: hillshade(&with_border, self.key.scale().metres_per_pixel() as f32),
            numbers: Some(Numbers::of_heights(&without_border(&with_border, Height::BORDER))),
        }
    }

    fn stack<P: CutPixel>(&self, composite: &mut Composite) -> Result<Option<Raster<P>>, Error> {
        let mut canvas = Canvas { pixels: None, salvage: None };
        let mut coverage = Coverage::Empty;
        let share_ground = |upper: &Arc<ZoneScene>, lower: &Arc<ZoneScene>| {
            (upper.centre.is_some() || upper.scene.recipe.balance.is_some())
                && upper.standing().tier() == lower.standing().tier()
        };
        let mut place = 0;
        for equals in self.scenes.chunk_by(share_ground) {
            if equals[0].scene.recipe.balance.is_some() {
                self.draw_along_seams(place..place + equals.len(), &mut canvas, composite)?;
            } else if equals[0].centre.is_some() {
                self.draw_frames(place..place + equals.len(), &mut canvas, composite)?;
            } else {
                self.draw_scene(place, &mut canvas, composite)?;
            }
            place += equals.len();
            coverage = canvas.pixels.as_ref().map_or(Coverage::Empty, Raster::coverage);
            if coverage == Coverage::Full {
                break;
            }
        }

        // Only now, since it costs a warp, and whatever replaces a scene has mostly changed the tile already.
        for place in std::mem::take(&mut composite.leaving) {
            composite.is_changed = composite.is_changed || self.was_drawn_here(&self.scenes[place], P::BORDER)?;
        }
        if let Some(salvage) = canvas.salvage.filter(|salvage| salvage.coverage() != Coverage::Empty) {
            composite.salvage = Some(P::to_salvage(without_border(&salvage, P::BORDER)));
        }
        if let Some(pixels) = &mut canvas.pixels
            && coverage != Coverage::Full
        {
            pixels.threshold();
        }
        Ok(canvas.pixels)
    }

    /// Lays the scene at a place in the stack under those above it.
    fn draw_scene<P: CutPixel>(
        &self,
        place: usize,
        canvas: &mut Canvas<P>,
        composite: &mut Composite,
    ) -> Result<(), Error> {
        let scene = &self.scenes[place];
        if !self.takes_part(place, composite) {
            return Ok(());
        }
        match self.read::<P>(scene, P::BORDER)? {
            Reading::Pixels(pixels) => canvas.lay(scene, pixels, composite),
            Reading::Failed(cause) => composite.add_failure(scene, cause),
            Reading::Gone => canvas.lay_stand_in(scene, self.stand_in::<P>(place)?, composite),
        }
        Ok(())
    }

    /// Whether the scene at a place is to be drawn. Notes if the tile may have to be written for it, whatever it shows.
    pub(super) fn takes_part(&self, place: usize, composite: &mut Composite) -> bool {
        let scene = &self.scenes[place];
        let is_drawn = scene.role().is_drawn();
        if is_drawn {
            composite.is_changed |= scene.scene.force_rewrite;
        } else {
            composite.leaving.push(place);
        }
        is_drawn
    }

    /// Whether the stored tile may hold native pixels of a scene that is being removed.
    fn was_drawn_here(&self, scene: &ZoneScene, border: u32) -> Result<bool, Error> {
        if scene.role() == Role::Abandoned || scene.level() != self.key.scale().get() {
            return Ok(false);
        }
        Ok(self.silhouette(scene, border)?.coverage() != Coverage::Empty)
    }

    /// A stored scene whose file is there but cannot be read fails the change. Its stored pixels are no substitute.
    pub(super) fn read<P: CutPixel>(&self, zone_scene: &ZoneScene, border: u32) -> Result<Reading<P>, Error> {
        let scene = &zone_scene.scene;
        let Some(reader) = scene.reader(self.context)? else { return Ok(Reading::Gone) };
        match self.warp(zone_scene, border, |window| reader.read(window)) {
            Ok(pixels) => Ok(Reading::Pixels(pixels)),
            Err(cause) if scene.role == Role::Added && !cause.stops_the_change() => Ok(Reading::Failed(cause)),
            Err(cause) => Err(Error::file(scene.description.path(), cause)),
        }
    }

    /// One scene, balanced and less its collar, fill and clip, with fractions of alpha along its edges.
    fn warp<P: CutPixel>(
        &self,
        scene: &ZoneScene,
        border: u32,
        read: impl Fn(Rect) -> Result<Raster<P>, Rejection>,
    ) -> Result<Raster<P>, Rejection> {
        let recipe = &scene.scene.recipe;
        let picture = recipe.georeference.rect();
        let pixel_m = self.key.scale().metres_per_pixel();
        let area = self.key.extent().grown(f64::from(border) * pixel_m);
        let side = TILE_PIXELS + 2 * border;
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
        let fill = scene.scene.fill()?;
        let field = scene.scene.field()?;
        let read_as_drawn = |window: Rect| {
            let mut pixels = as_drawn(read(window)?, window, recipe, fill);
            if let Some((field, colours)) = field.zip(P::as_colours(&mut pixels)) {
                field.apply(colours, window, [picture.width, picture.height].map(f64::from));
            }
            Ok::<_, Rejection>(pixels)
        };
        let mut pixels = warp(side, side, picture, tile_to_scene, read_as_drawn)?;

        if let Some(clip) = &scene.clip {
            let zone_to_tile = |[x, y]: [f64; 2]| [(x - area.min_x) / pixel_m, (area.max_y - y) / pixel_m];
            clip.apply(&mut pixels, zone_to_tile);
        }
        Ok(pixels)
    }

    /// Where a scene would be drawn if it had no transparent pixels. This needs only its recipe.
    pub(super) fn silhouette(&self, scene: &ZoneScene, border: u32) -> Result<Picture, Error> {
        let picture = scene.scene.recipe.georeference.rect();
        let read_ground = |window: Rect| {
            Ok(Raster::from_fn(window.width, window.height, |column, row| {
                let is_inside = (0..picture.right()).contains(&(window.x + i64::from(column)))
                    && (0..picture.bottom()).contains(&(window.y + i64::from(row)));
                if is_inside { GROUND } else { Rgba::EMPTY }
            }))
        };
        self.warp(scene, border, read_ground).map_err(|cause| Error::file(scene.scene.description.path(), cause))
    }
}

/// A window of a scene's file, less its collar and fill, and with its heights shifted.
pub fn as_drawn<P: CutPixel>(mut pixels: Raster<P>, window: Rect, recipe: &Recipe, fill: &Region) -> Raster<P> {
    recipe.collar.remove(&mut pixels, window, recipe.georeference.rect());
    fill.clear(&mut pixels, window);
    // Only now, since fill is known by the heights that the file gives it.
    let up_m = recipe.georeference.shift.up_m();
    if up_m == 0.0 { pixels } else { pixels.map(|pixel| pixel.raised(up_m)) }
}

/// What came of reading one scene for one tile.
pub(super) enum Reading<P> {
    Pixels(Raster<P>),
    /// It was to be added.
    Failed(Rejection),
    Gone,
}

/// Fills in what the canvas lacks, or starts it.
pub fn lay_under<P: Pixel>(canvas: &mut Option<Raster<P>>, pixels: Raster<P>) -> &Raster<P> {
    match canvas {
        Some(canvas) => {
            canvas.fill_from(&pixels);
            canvas
        }
        None => canvas.insert(pixels),
    }
}

fn without_border<P: Pixel>(pixels: &Raster<P>, border: u32) -> Raster<P> {
    pixels.crop(Rect::new(border.into(), border.into(), TILE_PIXELS, TILE_PIXELS))
}
