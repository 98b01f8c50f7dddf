//! Tries control points on a stored scene. They go through the same file and the same fit as an edit's do.

use std::sync::Arc;

use terra_adjust::Model;
use terra_grid::{Crs, Extent, Transform, Zone};
use terra_reader::control_points::{self, Point};

use crate::context::Context;
use crate::edit::Correction;
use crate::find::StoredFiles;
use crate::inspect::{Header, Opened, position};
use crate::report::{NoteKind, PlacementFault, Rejection, SettingName};
use crate::scene::{Findings, Georeference, GivenPoints, LoadedScene, PixelTransform, Settings, Subject};

/// Points that span more longitude than a UTM zone does are fitted in degrees.
const MAX_UTM_SPAN_DEGREES: f64 = 6.0;
/// Along each side of a picture.
const LATTICE_CELLS: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct MarkedPoint {
    /// Column and row, from the top left corner of the first pixel.
    pub pixel: [f64; 2],
    pub lon_lat: [f64; 2],
}

/// The longitude and latitude of evenly spaced places in a picture, row by row, from edge to edge.
pub struct Lattice(pub Vec<Vec<[f64; 2]>>);

pub struct Trial {
    /// The points as a QGIS `.points` file, for an edit.
    pub points_file: String,
    /// The model and its errors, for people.
    pub description: String,
    /// One for each point.
    pub residuals: Vec<PointResidual>,
    pub resolution_m: f64,
    pub lattice: Lattice,
}

pub struct PointResidual {
    /// From where it is marked in the picture to where the fit puts its ground.
    pub pixels: f64,
    pub is_outlier: bool,
    pub is_left_out: bool,
}

impl Lattice {
    pub(super) fn of(georeference: &Georeference, transform: &PixelTransform) -> Self {
        let along = |step: u32, pixels: u32| f64::from(pixels) * f64::from(step) / f64::from(LATTICE_CELLS);
        let row_at = |down: u32| {
            let row = along(down, georeference.height);
            let mut places: Vec<_> =
                (0..=LATTICE_CELLS).map(|across| [along(across, georeference.width), row]).collect();
            transform.to_lon_lat(&mut places);
            places
        };
        Self((0..=LATTICE_CELLS).map(row_at).collect())
    }
}

/// Call this within the context's pool.
pub fn run(
    scene: &LoadedScene,
    points: &[MarkedPoint],
    model: Option<Model>,
    context: &Context,
) -> Result<Trial, Rejection> {
    let file = StoredFiles::new(&context.scratch).file_of(&scene.description)?;
    let Opened::Scene(header) = Header::read(&file, context)? else { return Err(Rejection::SidecarsChanged) };
    let points_file = points_file(points, &header)?;
    let correction = Correction {
        unset: [SettingName::Model].into(),
        settings: Settings { points: Some(Arc::new(GivenPoints::parse(&points_file)?)), model, ..Settings::default() },
        ..Correction::default()
    };
    let settings = correction.settings_after(&scene.description.settings);

    let mut findings = Findings::default();
    let mut notes = Vec::new();
    let placed = position::decide(&header, &settings, context.grids(), &mut findings, &mut notes)?;
    let georeference = &placed.georeference;
    let outliers = outlier_numbers(&notes);
    let residual = |(point, number): (&Point, usize)| {
        let [column, row] = georeference.pixel_at(georeference.in_own_turn(point.ground));
        let pixels = (column - point.at[0]).hypot(row - point.at[1]);
        PointResidual { pixels, is_outlier: outliers.contains(&number), is_left_out: point.is_disabled }
    };
    let fitted_points = placed.fitted_points.iter().flat_map(|set| &set.points);
    let finding = findings.iter().find(|finding| finding.subject == Subject::Position);
    let transform = georeference.transform(context.grids())?;
    Ok(Trial {
        points_file,
        description: finding.map(|finding| finding.answer.clone()).unwrap_or_default(),
        residuals: fitted_points.zip(1..).map(residual).collect(),
        resolution_m: placed.resolution_m,
        lattice: Lattice::of(georeference, &transform),
    })
}

fn outlier_numbers(notes: &[NoteKind]) -> Vec<usize> {
    let mut numbers = Vec::new();
    for note in notes {
        if let NoteKind::Outliers { outliers, .. } = note {
            numbers.extend(outliers.iter().map(|outlier| outlier.number));
        }
    }
    numbers
}

/// It has no residuals, since those would name a model.
fn points_file(points: &[MarkedPoint], header: &Header) -> Result<String, Rejection> {
    let crs = system_for(points);
    let to_crs = Transform::between(&Crs::wgs84(), &crs)?;
    let mut rows = Vec::new();
    for point in points {
        let ground = to_crs.point(point.lon_lat).ok_or(PlacementFault::OffTheEarth)?;
        rows.push((Point::new(header.picture().displayed(point.pixel), ground), [0.0; 2]));
    }
    Ok(control_points::qgis_points(&rows, Some(&crs))?)
}

/// The UTM zone of their middle, where a vertical photo or a plan is nearly a similarity.
fn system_for(points: &[MarkedPoint]) -> Crs {
    let degrees = Extent::around(points.iter().map(|point| point.lon_lat));
    let centre = degrees.filter(|extent| extent.width() <= MAX_UTM_SPAN_DEGREES).map(|extent| extent.centre());
    centre.and_then(|[lon, lat]| Zone::at(lon, lat)).map_or_else(Crs::wgs84, Crs::from)
}
