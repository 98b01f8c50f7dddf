//! A scene's kind, and which of its samples are colour, transparency, heights or nothing.

use std::collections::HashSet;

use terra_grid::{Crs, Kind};

use super::{Reasons, samples};
use crate::format::{Decoder, Metadata, Sample};
use crate::input::Input;
use crate::recipe::{Look, MaskAt, Tone};
use crate::source::{deep_fill, is_void};
use crate::stretch::Stretch;
use crate::{Alpha, Fault, Nodata, Options, Range};

const KEPT_VALUES: usize = 512;

pub struct Picture<'a> {
    pub input: &'a Input,
    pub decoder: &'a dyn Decoder,
    pub metadata: &'a Metadata,
    pub has_mask: bool,
    pub crs: &'a Crs,
}

/// Also gives a spread of the scene's values, in order, if it needs a stretch.
pub fn decide(picture: &Picture, options: &Options, reasons: &mut Reasons) -> Result<(Kind, Look, Vec<f64>), Fault> {
    let (layout, metadata) = (picture.decoder.layout(), picture.metadata);
    let chosen = options.bands.as_ref().map(|bands| bands.0.clone());
    if let Some(band) = chosen
        .iter()
        .flatten()
        .chain(options.alpha.iter().flat_map(|alpha| &alpha.0))
        .find(|band| **band >= layout.bands)
    {
        return Err(Fault::NoSuchBand { wanted: band + 1, count: layout.bands });
    }
    let (alpha, about_alpha) = alpha(picture, options, chosen.as_deref())?;
    let colour_bands: Vec<usize> = (0..layout.bands).filter(|band| Some(*band) != alpha).collect();
    let nodata = options.nodata.map_or(metadata.nodata, |Nodata(value)| value);
    let mask = match &picture.input.mask {
        _ if picture.has_mask => Some(MaskAt::Inside),
        beside => beside.as_ref().and_then(|path| Some(MaskAt::Beside(path.extension()?.to_str()?.to_owned()))),
    };
    let (mut bands, mut about_bands) = match (chosen, metadata.colours) {
        (Some(bands), _) => (bands, "from --bands"),
        (_, [Some(red), Some(green), Some(blue)]) if red.max(green).max(blue) < layout.bands => {
            (vec![red, green, blue], "as the file names them")
        }
        _ if colour_bands.len() >= 3 && layout.palette.is_none() => {
            (colour_bands[..3].to_vec(), "as red, green and blue")
        }
        _ => (
            vec![colour_bands.first().copied().unwrap_or(0)],
            if layout.palette.is_some() { "through its palette" } else { "as grey" },
        ),
    };

    let may_be_heights = colour_bands.len() == 1 && matches!(layout.sample, Sample::F32 | Sample::F64 | Sample::I16);
    let is_deep = layout.sample != Sample::U8 && layout.palette.is_none();
    let mut look = Look { bands: bands.clone(), alpha, nodata, mask, tone: Tone::Plain };
    let needs_values = is_deep && options.kind != Some(Kind::Relief);
    let values = if needs_values { values(picture.decoder, &look)? } else { Vec::new() };
    let scale = metadata.scale.unwrap_or(1.0);
    let mut heights = values.iter().filter(|value| !is_void(**value, 0.0)).peekable();
    let is_index = heights.peek().is_some() && heights.all(|value| (value * scale).abs() <= 1.0);
    let (kind, why) = match options.kind {
        Some(kind) => (kind, "from --kind"),
        None if layout.palette.is_some() => (Kind::Topo, "because it has a palette"),
        None if may_be_heights && is_index => (Kind::Photo, "because its values are within ±1, like an index"),
        None if may_be_heights => (Kind::Relief, "because it has one band of float or signed 16-bit values"),
        None => (Kind::Photo, "because it has neither a palette nor heights"),
    };
    reasons.add("kind", format!("{kind}, {why}"));

    look.tone = match (kind, options.stretch) {
        (Kind::Relief, _) => {
            (bands, about_bands) = (vec![bands[0]], "as heights");
            let unit_m = height_unit_m(picture, options, reasons)?;
            Tone::Heights { scale: scale * unit_m, offset: metadata.offset.unwrap_or(0.0) * unit_m }
        }
        // It is meant for the deeper scenes of the same delivery, and would leave this one nearly black.
        (_, Some(Range(_, 511.0..))) if !is_deep => {
            reasons.add("stretch", "none, because --stretch is for more than 8 bits");
            Tone::Plain
        }
        (_, Some(Range(low, high))) if layout.palette.is_none() => {
            reasons.add("stretch", format!("{low} to {high}, from --stretch"));
            Tone::Stretched(Stretch { low, high, gamma: None })
        }
        _ if is_deep => Tone::Undecided,
        _ => Tone::Plain,
    };
    let numbers: Vec<String> = bands.iter().map(|band| (band + 1).to_string()).collect();
    reasons.add("bands", format!("{} {about_bands}{about_alpha}", numbers.join(",")));
    let origin = if options.nodata.is_some() { "--nodata" } else { "the file" };
    let tagged = nodata.map_or_else(|| "none".to_owned(), |value| format!("{value:?}, from {origin}"));
    let masked = if look.mask.is_some() { "; it has a mask" } else { "" };
    reasons.add(
        "nodata",
        format!("{tagged}{masked}{}", if kind == Kind::Relief { "; the usual void values count too" } else { "" }),
    );
    look.bands = bands;
    let mut values = if look.tone == Tone::Undecided { values } else { Vec::new() };
    values.iter_mut().for_each(|value| *value = layout.brightness(*value));
    values.sort_unstable_by(f64::total_cmp);
    Ok((kind, look, values))
}

