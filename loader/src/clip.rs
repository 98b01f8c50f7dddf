//! Polygons that bound a scene: a cutline, or a map's neatline.
//!
//! They are applied to the tile's own pixels, not the scene's, so two sheets that share an edge leave no gap.

use std::path::Path;

use geo::{Area, BoundingRect, CoordsIter, Geometry, GeometryCollection, MapCoords, MultiPolygon, Orient};
use geojson::GeoJson;
use terra_grid::{Bounds, Crs, Transform};
use terra_raster::{Pixel, Raster};

use crate::input::sidecar;
use crate::{Error, footprint};

/// The area to keep, in longitude and latitude.
#[derive(Clone, Debug)]
pub struct Cutline(pub(crate) MultiPolygon);

impl Cutline {
    /// Reads every polygon in a GeoJSON file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        sidecar::read(path, Self::parse).map_err(|fault| Error::File { path: "--cutline".into(), fault })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let json: serde_json::Value = serde_json::from_str(text).map_err(|cause| format!("not GeoJSON: {cause}"))?;
        // QGIS and ogr2ogr write a projected layer as it is, and name its system in this member.
        let crs = json
            .pointer("/crs/properties/name")
            .and_then(|name| name.as_str())
            .map_or_else(|| Ok(Crs::wgs84()), Crs::parse);
        let transform =
            crs.and_then(|crs| Transform::between(&crs, &Crs::wgs84())).map_err(|cause| cause.to_string())?;
        let shapes = GeoJson::from_json_value(json).map_err(|cause| format!("not GeoJSON: {cause}"))?;
        let mut polygons = Vec::new();
        for shape in GeometryCollection::try_from(&shapes).map_err(|cause| format!("not GeoJSON: {cause}"))? {
            match shape {
                Geometry::Polygon(polygon) => polygons.push(polygon),
                Geometry::MultiPolygon(several) => polygons.extend(several),
                _ => {}
            }
        }
        let shape = MultiPolygon(polygons)
            .map_coords(|point| transform.point([point.x, point.y]).unwrap_or([f64::NAN; 2]).into());
        if !shape.coords_iter().all(|point| point.x.abs() <= 360.0 && point.y.abs() <= 90.0) {
            return Err("its coordinates are not longitude and latitude; save it in EPSG:4326".to_owned());
        }
        let area = footprint::split(&geo::unary_union(&shape.orient(geo::orient::Direction::Default)));
        if area.unsigned_area() > 0.0 { Ok(Self(area)) } else { Err("it holds no polygon".to_owned()) }
    }

    /// The part near a scene, which is all that its recipe needs.
    pub(crate) fn near(&self, bounds: &Bounds) -> MultiPolygon {
        let around = bounds.unwrapped();
        let around =
            footprint::split(&footprint::rectangle(&around.grown(0.1 * around.width().max(around.height()))).into());
        let apart = |whole: geo::Rect| !Bounds::wrapping(&footprint::extent(whole)).intersects(bounds);
        if self.0.bounding_rect().is_none_or(apart) {
            MultiPolygon(Vec::new())
        } else {
            geo::BooleanOps::intersection(&self.0, &around)
        }
    }
}

/// Empties the pixels whose centres are outside the rings, by the even-odd rule. `place` turns a ring's point into
/// a position in the raster.
pub fn apply<P: Pixel>(rings: &[Vec<[f64; 2]>], place: impl Fn([f64; 2]) -> [f64; 2], raster: &mut Raster<P>) {
    let (width, height) = (raster.width() as usize, raster.height() as usize);
    let first_centre_from = |position: f64, most: usize| ((position - 0.5).ceil() as usize).min(most);
    let mut crossings = vec![Vec::new(); height];
    for &[from, to] in rings.iter().flat_map(|ring| ring.array_windows()) {
        let (from, to) = (place(from), place(to));
        // Always from the top, so that two rings which share an edge round alike.
        let (top, bottom) = if from[1] < to[1] { (from, to) } else { (to, from) };
        let rows = first_centre_from(top[1], height)..first_centre_from(bottom[1], height);
        for (row, crossings) in crossings.iter_mut().enumerate().take(rows.end).skip(rows.start) {
            let x = top[0] + (bottom[0] - top[0]) * (row as f64 + 0.5 - top[1]) / (bottom[1] - top[1]);
            crossings.push(first_centre_from(x, width));
        }
    }
    for (y, mut crossings) in crossings.into_iter().enumerate() {
        crossings.extend([0, width]);
        crossings.sort_unstable();
        crossings.as_chunks().0.iter().for_each(|&[start, end]| raster.row_mut(y as u32)[start..end].fill(P::zeroed()));
    }
}
