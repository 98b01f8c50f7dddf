//! Walks files, folders and zip archives, and gives each file to the reader that its first bytes call for.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::{geojson, geonames, intake::Intake, table};

pub const UNRECOGNISED: &str = "not a GeoNames, GNIS or GeoJSON file, and no row of headings names the columns; \
                                a table needs `name`, `latitude` and `longitude`";
const HEAD_BYTES: u64 = 64 * 1024;

/// Returns the files that were passed over.
pub fn read_all(paths: &[PathBuf], intake: &mut Intake) -> Vec<String> {
    let mut walk = Walk { intake, seen: HashSet::new(), ignored: Vec::new() };
    for path in paths {
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy());
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || entry.depth() > 0 && !entry.file_type().is_file() => {}
                Ok(entry) => {
                    let outcome = walk.file(entry.path(), entry.depth() == 0);
                    outcome
                        .unwrap_or_else(|cause| walk.unreadable(entry.path().display().to_string(), cause.to_string()));
                }
                Err(error) => {
                    let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                    walk.unreadable(error.path().unwrap_or(path).display().to_string(), cause);
                }
            }
        }
    }
    walk.ignored
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

fn head(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

struct Walk<'a, 'b> {
    intake: &'a mut Intake<'b>,
    seen: HashSet<PathBuf>,
    ignored: Vec<String>,
}

impl Walk<'_, '_> {
    fn unreadable(&mut self, shown: String, cause: String) {
        self.intake.begin_file(shown, "unreadable");
        self.intake.reject("", cause);
    }

    fn file(&mut self, path: &Path, is_named: bool) -> io::Result<()> {
        let mut file = File::open(path)?;
        // A pipe has no canonical path.
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.seen.insert(identity.clone()) {
            return Ok(());
        }
        let start = head(&mut file)?;
        if !start.starts_with(b"PK\x03\x04") {
            self.text(path.display().to_string(), &identity, &start, &mut file, is_named);
            return Ok(());
        }
        let mut archive = ZipArchive::new(BufReader::new(file))?;
        if archive.index_for_name("[Content_Types].xml").or(archive.index_for_name("mimetype")).is_some() {
            return Err(io::Error::other("this is a workbook or a document; save the sheet as CSV (UTF-8)"));
        }
        let mut members: Vec<String> = archive.file_names().map(str::to_owned).collect();
        members.retain(|name| !name.ends_with('/') && !name.split('/').any(|part| part != "." && is_hidden(part)));
        members.sort();
        for name in members {
            let shown = format!("{}/{name}", path.display());
            let outcome = archive.by_name(&name).map_err(io::Error::from).and_then(|mut member| {
                let start = head(&mut member)?;
                self.text(shown.clone(), &identity.join(name.trim_start_matches('/')), &start, &mut member, false);
                Ok(())
            });
            outcome.unwrap_or_else(|cause| self.unreadable(shown, cause.to_string()));
        }
        Ok(())
    }

    fn text(&mut self, shown: String, identity: &Path, start: &[u8], rest: &mut dyn Read, is_named: bool) {
        let start = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start);
        let reader = &mut start.chain(rest);
        let outcome = if geojson::recognises(start) {
            self.intake.begin_file(shown, "GeoJSON");
            geojson::read(reader, identity, self.intake)
        } else if let Some(layout) = geonames::Layout::of(start) {
            self.intake.begin_file(shown, layout.name());
            geonames::read(reader, layout, self.intake)
        } else if let Some(layout) = table::Layout::of(start) {
            self.intake.begin_file(shown, layout.name());
            table::read(reader, &layout, identity, self.intake)
        } else {
            let extension = identity.extension().unwrap_or_default().to_ascii_lowercase();
            return match start {
                _ if !is_named && !["csv", "tsv", "geojson", "zip"].iter().any(|wanted| extension == *wanted) => {
                    self.ignored.push(shown);
                }
                [] => self.unreadable(shown, "the file is empty".to_owned()),
                [b'P', b'K', 3, 4, ..] => {
                    self.unreadable(shown, "a zip inside a zip is not read; unpack it".to_owned())
                }
                _ if start.contains(&0) => self.unreadable(shown, "not UTF-8 text; save it as CSV (UTF-8)".to_owned()),
                _ => self.unreadable(shown, UNRECOGNISED.to_owned()),
            };
        };
        if let Err(cause) = outcome {
            self.intake.reject("", cause.to_string());
            self.intake.cut_short();
        }
    }
}
