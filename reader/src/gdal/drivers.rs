//! The drivers that GDAL may use. All others are switched off, among them every one that reaches a service.

/// One of GDAL's format drivers.
#[derive(Debug, PartialEq, Eq)]
pub struct Driver {
    /// GDAL's own.
    pub(crate) name: &'static str,
    /// For people.
    pub(crate) title: &'static str,
    pub(crate) content: Content,
    pub(crate) access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Any,
    /// Its codec often changes the values.
    Lossy,
    Heights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Any window costs only its own pixels.
    Random,
    /// A window costs all that comes before it.
    FromTheStart,
}

/// It can name any file, so it is switched on only for a VRT that Terra has rewritten.
pub(super) const VRT: &str = "VRT";
/// Its header can name any file as the one that holds its samples.
pub(super) const ER_MAPPER: &str = "ERS";
/// Its bands can be kept in any other file.
pub(super) const PCIDSK: &str = "PCIDSK";
pub(super) const GEOPACKAGE: &str = "GPKG";
pub(super) const KMZ: &str = "KMLSUPEROVERLAY";
pub(super) const OZI_MAP: &str = "MAP";
pub(super) const PDF: &str = "PDF";
/// These read no file of a delivery but the one that they are given.
pub(super) const HELPERS: [&str; 1] = ["MEM"];

const fn driver(name: &'static str, title: &'static str, content: Content, access: Access) -> Driver {
    Driver { name, title, content, access }
}

static DRIVERS: &[Driver] = &[
    driver("AAIGrid", "ASCII grid", Content::Heights, Access::FromTheStart),
    driver("AIG", "ArcInfo grid", Content::Any, Access::Random),
    driver("BMP", "BMP", Content::Any, Access::Random),
    driver("BSB", "BSB chart", Content::Any, Access::Random),
    driver("BT", "Binary Terrain", Content::Heights, Access::Random),
    driver("DOQ1", "USGS DOQ", Content::Any, Access::Random),
    driver("DOQ2", "USGS DOQ", Content::Any, Access::Random),
    driver("DTED", "DTED", Content::Heights, Access::FromTheStart),
    driver("ECW", "ECW", Content::Lossy, Access::Random),
    driver("EHdr", "raw bands", Content::Any, Access::Random),
    driver("ENVI", "ENVI", Content::Any, Access::Random),
    driver("GIF", "GIF", Content::Any, Access::FromTheStart),
    driver("GS7BG", "Surfer grid", Content::Any, Access::Random),
    driver("GSAG", "Surfer grid", Content::Any, Access::FromTheStart),
    driver("GSBG", "Surfer grid", Content::Any, Access::Random),
    driver("GTiff", "TIFF", Content::Any, Access::Random),
    driver("HFA", "ERDAS Imagine", Content::Any, Access::Random),
    driver("JP2OpenJPEG", "JPEG 2000", Content::Lossy, Access::Random),
    driver("JPEG", "JPEG", Content::Lossy, Access::FromTheStart),
    driver("MBTiles", "MBTiles", Content::Lossy, Access::Random),
    driver("MrSID", "MrSID", Content::Lossy, Access::Random),
    driver("NITF", "NITF", Content::Any, Access::Random),
    driver("PNG", "PNG", Content::Any, Access::FromTheStart),
    driver("RST", "Idrisi", Content::Any, Access::Random),
    driver("SAGA", "SAGA grid", Content::Any, Access::Random),
    driver("SRTMHGT", "HGT", Content::Heights, Access::Random),
    driver("USGSDEM", "USGS DEM", Content::Heights, Access::FromTheStart),
    driver("WEBP", "WebP", Content::Lossy, Access::FromTheStart),
    driver("XYZ", "XYZ grid", Content::Heights, Access::FromTheStart),
    driver(ER_MAPPER, "ER Mapper", Content::Any, Access::Random),
    driver(GEOPACKAGE, "GeoPackage", Content::Lossy, Access::Random),
    driver(KMZ, "KMZ", Content::Lossy, Access::Random),
    driver(OZI_MAP, "OziExplorer", Content::Any, Access::Random),
    driver(PCIDSK, "PCIDSK", Content::Any, Access::Random),
    driver(PDF, "GeoPDF", Content::Lossy, Access::FromTheStart),
    driver(VRT, "VRT", Content::Any, Access::Random),
];

impl Driver {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        DRIVERS.iter().find(|driver| driver.name == name)
    }
}

/// Whether a driver is switched on for a file that is meant for the driver `wanted`. Those that follow references to
/// other files are on only when they are wanted, so that such a file cannot pass under another extension.
pub(super) fn is_allowed(name: &str, wanted: &str) -> bool {
    if [VRT, ER_MAPPER, PCIDSK, KMZ, OZI_MAP].contains(&name) {
        return name == wanted;
    }
    HELPERS.contains(&name) || Driver::named(name).is_some()
}
