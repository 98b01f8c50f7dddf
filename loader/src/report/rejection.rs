//! Why one file cannot be loaded. The rest of the load goes on.

use std::path::{Path, PathBuf};

use terra_grid::{Kind, Layer, ThemeName, Vintage};
use terra_warehouse::SceneId;

use super::row_fault::{BadRow, RowFault, RowPlace};
use super::{CalibrationFault, CatalogFault, PlacementFault, SettingName};
use crate::scene::Index;

/// A file that was not loaded.
#[derive(Clone, Debug)]
pub struct Rejected {
    pub path: PathBuf,
    pub cause: Rejection,
}

impl Rejected {
    pub(crate) fn new(path: &Path, cause: impl Into<Rejection>) -> Self {
        Self { path: path.to_owned(), cause: cause.into() }
    }
}

/// The cause of a rejection. The file's own path is added where it is reported.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Rejection {
    // The file cannot be read.
    #[error(transparent)]
    Read(#[from] terra_reader::Error),
    #[error("{name}: {cause}")]
    Sidecar { name: String, cause: terra_reader::Error },
    #[error(
        "it is not clear whether {name} is its sidecar, because names here differ only in letter case; rename them"
    )]
    AmbiguousSidecar { name: String },
    /// `outermost` is the file to unpack: the archive itself, or the zip that holds it.
    #[error("Terra cannot read this archive")]
    Archive { outermost: PathBuf },
    #[error(transparent)]
    Catalog(#[from] CatalogFault),
    #[error("several links differ only in their secrets, and lead to different files; download those first")]
    SeveralFilesAtLink,
    #[error("it was loaded with sidecars that its server now denies; give their links too, or withdraw it first")]
    SidecarsDenied,
    #[error("it changed during the load; load it again")]
    ChangedDuringLoad,
    /// The message that an interrupted run of the same load gave.
    #[error("{0}")]
    BeforeInterruption(String),
    #[error("in shard {number}: {cause}")]
    ByShard { number: usize, cause: String },

    // Its table, or its row in one, cannot be used.
    #[error(transparent)]
    Row(Box<BadRow>),
    #[error("no column of this table is headed as its files, as in file, filename, path or location")]
    NoFileColumn,
    #[error("this table has no rows below its headings")]
    NoRows,
    #[error("two columns of this table are headed {heading:?}, and they differ; rename one")]
    RepeatedHeading { heading: String },
    #[error("{name} may give its settings, and cannot be used: {cause}")]
    UnreadTable { name: String, cause: String },
    #[error("it has no row, and {0}, which leads to no file, may be meant for it; mend or remove that row")]
    MayHaveLostRow(RowPlace),
    #[error("its row is private but names no theme, and only a whole theme can be private")]
    PrivateRow,
    #[error("the load is into {private}, which is private, but its row gives it {public}, which is public")]
    PublicRow { private: ThemeName, public: ThemeName },
    #[error("the table also corrects scenes of its theme, which comes first; load the table again")]
    WaitsForCorrections,

    // It cannot be placed.
    #[error("no position in the file and no world file (.tfw, .jgw, .pgw, .wld) or control points beside it")]
    MissingGeotransform,
    #[error(transparent)]
    Placement(#[from] PlacementFault),
    #[error("the file is corrupt: its position gives its pixels no size")]
    FlatGeotransform,
    #[error("no coordinate system in the file or beside it")]
    MissingCrs,
    #[error(transparent)]
    Crs(#[from] terra_grid::Error),
    #[error("its coordinates ({x}, {y}) are not on the Earth in {crs}")]
    OffTheEarth { x: f64, y: f64, crs: String },
    /// `spelled_out` is the system as a PROJ string, if it would load with that.
    #[error("its coordinates ({x:.0}, {y:.0}) put it {distance_km:.0} km outside the area where {crs} is used")]
    FarOutsideArea { x: f64, y: f64, crs: String, distance_km: f64, spelled_out: Option<String> },
    #[error("its coordinates ({x:.4}, {y:.4}) look like degrees, but {crs} is projected")]
    DegreesInProjection { x: f64, y: f64, crs: String },
    #[error("its coordinates ({x:.0}, {y:.0}) are those of a local grid, and not of {crs}")]
    LocalCoordinates { x: f64, y: f64, crs: String },
    #[error(transparent)]
    Calibration(#[from] CalibrationFault),
    /// `spelled_out` is the system as a PROJ string.
    #[error(
        "its datum is unknown or has no known shift there, so it may lie {doubt_m:.0} m out, \
         and its pixels are {resolution_m:.2} m"
    )]
    UnknownDatum { doubt_m: f64, resolution_m: f64, spelled_out: Option<String> },
    #[error(
        "past a limit: its pixels are {resolution_m:.1e} m in {crs}, and the finest scale is 1 mm; \
         check the coordinate system"
    )]
    PixelsTooFine { resolution_m: f64, crs: String },
    #[error(
        "past a limit: its pixels are {width_m:.3} by {height_m:.3} m on the ground; they may be 1,000 km long, \
         and 100 times as long as wide; check the world file and the coordinate system"
    )]
    PixelsTooLong { width_m: f64, height_m: f64 },
    #[error("it lies wholly beyond 84° N or 80° S, where there are no UTM zones")]
    Polar,
    #[error("it lies wholly outside the cutline")]
    OutsideCutline,
    #[error("it has moved beyond the part of its cutline that is remembered")]
    BeyondRememberedCutline,

    // The meaning of its samples is in doubt.
    #[error("its name, tags and values do not settle whether its one band is heights")]
    KindInDoubt,
    #[error("nothing says which of its {count} bands are red, green and blue")]
    BandsUnnamed { count: usize },
    #[error("nothing says which of its bands are {}, which {index} is made from", index.band_names())]
    IndexBandsUnnamed { index: Index },
    #[error("nothing says which of its bands are near infrared, red and green")]
    InfraredBandsUnnamed,
    #[error("nothing says which of its {count} bands holds the values")]
    ValueBandUnnamed { count: usize },
    #[error("{index} is made from two different bands: {}", index.band_names())]
    IndexNeedsTwoBands { index: Index },
    #[error("two bands make neither a picture nor values, unless an index is named")]
    TwoBandsNeedIndex,
    #[error("values come from one band")]
    ValuesNeedOneBand,
    #[error("{index} is values, and cannot be of the kind {kind}")]
    IndexOfOtherKind { index: Index, kind: Kind },
    #[error("its tags, sidecars and names disagree on the unit of its heights: {one} or {other}")]
    HeightUnitsConflict { one: String, other: String },
    #[error("its name or its folder's speaks of feet, which may or may not be the unit of its heights")]
    FeetInName,
    #[error("it does not give the unit of its heights, and other tiles in its folder are in feet")]
    NeighboursInFeet,
    #[error("it is named as depths, but nothing says whether its values count down from the water or up from the sea")]
    HeightsOrDepths,
    #[error("it is measured in feet but does not give the unit of its heights")]
    AmbiguousHeightUnit,
    #[error("it does not give the unit of its heights, and {height:.0} cannot be metres where it lies")]
    HeightsNotInMetres { height: f64 },
    #[error("it has ground at {height_m:.0} m, which is beyond any on the Earth")]
    HeightsOffTheEarth { height_m: f64 },
    #[error("its values are in {unit:?}, which is not a length")]
    NotALength { unit: String },
    /// `wanted` is counted from one.
    #[error("band {wanted} is asked for, but it has {count}")]
    NoSuchBand { wanted: usize, count: usize },

    #[error("it is a {kind} scene, which has no heights to shift up or down")]
    NoHeightsToShift { kind: Kind },

    // Its date is in doubt.
    #[error("its date could be {} or {}", readings[0], readings[1])]
    AmbiguousDate { readings: [Vintage; 2] },
    #[error("it shows the picture of the scene of {layer} that had its path, but is dated {date}")]
    SamePictureOtherDate { layer: Layer, date: Vintage },

    // It is not clear what it is to the scene that it was.
    #[error("it now gives its own {0}, which is not the one that it was loaded with")]
    SettingContradicted(SettingName),
    #[error("its {0} would not be the one that it was loaded with, and no record says whether a person chose that")]
    SettingUnknown(SettingName),
    #[error("it shows another picture than the scene of {layer} that it would replace, so it may be of another day")]
    AnotherPicture { layer: Layer },
    #[error("it is blank in most of the picture of {}, which it would replace; it may be half written", other.display())]
    LosesMostOfPicture { other: PathBuf },
    #[error(
        "it is a copy of {}, which is loaded, with another position, mask or nodata value; \
         if these are right, put its sidecars beside that file and load that",
        other.display()
    )]
    CopyWithOtherSidecars { other: PathBuf },
    #[error("it has the name and footprint of {}, and another cutline, so it may or may not correct that", other.display())]
    NamesakeCutOtherwise { other: PathBuf },
    #[error("a scene of theme {theme} has its name and its footprint, and it is not clear whether it corrects that")]
    NamesakeInOtherTheme { theme: ThemeName, kind: Kind },
    #[error("several scenes of this ground have had its path or name, so it is not clear which one it replaces")]
    SeveralPredecessors,
    #[error("it is loaded as several scenes, so it is not clear which one its row in the table corrects")]
    SeveralScenesForRow,
    #[error("its content has been loaded only in a private theme, and {theme} is public")]
    PrivateContent { theme: ThemeName },
    #[error("its path or folder has been loaded into {private}, which is private, and {public} is public")]
    PrivatePath { private: ThemeName, public: ThemeName },
    #[error("{} had a mask beside it and this file has none, so masked ground would show", other.display())]
    MaskLeftBehind { other: PathBuf },

    // It cannot be edited so.
    #[error("its file has moved or changed, and this edit needs it")]
    SourceGone,
    #[error("its sidecars give another position, system or mask than when it was loaded")]
    SidecarsChanged,
    #[error("it is in {private}, which is private, and {public} is public")]
    WouldBePublished { private: ThemeName, public: ThemeName },
    #[error("its file would be in {layer} twice, since it is also scene {id}")]
    TwiceInLayer { layer: Layer, id: SceneId },
    #[error("{} lies over it at a finer scale, and the finer scale is always on top", other.display())]
    UnderFinerScene { other: PathBuf },

    // It would be wrong beside what the warehouse holds.
    #[error("it is a {found} scene, and theme {theme} holds {held}")]
    OtherKind { found: Kind, theme: ThemeName, held: Kind },
    #[error("it is {found}, and theme {theme} holds {held}")]
    OtherQuantity { found: String, theme: ThemeName, held: String },
    #[error("its values have {}, and those of theme {theme} have {}", unit_phrase(found), unit_phrase(held))]
    OtherUnit { found: Option<String>, theme: ThemeName, held: Option<String> },
    #[error("its pixels are {resolution_m:.3} m, beside others of {others_m:.3} m in {layer}")]
    OtherScale { resolution_m: f64, others_m: f64, layer: Layer },
    #[error("its values, around {median}, would be all black or white under the stretch of {layer}, which is {range}")]
    OutsideStretch { median: f64, layer: Layer, range: String },
    #[error("it and {} are a surface and a terrain model of one place", other.display())]
    SurfaceAndTerrain { other: PathBuf },
    #[error("it and {} are undated and cover the same ground, so one would hide the other", other.display())]
    UndatedOverlap { other: PathBuf, kind: Kind },
    #[error("it is undated, so it would lie hidden under {layer}")]
    UndatedUnderDated { layer: Layer },
    #[error(
        "it and {} are different pictures of the same ground, both dated {vintage}, so one would hide the other",
        other.display()
    )]
    OverlapInOnePeriod { other: PathBuf, vintage: Vintage },
    #[error(
        "the file that had its path before is loaded on much the same ground, in the same vintage ({vintage}), \
         so one would hide the other"
    )]
    OverEarlierFile { id: SceneId, vintage: Vintage },
}

