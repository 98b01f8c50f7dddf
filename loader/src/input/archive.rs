//! Files inside zips. Such a file's path is the zip's path followed by its own: `naip.zip/m_470.tif`.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::scratch_file;
use crate::Fault;

const LARGEST_MEMBER_BYTES: u64 = 256 << 30;

fn open(zip: &Path) -> Result<ZipArchive<BufReader<File>>, Fault> {
    ZipArchive::new(BufReader::new(File::open(zip)?))
        .map_err(|cause| Fault::corrupt(format!("not a whole zip ({cause})")))
}

pub fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// The zip that holds this path, if it is inside one.
pub fn holder(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|ancestor| is_zip(ancestor) && ancestor.is_file())
}

/// A member's path. Nothing is ever written there, so a name that climbs out with `..` only needs to stay inside.
fn member_path(zip: &Path, name: &str) -> PathBuf {
    zip.join(name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)).collect::<PathBuf>())
}

pub fn members(zip: &Path) -> Result<Vec<PathBuf>, Fault> {
    Ok(open(zip)?.file_names().filter(|name| !name.ends_with('/')).map(|name| member_path(zip, name)).collect())
}

/// Unpacks one member into a temporary file that has no name.
pub fn extract(zip: &Path, path: &Path) -> Result<File, Fault> {
    let mut archive = open(zip)?;
    let name = archive.file_names().find(|name| member_path(zip, name) == path).map(str::to_owned);
    let name = name.ok_or_else(|| Fault::Unreadable("it is not in the zip".to_owned()))?;
    let member = archive.by_name(&name).map_err(|cause| Fault::Unreadable(format!("{cause}; unzip it first")))?;
    let size = member.size();
    if size > LARGEST_MEMBER_BYTES {
        return Err(Fault::PastLimit("a file in a zip may hold 256 GiB; unzip it first".to_owned()));
    }
    // One byte more than promised lets the reader reach the end, where it checks the CRC.
    let (mut member, mut copy, mut buffer) = (member.take(size + 1), scratch_file()?, vec![0; 1 << 16]);
    loop {
        match member.read(&mut buffer)? {
            0 => return Ok(copy),
            count => copy.write_all(&buffer[..count]).map_err(Fault::scratch)?,
        }
    }
}
