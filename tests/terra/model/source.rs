//! Source files as values. The same value always writes the same bytes, so the model has its own copy of every version.

use std::fmt;
use std::fs::{self, File};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::{ColorType, Gray8, RGB8, RGBA8};
use tiff::tags::Tag;

use super::ground::{Area, CRS, NORTH_M, Place, WEST_M};

/// The side of a sheet of one-metre pixels.
pub const FINE_SIDE: u32 = 160;
const COARSE_SIDE: u32 = 120;
/// How far each correction of a world file moves its picture: several pixels, and less than a tenth of its side.
const SHIFT_M: f64 = 4.6;
/// The side of the corner that each edition paints in a colour of its own.
const RETOUCHED_PIXELS: u32 = 26;
/// The levels of red and of blue in a tint. They are further apart than JPEG can move one.
const TINT_LEVELS: [u8; 4] = [40, 95, 150, 205];
const TINT_GREEN: u8 = 120;
/// Detail lightens or darkens a tint by up to this.
const DETAIL_LEVELS: f64 = 24.0;
const DETAIL_PIXELS: u32 = 4;

/// One square of a survey's grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sheet {
    pub number: u32,
    pub west_dm: u32,
    pub north_dm: u32,
    pub pixel_m: u32,
    /// Whether it has a clear disc in its middle.
    pub has_window: bool,
}

/// The bytes of a picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Content {
    pub sheet: Sheet,
    /// Another flight is another picture.
    pub flight: u32,
    /// Another edition is the same picture, with one corner painted over.
    pub edition: u32,
    /// If so, all but its first rows are clear.
    pub is_half_written: bool,
}

/// A picture file with its sidecars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub content: Content,
    /// How many times [`SHIFT_M`] its world file puts it east of its sheet.
    pub shifts: u32,
    /// How many western columns its `.msk` hides. With none, it has no `.msk`.
    pub masked_columns: u32,
}

impl Content {
    fn side(self) -> u32 {
        if self.sheet.pixel_m == 1 { FINE_SIDE } else { COARSE_SIDE }
    }

    pub fn is_opaque(self) -> bool {
        !self.sheet.has_window && !self.is_half_written
    }

    fn is_clear_at(self, column: u32, row: u32) -> bool {
        let side = self.side();
        let from_centre = f64::from(column.abs_diff(side / 2)).hypot(f64::from(row.abs_diff(side / 2)));
        let is_in_window = self.sheet.has_window && from_centre < f64::from(side / 5);
        is_in_window || (self.is_half_written && row >= side / 5)
    }

    /// The colour before detail is added, by which a pixel on show is traced to its file.
    fn tint_at(self, column: u32, row: u32) -> [u8; 3] {
        let is_retouched = column >= self.side() - RETOUCHED_PIXELS && row < RETOUCHED_PIXELS;
        let number = self.flight + if is_retouched { self.edition } else { 0 };
        [TINT_LEVELS[number as usize % 4], TINT_GREEN, TINT_LEVELS[number as usize / 4 % 4]]
    }

    /// Smooth noise from -1 to 1, which is the flight's own.
    fn detail_at(self, column: u32, row: u32) -> f64 {
        let knot = |across: u32, down: u32| {
            let seed = [self.flight, column / DETAIL_PIXELS + across, row / DETAIL_PIXELS + down];
            let seed = seed.into_iter().fold(0, |seed, part| seed * 1_000_003 + u64::from(part));
            2.0 * fastrand::Rng::with_seed(seed).f64() - 1.0
        };
        let blend = |from: f64, to: f64, pixel: u32| {
            from + (to - from) * f64::from(pixel % DETAIL_PIXELS) / f64::from(DETAIL_PIXELS)
        };
        blend(blend(knot(0, 0), knot(1, 0), column), blend(knot(0, 1), knot(1, 1), column), row)
    }

