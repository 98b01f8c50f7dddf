//! TIFF, BigTIFF and GeoTIFF.

mod codec;
mod directory;
mod fax;
mod geokeys;
mod image;
mod projection;
mod samples;
mod stream;

use std::sync::Arc;

pub use samples::{unpack_bits, ycbcr_to_rgb};

use super::{Decoder, Metadata, Opened};
use crate::Fault;
use crate::input::{SourceFile, sidecar};
use directory::Directory;
use image::Image;

const SUBFILE_TYPE: u16 = 254;
const EXIF: u16 = 34665;
const EXIF_DATE_TAKEN: u16 = 36867;
const GDAL_METADATA: u16 = 42112;
const GDAL_NODATA: u16 = 42113;
/// Under the names that GDAL gives them.
const TEXT_TAGS: [(u16, &str); 6] = [
    (269, "TIFFTAG_DOCUMENTNAME"),
    (270, "TIFFTAG_IMAGEDESCRIPTION"),
    (305, "TIFFTAG_SOFTWARE"),
    (306, "TIFFTAG_DATETIME"),
    (315, "TIFFTAG_ARTIST"),
    (33432, "TIFFTAG_COPYRIGHT"),
];
/// Also ends a chain of directories that loops.
const MOST_DIRECTORIES: usize = 256;

pub fn open(file: &Arc<SourceFile>) -> Result<Opened, Fault> {
    let first = Directory::first(&**file)?;
    let image = Image::open(file, &first)?;
    let (mut next, mut mask) = (first.next()?, None);
    for _ in 0..MOST_DIRECTORIES {
        let Some(directory) = next else { break };
        // A mask at full resolution. Overviews and their masks are not needed.
        if directory.integer(SUBFILE_TYPE)? == Some(4) {
            mask = Some(Box::new(Image::open(file, &directory)?) as Box<dyn Decoder>);
            break;
        }
        next = directory.next()?;
    }
    Ok(Opened { format: image.format(), decoder: Box::new(image), mask, metadata: metadata(&first)? })
}

type Picture = (Box<dyn Decoder>, Metadata);

/// Every picture in a file, as the subgrids of a datum grid are stored.
pub fn pictures(file: &Arc<SourceFile>) -> Result<Vec<Picture>, Fault> {
    let (mut next, mut pictures) = (Some(Directory::first(&**file)?), Vec::<Picture>::new());
    while let Some(directory) = next.filter(|_| pictures.len() < MOST_DIRECTORIES) {
        pictures.push((Box::new(Image::open(file, &directory)?), metadata(&directory)?));
        next = directory.next()?;
    }
    Ok(pictures)
}

/// The metadata of a TIFF structure that another format carries.
pub fn embedded_metadata(bytes: Vec<u8>) -> Result<Metadata, Fault> {
    metadata(&Directory::first(&bytes)?)
}

fn metadata(directory: &Directory) -> Result<Metadata, Fault> {
    let mut metadata = geokeys::read(directory)?;
    for (tag, name) in TEXT_TAGS {
        metadata.add_tag(name, &directory.text(tag).unwrap_or_default());
    }
    if let Ok(Some(exif)) = directory.child(EXIF) {
        metadata.add_tag("EXIF_DateTimeOriginal", &exif.text(EXIF_DATE_TAKEN).unwrap_or_default());
    }
    sidecar::gdal_metadata(&directory.text(GDAL_METADATA)?, &mut metadata);
    metadata.describe_band(0, "NoDataValue", &directory.text(GDAL_NODATA)?.replace(',', "."));
    Ok(metadata)
}
