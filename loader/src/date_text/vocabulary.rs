//! Words that say what the number beside them is. All are in lower case.

use super::words::Place;

/// Datums, geoids, grids and ellipsoids whose names end in a year.
const DATUMS: &str = "ausgeoid geoid egm egg gda mga agd amg nad nsrs csrs american natrf napgd navd ngvd cgvd cgg \
    itrf igs igb etrs etrf evrf euref wgs nzgd nztm nzvd jgd kgd cgcs sirgas posgar rgf rdn dhhn gcg osgb osgm isn rh \
    nn ed ch pulkovo clarke bessel airy everest hartebeesthoek epoch datum puwg stereo lambert";
/// The years that follow `NAD83` in the name of one of its realisations.
const NAD83_REALISATIONS: [&str; 3] = ["1986", "2007", "2011"];
/// A number after one of these counts or identifies something.
const COUNTERS: &str = "epsg srid esri crs utm zone job order invoice contract po wo ref id no nr num number tile \
    tiles sheet blatt kachel dalle hoja frame roll film exposure img dsc dji run line strip block row col column lot \
    parcel plot section route hwy highway scale v ver version build pytest jpeg jpg jp";
const UNITS: &str = "m cm mm km ft in inch feet ha px pixels dpi ppi k x bit band bands scale";
/// A date after one of these is when a file was handled, and not when it was captured.
const HANDLING: &str = "backup backups bak copy copied download downloads downloaded export exported processed \
    reprocessed reprojected converted compressed scanned received created updated modified edited revised rev uploaded \
    restored snapshot wetransfer transfer takeout onedrive drive dropbox tmp temp";
/// A date beside one of these may be either.
const DELIVERIES: &str = "delivery deliveries delivered archive scans final fixes corrections redelivery";
const IMAGERY: &str = "ortho orthos orthophoto orthophotos orthophotography orthomosaic orthoimagery ortofoto imagery \
    aerial aerials air airphoto airphotos photo photos photography luftbild luftbilder luchtfoto dop doq doqq naip hro \
    mosaic flight flights flown flug vol vuelo survey surveys drone uav lidar dem dsm dtm topo map maps landsat \
    sentinel spring summer autumn fall winter year";

fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

pub fn is_handling(word: &str) -> bool {
    is_among(HANDLING, word)
}

pub fn is_delivery(word: &str) -> bool {
    is_among(DELIVERIES, word)
}

/// Whether a year beside it is that of the imagery.
pub fn is_imagery(word: &str) -> bool {
    is_among(IMAGERY, word)
}

/// Whether what stands before a number says that it is no part of a date.
pub fn is_labelled(number: Place) -> bool {
    let before = number.previous();
    let is_after_nad83 = matches!(before.text(), "83" | "1983") && is_among(DATUMS, before.previous().text());
    is_among(DATUMS, before.text())
        || is_among(COUNTERS, before.text())
        || number.gap().contains('#')
        || (is_after_nad83 && NAD83_REALISATIONS.contains(&number.text()))
}

/// As in `10cm` or `2000 dpi`.
pub(super) fn has_unit(number: Place) -> bool {
    let after = number.next();
    // `in` and single letters stand between the parts of many names.
    let is_clear = after.is_attached() || (after.text().len() > 1 && after.text() != "in");
    is_clear && is_among(UNITS, after.text())
}
