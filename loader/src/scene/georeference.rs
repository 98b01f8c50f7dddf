//! Where a scene's pixels are on the Earth.
//!
//! The cutter and footprints place pixels only through [`PixelTransform`]. A pixel goes through any rubber sheet, the
//! geotransform, the pinned operation and any shift. Files are told apart by the position that they themselves give.

use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terra_adjust::RubberSheet;
use terra_grid::{Crs, DatumGrids, Operation, Transform, Zone};
use terra_raster::Rect;
use terra_reader::Geotransform;

use super::file_position::FilePosition;
use super::shift::Shift;
use crate::report::Rejection;

const MAX_PIXEL_M: f64 = 1e6;
/// A pixel's length over its width. A square degree at 84° has 10, so this is well past real use.
const MAX_ELONGATION: f64 = 100.0;
/// The centre of a picture, taken to longitude and latitude and back, must land within this of where it began.
const MAX_ROUND_TRIP_M: f64 = 10.0;
/// Half a picture's width, in turns of the Earth. A little over a half allows for overlap at the ends.
const MAX_HALF_WIDTH_TURNS: f64 = 0.6;
/// The furthest latitude, in turns. A little over a quarter allows for half a pixel past the pole.
const MAX_LATITUDE_TURNS: f64 = 0.26;
/// A side of a picture on a rubber sheet is followed in this many steps.
const RUBBER_SHEET_STEPS: f64 = 64.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Georeference {
    /// Of the picture, in pixels.
    pub width: u32,
    pub height: u32,
    /// It bends the pixels before the geotransform, where control points are not fitted by that alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rubber_sheet: Option<Arc<RubberSheet>>,
    /// From pixels to the scene's own system. The first version of the record calls it `affine`.
    #[serde(alias = "affine")]
    pub geotransform: Geotransform,
    /// From that system to longitude and latitude. It is pinned, so a newer PROJ does not move a stored scene.
    pub to_wgs84: Operation,
    /// How far east the same meridian comes round again, in a system that can run past 180°. The first version of the
    /// record calls it `period`.
    #[serde(alias = "period")]
    pub full_turn: Option<f64>,
    pub is_geographic: bool,
    /// Applied last, so that the geotransform stays as the file gives it.
    #[serde(default, skip_serializing_if = "Shift::is_zero")]
    pub shift: Shift,
    /// What its file says of its position, where that is not this geotransform.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_file: Option<FilePosition>,
}

impl Georeference {
    /// Pins the datum shift that is chosen for the picture's centre.
    pub fn new(picture: Rect, geotransform: Geotransform, crs: &Crs, grids: &DatumGrids) -> Result<Self, Rejection> {
        if !geotransform.is_invertible() {
            return Err(Rejection::FlatGeotransform);
        }
        let Rect { width, height, .. } = picture;
        let [x, y] = geotransform.apply([f64::from(width) / 2.0, f64::from(height) / 2.0]);
        let off_the_earth = || Rejection::OffTheEarth { x: x.round(), y: y.round(), crs: crs.to_string() };

        let full_turn = crs.full_turn();
        let mut wrapped_x = x;
        if let Some(full_turn) = full_turn {
            if !fits_on_the_earth([x, y], geotransform.apply([0.0, 0.0]), full_turn, crs) {
                return Err(off_the_earth());
            }
            wrapped_x -= (x / full_turn).round() * full_turn;
        }

        let to_lon_lat = Transform::between_using(grids, crs, &Crs::wgs84())?;
        let to_wgs84 = to_lon_lat.operation_at([wrapped_x, y]).ok_or_else(off_the_earth)?;
        let is_geographic = crs.is_geographic();
        let georeference = Self {
            width,
            height,
            rubber_sheet: None,
            in_file: None,
            geotransform,
            to_wgs84,
            full_turn,
            is_geographic,
            shift: Shift::default(),
        };
        if georeference.centre_comes_back(crs, grids)? { Ok(georeference) } else { Err(off_the_earth()) }
    }

    /// For a picture in a local grid, which the affine terms `site_to_crs` take to the projected system `crs`.
    pub fn calibrated(
        picture: Rect,
        geotransform: Geotransform,
        site_to_crs: [f64; 6],
        crs: &Crs,
        grids: &DatumGrids,
    ) -> Result<Self, Rejection> {
        let site_to_crs = Geotransform(site_to_crs);
        let to_crs = |pixel| site_to_crs.apply(geotransform.apply(pixel));
        let [x, y] = to_crs([0.0, 0.0]);
        let [next_column_x, next_column_y] = to_crs([1.0, 0.0]);
        let [next_row_x, next_row_y] = to_crs([0.0, 1.0]);
        let in_crs = Geotransform([x, next_column_x - x, next_row_x - x, y, next_column_y - y, next_row_y - y]);

        let placed = Self::new(picture, in_crs, crs, grids)?;
        Ok(Self { geotransform, to_wgs84: placed.to_wgs84.after_affine(site_to_crs.0), full_turn: None, ..placed })
    }

