//! Advice on the errors, rejections, notes and findings of the `loader` crate.

use std::path::Path;

use terra_grid::Kind;
use terra_loader::{Basis, Error, Finding, Index, Note, NoteKind, Rejected, Rejection, RowFault, Subject};

use super::{position, reader};
use crate::commands::setting_flags::flag_name;

const NAME_THE_CRS: &str = "name the coordinate system, as in --crs EPSG:26910";

pub fn advice(error: &anyhow::Error) -> Option<String> {
    let advice = match error.chain().find_map(|cause| cause.downcast_ref::<Error>())? {
        Error::File { path, cause } => return remedy(path, cause),
        Error::Refused(rejects) => return rejects.first().and_then(|first| remedy(&first.path, &first.cause)),
        Error::Grid(cause) => return grid_remedy(cause),
        Error::ProjectForListedScenes => "put a theme into one with `terra theme NAME --project PROJECT`",
        Error::NoRoom { .. } => "make room, or run `terra gc`",
        Error::AligningListedScenes => "load it without --align, and then run `terra align`",
        Error::BalancingOneScene(_) => "name its vintage, as in `terra balance photo@2021`",
        Error::MatchesItself(_) => "name another vintage or theme, as in `terra balance photo@2024 --match photo@2021`",
        Error::NeedsEveryFile { .. } => "load what has moved from where it is now, or withdraw it",
        Error::NoSuchReference(_) | Error::NoSuchLayer(_) => "`terra status` lists the layers",
        Error::OwnReference(_) => {
            "name the vintage to move and the one to keep, as in `terra align photo@2026 --to photo@2024`"
        }
        Error::NoSuchScene(_) => "`terra scenes` lists the scenes, and `terra status` the layers",
        Error::LayerOrPath(name) if name.contains('@') => return Some(format!("write ./{name} for the path")),
        Error::LayerOrPath(name) => return Some(format!("write ./{name} for the path, or {name}@all for the theme")),
        Error::NameTaken { theme, new_name } => {
            return Some(format!("to merge the two, run `terra edit {theme}@all --theme {new_name}`"));
        }
        Error::NameWasPrivate(_) => "add --public or --private",
        Error::OtherProject { theme, wanted, .. } | Error::OutsideProject { theme, project: wanted } => {
            return Some(format!("to let that project's tokens open it, run `terra theme {theme} --project {wanted}`"));
        }
        Error::InPublicTheme { .. } => "to hide all of that theme, or to load into another, name it with --theme",
        Error::WouldHideTheme(theme) => {
            return Some(format!(
                "load into another with --theme, or hide all of it with `terra theme {theme} --private`"
            ));
        }
        Error::UnreadableSource { path, .. } if terra_reader::is_url(path) => {
            "try again once it can be read; if its link was signed, put a new one in a file and name that in TERRA_LINKS"
        }
        Error::PointsForSeveral { .. } => "name that picture alone, or give each its own in a table's points column",
        Error::UnreadableSource { .. } => "make it readable, or move it away to use its stored pixels",
        Error::OnlyCopy { .. } => "get it back with `terra originals SELECTOR --to FOLDER`, or let it go with --force",
        Error::InTheWay(_) => "move it away, or name another folder with --to",
        Error::WouldUncover { .. } => "load it from where it is now, or accept a hole with --force",
        _ => return None,
    };
    Some(advice.to_owned())
}

/// Why a file was rejected, and what to do about it.
pub fn rejection(Rejected { path, cause }: &Rejected) -> String {
    match remedy(path, cause) {
        Some(remedy) => format!("{cause}; {remedy}"),
        None => cause.to_string(),
    }
}

