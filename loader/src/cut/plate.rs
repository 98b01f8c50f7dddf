//! A tile's pixels before they are encoded.

use bytes::Bytes;
use terra_grid::{Kind, TILE_PIXELS};
use terra_raster::jpeg::{self, Quality};
use terra_raster::{Coverage, Error, Height, Heights, Mask, Picture, heights, lossless};
use terra_warehouse::Tile;

/// A settled picture, and for relief the heights that it shades, rounded as they are stored.
#[derive(Clone)]
pub struct Plate {
    pub picture: Picture,
    pub heights: Option<Heights>,
}

impl Plate {
    /// Four halved children, in the order of `Node::children`.
    pub fn join(quarters: [Option<&Self>; 4]) -> Option<Self> {
        let has_heights = quarters.iter().flatten().next()?.heights.is_some();
        let (mut picture, mut heights) =
            (Picture::empty(TILE_PIXELS, TILE_PIXELS), has_heights.then(|| Heights::empty(TILE_PIXELS, TILE_PIXELS)));
        for (place, quarter) in (0..).zip(quarters) {
            let Some(quarter) = quarter else { continue };
            let [x, y] = [place % 2, place / 2].map(|half| half * i64::from(TILE_PIXELS / 2));
            picture.paste(&quarter.picture, x, y);
            if let Some((heights, quarter)) = heights.as_mut().zip(quarter.heights.as_ref()) {
                heights.paste(quarter, x, y);
            }
        }
        Some(Self { picture, heights })
    }

    pub fn over(mut self, below: &Self) -> Self {
        self.picture.fill_from(&below.picture);
        if let Some((heights, below)) = self.heights.as_mut().zip(below.heights.as_ref()) {
            heights.fill_from(below);
        }
        self
    }

    /// Shade is averaged like any picture, not worked out again, so it needs no neighbours and has no seams.
    pub fn halve(&self) -> Self {
        Self { picture: self.picture.halve(), heights: self.heights.as_ref().map(halve_heights) }
    }

    /// The halved plate of a stored tile, if the tile keeps it.
    pub fn half_of(tile: &Tile) -> Result<Option<Self>, Error> {
        let Some(reduced) = &tile.reduced else { return Ok(None) };
        let heights = tile.heights.as_deref().map(heights::decode).transpose()?;
        Ok(Some(Self { picture: lossless::decode(reduced)?, heights: heights.as_ref().map(halve_heights) }))
    }

    /// `native` is where scenes of the tile's own scale have data: `None` if nowhere, `Some(None)` if everywhere.
    pub fn encode(&self, kind: Kind, native: Option<Option<Mask>>, half: Option<&Self>) -> Result<Tile, Error> {
        let quality = if kind == Kind::Topo { Quality::Lines } else { Quality::Photo };
        let mask = (self.picture.coverage() != Coverage::Full).then(|| self.picture.mask().encode());
        let native = native.map(|mask| mask.map_or(Ok(Vec::new()), |mask| mask.encode()));
        let bytes = |part: Option<Result<Vec<u8>, Error>>| part.transpose().map(|part| part.map(Bytes::from));
        Ok(Tile {
            jpeg: jpeg::encode(&self.picture, quality)?.into(),
            mask: bytes(mask)?,
            native: bytes(native)?,
            heights: bytes(self.heights.as_ref().map(heights::encode))?,
            reduced: bytes(half.map(|half| lossless::encode(&half.picture)))?,
        })
    }
}

fn halve_heights(heights: &Heights) -> Heights {
    heights.halve().map(Height::rounded)
}
