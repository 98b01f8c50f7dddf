//! Finds what to load in a folder that somebody else has filled, such as an upload.
//!
//! It starts from a list of the folder's plain files. A VRT, KML, table or STAC item can name only those, so whatever else
//! it names is missing, whether or not the machine has it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terra_reader::{Scratch, Source, is_zip, zip_members};
use walkdir::WalkDir;

use crate::context::Resources;
use crate::find::{self, Delivery};
use crate::report::{Error, SkipReason, Skipped};
use crate::table;

pub fn find(folder: &Path, answers: &[PathBuf], resources: &Resources) -> Result<Delivery, Error> {
    let unreadable = |cause: std::io::Error| Error::file(folder, terra_reader::Error::from(cause));
    let root = folder.canonicalize().map_err(unreadable)?;
    if !root.is_dir() {
        return Err(Error::ConfinedToNoFolder);
    }
    let Contents { files, skipped } = Contents::of(&root).map_err(unreadable)?;
    let paths: HashSet<&Path> = files.iter().map(Source::path).collect();
    // A member of a zip lies under the zip's path.
    let is_within = |path: &Path| path.ancestors().any(|file| paths.contains(file));

    let scratch = resources.scratch.afresh();
    scratch.refuse_links_to(paths.iter().map(PathBuf::from));
    let mut delivery = find::find_among(&files, &scratch)?;
    delivery.paths = vec![root.clone()];
    delivery.skipped.extend(skipped);
    find::use_catalogs_among(&files, &mut delivery, &scratch);
    table::use_tile_indexes(&mut delivery, resources);
    table::apply_found(&tables_among(&files, &scratch), &mut delivery, &is_within, resources)?;
    for answer in answers {
        table::apply_answers(answer, &root, &mut delivery, &is_within, resources)?;
    }
    // Whoever filled the folder does not know that it will be deleted.
    for row in delivery.files.iter_mut().flat_map(|file| &mut file.supplied) {
        Arc::make_mut(row).settings.keep_originals = None;
    }

    if delivery.files.is_empty() && delivery.rejects.is_empty() {
        return Err(Error::NoImagery { paths: vec![root], skipped: delivery.skipped });
    }
    Ok(Delivery { scratch: Some(scratch), is_confined: true, ..delivery })
}

#[derive(Default)]
struct Contents {
    /// In order of path.
    files: Vec<Source>,
    skipped: Vec<Skipped>,
}

impl Contents {
    fn of(root: &Path) -> std::io::Result<Self> {
        let mut contents = Self::default();
        let mut entries = WalkDir::new(root).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let file_type = entry.file_type();
            if file_type.is_symlink() {
                contents.skipped.push(Skipped::new(entry.path(), SkipReason::Link));
            } else if file_type.is_file() {
                contents.files.push(Source::File(entry.into_path()));
            } else if file_type.is_dir() && find::is_hidden(entry.path()) {
                contents.skipped.push(Skipped::new(entry.path(), SkipReason::Hidden));
                entries.skip_current_dir();
            }
        }
        contents.files.sort();
        Ok(contents)
    }
}

/// Those in zips too. A zip that cannot be read has been rejected already.
fn tables_among(files: &[Source], scratch: &Scratch) -> Vec<Source> {
    let zips = files.iter().filter(|file| is_zip(file.path()));
    let members = zips.flat_map(|zip| zip_members(zip.path(), scratch).unwrap_or_default());
    let is_table = |file: &Source| table::is_named_as_table(file.path()) && !find::is_hidden(file.path());
    files.iter().cloned().chain(members).filter(is_table).collect()
}
