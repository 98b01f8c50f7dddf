//! Where the cutter reads the tiles that it leaves alone, and puts those that it redraws.

use terra_grid::{Layer, TileKey};
use terra_warehouse::{Snapshot, Tile};

use crate::report::Error;

pub trait TileStore: Sync {
    /// The commit that the change starts from.
    fn base(&self) -> &Snapshot;

    /// A tile as the change has it so far.
    fn staged(&self, layer: &Layer, key: TileKey) -> Result<StagedTile, Error>;

    /// Takes the updates to one segment's square. There is one call for each square that has dirty tiles.
    fn stage(&self, layer: &Layer, updates: Vec<(TileKey, TileUpdate)>) -> Result<(), Error>;
}

pub struct StagedTile {
    pub tile: Option<Tile>,
    pub differs_from_base: bool,
}

/// What becomes of a dirty tile.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum TileUpdate {
    Write(Tile),
    Remove,
    /// No scene that comes or goes turned out to show in it, so it is to keep the base's bytes.
    AsInBase,
}