pub fn remedy(path: &Path, cause: &Rejection) -> Option<String> {
    let remedy = match cause {
        Rejection::Read(cause) | Rejection::Sidecar { cause, .. } => return reader_remedy(path, cause),
        Rejection::Crs(cause) => return grid_remedy(cause).or(Some(NAME_THE_CRS.to_owned())),
        Rejection::Row(row) => {
            return if let RowFault::Refused(cause) = &row.fault { remedy(path, cause) } else { None };
        }
        Rejection::FarOutsideArea { spelled_out, .. } => {
            return Some(position::far_outside_area(spelled_out.as_deref()));
        }
        Rejection::UnknownDatum { spelled_out, .. } => return Some(position::unknown_datum(spelled_out.as_deref())),
        Rejection::Archive { outermost } => return Some(reader::unpack(outermost)),
        Rejection::SettingContradicted(setting) | Rejection::SettingUnknown(setting) => {
            return Some(format!("say which is right with --{}", flag_name(*setting)));
        }
        Rejection::PrivateContent { theme } => {
            return Some(format!("to publish it, load it by itself with --theme {theme}"));
        }
        Rejection::PrivatePath { private, public } => {
            return Some(format!("add --theme {private}, or to publish it, load it by itself with --theme {public}"));
        }
        Rejection::NamesakeInOtherTheme { theme, kind } => {
            return Some(format!(
                "add --theme {theme} to replace that, or --theme {kind} to show it to all who see {kind}"
            ));
        }
        Rejection::AmbiguousDate { readings: [first, second] } => {
            return Some(format!("say which with --vintage {first} or --vintage {second}"));
        }
        Rejection::SamePictureOtherDate { layer, date } => {
            return Some(format!("add --vintage {} to replace that, or --vintage {date} to keep both", layer.vintage));
        }
        Rejection::OverEarlierFile { id, .. } => {
            return Some(format!(
                "to keep both, give its date with --vintage; to replace that, first run `terra withdraw {id}`"
            ));
        }
        Rejection::TwiceInLayer { id, .. } => return Some(format!("keep one, as with `terra withdraw {id}`")),
        Rejection::WouldBePublished { public, .. } => {
            return Some(format!("to show it to all who see {public}, use `terra edit` with --publish"));
        }
        Rejection::OtherKind { held, .. } => {
            return Some(format!("give it a theme of its own with --theme, or force it with --kind {held}"));
        }

        Rejection::MissingGeotransform => "place it with --points, or with a centre and a scale in a --table",
        Rejection::Placement(fault) => position::placement(fault)?,
        Rejection::NoHeightsToShift { .. } => "give it only metres east and north, as in --shift 2.5,-1",
        Rejection::SourceGone => "load it from where it is now, and edit it then",
        Rejection::SidecarsChanged => "load it again, and edit it then",
        Rejection::UnderFinerScene { .. } => "give that one an earlier --date or a --cutline, or withdraw it",
        Rejection::MissingCrs => "name one, as in --crs EPSG:26910",
        Rejection::OffTheEarth { .. } => "check the world file, or name the system with --crs",
        Rejection::DegreesInProjection { .. } => "name its geographic system, as in --crs EPSG:4326",
        Rejection::LocalCoordinates { .. } => position::LOCAL_GRID,
        Rejection::Calibration(fault) => position::calibration(*fault),
        Rejection::BeyondRememberedCutline => "give the whole again with --cutline",
        Rejection::KindInDoubt => {
            "add --kind relief if it is, --kind values if it is other measurements, or --kind photo"
        }
        Rejection::BandsUnnamed { .. } => "name them, as in --bands 1,2,3, or --bands 3,2,1 if blue comes first",
        Rejection::IndexBandsUnnamed { index } | Rejection::IndexNeedsTwoBands { index } => {
            let example = match index {
                Index::Ndvi => "4,3",
                Index::Ndre => "5,4",
                Index::Ndwi => "2,4",
            };
            return Some(format!("give their numbers in that order, as in --bands {example}"));
        }
        Rejection::InfraredBandsUnnamed => "give their numbers in that order, as in --bands 4,1,2",
        Rejection::ValueBandUnnamed { .. } | Rejection::ValuesNeedOneBand => "name it, as in --bands 1",
        Rejection::TwoBandsNeedIndex => "add --index, or give --bands one band or three",
        Rejection::IndexOfOtherKind { .. } => "leave out --kind or --index",
        Rejection::OtherQuantity { .. } => "give it a theme of its own with --theme",
        Rejection::OtherUnit { .. } => {
            "give it a theme of its own with --theme, or if the units are one, name it with --unit"
        }
        Rejection::AmbiguousHeightUnit | Rejection::FeetInName | Rejection::NeighboursInFeet => {
            "add --z-units ft or --z-units m"
        }
        Rejection::HeightUnitsConflict { .. } => "say which is right with --z-units, as in --z-units ft",
        Rejection::HeightsOrDepths => {
            "add --z-units m-down or ft-down for depths, --z-units m or ft for heights, or --kind values for neither"
        }
        Rejection::HeightsNotInMetres { .. } | Rejection::HeightsOffTheEarth { .. } => {
            "name the unit, as in --z-units ft; or use --nodata if that is fill, or --kind values if it is not a height"
        }
        Rejection::NotALength { .. } => "add --z-units m, or --kind values",
        Rejection::NoSuchBand { .. } => "choose others with --bands and --alpha",
        Rejection::OtherScale { .. } => "check its coordinate system, or give it another --theme",
        Rejection::OutsideStretch { .. } => "give it another --theme, or set --stretch",
        Rejection::SurfaceAndTerrain { .. } => "give each its own --theme",
        Rejection::UndatedOverlap { kind: Kind::Relief, .. } => {
            "date them with --vintage, or if one is a surface model and one a terrain model, give each its own --theme"
        }
        Rejection::UndatedOverlap { .. } => "date them with --vintage",
        Rejection::UndatedUnderDated { .. } => "give its date with --vintage, or leave it there with --vintage undated",
        Rejection::OverlapInOnePeriod { vintage, .. } if vintage.is_day() => {
            "give each its own --theme, or to stack them by name, give that day with --vintage"
        }
        Rejection::OverlapInOnePeriod { .. } => {
            "give its day with --vintage, or if they are two products of one flight, give each its own --theme"
        }
        Rejection::SeveralPredecessors => "say where it goes with --vintage, and with --theme if they are in several",
        Rejection::PublicRow { .. } => "add --private, or head that column field:theme to make it a field",
        Rejection::PrivateRow => "give the row a theme, or add --private",
        Rejection::SeveralScenesForRow => "edit the table that `terra scenes --csv` writes, which has a row for each",
        Rejection::AnotherPicture { .. } => "give its date with --vintage, or replace that scene with --force",
        Rejection::NamesakeCutOtherwise { .. } => "add --force to replace that, or rename the file to keep both",
        Rejection::MaskLeftBehind { .. } => "put the .msk beside it, or add --force",
        Rejection::LosesMostOfPicture { .. } => "if it is whole, add --force",

        // These give their own remedy, or have none.
        Rejection::ChangedDuringLoad
        | Rejection::CopyWithOtherSidecars { .. }
        | Rejection::WaitsForCorrections
        | Rejection::NoFileColumn
        | Rejection::NoRows
        | Rejection::RepeatedHeading { .. }
        | Rejection::UnreadTable { .. }
        | Rejection::MayHaveLostRow(_)
        | Rejection::BeforeInterruption(_)
        | Rejection::ByShard { .. }
        | Rejection::AmbiguousSidecar { .. }
        | Rejection::FlatGeotransform
        | Rejection::PixelsTooFine { .. }
        | Rejection::PixelsTooLong { .. }
        | Rejection::Polar
        | Rejection::Catalog(_)
        | Rejection::SeveralFilesAtLink
        | Rejection::SidecarsDenied
        | Rejection::OutsideCutline => return None,
    };
    Some(remedy.to_owned())
}

