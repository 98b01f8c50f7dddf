//! Draws a view of the stored tiles, in three steps.
//!
//! 1. `zone_plan` cuts the view into pieces that each show one zone at one level of detail.
//! 2. `stack` lists, from the top down, the zone rasters that may show in those pieces. It reads no tile.
//! 3. `paint` warps each zone raster onto the view until no gap is left, and `reader` decodes tiles as it needs them.
//!
//! `work` takes the first two steps to estimate what the third will cost.

mod cache;
mod cancellation;
mod ground;
mod level;
mod nearest_height;
mod paint;
mod reader;
mod renderer;
mod stack;
mod stored_tile;
mod terrarium;
mod tile_source;
mod visible;
mod work;
mod zone_plan;
mod zone_raster;

pub use cancellation::Cancellation;
pub use renderer::Renderer;
pub use stack::content_key;
pub(crate) use stack::loaded_zones;
pub use stored_tile::top_tile_if_ready;
pub use terrarium::terrarium_surroundings;
pub use work::Work;
