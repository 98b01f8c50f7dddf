//! The tiles of GeoPackage, MBTiles and PMTiles: a quadtree over the exported area.

use bytes::Bytes;
use rayon::prelude::*;
use terra_grid::{Crs, Extent, TILE_PIXELS};
use terra_raster::{Coverage, Picture, Rect, Rgba, jpeg, png, webp};

use super::{Encoding, Exported, Job, too_large};
use crate::view::{DEEPEST_ZOOM, HALF_WORLD_M};
use crate::{Drawn, Result, View, jpeg_quality};

const WEB_TILE_PIXELS: u32 = 256;
const MOST_TILES: f64 = (1u32 << 24) as f64;

/// A tile's place, with rows counted from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub zoom: u8,
    pub column: u32,
    pub row: u32,
}

pub struct Pyramid {
    pub crs: Crs,
    /// The same at every zoom.
    pub extent: Extent,
    pub tile_pixels: u32,
    pub finest_zoom: u8,
    /// A pixel at the finest zoom.
    pub pixel: f64,
    /// Columns and rows at zoom 0.
    pub top: [u32; 2],
    /// What is exported: one box, or the two sides of 180°.
    pub areas: Vec<Extent>,
}

impl Pyramid {
    /// The world's usual grid, down to the first zoom that keeps a Web Mercator view's detail.
    pub fn web_mercator(view: &View) -> Self {
        let pixel_at = |zoom: u8| 2.0 * HALF_WORLD_M / f64::from(WEB_TILE_PIXELS) / f64::from(1u32 << zoom);
        let finest_zoom =
            (0..DEEPEST_ZOOM).find(|&zoom| pixel_at(zoom) <= 1.1 * view.pixel()[0]).unwrap_or(DEEPEST_ZOOM);
        let extent = Extent { min_x: 0.0, min_y: 0.0, max_x: 0.0, max_y: 0.0 }.grown(HALF_WORLD_M);
        let (crs, pixel) = (view.crs.clone(), pixel_at(finest_zoom));
        // GDAL takes the stated bounds for pixel edges, and would shift the picture if they were not.
        let [min_x, min_y] = [view.extent.min_x, view.extent.min_y].map(|edge| (edge / pixel).floor() * pixel);
        let [max_x, max_y] = [view.extent.max_x, view.extent.max_y].map(|edge| (edge / pixel).ceil() * pixel);
        let moved = |by: f64| Extent { min_x: min_x + by, min_y, max_x: max_x + by, max_y }.intersection(&extent);
        let areas = [-1.0, 0.0, 1.0].iter().filter_map(|turns| moved(turns * extent.width())).collect();
        Self { crs, extent, tile_pixels: WEB_TILE_PIXELS, finest_zoom, pixel, top: [1, 1], areas }
    }

    /// A grid whose finest zoom has the view's pixels. If those are stored pixels, its tiles are the stored tiles.
    pub fn around(view: &View) -> Self {
        let is_native = view.scale().is_some();
        let tile_pixels = if is_native { TILE_PIXELS } else { WEB_TILE_PIXELS };
        let finest_zoom = view.width.max(view.height).div_ceil(tile_pixels).next_power_of_two().ilog2() as u8;
        let (area, pixel) = (view.extent, view.pixel()[0]);
        let side = pixel * f64::from(tile_pixels) * f64::from(1u32 << finest_zoom);
        let (min_x, max_y, top) = if is_native {
            let (min_x, max_y) = ((area.min_x / side).floor() * side, (area.max_y / side).ceil() * side);
            (min_x, max_y, [area.max_x - min_x, max_y - area.min_y].map(|length| (length / side).ceil() as u32))
        } else {
            (area.min_x, area.max_y, [1, 1])
        };
        let [width, height] = top.map(|tiles| f64::from(tiles) * side);
        let extent = Extent { min_x, min_y: max_y - height, max_x: min_x + width, max_y };
        Self { crs: view.crs.clone(), extent, tile_pixels, finest_zoom, pixel, top, areas: vec![area] }
    }

    pub fn pixel_at(&self, zoom: u8) -> f64 {
        self.pixel * f64::from(1u32 << (self.finest_zoom - zoom))
    }

    fn view(&self, Address { zoom, column, row }: Address) -> View {
        let side = self.pixel_at(zoom) * f64::from(self.tile_pixels);
        let (min_x, max_y) = (self.extent.min_x + f64::from(column) * side, self.extent.max_y - f64::from(row) * side);
        let extent = Extent { min_x, min_y: max_y - side, max_x: min_x + side, max_y };
        View { crs: self.crs.clone(), extent, width: self.tile_pixels, height: self.tile_pixels }
    }

