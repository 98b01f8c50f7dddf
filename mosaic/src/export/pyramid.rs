//! The tiles of GeoPackage, MBTiles and PMTiles: a quadtree over the exported area.

use rayon::prelude::*;
use terra_grid::{Extent, TILE_PIXELS, TileMatrixSet, web_mercator};
use terra_raster::{Coverage, Picture, Rect};
use terra_tile::{EncodedPicture, PictureEncoding};

use super::exporter::{Exported, Exporter};
use crate::{RequestError, Result, View};

/// In one zoom: about a million million pixels. The address of every tile is held in memory.
const MAX_TILES: f64 = (1u32 << 24) as f64;
/// The finest zoom may have pixels this many times the view's, which spares the next zoom's four times as many tiles.
const MAX_COARSENING: f64 = 1.1;
/// A zoom is solid imagery if it has more than this many tiles, and they are more than this fraction of its candidates.
const MIN_SOLID_TILES: usize = 1 << 16;
const MIN_SOLID_FRACTION: f64 = 7.0 / 8.0;

/// A tile's place, with rows counted from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ZoomAddress {
    pub zoom: u8,
    pub column: u32,
    pub row: u32,
}

impl ZoomAddress {
    /// Row by row from the top left.
    fn children(self) -> [Self; 4] {
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[across, down]| Self {
            zoom: self.zoom + 1,
            column: 2 * self.column + across,
            row: 2 * self.row + down,
        })
    }
}

pub struct ExportPyramid {
    pub set: TileMatrixSet,
    pub finest_zoom: u8,
    /// What is exported: one box, or the two sides of 180°.
    pub areas: Vec<Extent>,
}

impl ExportPyramid {
    /// The world's usual grid, down to the first zoom that keeps a Web Mercator view's detail.
    pub fn web_mercator(view: &View) -> Self {
        let set = TileMatrixSet::web_mercator();
        let [view_pixel, _] = view.pixel();
        let keeps_detail = |zoom: &u8| set.matrix(*zoom).cell <= MAX_COARSENING * view_pixel;
        let finest_zoom = (0..web_mercator::MAX_ZOOM).find(keeps_detail).unwrap_or(web_mercator::MAX_ZOOM);

        // GDAL takes the stated bounds for pixel edges, and would shift the picture if they were not.
        let pixel = set.matrix(finest_zoom).cell;
        let [min_x, min_y] = [view.extent.min_x, view.extent.min_y].map(|edge| (edge / pixel).floor() * pixel);
        let [max_x, max_y] = [view.extent.max_x, view.extent.max_y].map(|edge| (edge / pixel).ceil() * pixel);

        // What runs on past 180° comes back in at the other side of the world.
        let world = set.extent();
        let mut areas = Vec::new();
        for shift in [-world.width(), 0.0, world.width()] {
            let shifted = Extent { min_x: min_x + shift, min_y, max_x: max_x + shift, max_y };
            areas.extend(shifted.intersection(&world));
        }
        Self { set, finest_zoom, areas }
    }

    /// A grid whose finest zoom has the view's pixels. If those are stored pixels, its tiles are the stored tiles.
    pub fn around(view: &View) -> Self {
        let is_native = view.scale().is_some();
        let tile_pixels = if is_native { TILE_PIXELS } else { web_mercator::TILE_PIXELS };
        let tiles_across = view.width.max(view.height).div_ceil(tile_pixels);
        let finest_zoom = tiles_across.next_power_of_two().ilog2() as u8;
        let [pixel, _] = view.pixel();
        let coarsest_cell = pixel * f64::from(1u32 << finest_zoom);

        // One tile of zoom 0 is as large as the view. But to line up with the stored tiles it must start at a multiple
        // of its own size, and then the view may reach into a second column or row.
        let area = view.extent;
        let side = coarsest_cell * f64::from(tile_pixels);
        let crs = view.crs.clone();
        let set = if is_native {
            let left = (area.min_x / side).floor() * side;
            let top = (area.max_y / side).ceil() * side;
            let columns = ((area.max_x - left) / side).ceil() as u64;
            let rows = ((top - area.min_y) / side).ceil() as u64;
            TileMatrixSet::custom(crs, [left, top], coarsest_cell, tile_pixels, columns, rows)
        } else {
            TileMatrixSet::custom(crs, [area.min_x, area.max_y], coarsest_cell, tile_pixels, 1, 1)
        };
        Self { set, finest_zoom, areas: vec![area] }
    }

