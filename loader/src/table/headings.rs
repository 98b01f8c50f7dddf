//! What a column's heading means, as archives, vendors and GIS programs spell it.

use super::reference::is_picture;

/// Before a heading, this makes its column a field whatever it is called.
pub const FIELD_PREFIX: &str = "field:";
/// Before a heading, this makes its column the setting of that flag whatever its cells are.
pub const FLAG_PREFIX: &str = "--";
/// A shapefile's headings are cut short at this many characters.
const SHAPEFILE_HEADING_LENGTH: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Meaning {
    Id,
    File,
    /// The folder that holds the file.
    Folder,
    /// It may be just a year, with the month and the day in columns of their own.
    Date,
    Month,
    Day,
    Theme,
    Crs,
    Credit,
    Kind,
    Bands,
    Index,
    Alpha,
    Nodata,
    Stretch,
    HeightUnit,
    ValueUnit,
    Collar,
    Cutline,
    Calibration,
    Points,
    Model,
    KeepOriginals,
    Private,
    /// An outline as text, which GIS programs add when they save a layer as a table.
    Geometry,
    /// How a scene is placed, which a listing tells and nothing sets.
    Placed,
}

/// Where a table has several columns of one meaning, the earlier spelling is the better.
const SPELLINGS: [(Meaning, &str); 26] = [
    (Meaning::Id, "id scene_id"),
    (
        Meaning::File,
        "file file_name file_path files full_path path location image_file image_name image_path img_name img_file \
         photo_file scan_file raster_file raster_name tif_name tiff_name tif_file tiff_file geotiff tif tiff fname \
         image photo picture scan raster source_file tile_name tile_id tile name url file_url download_url uri href \
         datei dateiname fichier nom_fichier nom_du_fichier archivo fichero arquivo bestand bestandsnaam",
    ),
    (Meaning::Folder, "folder directory dir subfolder folder_name folder_path"),
    (
        Meaning::Date,
        "date vintage capture_date acquisition_date acq_date flight_date photo_date image_date img_date imagery_date \
         survey_date exposure_date collection_date src_img_date date_taken date_flown date_acquired date_captured \
         date_of_photography date_of_capture date_of_flight acquired captured flown taken date_time acquisition_time \
         datum aufnahmedatum bildflugdatum flugdatum date_vol fecha fecha_vuelo year photo_year flight_year jahr",
    ),
    (Meaning::Month, "month"),
    (Meaning::Day, "day"),
    (Meaning::Theme, "theme"),
    (Meaning::Crs, "crs srs epsg epsg_code srid src_srs coordinate_system coord_sys spatial_reference projection"),
    (Meaning::Credit, "credit attribution credits credit_line copyright"),
    (Meaning::Kind, "kind"),
    (Meaning::Bands, "bands"),
    (Meaning::Index, "index"),
    (Meaning::Alpha, "alpha"),
    (Meaning::Nodata, "nodata nodata_value"),
    (Meaning::Stretch, "stretch"),
    (Meaning::HeightUnit, "z_units z_unit height_unit height_units vertical_unit vertical_units"),
    (Meaning::ValueUnit, "unit units value_unit value_units"),
    (Meaning::Collar, "collar"),
    (Meaning::Cutline, "cutline"),
    (Meaning::Calibration, "calibration"),
    (Meaning::Points, "points control_points points_file gcps gcp_file"),
    (Meaning::Model, "model transformation"),
    (Meaning::Placed, "placed"),
    (Meaning::KeepOriginals, "keep_originals keep_original"),
    (Meaning::Private, "private"),
    (Meaning::Geometry, "wkt wkt_geom geom the_geom geometry"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heading {
    pub meaning: Meaning,
    /// Zero for Terra's own word.
    pub rank: usize,
}

impl Heading {
    /// Letter case, spaces, punctuation and a note in brackets do not count. `None` for a field.
    pub fn of(cell: &str) -> Option<Self> {
        let letters = letters_of(cell);
        if letters.is_empty() || cell.to_lowercase().starts_with(FIELD_PREFIX) {
            return None;
        }
        let may_be_cut_short = cell.len() == SHAPEFILE_HEADING_LENGTH && !cell.contains(' ');
        let is_spelt = |spelling: &str| {
            let whole = spelling.bytes().filter(|byte| *byte != b'_');
            whole.eq(letters.bytes()) || may_be_cut_short && spelling.starts_with(&cell.to_lowercase())
        };
        SPELLINGS.iter().find_map(|(meaning, spellings)| {
            Some(Self { meaning: *meaning, rank: spellings.split_whitespace().position(is_spelt)? })
        })
    }
}

/// Whether a field of this name needs no prefix to be read as one.
pub fn is_plain_field(name: &str) -> bool {
    Heading::of(name).is_none() && !name.starts_with(FIELD_PREFIX) && !is_picture(name)
}

/// In lower case, up to any bracket.
pub fn letters_of(heading: &str) -> String {
    let name = heading.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The meanings that a row's cells have as headings, each once. Empty if the row names a picture, and so is data.
pub fn meanings(cells: &[String]) -> Vec<Meaning> {
    if cells.iter().any(|cell| is_picture(cell) && !cell.starts_with(FIELD_PREFIX)) {
        return Vec::new();
    }
    let mut meanings: Vec<Meaning> = cells.iter().filter_map(|cell| Some(Heading::of(cell)?.meaning)).collect();
    meanings.sort();
    meanings.dedup();
    meanings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_is_known_however_it_is_spelt() {
        for (meaning, cells) in [
            (Some(Meaning::File), &["File", "FILENAME", "File name", "location", "ImageName"][..]),
            (Some(Meaning::Date), &["Acquisition Date", "ACQUISITIO", "FLIGHT_DAT", "SrcImgDate", "Date (dd/mm/yy)"]),
            (Some(Meaning::HeightUnit), &["--z-units", "Z units"]),
            (None, &["scan date", "field:date", "longitude", "latitude", "heading", "resolution", "scale", "dpi", ""]),
        ] {
            for cell in cells {
                assert_eq!(Heading::of(cell).map(|heading| heading.meaning), meaning, "{cell}");
            }
        }
    }
}
