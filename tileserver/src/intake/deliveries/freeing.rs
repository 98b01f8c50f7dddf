//! Which files of a delivery may go, after a load that rejected some of the others. In doubt, a file stays.

use std::collections::HashSet;
use std::path::Path;

use super::file_path::folders_of;

/// Files that name others: tables, catalogs, mosaics, and the parts of an ArcInfo grid. The next load would miss those.
const REFERRING_EXTENSIONS: [&str; 8] = ["adf", "csv", "dbf", "json", "kml", "tsv", "vrt", "xlsx"];

/// What a change made of a delivery's files, by their paths within it.
#[derive(Default)]
pub struct Fates {
    /// The warehouse has their originals.
    pub loaded: Vec<String>,
    pub rejected: Vec<String>,
}

impl Fates {
    /// The loaded pictures and zips with their sidecars, unless a rejected file may need them.
    pub fn freed<'a>(&self, files: &[&'a str]) -> Vec<&'a str> {
        if files.iter().any(|file| refers_to_others(file)) {
            return Vec::new();
        }
        let known: HashSet<&str> = files.iter().copied().collect();
        let stems = |paths: &[String]| -> HashSet<String> {
            paths.iter().map(|path| without_extension(holder_of(path, |file| known.contains(file)))).collect()
        };
        let loaded = stems(&self.loaded);
        let rejected = stems(&self.rejected);
        let is_freed = |file: &&str| belongs_to(file, &loaded) && !belongs_to(file, &rejected);
        files.iter().copied().filter(is_freed).collect()
    }
}

/// The zip that the path lies in, or else the path itself.
pub fn holder_of(path: &str, is_file: impl Fn(&str) -> bool) -> &str {
    folders_of(path).find(|folder| is_file(folder)).unwrap_or(path)
}

fn refers_to_others(file: &str) -> bool {
    let extension = Path::new(file).extension().unwrap_or_default();
    REFERRING_EXTENSIONS.iter().any(|referring| extension.eq_ignore_ascii_case(referring))
}

/// In lower case, since a sidecar may be named in either.
fn without_extension(path: &str) -> String {
    Path::new(path).with_extension("").to_string_lossy().to_lowercase()
}

/// As `a.tif`, `a.tfw` and `a.tif.aux.xml` do to `a`.
fn belongs_to(file: &str, stems: &HashSet<String>) -> bool {
    let file = file.to_lowercase();
    let name_start = file.rfind('/').unwrap_or_default();
    file.match_indices('.').any(|(end, _)| end > name_start && stems.contains(&file[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_rejected_file_may_need_is_freed() {
        let fates = Fates {
            loaded: ["f/a.tif", "f/b.jpg", "x.zip/c.tif", "y.zip/d.tif"].map(String::from).into(),
            rejected: ["f/b.tif", "y.zip/e.tif"].map(String::from).into(),
        };
        let freed = ["f/a.tif", "f/A.TFW", "f/a.tif.aux.xml", "x.zip"];
        let kept = ["f/b.tif", "f/b.jpg", "f/b.prj", "f/ab.tif", "f/all.prj", "g/a.tif", "y.zip"];
        assert_eq!(fates.freed(&[&freed[..], &kept].concat()), freed);
        assert!(fates.freed(&["f/a.tif", "f/b.tif", "Index.CSV"]).is_empty());
    }
}
