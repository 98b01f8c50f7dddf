//! The pictures that nothing places. A person who sees one can say roughly where it is.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use terra_raster::Picture;

use super::{Album, UnplacedPicture};
use crate::align::Drawable;
use crate::context::Context;
use crate::find::{Delivery, SceneFile};
use crate::inspect::{self, Header, Opened, RescaleChoice};
use crate::plan::Plan;
use crate::report::Error;
use crate::scans::overview;
use crate::scene::{GroundSize, Rescale, RoughPlace, Settings, Stretch};

/// Inspection needs a position, and a picture has the same colours in any.
const ANYWHERE: RoughPlace = RoughPlace { centre: [3.0, 45.0], heading: None, size: GroundSize::Resolution(1.0) };
/// A flight's folder may hold thousands of the camera's own photos, which nobody waits to see.
const MAX_SKIPPED_FILES_DRAWN: usize = 16;

pub struct Unplaced<'a> {
    pub file: &'a SceneFile,
    pub gets_thumbnail: bool,
}

pub fn files<'a>(plan: &Plan, delivery: &'a Delivery) -> Vec<Unplaced<'a>> {
    let rejects = plan.rejects.iter().filter(|rejected| rejected.cause.lacks_position());
    let rejected: HashSet<&Path> = rejects.map(|rejected| rejected.path.as_path()).collect();
    let skips = plan.skipped.iter().filter(|skipped| skipped.reason.lacks_position());
    let skipped: HashSet<&Path> = skips.map(|skipped| skipped.path.as_path()).collect();
    let unplaced = |file: &'a SceneFile| {
        let is_rejected = rejected.contains(file.source.path());
        let gets_thumbnail = is_rejected || skipped.len() <= MAX_SKIPPED_FILES_DRAWN;
        (is_rejected || skipped.contains(file.source.path())).then_some(Unplaced { file, gets_thumbnail })
    };
    delivery.files.iter().filter_map(unplaced).collect()
}

/// `None` if the file can no longer be opened. Call this within the context's pool.
pub fn picture(
    Unplaced { file, gets_thumbnail }: &Unplaced,
    settings: &Settings,
    album: &Album,
    context: &Context,
) -> Result<Option<UnplacedPicture>, Error> {
    let Ok(Opened::Scene(header)) = Header::read(file, context) else { return Ok(None) };
    let identity = format!("{:?} {:?} {settings:?}", file.source.path(), header.version);
    let drawn = gets_thumbnail.then(|| album.file(&identity, || draw(&header, settings, album.side_pixels, context)));
    let thumbnail = match drawn.transpose() {
        Ok(name) => name,
        Err(Error::File { cause, .. }) if !cause.stops_the_change() => None,
        Err(error) => return Err(error),
    };
    Ok(Some(UnplacedPicture { size: [header.layout().width, header.layout().height], thumbnail }))
}

fn draw(header: &Header, settings: &Settings, side_pixels: u32, context: &Context) -> Result<Picture, Error> {
    let settings = Settings { rough: Some(ANYWHERE), cutline: None, ..settings.clone() };
    let inspected = inspect::inspect(header, &settings, context);
    let inspection = inspected.map_err(|cause| Error::file(header.file.source.path(), cause))?;
    let rescale = match &inspection.recipe.rescale {
        RescaleChoice::Decided(rescale) => *rescale,
        RescaleChoice::NeedsStretch { quantiles, .. } => Rescale::Stretched(Stretch::fit(quantiles.clone())),
    };
    let scene = Drawable {
        recipe: Arc::new(inspection.recipe.clone_with_rescale(rescale)),
        description: Arc::new(inspection.description),
        reader: inspection.decoded.reader,
        matched: None,
    };
    overview::whole(&scene, overview::halvings_to_fit(header.layout().rect(), side_pixels), context)
}
