//! `terra load` and `terra withdraw`, judged by the tiles that they store.

mod changes;
mod formats;
mod interruptions;
mod pictures;
mod position;
mod rejects;
mod relief;
mod shards;

use std::collections::BTreeMap;

use terra_grid::{Layer, Scale, TileKey};
use terra_raster::{Heights, Mask, Picture, Pixel, Raster, Rect, heights, jpeg};
use terra_warehouse::Tile;

use crate::harness::Terra;

/// Typed before every fixture script.
const PRELUDE: &str = include_str!("fixtures.py");

impl Terra {
    /// Runs Python in the folder, with the helpers of `fixtures.py`, and gives what it prints.
    #[track_caller]
    fn python(&self, script: &str) -> String {
        self.gdal("python", &["-c", &format!("{PRELUDE}\n{script}")])
    }

    fn stored(&self) -> Stored {
        Stored(self.tiles())
    }
}

#[derive(PartialEq)]
struct Stored(BTreeMap<(Layer, TileKey), Tile>);

/// A window of a theme's stored tiles. `corner` is its north-west corner, in the zone's metres.
#[derive(Clone, Copy)]
struct Window<'a> {
    theme: &'a str,
    scale: u8,
    zone: &'a str,
    corner: [f64; 2],
    size: [u32; 2],
}

impl<'a> Window<'a> {
    /// The ground of the default scene.
    fn of(theme: &'a str) -> Self {
        Self { theme, scale: 10, zone: "12N", corner: [420_000.0, 4_510_000.0], size: [400, 400] }
    }
}

impl Stored {
    fn theme(&self, name: &str) -> Vec<(TileKey, &Tile)> {
        self.0
            .iter()
            .filter(|((layer, _), _)| layer.theme.as_str() == name)
            .map(|((_, key), tile)| (*key, tile))
            .collect()
    }

    fn picture(&self, window: Window) -> Picture {
        self.assemble(window, |tile| jpeg::decode(&tile.jpeg).unwrap())
    }

    fn heights(&self, window: Window) -> Heights {
        self.assemble(window, |tile| heights::decode(tile.heights.as_ref().unwrap()).unwrap())
    }

    fn assemble<P: Pixel>(&self, window: Window, decode: impl Fn(&Tile) -> Raster<P>) -> Raster<P> {
        let (scale, mut whole) = (Scale::new(window.scale).unwrap(), Raster::empty(window.size[0], window.size[1]));
        for (key, tile) in self
            .theme(window.theme)
            .into_iter()
            .filter(|(key, _)| key.scale == scale && key.zone.to_string() == window.zone)
        {
            let offset = [key.extent().min_x - window.corner[0], window.corner[1] - key.extent().max_y];
            let [x, y] = offset.map(|metres| (metres / scale.metres_per_pixel()).round() as i64);
            if Rect::new(x, y, 200, 200).intersection(whole.rect()).is_some() {
                let mut pixels = decode(tile);
                tile.mask.iter().for_each(|mask| pixels.keep(&Mask::decode(mask).unwrap()));
                whole.paste(&pixels, x, y);
            }
        }
        whole
    }

    /// Names the first tile that differs, not all the bytes of both.
    #[track_caller]
    fn assert_same(&self, other: &Self) {
        let differing = self.0.keys().chain(other.0.keys()).find(|key| self.0.get(key) != other.0.get(key));
        assert_eq!(differing.map(|(layer, key)| format!("{layer} {key}")), None);
    }
}

/// The mean and the largest difference of any channel, cover included.
fn difference(a: &Picture, b: &Picture) -> (f64, u8) {
    let channels = a
        .pixels()
        .iter()
        .zip(b.pixels())
        .flat_map(|(a, b)| [0, 1, 2, 3].map(|channel| a.0[channel].abs_diff(b.0[channel])));
    let (sum, most) = channels.fold((0.0, 0), |(sum, most), apart| (sum + f64::from(apart), apart.max(most)));
    (sum / (3 * a.pixels().len()) as f64, most)
}

fn drawn<P: Pixel>(raster: &Raster<P>) -> usize {
    raster.pixels().iter().filter(|pixel| !pixel.is_empty()).count()
}