    /// Most projections turn any numbers into some longitude and latitude, but not back into the same numbers.
    fn centre_comes_back(&self, crs: &Crs, grids: &DatumGrids) -> Result<bool, terra_grid::Error> {
        let transform = self.transform(grids)?;
        let mut lon_lat = [self.centre()];
        transform.to_lon_lat(&mut lon_lat);
        let mut pixel = lon_lat;
        transform.to_pixels(&mut pixel);

        let [[_, lat]] = lon_lat;
        let [x, y] = self.geotransform.apply(self.centre());
        let [back_x, back_y] = self.geotransform.apply(pixel[0]);
        let miss_m = (back_x - x).hypot(back_y - y) * crs.metres_per_unit();
        Ok(lat.abs() <= 90.0 && miss_m < MAX_ROUND_TRIP_M)
    }

    /// The picture's pixels.
    pub fn rect(&self) -> Rect {
        Rect::sized(self.width, self.height)
    }

    /// In pixels.
    pub fn centre(&self) -> [f64; 2] {
        [f64::from(self.width) / 2.0, f64::from(self.height) / 2.0]
    }

    /// Fails if the datum shift needs a grid that is not among `grids`.
    pub fn transform(&self, grids: &DatumGrids) -> Result<PixelTransform<'_>, terra_grid::Error> {
        Ok(PixelTransform { georeference: self, to_wgs84: Transform::pinned_using(grids, &self.to_wgs84)? })
    }

    /// In the scene's own system.
    pub fn coordinates_of(&self, pixel: [f64; 2]) -> [f64; 2] {
        self.geotransform.apply(self.rubber_sheet.as_ref().map_or(pixel, |sheet| sheet.bend(pixel)))
    }

    /// The inverse of [`Self::coordinates_of`].
    pub fn pixel_at(&self, coordinates: [f64; 2]) -> [f64; 2] {
        let bent = self.geotransform.invert(coordinates);
        self.rubber_sheet.as_ref().map_or(bent, |sheet| sheet.unbend(bent))
    }

    /// Of the coordinates that are whole turns of the Earth from these, those nearest to the picture.
    pub fn in_own_turn(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let Some(full_turn) = self.full_turn else { return [x, y] };
        let [centre_x, _] = self.geotransform.apply(self.centre());
        [x + ((centre_x - x) / full_turn).round() * full_turn, y]
    }

    pub fn file_position(&self) -> FilePosition {
        self.in_file.unwrap_or(FilePosition::Geotransform(self.geotransform))
    }

    /// Whether its file has no geotransform of its own.
    pub fn is_of_scan(&self) -> bool {
        self.file_position().geotransform().is_none()
    }

    /// Whether another file in the same system puts its corners within a pixel of where this one's file does. Two scans
    /// may lie alike, for all that their files say.
    pub fn has_corners_of(&self, picture: Rect, position: FilePosition) -> bool {
        let (own, other) = match (self.file_position().geotransform(), position.geotransform()) {
            (Some(own), Some(other)) => (own, other),
            (own, other) => return own.is_none() && other.is_none(),
        };
        let corners = |rect: Rect| [[0.0, 0.0], [f64::from(rect.width), 0.0], [0.0, f64::from(rect.height)]];
        corners(self.rect()).into_iter().zip(corners(picture)).all(|(ours, theirs)| {
            let [our_x, our_y] = own.invert(own.apply(ours));
            let [their_x, their_y] = own.invert(other.apply(theirs));
            (our_x - their_x).hypot(our_y - their_y) < 1.0
        })
    }

    /// Whether another file in the same system puts its centre within this one's picture. A scan may lie anywhere.
    pub fn holds_centre_of(&self, picture: Rect, position: FilePosition) -> bool {
        let Some((own, other)) = self.file_position().geotransform().zip(position.geotransform()) else { return true };
        let centre = other.apply([f64::from(picture.width) / 2.0, f64::from(picture.height) / 2.0]);
        let [column, row] = own.invert(centre);
        (0.0..f64::from(self.width)).contains(&column) && (0.0..f64::from(self.height)).contains(&row)
    }

    /// Whether their files put two pictures on the same ground, to within a pixel.
    pub fn has_ground_of(&self, other: &Self) -> bool {
        // Control points may be in another system than their file.
        let has_its_system = self.to_wgs84 == other.to_wgs84 || self.in_file.or(other.in_file).is_some();
        has_its_system && self.has_corners_of(other.rect(), other.file_position())
    }
}

