//! Things that a person should know about a change that went ahead.

use std::fmt;
use std::path::{Path, PathBuf};

use terra_grid::{Layer, ThemeName, Vintage};
use terra_warehouse::SceneId;

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// The file that it is about, if it is about one.
    pub path: Option<PathBuf>,
    pub kind: NoteKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoteKind {
    Resumed,
    PublishedByAnotherShard,
    NowPrivate(ThemeName),
    CrsOverridden {
        given: String,
        own: String,
        origin: String,
    },
    /// This `.points` file lies beside a picture that has a position of its own.
    PointsUnused {
        name: String,
    },
    Outliers {
        outliers: Vec<Outlier>,
        are_left_out: bool,
    },
    PartlyPolar,
    ReplacesOldVersion(SceneId),
    /// The path held this scene before, on other ground.
    EarlierSceneStays(SceneId),
    CopyOfLoadedFile(PathBuf),
    CopyOfFileInThisLoad(PathBuf),
    /// By this file, of the same name and footprint.
    Superseded(PathBuf),
    /// So many scenes of this undated layer are now mostly under dated ones.
    HidesUndated {
        layer: Layer,
        scenes: usize,
    },
    StoredPixelsStoodIn,
    HasHole,
    /// How a table's columns were read.
    TableColumns {
        table: String,
        settings: Vec<String>,
        fields: Vec<String>,
    },
    /// No date in the table showed the order of day and month, but this one gave its scene's own date in one order.
    DateOrderFromScenes {
        cell: String,
        date: Vintage,
    },
    HasNoRow,
    TileIndexUsed,
    /// With the cause for the first.
    IndexDateUnread(String),
    /// A new theme has taken the privacy of the scenes that were moved there.
    PrivateAsBefore(ThemeName),
    /// A reset has left it.
    KeepsCutline,
    /// The new dates would have reordered this layer's scenes, and some of their files have gone.
    KeepsStackingOrder(Layer),
    /// It was put on top, but this scene is of a finer scale.
    StaysUnderFiner(PathBuf),
    /// It was put on top, but this layer is newer.
    StaysUnderNewer(Layer),
    /// So many scenes that joined this balanced layer, or changed in it.
    FittedToNeighbours {
        layer: Layer,
        scenes: usize,
    },
}

/// A control point that the others contradict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlier {
    /// Counted from one, in the order of its file.
    pub number: usize,
    /// Its column and row.
    pub pixel: [f64; 2],
    /// How far it is from where the others put it.
    pub miss_pixels: f64,
}

impl fmt::Display for Outlier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { number, pixel: [column, row], miss_pixels } = self;
        write!(f, "point {number} (column {column:.0}, row {row:.0}) is an outlier by {miss_pixels:.0} pixels")
    }
}

impl Note {
    pub(crate) fn about(path: &Path, kind: NoteKind) -> Self {
        Self { path: Some(path.to_owned()), kind }
    }

    pub(crate) fn general(kind: NoteKind) -> Self {
        Self { path: None, kind }
    }

    /// The note, with each file given by its name alone.
    pub fn public_text(&self) -> String {
        let name_of = |path: &Path| PathBuf::from(path.file_name().unwrap_or_default());
        let mut public = self.clone();
        public.path = self.path.as_deref().map(name_of);
        if let NoteKind::CopyOfLoadedFile(other)
        | NoteKind::CopyOfFileInThisLoad(other)
        | NoteKind::Superseded(other)
        | NoteKind::StaysUnderFiner(other) = &mut public.kind
        {
            *other = name_of(other);
        }
        public.to_string()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        match &self.kind {
            NoteKind::Resumed => f.write_str("resumed an interrupted run"),
            NoteKind::PublishedByAnotherShard => f.write_str("another loader has published these scenes already"),
            NoteKind::NowPrivate(theme) => write!(f, "{theme} is now private, which undo leaves alone"),
            NoteKind::CrsOverridden { given, own, origin } => {
                write!(f, "{given} overrides {own}, which {origin} gives")
            }
            NoteKind::PointsUnused { name } => write!(f, "has a position of its own, so {name} is not used"),
            NoteKind::Outliers { outliers, are_left_out } => {
                let each: Vec<String> = outliers.iter().map(ToString::to_string).collect();
                let fate = if *are_left_out { "left out of the fit" } else { "kept in the fit, as its model is named" };
                write!(f, "{}: {fate}", each.join("; "))
            }
            NoteKind::PartlyPolar => f.write_str("what lies beyond 84° N or 80° S is left out, because UTM ends there"),
            NoteKind::ReplacesOldVersion(id) => write!(f, "replaces its old version, as scene {id}"),
            NoteKind::EarlierSceneStays(_) => {
                f.write_str("an earlier file of this name has another footprint, so it stays")
            }
            NoteKind::CopyOfLoadedFile(other) => write!(f, "the same as {}, which is loaded already", other.display()),
            NoteKind::CopyOfFileInThisLoad(other) => write!(f, "the same as {}, so it is loaded once", other.display()),
            NoteKind::Superseded(other) => write!(f, "left out, as an earlier version of {}", other.display()),
            NoteKind::HidesUndated { layer, scenes } => {
                write!(f, "dated imagery lies on top, so it now hides most of {scenes} of the scenes of {layer}")
            }
            NoteKind::StoredPixelsStoodIn => f.write_str("moved or changed, so its stored pixels stood in for it"),
            NoteKind::TableColumns { table, settings, fields } => {
                write!(f, "{table} gives files and settings in {}", settings.join(", "))?;
                if fields.is_empty() {
                    Ok(())
                } else {
                    write!(f, "; and fields, which are served, in {}", fields.join(", "))
                }
            }
            NoteKind::DateOrderFromScenes { cell, date } => write!(
                f,
                "{cell} is read as {date}, which its scene has, and other dates likewise; \
                 to swap day and month, write the date year first in a cell that is formatted as text"
            ),
            NoteKind::HasNoRow => f.write_str("has no row in the table"),
            NoteKind::TileIndexUsed => {
                f.write_str("as a tile index, it fills in the dates, systems and credits of new files")
            }
            NoteKind::IndexDateUnread(cause) => write!(f, "some of its dates are not used, as in {cause}"),
            NoteKind::PrivateAsBefore(theme) => write!(f, "the new theme {theme} is private, as its scenes were"),
            NoteKind::KeepsCutline => f.write_str("keeps its cutline, so that no hidden ground shows"),
            NoteKind::KeepsStackingOrder(layer) => {
                write!(f, "the scenes of {layer} stay stacked as they were, because files have gone")
            }
            NoteKind::StaysUnderFiner(other) => {
                write!(f, "stays under {}, because the finer scale is always on top", other.display())
            }
            NoteKind::StaysUnderNewer(layer) => {
                write!(f, "is on top within its own vintage, and the whole theme shows {layer} over it")
            }
            NoteKind::FittedToNeighbours { layer, scenes } => {
                write!(f, "{layer} is balanced, so this change balances {scenes} of its scenes and leaves the others")
            }
            NoteKind::HasHole => {
                f.write_str("has a hole where its pixels were not stored, until its file is loaded again")
            }
        }
    }
}