impl Rejection {
    /// The message, with any other file given by its name alone.
    pub fn public_cause(&self) -> String {
        if let Self::Row(row) = self
            && let RowFault::Refused(cause) = &row.fault
        {
            return format!("{}: {}", row.place, cause.public_cause());
        }
        let mut public = self.clone();
        if let Self::SurfaceAndTerrain { other }
        | Self::LosesMostOfPicture { other }
        | Self::CopyWithOtherSidecars { other }
        | Self::MaskLeftBehind { other }
        | Self::UnderFinerScene { other }
        | Self::NamesakeCutOtherwise { other }
        | Self::OverlapInOnePeriod { other, .. }
        | Self::UndatedOverlap { other, .. } = &mut public
        {
            *other = other.file_name().map(Path::new).unwrap_or(other).to_owned();
        }
        public.to_string()
    }

    /// Whether a rough centre and a resolution are all that it needs to be placed.
    pub fn lacks_position(&self) -> bool {
        matches!(self, Self::MissingGeotransform | Self::Placement(PlacementFault::NoDpi | PlacementFault::Row(_)))
    }

    /// Whether the same file may load later, as when its disk is back or GDAL has been installed.
    pub(crate) fn may_pass(&self) -> bool {
        use terra_reader::Error::{GdalBroken, Io, NeedsDriver, NeedsGdal, Unconfined};
        match self {
            Self::Read(cause) | Self::Sidecar { cause, .. } => {
                matches!(cause, Io { .. } | NeedsGdal { .. } | NeedsDriver { .. } | GdalBroken(_) | Unconfined(_))
            }
            _ => matches!(self, Self::ChangedDuringLoad | Self::BeforeInterruption(_)),
        }
    }

    /// Whether the machine is at fault and not the file, so that the whole change must stop.
    pub(crate) fn stops_the_change(&self) -> bool {
        matches!(self, Self::Read(terra_reader::Error::Scratch(_) | terra_reader::Error::Cancelled))
    }
}

fn unit_phrase(unit: &Option<String>) -> String {
    unit.as_ref().map_or("no unit".to_owned(), |unit| format!("the unit {unit}"))
}
