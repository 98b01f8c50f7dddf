//! A grid of pixels laid on the Earth.

use terra_grid::geodesy::wrap_longitude;
use terra_grid::{Crs, Extent, Scale, TILE_PIXELS, TileKey, TileMatrixSet, Transform, web_mercator};
use terra_raster::Rect;

use crate::{RequestError, Result};

// Past these three limits, rounding or distortion would make the warp transform every pixel on its own.
pub(crate) const MIN_PIXEL_M: f64 = 1e-5;
/// A pixel's long side over its short one.
const MAX_PIXEL_ASPECT: f64 = 1000.0;
/// From the system's origin.
const MAX_COORDINATE_M: f64 = 8.0 * web_mercator::HALF_WORLD_M;

/// An edge that reaches no further than this into a pixel does so only by rounding.
const ROUNDING_PIXELS: f64 = 1e-3;

/// `width` × `height` pixels that fill `extent`, north up.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub crs: Crs,
    pub extent: Extent,
    pub width: u32,
    pub height: u32,
}

impl View {
    pub fn new(crs: Crs, extent: Extent, width: u32, height: u32) -> Result<Self> {
        let view = Self { crs, extent, width, height };
        view.check()?;
        Ok(view)
    }

    fn check(&self) -> Result<(), RequestError> {
        let unit_m = self.crs.metres_per_unit();
        let [across_m, down_m] = self.pixel().map(|side| side * unit_m);
        let short_side_m = across_m.min(down_m);
        let long_side_m = across_m.max(down_m);
        let Extent { min_x, min_y, max_x, max_y } = self.extent;
        if self.width == 0 || self.height == 0 {
            Err(RequestError::NoPixels)
        } else if ![min_x, min_y, max_x, max_y].iter().all(|edge| edge.abs() * unit_m <= MAX_COORDINATE_M) {
            Err(RequestError::AreaOffTheEarth)
        } else if short_side_m <= 0.0 {
            Err(RequestError::AreaInverted)
        } else if short_side_m < MIN_PIXEL_M {
            Err(RequestError::AreaTooSmall)
        } else if long_side_m > MAX_PIXEL_ASPECT * short_side_m {
            Err(RequestError::AreaTooThin)
        } else {
            Ok(())
        }
    }

    pub fn of_tile(key: TileKey) -> Self {
        Self { crs: key.zone().into(), extent: key.extent(), width: TILE_PIXELS, height: TILE_PIXELS }
    }

    /// A Web Mercator tile, with `y` counted from the north; `None` if there is no such tile.
    pub fn of_xyz(zoom: u8, x: u32, y: u32, pixels: u32) -> Option<Self> {
        if zoom > web_mercator::MAX_ZOOM {
            return None;
        }
        let set = TileMatrixSet::web_mercator();
        let matrix = set.matrix(zoom);
        if !matrix.contains(x, y) {
            return None;
        }
        Some(Self { crs: set.crs().clone(), extent: matrix.tile_extent(x, y), width: pixels, height: pixels })
    }

    /// A pixel's width and height, in the system's unit.
    pub fn pixel(&self) -> [f64; 2] {
        [self.extent.width() / f64::from(self.width), self.extent.height() / f64::from(self.height)]
    }

    /// A pixel's width in the system's own metres.
    pub fn resolution_m(&self) -> f64 {
        self.pixel()[0] * self.crs.metres_per_unit()
    }

    /// The same area, with fewer pixels if need be, to fit within `width` × `height`.
    pub fn within(&self, width: u32, height: u32) -> Self {
        let fit_across = f64::from(width) / f64::from(self.width);
        let fit_down = f64::from(height) / f64::from(self.height);
        let factor = fit_across.min(fit_down).min(1.0);
        let side = |pixels: u32| ((f64::from(pixels) * factor).round() as u32).max(1);
        Self { width: side(self.width), height: side(self.height), ..self.clone() }
    }

