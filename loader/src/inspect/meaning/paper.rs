//! Tells a map that was scanned in full colour from a photograph.
//!
//! A map is mostly light paper. So are snow, salt and a faded print, so that alone is not enough: either a name must say
//! that it is a map, or it must be a quadrangle in coloured inks inside a blank margin.

use terra_raster::{Pixel, Rect, Rgba};

use super::topic::PHOTO_WORDS;
use super::words::{Word, Words};
use crate::inspect::Header;
use crate::inspect::collar::Proof;
use crate::inspect::neatline::{self, MapSheet};
use crate::report::Rejection;
use crate::sampling::spread_point;
use crate::scene::Findings;

#[rustfmt::skip]
const MAP_WORDS: &[&str] = &[
    "topo", "topos", "topomap", "topomaps", "topographic", "topographical", "ustopo", "toporaster", "drg", "drgs", "htmc",
    "dtk", "canmatrix",
];
/// The scales in the names of the USGS's scanned sheets, as in `IN_Ingalls_160012_1962_24000_geo`, lie in this range.
const USGS_SCALES: std::ops::RangeInclusive<u32> = 10_000..=250_000;
/// Anything finer is a drone's survey, whatever its name.
const MIN_MAP_PIXEL_M: f64 = 0.25;
/// The smallest standard quadrangle is wider and taller than this.
const MIN_SHEET_SIDE_M: f64 = 8_000.0;

const PATCHES: usize = 24;
const PATCH_PIXELS: u32 = 32;
/// If the first so many patches are not even half as light as a map, it is a photograph.
const TRIAL_PATCHES: usize = 4;
/// Patches are taken from this middle fraction of each side, which is within any margin.
const MIDDLE_FRACTION: f64 = 0.6;
/// The mean level of yellowed paper and of a map's tints is at least this, and that of its lines is less.
const MIN_LIGHT_LEVEL: u32 = 160;
const MIN_LIGHT_FRACTION: f64 = 0.6;
/// The channels of a coloured ink differ by more than this.
const MIN_INK_CHROMA: u8 = 40;
const MIN_COLOURED_FRACTION: f64 = 0.02;

/// What the names round a picture say that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    Map,
    Photo,
    Neither,
}

impl Named {
    /// The nearest name that says anything decides. A photograph may be for a topographic survey, so that word wins.
    pub fn of(header: &Header) -> Self {
        let path = header.file.source.path();
        let described = header.metadata.tags.get("TIFFTAG_IMAGEDESCRIPTION").map_or("", String::as_str);
        for words in [Words::of_file(path), Words::of(described), Words::of_folder(path)] {
            if words.has_any(PHOTO_WORDS) {
                return Self::Photo;
            }
            if words.has_any(MAP_WORDS) || is_usgs_sheet(&words) {
                return Self::Map;
            }
        }
        Self::Neither
    }
}

fn is_usgs_sheet(words: &Words) -> bool {
    let is_scale = |number: u32| USGS_SCALES.contains(&number);
    let has_scale = |[scale, next]: &[Word; 2]| scale.number().is_some_and(is_scale) && next.text == "geo";
    words.all().array_windows().any(has_scale) || words.has_pair("tm", "geo")
}

/// Why a picture of plain levels is a map, if it is one. Most photographs are told without reading a pixel.
pub fn reason_for_map(header: &Header, sheet: &MapSheet, resolution_m: f64) -> Result<Option<&'static str>, Rejection> {
    let picture = header.layout().rect();
    let is_sheet_sized = f64::from(picture.width.min(picture.height)) * resolution_m >= MIN_SHEET_SIDE_M;
    let named = Named::of(header);
    let may_be_map = named == Named::Map || named == Named::Neither && is_sheet_sized;
    if !may_be_map || resolution_m < MIN_MAP_PIXEL_M {
        return Ok(None);
    }

    let mut inks = Inks::default();
    for step in 0..PATCHES {
        (sheet.read)(patch(picture, step))?.pixels().iter().for_each(|pixel| inks.add(*pixel));
        if step + 1 == TRIAL_PATCHES && named != Named::Map && inks.fraction(inks.light) < MIN_LIGHT_FRACTION / 2.0 {
            return Ok(None);
        }
    }
    if inks.fraction(inks.light) < MIN_LIGHT_FRACTION {
        return Ok(None);
    }
    if named == Named::Map {
        return Ok(Some("because it is named as a map, and is mostly paper"));
    }
    let is_quadrangle = inks.fraction(inks.coloured) >= MIN_COLOURED_FRACTION
        && neatline::find(sheet, Proof::BeyondDoubt, &mut Findings::default())?.is_some();
    Ok(is_quadrangle.then_some("because it is a printed quadrangle inside a blank margin"))
}

fn patch(picture: Rect, step: usize) -> Rect {
    let [across, down] = spread_point(step).map(|place| 0.5 + (place - 0.5) * MIDDLE_FRACTION);
    let x = (across * f64::from(picture.width)) as i64;
    let y = (down * f64::from(picture.height)) as i64;
    Rect::new(x, y, PATCH_PIXELS, PATCH_PIXELS)
}

/// Counts of pixels.
#[derive(Default)]
struct Inks {
    all: usize,
    light: usize,
    coloured: usize,
}

impl Inks {
    fn add(&mut self, pixel: Rgba) {
        if pixel.is_empty() {
            return;
        }
        let [red, green, blue, _] = pixel.0;
        let mean_level = (u32::from(red) + u32::from(green) + u32::from(blue)) / 3;
        let chroma = red.max(green).max(blue) - red.min(green).min(blue);
        self.all += 1;
        self.light += usize::from(mean_level >= MIN_LIGHT_LEVEL);
        self.coloured += usize::from(chroma > MIN_INK_CHROMA);
    }

    fn fraction(&self, count: usize) -> f64 {
        count as f64 / self.all.max(1) as f64
    }
}
