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
use crate::report::{Error, Rejected};
use crate::scans::overview;
use crate::scene::{GroundSize, Rescale, RoughPlace, Settings, Stretch};

/// Inspection needs a position, and a picture has the same colours in any.
const ANYWHERE: RoughPlace = RoughPlace { centre: [3.0, 45.0], heading: None, size: GroundSize::Resolution(1.0) };

pub fn files<'a>(rejects: &[Rejected], delivery: &'a Delivery) -> Vec<&'a SceneFile> {
    let unplaced = rejects.iter().filter(|rejected| rejected.cause.lacks_position());
    let paths: HashSet<&Path> = unplaced.map(|rejected| rejected.path.as_path()).collect();
    delivery.files.iter().filter(|file| paths.contains(file.source.path())).collect()
}

/// `None` if the file can no longer be opened. Call this within the context's pool.
pub fn picture(
    file: &SceneFile,
    settings: &Settings,
    album: &Album,
    context: &Context,
) -> Result<Option<UnplacedPicture>, Error> {
    let Ok(Opened::Scene(header)) = Header::read(file, context) else { return Ok(None) };
    let identity = format!("{:?} {:?} {settings:?}", file.source.path(), header.version);
    let thumbnail = match album.file(&identity, || draw(&header, settings, album.side_pixels, context)) {
        Ok(name) => Some(name),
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
