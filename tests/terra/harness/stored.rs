//! The tiles in a warehouse, read without the server, and pictures assembled from them.

use std::collections::BTreeMap;
use std::fs;

use terra_grid::{Layer, Scale, TILE_PIXELS, TileKey};
use terra_raster::{Heights, Picture, Pixel, Raster, Rect};
use terra_tile::StoredPixel;
use terra_warehouse::{Location, Tile, Warehouse};

use super::Terra;

/// Every stored tile.
#[derive(PartialEq)]
pub struct Stored(pub BTreeMap<(Layer, TileKey), Tile>);

/// A window of a theme's stored tiles.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub theme: &'a str,
    pub scale: u8,
    pub zone: &'a str,
    /// The north-west corner, in the zone's metres.
    pub corner: [f64; 2],
    /// Width and height, in pixels.
    pub size: [u32; 2],
}

impl<'a> Window<'a> {
    /// The ground of the default scene.
    pub fn of(theme: &'a str) -> Self {
        Self { theme, scale: 10, zone: "12N", corner: [420_000.0, 4_510_000.0], size: [400, 400] }
    }
}

impl Terra {
    pub fn tiles(&self) -> BTreeMap<(Layer, TileKey), Tile> {
        let snapshot = Warehouse::open(&Location::from(self.path("warehouse").as_path())).unwrap().snapshot();
        let mut tiles = BTreeMap::new();
        for theme in snapshot.themes() {
            for vintage in &theme.vintages {
                let layer = Layer { theme: theme.theme.name.clone(), vintage: vintage.vintage };
                let mut squares = Vec::new();
                for zone in &vintage.zones {
                    for scale in Scale::all() {
                        squares.extend(snapshot.squares(&layer, scale, zone.zone).unwrap());
                    }
                }
                for (square, _) in squares {
                    for (key, tile) in snapshot.segment_tiles(&layer, square).unwrap() {
                        tiles.insert((layer.clone(), key), tile);
                    }
                }
            }
        }
        tiles
    }

    pub fn stored(&self) -> Stored {
        Stored(self.tiles())
    }

    /// Deletes the segment that holds a tile's JPEG from all three mirrors.
    #[track_caller]
    pub fn lose_every_copy(&self, jpeg: &[u8]) {
        // A segment spreads a tile over several pages, so look for just a short piece of it.
        let tail = &jpeg[jpeg.len() - 32..];
        let mut copies = self.warehouse_files();
        copies.retain(|path| fs::read(path).unwrap().windows(tail.len()).any(|bytes| bytes == tail));
        assert_eq!(copies.len(), 3);
        for path in copies {
            fs::remove_file(path).unwrap();
        }
    }
}

impl Stored {
    pub fn keys(&self) -> impl Iterator<Item = TileKey> {
        self.0.keys().map(|(_, key)| *key)
    }

    pub fn theme(&self, name: &str) -> Vec<(TileKey, &Tile)> {
        let tiles = self.0.iter().filter(|((layer, _), _)| layer.theme.as_str() == name);
        tiles.map(|((_, key), tile)| (*key, tile)).collect()
    }

    /// The JPEG of the first tile with a key such as `10/12N/2100/22548`.
    pub fn jpeg(&self, key: &str) -> Vec<u8> {
        let (_, tile) = self.0.iter().find(|((_, stored), _)| stored.to_string() == key).unwrap();
        terra_tile::jpeg(tile).to_vec()
    }

    /// Just the vintages of one year.
    pub fn year(&self, year: u16) -> Self {
        let mut tiles = self.0.clone();
        tiles.retain(|(layer, _), _| layer.vintage.year() == Some(year));
        Self(tiles)
    }

    pub fn picture(&self, window: Window) -> Picture {
        self.assemble(window)
    }

    pub fn heights(&self, window: Window) -> Heights {
        self.assemble(window)
    }

    fn assemble<P: StoredPixel>(&self, window: Window) -> Raster<P> {
        let scale = Scale::new(window.scale).unwrap();
        let [west, north] = window.corner;
        let [width, height] = window.size;
        let mut whole = Raster::empty(width, height);
        for (key, tile) in self.theme(window.theme) {
            if key.scale() != scale || key.zone().to_string() != window.zone {
                continue;
            }
            let left = ((key.extent().min_x - west) / scale.metres_per_pixel()).round() as i64;
            let top = ((north - key.extent().max_y) / scale.metres_per_pixel()).round() as i64;
            if Rect::new(left, top, TILE_PIXELS, TILE_PIXELS).intersection(whole.rect()).is_none() {
                continue;
            }
            whole.paste(&terra_tile::decode(tile).unwrap().unwrap(), left, top);
        }
        whole
    }

    /// Names the first tile that differs, not all the bytes of both.
    #[track_caller]
    pub fn assert_same(&self, other: &Self) {
        let differing = self.0.keys().chain(other.0.keys()).find(|key| self.0.get(key) != other.0.get(key));
        assert_eq!(differing.map(|(layer, key)| format!("{layer} {key}")), None);
    }
}

/// How far apart two pictures are, in levels of 255. Alpha counts as a channel.
#[derive(Debug)]
pub struct Difference {
    /// The sum over all four channels, for each sample of colour.
    pub mean: f64,
    pub max: u8,
}

pub fn difference(first: &Picture, second: &Picture) -> Difference {
    let mut sum = 0.0;
    let mut max = 0;
    for (first, second) in first.pixels().iter().zip(second.pixels()) {
        for (first, second) in first.0.into_iter().zip(second.0) {
            let apart = first.abs_diff(second);
            sum += f64::from(apart);
            max = apart.max(max);
        }
    }
    let colour_samples = 3 * first.pixels().len();
    Difference { mean: sum / colour_samples as f64, max }
}

/// How many pixels hold data.
pub fn drawn<P: Pixel>(raster: &Raster<P>) -> usize {
    raster.pixels().iter().filter(|pixel| !pixel.is_empty()).count()
}
