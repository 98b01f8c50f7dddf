//! Draws the thumbnails of a dry run, so that a person can see a delivery before it is published.
//!
//! A thumbnail is named by its file and its recipe. One that is in the folder already is not drawn again.

mod thumbnail;
mod unplaced;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use terra_grid::Layer;
use terra_raster::{Picture, webp};
use xxhash_rust::xxh3::xxh3_128;

use self::unplaced::Unplaced;
use crate::align::Drawable;
use crate::context::Context;
use crate::find::Delivery;
use crate::plan::{Edit, Plan, SceneReport};
use crate::report::{Error, Progress, Rejected};
use crate::scene::Settings;

/// The longer side of a thumbnail, for up to so many files. A browser holds them all at once.
const SIDES_BY_FILES: [(usize, u32); 2] = [(16, 768), (256, 256)];
const MIN_SIDE_PIXELS: u32 = 128;

/// The names of the files that were written.
#[derive(Debug, Default)]
pub struct Thumbnails {
    scenes: HashMap<(PathBuf, Layer), String>,
    unplaced: HashMap<PathBuf, UnplacedPicture>,
}

/// A picture that was rejected or skipped because nothing says where it is.
#[derive(Debug)]
pub struct UnplacedPicture {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Of all of it, as it lies in its file. `None` if more than its position is in doubt, or if many were skipped.
    pub thumbnail: Option<String>,
}

impl Thumbnails {
    /// It shows the scene's bounds in Web Mercator. Only a scene that is to be cut from its file has one.
    pub fn of_scene(&self, scene: &SceneReport) -> Option<&str> {
        self.scenes.get(&(scene.path().to_owned(), scene.layer().clone())).map(String::as_str)
    }

    pub fn unplaced(&self, path: &Path) -> Option<&UnplacedPicture> {
        self.unplaced.get(path)
    }
}

/// Where thumbnails go, and how large they are.
struct Album<'a> {
    folder: &'a Path,
    side_pixels: u32,
}

impl Album<'_> {
    /// The name of the thumbnail that `identity` stands for. It is drawn unless it is there.
    fn file(&self, identity: &str, draw: impl FnOnce() -> Result<Picture, Error>) -> Result<String, Error> {
        let hash = xxh3_128(format!("{} {identity}", self.side_pixels).as_bytes());
        let name = format!("{hash:032x}.webp");
        if !self.folder.join(&name).exists() {
            let bytes = webp::encode(&draw()?)?;
            self.write(&name, &bytes).map_err(|cause| Error::file(self.folder, terra_reader::Error::scratch(cause)))?;
        }
        Ok(name)
    }

    /// A run that is killed leaves no half of a file under a thumbnail's name.
    fn write(&self, name: &str, bytes: &[u8]) -> std::io::Result<()> {
        std::fs::create_dir_all(self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }
}

/// Every pixel is read. So a file that is damaged past its header is rejected now, as the load would reject it.
pub fn draw(
    plan: &mut Plan,
    delivery: &Delivery,
    settings: &Settings,
    folder: &Path,
    context: &Context,
) -> Result<Thumbnails, Error> {
    let unplaced_files = unplaced::files(plan, delivery);
    let files = plan.edits.len() + unplaced_files.len();
    let pictures = plan.edits.len() + unplaced_files.iter().filter(|file| file.gets_thumbnail).count();
    let side = SIDES_BY_FILES.into_iter().find(|(max_files, _)| pictures <= *max_files);
    let album = Album { folder, side_pixels: side.map_or(MIN_SIDE_PIXELS, |(_, pixels)| pixels) };

    let done = AtomicU64::new(0);
    let begin_one = || {
        let done = done.fetch_add(1, Ordering::Relaxed);
        context.monitor.report(Progress::Previewing { done, files: files as u64 });
        context.monitor.stop_if_cancelled()
    };
    // A neighbour that only gets new fill or a new balance is no part of the delivery, and its file may have gone.
    let delivered: HashSet<&Path> = delivery.files.iter().map(|file| file.source.path()).collect();
    let of_edit = |edit: &Edit| {
        begin_one()?;
        let scene = drawable(edit).filter(|scene| delivered.contains(scene.description.path()));
        scene.map(|scene| thumbnail::of_scene(&scene, &album, context)).transpose()
    };
    let drawn: Vec<_> = context.in_pool(|| plan.edits.par_iter().with_max_len(1).map(of_edit).collect());

    let mut thumbnails = Thumbnails::default();
    for (edit, drawn) in std::mem::take(&mut plan.edits).into_iter().zip(drawn) {
        match drawn {
            Ok(name) => {
                let scene = edit.revision().map(|new| (new.path().to_owned(), new.description.layer.clone()));
                thumbnails.scenes.extend(scene.zip(name));
                plan.edits.push(edit);
            }
            Err(Error::File { path, cause }) if !cause.stops_the_change() => {
                plan.rejects.push(Rejected { path, cause })
            }
            Err(error) => return Err(error),
        }
    }

    let of_unplaced = |one: &Unplaced| {
        begin_one()?;
        let picture = unplaced::picture(one, settings, &album, context)?;
        Ok(picture.map(|picture| (one.file.source.path().to_owned(), picture)))
    };
    let pictures: Result<Vec<_>, Error> =
        context.in_pool(|| unplaced_files.par_iter().with_max_len(1).map(of_unplaced).collect());
    thumbnails.unplaced.extend(pictures?.into_iter().flatten());
    Ok(thumbnails)
}

/// `None` unless the edit cuts a scene from its file.
fn drawable(edit: &Edit) -> Option<Drawable> {
    let (Edit::Add { new, decoded } | Edit::Revise { new, decoded, .. }) = edit else { return None };
    if !edit.needs_cut() {
        return None;
    }
    Some(Drawable {
        description: Arc::clone(&new.description),
        recipe: Arc::clone(&new.recipe),
        reader: decoded.reader.clone(),
        matched: None,
    })
}
