//! Decides between a VRT and its pictures, so that no ground is loaded twice.
//!
//! A VRT that only joins pictures of the load, each with a position of its own, is skipped. Any other VRT is a scene, and
//! its pictures are not.

use std::collections::BTreeSet;
use std::sync::Arc;

use terra_reader::gdal::{GdalFileType, PartFinder, Vrt};
use terra_reader::{Error, Folders, Metadata, Scratch, Source, sidecar};

use super::SceneFile;
use super::file_types::Found;
use super::listing::Listing;
use super::sidecars::Registrar;
use crate::report::{Rejected, SkipReason, Skipped};

enum Role {
    Scene {
        with_parts: Source,
    },
    /// The places of its pictures among the files.
    Mosaic {
        vrt: Vrt,
        pictures: Vec<usize>,
    },
    /// It describes vectors.
    None,
}

/// `files` are in order of path, and their VRTs have no parts yet.
pub fn settle(files: &mut Vec<SceneFile>, listing: &mut Listing, folders: &mut Folders, scratch: &Scratch) {
    let mut left_out = BTreeSet::new();
    for place in 0..files.len() {
        let source = files[place].source.clone();
        if !Vrt::is_named_so(source.path()) {
            continue;
        }
        let is_within_reach = |file: &Source| listing.is_within_reach(file, &source);
        let mut finder = PartFinder { folders, is_within_reach: &is_within_reach, scratch };
        match role_of(&files[place], files, &mut finder) {
            Ok(Role::Scene { with_parts }) => {
                left_out.extend(with_parts.parts().iter().cloned());
                files[place].source = with_parts;
                continue;
            }
            Ok(Role::Mosaic { vrt, pictures }) => {
                listing.skipped.push(Skipped::new(source.path(), SkipReason::Mosaic));
                if let Some(frame) = vrt.frame.map(Arc::new) {
                    let registrar = Registrar::Mosaic { vrt: source.clone(), frame };
                    for picture in pictures {
                        files[picture].sidecars.registrar.get_or_insert_with(|| registrar.clone());
                    }
                }
            }
            Ok(Role::None) => {}
            Err(cause) => listing.rejects.push(Rejected::new(source.path(), cause)),
        }
        left_out.insert(source);
    }
    files.retain(|file| !left_out.contains(&file.source));
}

fn role_of(file: &SceneFile, files: &[SceneFile], finder: &mut PartFinder) -> Result<Role, Error> {
    let Some(vrt) = Vrt::read(&file.source, finder.scratch)? else {
        return if file.found == Found::ByName { Err(Error::NoMap) } else { Ok(Role::None) };
    };
    let mut pictures = Vec::new();
    let mut only_joins = !vrt.is_band_stack;
    for reference in vrt.pictures() {
        let picture = match finder.picture(reference, &file.source) {
            Ok(picture) => picture,
            // An old mosaic may name files that have since been taken away.
            Err(_) if file.found == Found::InFolder => continue,
            Err(cause) => return Err(cause),
        };
        match files.binary_search_by(|other| other.source.cmp(&picture)) {
            Ok(place) if only_joins && picture != file.source && has_position(&files[place], finder.scratch) => {
                pictures.push(place);
            }
            _ => only_joins = false,
        }
    }
    if only_joins && !pictures.is_empty() {
        return Ok(Role::Mosaic { vrt, pictures });
    }
    Ok(Role::Scene { with_parts: finder.gather(&file.source)? })
}

/// A file that cannot be read here is taken to have one, so that it is rejected or loaded in its own right.
fn has_position(file: &SceneFile, scratch: &Scratch) -> bool {
    let sidecars = &file.sidecars;
    if sidecars.world_file.is_some() || sidecars.registrar.is_some() {
        return true;
    }
    if Vrt::is_named_so(file.source.path()) {
        return Vrt::read(&file.source, scratch).ok().flatten().is_none_or(|vrt| vrt.has_geotransform);
    }
    if GdalFileType::of(file.source.path()).is_some() {
        return true;
    }
    let Ok(image) = file.source.open(scratch).and_then(terra_reader::open_image) else { return true };
    let in_aux_xml = sidecars.aux_xml.as_ref().and_then(|aux_xml| {
        let text = sidecar::read_text(aux_xml, scratch).ok()?;
        sidecar::aux_xml(&text, &mut Metadata::default()).ok()?.geotransform
    });
    let height = image.decoder.layout().height;
    in_aux_xml.iter().chain(&image.metadata.geotransform).any(|geotransform| !geotransform.is_placeholder(height))
}
