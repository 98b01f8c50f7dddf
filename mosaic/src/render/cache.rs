//! Decoded tiles, shared by all requests. Keys are contents, so nothing is ever out of date.

use std::any::TypeId;
use std::sync::Arc;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use terra_raster::{Height, Heights, Picture, Raster, Rgba};
use terra_tile::StoredPixel;

use super::zone_raster::Decoding;

pub struct PixelCache {
    /// `None` if the cache is off.
    tiles: Option<Cache<PixelKey, DecodedTile>>,
}

#[derive(PartialEq, Eq, Hash)]
struct PixelKey {
    decoding: Decoding,
    /// A relief tile has both colours and heights.
    pixel_type: TypeId,
}

#[derive(Clone)]
pub enum DecodedTile {
    Picture(Arc<Picture>),
    Heights(Arc<Heights>),
}

/// A type of pixel that the cache can hold.
pub trait CachedPixel: StoredPixel {
    fn to_cached(raster: Arc<Raster<Self>>) -> DecodedTile;

    fn from_cached(decoded: DecodedTile) -> Option<Arc<Raster<Self>>>;
}

impl PixelCache {
    /// With no bytes, the cache is off.
    pub fn new(max_bytes: u64) -> Self {
        if max_bytes == 0 {
            return Self { tiles: None };
        }
        let tiles = Cache::builder()
            .max_capacity(max_bytes)
            .weigher(|_, decoded: &DecodedTile| decoded.bytes() as u32)
            // A tile is wanted again by the neighbouring views at once or not for long, so recency beats frequency.
            .eviction_policy(EvictionPolicy::lru())
            .build();
        Self { tiles: Some(tiles) }
    }

    pub fn is_on(&self) -> bool {
        self.tiles.is_some()
    }

    pub fn get<P: CachedPixel>(&self, decoding: Decoding) -> Option<Arc<Raster<P>>> {
        let decoded = self.tiles.as_ref()?.get(&PixelKey { decoding, pixel_type: TypeId::of::<P>() })?;
        P::from_cached(decoded)
    }

    pub fn insert<P: CachedPixel>(&self, decoding: Decoding, raster: &Arc<Raster<P>>) {
        if let Some(tiles) = &self.tiles {
            tiles.insert(PixelKey { decoding, pixel_type: TypeId::of::<P>() }, P::to_cached(Arc::clone(raster)));
        }
    }
}

impl DecodedTile {
    fn bytes(&self) -> usize {
        match self {
            Self::Picture(picture) => size_of_val(picture.pixels()),
            Self::Heights(heights) => size_of_val(heights.pixels()),
        }
    }
}

impl CachedPixel for Rgba {
    fn to_cached(raster: Arc<Picture>) -> DecodedTile {
        DecodedTile::Picture(raster)
    }

    fn from_cached(decoded: DecodedTile) -> Option<Arc<Picture>> {
        if let DecodedTile::Picture(picture) = decoded { Some(picture) } else { None }
    }
}

impl CachedPixel for Height {
    fn to_cached(raster: Arc<Heights>) -> DecodedTile {
        DecodedTile::Heights(raster)
    }

    fn from_cached(decoded: DecodedTile) -> Option<Arc<Heights>> {
        if let DecodedTile::Heights(heights) = decoded { Some(heights) } else { None }
    }
}
