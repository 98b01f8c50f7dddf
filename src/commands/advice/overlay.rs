//! Advice on the errors of importing and changing overlays.

use terra_overlay::import::{Error, Misplacement};

pub fn advice(error: &anyhow::Error) -> Option<String> {
    let advice = match error.downcast_ref()? {
        Error::SeveralLayers { .. } => "choose one with --layer",
        Error::LostField { .. } => "say anew which to use, with --search, --fields or --label",
        Error::Misplaced(Misplacement::UnknownDatum { .. }) => "name the system by its code, as in --crs EPSG:26715",
        Error::Misplaced(Misplacement::DegreesInProjection { .. }) => "if they are, say so with --crs EPSG:4326",
        Error::Misplaced(_) => "see that east comes before north, or name their system, as in --crs EPSG:26915",
        Error::Read(error) if error.is_about_crs() => "name its system, as in --crs EPSG:26915",
        Error::Read(terra_reader::Error::Scratch(_)) => "set TMPDIR to a disk with more room",
        Error::UnknownOverlay { .. } => "`terra overlay list` lists them",
        Error::OutsideProject { name, project } => {
            return Some(format!(
                "pick another name, or move it with `terra overlay access {name} --project {project}`"
            ));
        }
        _ => return None,
    };
    Some(advice.to_owned())
}
