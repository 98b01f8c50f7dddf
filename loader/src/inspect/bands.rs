//! Which of a scene's bands are shown, and which values or band mark a pixel as missing.

use std::collections::HashSet;

use terra_grid::Kind;
use terra_reader::{Layout, Sample};

use super::header::Header;
use super::meaning::band_order::{Order, Stack};
use super::meaning::band_role::Role;
use super::meaning::precedent::{AS_BEFORE, Precedent};
use super::samples::{self, Tally};
use crate::report::Rejection;
use crate::scene::{AlphaBand, BandMapping, Bands, Basis, Findings, Settings, Subject};

/// From this band on, the last may be either transparency or infrared.
const FOURTH_BAND: usize = 3;
const SAMPLED_BLOCKS: usize = 12;
/// A value this near to the largest counts as opaque, because a lossy codec does not keep it exact.
const OPAQUE_FRACTION: f64 = 0.97;
/// So many samples between clear and opaque settle the matter, and so do so many opaque ones.
const ENOUGH_BETWEEN: usize = 2000;
const ENOUGH_OPAQUE: usize = 10_000;
/// A band with fewer levels than this holds no picture.
const MIN_PICTURE_LEVELS: usize = 8;

pub fn decide(
    header: &Header,
    settings: &Settings,
    precedent: Option<Precedent>,
    findings: &mut Findings,
) -> Result<BandMapping, Rejection> {
    let layout = header.layout();
    let given_bands = settings.bands.as_ref().map_or(&[][..], Bands::numbered);
    let given_alpha = settings.alpha.and_then(AlphaBand::band);
    if let Some(band) = given_bands.iter().chain(&given_alpha).find(|band| **band >= layout.bands) {
        return Err(Rejection::NoSuchBand { wanted: band + 1, count: layout.bands });
    }

    check_band_count(settings, given_bands)?;

    let mut alpha = if settings.alpha.is_some() {
        let text = given_alpha.map_or("none".to_owned(), |band| format!("band {} is transparency", band + 1));
        findings.set(Subject::Alpha, Basis::Given, text);
        given_alpha
    } else {
        guess_alpha(header, given_bands, findings)?
    };
    let precedent = precedent.and_then(Precedent::unless_recovering);
    let bound = precedent.filter(|precedent| precedent.binds_bands(header, settings)).map(Precedent::mapping);
    if let Some(before) = bound.filter(|before| before.alpha != alpha) {
        alpha = before.alpha;
        let answer = alpha.map_or("none".to_owned(), |band| format!("band {} is transparency", band + 1));
        findings.explain(Subject::Alpha, Basis::Guessed, answer, AS_BEFORE);
    }

    let stack = Stack::of(header, alpha);
    let found = if !given_bands.is_empty() {
        Ok(Order { bands: given_bands.to_vec(), basis: Basis::Given, reason: "" })
    } else if let Some(index) = settings.index {
        stack.for_index(index)
    } else if settings.bands == Some(Bands::Infrared) {
        stack.in_colour_infrared()
    } else if settings.kind == Some(Kind::Values) {
        stack.value_band().map(|band| Order { bands: vec![band], basis: Basis::Read, reason: "as values" })
    } else if settings.kind == Some(Kind::Relief) {
        Ok(Order { bands: vec![stack.height_band()], basis: Basis::Read, reason: "" })
    } else {
        stack.order()
    };
    let as_before =
        |before: &BandMapping| Order { bands: before.bands.clone(), basis: Basis::Guessed, reason: AS_BEFORE };
    let fitting =
        precedent.map(Precedent::mapping).filter(|before| before.bands.iter().all(|band| *band < layout.bands));
    let Order { bands, basis, reason } = match (found, bound, fitting) {
        (Ok(order), Some(before), _) if order.bands != before.bands => as_before(before),
        (Err(Rejection::BandsUnnamed { .. }), _, Some(before)) if before.bands.len() == 3 || bound.is_some() => {
            as_before(before)
        }
        // The name that told them may have changed.
        (Err(Rejection::IndexBandsUnnamed { .. } | Rejection::InfraredBandsUnnamed), Some(before), _) => {
            as_before(before)
        }
        (found, ..) => found?,
    };
    findings.explain(Subject::Bands, basis, numbers(&bands), reason);
    let nodata = decide_nodata(header, settings, findings);
    Ok(BandMapping { bands, alpha, nodata, mask: header.mask.clone(), ..BandMapping::default() })
}

fn check_band_count(settings: &Settings, given_bands: &[usize]) -> Result<(), Rejection> {
    let Some(index) = settings.index else {
        let is_colour = given_bands.len() == 3 || settings.bands == Some(Bands::Infrared);
        return match settings.kind {
            _ if given_bands.len() == 2 => Err(Rejection::TwoBandsNeedIndex),
            Some(Kind::Values) if is_colour => Err(Rejection::ValuesNeedOneBand),
            _ => Ok(()),
        };
    };
    if let Some(kind) = settings.kind.filter(|kind| *kind != Kind::Values) {
        return Err(Rejection::IndexOfOtherKind { index, kind });
    }
    let are_two = matches!(given_bands, [first, second] if first != second);
    if settings.bands.is_none() || are_two { Ok(()) } else { Err(Rejection::IndexNeedsTwoBands { index }) }
}

