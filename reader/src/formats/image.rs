//! An open picture.

use crate::Format;
use crate::{Decoder, Metadata};

/// A picture whose header has been read.
pub struct Image {
    pub format: Format,
    pub decoder: Box<dyn Decoder>,
    /// A mask stored in the same file.
    pub mask: Option<Box<dyn Decoder>>,
    pub metadata: Metadata,
}

impl Image {
    /// With no mask.
    pub(crate) fn new(format: Format, decoder: impl Decoder + 'static, metadata: Metadata) -> Self {
        Self { format, decoder: Box::new(decoder), mask: None, metadata }
    }
}
