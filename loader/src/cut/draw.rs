//! Draws the scenes of one native scale onto one tile.

use std::sync::Arc;

use terra_grid::{Crs, Kind, TILE_PIXELS, TileKey, Transform};
use terra_raster::{Coverage, Height, Mask, Picture, Pixel, Raster, Rect, Rgba, heights, hillshade, jpeg, warp};
use terra_warehouse::{Snapshot, Tile};

use super::member::{Placed, Role};
use super::plate::Plate;
use super::trees::Tree;
use crate::{Error, Fault, clip, collar};

#[derive(Default)]
pub struct Drawn {
    pub plate: Option<Plate>,
    /// A scene that the change adds or removes has a part in it.
    pub is_touched: bool,
    /// Scenes that could not be read.
    pub faults: Vec<(Arc<Placed>, Option<Fault>)>,
}

/// A pixel that scenes can be drawn in.
trait Ink: Pixel {
    /// Pixels drawn beyond each edge of the tile.
    const BORDER: u32;
    const SOLID: Self;

    fn stored(tile: &Tile) -> Result<Option<Raster<Self>>, terra_raster::Error>;

    /// As the search for a collar saw it.
    fn colour(self) -> Rgba;
}

impl Ink for Rgba {
    const BORDER: u32 = 0;
    const SOLID: Self = Rgba::grey(128);

    fn stored(tile: &Tile) -> Result<Option<Picture>, terra_raster::Error> {
        jpeg::decode(&tile.jpeg).map(Some)
    }

    fn colour(self) -> Rgba {
        self
    }
}

impl Ink for Height {
    const BORDER: u32 = 1;
    const SOLID: Self = Height::of(100.0);

    fn stored(tile: &Tile) -> Result<Option<Raster<Self>>, terra_raster::Error> {
        tile.heights.as_deref().map(heights::decode).transpose()
    }

    fn colour(self) -> Rgba {
        collar::height_as_colour(self)
    }
}

/// `scenes` are top first. `base` supplies the pixels of those whose files have gone.
pub fn draw(tree: &Tree, key: TileKey, scenes: &[Arc<Placed>], base: Option<&Snapshot>) -> Result<Drawn, Error> {
    let (easel, mut drawn) = (Easel { tree, key, scenes, base }, Drawn::default());
    drawn.plate = if tree.kind == Kind::Relief {
        easel.composite::<Height>(&mut drawn)?.map(|heights| {
            let heights = heights.map(Height::rounded);
            let picture = hillshade(&heights, key.scale.metres_per_pixel() as f32);
            Plate { picture, heights: Some(heights.crop(Rect::new(1, 1, TILE_PIXELS, TILE_PIXELS))) }
        })
    } else {
        easel.composite::<Rgba>(&mut drawn)?.map(|picture| Plate { picture, heights: None })
    };
    drawn.plate.take_if(|plate| plate.picture.coverage() == Coverage::Empty);
    Ok(drawn)
}

struct Easel<'a> {
    tree: &'a Tree,
    key: TileKey,
    scenes: &'a [Arc<Placed>],
    base: Option<&'a Snapshot>,
}

