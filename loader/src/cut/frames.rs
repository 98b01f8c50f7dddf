//! Draws frames that share their ground: each pixel comes from the one with the nearest centre that has data there.
//!
//! The frames of one roll may fall on two neighbouring scales, and a pyramid lays the finer over the coarser. So a frame
//! **gives way**: it is left empty where one of its **rivals**, on the next coarser scale, should show.

use std::ops::Range;

use terra_grid::TILE_PIXELS;
use terra_raster::{Coverage, Picture, Pixel, Raster, Rgba};
use terra_warehouse::Precedence;

use super::composite::{Canvas, Composite, Compositor, CutPixel, Reading};
use super::scene::{Role, ZoneScene};
use super::stand_in::{StandIn, mask_where};
use crate::report::Error;

/// A frame does not give way within this many pixels of a rival's edge, where the rival's larger pixels may not reach.
const RIVAL_RIM_PIXELS: u32 = 3;

/// One frame on one tile.
pub(super) struct DrawnFrame<P> {
    pub pixels: Raster<P>,
    /// Only if its source has gone: where its pixels are not known.
    pub holes: Option<Picture>,
    /// Has data where no nearer frame hides it.
    exposed: Picture,
}

impl Compositor<'_> {
    /// For the frames at some places in the stack, which are all of one tier. Only those that show are read.
    pub(super) fn draw_frames<P: CutPixel>(
        &self,
        places: Range<usize>,
        canvas: &mut Canvas<P>,
        composite: &mut Composite,
    ) -> Result<(), Error> {
        let drawn_places: Vec<usize> = places.filter(|place| self.takes_part(*place, composite)).collect();
        if drawn_places.is_empty() {
            return Ok(());
        }

        let side = TILE_PIXELS + 2 * P::BORDER;
        let pixels = canvas.pixels.get_or_insert_with(|| Raster::empty(side, side));
        let mut frames: Vec<Option<DrawnFrame<P>>> = drawn_places.iter().map(|_| None).collect();
        let mut nearest_first: Vec<(f64, usize)> = (0..frames.len()).map(|number| (0.0, number)).collect();
        for (index, pixel) in pixels.pixels_mut().iter_mut().enumerate().filter(|(_, pixel)| !pixel.is_full()) {
            let spot = self.spot(index, P::BORDER);
            for (distance, number) in &mut nearest_first {
                *distance = squared_distance(&self.scenes[drawn_places[*number]], spot);
            }
            // They are still in order for the pixel before, so this is quick.
            nearest_first.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

            for &(_, number) in &nearest_first {
                let frame = match &mut frames[number] {
                    Some(frame) => frame,
                    unread => unread.insert(self.draw_frame(drawn_places[number], composite)?),
                };
                frame.exposed.pixels_mut()[index] = Rgba::WHITE;
                if let Some(holes) = frame.holes.as_mut().filter(|_| !pixel.thresholded().is_empty()) {
                    holes.pixels_mut()[index] = Rgba::EMPTY;
                }
                *pixel = pixel.over(frame.pixels.pixels()[index]);
                if pixel.is_full() {
                    break;
                }
            }
        }

        for (place, frame) in drawn_places.into_iter().zip(frames) {
            let Some(DrawnFrame { mut pixels, holes, exposed }) = frame else { continue };
            let scene = &self.scenes[place];
            pixels.keep(&exposed.mask());
            composite.is_changed |= scene.role().is_new_here() && pixels.coverage() != Coverage::Empty;
            if let Some(mut holes) = holes {
                holes.keep(&exposed.mask());
                canvas.note_stand_in(scene, &StandIn { pixels, holes }, composite);
            }
        }
        Ok(())
    }

    /// Less what it leaves to its rivals.
    pub(super) fn draw_frame<P: CutPixel>(
        &self,
        place: usize,
        composite: &mut Composite,
    ) -> Result<DrawnFrame<P>, Error> {
        let frame = &self.scenes[place];
        let side = TILE_PIXELS + 2 * P::BORDER;
        let mut drawn =
            DrawnFrame { pixels: Raster::empty(side, side), holes: None, exposed: Picture::empty(side, side) };
        match self.read::<P>(frame, P::BORDER)? {
            Reading::Pixels(pixels) => drawn.pixels = pixels,
            Reading::Failed(cause) => composite.add_failure(frame, cause),
            Reading::Gone => {
                let StandIn { pixels, holes } = self.stand_in::<P>(place)?;
                drawn.pixels = pixels;
                drawn.holes = Some(holes);
            }
        }

        for rival in self.rivals_here(frame) {
            let taken = self.ground_taken_by(rival, frame, P::BORDER, composite)?;
            if taken.coverage() == Coverage::Empty {
                continue;
            }
            let is_settled = matches!(rival.role(), Role::Kept | Role::Abandoned) && !rival.scene.force_rewrite;
            composite.is_changed |= !is_settled;
            if rival.role().is_drawn() {
                let left = mask_where(&taken, Pixel::is_empty);
                drawn.pixels.keep(&left);
                drawn.holes.iter_mut().for_each(|holes| holes.keep(&left));
            }
        }
        Ok(drawn)
    }

    pub(super) fn rivals_here<'a>(&self, frame: &'a ZoneScene) -> impl Iterator<Item = &'a ZoneScene> + use<'a> {
        let tile = self.key.extent();
        frame.rivals.iter().map(|rival| &**rival).filter(move |rival| rival.extent.intersects(&tile))
    }

    /// Has data where a frame gives way to a rival, or did so if that is being removed.
    pub(super) fn ground_taken_by(
        &self,
        rival: &ZoneScene,
        frame: &ZoneScene,
        border: u32,
        composite: &mut Composite,
    ) -> Result<Picture, Error> {
        let side = TILE_PIXELS + 2 * border;
        let mut taken = Picture::from_fn(side, side, |_, _| Rgba::WHITE);
        self.keep_where_over(&mut taken, rival, frame, Precedence::Below);
        if taken.coverage() != Coverage::Empty {
            let data = self.data_of_rival(rival, border + RIVAL_RIM_PIXELS, composite)?;
            taken.keep(&without_rim(&data, RIVAL_RIM_PIXELS).mask());
        }
        Ok(taken)
    }

    /// Nothing gives way to a rival whose pixels are in doubt.
    fn data_of_rival(&self, rival: &ZoneScene, border: u32, composite: &mut Composite) -> Result<Picture, Error> {
        let scene = &rival.scene;
        if !rival.role().is_drawn() || scene.is_stored_opaque || rival.role() == Role::Added && scene.is_opaque() {
            return self.silhouette(rival, border);
        }
        match self.read::<Rgba>(rival, border)? {
            Reading::Pixels(pixels) => return Ok(pixels),
            Reading::Failed(cause) => composite.add_failure(rival, cause),
            Reading::Gone => {}
        }
        Ok(Picture::empty(TILE_PIXELS + 2 * border, TILE_PIXELS + 2 * border))
    }

    /// Empties `ground` where one scene does not lie over another. `in_order` is how they lie unless they are frames.
    pub(super) fn keep_where_over(
        &self,
        ground: &mut Picture,
        one: &ZoneScene,
        other: &ZoneScene,
        in_order: Precedence,
    ) {
        let border = (ground.width() - TILE_PIXELS) / 2;
        match one.standing().between_frames(other.standing()).unwrap_or(in_order) {
            Precedence::Above => {}
            Precedence::Below => ground.pixels_mut().fill(Rgba::EMPTY),
            Precedence::NearerCentre => {
                for (index, pixel) in ground.pixels_mut().iter_mut().enumerate() {
                    let spot = self.spot(index, border);
                    let by_distance = squared_distance(one, spot).total_cmp(&squared_distance(other, spot));
                    if by_distance.is_gt() || by_distance.is_eq() && in_order == Precedence::Below {
                        *pixel = Rgba::EMPTY;
                    }
                }
            }
        }
    }

    /// The easting and northing of the middle of a pixel, by its place in the tile with a border.
    fn spot(&self, index: usize, border: u32) -> [f64; 2] {
        let side = (TILE_PIXELS + 2 * border) as usize;
        let pixel_m = self.key.scale().metres_per_pixel();
        let tile = self.key.extent();
        let [column, row] = [index % side, index / side].map(|pixels| pixels as f64 + 0.5 - f64::from(border));
        [tile.min_x + column * pixel_m, tile.max_y - row * pixel_m]
    }
}

fn squared_distance(frame: &ZoneScene, [easting, northing]: [f64; 2]) -> f64 {
    frame.centre.map_or(f64::INFINITY, |[x, y]| (x - easting).powi(2) + (y - northing).powi(2))
}

/// A picture that is smaller by `rim` on each side. It has data where all within that distance is full.
fn without_rim(data: &Picture, rim: u32) -> Picture {
    let side = data.width() - 2 * rim;
    let mark = |is_full: bool| if is_full { Rgba::WHITE } else { Rgba::EMPTY };
    let along_rows =
        Picture::from_fn(side, data.height(), |x, y| mark((x..=x + 2 * rim).all(|x| data.get(x, y).is_full())));
    Picture::from_fn(side, side, |x, y| mark((y..=y + 2 * rim).all(|y| along_rows.get(x, y).is_full())))
}
