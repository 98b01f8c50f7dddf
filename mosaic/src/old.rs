//! What the server still calls.

use terra_grid::TileKey;
use terra_raster::{Coverage, Picture};
pub use terra_tile::jpeg_quality;
use terra_warehouse::{Snapshot, Tile};

pub use crate::render::terrarium::colours as terrarium;
use crate::{Error, ErrorKind, Renderer, Result, Selection, View};

pub enum Drawn {
    Stored(Tile),
    Picture(Picture),
}

pub enum Fault {
    Request,
    Absent,
    Storage,
}

impl Error {
    pub fn fault(&self) -> Fault {
        match self.kind() {
            ErrorKind::Request(_) => Fault::Request,
            ErrorKind::Absent => Fault::Absent,
            ErrorKind::Storage => Fault::Storage,
        }
    }
}

impl Renderer {
    pub fn tile(&self, snapshot: &Snapshot, selection: &Selection, key: TileKey) -> Result<Option<Drawn>> {
        if TileKey::new(key.scale(), key.zone(), key.x(), key.y()).is_none() {
            return Ok(None);
        }
        if let Some(tile) = self.full_tile_on_top(snapshot, selection, key)? {
            return Ok(Some(Drawn::Stored(tile)));
        }
        let picture = self.picture(snapshot, selection, &View::of_tile(key))?;
        Ok((picture.coverage() != Coverage::Empty).then_some(Drawn::Picture(picture)))
    }
}
