//! Rings that bound a scene, from a cutline or a map's neatline.
//!
//! They are applied to a tile's own pixels, not the scene's, so two sheets that share an edge leave no gap.

use std::sync::Arc;

use geo::{MultiPolygon, Polygon};
use serde::{Deserialize, Serialize};
use terra_grid::Zone;
use terra_raster::{Pixel, Raster};

use super::footprint::{self, Ring};
use super::georeference::PixelTransform;

/// Closed rings in longitude and latitude. A point is inside if it is within an odd number of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip(Arc<Vec<Ring>>);

impl Clip {
    pub fn of(area: &MultiPolygon) -> Self {
        Self(Arc::new(footprint::rings(area)))
    }

    pub fn rings(&self) -> &[Ring] {
        &self.0
    }

    /// Each ring as a polygon. `geo`'s boolean operations go by the even-odd rule too, so holes stay holes.
    pub fn polygons(&self) -> MultiPolygon {
        self.0.iter().map(|ring| Polygon::new(ring.clone().into(), Vec::new())).collect()
    }

    /// In a scene's own pixels.
    pub fn in_pixels(&self, transform: &PixelTransform) -> ZoneClip {
        let mut rings = self.rings().to_vec();
        for ring in &mut rings {
            transform.to_pixels(ring);
        }
        ZoneClip(rings)
    }

    pub fn in_degrees(&self) -> ZoneClip {
        ZoneClip(self.rings().to_vec())
    }

    pub fn in_zone(&self, zone: Zone, resolution_m: f64) -> Result<ZoneClip, terra_grid::Error> {
        Ok(ZoneClip(footprint::rings_in_zone(&self.polygons(), zone, resolution_m)?))
    }
}

/// A clip on a plane: one zone's eastings and northings, a scene's pixels, or degrees.
pub struct ZoneClip(Vec<Ring>);

impl ZoneClip {
    /// Empties the pixels whose centres are outside. `to_pixels` gives the place of a ring's point in the raster.
    ///
    /// It notes the column at which each edge crosses each row. Along a row, the crossings lead in and out by turns.
    pub fn apply<P: Pixel>(&self, raster: &mut Raster<P>, to_pixels: impl Fn([f64; 2]) -> [f64; 2]) {
        let width = raster.width() as usize;
        let height = raster.height() as usize;
        let mut crossings_by_row = vec![Vec::new(); height];
        for edge in self.0.iter().flat_map(|ring| ring.array_windows::<2>()) {
            let [from, to] = edge.map(&to_pixels);
            // Always from the top, so that two rings which share an edge round alike.
            let [[top_x, top_y], [bottom_x, bottom_y]] = if from[1] < to[1] { [from, to] } else { [to, from] };
            let first_row = first_centre_from(top_y, height);
            let end_row = first_centre_from(bottom_y, height);
            for (row, crossings) in crossings_by_row.iter_mut().enumerate().take(end_row).skip(first_row) {
                let x = top_x + (bottom_x - top_x) * (row as f64 + 0.5 - top_y) / (bottom_y - top_y);
                crossings.push(first_centre_from(x, width));
            }
        }
        for (row, mut crossings) in crossings_by_row.into_iter().enumerate() {
            // With the row's two ends, the crossings pair up into the runs that are outside.
            crossings.extend([0, width]);
            crossings.sort_unstable();
            for &[start, end] in crossings.as_chunks().0 {
                raster.row_mut(row as u32)[start..end].fill(P::zeroed());
            }
        }
    }
}

/// The first of `count` pixels whose centre is at or past `position`, or `count` if there is none.
fn first_centre_from(position: f64, count: usize) -> usize {
    ((position - 0.5).ceil() as usize).min(count)
}

#[cfg(test)]
mod tests {
    use geo::{Contains, Point};
    use terra_raster::{Picture, Rgba};

    use super::*;

    #[test]
    fn a_pixel_stays_if_its_centre_is_inside_an_odd_number_of_rings() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..50 {
            let rings = [(); 2].map(|()| {
                let mut ring: Ring = (0..3).map(|_| [(); 2].map(|()| random.f64() * 40.0 - 10.0)).collect();
                ring.push(ring[0]);
                ring
            });
            let mut picture = Picture::from_fn(20, 20, |_, _| Rgba::WHITE);
            ZoneClip(rings.to_vec()).apply(&mut picture, |point| point);

            let triangles = rings.map(|ring| Polygon::new(ring.into(), Vec::new()));
            for (x, y) in picture.rect().cells(1, 1) {
                let centre = Point::new(x as f64 + 0.5, y as f64 + 0.5);
                let is_inside = triangles[0].contains(&centre) != triangles[1].contains(&centre);
                assert_eq!(!picture.get(x as u32, y as u32).is_empty(), is_inside, "{centre:?} in {triangles:?}");
            }
        }
    }
}
