//! Decides everything about one scene from its header, its sidecars and a few samples, and says why.

mod collar;
mod dates;
mod georeference;
mod look;
mod neatline;
mod samples;

use std::sync::Arc;

use geo::{BooleanOps, MultiPolygon};
use terra_grid::{Kind, Layer, Scale};
use terra_warehouse::{DatumShift, Opaque, Scene, SceneId};
use xxhash_rust::xxh3::xxh3_64;

use crate::collar::{Collar, SPECKLE, height_as_colour};
use crate::format::{self, Decoder};
use crate::input::{self, Input, ReadAt, SourceFile};
use crate::position::Position;
use crate::recipe::{Recipe, Record, Tone};
use crate::source::{Pages, Source};
use crate::{Fault, Options, Trim, footprint};

/// Pixels that the survey decoded are kept for the cut until the temporary file is this large.
const MOST_KEPT_BYTES: u64 = 2 << 30;

/// A scene as it would be loaded. Its id and its stored recipe wait for the plan, which may yet give it a stretch.
pub struct Surveyed {
    pub scene: Scene,
    pub kind: Kind,
    pub record: Record,
    pub reasons: Reasons,
    pub notes: Vec<String>,
    /// A spread of its values, if it needs a stretch.
    pub values: Vec<f64>,
    pub decode_seconds: f64,
    pub is_in_strips: bool,
    /// Holds what has been decoded so far.
    pub source: Option<Arc<Source>>,
}