/// Transparency is nearly all on or off, and infrared is a picture. Tags get this wrong both ways, so the values decide.
fn alpha(picture: &Picture, options: &Options, chosen: Option<&[usize]>) -> Result<(Option<usize>, String), Fault> {
    #[derive(Default)]
    struct Counts {
        clear: usize,
        opaque: usize,
        between: usize,
        levels: HashSet<u64>,
    }

    let layout = picture.decoder.layout();
    if let Some(Alpha(band)) = options.alpha {
        return Ok((
            band,
            band.map_or_else(String::new, |band| format!("; band {} is transparency, from --alpha", band + 1)),
        ));
    }
    let candidate = layout.alpha.or((layout.bands == 4 && layout.bits == 8).then_some(3));
    let Some(band) = candidate.filter(|band| chosen.is_none_or(|chosen| !chosen.contains(band))) else {
        return Ok((None, String::new()));
    };
    let full = 2f64.powi(layout.bits as i32) - 1.0;
    let count = |counts: &mut Counts, pixel: &[f64]| match pixel[band] {
        0.0 => counts.clear += 1,
        value if value >= full * 0.97 || value == 255.0 && layout.bits > 8 => counts.opaque += 1,
        value => {
            counts.between += 1;
            counts.levels.insert(value.to_bits());
        }
    };
    // Ground in plain view settles it either way, except that untagged transparency must also be seen to be clear.
    let enough = |counts: &Counts| {
        counts.between >= 2000 || counts.opaque >= 10_000 && (layout.alpha.is_some() || counts.clear > 0)
    };
    let counts = if band == 3 {
        samples::gather(picture.decoder, 12, Counts::default(), count, enough)?
    } else {
        Counts::default()
    };
    let is_alpha = match layout.alpha {
        // A few bright levels are an even translucency. A few dim ones are as likely infrared over water.
        Some(_) => {
            counts.between <= counts.opaque
                || counts.levels.len() < 8 && counts.levels.iter().all(|level| f64::from_bits(*level) > full / 2.0)
        }
        None => counts.between == 0 && counts.opaque > 0 && counts.clear > 0,
    };
    let about = match (is_alpha, layout.alpha.is_some()) {
        (true, true) => "is transparency",
        (true, false) => "is transparency, because it is only on or off",
        (false, true) => "is infrared although tagged as alpha, because it holds a picture",
        (false, false) => "is not shown",
    };
    Ok((is_alpha.then_some(band), format!("; band {} {about}", band + 1)))
}

fn values(decoder: &dyn Decoder, look: &Look) -> Result<Vec<f64>, Fault> {
    let same = |value: f64, other: f64| value == other || value as f32 == other as f32;
    let keep = |values: &mut Vec<f64>, pixel: &[f64]| {
        let shown = look.bands.iter().map(|band| pixel[*band]);
        // Fill, tagged or not, must not pull the stretch down.
        let is_fill =
            deep_fill([0, 1, 2].map(|channel| pixel[look.bands[channel % look.bands.len()]]), decoder.layout().sample)
                .is_some()
                || look.nodata.is_some_and(|fill| shown.clone().all(|value| same(value, fill)));
        if !is_fill && look.alpha.is_none_or(|band| pixel[band] != 0.0) {
            values.extend(shown);
        }
    };
    let mut values = samples::gather(decoder, 12, Vec::new(), keep, |_| false)?;
    if values.len() < KEPT_VALUES {
        values = samples::gather(decoder, 200, Vec::new(), keep, |values| values.len() > 20_000)?;
    }
    values.sort_unstable_by(f64::total_cmp);
    let count = values.len().min(KEPT_VALUES);
    Ok((0..count).map(|step| values[(2 * step + 1) * values.len() / (2 * count)]).collect())
}

fn height_unit_m(picture: &Picture, options: &Options, reasons: &mut Reasons) -> Result<f64, Fault> {
    let (metadata, crs) = (picture.metadata, picture.crs);
    let (unit_m, why) =
        match (options.z_units, metadata.vertical_unit_m.or(crs.vertical_unit_m()), &metadata.unknown_unit) {
            (Some(unit), ..) => (unit.metres(), "from --z-units"),
            (_, Some(unit_m), _) => (unit_m, "from the file"),
            (.., Some(unit)) => {
                return Err(Fault::Clash(format!(
                    "its values are in {unit:?}, which is not a length; add --z-units m, or --kind photo"
                )));
            }
            _ if !crs.is_geographic() && crs.metres_per_unit() != 1.0 => return Err(Fault::AmbiguousHeights),
            _ => (1.0, "because the file names no unit and is not measured in feet"),
        };
    reasons.add("heights", format!("in units of {unit_m:.7} m, {why}").replace("units of 1.0000000 m", "metres"));
    Ok(unit_m)
}
