//! The STAC items that lie among a delivery's files. They speak only of those files, and bring in no other.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use terra_network::Extras;
use terra_reader::{Error, Scratch, Source, referred_name};

use super::place::Place;
use super::walk::{Reach, Walk};
use super::{Contents, may_be_at};
use crate::find::Delivery;
use crate::report::{Rejected, Rejection};

/// A downloaded item still gives its picture's URL. It then means the file of that name beside it.
pub fn use_catalogs_among(files: &[Source], delivery: &mut Delivery, scratch: &Scratch) {
    let paths: HashSet<&Path> = files.iter().map(Source::path).collect();
    let mut by_picture = HashMap::new();
    for document in files.iter().map(Source::path) {
        let contents = match read(document, &paths, scratch) {
            Ok(contents) => contents,
            Err(cause) => {
                delivery.rejects.push(Rejected::new(document, cause));
                continue;
            }
        };
        delivery.rejects.extend(contents.rejects.into_iter().filter(|reject| reject.path == document));
        for file in contents.files {
            let as_written = file.place.path();
            let name = referred_name(&as_written.to_string_lossy());
            let beside = document.with_file_name(&name);
            match [as_written, beside].into_iter().find(|path| paths.contains(path.as_path())) {
                Some(picture) => _ = by_picture.entry(picture).or_insert(file.supplied),
                None => delivery.rejects.push(Rejected::new(document, Error::PartOutOfReach { name })),
            }
        }
    }
    for file in &mut delivery.files {
        file.supplied = by_picture.get(file.source.file_on_disk()).cloned();
    }
}

/// Empty for any other kind of file.
fn read(document: &Path, paths: &HashSet<&Path>, scratch: &Scratch) -> Result<Contents, Rejection> {
    let place = Place::Local(document.to_owned());
    if !may_be_at(&place) {
        return Ok(Contents::default());
    }
    match place.fetch(&Extras::default(), scratch) {
        Ok(Some(root)) if root.is_stac() => Walk::from_root(root, Reach::Only(paths), scratch),
        _ => Ok(Contents::default()),
    }
}
