//! Chooses who reads a scene: Terra itself, or GDAL.

use std::sync::Arc;

use crate::formats::open_hgt;
use crate::gdal::{self, GdalFileType, Packaging};
use crate::{Error, Image, RangeReader, Result, Scratch, Source, extension_of, open_image};

/// As [`open_image`], and also for the formats that need the file's name, its parts or GDAL. `bytes` are what
/// [`Source::open`] gave.
pub fn open_scene(source: &Source, bytes: &Arc<dyn RangeReader>, scratch: &Scratch) -> Result<Image> {
    if bytes.size() == 0 {
        return Err(Error::Empty);
    }
    if extension_of(source.path()) == "hgt" {
        return open_hgt(Arc::clone(bytes), &source.name());
    }
    let file_type = GdalFileType::of(source.path());
    // Raw samples may begin like anything.
    if let Some(file_type) = file_type
        && (file_type.packaging != Packaging::OneFile || !source.parts().is_empty())
    {
        return gdal::open(source, file_type, bytes, scratch);
    }
    match (open_image(Arc::clone(bytes)), file_type) {
        (Err(Error::NotAPicture), Some(file_type)) => gdal::open(source, file_type, bytes, scratch),
        (Err(Error::Unsupported(variant)), _) => gdal::open_variant(source, variant, scratch),
        (Err(Error::UnsupportedColourSpace), _) => gdal::open_variant(source, "this colour space".to_owned(), scratch),
        (opened, _) => opened,
    }
}
