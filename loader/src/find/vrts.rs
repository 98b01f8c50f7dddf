//! Decides between a VRT and its pictures, so that no ground is loaded twice.
//!
//! A VRT that only joins pictures of the load, each with a position of its own, is skipped. Any other VRT is a scene, and
//! its pictures are not. One that moves a positioned picture may be a correction or out of date, so it is rejected.

use std::collections::BTreeSet;
use std::sync::Arc;

use terra_reader::gdal::{PartFinder, Vrt};
use terra_reader::{Error, Folders, Scratch, Source};

use super::SceneFile;
use super::file_types::Found;
use super::listing::Listing;
use super::own_place::OwnPlace;
use super::sidecars::Registrar;
use crate::report::{Rejected, SkipReason, Skipped};

/// The pictures of a mosaic are alike, and opening thousands would slow a load that has nothing to do.
const MAX_CHECKED_PICTURES: usize = 8;

enum Role {
    Scene {
        with_parts: Source,
    },
    /// The places of its pictures among the files.
    Mosaic {
        vrt: Vrt,
        pictures: Vec<usize>,
    },
    Contradiction {
        picture: usize,
        is_only_picture: bool,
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
            Ok(Role::Contradiction { picture, is_only_picture }) => {
                let picture = &files[picture].source;
                listing.rejects.push(Rejected::new(source.path(), Error::ContradictsPart { name: picture.name() }));
                // A VRT of one picture was most likely made to correct it.
                left_out.extend(is_only_picture.then(|| picture.clone()));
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
    let mut in_load = Vec::new();
    let mut has_others = false;
    for reference in vrt.pictures() {
        let picture = match finder.picture(reference, &file.source) {
            Ok(picture) => picture,
            // An old mosaic may name files that have since been taken away.
            Err(_) if file.found == Found::InFolder => continue,
            Err(cause) => return Err(cause),
        };
        match files.binary_search_by(|other| other.source.cmp(&picture)) {
            Ok(place) if picture != file.source => in_load.push((reference, place)),
            _ => has_others = true,
        }
    }
    if vrt.is_band_stack || has_others || in_load.is_empty() {
        return Ok(Role::Scene { with_parts: finder.gather(&file.source)? });
    }

    for &(reference, place) in in_load.iter().step_by(in_load.len().div_ceil(MAX_CHECKED_PICTURES)) {
        match OwnPlace::of(&files[place], finder.scratch) {
            OwnPlace::Absent => return Ok(Role::Scene { with_parts: finder.gather(&file.source)? }),
            own if own.contradicts(&vrt, reference) => {
                return Ok(Role::Contradiction { picture: place, is_only_picture: in_load.len() == 1 });
            }
            _ => {}
        }
    }
    let pictures = in_load.into_iter().map(|(_, place)| place).collect();
    Ok(Role::Mosaic { vrt, pictures })
}
