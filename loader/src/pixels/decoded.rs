//! What inspecting a scene leaves behind for cutting it.

use std::sync::Arc;

use terra_reader::Layout;

use super::data_scan::DataScan;
use super::reader::SceneReader;

/// It changes how long a cut takes, and never a pixel. The default knows nothing, and suits any scene.
#[derive(Clone, Default)]
pub struct Decoded {
    /// Holds the pixels that are decoded already.
    pub reader: Option<Arc<SceneReader>>,
    /// Where it has data, as far as it has been decoded.
    pub scan: Arc<DataScan>,
    pub read_order: ReadOrder,
    /// About how long decoding the whole picture takes on one core.
    pub seconds: f64,
}

/// The order in which a picture is cheapest to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReadOrder {
    #[default]
    Any,
    /// It decodes a whole width at a time.
    ByRows,
}

impl Decoded {
    pub fn of(layout: &Layout, scan: Arc<DataScan>) -> Self {
        let bytes = layout.rect().area() as f64 * layout.pixel_bytes() as f64;
        Self {
            reader: None,
            scan,
            read_order: if layout.is_in_strips() { ReadOrder::ByRows } else { ReadOrder::Any },
            seconds: bytes * layout.nanoseconds_per_byte / 1e9,
        }
    }
}
