//! Why a row or a file was left out of an import.

use std::{fmt, io};

use serde::{Serialize, Serializer};
use terra_warehouse::Reject;

use crate::{
    coordinates::Axis,
    limits::{MAX_COLUMNS, MAX_NAME_CHARS, MAX_RECORDS, MAX_ROW_MEGABYTES},
};

/// A message quotes this much of a cell, which is enough to recognise it.
const MAX_QUOTED_CHARS: usize = 40;

#[derive(Debug)]
pub struct Rejection {
    /// As the user named it. A member of a zip archive follows the archive's path.
    pub path: String,
    pub part: FilePart,
    pub cause: RejectionCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilePart {
    /// The whole file, or all that follows the place where it broke off.
    Whole,
    /// The row that starts on this line, counted from 1.
    Line(u64),
    /// A GeoJSON feature, counted from 1.
    Feature(u64),
}

#[derive(Debug, thiserror::Error)]
pub enum RejectionCause {
    // A whole file, or the rest of one.
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is empty")]
    EmptyFile,
    #[error("this is a workbook or a document; save the sheet as CSV (UTF-8)")]
    Workbook,
    #[error("a zip inside a zip is not read; unpack it")]
    NestedZip,
    #[error("not UTF-8 text; save it as CSV (UTF-8)")]
    FileNotUtf8,
    #[error(
        "not a GeoNames, GNIS or GeoJSON file, and no row of headings names the columns; \
         a table needs `name`, `latitude` and `longitude`"
    )]
    UnknownFormat,
    #[error("broken JSON: {0}")]
    BrokenJson(serde_json::Error),
    #[error("a row is longer than {MAX_ROW_MEGABYTES} MB, so the rest is not read; is a quote left open?")]
    RowTooLong,
    #[error("a feature or other value is longer than {MAX_ROW_MEGABYTES} MB, so the rest is not read")]
    FeatureTooLong,
    #[error("a quote opens here and never closes, so the rest of the file is not read")]
    UnclosedQuote,

    // A row of delimited text.
    #[error("not UTF-8 text; save the file as CSV (UTF-8)")]
    RowNotUtf8,
    #[error("the row has over {MAX_COLUMNS} cells")]
    TooManyCells,
    #[error(
        "{cells} cells under {headings} headings; put quotes around a name or number that has a {delimiter:?} in it"
    )]
    ExtraCells { cells: usize, headings: usize, delimiter: char },
    #[error("{columns} columns do not fit a file of {format_name}")]
    WrongColumnCount { columns: usize, format_name: &'static str },
    #[error("{cell} is not a GeoNames id")]
    NotAGeoNamesId { cell: Excerpt },
    #[error("{cell} is not a GNIS feature id")]
    NotAGnisId { cell: Excerpt },
    #[error("there is no {axis}")]
    NoAngle { axis: Axis },
    #[error("{cell} is not a {axis}")]
    NotAnAngle { cell: Excerpt, axis: Axis },
    #[error("{cell} is not a point")]
    NotAPoint { cell: Excerpt },

    // A GeoJSON feature.
    #[error("there is no geometry")]
    NoGeometry,
    #[error("a {geometry_type} is not a point")]
    OtherGeometry { geometry_type: Excerpt },
    #[error("the point has no coordinates")]
    NoCoordinates,
    #[error("there is no `name` property")]
    NoNameProperty,

    // A place, in any format.
    #[error("there is no name")]
    NoName,
    #[error("the name is longer than {MAX_NAME_CHARS} characters")]
    NameTooLong,
    #[error("the id, kind, county, region or country is longer than {MAX_NAME_CHARS} characters")]
    FieldTooLong,
    #[error("the position is 0, 0, which stands for unknown")]
    UnknownPosition,
    #[error("latitude {lat} is impossible; is it swapped with longitude {lon}?")]
    SwappedAxes { lon: f64, lat: f64 },
    #[error("{lon}, {lat} is not a longitude and latitude in degrees; convert to WGS 84")]
    NotDegrees { lon: f64, lat: f64 },
    #[error("the gazetteer holds at most {MAX_RECORDS} rows; import fewer files")]
    TooManyRecords,
    #[error("there are over 65,536 kinds")]
    TooManyKinds,
}

impl Rejection {
    /// The path and the part, as in `sites.csv:5`.
    fn location(&self) -> String {
        match self.part {
            FilePart::Whole => self.path.clone(),
            FilePart::Line(line) => format!("{}:{line}", self.path),
            FilePart::Feature(number) => format!("{}: feature {number}", self.path),
        }
    }

    /// In words, as the warehouse's log keeps it.
    pub(crate) fn to_logged(&self) -> Reject {
        // No cause holds a path, so each is fit to be public.
        Reject::new(self.location(), self.cause.to_string(), self.cause.to_string())
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location(), self.cause)
    }
}

/// A rejection in a JSON report.
#[derive(Serialize)]
struct ReportedRejection {
    path: String,
    cause: String,
}

impl Serialize for Rejection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ReportedRejection { path: self.location(), cause: self.cause.to_string() }.serialize(serializer)
    }
}

/// The start of a cell, shown in quotes. A report keeps a thousand rejections, so none may hold a whole cell.
#[derive(Debug)]
pub struct Excerpt(String);

impl From<&str> for Excerpt {
    fn from(cell: &str) -> Self {
        Self(cell.chars().take(MAX_QUOTED_CHARS).collect())
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}