    /// The place at a position in the picture, whose first pixel's centre is at (0.5, 0.5).
    pub fn lon_lat(&self, column: f64, row: f64) -> Result<Option<[f64; 2]>> {
        let to_degrees = Transform::between(&self.crs, &Crs::wgs84())?;
        match to_degrees.point(self.position([column, row])) {
            Some([lon, lat]) if lat.abs() <= 90.0 => Ok(Some([wrap_longitude(lon), lat])),
            _ => Ok(None),
        }
    }

    pub(crate) fn rect(&self) -> Rect {
        Rect::sized(self.width, self.height)
    }

    /// From the picture's coordinates to the system's.
    pub(crate) fn position(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        let [across, down] = self.pixel();
        [self.extent.min_x + column * across, self.extent.max_y - row * down]
    }

    /// From the system's coordinates to the picture's.
    pub(crate) fn pixel_position(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [across, down] = self.pixel();
        [(x - self.extent.min_x) / across, (self.extent.max_y - y) / down]
    }

    /// Some pixels of the same grid, which may lie outside this view.
    pub(crate) fn part(&self, rect: Rect) -> Self {
        let [min_x, max_y] = self.position([rect.x as f64, rect.y as f64]);
        let [max_x, min_y] = self.position([rect.right() as f64, rect.bottom() as f64]);
        let extent = Extent { min_x, min_y, max_x, max_y };
        Self { crs: self.crs.clone(), extent, width: rect.width, height: rect.height }
    }

    /// The pixels of this view that `area` reaches into.
    pub(crate) fn pixels_in(&self, area: &Extent) -> Option<Rect> {
        let both = self.extent.intersection(area)?;
        let [x, y] = self.pixel_position([both.min_x, both.max_y]).map(|edge| (edge + ROUNDING_PIXELS).floor());
        let [right, bottom] = self.pixel_position([both.max_x, both.min_y]).map(|edge| (edge - ROUNDING_PIXELS).ceil());
        Rect::new(x as i64, y as i64, (right - x) as u32, (bottom - y) as u32).intersection(self.rect())
    }

    /// The scale whose pixels these are, if the view is in a UTM zone.
    pub(crate) fn scale(&self) -> Option<Scale> {
        self.crs.zone()?;
        Scale::all().find(|scale| self.pixel() == [scale.metres_per_pixel(); 2])
    }

    /// The tile that this view is exactly.
    pub(crate) fn as_tile(&self) -> Option<TileKey> {
        let [easting, northing] = self.extent.centre();
        let key = TileKey::at(self.scale()?, self.crs.zone()?, easting, northing)?;
        if key.extent() == self.extent { Some(key) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ErrorKind, Parameter};

    #[test]
    fn a_senseless_box_is_refused_with_its_cause() {
        for ([min_x, min_y, max_x, max_y], width, cause, parameter) in [
            ([0.0, 0.0, 1.0, 1.0], 0, "at least 1", Parameter::Size),
            ([0.0, f64::NAN, 1.0, 1.0], 10, "four numbers", Parameter::Area),
            ([0.0, 0.0, 1e30, 1e30], 10, "four numbers", Parameter::Area),
            ([1.0, 0.0, 0.0, 1.0], 10, "minimum before", Parameter::Area),
            ([0.0, 0.0, 1e-9, 1e-9], 10, "0.01 mm", Parameter::Area),
            ([0.0, 0.0, 1e5, 1.0], 10, "1000 times", Parameter::Area),
        ] {
            let error = View::new(Crs::web_mercator(), Extent { min_x, min_y, max_x, max_y }, width, 10).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(error.kind(), ErrorKind::Request(parameter));
        }
    }

    #[test]
    fn only_tiles_on_the_world_have_a_view() {
        let [lon, lat] = View::of_xyz(1, 1, 0, 256).unwrap().lon_lat(0.0, 0.0).unwrap().unwrap();
        assert!(lon.abs() < 1e-9, "{lon}");
        assert!((lat - web_mercator::MAX_LATITUDE).abs() < 1e-9, "{lat}");
        assert_eq!(
            [View::of_xyz(1, 2, 0, 256), View::of_xyz(0, 0, 1, 256), View::of_xyz(40, 0, 0, 256)],
            [None, None, None]
        );
    }
}
