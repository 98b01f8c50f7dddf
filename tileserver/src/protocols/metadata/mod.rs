//! What several protocols say about a layer in the same way. There are no routes here.

pub mod collection;
pub mod link;
pub mod matrix_sets;
pub mod tile_json;
pub mod time_dimension;
