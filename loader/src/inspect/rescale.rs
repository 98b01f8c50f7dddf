//! What a scene's values mean: its kind, and how they become levels or heights.

use terra_grid::{Bounds, Crs, DatumGrids, Kind};
use terra_reader::{Decoder, Sample};

use super::header::Header;
use super::samples::{self, Tally};
use super::summits;
use crate::pixels::HeightCheck;
use crate::pixels::fill_values::{deep_fill, is_customary_void, is_void};
use crate::report::Rejection;
use crate::scene::{BandMapping, Basis, Findings, Georeference, Rescale, Settings, Stretch, Subject, footprint};

/// How many quantiles stand for a scene's values.
const QUANTILES: usize = 512;
const SAMPLED_BLOCKS: usize = 12;
/// Where those are nearly all fill, up to so many are tried, until there are enough values.
const MAX_SAMPLED_BLOCKS: usize = 200;
const ENOUGH_VALUES: usize = 20_000;
/// A given stretch that ends at or above this is meant for the deeper scenes of a delivery. It would leave an 8-bit
/// one nearly black.
const MIN_DEEP_STRETCH_END: f64 = 511.0;

/// A rescale, as far as one scene can tell.
#[derive(Clone, Debug, PartialEq)]
pub enum RescaleChoice {
    Decided(Rescale),
    /// Imagery of more than eight bits takes the stretch of its whole layer.
    NeedsStretch {
        /// Of its values, from dark to bright.
        quantiles: Vec<f64>,
    },
}

impl RescaleChoice {
    /// Whether it is, or could become, this rescale.
    pub fn allows(&self, rescale: Rescale) -> bool {
        match self {
            Self::Decided(decided) => *decided == rescale,
            Self::NeedsStretch { .. } => rescale.stretch().is_some(),
        }
    }
}

/// Where a scene lies, which says how high its ground can be.
pub struct Place<'a> {
    pub crs: &'a Crs,
    pub georeference: &'a Georeference,
    pub resolution_m: f64,
    pub grids: &'a DatumGrids,
}

pub struct Meaning {
    pub kind: Kind,
    pub rescale: RescaleChoice,
    /// Only relief has one.
    pub height_check: Option<HeightCheck>,
}

/// Relief has one band, so for that kind the mapping loses any others.
pub fn decide(
    header: &Header,
    settings: &Settings,
    place: &Place,
    mapping: &mut BandMapping,
    findings: &mut Findings,
) -> Result<Meaning, Rejection> {
    let layout = header.layout();
    let is_deep = layout.sample != Sample::U8 && layout.palette.is_none();
    let mut quantiles = Vec::new();
    if is_deep && settings.kind != Some(Kind::Relief) {
        quantiles = sample_quantiles(&*header.decoder, mapping)?;
    }
    let kind = match settings.kind {
        Some(kind) => {
            findings.set(Subject::Kind, Basis::Given, kind.as_str());
            kind
        }
        None => guess_kind(header, mapping, &quantiles, findings),
    };

    if kind == Kind::Relief {
        mapping.bands.truncate(1);
        let basis = if settings.bands.is_some() { Basis::Given } else { Basis::Guessed };
        findings.set(Subject::Bands, basis, format!("{} as heights", mapping.bands[0] + 1));
        findings.add_to(Subject::Nodata, ", besides the usual void values");
        return relief(header, settings, place, &quantiles, findings);
    }
    let imagery = |rescale| Ok(Meaning { kind, rescale, height_check: None });
    if let Some(range) = settings.stretch {
        if !is_deep && range.high >= MIN_DEEP_STRETCH_END {
            findings.set(Subject::Stretch, Basis::Guessed, "none, because the given range is for more than 8 bits");
        } else if layout.palette.is_none() {
            findings.set(Subject::Stretch, Basis::Given, format!("{} to {}", range.low, range.high));
            return imagery(RescaleChoice::Decided(Rescale::Stretched(Stretch::linear(range.low, range.high))));
        }
    }
    if !is_deep {
        return imagery(RescaleChoice::Decided(Rescale::Plain));
    }
    for value in &mut quantiles {
        *value = layout.brightness(*value);
    }
    quantiles.sort_unstable_by(f64::total_cmp);
    imagery(RescaleChoice::NeedsStretch { quantiles })
}

