//! File names whose makers specify where the capture date stands.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use terra_grid::Vintage;

/// In lower case. The groups are the year, month and day, or all three in one.
const NAMES: [&str; 9] = [
    // NAIP quarter quads: the first date is the capture, and a second is the release.
    r"^[cmn]_\d{7}_[ns][ew]_\d{1,2}_[0-9a-z]{1,3}_(\d{8})",
    // NAIP county mosaics.
    r"^ortho_.*_[a-z]{2}\d{3}_(\d{4})_\d",
    // USGS historical topographic maps, and US Topo.
    r"^[a-z]{2}_.+_\d{5,7}_(\d{4})_\d{4,7}(?:_|\.)",
    r"^[a-z]{2}_.+_(\d{8})_tm",
    // USGS high-resolution orthoimagery.
    r"_(\d{4})(\d{2})_\dx\d{4}m_",
    // USGS elevation.
    r"^usgs_(?:1|2|13|19)_[ns]\d\d[ew]\d{3}_(\d{8})",
    r"^usgs_(?:1m|one_meter|opr|ned)_.*?_((?:19|20)\d\d)[_.]",
    // Landsat and Sentinel-2.
    r"^l[cemot]0\d_l\w{3}_\d{6}_(\d{8})_",
    r"^t\d\d[a-z]{3}_(\d{8})t\d{6}",
];

pub fn date(path: &Path) -> Option<Vintage> {
    static PATTERNS: LazyLock<[Regex; NAMES.len()]> =
        LazyLock::new(|| NAMES.map(|name| Regex::new(name).expect("the patterns in this file are valid")));
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    PATTERNS.iter().find_map(|pattern| {
        let found = pattern.captures(&name)?;
        let parts: Vec<&str> = found.iter().skip(1).flatten().map(|part| part.as_str()).collect();
        parts.join("-").parse().ok()
    })
}
