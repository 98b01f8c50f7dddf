//! Why an overlay cannot be imported or changed. No message holds the file's path: the caller adds that.

use terra_warehouse::{OverlayName, ProjectName};

use super::report::RejectedRow;

/// A message lists no more names than this.
const MAX_NAMES_SHOWN: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] terra_reader::Error),
    #[error(transparent)]
    Build(#[from] crate::Error),
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
    #[error(transparent)]
    Misplaced(#[from] Misplacement),
    #[error("it has several layers: {}", listed(layers))]
    SeveralLayers { layers: Vec<String> },
    #[error("it has no layer {name}; its layers are: {}", listed(layers))]
    UnknownLayer { name: String, layers: Vec<String> },
    #[error("it has no field {name}; its fields are: {}", listed(fields))]
    UnknownField { name: String, fields: Vec<String> },
    #[error("it has no field {name}, which the last import named; its fields are: {}", listed(fields))]
    LostField { name: String, fields: Vec<String> },
    #[error("it has no features")]
    Empty,
    #[error("not one of its features can be drawn; {row_noun} {} was rejected because {}", first.row, first.cause)]
    AllRejected { row_noun: &'static str, first: RejectedRow },
    #[error("there is no overlay {name}")]
    UnknownOverlay { name: OverlayName },
    #[error("there is already an overlay {name}, which is not in the project {project}")]
    OutsideProject { name: OverlayName, project: ProjectName },
}

/// Why a layer's coordinates cannot be trusted to be in the system that they would be read in.
#[derive(Debug, thiserror::Error)]
pub enum Misplacement {
    #[error("it names no coordinate system, and coordinates such as {x}, {y} are not plainly longitude and latitude")]
    NotDegrees { x: f64, y: f64 },
    #[error("its coordinates, such as {x}, {y}, look like longitude and latitude, and not like {crs}")]
    DegreesInProjection { x: f64, y: f64, crs: String },
    #[error("its coordinates, such as {x}, {y}, lie far from where {crs} is used")]
    FarOutsideArea { x: f64, y: f64, crs: String },
    #[error("its coordinate system has a datum that Terra does not know, so it may lie {doubt_m:.0} m out")]
    UnknownDatum { doubt_m: f64 },
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(MAX_NAMES_SHOWN) {
        _ if names.is_empty() => "none".to_owned(),
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