fn reader_remedy(path: &Path, cause: &terra_reader::Error) -> Option<String> {
    match cause {
        terra_reader::Error::Crs(cause) => grid_remedy(cause).or(Some(NAME_THE_CRS.to_owned())),
        _ if cause.is_about_crs() => Some(NAME_THE_CRS.to_owned()),
        _ => reader::remedy(path, cause),
    }
}

fn grid_remedy(cause: &terra_grid::Error) -> Option<String> {
    match cause {
        terra_grid::Error::MissingDatumGrid { .. } => Some("name the folder with --grids".to_owned()),
        terra_grid::Error::LocalGrid { .. } => Some(position::LOCAL_GRID.to_owned()),
        terra_grid::Error::UnknownCode { .. } => Some(position::UNKNOWN_CODE.to_owned()),
        _ => None,
    }
}

pub fn note(note: &Note) -> String {
    match &note.kind {
        NoteKind::EarlierSceneStays(id) => format!("{note}; if it was wrong, run `terra withdraw {id}`"),
        NoteKind::Superseded(_) => format!("{note}; to use it after all, load it by itself with --force"),
        NoteKind::HidesUndated { .. } => format!("{note}; if those are newer, date them with `terra edit`"),
        NoteKind::PointsUnused { .. } => format!("{note}; if it is for this picture, give it with --points"),
        NoteKind::Outliers { .. } => format!("{note}; `terra scenes FILE --points` lists every residual"),
        NoteKind::KeepsCutline => format!("{note}; to drop it, add --unset cutline"),
        NoteKind::PrivateAsBefore(theme) => {
            format!("{note}; let a client see it with `terra token create NAME --theme {theme}`")
        }
        NoteKind::CrsOverridden { .. } => format!("{note}; --crs has the last word"),
        _ => note.to_string(),
    }
}

/// A finding, with the flag that gave it if one did.
pub fn finding(finding: &Finding) -> String {
    let flag = match finding.subject {
        Subject::System => "--crs",
        Subject::Kind => "--kind",
        Subject::Theme => "--theme",
        Subject::Heights => "--z-units",
        Subject::Unit => "--unit",
        Subject::Stretch => "--stretch",
        Subject::Bands => "--bands",
        Subject::Alpha => "--alpha",
        Subject::Nodata => "--nodata",
        Subject::Vintage => "--vintage",
        Subject::Margin => "--cutline",
        Subject::Collar => "--collar",
        Subject::File | Subject::Position | Subject::Datum | Subject::Scale => return finding.to_string(),
    };
    match finding.basis {
        Basis::Given if finding.reason.is_empty() => format!("{finding}, from {flag}"),
        Basis::Given | Basis::Read | Basis::Guessed => finding.to_string(),
    }
}
