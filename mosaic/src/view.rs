//! A grid of pixels laid on the Earth.

use std::f64::consts::PI;

use terra_grid::geodesy::wrap_longitude;
use terra_grid::{Crs, Extent, Scale, TILE_PIXELS, TileKey, Transform};
use terra_raster::Rect;

use crate::{Error, Result};

/// Web Mercator's square reaches this far each way from its centre.
pub const HALF_WORLD_M: f64 = PI * 6_378_137.0;
pub const MERCATOR_LIMIT_DEGREES: f64 = 85.051_128_779_806_6;
pub const DEEPEST_ZOOM: u8 = 30;

// Past these limits rounding or distortion would make the warp transform every pixel on its own.
const FINEST_PIXEL_M: f64 = 1e-5;
const MOST_STRETCH: f64 = 1000.0;
const FARTHEST_M: f64 = 8.0 * HALF_WORLD_M;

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
        let unit_m = view.crs.metres_per_unit();
        let [across, down] = view.pixel().map(|side| side * unit_m);
        let edges = [extent.min_x, extent.min_y, extent.max_x, extent.max_y];
        let fault = if width == 0 || height == 0 {
            "the width and height must be at least 1"
        } else if !edges.iter().all(|edge| edge.abs() * unit_m <= FARTHEST_M) {
            "the bbox must be four numbers on or near the Earth"
        } else if across <= 0.0 || down <= 0.0 {
            "the bbox must have its minimum before its maximum"
        } else if across.min(down) < FINEST_PIXEL_M {
            "the bbox is so small that its pixels would be under 0.01 mm"
        } else if across.max(down) > MOST_STRETCH * across.min(down) {
            "the bbox would make pixels over 1000 times as long as they are wide"
        } else {
            return Ok(view);
        };
        Err(Error::Invalid(fault.to_owned()))
    }

    pub fn of_tile(key: TileKey) -> Self {
        Self { crs: key.zone.into(), extent: key.extent(), width: TILE_PIXELS, height: TILE_PIXELS }
    }

    /// A Web Mercator tile, with `y` counted from the north; `None` if there is no such tile.
    pub fn of_xyz(zoom: u8, x: u32, y: u32, pixels: u32) -> Option<Self> {
        (zoom <= DEEPEST_ZOOM && x.max(y) >> zoom == 0).then(|| {
            let side = 2.0 * HALF_WORLD_M / f64::from(1u32 << zoom);
            let (min_x, max_y) = (f64::from(x) * side - HALF_WORLD_M, HALF_WORLD_M - f64::from(y) * side);
            let extent = Extent { min_x, min_y: max_y - side, max_x: min_x + side, max_y };
            Self { crs: Crs::web_mercator(), extent, width: pixels, height: pixels }
        })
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
        let shrink = (f64::from(width) / f64::from(self.width)).min(f64::from(height) / f64::from(self.height));
        let side = |pixels: u32| ((f64::from(pixels) * shrink.min(1.0)).round() as u32).max(1);
        Self { width: side(self.width), height: side(self.height), ..self.clone() }
    }

    /// The place at a position in the picture, whose first pixel's centre is at (0.5, 0.5).
    pub fn lon_lat(&self, column: f64, row: f64) -> Result<Option<[f64; 2]>> {
        let place = Transform::between(&self.crs, &Crs::wgs84())?.point(self.position([column, row]));
        Ok(place.filter(|[_, lat]| lat.abs() <= 90.0).map(|[lon, lat]| [wrap_longitude(lon), lat]))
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
        const ROUNDING_PIXELS: f64 = 1e-3;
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
        TileKey::at(self.scale()?, self.crs.zone()?, easting, northing).filter(|key| key.extent() == self.extent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_senseless_box_is_refused_with_its_cause() {
        for ([min_x, min_y, max_x, max_y], width, cause) in [
            ([0.0, 0.0, 1.0, 1.0], 0, "at least 1"),
            ([0.0, f64::NAN, 1.0, 1.0], 10, "four numbers"),
            ([0.0, 0.0, 1e30, 1e30], 10, "four numbers"),
            ([1.0, 0.0, 0.0, 1.0], 10, "minimum before"),
            ([0.0, 0.0, 1e-9, 1e-9], 10, "0.01 mm"),
            ([0.0, 0.0, 1e5, 1.0], 10, "1000 times"),
        ] {
            let error = View::new(Crs::web_mercator(), Extent { min_x, min_y, max_x, max_y }, width, 10).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }

    #[test]
    fn only_tiles_on_the_world_have_a_view() {
        let corner = View::of_xyz(1, 1, 0, 256).unwrap().lon_lat(0.0, 0.0).unwrap().unwrap();
        assert!(corner[0].abs() < 1e-9 && (corner[1] - MERCATOR_LIMIT_DEGREES).abs() < 1e-9, "{corner:?}");
        assert_eq!(
            [View::of_xyz(1, 2, 0, 256), View::of_xyz(0, 0, 1, 256), View::of_xyz(40, 0, 0, 256)],
            [None, None, None]
        );
    }
}