impl Easel<'_> {
    fn composite<P: Ink>(&self, drawn: &mut Drawn) -> Result<Option<Raster<P>>, Error> {
        let mut canvas: Option<Raster<P>> = None;
        for (index, placed) in self.scenes.iter().enumerate() {
            let role = placed.entry().role;
            if !role.is_active() {
                let was_here = role != Role::Failed && placed.level() == self.key.scale.get();
                drawn.is_touched |= was_here && self.cover::<P>(placed)?.coverage() != Coverage::Empty;
                continue;
            }
            drawn.is_touched |= placed.entry().is_thorough;
            let read = placed.member.source().map(|source| self.warp(placed, |window| source.read(window))).transpose();
            let layer = match read {
                Ok(Some(layer)) => layer,
                Err(fault @ Fault::Scratch(_)) => {
                    return Err(Error::File { path: placed.entry().scene.path.clone(), fault });
                }
                Err(fault) if role == Role::Added => {
                    drawn.faults.push((Arc::clone(placed), Some(fault)));
                    continue;
                }
                Ok(None) | Err(_) => {
                    let layer = self.stand_in(index)?;
                    drawn.faults.extend((layer.coverage() != Coverage::Empty).then(|| (Arc::clone(placed), None)));
                    layer
                }
            };
            let mut coverage = layer.coverage();
            if coverage == Coverage::Empty {
                continue;
            }
            drawn.is_touched |= role == Role::Added;
            if let Some(canvas) = &mut canvas {
                canvas.fill_from(&layer);
                coverage = canvas.coverage();
            } else {
                canvas = Some(layer);
            }
            if coverage == Coverage::Full {
                return Ok(canvas);
            }
        }
        canvas.iter_mut().for_each(Raster::threshold);
        Ok(canvas)
    }

    /// One scene, with fractions of cover along its edges.
    fn warp<P: Ink>(
        &self,
        placed: &Placed,
        read: impl Fn(Rect) -> Result<Raster<P>, Fault>,
    ) -> Result<Raster<P>, Fault> {
        let (position, pixel_m) = (&placed.entry().record.recipe.position, self.key.scale.metres_per_pixel());
        let (area, side) = (self.key.extent().grown(f64::from(P::BORDER) * pixel_m), TILE_PIXELS + 2 * P::BORDER);
        let (to_lon_lat, locator) = (Transform::between(&self.key.zone.into(), &Crs::wgs84())?, position.locator()?);
        let locate = |points: &mut [[f64; 2]]| {
            points.iter_mut().for_each(|[x, y]| (*x, *y) = (area.min_x + *x * pixel_m, area.max_y - *y * pixel_m));
            to_lon_lat.apply(points);
            locator.to_pixels(points);
        };
        let mut layer = warp(side, side, Rect::sized(position.width, position.height), locate, |window| {
            let mut pixels = read(window)?;
            placed.entry().record.recipe.collar.remove(
                &mut pixels,
                window,
                [position.width, position.height],
                P::colour,
            );
            Ok::<_, Fault>(pixels)
        })?;
        if let Some(rings) = &placed.clip {
            clip::apply(rings, |[x, y]| [(x - area.min_x) / pixel_m, (area.max_y - y) / pixel_m], &mut layer);
        }
        Ok(layer)
    }

    /// Where a scene would be drawn if it had no transparent pixels. This needs only its recipe.
    fn cover<P: Ink>(&self, placed: &Placed) -> Result<Raster<P>, Error> {
        let scene = &placed.entry().scene;
        let solid = |window: Rect| {
            let inside = |x: u32, y: u32| {
                (0..scene.width.into()).contains(&(window.x + i64::from(x)))
                    && (0..scene.height.into()).contains(&(window.y + i64::from(y)))
            };
            Ok(Raster::from_fn(window.width, window.height, |x, y| if inside(x, y) { P::SOLID } else { P::zeroed() }))
        };
        self.warp(placed, solid).map_err(|fault| Error::File { path: scene.path.clone(), fault })
    }

    /// The stored pixels within a scene whose file has gone, less those that may be a removed scene's.
    fn stand_in<P: Ink>(&self, index: usize) -> Result<Raster<P>, Error> {
        let (missing, side) = (&self.scenes[index], TILE_PIXELS + 2 * P::BORDER);
        let mut layer = Raster::empty(side, side);
        let around = Rect::new(-i64::from(P::BORDER), -i64::from(P::BORDER), side, side);
        for (column, row) in around.cells(TILE_PIXELS, TILE_PIXELS) {
            let key = TileKey {
                x: self.key.x.wrapping_add(column as u32),
                y: self.key.y.wrapping_sub(row as u32),
                ..self.key
            };
            let Some(tile) = self.base.map(|base| base.tile(&self.tree.layer, key)).transpose()?.flatten() else {
                continue;
            };
            let (Some(native), Some(mut pixels)) = (&tile.native, P::stored(&tile)?) else { continue };
            for mask in [Some(native), tile.mask.as_ref()].into_iter().flatten().filter(|mask| !mask.is_empty()) {
                pixels.keep(&Mask::decode(mask)?);
            }
            layer.paste(&pixels, column * i64::from(TILE_PIXELS) - around.x, row * i64::from(TILE_PIXELS) - around.y);
        }
        layer.keep(&self.cover::<P>(missing)?.mask());
        for (other, removed) in self.scenes.iter().enumerate() {
            let may_show = match removed.entry().role {
                Role::Withdrawn => other < index || !missing.entry().record.recipe.look.is_solid(),
                Role::ReplacedBy(_) => other < index,
                _ => false,
            };
            if may_show {
                layer.keep(
                    &self
                        .cover::<P>(removed)?
                        .map(|pixel| if pixel.thresholded().is_empty() { P::SOLID } else { P::zeroed() })
                        .mask(),
                );
            }
        }
        Ok(layer)
    }
}