    fn tiff(self, remark: &str) -> Vec<u8> {
        let mut samples = Vec::new();
        for row in 0..self.side() {
            for column in 0..self.side() {
                let lighter = (DETAIL_LEVELS * self.detail_at(column, row)) as i8;
                samples.extend(self.tint_at(column, row).map(|level| level.saturating_add_signed(lighter)));
                if !self.is_opaque() {
                    samples.push(if self.is_clear_at(column, row) { 0 } else { u8::MAX });
                }
            }
        }
        // Two editions may have one tint, and must still have other bytes.
        let remark = format!("edition {} {remark}", self.edition);
        let encode = if self.is_opaque() { encode_tiff::<RGB8> } else { encode_tiff::<RGBA8> };
        encode(self.side(), &samples, &remark)
    }
}

fn encode_tiff<C: ColorType<Inner = u8>>(side: u32, samples: &[u8], remark: &str) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut file = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = file.new_image::<C>(side, side).unwrap();
    image.encoder().write_tag(Tag::Software, remark).unwrap();
    image.write_data(samples).unwrap();
    bytes.into_inner()
}

impl Source {
    pub fn area(self) -> Area {
        let sheet = self.content.sheet;
        Area {
            west: f64::from(sheet.west_dm) / 10.0 + f64::from(self.shifts) * SHIFT_M,
            north: f64::from(sheet.north_dm) / 10.0,
            side: f64::from(self.content.side() * sheet.pixel_m),
        }
    }

    pub fn has_footprint_of(self, other: Self) -> bool {
        self.content.sheet == other.content.sheet && self.shifts == other.shifts
    }

    pub fn is_opaque(self) -> bool {
        self.content.is_opaque() && self.masked_columns == 0
    }

    /// `None` where it has no data.
    pub fn tint_at(self, place: Place) -> Option<[u8; 3]> {
        let area = self.area();
        if !area.contains(place) {
            return None;
        }
        let pixel_m = f64::from(self.content.sheet.pixel_m);
        let column = ((place.east - area.west) / pixel_m) as u32;
        let row = ((place.south - area.north) / pixel_m) as u32;
        let has_data = column >= self.masked_columns && !self.content.is_clear_at(column, row);
        has_data.then(|| self.content.tint_at(column, row))
    }

    /// A remark gives the file other bytes, and the same pixels.
    pub fn write_picture(self, path: &Path, remark: &str) -> File {
        fs::write(path, self.content.tiff(remark)).unwrap();
        File::open(path).unwrap()
    }

    pub fn write_sidecars(self, picture: &Path) {
        let [_, world_file, prj, msk] = with_sidecars(picture);
        let area = self.area();
        let pixel_m = f64::from(self.content.sheet.pixel_m);
        let first_x = WEST_M + area.west + pixel_m / 2.0;
        let first_y = NORTH_M - area.north - pixel_m / 2.0;
        write_if_changed(&world_file, format!("{pixel_m}\n0\n0\n-{pixel_m}\n{first_x:.1}\n{first_y:.1}\n").as_bytes());
        write_if_changed(&prj, CRS.as_bytes());

        if self.masked_columns == 0 {
            _ = fs::remove_file(msk);
            return;
        }
        let side = self.content.side();
        let level = |index: u32| if index % side < self.masked_columns { 0 } else { u8::MAX };
        let samples: Vec<u8> = (0..side * side).map(level).collect();
        write_if_changed(&msk, &encode_tiff::<Gray8>(side, &samples, "mask"));
    }
}

fn write_if_changed(path: &Path, bytes: &[u8]) {
    if fs::read(path).ok().as_deref() != Some(bytes) {
        fs::write(path, bytes).unwrap();
    }
}

pub fn with_sidecars(picture: &Path) -> [PathBuf; 4] {
    ["tif", "tfw", "prj", "tif.msk"].map(|extension| picture.with_extension(extension))
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Content { sheet, flight, edition, is_half_written } = self.content;
        let Area { west, north, side } = self.area();
        write!(f, "sheet {} flight {flight} edition {edition}, {side} m at {west:.1},{north:.1}", sheet.number)?;
        if sheet.has_window {
            f.write_str(", with a window")?;
        }
        if is_half_written {
            f.write_str(", half written")?;
        }
        if self.masked_columns > 0 {
            write!(f, ", {} columns masked", self.masked_columns)?;
        }
        Ok(())
    }
}
