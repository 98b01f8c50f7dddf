//! Reads a zone raster's pixels: decodes its tiles, and composites the vintages at each key.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use terra_grid::{Layer, TileKey};
use terra_raster::{Coverage, Raster, Rect};
use terra_tile::{NativeCoverage, StoredPixel};
use terra_warehouse::Tile;

use super::cache::{CachedPixel, PixelCache};
use super::cancellation::Cancellation;
use super::tile_source::TileSource;
use super::zone_raster::{Decoding, PixelFilter, ZoneRaster};
use crate::Result;

/// The warp works through a view in compact cells, so this many recent tiles spare nearly every second decoding.
const RECENT_TILES: NonZeroUsize = NonZeroUsize::new(64).unwrap();

/// Reads zone rasters for one view. Every step of a drawing comes here, so this is where a cancelled one stops.
pub struct PixelReader<'a, P> {
    source: TileSource<'a>,
    shared: &'a PixelCache,
    cancellation: &'a Cancellation,
    /// This view's own tiles, each with the part of it that was decoded. It serves even when `shared` is off.
    recent: LruCache<(Decoding, Rect), Arc<Raster<P>>>,
}

impl<'a, P: CachedPixel> PixelReader<'a, P> {
    pub fn new(source: TileSource<'a>, shared: &'a PixelCache, cancellation: &'a Cancellation) -> Self {
        Self { source, shared, cancellation, recent: LruCache::new(RECENT_TILES) }
    }

    pub fn has_tiles(&self, raster: &ZoneRaster) -> Result<bool> {
        self.cancellation.check()?;
        match raster.stored_tiles(self.source).next() {
            Some(first) => first.map(|_| true),
            None => Ok(false),
        }
    }

    pub fn read(&mut self, raster: &ZoneRaster, window: Rect) -> Result<Raster<P>> {
        let Some(inside) = window.intersection(raster.window) else {
            return Ok(Raster::empty(window.width, window.height));
        };
        let mut pixels = Raster::empty(inside.width, inside.height);
        for (key, place) in raster.tiles(inside) {
            self.cancellation.check()?;
            // A tile that no other view will see is decoded only as far as this one needs it.
            let wanted = if self.shared.is_on() { place } else { raster.window };
            let wanted = before_halving(relative_to(wanted, place), raster.level.halvings);
            if let Some(tile) = self.composite(raster, key, wanted)? {
                pixels.paste(&tile, place.x - inside.x, place.y - inside.y);
            }
        }
        raster.clip_to_zone(&mut pixels, inside);
        Ok(if inside == window { pixels } else { pixels.crop(relative_to(window, inside)) })
    }

    /// The raster's layers at one key, down to the first that leaves no gap.
    fn composite(&mut self, raster: &ZoneRaster, key: TileKey, wanted: Rect) -> Result<Option<Arc<Raster<P>>>> {
        let mut above: Option<Arc<Raster<P>>> = None;
        for pixels in &raster.layers {
            if above.as_ref().is_some_and(|above| above.coverage() == Coverage::Full) {
                break;
            }
            let Some(decoding) = raster.decoding(self.source, pixels, key)? else { continue };
            let Some(tile) = self.tile(&pixels.layer, key, decoding, wanted, above.as_deref())? else { continue };
            match &mut above {
                Some(above) => Arc::make_mut(above).fill_from(&tile),
                None => above = Some(tile),
            }
        }
        Ok(above)
    }

    /// `None` if the tile has nothing to add to what is `above` it.
    fn tile(
        &mut self,
        layer: &Layer,
        key: TileKey,
        decoding: Decoding,
        wanted: Rect,
        above: Option<&Raster<P>>,
    ) -> Result<Option<Arc<Raster<P>>>> {
        if let Some(pixels) = self.recent.get(&(decoding, wanted)) {
            return Ok(Some(Arc::clone(pixels)));
        }
        let pixels = match self.shared.get(decoding) {
            Some(pixels) => pixels,
            None => {
                let Some(tile) = self.source.tile(layer, key, self.cancellation)? else { return Ok(None) };
                let Some(pixels) = decode(&tile, decoding, wanted, above)? else { return Ok(None) };
                let pixels = Arc::new(pixels);
                self.shared.insert(decoding, &pixels);
                pixels
            }
        };
        self.recent.put((decoding, wanted), Arc::clone(&pixels));
        Ok(Some(pixels))
    }
}

/// `rect`, counted from the corner of `frame`.
fn relative_to(rect: Rect, frame: Rect) -> Rect {
    Rect { x: rect.x - frame.x, y: rect.y - frame.y, ..rect }
}

/// The stored pixels that become `rect` when their tile is halved so many times.
fn before_halving(rect: Rect, halvings: u8) -> Rect {
    Rect::new(rect.x << halvings, rect.y << halvings, rect.width << halvings, rect.height << halvings)
}

/// `None` if the tile has nothing to add to what is `above` it. Pixels outside `wanted` may be wrong.
fn decode<P: StoredPixel>(
    tile: &Tile,
    decoding: Decoding,
    wanted: Rect,
    above: Option<&Raster<P>>,
) -> Result<Option<Raster<P>>> {
    let mask = match decoding.filter {
        PixelFilter::All => terra_tile::decode_mask(tile)?,
        PixelFilter::Native => match NativeCoverage::of(tile)? {
            NativeCoverage::Nowhere => return Ok(None),
            NativeCoverage::Masked(native) => Some(native),
            NativeCoverage::Everywhere => terra_tile::decode_mask(tile)?,
        },
    };
    // Repeat flights have much the same outline, so along it most older tiles are wholly hidden and need no decoding.
    if decoding.halvings == 0
        && let (Some(mask), Some(above)) = (&mask, above)
        && above.mask().contains(mask)
    {
        return Ok(None);
    }
    let decoded = match decoding.filter {
        PixelFilter::All => P::decode_unmasked(tile, wanted)?,
        PixelFilter::Native => P::decode_native_unmasked(tile, wanted)?,
    };
    let Some(mut pixels) = decoded else { return Ok(None) };
    if let Some(mask) = &mask {
        pixels.keep(mask);
    }
    for _ in 0..decoding.halvings {
        pixels = pixels.halve();
    }
    Ok(Some(pixels))
}