fn guess_kind(header: &Header, mapping: &BandMapping, quantiles: &[f64], findings: &mut Findings) -> Kind {
    let layout = header.layout();
    let value_bands = (0..layout.bands).filter(|band| Some(*band) != mapping.alpha).count();
    let may_be_heights = value_bands == 1 && matches!(layout.sample, Sample::F32 | Sample::F64 | Sample::I16);
    let scale = header.metadata.scale.unwrap_or(1.0);
    let mut real_values = quantiles.iter().filter(|value| !is_void(**value, 0.0)).peekable();
    let is_index = real_values.peek().is_some() && real_values.all(|value| (value * scale).abs() <= 1.0);

    let (kind, reason) = if layout.palette.is_some() {
        (Kind::Topo, "it has a palette")
    } else if may_be_heights && is_index {
        (Kind::Photo, "its values are within ±1, like an index")
    } else if may_be_heights {
        (Kind::Relief, "it has one band of float or signed 16-bit values")
    } else {
        (Kind::Photo, "it has neither a palette nor heights")
    };
    findings.set(Subject::Kind, Basis::Guessed, format!("{kind}, because {reason}"));
    kind
}

/// `quantiles` may be empty. Ground that they miss is checked as it is decoded.
fn relief(
    header: &Header,
    settings: &Settings,
    place: &Place,
    quantiles: &[f64],
    findings: &mut Findings,
) -> Result<Meaning, Rejection> {
    let unit_m = height_unit_m(header, settings, place.crs, findings)?;
    let check = match unit_m {
        Some(_) => HeightCheck::UnitKnown,
        None => HeightCheck::MetresAssumed { highest_m: summits::highest_ground_m(&place.bounds()?) },
    };
    let rescale = header.heights_in(unit_m.unwrap_or(1.0));
    if let Rescale::Heights { scale, offset } = rescale {
        let real_values = quantiles.iter().filter(|value| !is_customary_void(**value));
        check.of_samples(&real_values.map(|value| value * scale + offset).collect::<Vec<_>>())?;
    }
    Ok(Meaning { kind: Kind::Relief, rescale: RescaleChoice::Decided(rescale), height_check: Some(check) })
}

impl Place<'_> {
    /// Of the whole picture.
    fn bounds(&self) -> Result<Bounds, Rejection> {
        let picture = footprint::rectangle(&footprint::pixel_extent(self.georeference.rect()));
        let outline = footprint::outline(&picture.into(), &self.georeference.transform(self.grids)?, self.resolution_m);
        Ok(footprint::bounds(&outline).unwrap_or(Bounds::WORLD))
    }
}

/// `None` if nothing gives it, and metres may be assumed.
fn height_unit_m(
    header: &Header,
    settings: &Settings,
    crs: &Crs,
    findings: &mut Findings,
) -> Result<Option<f64>, Rejection> {
    let describe =
        |unit_m: f64| if unit_m == 1.0 { "in metres".to_owned() } else { format!("in units of {unit_m:.7} m") };
    if let Some(unit) = settings.height_unit {
        findings.set(Subject::Heights, Basis::Given, describe(unit.metres()));
        return Ok(Some(unit.metres()));
    }
    if let Some(unit_m) = header.metadata.vertical_unit_m.or(crs.vertical_unit_m()) {
        findings.set(Subject::Heights, Basis::Read, format!("{}, from the file", describe(unit_m)));
        return Ok(Some(unit_m));
    }
    if let Some(unit) = &header.metadata.unknown_unit {
        return Err(Rejection::NotALength { unit: unit.clone() });
    }
    if !crs.is_geographic() && crs.metres_per_unit() != 1.0 {
        return Err(Rejection::AmbiguousHeightUnit);
    }
    let reason = "in metres, because the file names no unit and is not measured in feet";
    findings.set(Subject::Heights, Basis::Guessed, reason);
    Ok(None)
}

/// Evenly spaced quantiles of the shown bands' values.
fn sample_quantiles(decoder: &dyn Decoder, mapping: &BandMapping) -> Result<Vec<f64>, Rejection> {
    let sample = |max_blocks: usize, enough: usize| {
        let mut shown = ShownValues { mapping, sample: decoder.layout().sample, values: Vec::new(), enough };
        samples::gather(decoder, max_blocks, &mut shown).map(|()| shown.values)
    };
    let mut values = sample(SAMPLED_BLOCKS, usize::MAX)?;
    if values.len() < QUANTILES {
        values = sample(MAX_SAMPLED_BLOCKS, ENOUGH_VALUES)?;
    }
    values.sort_unstable_by(f64::total_cmp);
    let count = values.len().min(QUANTILES);
    Ok((0..count).map(|step| values[(2 * step + 1) * values.len() / (2 * count)]).collect())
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
        let is_nodata = |nodata: f64| channels.iter().all(|value| *value == nodata || *value as f32 == nodata as f32);
        let is_fill = deep_fill(channels, self.sample).is_some() || self.mapping.nodata.is_some_and(is_nodata);
        let is_clear = self.mapping.alpha.is_some_and(|band| pixel[band] == 0.0);
        if !is_fill && !is_clear {
            self.values.extend(self.mapping.bands.iter().map(|band| pixel[*band]));
        }
    }

    fn has_enough(&self) -> bool {
        self.values.len() > self.enough
    }
}