    /// The pixels of a tile that are exported.
    fn parts(&self, view: &View) -> Vec<Rect> {
        self.areas.iter().filter_map(|area| view.pixels_in(area)).collect()
    }

    /// The tiles that may have imagery, zoom by zoom, with neighbours close together. Empty land costs nothing.
    pub fn addresses(&self, job: &Job) -> Result<Vec<Address>> {
        let [columns, rows] = self.top;
        let mut candidates: Vec<_> =
            (0..columns * rows).map(|at| Address { zoom: 0, column: at % columns, row: at / columns }).collect();
        let mut all = Vec::new();
        for zoom in 0..=self.finest_zoom {
            let keep = |address: &Address| -> Result<_> {
                let view = self.view(*address);
                Ok((self.meets(&view) && job.may_show(&view)?).then_some(*address))
            };
            let kept: Vec<Address> =
                candidates.par_iter().map(keep).filter_map(Result::transpose).collect::<Result<_>>()?;
            // Once many tiles have nearly all their children, each further zoom will have about four times as many.
            let is_solid = kept.len() > 1 << 16 && kept.len() * 8 > candidates.len() * 7;
            let zooms_left = if is_solid { self.finest_zoom - zoom } else { 0 };
            if kept.len() as f64 * 4f64.powi(zooms_left.into()) > MOST_TILES {
                return Err(too_large());
            }
            let children = |&Address { column, row, .. }: &Address| {
                [0, 1, 2, 3].map(|at| Address { zoom: zoom + 1, column: 2 * column + at % 2, row: 2 * row + at / 2 })
            };
            candidates = kept.iter().filter(|_| zoom < self.finest_zoom).flat_map(children).collect();
            all.extend(kept);
        }
        Ok(all)
    }

    fn meets(&self, view: &View) -> bool {
        self.areas.iter().any(|area| area.intersects(&view.extent))
    }

    /// Draws the tiles at `addresses` and gives those with imagery to `write`, in that order.
    pub fn write(
        &self,
        job: &Job,
        addresses: &[Address],
        mut write: impl FnMut(Address, &[u8]) -> Result<()>,
    ) -> Result<Exported> {
        let (mut copied, mut coarsest_zoom) = (0, self.finest_zoom);
        let make = |address: &Address| self.draw(job, *address)?.map(|drawn| encode(job, drawn)).transpose();
        let tiles = job.stream(addresses, make, |address, (bytes, is_copy)| {
            copied += u64::from(is_copy);
            coarsest_zoom = coarsest_zoom.min(address.zoom);
            write(*address, &bytes)
        })?;
        let pixels = |length: f64| (length / self.pixel).round() as u64;
        Ok(Exported {
            crs: self.crs.to_string(),
            width: pixels(self.areas.iter().map(Extent::width).sum()),
            height: pixels(self.areas.first().map_or(0.0, Extent::height)),
            resolution: self.pixel,
            levels: usize::from(self.finest_zoom - coarsest_zoom) + 1,
            tiles,
            copied,
        })
    }

    fn draw(&self, job: &Job, address: Address) -> Result<Option<Drawn>> {
        let (view, selection) = (self.view(address), &job.export.selection);
        let parts = self.parts(&view);
        let picture = if parts == [view.rect()] {
            if let (Some(key), Encoding::Auto | Encoding::Jpeg) = (view.as_tile(), job.export.encoding) {
                return job.renderer.tile(job.snapshot, selection, key);
            }
            job.renderer.picture(job.snapshot, selection, &view)?
        } else {
            let mut picture = Picture::empty(view.width, view.height);
            for part in parts {
                picture.fill_from_at(&job.renderer.picture(job.snapshot, selection, &view.part(part))?, part.x, part.y);
            }
            picture
        };
        Ok((picture.coverage() != Coverage::Empty).then_some(Drawn::Picture(picture)))
    }
}

/// A tile's bytes, and whether they are the stored ones.
fn encode(job: &Job, drawn: Drawn) -> Result<(Bytes, bool)> {
    let picture = match drawn {
        Drawn::Stored(tile) => return Ok((tile.jpeg, true)),
        Drawn::Picture(picture) => picture,
    };
    let bytes = match job.export.encoding {
        Encoding::WebP => webp::encode(&picture),
        Encoding::Lossless => png::encode(&picture),
        Encoding::Auto if picture.coverage() == Coverage::Partial => png::encode(&picture),
        Encoding::Auto | Encoding::Jpeg => jpeg::encode_on(&picture, Rgba::WHITE, jpeg_quality(job.kind)),
    };
    Ok((bytes?.into(), false))
}
