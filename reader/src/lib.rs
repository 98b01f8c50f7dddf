//! Any picture as a header and blocks of plain samples. This crate knows nothing of tiles.
//!
//! A [`Source`] says where a file's bytes are, and opens as a [`RangeReader`]. That is all that a format sees: never a
//! path or a mapping. [`open_image`] recognises the format and reads the header, and the [`Decoder`] then gives any
//! block of the picture, from any thread. Bad input is an [`Error`], never a panic.
//!
//! | Module | Holds |
//! |---|---|
//! | `sources/` | Files, zip members and URLs as ranged reads; their versions and hashes |
//! | `pixels/` | What every format gives: a layout, and a decoder of blocks |
//! | `formats/` | A module for each format. `../seeds/` has a small test file for each format, codec and layout. |
//! | `gdal/` | All other formats, converted by GDAL's own programs in a sandbox. [`open_scene`] chooses between the two. |
//! | `sidecar/` | World files, `.prj` and `.aux.xml` |
//! | `tables/` | CSV, workbooks and the attributes of vector files, as rows of text |
//! | `vectors/` | The features of shapefiles, GeoJSON, GeoPackages, KML and tables of points |
//! | `control_points/` | Places in a picture whose ground is known, from QGIS, ArcGIS and Allmaps |
//! | `point_pairs/` | Tables of points whose place is known in two systems |
//! | `datum_grids` | PROJ-data's GeoTIFF grids, converted for a PROJ that has no TIFF reader |
//!
//! ```
//! use terra_reader::{Scratch, Source, open_image};
//!
//! let source = Source::at("seeds/deflate-tiled.tif".as_ref());
//! let image = open_image(source.open(&Scratch::in_folder(std::env::temp_dir()))?)?;
//! assert_eq!(image.format.to_string(), "TIFF (Deflate)");
//!
//! let first_block = image.decoder.layout().block_at(0, 0);
//! let mut rows = 0;
//! image.decoder.read(first_block, &mut |slab| {
//!     rows += slab.rect.height;
//!     Ok(())
//! })?;
//! assert_eq!(rows, first_block.height);
//! # Ok::<(), terra_reader::Error>(())
//! ```

#![deny(unsafe_code)]

mod band_label;
mod band_nodata;
mod band_quantity;
pub mod control_points;
pub mod datum_grids;
mod density;
mod error;
mod format;
mod formats;
pub mod gdal;
mod geotransform;
mod height_unit;
mod metadata;
mod open_scene;
mod pixels;
pub mod point_pairs;
pub mod sidecar;
mod sources;
pub mod tables;
mod typed_number;
pub mod vectors;
mod vertical;

pub use band_label::BandLabel;
pub use band_nodata::BandNodata;
pub use band_quantity::BandQuantity;
pub use density::{Density, DensityUnit};
pub use error::{Error, Result};
pub use format::{Format, TiffCompression};
pub use formats::{Image, TextKind, open_image, open_tiff_pixels};
pub use geotransform::Geotransform;
pub use height_unit::HeightUnit;
pub use metadata::Metadata;
pub use open_scene::open_scene;
pub use pixels::{Decoder, Layout, SLAB_ROWS, Sample, Sink, Slab};
pub use sources::{
    ContentHasher, Folder, Folders, KeptFile, KeptFiles, RangeReader, Remotes, Scratch, Source, Version, content_hash,
    extension_of, fold_case, is_zip, open_without_links, plain_reference, referred_name, resolve_reference, server_of,
    without_query, zip_members,
};
pub use terra_network::{is_url, without_secrets};
pub use vertical::VerticalSystem;
