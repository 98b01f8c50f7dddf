//! What to export, and as what.

use std::path::Path;
use std::str::FromStr;

use terra_grid::{Bounds, Crs};
use terra_tile::PictureFormat;
use terra_warehouse::{Snapshot, ThemeSummary};

use crate::{Area, Framing, RequestError, Resolution, Result, Selection, Style, View, frame};

/// A bare resolution in degrees that leaves a picture no larger than this was surely meant in metres.
const MAX_MISTAKEN_SIDE_PIXELS: u32 = 2;

/// What to export. Whatever is left out is native.
#[derive(Clone, Debug)]
pub struct Export {
    pub selection: Selection,
    pub style: Style,
    pub format: ExportFormat,
    pub encoding: ExportEncoding,
    pub bounds: Option<Bounds>,
    pub crs: Option<Crs>,
    pub resolution: Option<Resolution>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    Cog,
    GeoPackage,
    MbTiles,
    PmTiles,
}

/// How colours are compressed. Heights are always lossless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExportEncoding {
    /// JPEG, but transparent where there is no imagery.
    #[default]
    Auto,
    /// JPEG for every tile, white where there is no imagery.
    Jpeg,
    /// PNG, or Deflate in a GeoTIFF.
    Lossless,
    WebP,
}

impl Export {
    /// The whole export at full resolution.
    pub(super) fn view(&self, snapshot: &Snapshot) -> Result<View> {
        let area = self.bounds.map_or(Area::Everything, Area::Bounds);
        let framing = Framing { area, crs: self.output_crs()?, resolution: self.resolution };
        let view = frame(snapshot, &self.selection, &framing)?;
        let is_in_degrees = view.crs.is_geographic() && matches!(self.resolution, Some(Resolution::Units(_)));
        if is_in_degrees && view.width.max(view.height) <= MAX_MISTAKEN_SIDE_PIXELS {
            let [size, _] = view.pixel();
            return Err(RequestError::ResolutionInDegrees { size }.into());
        }
        Ok(view)
    }

    pub(super) fn check_style(&self, theme: &ThemeSummary) -> Result<(), RequestError> {
        self.style.check(theme)?;
        let is_hillshade = self.format != ExportFormat::Cog && !self.style.colours(&self.selection, theme.theme.kind);
        if is_hillshade && self.style.unit.is_some() {
            return Err(RequestError::UnitOfHillshade);
        }
        Ok(())
    }

    fn output_crs(&self) -> Result<Option<Crs>, RequestError> {
        if matches!(self.format, ExportFormat::Cog | ExportFormat::GeoPackage) {
            return Ok(self.crs.clone());
        }
        match &self.crs {
            Some(crs) if *crs != Crs::web_mercator() => Err(RequestError::WebMercatorOnly),
            _ => Ok(Some(Crs::web_mercator())),
        }
    }
}

impl ExportFormat {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Result<Self, RequestError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("tif" | "tiff") => Ok(Self::Cog),
            Some("gpkg") => Ok(Self::GeoPackage),
            Some("mbtiles") => Ok(Self::MbTiles),
            Some("pmtiles") => Ok(Self::PmTiles),
            _ => Err(RequestError::UnknownExtension),
        }
    }
}

impl ExportEncoding {
    /// For the formats that hold a pyramid of pictures.
    pub(super) fn tile_format(self) -> PictureFormat {
        match self {
            Self::Auto => PictureFormat::JpegOrPng,
            Self::Jpeg => PictureFormat::Jpeg,
            Self::Lossless => PictureFormat::Png,
            Self::WebP => PictureFormat::WebP,
        }
    }
}

impl FromStr for ExportEncoding {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "jpeg" | "jpg" => Ok(Self::Jpeg),
            "lossless" | "png" => Ok(Self::Lossless),
            "webp" => Ok(Self::WebP),
            _ => Err(RequestError::UnknownEncoding),
        }
    }
}
