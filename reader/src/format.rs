//! The formats by name.

use std::fmt;

use crate::gdal::{Content, Driver};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tiff(TiffCompression),
    Jpeg,
    Png,
    Jpeg2000,
    Gif,
    Bmp,
    WebP,
    AsciiGrid,
    Hgt,
    Gdal(&'static Driver),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TiffCompression {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstd,
    Jpeg,
    WebP,
    Lerc,
    Ccitt,
}

impl Format {
    /// For messages.
    pub const NAMES: &str = "TIFF, JPEG, PNG, JPEG 2000, GIF, BMP, WebP, ASCII grid or HGT";

    /// The extensions, in lower case, that mark a file as a picture. Its content decides which format it is.
    pub const EXTENSIONS: &[&str] =
        &["tif", "tiff", "gtif", "btf", "jpg", "jpeg", "png", "jp2", "j2k", "jpx", "gif", "bmp", "webp", "asc", "hgt"];

    /// Whether this is an everyday format, which a delivery also uses for thumbnails and logos.
    pub fn is_for_viewing(self) -> bool {
        match self {
            Self::Jpeg | Self::Png | Self::Gif | Self::Bmp | Self::WebP => true,
            Self::Tiff(_) | Self::Jpeg2000 | Self::AsciiGrid | Self::Hgt | Self::Gdal(_) => false,
        }
    }

    /// Whether its values are heights, unless something says otherwise.
    pub fn holds_heights(self) -> bool {
        match self {
            Self::Gdal(driver) => driver.content == Content::Heights,
            other => matches!(other, Self::AsciiGrid | Self::Hgt),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Tiff(TiffCompression::None) => "TIFF",
            Self::Tiff(TiffCompression::PackBits) => "TIFF (PackBits)",
            Self::Tiff(TiffCompression::Lzw) => "TIFF (LZW)",
            Self::Tiff(TiffCompression::Deflate) => "TIFF (Deflate)",
            Self::Tiff(TiffCompression::Zstd) => "TIFF (ZSTD)",
            Self::Tiff(TiffCompression::Jpeg) => "TIFF (JPEG)",
            Self::Tiff(TiffCompression::WebP) => "TIFF (WebP)",
            Self::Tiff(TiffCompression::Lerc) => "TIFF (LERC)",
            Self::Tiff(TiffCompression::Ccitt) => "TIFF (CCITT)",
            Self::Jpeg => "JPEG",
            Self::Png => "PNG",
            Self::Jpeg2000 => "JPEG 2000",
            Self::Gif => "GIF",
            Self::Bmp => "BMP",
            Self::WebP => "WebP",
            Self::AsciiGrid => "ASCII grid",
            Self::Hgt => "HGT",
            Self::Gdal(driver) => return write!(formatter, "{} (through GDAL)", driver.title),
        })
    }
}
