//! Lets go of a scene's decoded pixels once every tile that reads them is done.
//!
//! That keeps memory small and spares writing dead pixels to the temporary file. A page let go too soon would only be
//! decoded again.

use std::collections::HashSet;

use parking_lot::Mutex;
use terra_grid::{Crs, Extent, Transform};
use terra_raster::Rect;

use super::member::Placed;
use super::node::Node;
use crate::Error;

/// The warp reads the box round a tile, which overhangs it by up to half its side where the scene is turned.
const OVERHANG_TILES: f64 = 0.6;

/// The finished nodes of one level, by column and row.
#[derive(Default)]
pub struct Finished(Mutex<HashSet<(i64, i64)>>);

/// Call this for each finished node of one level.
pub fn release(placed: &Placed, node: Node) -> Result<(), Error> {
    let entry = placed.entry();
    placed.finished.0.lock().insert((node.x.into(), node.y.into()));
    // Another zone's tiles may read the same pixels later.
    let ([zone], Some(source)) = (&entry.scene.zones[..], placed.member.opened()) else { return Ok(()) };
    let (to_lon_lat, locator) =
        (Transform::between(&(*zone).into(), &Crs::wgs84())?, entry.record.recipe.position.locator()?);
    let (side_m, reach_m) =
        (node.extent().width(), OVERHANG_TILES * entry.scene.scale.tile_metres() + placed.margin_m());

    let mut corners = node.extent().grown(reach_m).outline(1);
    to_lon_lat.apply(&mut corners);
    locator.to_pixels(&mut corners);
    let Some(near) = Extent::around(corners).and_then(|near| near.intersection(&extent(source.rect()))) else {
        return Ok(());
    };
    let near = Rect::new(near.min_x as i64, near.min_y as i64, near.width() as u32 + 1, near.height() as u32 + 1);
    source.release(near, &|page| {
        let mut corners = extent(page).outline(1);
        locator.to_lon_lat(&mut corners);
        to_lon_lat.apply_inverse(&mut corners);
        Extent::around(corners).and_then(|ground| ground.grown(reach_m).intersection(&placed.extent)).is_some_and(
            |read| {
                let nodes = |low: f64, high: f64| (low / side_m).floor() as i64..(high / side_m).ceil() as i64;
                let finished = placed.finished.0.lock();
                nodes(read.min_x, read.max_x).all(|x| nodes(read.min_y, read.max_y).all(|y| finished.contains(&(x, y))))
            },
        )
    });
    Ok(())
}

fn extent(rect: Rect) -> Extent {
    Extent { min_x: rect.x as f64, min_y: rect.y as f64, max_x: rect.right() as f64, max_y: rect.bottom() as f64 }
}
