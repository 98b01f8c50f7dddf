//! Sheets onto a view's pixels, from the top down until no gap is left.

use terra_grid::geodesy::wrap_longitude;
use terra_grid::{Crs, Transform};
use terra_raster::{Coverage, Raster, warp};

use crate::reader::{Reader, Stored};
use crate::sheet::Sheet;
use crate::{Result, View};

/// Further than this from its central meridian, a zone has nothing and its projection starts to fold.
const FARTHEST_DEGREES: f64 = 60.0;
/// More stored pixels than this cannot all fall between a view's samples.
const LARGEST_SPECK: usize = 16;

pub fn paint<P: Stored>(sheets: &[Sheet], view: &View, reader: &mut Reader<P>) -> Result<Raster<P>> {
    let blank = || Raster::empty(view.width, view.height);
    let mut canvas: Option<Raster<P>> = None;
    let mut shown: Vec<&Sheet> = Vec::new();
    for sheet in sheets {
        if !reader.has_tiles(sheet)? {
            continue;
        }
        // Zones add up to a whole along their edges. Other imagery must not tint or widen the edge of what is above it.
        if let Some(canvas) = canvas.as_mut().filter(|_| shown.last().is_some_and(|above| !above.is_beside(sheet))) {
            canvas.threshold();
        }
        let drawn = project(sheet, view, reader)?;
        match &mut canvas {
            None if sheet.target == view.rect() => canvas = Some(drawn),
            _ => canvas.get_or_insert_with(blank).fill_from_at(&drawn, sheet.target.x, sheet.target.y),
        }
        if let Some(full) = canvas.take_if(|canvas| canvas.coverage() == Coverage::Full) {
            return Ok(full);
        }
        shown.push(sheet);
    }
    let Some(mut canvas) = canvas else { return Ok(blank()) };
    canvas.threshold();
    if canvas.coverage() == Coverage::Empty {
        shown.into_iter().try_for_each(|sheet| add_specks(sheet, view, reader, &mut canvas))?;
    }
    Ok(canvas)
}

/// A sheet on the pixels of its part of the view.
fn project<P: Stored>(sheet: &Sheet, view: &View, reader: &mut Reader<P>) -> Result<Raster<P>> {
    let (part, pixel_m) = (view.part(sheet.target), sheet.level.metres_per_pixel());
    // By way of WGS 84, because PROJ takes up to 50 ms to link a system to each zone directly.
    let to_earth = Transform::between(&view.crs, &Crs::wgs84())?;
    let to_zone = Transform::between(&Crs::wgs84(), &sheet.zone.into())?;
    let meridian = sheet.zone.central_meridian();
    let locate = |points: &mut [[f64; 2]]| {
        points.iter_mut().for_each(|point| *point = part.position(*point));
        if view.crs.zone() != Some(sheet.zone) {
            to_earth.apply(points);
            for [lon, _] in points.iter_mut() {
                let east = wrap_longitude(*lon - meridian);
                *lon = if east.abs() < FARTHEST_DEGREES { meridian + east } else { f64::NAN };
            }
            to_zone.apply(points);
        }
        points.iter_mut().for_each(|point| *point = [point[0] / pixel_m, -point[1] / pixel_m]);
    };
    warp(part.width, part.height, sheet.window, locate, |window| reader.read(sheet, window))
}

/// Draws as a dot the imagery that is too small for resampling to find, so that a scene shows at every zoom.
fn add_specks<P: Stored>(sheet: &Sheet, view: &View, reader: &mut Reader<P>, canvas: &mut Raster<P>) -> Result<()> {
    let to_earth = Transform::between(&view.crs, &Crs::wgs84())?;
    let to_zone = Transform::between(&Crs::wgs84(), &sheet.zone.into())?;
    let pixel_m = sheet.level.metres_per_pixel();
    for window in sheet.tiles(sheet.window).filter_map(|(_, place)| place.intersection(sheet.window)) {
        let raster = reader.read(sheet, window)?;
        let filled = window.cells(1, 1).zip(raster.pixels()).filter(|(_, pixel)| !pixel.is_empty());
        let speck: Vec<_> = filled.take(LARGEST_SPECK + 1).collect();
        for &((column, row), pixel) in speck.iter().filter(|_| speck.len() <= LARGEST_SPECK) {
            let mut centre = [[(column as f64 + 0.5) * pixel_m, -(row as f64 + 0.5) * pixel_m]];
            to_zone.apply_inverse(&mut centre);
            to_earth.apply_inverse(&mut centre);
            if view.extent.contains(centre[0]) {
                let [x, y] = view.pixel_position(centre[0]);
                canvas.fill_from_at(&Raster::new(1, 1, vec![*pixel]), x as i64, y as i64);
            }
        }
    }
    Ok(())
}
