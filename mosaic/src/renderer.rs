//! The one renderer.

use terra_grid::{Crs, Extent, Kind, Scale, TileKey};
use terra_raster::jpeg::Quality;
use terra_raster::{Coverage, Heights, Picture, Raster, Rgba};
use terra_warehouse::{Snapshot, Tile, VintageSummary};

use crate::paint::paint;
use crate::plan::plan;
use crate::reader::{PixelCache, Reader, Stored};
use crate::{Error, Result, Selection, View, geotiff};

/// The grid's height, in tiles of the coarsest scale. It is one such tile wide.
const GRID_ROWS: u32 = 8;

/// Draws views of a warehouse. Every call blocks, and any number may run at once.
pub struct Renderer {
    cache: PixelCache,
}

pub enum Drawn {
    /// Full and on top, so its JPEG is the whole answer.
    Stored(Tile),
    Picture(Picture),
}

/// How pictures of a kind are encoded as JPEG.
pub fn jpeg_quality(kind: Kind) -> Quality {
    if kind == Kind::Topo { Quality::Lines } else { Quality::Photo }
}

impl Renderer {
    /// Keeps up to `cache_bytes` of decoded tiles between calls; none if zero.
    pub fn new(cache_bytes: u64) -> Self {
        Self { cache: PixelCache::new(cache_bytes) }
    }

    /// Each pixel is opaque or empty. Relief is drawn as its hillshade.
    pub fn picture(&self, snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Picture> {
        self.draw(snapshot, selection, &selection.vintages(snapshot)?, view)
    }

    pub fn heights(&self, snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Heights> {
        let theme = &selection.find(snapshot)?.theme;
        if theme.kind != Kind::Relief {
            return Err(Error::Invalid(format!("the theme {} holds {}, which has no heights", theme.name, theme.kind)));
        }
        self.draw(snapshot, selection, &selection.vintages(snapshot)?, view)
    }

    /// Metres, interpolated in the top model at its finest scale.
    pub fn elevation(&self, snapshot: &Snapshot, selection: &Selection, lon: f64, lat: f64) -> Result<Option<f32>> {
        let millimetre = Extent { min_x: lon, min_y: lat, max_x: lon, max_y: lat }.grown(5e-9);
        Ok(self.heights(snapshot, selection, &View::new(Crs::wgs84(), millimetre, 1, 1)?)?.get(0, 0).metres())
    }

    /// A tile of the grid at any scale, or `None` if it has no imagery.
    pub fn tile(&self, snapshot: &Snapshot, selection: &Selection, key: TileKey) -> Result<Option<Drawn>> {
        let vintages = selection.vintages(snapshot)?;
        let columns = 1 << (Scale::COARSEST.get() - key.scale.get());
        if key.x >= columns || key.y >= GRID_ROWS * columns {
            return Ok(None);
        }
        for (depth, vintage) in vintages.iter().enumerate() {
            let Some(tile) = snapshot.tile(&selection.layer(vintage.vintage), key)? else { continue };
            let is_on_top = || -> Result<bool> {
                let above = || self.draw::<Rgba>(snapshot, selection, &vintages[..depth], &View::of_tile(key));
                Ok(depth == 0 || above()?.coverage() == Coverage::Empty)
            };
            if tile.mask.is_none() && is_on_top()? {
                return Ok(Some(Drawn::Stored(tile)));
            }
            break;
        }
        let picture: Picture = self.draw(snapshot, selection, &vintages, &View::of_tile(key))?;
        Ok((picture.coverage() != Coverage::Empty).then_some(Drawn::Picture(picture)))
    }

    /// A view as a lossless GeoTIFF, of heights for relief; `None` if it has no imagery.
    pub fn geotiff(&self, snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Option<Vec<u8>>> {
        let theme = selection.find(snapshot)?;
        let credit = selection.credit(theme);
        if theme.theme.kind == Kind::Relief {
            geotiff::in_memory(view, &credit, &self.heights(snapshot, selection, view)?, geotiff::HEIGHTS)
        } else {
            geotiff::in_memory(view, &credit, &self.picture(snapshot, selection, view)?, geotiff::LOSSLESS)
        }
    }

    fn draw<P: Stored>(
        &self,
        snapshot: &Snapshot,
        selection: &Selection,
        vintages: &[&VintageSummary],
        view: &View,
    ) -> Result<Raster<P>> {
        paint(&plan(selection, vintages, view)?, view, &mut Reader::new(snapshot, &self.cache))
    }
}
