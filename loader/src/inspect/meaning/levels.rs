//! How the values of a photo or a map become levels, as far as one scene can tell.

use terra_reader::{Decoder, Sample};

use super::transects::Transects;
use crate::inspect::Header;
use crate::inspect::samples::{self, Tally};
use crate::pixels::Conversion;
use crate::pixels::fill_values::{deep_fill, is_round_fill};
use crate::report::Rejection;
use crate::scene::{BandMapping, Basis, Findings, Rescale, Settings, Stretch, Subject};

/// How many quantiles stand for a scene's values.
const QUANTILES: usize = 512;
const SAMPLED_BLOCKS: usize = 12;
/// Where those are nearly all fill, up to so many are tried, until there are enough values.
const MAX_SAMPLED_BLOCKS: usize = 200;
const ENOUGH_VALUES: usize = 20_000;
/// A given stretch that ends at or above this is meant for the deeper scenes of a delivery. It would leave an 8-bit
/// one nearly black.
const MIN_DEEP_STRETCH_END: f64 = 511.0;

/// Programs widen 8-bit levels to 16 bits by one of these factors.
const WIDENING_FACTORS: [f64; 3] = [1.0, 257.0, 256.0];
/// So many distinct values are not all multiples of 256 or 257 by chance.
const MIN_PROVING_LEVELS: usize = 8;
/// If this fraction of the values is 255 and none is more, they were clipped there.
const MIN_CLIPPED_FRACTION: f64 = 0.005;
/// ArcGIS widens an 8-bit picture to make room for this nodata value.
pub const WIDENED_NODATA: f64 = 256.0;

/// A rescale, as far as one scene can tell.
#[derive(Clone, Debug, PartialEq)]
pub enum RescaleChoice {
    Decided(Rescale),
    /// Imagery of more than eight bits takes the stretch of its whole layer.
    NeedsStretch {
        /// Of its values, from dark to bright.
        quantiles: Vec<f64>,
        widened: Option<Widened>,
    },
}

/// Values that may be 8-bit levels in a wider type, and so need no stretch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Widened {
    /// What level 255 has become.
    pub white: f64,
    /// If not, they may as well be a dark scene of a deeper delivery.
    pub is_proven: bool,
}

impl Widened {
    pub fn stretch(self) -> Stretch {
        Stretch::linear(0.0, self.white)
    }
}

impl RescaleChoice {
    /// Whether it is, or could become, this rescale.
    pub fn allows(&self, rescale: Rescale) -> bool {
        match *self {
            Self::Decided(decided) => decided == rescale,
            Self::NeedsStretch { .. } => rescale.stretch().is_some(),
        }
    }

    /// How to read the scene until its layer is known.
    pub fn conversion(&self) -> Conversion {
        match self {
            Self::Decided(rescale) => Conversion::Rescaled(*rescale),
            Self::NeedsStretch { widened: Some(widened), .. } if widened.is_proven => {
                Conversion::Rescaled(Rescale::Stretched(widened.stretch()))
            }
            Self::NeedsStretch { quantiles, .. } => Conversion::fill_only(quantiles),
        }
    }
}

