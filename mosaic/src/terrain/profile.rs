//! Heights or values along lines, for several layers at once.

use serde::Serialize;
use terra_grid::Scale;
use utoipa::ToSchema;

use super::rounding::{thousandths, to_decimals};
use super::transect::Station;
use super::{Terrain, TerrainError, Transect, typed_length};
use crate::{Error, LengthUnit, Result, Selection, Work};

pub const MAX_PROFILE_LAYERS: usize = 16;
/// More rows than a spreadsheet holds.
const MAX_SAMPLES: usize = 2_000_000;
/// By default, a line of more pixels than this is sampled at longer steps.
const MAX_NATIVE_SAMPLES: f64 = 1_000.0;
/// About a millimetre.
const DEGREE_DECIMALS: i32 = 8;

/// How far apart samples are. A line's corners are sampled too.
#[derive(Clone, Copy, Debug)]
pub enum Spacing {
    /// One stored pixel, or a thousandth of the line if that is longer.
    Native,
    Metres(f64),
    /// So many from end to end.
    Samples(u32),
}

impl Spacing {
    /// Reads a step such as `0.5`, which is in `unit`, or `10ft`.
    pub fn parse(text: &str, unit: LengthUnit) -> Result<Self, TerrainError> {
        let typed = typed_length::read(text).ok().flatten().ok_or(TerrainError::UnreadableStep)?;
        let step_m = typed.number * typed.unit.unwrap_or(unit).metres();
        if step_m > 0.0 && step_m.is_finite() { Ok(Self::Metres(step_m)) } else { Err(TerrainError::UnreadableStep) }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Profiles {
    pub lines: Vec<Profile>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Profile {
    pub name: String,
    /// On the ellipsoid.
    pub length_m: f64,
    /// Of each sample, from the start.
    pub distances_m: Vec<f64>,
    /// Each sample's longitude and latitude.
    pub points: Vec<[f64; 2]>,
    pub layers: Vec<ProfileLayer>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ProfileLayer {
    pub theme: String,
    /// `m` for heights, and null for an index.
    #[schema(required)]
    pub unit: Option<String>,
    /// Null where there is no data.
    pub values: Vec<Option<f32>>,
    #[serde(skip)]
    pub holds_heights: bool,
}

impl Terrain<'_> {
    /// The most that a profile could cost, which is a tile for each sample. Fails past `max_samples`, which is for all
    /// the lines and layers together. It reads no tile.
    pub fn profile_work(
        &self,
        layers: &[Selection],
        transects: &[Transect],
        spacing: Spacing,
        max_samples: usize,
    ) -> Result<Work> {
        if layers.len() > MAX_PROFILE_LAYERS {
            return Err(TerrainError::TooManyLayers { max: MAX_PROFILE_LAYERS }.into());
        }
        let mut samples = 0.0;
        for transect in transects {
            let steps = transect.length_m() / self.step_m(layers, transect, spacing)?;
            samples += (steps + transect.corner_count() as f64) * layers.len() as f64;
        }
        if samples > max_samples as f64 {
            return Err(TerrainError::TooManySamples { max: max_samples }.into());
        }
        Ok(Work { tiles: samples as u64 })
    }

    pub fn profile(&self, layers: &[Selection], transects: &[Transect], spacing: Spacing) -> Result<Profiles> {
        self.profile_work(layers, transects, spacing, MAX_SAMPLES)?;
        let profiles = transects.iter().map(|transect| self.along(layers, transect, spacing));
        let lines = profiles.collect::<Result<Vec<_>>>()?;
        if lines.iter().flat_map(|line| &line.layers).flat_map(|layer| &layer.values).all(Option::is_none) {
            let names: Vec<String> = layers.iter().map(Selection::to_string).collect();
            return Err(Error::NothingToMeasure { layers: names.join(" or ") });
        }
        Ok(Profiles { lines })
    }

    fn step_m(&self, layers: &[Selection], transect: &Transect, spacing: Spacing) -> Result<f64> {
        let length_m = transect.length_m();
        Ok(match spacing {
            Spacing::Metres(step_m) => step_m,
            Spacing::Samples(count) => length_m / f64::from(count.max(2) - 1),
            Spacing::Native => {
                let pixel_m = self.finest_scale_near(layers, transect)?.map_or(length_m, Scale::metres_per_pixel);
                // Whole pixels, so that the distances are round numbers.
                pixel_m * (length_m / pixel_m / MAX_NATIVE_SAMPLES).ceil()
            }
        })
    }

    fn finest_scale_near(&self, layers: &[Selection], transect: &Transect) -> Result<Option<Scale>> {
        let mut scales = Vec::new();
        for layer in layers.iter().flat_map(Selection::inputs) {
            let zones = layer.vintages(self.snapshot)?.into_iter().flat_map(|vintage| &vintage.zones);
            let bounds = transect.bounds();
            let near = zones.filter(|summary| bounds.is_some_and(|bounds| bounds.intersects(&summary.bounds)));
            scales.extend(near.filter_map(|summary| summary.native_scales.first()));
        }
        Ok(scales.into_iter().min())
    }

    fn along(&self, layers: &[Selection], transect: &Transect, spacing: Spacing) -> Result<Profile> {
        let stations = transect.stations(self.step_m(layers, transect, spacing)?);
        let points: Vec<[f64; 2]> = stations.iter().map(Station::lon_lat).collect();
        let mut sampled = Vec::new();
        for layer in layers {
            let unit = self.unit_of(layer)?;
            let holds_heights = self.holds_heights(layer)?;
            let mut values = self.samples(layer, &points)?;
            if holds_heights {
                for height in values.iter_mut().flatten() {
                    *height = thousandths(f64::from(*height)) as f32;
                }
            }
            sampled.push(ProfileLayer { theme: layer.to_string(), unit, values, holds_heights });
        }
        Ok(Profile {
            name: transect.name.clone(),
            length_m: thousandths(transect.length_m()),
            distances_m: stations.iter().map(|station| thousandths(station.distance_m)).collect(),
            points: points.iter().map(|point| point.map(|degrees| to_decimals(degrees, DEGREE_DECIMALS))).collect(),
            layers: sampled,
        })
    }
}
