//! Which system a layer's coordinates are in, and whether they can be meant in it.
//!
//! A projection turns almost any numbers into some place, so a wrong system has to be told from where they land.

use geo::{Coord, CoordsIter, Geometry};
use terra_grid::{AreaOfUse, Crs, DatumGrids, DatumTie, EARTH_CENTRED_DOUBT_M, Extent, Transform};
use terra_reader::vectors::StatedCrs;

use super::{Error, Misplacement};

/// A site grid or a drawing starts from about 0, 0. In degrees, there is only sea this far from there.
const SEA_AT_ORIGIN_DEGREES: f64 = 4.0;

pub struct System {
    pub crs: Crs,
    basis: Basis,
}

#[derive(Clone, Copy, PartialEq)]
enum Basis {
    Given,
    NamedInFile,
    /// Its format or its headings say that it is in degrees.
    ImpliedByFile,
    /// Nothing says so, and the coordinates must show it.
    AssumedDegrees,
}

impl System {
    pub fn choose(given: Option<Crs>, stated: &StatedCrs) -> Result<Self, Error> {
        if let Some(crs) = given {
            return Ok(Self { crs, basis: Basis::Given });
        }
        Ok(match stated.parse()? {
            Some(crs) => Self { crs, basis: Basis::NamedInFile },
            None if *stated == StatedCrs::Degrees => Self { crs: Crs::wgs84(), basis: Basis::ImpliedByFile },
            None => Self { crs: Crs::wgs84(), basis: Basis::AssumedDegrees },
        })
    }
}

/// What a file says of its system, as text that can be compared with another file's.
pub fn words_of(stated: &StatedCrs) -> Option<String> {
    match stated {
        StatedCrs::Named(text) => Some(text.trim().to_owned()),
        StatedCrs::Degrees => Some("degrees".to_owned()),
        StatedCrs::Unstated => None,
    }
}

/// Gathers the first corner of each shape, in the file's own coordinates.
#[derive(Default)]
pub struct Corners(Vec<[f64; 2]>);

impl Corners {
    pub fn add(&mut self, shape: &Geometry) {
        let corner = shape.coords_iter().next();
        self.0
            .extend(corner.filter(|corner| corner.x.is_finite() && corner.y.is_finite()).map(|Coord { x, y }| [x, y]));
    }

    /// A few stray shapes are no sign of a wrong system: they are rejected one by one.
    pub fn check(&self, system: &System, grids: &DatumGrids) -> Result<(), Error> {
        let Some(extent) = Extent::around(self.0.iter().copied()) else { return Ok(()) };
        let fits_degrees = |&[x, y]: &[f64; 2]| x.abs() <= 360.0 && y.abs() <= 90.0;
        let mostly_fit_degrees = 2 * self.0.iter().filter(|corner| fits_degrees(corner)).count() >= self.0.len();
        let [x, y] =
            self.0.iter().copied().find(|corner| fits_degrees(corner) == mostly_fit_degrees).unwrap_or_default();

        let lacks_a_system = match system.basis {
            Basis::Given | Basis::NamedInFile => false,
            Basis::ImpliedByFile => !mostly_fit_degrees,
            Basis::AssumedDegrees => !mostly_fit_degrees || self.may_be_a_drawing(&extent),
        };
        if lacks_a_system {
            return Err(Misplacement::NotDegrees { x, y }.into());
        }
        let crs = system.crs.to_string();
        // A projection with no code may have been made for this very site.
        if !system.crs.is_geographic() && system.crs.code().is_some() && mostly_fit_degrees {
            return Err(Misplacement::DegreesInProjection { x, y, crs }.into());
        }

        let to_degrees =
            Transform::between_using(grids, &system.crs, &Crs::wgs84()).map_err(terra_reader::Error::from)?;
        let area = AreaOfUse::of(&system.crs);
        let is_in_area = |place: &[f64; 2]| area.as_ref().is_none_or(|area| area.distance_m(*place) <= area.margin_m);
        let placed = self.0.iter().find_map(|&corner| Some((corner, to_degrees.point(corner).filter(is_in_area)?)));
        let Some((corner, place)) = placed else { return Err(Misplacement::FarOutsideArea { x, y, crs }.into()) };

        let tie = to_degrees.operation_at(corner).map(|operation| system.crs.datum_tie(&operation, place));
        if let Some(DatumTie::Unknown { doubt_m } | DatumTie::ZeroShift { doubt_m }) = tie
            && doubt_m > EARTH_CENTRED_DOUBT_M
            && system.basis != Basis::Given
        {
            return Err(Misplacement::UnknownDatum { doubt_m }.into());
        }
        Ok(())
    }

    /// Whether the numbers are all whole, or start from zero.
    fn may_be_a_drawing(&self, extent: &Extent) -> bool {
        let starts_from_zero = extent.min_x.abs().max(extent.min_y.abs()) < SEA_AT_ORIGIN_DEGREES;
        starts_from_zero || self.0.iter().flatten().all(|number| number.fract() == 0.0)
    }
}
