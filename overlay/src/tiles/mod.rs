//! Mapbox vector tiles, at a bounded cost at every zoom.
//!
//! Features are clipped into a quadtree of tiles, until each leaf is light enough to draw at once. The tiles above the
//! leaves are drawn at import, generalised if they are crowded, and stored. The rest are cut from their leaf on demand.

mod address;
mod drawing;
mod labels;
mod mvt;
mod piece;
mod quadtree;
mod stand_ins;

pub use address::{MAX_ZOOM, TileAddress};
pub use drawing::draw_features;
pub use labels::{LABEL_LAYER, draw_labels};
pub use piece::Piece;
pub use quadtree::{Node, Quadtree};
