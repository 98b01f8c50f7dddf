//! The formats in which pictures are sent.

use std::str::FromStr;

use terra_raster::jpeg::Quality;
use terra_raster::{Coverage, Picture, Rgba, jpeg, png, webp};

use crate::error::{ApiError, Result};

pub const WHITE: [u8; 3] = [255; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// JPEG where the picture is full, else PNG.
    Mixed,
    Jpeg,
    Png,
    Webp,
}

impl Format {
    /// Splits the last part of a tile's URL.
    pub fn split_extension(file: &str) -> Result<(&str, Self)> {
        match file.split_once('.') {
            Some((stem, extension)) => Ok((stem, crate::params::parse("format", extension)?)),
            None => Ok((file, Self::Mixed)),
        }
    }

    /// With its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Mixed => "",
            Self::Jpeg => ".jpg",
            Self::Png => ".png",
            Self::Webp => ".webp",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            // ArcGIS's name, which QGIS knows too.
            Self::Mixed => "image/jpgpng",
            Self::Jpeg => "image/jpeg",
            Self::Png => "image/png",
            Self::Webp => "image/webp",
        }
    }

    /// Whether a full stored tile can be sent as it is.
    pub fn takes_jpeg(self) -> bool {
        matches!(self, Self::Mixed | Self::Jpeg)
    }
}

/// Reads an extension or a media type.
impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        match text.trim_start_matches("image/") {
            "jpg" | "jpeg" => Ok(Self::Jpeg),
            "png" | "png8" | "png24" | "png32" => Ok(Self::Png),
            "webp" => Ok(Self::Webp),
            "jpgpng" | "vnd.jpeg-png" => Ok(Self::Mixed),
            _ => Err("expected JPEG, PNG or WebP"),
        }
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Encoding {
    pub format: Format,
    /// What shows where there is no imagery. `None` is transparent, or white in a JPEG.
    pub background: Option<[u8; 3]>,
}

impl From<Format> for Encoding {
    fn from(format: Format) -> Self {
        Self { format, background: None }
    }
}

impl Encoding {
    /// The bytes, and the format that they are really in.
    pub fn encode(self, mut picture: Picture, quality: Quality) -> Result<(Vec<u8>, Format)> {
        let [red, green, blue] = self.background.unwrap_or(WHITE);
        let background = Rgba::of(red, green, blue);
        let format = match self.format {
            Format::Mixed if self.background.is_some() || picture.coverage() == Coverage::Full => Format::Jpeg,
            Format::Mixed => Format::Png,
            format => format,
        };
        if self.background.is_some() && format != Format::Jpeg {
            picture
                .pixels_mut()
                .iter_mut()
                .filter(|pixel| **pixel == Rgba::EMPTY)
                .for_each(|pixel| *pixel = background);
        }
        let bytes = match format {
            Format::Jpeg => jpeg::encode_on(&picture, background, quality),
            Format::Webp => webp::encode(&picture),
            Format::Png if self.background.is_some() => png::encode_opaque(&picture),
            Format::Png | Format::Mixed => png::encode(&picture),
        };
        Ok((bytes.map_err(ApiError::internal)?, format))
    }
}
