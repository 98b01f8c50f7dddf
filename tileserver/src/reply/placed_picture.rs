//! A picture with the sidecars that place it in a GIS.

use std::io::{Cursor, Write};

use terra_mosaic::View;
use terra_tile::{EncodedPicture, PictureFormat};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::{ApiError, Result, picture, xml};

/// A world file gives the middle of the top left pixel.
pub fn world_file(view: &View) -> String {
    let [pixel_width, pixel_height] = view.pixel();
    let x = view.extent.min_x + pixel_width / 2.0;
    let y = view.extent.max_y - pixel_height / 2.0;
    format!("{pixel_width}\n0\n0\n{}\n{x}\n{y}\n", -pixel_height)
}

/// A zip of the picture, its world file and its coordinate system. GDAL, QGIS and ArcGIS read the system only from
/// the `.aux.xml`, and CAD programs only from the `.prj`. The same picture gives the same bytes.
pub fn zipped(stem: &str, encoded: &EncodedPicture, view: &View) -> Result<Vec<u8>> {
    let name = format!("{stem}{}", picture::extension(encoded.format));
    let world_file = world_file(view);
    let wkt = view.crs.wkt().map_err(|cause| ApiError::invalid("crs", cause))?;
    let auxiliary = format!("<PAMDataset>\n  <SRS>{}</SRS>\n</PAMDataset>\n", xml::escape(&wkt));
    let members = [
        (name.clone(), &encoded.bytes[..]),
        (format!("{stem}{}", world_file_extension(encoded.format)), world_file.as_bytes()),
        (format!("{name}.aux.xml"), auxiliary.as_bytes()),
        (format!("{stem}.prj"), wkt.as_bytes()),
    ];
    archive(&members).map_err(ApiError::internal)
}

fn world_file_extension(format: PictureFormat) -> &'static str {
    match format {
        PictureFormat::Jpeg => ".jgw",
        PictureFormat::Png => ".pgw",
        PictureFormat::WebP | PictureFormat::JpegOrPng => ".wld",
    }
}

fn archive(members: &[(String, &[u8])]) -> zip::result::ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(name, options)?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}
