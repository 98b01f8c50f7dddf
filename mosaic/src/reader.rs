//! Reading a sheet's pixels: decoding tiles, remembering them, and stacking the vintages at each key.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use terra_grid::{Layer, TileKey};
use terra_raster::{Coverage, Height, Heights, Mask, Picture, Pixel, Raster, Rect, Rgba, heights, jpeg};
use terra_warehouse::{Snapshot, Tile};

use crate::Result;
use crate::sheet::{Decoding, Sheet};

/// The warp works through a view in compact cells, so this many recent tiles spare nearly every second decoding.
const RECENT_TILES: NonZeroUsize = NonZeroUsize::new(64).unwrap();

/// Decoded tiles, shared by all requests. Keys are contents, so nothing is ever out of date.
pub struct PixelCache(Option<Cache<(Decoding, bool), Decoded>>);

#[derive(Clone)]
pub enum Decoded {
    Picture(Arc<Picture>),
    Heights(Arc<Heights>),
}

impl PixelCache {
    pub fn new(bytes: u64) -> Self {
        let weight = |_: &(Decoding, bool), decoded: &Decoded| match decoded {
            Decoded::Picture(picture) => size_of_val(picture.pixels()) as u32,
            Decoded::Heights(heights) => size_of_val(heights.pixels()) as u32,
        };
        // A tile is wanted again by the neighbouring views at once or not for long, so recency beats frequency.
        let build =
            || Cache::builder().max_capacity(bytes).weigher(weight).eviction_policy(EvictionPolicy::lru()).build();
        Self((bytes > 0).then(build))
    }
}

/// A pixel that tiles store: colour or height.
pub trait Stored: Pixel {
    const IS_HEIGHT: bool;

    /// Pixels outside `part` may be wrong.
    fn decode(tile: &Tile, part: Rect) -> Result<Option<Raster<Self>>>;

    fn wrap(raster: Arc<Raster<Self>>) -> Decoded;

    fn unwrap(decoded: Decoded) -> Option<Arc<Raster<Self>>>;
}

impl Stored for Rgba {
    const IS_HEIGHT: bool = false;

    fn decode(tile: &Tile, part: Rect) -> Result<Option<Picture>> {
        Ok(Some(jpeg::decode_part(&tile.jpeg, part)?))
    }

    fn wrap(raster: Arc<Picture>) -> Decoded {
        Decoded::Picture(raster)
    }

    fn unwrap(decoded: Decoded) -> Option<Arc<Picture>> {
        if let Decoded::Picture(picture) = decoded { Some(picture) } else { None }
    }
}

impl Stored for Height {
    const IS_HEIGHT: bool = true;

    fn decode(tile: &Tile, _: Rect) -> Result<Option<Heights>> {
        Ok(tile.heights.as_deref().map(heights::decode).transpose()?)
    }

    fn wrap(raster: Arc<Heights>) -> Decoded {
        Decoded::Heights(raster)
    }

    fn unwrap(decoded: Decoded) -> Option<Arc<Heights>> {
        if let Decoded::Heights(heights) = decoded { Some(heights) } else { None }
    }
}

/// Reads sheets for one view.
pub struct Reader<'a, P> {
    snapshot: &'a Snapshot,
    shared: &'a PixelCache,
    recent: LruCache<(Decoding, Rect), Arc<Raster<P>>>,
}

impl<'a, P: Stored> Reader<'a, P> {
    pub fn new(snapshot: &'a Snapshot, shared: &'a PixelCache) -> Self {
        Self { snapshot, shared, recent: LruCache::new(RECENT_TILES) }
    }

    pub fn has_tiles(&self, sheet: &Sheet) -> Result<bool> {
        Ok(sheet.stored(self.snapshot).next().transpose()?.is_some())
    }

    pub fn read(&mut self, sheet: &Sheet, window: Rect) -> Result<Raster<P>> {
        let Some(inside) = window.intersection(sheet.window) else {
            return Ok(Raster::empty(window.width, window.height));
        };
        let mut raster = Raster::empty(inside.width, inside.height);
        for (key, place) in sheet.tiles(inside) {
            // A tile that no other view will see is decoded only as far as this one needs it.
            let wanted = if self.shared.0.is_none() { sheet.window } else { place };
            let (Rect { x, y, width, height }, doublings) = (within(wanted, place), sheet.level.halvings);
            let part = Rect::new(x << doublings, y << doublings, width << doublings, height << doublings);
            if let Some(tile) = self.composite(sheet, key, part)? {
                raster.paste(&tile, place.x - inside.x, place.y - inside.y);
            }
        }
        sheet.cut_to_zone(&mut raster, inside);
        Ok(if inside == window { raster } else { raster.crop(within(window, inside)) })
    }

    /// The sheet's sources at one key, down to the first that leaves no gap.
    fn composite(&mut self, sheet: &Sheet, key: TileKey, part: Rect) -> Result<Option<Arc<Raster<P>>>> {
        let mut above: Option<Arc<Raster<P>>> = None;
        for source in &sheet.sources {
            if above.as_ref().is_some_and(|above| above.coverage() == Coverage::Full) {
                break;
            }
            let Some(decoding) = sheet.decoding(self.snapshot, source, key)? else { continue };
            match (self.tile(&source.layer, key, decoding, part, above.as_deref())?, &mut above) {
                (Some(below), Some(above)) => Arc::make_mut(above).fill_from(&below),
                (top, None) => above = top,
                (None, Some(_)) => {}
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
        part: Rect,
        above: Option<&Raster<P>>,
    ) -> Result<Option<Arc<Raster<P>>>> {
        if let Some(raster) = self.recent.get(&(decoding, part)) {
            return Ok(Some(Arc::clone(raster)));
        }
        let shared_key = (decoding, P::IS_HEIGHT);
        let raster = match self.shared.0.as_ref().and_then(|cache| P::unwrap(cache.get(&shared_key)?)) {
            Some(raster) => raster,
            None => {
                let Some(tile) = self.snapshot.tile(layer, key)? else { return Ok(None) };
                let Some(raster) = decode(&tile, decoding, part, above)?.map(Arc::new) else { return Ok(None) };
                if let Some(cache) = &self.shared.0 {
                    cache.insert(shared_key, P::wrap(Arc::clone(&raster)));
                }
                raster
            }
        };
        self.recent.put((decoding, part), Arc::clone(&raster));
        Ok(Some(raster))
    }
}

/// `rect`, counted from the corner of `frame`.
fn within(rect: Rect, frame: Rect) -> Rect {
    Rect { x: rect.x - frame.x, y: rect.y - frame.y, ..rect }
}

fn decode<P: Stored>(
    tile: &Tile,
    decoding: Decoding,
    part: Rect,
    above: Option<&Raster<P>>,
) -> Result<Option<Raster<P>>> {
    let mask = match (decoding.native_only, &tile.native) {
        (true, None) => return Ok(None),
        (true, Some(native)) if !native.is_empty() => Some(native),
        _ => tile.mask.as_ref(),
    };
    let mask = mask.map(|bytes| Mask::decode(bytes)).transpose()?;
    // Repeat flights have much the same outline, so along it most of a stack is hidden.
    if decoding.halvings == 0 && mask.as_ref().zip(above).is_some_and(|(mask, above)| above.mask().contains(mask)) {
        return Ok(None);
    }
    Ok(P::decode(tile, part)?.map(|mut raster| {
        if let Some(mask) = &mask {
            raster.keep(mask);
        }
        (0..decoding.halvings).fold(raster, |raster, _| raster.halve())
    }))
}
