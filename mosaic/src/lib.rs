//! Stored tiles as a picture of any area in any coordinate system, and as files to take away.
//!
//! Every place is drawn from its own zone. The newest vintage is on top, and within a vintage the finer scale. A pixel
//! is enlarged only if a scene was cut at its scale, never because the pyramid has it. Nothing here writes to the
//! warehouse.

mod coverage;
mod error;
mod export;
mod frame;
mod geotiff;
mod paint;
mod plan;
mod reader;
mod renderer;
mod selection;
mod sheet;
mod survey;
mod terrarium;
mod view;
mod zone_edge;

pub use coverage::{footprint, scenes_at, trim};
pub use error::{Error, Fault, Result};
pub use export::{Encoding, Export, Exported, Format};
pub use frame::{Area, Framing, Resolution, frame};
pub use plan::content_key;
pub use renderer::{Drawn, Renderer, jpeg_quality};
pub use selection::Selection;
pub use terrarium::terrarium;
pub use view::View;
