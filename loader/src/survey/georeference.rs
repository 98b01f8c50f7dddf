//! Which of a scene's files gives its position and its coordinate system.

use std::path::Path;

use terra_grid::Crs;

use super::Reasons;
use crate::affine::Affine;
use crate::format::{Layout, Metadata};
use crate::input::{Input, sidecar};
use crate::{Fault, Options};

const LARGEST_THUMBNAIL_PIXELS: u32 = 1024;
const THUMBNAIL_WORDS: [&str; 7] = ["thumb", "preview", "browse", "quicklook", "overview", "legend", "logo"];

/// As in GDAL, an `.aux.xml` overrides the file's own header, and a world file or `.prj` fills in for it.
/// The `.aux.xml`'s other facts go into `metadata`.
pub fn find(
    input: &Input,
    options: &Options,
    layout: &Layout,
    metadata: &mut Metadata,
    reasons: &mut Reasons,
    notes: &mut Vec<String>,
) -> Result<(Affine, Crs), Fault> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let aux = input
        .aux_xml
        .as_deref()
        .map(|path| sidecar::read(path, |text| sidecar::aux_xml(text, metadata)))
        .transpose()?;
    let aux = aux.unwrap_or_default();
    // Programs that know no position write pixel coordinates.
    let is_real = |affine: &Affine| {
        ![
            [0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
            [0.0, 1.0, 0.0, 0.0, 0.0, -1.0],
            [0.0, 1.0, 0.0, layout.height.into(), 0.0, -1.0],
        ]
        .contains(&affine.0)
    };
    let (affine, origin) = match (aux.affine.filter(is_real), metadata.affine.filter(is_real), &input.world) {
        (Some(affine), ..) => (affine, "the .aux.xml".to_owned()),
        (_, Some(affine), _) => (affine, "the file".to_owned()),
        (.., Some(world)) => (sidecar::read(world, sidecar::world_file)?, name(world)),
        _ if aux.has_control_points || metadata.has_control_points => {
            return Err(Fault::needs("gdalwarp -of COG", "a position given only as control points", &input.path));
        }
        _ => return Err(Fault::MissingPosition),
    };
    reasons.add("position", format!("from {origin}"));

    let prj = input.prj.as_deref().map(|path| (sidecar::read(path, sidecar::prj), name(path)));
    let candidates = [
        aux.crs.map(|crs| (crs, "the .aux.xml".to_owned())),
        metadata.crs.take().map(|crs| (crs, "the file".to_owned())),
        prj,
    ];
    let own = candidates.into_iter().flatten().min_by_key(|(crs, _)| crs.is_err());
    let (crs, origin) = match (&options.crs, own) {
        (Some(crs), own) => {
            if let Some((Ok(own), origin)) =
                own.filter(|(own, _)| own.as_ref().is_ok_and(|own| own.code().is_some() && own.code() != crs.code()))
            {
                notes.push(format!("--crs {crs} overrides {own}, which {origin} gives"));
            }
            (crs.clone(), "--crs".to_owned())
        }
        (None, Some((crs, origin))) => (crs?, origin),
        (None, None) => return Err(Fault::MissingCrs),
    };
    let code = crs.code().map(|code| format!("EPSG:{code}, ")).unwrap_or_default();
    reasons.add("system", format!("{code}{}, from {origin}", crs.name()));
    Ok((affine, crs))
}

/// Whether a picture with no position is there to be looked at, not loaded. A large one is more likely a scene that
/// has lost its world file, and its owner should hear of it.
pub fn is_thumbnail(input: &Input, format: &str, layout: &Layout) -> bool {
    let stem = input.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_small = layout.width.max(layout.height) <= LARGEST_THUMBNAIL_PIXELS;
    let looks_it = matches!(format, "JPEG" | "PNG") && (is_small || input.has_twin) && input.prj.is_none();
    !input.named && (looks_it || THUMBNAIL_WORDS.iter().any(|word| stem.contains(word)))
}
