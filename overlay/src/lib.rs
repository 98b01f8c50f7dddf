//! Vector layers: parcels, roads and points, as one write-once file that is drawn as vector tiles and searched.
//!
//! | Folder | Holds |
//! |---|---|
//! | `geometry/` | Shapes in Web Mercator: from degrees, clipped, simplified and made valid |
//! | `tiles/` | The quadtree of clipped features, and the drawing of one tile |
//! | `search/` | Parcel numbers, addresses and names |
//! | `import/` | From a vector file to an overlay in the warehouse |
//! | `file/` | The blocks in which all that is stored |
//!
//! ```
//! use terra_overlay::{Builder, Definition, Overlay, Search, Value};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("homes");
//! let fields = vec!["ADDRESS".to_owned()];
//! let mut builder = Builder::create(&path, Definition { name: "homes".into(), searched: fields.clone(), fields })?;
//! builder.add(&geo::Point::new(-93.53, 47.24).into(), &[Value::Text("123 N Main St".into())])?;
//! builder.finish()?;
//!
//! let search = Search { text: "123 north main street", near: None, within: None, limit: 1 };
//! assert_eq!(Overlay::open(&path)?.search(&search)?[0].name, "123 N Main St");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod builder;
mod definition;
mod error;
mod file;
mod geometry;
pub mod import;
mod overlay;
mod search;
mod stored;
#[cfg(test)]
mod tests;
mod tiles;
mod value;

pub use builder::Builder;
pub use definition::{Definition, Field, FieldKind, GeometryKind, Summary};
pub use error::{BadGeometry, Error};
pub use overlay::{Feature, Overlay, TileContent, TileEncoding};
pub use search::{Closeness, Hit, Rank, Search};
pub use stored::{Record, Settings};
pub use tiles::{LABEL_LAYER, MAX_ZOOM, TileAddress};
pub use value::Value;

/// An import looks up millions of short keys, for which the standard hash is slow.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
