//! One scene as it will be loaded, with north up, in the Web Mercator box round its footprint.

use terra_grid::web_mercator::MAX_LATITUDE;
use terra_grid::{Bounds, Extent};
use terra_raster::{Picture, Rect, warp};

use super::Album;
use crate::align::Drawable;
use crate::context::Context;
use crate::report::Error;
use crate::scans::overview;

/// Gives the thumbnail's name.
pub fn of_scene(scene: &Drawable, album: &Album, context: &Context) -> Result<String, Error> {
    let description = &scene.description;
    let identity = format!("{:?} {:?} {:?}", description.path(), description.version, scene.recipe);
    album.file(&identity, || draw(scene, album.side_pixels, context))
}

fn draw(scene: &Drawable, side_pixels: u32, context: &Context) -> Result<Picture, Error> {
    let frame = Frame::round(&scene.description.footprint.bounds, side_pixels);
    // The warp only interpolates, so it is given a picture that is less than twice as fine as the thumbnail.
    let halvings = overview::halvings_to_fit(scene.recipe.georeference.rect(), 2 * side_pixels);
    let reduced = overview::whole(scene, halvings, context)?;
    let factor = f64::from(1_u32 << halvings);

    let transform = scene.recipe.georeference.transform(context.grids())?;
    let locate = |points: &mut [[f64; 2]]| {
        points.iter_mut().for_each(|point| *point = frame.lon_lat(*point));
        transform.to_pixels(points);
        points.iter_mut().for_each(|point| *point = point.map(|along| along / factor));
    };
    let read = |window: Rect| Ok::<_, Error>(reduced.crop(window));
    let mut picture = warp(frame.width, frame.height, reduced.rect(), locate, read)?;
    if let Some(clip) = &scene.recipe.clip {
        clip.in_degrees().apply(&mut picture, |lon_lat| frame.position(lon_lat));
    }
    picture.threshold();
    Ok(picture)
}

/// The ground of a thumbnail.
struct Frame {
    /// In Web Mercator, scaled so that x is longitude. That runs on past 180°.
    extent: Extent,
    width: u32,
    height: u32,
}

impl Frame {
    fn round(bounds: &Bounds, side_pixels: u32) -> Self {
        let degrees = bounds.unwrapped();
        let extent = Extent { min_y: mercator_y(degrees.min_y), max_y: mercator_y(degrees.max_y), ..degrees };
        let pixels_per_unit = f64::from(side_pixels) / extent.width().max(extent.height());
        let pixels = |length: f64| ((length * pixels_per_unit).round() as u32).max(1);
        Self { extent, width: pixels(extent.width()), height: pixels(extent.height()) }
    }

    fn lon_lat(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        let lon = self.extent.min_x + self.extent.width() * column / f64::from(self.width);
        let y = self.extent.max_y - self.extent.height() * row / f64::from(self.height);
        [within_half_turn(lon, 0.0), y.to_radians().sinh().atan().to_degrees()]
    }

    fn position(&self, [lon, lat]: [f64; 2]) -> [f64; 2] {
        let [centre_lon, _] = self.extent.centre();
        let across = (within_half_turn(lon, centre_lon) - self.extent.min_x) / self.extent.width();
        let down = (self.extent.max_y - mercator_y(lat)) / self.extent.height();
        [across * f64::from(self.width), down * f64::from(self.height)]
    }
}

fn mercator_y(lat: f64) -> f64 {
    lat.clamp(-MAX_LATITUDE, MAX_LATITUDE).to_radians().tan().asinh().to_degrees()
}

/// The same meridian, within 180° of `around`.
fn within_half_turn(lon: f64, around: f64) -> f64 {
    lon - 360.0 * ((lon - around) / 360.0).round()
}