    /// The tiles that may have imagery, zoom by zoom, with neighbours close together.
    ///
    /// Only the children of the tiles kept at one zoom are candidates at the next, so empty land costs nothing.
    pub fn addresses(&self, exporter: &Exporter) -> Result<Vec<ZoomAddress>> {
        let coarsest = self.set.matrix(0);
        let mut candidates = Vec::new();
        for row in 0..coarsest.rows as u32 {
            candidates.extend((0..coarsest.columns as u32).map(|column| ZoomAddress { zoom: 0, column, row }));
        }
        let mut all = Vec::new();
        for zoom in 0..=self.finest_zoom {
            let kept = self.with_imagery(exporter, &candidates)?;
            // In solid imagery each further zoom will have about four times as many tiles, so refuse without counting.
            let is_solid =
                kept.len() > MIN_SOLID_TILES && kept.len() as f64 > MIN_SOLID_FRACTION * candidates.len() as f64;
            let zooms_foreseen = if is_solid { self.finest_zoom - zoom } else { 0 };
            if kept.len() as f64 * 4f64.powi(zooms_foreseen.into()) > MAX_TILES {
                return Err(RequestError::ExportTooLarge.into());
            }
            if zoom < self.finest_zoom {
                candidates = kept.iter().flat_map(|address| address.children()).collect();
            }
            all.extend(kept);
        }
        Ok(all)
    }

    /// Draws the tiles at `addresses` and gives those with imagery to `write`, in that order.
    pub fn write(
        &self,
        exporter: &Exporter,
        addresses: &[ZoomAddress],
        mut write: impl FnMut(ZoomAddress, &[u8]) -> Result<()>,
    ) -> Result<Exported> {
        let mut copied = 0;
        let mut coarsest_zoom = self.finest_zoom;
        let make = |address: &ZoomAddress| self.draw(exporter, *address);
        let tiles = exporter.stream(addresses, make, |address, picture| {
            copied += u64::from(picture.is_stored);
            coarsest_zoom = coarsest_zoom.min(address.zoom);
            write(*address, &picture.bytes)
        })?;
        let resolution = self.set.matrix(self.finest_zoom).cell;
        let pixels = |length: f64| (length / resolution).round() as u64;
        Ok(Exported {
            crs: self.set.crs().to_string(),
            width: pixels(self.areas.iter().map(Extent::width).sum()),
            height: pixels(self.areas.first().map_or(0.0, Extent::height)),
            resolution,
            levels: usize::from(self.finest_zoom - coarsest_zoom) + 1,
            tiles,
            copied,
            legend: exporter.legend(),
        })
    }

    fn view(&self, address: ZoomAddress) -> View {
        let extent = self.set.matrix(address.zoom).tile_extent(address.column, address.row);
        let side = self.set.tile_pixels();
        View { crs: self.set.crs().clone(), extent, width: side, height: side }
    }

    /// The candidates that meet the exported area and may have imagery.
    fn with_imagery(&self, exporter: &Exporter, candidates: &[ZoomAddress]) -> Result<Vec<ZoomAddress>> {
        let keep = |address: &ZoomAddress| {
            let view = self.view(*address);
            if !self.areas.iter().any(|area| area.intersects(&view.extent)) {
                return None;
            }
            match exporter.may_show(&view) {
                Ok(true) => Some(Ok(*address)),
                Ok(false) => None,
                Err(error) => Some(Err(error)),
            }
        };
        candidates.par_iter().filter_map(keep).collect()
    }

    /// `None` if the exported part of the tile has no imagery.
    fn draw(&self, exporter: &Exporter, address: ZoomAddress) -> Result<Option<EncodedPicture>> {
        let encoding = PictureEncoding::from(exporter.export.encoding.tile_format());
        let view = self.view(address);
        let exported_parts: Vec<Rect> = self.areas.iter().filter_map(|area| view.pixels_in(area)).collect();
        let is_whole = exported_parts == [view.rect()];
        if is_whole && let Some(key) = view.as_tile() {
            return exporter.renderer.encoded_tile(exporter.snapshot, &exporter.layer, key, encoding);
        }
        let picture = if is_whole { exporter.picture(&view)? } else { draw_parts(exporter, &view, &exported_parts)? };
        if picture.coverage() == Coverage::Empty {
            return Ok(None);
        }
        Ok(Some(encoding.encode(picture, exporter.jpeg_quality())?))
    }
}

/// A view that is empty outside `parts`.
fn draw_parts(exporter: &Exporter, view: &View, parts: &[Rect]) -> Result<Picture> {
    let mut picture = Picture::empty(view.width, view.height);
    for &part in parts {
        picture.fill_from_at(&exporter.picture(&view.part(part))?, part.x, part.y);
    }
    Ok(picture)
}
