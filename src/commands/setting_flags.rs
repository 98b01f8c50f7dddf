//! The flags by which `load` and `edit` give scenes their settings and fields.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use terra_grid::{Kind, Vintage};
use terra_loader::{
    AlphaBand, Bands, CollarMode, CrsDefinition, Index, Loader, Model, Nodata, SettingName, Settings, StretchRange,
    ValueUnit,
};
use terra_reader::HeightUnit;

use super::position_flags;

#[derive(clap::Args)]
pub struct SettingFlags {
    /// photo, topo, relief or values [default: from each file]
    #[arg(long)]
    kind: Option<Kind>,
    /// The capture date, as in 2021, 2021-06-14 or "14 Jun 2021" [default: from the name, tags or folders]
    #[arg(long, visible_alias = "date", value_name = "DATE", value_parser = terra_loader::parse_vintage)]
    vintage: Option<Vintage>,
    /// The coordinate system, in place of the files' own: a code such as EPSG:26910, WKT, or the path of a .prj
    #[arg(long)]
    crs: Option<String>,
    /// Place files in a local grid by this CSV of two or more points: local_x, local_y, and either longitude and
    /// latitude, or easting and northing in --crs
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// Place a picture by the control points in this file: QGIS's .points, an Allmaps annotation, or a table of pixels
    /// and coordinates
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// What to fit to control points: similarity, affine, projective, polynomial2, polynomial3 or thin-plate [default:
    /// the one that they name, or that suits them best]
    #[arg(long)]
    model: Option<Model>,
    /// The band to show, or those for red, green and blue, as in 4,1,2; infrared, for false colour; or the two of an
    /// --index
    #[arg(long)]
    bands: Option<Bands>,
    /// Compute this from each file's bands, as values: ndvi (near infrared, red), ndre (near infrared, red edge) or ndwi
    /// (green, near infrared)
    #[arg(long)]
    index: Option<Index>,
    /// The band that holds transparency, or none
    #[arg(long, value_name = "BAND")]
    alpha: Option<AlphaBand>,
    /// The value that marks missing pixels, or none
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    nodata: Option<Nodata>,
    /// The values to show as black and white, as in 0,4095
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    stretch: Option<StretchRange>,
    /// The unit of heights: m, cm, ft or us-ft; or of depths, as in m-down
    #[arg(long, value_name = "UNIT")]
    z_units: Option<HeightUnit>,
    /// The unit of values, as in C, K or mm/day, or none [default: from each file]
    #[arg(long)]
    unit: Option<ValueUnit>,
    /// What to do about black or white fill, film borders and printed margins: auto, keep or remove [default: auto]
    #[arg(long, value_name = "HOW")]
    collar: Option<CollarMode>,
    /// Keep only what lies within the polygons of this GeoJSON file
    #[arg(long, value_name = "FILE")]
    cutline: Option<PathBuf>,
    /// The credit to show with the imagery
    #[arg(long, visible_alias = "credit", value_name = "TEXT")]
    attribution: Option<String>,
    /// Keep a copy of each file and its sidecars in the warehouse
    #[arg(long)]
    keep_originals: bool,
    /// Stop keeping those copies
    #[arg(long, conflicts_with = "keep_originals")]
    drop_originals: bool,
    /// Give each scene this field, which is served with it; repeat for more. An empty value drops the field
    #[arg(long, value_name = "KEY=VALUE", value_parser = terra_loader::parse_field)]
    set: Vec<(String, String)>,
}

impl SettingFlags {
    pub fn fields(&self) -> BTreeMap<String, String> {
        self.set.iter().cloned().collect()
    }

    pub fn resolve(&self, loader: &Loader) -> Result<Settings> {
        let mut settings = Settings {
            kind: self.kind,
            vintage: self.vintage,
            model: self.model,
            bands: self.bands.clone(),
            index: self.index,
            alpha: self.alpha,
            nodata: self.nodata,
            stretch: self.stretch,
            height_unit: self.z_units,
            value_unit: self.unit.clone(),
            collar: self.collar,
            attribution: self.attribution.clone(),
            keep_originals: (self.keep_originals || self.drop_originals).then_some(self.keep_originals),
            ..Settings::default()
        };
        if let Some(path) = &self.calibration {
            let (calibration, crs) = position_flags::calibration(path).context("--calibration")?;
            settings.calibration = Some(calibration);
            settings.crs = crs.as_ref().map(CrsDefinition::from);
        }
        if let Some(path) = &self.points {
            settings.points = Some(position_flags::points(path).context("--points")?.into());
        }
        if let Some(text) = &self.crs {
            settings.crs = Some(CrsDefinition::from(&position_flags::crs(text).context("--crs")?));
        }
        if let Some(path) = &self.cutline {
            settings.cutline = Some(loader.read_cutline(path).context("--cutline")?);
        }
        Ok(settings)
    }
}

/// The flag that gives a setting, without its dashes.
pub fn flag_name(setting: SettingName) -> &'static str {
    match setting {
        SettingName::Theme => "theme",
        SettingName::Kind => "kind",
        SettingName::Vintage => "vintage",
        SettingName::Crs => "crs",
        SettingName::Calibration => "calibration",
        SettingName::Points => "points",
        SettingName::Model => "model",
        SettingName::Rough => "rough",
        SettingName::Bands => "bands",
        SettingName::Index => "index",
        SettingName::Alpha => "alpha",
        SettingName::Nodata => "nodata",
        SettingName::Stretch => "stretch",
        SettingName::HeightUnit => "z-units",
        SettingName::ValueUnit => "unit",
        SettingName::Collar => "collar",
        SettingName::Cutline => "cutline",
        SettingName::Attribution => "attribution",
        SettingName::Shift => "shift",
        SettingName::Rank => "top",
    }
}

/// Reads the name of a setting's flag, or of its alias.
pub fn parse_setting_name(text: &str) -> Result<SettingName, String> {
    match text.trim().trim_start_matches('-').to_lowercase().replace('_', "-").as_str() {
        "date" => Ok(SettingName::Vintage),
        "credit" => Ok(SettingName::Attribution),
        name => SettingName::ALL.into_iter().find(|setting| flag_name(*setting) == name).ok_or_else(|| {
            format!("name one of {}; a field is dropped with --set KEY=", SettingName::ALL.map(flag_name).join(", "))
        }),
    }
}