/// As people count them, from one.
fn numbers(bands: &[usize]) -> String {
    let numbers: Vec<String> = bands.iter().map(|band| (band + 1).to_string()).collect();
    numbers.join(",")
}

fn decide_nodata(header: &Header, settings: &Settings, findings: &mut Findings) -> Option<f64> {
    let nodata = settings.nodata.map_or(header.metadata.nodata, |given| given.value());
    let mut text = nodata.map_or("none".to_owned(), |value| format!("{value:?}"));
    if settings.nodata.is_some() {
        findings.set(Subject::Nodata, Basis::Given, text);
        return nodata;
    }
    if nodata.is_some() {
        text += ", from the file";
    }
    if header.mask.is_some() {
        text += "; it has a mask";
    }
    findings.set(Subject::Nodata, Basis::Read, text);
    nodata
}

/// Transparency is nearly all on or off, and infrared is a picture. Tags get this wrong both ways, so the values decide.
fn guess_alpha(header: &Header, shown_bands: &[usize], findings: &mut Findings) -> Result<Option<usize>, Rejection> {
    let layout = header.layout();
    let last = layout.bands - 1;
    let role = |band: usize| header.metadata.labels.get(&band).and_then(Role::described);
    let described = Some(last).filter(|last| *last > 0 && role(*last) == Some(Role::Alpha));
    let tagged = layout.alpha.or(described);
    let Some(band) = tagged.or(Some(last).filter(|last| *last >= FOURTH_BAND)) else { return Ok(None) };
    if shown_bands.contains(&band) || role(band).is_some_and(|role| role != Role::Alpha) {
        return Ok(None);
    }

    let is_tagged = tagged.is_some();
    let mut levels = LastBandLevels::new(layout, band, is_tagged);
    if band >= FOURTH_BAND {
        samples::gather(&*header.decoder, SAMPLED_BLOCKS, &mut levels)?;
    }
    let is_alpha = if is_tagged { levels.may_be_alpha() } else { levels.must_be_alpha() };
    let (basis, verdict, reason) = match (is_alpha, is_tagged) {
        (true, true) => (Basis::Read, "is transparency", ""),
        (true, false) => (Basis::Guessed, "is transparency", "because it is only on or off"),
        (false, true) => (Basis::Guessed, "is infrared", "because it holds a picture, although it is tagged as alpha"),
        (false, false) => (Basis::Read, "is not transparency", ""),
    };
    findings.explain(Subject::Alpha, basis, format!("band {} {verdict}", band + 1), reason);
    Ok(is_alpha.then_some(band))
}

/// How many samples of the last band are clear, opaque or in between.
struct LastBandLevels<'a> {
    layout: &'a Layout,
    band: usize,
    is_tagged: bool,
    max_value: f64,
    clear: usize,
    opaque: usize,
    between: usize,
    /// The distinct values in between, by their bits.
    levels_between: HashSet<u64>,
}

impl<'a> LastBandLevels<'a> {
    fn new(layout: &'a Layout, band: usize, is_tagged: bool) -> Self {
        let max_value = 2f64.powi(layout.bits as i32) - 1.0;
        Self { layout, band, is_tagged, max_value, clear: 0, opaque: 0, between: 0, levels_between: HashSet::new() }
    }

    /// Whether the values bear out a tag that calls the band alpha.
    fn may_be_alpha(&self) -> bool {
        // A few bright levels are an even translucency. A few dim ones are as likely infrared over water.
        let is_bright = |level: &u64| f64::from_bits(*level) > self.max_value / 2.0;
        let is_translucent =
            self.levels_between.len() < MIN_PICTURE_LEVELS && self.levels_between.iter().all(is_bright);
        self.between <= self.opaque || is_translucent
    }

    /// Whether the values show the band to be alpha without a tag.
    fn must_be_alpha(&self) -> bool {
        // In a deeper stack, a band that is opaque all over is no picture either.
        self.between == 0 && self.opaque > 0 && (self.clear > 0 || self.layout.bits > 8)
    }
}

impl Tally for LastBandLevels<'_> {
    fn add(&mut self, pixel: &[f64]) {
        let value = pixel[self.band];
        // Deep files often keep the 8-bit value for opaque.
        let is_float = matches!(self.layout.sample, Sample::F32 | Sample::F64);
        let is_deep_opaque = value == 255.0 && self.layout.bits > 8 || is_float && [1.0, 65_535.0].contains(&value);
        let is_opaque = value >= self.max_value * OPAQUE_FRACTION || is_deep_opaque;
        if value == 0.0 {
            self.clear += 1;
        } else if is_opaque {
            self.opaque += 1;
        } else {
            self.between += 1;
            self.levels_between.insert(value.to_bits());
        }
    }

    /// Ground in plain view settles it either way, except that untagged transparency must also be seen to be clear.
    fn has_enough(&self) -> bool {
        let may_be_alpha = self.is_tagged || self.clear > 0;
        self.between >= ENOUGH_BETWEEN || self.opaque >= ENOUGH_OPAQUE && may_be_alpha
    }
}
