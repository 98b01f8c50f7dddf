//! Finding a warehouse's files, and damaging them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// In order of name.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// Flips a bit in every kilobyte from offset `first`. It works in place, so a server with the file open sees it.
pub fn flip_bits(path: &Path, first: usize) {
    let mut bytes = fs::read(path).unwrap();
    for byte in bytes.iter_mut().skip(first).step_by(1000) {
        *byte ^= 0x10;
    }
    File::options().write(true).open(path).unwrap().write_all(&bytes).unwrap();
}

/// Puts a pipe with no writer in a file's place, so that opening it never returns.
pub fn hang(path: &Path) {
    let pipe = path.with_extension("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    fs::rename(pipe, path).unwrap();
}