/// What was decided and why, by subject, in the order of deciding.
#[derive(Clone, Debug, Default)]
pub struct Reasons(pub Vec<(&'static str, String)>);

impl Reasons {
    pub fn add(&mut self, subject: &'static str, decision: impl ToString) {
        self.0.push((subject, decision.to_string()));
    }
}

/// Changes whenever a survey of this input might come out differently although the file itself is the same.
pub fn stamp(input: &Input, options_hash: u64) -> u64 {
    let sidecars = [&input.world, &input.prj, &input.aux_xml, &input.mask];
    let stamps =
        sidecars.map(|path| path.as_deref().and_then(|path| input::stamp(path).ok()).map_or(0, |(stamp, _)| stamp));
    xxh3_64(bytemuck::cast_slice(&[&stamps[..], &[options_hash]].concat()))
}

/// `None` for a picture that is not meant as a scene, such as a thumbnail. Without `hashed`, the hash is left empty.
pub fn survey(
    input: &Input,
    options: &Options,
    survey_stamp: u64,
    pages: &Arc<Pages>,
    hashed: bool,
) -> Result<Option<Surveyed>, Fault> {
    let (file_stamp, modified_ns) = input::stamp(&input.path)?;
    let file = Arc::new(SourceFile::open(&input.path)?);
    let mut opened = format::open(&file)?;
    let (decoder, mut reasons, mut notes): (Arc<dyn Decoder>, _, _) =
        (opened.decoder.into(), Reasons::default(), Vec::new());
    let layout = decoder.layout();
    let (width, height) = (layout.width, layout.height);
    reasons
        .add("file", format!("{}, {width} × {height} pixels, {} × {} bits", opened.format, layout.bands, layout.bits));

    let found = georeference::find(input, options, layout, &mut opened.metadata, &mut reasons, &mut notes);
    let (affine, crs) = match found {
        Err(Fault::MissingPosition) if georeference::is_thumbnail(input, opened.format, layout) => return Ok(None),
        found => found?,
    };
    let position = Position::new(width, height, affine, &crs)?;
    let shift = &position.to_wgs84;
    let datum_shift = shift.datum_shift.clone().map(|name| DatumShift { name, accuracy_m: shift.accuracy_m });
    reasons.add(
        "datum",
        match &datum_shift {
            None => "WGS 84, so no shift".to_owned(),
            Some(DatumShift { name, accuracy_m: Some(metres) }) => format!("{name}, good to {metres} m"),
            Some(DatumShift { name, .. }) => format!("{name}: no shift is known, so the accuracy is unknown"),
        },
    );
    let resolution_m = position.ground_pixel_m()?;
    let scale = Scale::native(resolution_m).ok_or_else(|| {
        Fault::PastLimit(format!(
            "its pixels are {resolution_m:.1e} m in {crs}, and the finest scale is 1 mm; check the coordinate system"
        ))
    })?;
    reasons
        .add("scale", format!("{scale} ({} m), for a ground pixel of {resolution_m:.3} m", scale.metres_per_pixel()));

    let picture = look::Picture {
        input,
        decoder: &*decoder,
        metadata: &opened.metadata,
        has_mask: opened.mask.is_some(),
        crs: &crs,
    };
    let (kind, look, values) = look::decide(&picture, options, &mut reasons)?;
    let (vintage, captured) = dates::decide(&input.path, &opened.metadata.tags, options.vintage, &mut reasons);
    let source = Source::new(pages, &input.path, &look, width, height);
    source.adopt(Arc::clone(&decoder));

    let (mut collar, mut clip) = (Collar::default(), None);

    let is_eager = options.collar == Trim::Remove;
    if kind == Kind::Topo && options.collar != Trim::Keep && options.cutline.is_none() {
        clip = neatline::find(&source, &position, &crs, is_eager, &mut reasons)?;
    }
    let may_have_fill = kind == Kind::Photo || kind == Kind::Relief && look.nodata.is_none();
    if may_have_fill && options.collar == Trim::Auto || is_eager && clip.is_none() {
        let read = |window| match kind {
            Kind::Relief => Ok(source.read(window)?.map(height_as_colour)),
            _ => source.read(window),
        };
        let subject = collar::Subject {
            rect: source.rect(),
            read: &read,
            is_lossy: layout.lossy && kind != Kind::Relief,
            nodata: look.nodata,
        };
        collar = collar::find(&subject, is_eager, &mut reasons)?;
        if look.tone == Tone::Undecided {
            // A stretch leaves even exact fill a little short of black or white.
            collar.0.iter_mut().for_each(|wedge| wedge.speckle = SPECKLE);
        }
    }
    let mut outline = footprint::of(&collar.inside(width, height), &position, resolution_m)?;
    if let (Some(cutline), Some(bounds)) = (&options.cutline, footprint::bounds(&outline)) {
        clip = Some(cutline.near(&bounds));
        reasons.add("margin", "clipped to --cutline");
    }
    outline = clip.as_ref().map(|clip: &MultiPolygon| outline.intersection(clip)).unwrap_or(outline);
    let bounds =
        footprint::bounds(&outline).ok_or(if clip.is_some() { Fault::OutsideCutline } else { Fault::Polar })?;
    let zones = footprint::zones(&outline, &bounds);
    if zones.is_empty() {
        return Err(Fault::Polar);
    }
    if bounds.north > 84.0 || bounds.south < -80.0 {
        notes.push("what lies beyond 84° N or 80° S is left out, because UTM ends there".to_owned());
    }

    let scene = Scene {
        id: SceneId::of(&[]),
        layer: Layer { theme: options.theme.clone().unwrap_or_else(|| kind.into()), vintage },
        path: input.path.clone(),
        size: file.size(),
        modified_ns,
        hash: if hashed { file.hash()? } else { String::new() },
        name: input.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        footprint: outline,
        bounds,
        zones,
        scale,
        resolution_m,
        width,
        height,
        captured,
        crs: crs.to_string(),
        datum_shift,
        attribution: options.attribution.clone(),
        tags: opened.metadata.tags,
        fields: Default::default(),
        recipe: Opaque::default(),
    };
    let decode_seconds = layout.rect().area() as f64 * layout.pixel_bytes() as f64 * layout.nanoseconds_per_byte / 1e9;
    let source = (look.tone != Tone::Undecided && pages.spill_bytes() < MOST_KEPT_BYTES).then(|| Arc::new(source));
    let recipe = Recipe { position, look, collar, clip: clip.as_ref().map(footprint::rings) };
    let record = Record::new(recipe, file_stamp, survey_stamp);
    Ok(Some(Surveyed {
        scene,
        kind,
        record,
        reasons,
        notes,
        values,
        decode_seconds,
        is_in_strips: layout.is_in_strips(),
        source,
    }))
}