/// For a picture with this centre and corner, in a system that wraps round the Earth.
fn fits_on_the_earth([x, y]: [f64; 2], [corner_x, corner_y]: [f64; 2], full_turn: f64, crs: &Crs) -> bool {
    let half_width = (corner_x - x).abs();
    let half_height = (corner_y - y).abs();
    let max_y = if crs.is_geographic() { MAX_LATITUDE_TURNS * full_turn } else { full_turn };
    // Longitudes from 0 to 360 are common, so the centre may be a whole turn from zero.
    x.abs() <= full_turn && half_width <= MAX_HALF_WIDTH_TURNS * full_turn && y.abs() + half_height <= max_y
}

/// Between a scene's pixels and longitude and latitude, on the thread that asked for it.
pub struct PixelTransform<'a> {
    georeference: &'a Georeference,
    to_wgs84: Rc<Transform>,
}

impl PixelTransform<'_> {
    pub fn to_lon_lat(&self, points: &mut [[f64; 2]]) {
        let Georeference { full_turn, is_geographic, .. } = self.georeference;
        let pole = match full_turn {
            Some(full_turn) if *is_geographic => full_turn / 4.0,
            _ => f64::INFINITY,
        };
        for point in points.iter_mut() {
            let [x, y] = self.georeference.coordinates_of(*point);
            *point = [x, y.clamp(-pole, pole)];
        }
        self.to_wgs84.apply(points);
        self.georeference.shift.apply(points);
    }

    pub fn to_pixels(&self, points: &mut [[f64; 2]]) {
        self.georeference.shift.apply_inverse(points);
        self.to_wgs84.apply_inverse(points);
        for point in points {
            *point = self.georeference.pixel_at(self.georeference.in_own_turn(*point));
        }
    }

    /// Of a point in the scene's own system, with any shift.
    pub fn lon_lat_of(&self, coordinates: [f64; 2]) -> [f64; 2] {
        let mut point = [coordinates];
        self.to_wgs84.apply(&mut point);
        self.georeference.shift.apply(&mut point);
        point[0]
    }

    /// Where the scene's shift takes a point of its own system.
    pub fn shifted(&self, coordinates: [f64; 2]) -> [f64; 2] {
        let mut point = [coordinates];
        if self.georeference.shift.moves_sideways() {
            self.to_wgs84.apply(&mut point);
            self.georeference.shift.apply(&mut point);
            self.to_wgs84.apply_inverse(&mut point);
        }
        point[0]
    }

    /// A line of pixels that is no longer than this stays straight on any rubber sheet.
    pub fn max_straight_pixels(&self) -> f64 {
        let Georeference { width, height, rubber_sheet, .. } = self.georeference;
        if rubber_sheet.is_some() { f64::from(*width.max(height)) / RUBBER_SHEET_STEPS } else { f64::INFINITY }
    }

    /// The square root of a pixel's area on the ground.
    pub fn resolution_m(&self) -> Result<f64, Rejection> {
        let [across, down] = self.first_pixel_within_utm().ok_or(Rejection::Polar)?;
        let width_m = across[0].hypot(across[1]);
        let height_m = down[0].hypot(down[1]);
        let longest_m = width_m.max(height_m);
        let side_m = (across[0] * down[1] - across[1] * down[0]).abs().sqrt();
        if longest_m <= MAX_PIXEL_M && longest_m <= side_m * MAX_ELONGATION.sqrt() {
            Ok(side_m)
        } else {
            Err(Rejection::PixelsTooLong { width_m, height_m })
        }
    }

    /// The sides of the central pixel or, if that is too near a pole, of one on the way to a corner.
    fn first_pixel_within_utm(&self) -> Option<[[f64; 2]; 2]> {
        let [centre_x, centre_y] = self.georeference.centre();
        for fraction in [0.0, 0.5, 0.9, 1.0] {
            for [sign_x, sign_y] in [[-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0]] {
                let x = centre_x * (1.0 + fraction * sign_x);
                let y = centre_y * (1.0 + fraction * sign_y);
                if let Some(sides) = self.pixel_sides(x, y) {
                    return Some(sides);
                }
            }
        }
        None
    }

    /// The steps in easting and northing from a pixel to the next across, and to the next down.
    fn pixel_sides(&self, x: f64, y: f64) -> Option<[[f64; 2]; 2]> {
        let mut points = [[x, y], [x + 1.0, y], [x, y + 1.0]];
        self.to_lon_lat(&mut points);
        let [lon, lat] = points[0];
        let zone = Zone::at(lon, lat)?;
        Transform::between(&Crs::wgs84(), &zone.into()).ok()?.apply(&mut points);
        let [origin, across, down] = points;
        Some([across, down].map(|next| [next[0] - origin[0], next[1] - origin[1]]))
    }
}
