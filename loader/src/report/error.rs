//! What stops a whole change.

use std::path::PathBuf;

use terra_grid::{Kind, ThemeName};
use terra_reader::Format;
use terra_warehouse::ProjectName;

use super::rejection::{Rejected, Rejection};
use super::skipped::{Skipped, tally};

/// The change has failed, and the warehouse is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("control points are for one picture, and they were given for {count}")]
    PointsForSeveral { count: usize },
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
    #[error(transparent)]
    Codec(#[from] terra_raster::Error),
    #[error(transparent)]
    Grid(#[from] terra_grid::Error),
    #[error("cannot start the loader's threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// A file that the change cannot do without.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Rejection },
    #[error("{}: {cause}; it is loaded already, and this change needs it", path.display())]
    UnreadableSource { path: PathBuf, cause: terra_reader::Error },
    #[error("{name}: {cause}")]
    Cutline { name: String, cause: String },
    #[error(
        "found no imagery in {}{}; Terra reads {}, and more through GDAL, also in zips",
        list(paths),
        tally(skipped),
        Format::NAMES
    )]
    NoImagery { paths: Vec<PathBuf>, skipped: Vec<Skipped> },
    #[error("this change needs about {needed_mb} MB on each mirror, and only {free_mb} MB are free")]
    NoRoom { needed_mb: u64, free_mb: u64 },
    #[error("no scene has the path or id {0:?}, and no layer has that name")]
    NoSuchScene(String),
    #[error("{0} is the change between two dates, and has no scenes of its own; name each date by itself")]
    DifferenceHasNoScenes(String),
    #[error("no layer is named {0:?}, so there is nothing to match against")]
    NoSuchReference(String),
    #[error("a table that lists scenes by id corrects them, and cannot align them too")]
    AligningListedScenes,
    #[error("all those scenes are {0} itself, so there is nothing to move")]
    OwnReference(String),
    #[error("no layer is named {0:?}")]
    NoSuchLayer(String),
    #[error("{0} is one scene, and balancing is of whole vintages")]
    BalancingOneScene(String),
    #[error("the theme {theme} holds {kind}, and only photos are balanced")]
    NotPhotos { theme: ThemeName, kind: Kind },
    #[error("{0} is what is being balanced, so it cannot be matched too")]
    MatchesItself(String),
    #[error("{reference} has no imagery under {layer}, or too little to take colours from")]
    NothingToMatch { layer: String, reference: String },
    #[error("nothing was changed, because every scene has to be drawn again, and {} moved or changed", some_of(gone))]
    NeedsEveryFile { gone: Vec<PathBuf> },
    #[error("{0:?} is both a layer and a path, and the two have different scenes")]
    LayerOrPath(String),
    #[error(transparent)]
    Mosaic(#[from] terra_mosaic::Error),
    #[error("there is a theme {new_name} already")]
    NameTaken { theme: ThemeName, new_name: ThemeName },
    #[error("the name {0} has been a private theme's, and is still private")]
    NameWasPrivate(ThemeName),
    #[error("theme {theme} is in the project {found}, not {wanted}")]
    OtherProject { theme: ThemeName, found: ProjectName, wanted: ProjectName },
    #[error("theme {0} is not in any project that this change may touch")]
    BeyondProjects(ThemeName),
    #[error("a load that is limited to some projects must go into one of them")]
    NoOwnProject,
    #[error("theme {0} is public, and a change that is limited to some projects cannot alter who sees a scene")]
    PrivacyWithinProjects(ThemeName),
    #[error("a confined load is of one folder")]
    ConfinedToNoFolder,
    #[error("a project is made of whole themes, and this table corrects scenes")]
    ProjectForListedScenes,
    #[error("theme {theme} has scenes already, and is not in the project {project}")]
    OutsideProject { theme: ThemeName, project: ProjectName },
    #[error("{selector:?} is loaded into {found}, not {wanted}")]
    OtherTheme { selector: String, found: ThemeName, wanted: ThemeName },
    #[error("{} is loaded in {theme}, which is public", path.display())]
    InPublicTheme { path: PathBuf, theme: ThemeName },
    #[error("this would make all of theme {0} private, and it has other scenes")]
    WouldHideTheme(ThemeName),
    #[error("this would uncover pixels of {}, whose file has moved or changed", list(gone))]
    WouldUncover { gone: Vec<PathBuf> },
    #[error("this would drop the only copy of {}, whose file has moved or changed", list(gone))]
    OnlyCopy { gone: Vec<PathBuf> },
    #[error("{} is in the way, and is not what was kept; nothing was written", .0.display())]
    InTheWay(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    /// The scenes of a correction that cannot be made. There is at least one.
    #[error("nothing was changed, because of {}", first_of(.0))]
    Refused(Vec<Rejected>),
    #[error("cannot keep the watcher's ledger at {}: {cause}", path.display())]
    Ledger { path: PathBuf, cause: std::io::Error },
    #[error("another loader stored something that this change clashes with; try it again")]
    Overtaken,
    #[error("cancelled; the same change will go on from where this one stopped")]
    Cancelled,
    #[error("scene {name} was recorded by a newer Terra, as version {version}; upgrade Terra")]
    NewerRecord { name: String, version: u32 },
    #[error("the record of scene {name} cannot be read: {cause}")]
    MalformedRecord { name: String, cause: String },
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl Into<Rejection>) -> Self {
        match cause.into() {
            Rejection::Read(terra_reader::Error::Cancelled) => Self::Cancelled,
            cause => Self::File { path: path.into(), cause },
        }
    }
}

fn first_of(rejects: &[Rejected]) -> String {
    let Some(Rejected { path, cause }) = rejects.first() else { return String::new() };
    match rejects.len() {
        1 => format!("{}: {cause}", path.display()),
        scenes => format!("{scenes} scenes, such as {}: {cause}", path.display()),
    }
}

fn some_of(paths: &[PathBuf]) -> String {
    match paths {
        [first, _, ..] => format!("{} files, such as {}, have", paths.len(), first.display()),
        _ => format!("{} has", list(paths)),
    }
}

fn list(paths: &[PathBuf]) -> String {
    let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    paths.join(", ")
}
