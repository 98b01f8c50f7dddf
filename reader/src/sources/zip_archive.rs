//! Files inside zips. A member's path is the zip's path followed by its own name: `naip.zip/m_470.tif`.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::scratch::Scratch;
use crate::{Error, Result};

/// A member is unpacked to a temporary file, so this bounds what a small zip can write to the disk.
const MAX_MEMBER_BYTES: u64 = 256 << 30;
const COPY_BUFFER_BYTES: usize = 64 << 10;

/// Goes by the name alone.
pub fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

pub fn member_paths(zip: &Path) -> Result<Vec<PathBuf>> {
    let archive = open(zip)?;
    let files = archive.file_names().filter(|name| !name.ends_with('/'));
    Ok(files.map(|name| member_path(zip, name)).collect())
}

/// Unpacks the member at `path` into a temporary file.
pub fn extract(zip: &Path, path: &Path, scratch: &Scratch) -> Result<File> {
    let mut archive = open(zip)?;
    let Some(name) = archive.file_names().find(|name| member_path(zip, name) == path).map(str::to_owned) else {
        return Err(Error::Io { kind: io::ErrorKind::NotFound, cause: "it is not in the zip".to_owned() });
    };
    let member = archive
        .by_name(&name)
        .map_err(|cause| Error::Io { kind: io::ErrorKind::Unsupported, cause: format!("{cause}; unzip it first") })?;
    let size = member.size();
    if size > MAX_MEMBER_BYTES {
        let limit_gib = MAX_MEMBER_BYTES >> 30;
        return Err(Error::PastLimit(format!("a file in a zip may hold {limit_gib} GiB; unzip it first")));
    }

    // One byte more than promised lets the reader reach the end, where it checks the CRC.
    let mut member = member.take(size + 1);
    let mut copy = scratch.file()?;
    // `io::copy` would not tell a bad zip from a full disk.
    let mut buffer = vec![0; COPY_BUFFER_BYTES];
    loop {
        let count = member.read(&mut buffer)?;
        if count == 0 {
            return Ok(copy);
        }
        copy.write_all(&buffer[..count]).map_err(Error::scratch)?;
    }
}

fn open(zip: &Path) -> Result<ZipArchive<BufReader<File>>> {
    let file = BufReader::new(File::open(zip)?);
    ZipArchive::new(file).map_err(|cause| Error::corrupt(format!("not a whole zip ({cause})")))
}

/// Parts such as `..` are dropped, so that every member's path lies under its zip's. Nothing is ever written there.
fn member_path(zip: &Path, name: &str) -> PathBuf {
    let parts = name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part));
    zip.join(parts.collect::<PathBuf>())
}
