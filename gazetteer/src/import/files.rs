//! Finds the files in the folders and zip archives that the user named, and has each one read once.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::{formats::TextFormat, staging::Staging};
use crate::error::{FilePart, RejectionCause};

/// A file's format is told from this much of its start, which allows for a long title above a table's headings.
const HEAD_BYTES: u64 = 64 * 1024;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const UTF8_BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// A zip with one of these is an Office or OpenDocument file.
const WORKBOOK_MEMBERS: [&str; 2] = ["[Content_Types].xml", "mimetype"];
/// A file with one of these was meant for import, so it is rejected, and not ignored, if it cannot be read.
const EXPECTED_EXTENSIONS: [&str; 4] = ["csv", "tsv", "geojson", "zip"];

/// Every file ends up in the staging's log, as read, rejected or ignored. Hidden files are left out.
pub fn read_all(paths: &[PathBuf], staging: &mut Staging) {
    let mut reader = PathReader { staging, seen: HashSet::new() };
    for path in paths {
        reader.read_file_or_folder(path);
    }
}

/// How a file came to be read.
#[derive(Clone, Copy, PartialEq)]
enum FoundBy {
    /// The user named it.
    Name,
    /// It is in a folder or an archive, where it may be a readme.
    Listing,
}

struct FoundFile {
    /// For the report: as the user would write it.
    shown_path: String,
    /// The same by whichever way the file is reached, so that a later import knows it again.
    canonical_path: PathBuf,
    found_by: FoundBy,
}

struct PathReader<'a, 'b> {
    staging: &'a mut Staging<'b>,
    /// Canonical paths.
    seen: HashSet<PathBuf>,
}

impl PathReader<'_, '_> {
    fn read_file_or_folder(&mut self, root: &Path) {
        // Folders that link to each other would otherwise be listed once for every way through them.
        let mut entered = HashSet::new();
        let is_wanted = |entry: &DirEntry| {
            let is_visible = entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy());
            let is_folder = entry.file_type().is_dir();
            is_visible && (!is_folder || entry.path().canonicalize().ok().is_none_or(|folder| entered.insert(folder)))
        };
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) => self.read_entry(&entry),
                // A link back to a folder that holds it hides nothing.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).display().to_string();
                    self.staging.log.reject_file(path, cause_of(error));
                }
            }
        }
    }

    fn read_entry(&mut self, entry: &DirEntry) {
        let found_by = if entry.depth() == 0 { FoundBy::Name } else { FoundBy::Listing };
        // A pipe is read only if the user named it.
        let is_readable = match found_by {
            FoundBy::Name => !entry.file_type().is_dir(),
            FoundBy::Listing => entry.file_type().is_file(),
        };
        if is_readable && let Err(cause) = self.read_file(entry.path(), found_by) {
            self.staging.log.reject_file(entry.path().display().to_string(), cause);
        }
    }

    fn read_file(&mut self, path: &Path, found_by: FoundBy) -> Result<(), RejectionCause> {
        let mut file = File::open(path)?;
        // A pipe has no canonical path.
        let canonical_path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.seen.insert(canonical_path.clone()) {
            return Ok(());
        }
        let found = FoundFile { shown_path: path.display().to_string(), canonical_path, found_by };
        let head = read_head(&mut file)?;
        if head.starts_with(ZIP_SIGNATURE) {
            return self.read_zip(&found, file);
        }
        self.read_text(&found, &head, &mut file);
        Ok(())
    }

    fn read_zip(&mut self, zip: &FoundFile, file: File) -> Result<(), RejectionCause> {
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(io::Error::from)?;
        if WORKBOOK_MEMBERS.iter().any(|name| archive.index_for_name(name).is_some()) {
            return Err(RejectionCause::Workbook);
        }
        let mut names: Vec<String> =
            archive.file_names().filter(|name| is_visible_member(name)).map(str::to_owned).collect();
        names.sort();
        for name in names {
            let member = FoundFile {
                shown_path: format!("{}/{name}", zip.shown_path),
                canonical_path: zip.canonical_path.join(name.trim_start_matches('/')),
                found_by: FoundBy::Listing,
            };
            if let Err(cause) = self.read_member(&mut archive, &name, &member) {
                self.staging.log.reject_file(member.shown_path, cause.into());
            }
        }
        Ok(())
    }

    fn read_member(
        &mut self,
        archive: &mut ZipArchive<BufReader<File>>,
        name: &str,
        found: &FoundFile,
    ) -> io::Result<()> {
        let mut member = archive.by_name(name)?;
        let head = read_head(&mut member)?;
        self.read_text(found, &head, &mut member);
        Ok(())
    }

    /// `rest` is what follows `head` in the file.
    fn read_text(&mut self, file: &FoundFile, head: &[u8], rest: &mut dyn Read) {
        let head = head.strip_prefix(UTF8_BYTE_ORDER_MARK).unwrap_or(head);
        let shown_path = file.shown_path.clone();
        if let Some(format) = TextFormat::of(head) {
            self.staging.log.begin_file(shown_path, format.reported());
            if let Err(cause) = format.read(&mut head.chain(rest), &file.canonical_path, self.staging) {
                self.staging.log.reject(FilePart::Whole, cause);
            }
        } else if file.is_meant_for_import() {
            self.staging.log.reject_file(shown_path, why_unreadable(head));
        } else {
            self.staging.log.ignore_file(shown_path);
        }
    }
}

impl FoundFile {
    fn is_meant_for_import(&self) -> bool {
        let extension = self.canonical_path.extension().unwrap_or_default();
        self.found_by == FoundBy::Name || EXPECTED_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }
}

fn why_unreadable(head: &[u8]) -> RejectionCause {
    if head.is_empty() {
        RejectionCause::EmptyFile
    } else if head.starts_with(ZIP_SIGNATURE) {
        RejectionCause::NestedZip
    } else if head.contains(&0) {
        RejectionCause::FileNotUtf8
    } else {
        RejectionCause::UnknownFormat
    }
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

fn is_visible_member(name: &str) -> bool {
    let is_folder = name.ends_with('/');
    !is_folder && !name.split('/').any(|part| part != "." && is_hidden(part))
}

fn read_head(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// Takes the system's own error, since that does not repeat the path.
fn cause_of(error: walkdir::Error) -> RejectionCause {
    error.into_io_error().unwrap_or(io::ErrorKind::Other.into()).into()
}