/// `transects` are those of a scene of one band, if they have been read.
pub fn decide(
    header: &Header,
    settings: &Settings,
    mapping: &BandMapping,
    transects: Option<&Transects>,
    findings: &mut Findings,
) -> Result<RescaleChoice, Rejection> {
    let layout = header.layout();
    let is_deep = layout.sample != Sample::U8 && layout.palette.is_none();
    if let Some(range) = settings.stretch {
        if !is_deep && range.high >= MIN_DEEP_STRETCH_END {
            findings.explain(
                Subject::Stretch,
                Basis::Guessed,
                "none",
                "because the given range is for more than 8 bits",
            );
        } else if layout.palette.is_none() {
            findings.set(Subject::Stretch, Basis::Given, format!("{} to {}", range.low, range.high));
            return Ok(RescaleChoice::Decided(Rescale::Stretched(Stretch::linear(range.low, range.high))));
        }
    }
    if !is_deep {
        return Ok(RescaleChoice::Decided(Rescale::Plain));
    }

    let mut values = match transects {
        Some(transects) => transects.sorted(|value| {
            let is_fill = deep_fill([value; 3], layout.sample).is_some() || is_round_fill(value) && value < 0.0;
            !is_fill && Some(value) != transects.nodata
        }),
        None => sample_values(&*header.decoder, mapping)?,
    };
    for value in &mut values {
        *value = layout.brightness(*value);
    }
    values.sort_unstable_by(f64::total_cmp);
    // A file that says how many of its bits are in use is as deep as it says.
    let uses_every_bit = layout.bits as usize == 8 * layout.sample.bytes();
    let widened = if uses_every_bit && layout.bits > 8 { widened(&values, mapping.nodata) } else { None };
    let count = values.len().min(QUANTILES);
    let quantiles = (0..count).map(|step| values[(2 * step + 1) * values.len() / (2 * count)]).collect();
    Ok(RescaleChoice::NeedsStretch { quantiles, widened })
}

/// `sorted` holds no fill.
fn widened(sorted: &[f64], nodata: Option<f64>) -> Option<Widened> {
    let mut levels = sorted.to_vec();
    levels.dedup();
    let is_level = |level: f64| level.fract() == 0.0 && (0.0..=255.0).contains(&level);
    let factor = WIDENING_FACTORS.into_iter().find(|factor| levels.iter().all(|value| is_level(value / factor)))?;
    let clipped = sorted.iter().rev().take_while(|value| **value == 255.0).count();
    let is_proven = if factor == 1.0 {
        nodata == Some(WIDENED_NODATA) || clipped as f64 > MIN_CLIPPED_FRACTION * sorted.len() as f64
    } else {
        levels.len() >= MIN_PROVING_LEVELS
    };
    Some(Widened { white: 255.0 * factor, is_proven })
}

fn sample_values(decoder: &dyn Decoder, mapping: &BandMapping) -> Result<Vec<f64>, Rejection> {
    let sample = |max_blocks: usize, enough: usize| {
        let mut shown = ShownValues { mapping, sample: decoder.layout().sample, values: Vec::new(), enough };
        samples::gather(decoder, max_blocks, &mut shown).map(|()| shown.values)
    };
    let values = sample(SAMPLED_BLOCKS, usize::MAX)?;
    if values.len() >= QUANTILES {
        return Ok(values);
    }
    Ok(sample(MAX_SAMPLED_BLOCKS, ENOUGH_VALUES)?)
}

/// The values of the shown bands. Fill, tagged or not, is left out, so that it does not pull the stretch down.
struct ShownValues<'a> {
    mapping: &'a BandMapping,
    sample: Sample,
    values: Vec<f64>,
    enough: usize,
}

impl Tally for ShownValues<'_> {
    fn add(&mut self, pixel: &[f64]) {
        let channels = self.mapping.channels().map(|band| pixel[band]);
        // A nodata tag is text, and rarely has all the digits of a float.
        let is_nodata =
            |band: usize| self.mapping.nodata_of(band).is_some_and(|nodata| pixel[band] as f32 == nodata as f32);
        let is_round = |value: f64| value < 0.0 && is_round_fill(value);
        let is_fill = deep_fill(channels, self.sample).is_some()
            || self.mapping.bands.iter().all(|band| is_nodata(*band) || is_round(pixel[*band]));
        let is_clear = self.mapping.alpha.is_some_and(|band| pixel[band] == 0.0);
        if !is_fill && !is_clear {
            self.values.extend(self.mapping.bands.iter().map(|band| pixel[*band]));
        }
    }

    fn has_enough(&self) -> bool {
        self.values.len() > self.enough
    }
}
