//! Which of a scene's bands are shown, and which values or band mark a pixel as missing.

use std::collections::HashSet;

use terra_reader::Layout;

use super::header::Header;
use super::samples::{self, Tally};
use crate::report::Rejection;
use crate::scene::{AlphaBand, BandMapping, Bands, Basis, Findings, Settings, Subject};

/// The one band that may be either transparency or infrared.
const FOURTH_BAND: usize = 3;
const SAMPLED_BLOCKS: usize = 12;
/// A value this near to the largest counts as opaque, because a lossy codec does not keep it exact.
const OPAQUE_FRACTION: f64 = 0.97;
/// So many samples between clear and opaque settle the matter, and so do so many opaque ones.
const ENOUGH_BETWEEN: usize = 2000;
const ENOUGH_OPAQUE: usize = 10_000;
/// A band with fewer levels than this holds no picture.
const MIN_PICTURE_LEVELS: usize = 8;

pub fn decide(header: &Header, settings: &Settings, findings: &mut Findings) -> Result<BandMapping, Rejection> {
    let layout = header.layout();
    let given_bands = settings.bands.as_ref().map_or(&[][..], |Bands(bands)| bands);
    let given_alpha = settings.alpha.and_then(AlphaBand::band);
    if let Some(band) = given_bands.iter().chain(&given_alpha).find(|band| **band >= layout.bands) {
        return Err(Rejection::NoSuchBand { wanted: band + 1, count: layout.bands });
    }

    let alpha = if settings.alpha.is_some() {
        let text = given_alpha.map_or("none".to_owned(), |band| format!("band {} is transparency", band + 1));
        findings.set(Subject::Alpha, Basis::Given, text);
        given_alpha
    } else {
        guess_alpha(header, given_bands, findings)?
    };
    let bands = if given_bands.is_empty() {
        guess_bands(header, alpha, findings)
    } else {
        findings.set(Subject::Bands, Basis::Given, numbers(given_bands));
        given_bands.to_vec()
    };
    let nodata = decide_nodata(header, settings, findings);
    Ok(BandMapping { bands, alpha, nodata, mask: header.mask.clone(), ..BandMapping::default() })
}

/// As people count them, from one.
fn numbers(bands: &[usize]) -> String {
    let numbers: Vec<String> = bands.iter().map(|band| (band + 1).to_string()).collect();
    numbers.join(",")
}

fn guess_bands(header: &Header, alpha: Option<usize>, findings: &mut Findings) -> Vec<usize> {
    let layout = header.layout();
    let mut found = |bands: Vec<usize>, basis: Basis, reason: &str| {
        findings.set(Subject::Bands, basis, format!("{} {reason}", numbers(&bands)));
        bands
    };
    if let [Some(red), Some(green), Some(blue)] = header.metadata.colours
        && red.max(green).max(blue) < layout.bands
    {
        return found(vec![red, green, blue], Basis::Read, "as the file names them");
    }
    let others: Vec<usize> = (0..layout.bands).filter(|band| Some(*band) != alpha).collect();
    let first = others.first().copied().unwrap_or(0);
    if layout.palette.is_some() {
        found(vec![first], Basis::Read, "through its palette")
    } else if others.len() >= 3 {
        found(others[..3].to_vec(), Basis::Guessed, "as red, green and blue")
    } else {
        found(vec![first], Basis::Guessed, "as grey")
    }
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
    let band = match layout.alpha {
        Some(tagged) => tagged,
        None if layout.bands == 4 && layout.bits == 8 => FOURTH_BAND,
        None => return Ok(None),
    };
    if shown_bands.contains(&band) {
        return Ok(None);
    }

    let mut levels = FourthBandLevels::new(layout);
    if band == FOURTH_BAND {
        samples::gather(&*header.decoder, SAMPLED_BLOCKS, &mut levels)?;
    }
    let is_tagged = layout.alpha.is_some();
    let is_alpha = if is_tagged { levels.may_be_alpha() } else { levels.must_be_alpha() };
    let (basis, verdict) = match (is_alpha, is_tagged) {
        (true, true) => (Basis::Read, "is transparency"),
        (true, false) => (Basis::Guessed, "is transparency, because it is only on or off"),
        (false, true) => (Basis::Guessed, "is infrared although tagged as alpha, because it holds a picture"),
        (false, false) => (Basis::Guessed, "is not shown"),
    };
    findings.set(Subject::Alpha, basis, format!("band {} {verdict}", band + 1));
    Ok(is_alpha.then_some(band))
}

/// How many samples of the fourth band are clear, opaque or in between.
struct FourthBandLevels<'a> {
    layout: &'a Layout,
    max_value: f64,
    clear: usize,
    opaque: usize,
    between: usize,
    /// The distinct values in between, by their bits.
    levels_between: HashSet<u64>,
}

impl<'a> FourthBandLevels<'a> {
    fn new(layout: &'a Layout) -> Self {
        let max_value = 2f64.powi(layout.bits as i32) - 1.0;
        Self { layout, max_value, clear: 0, opaque: 0, between: 0, levels_between: HashSet::new() }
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
        self.between == 0 && self.opaque > 0 && self.clear > 0
    }
}

impl Tally for FourthBandLevels<'_> {
    fn add(&mut self, pixel: &[f64]) {
        let value = pixel[FOURTH_BAND];
        // Deep files often keep the 8-bit value for opaque.
        let is_opaque = value >= self.max_value * OPAQUE_FRACTION || value == 255.0 && self.layout.bits > 8;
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
        let may_be_alpha = self.layout.alpha.is_some() || self.clear > 0;
        self.between >= ENOUGH_BETWEEN || self.opaque >= ENOUGH_OPAQUE && may_be_alpha
    }
}
