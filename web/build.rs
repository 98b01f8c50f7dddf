//! Builds the map with Vite and writes the table of files that `src/lib.rs` embeds.
//!
//! All work happens on a copy of the sources in `OUT_DIR`, so the checkout may be read-only and may vanish afterwards.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const LOCK_FILE: &str = "package-lock.json";
const INPUTS: [&str; 4] = ["app", "package.json", LOCK_FILE, "vite.config.ts"];

fn main() -> io::Result<()> {
    let source = folder_named_by("CARGO_MANIFEST_DIR");
    let out = folder_named_by("OUT_DIR");
    let stage = out.join("stage");

    fs::create_dir_all(&stage)?;
    if stage.join("app").exists() {
        fs::remove_dir_all(stage.join("app"))?;
    }
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
        copy(&source.join(input), &stage.join(input))?;
    }

    // Written only once an install has finished, so that an interrupted one is run again.
    let installed = stage.join("node_modules").join("installed-lock.json");
    let lock = fs::read(stage.join(LOCK_FILE))?;
    if !fs::read(&installed).is_ok_and(|installed| installed == lock) {
        npm(&stage, &["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(&stage, &["run", "build"])?;

    fs::write(out.join("files.rs"), table(&stage.join("dist"))?)
}

fn folder_named_by(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("cargo sets {variable}")).into()
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        // Not `fs::copy`, which would carry a read-only checkout's permissions into the next build's way.
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    // Cargo reads this script's standard output as instructions, so npm's goes to standard error.
    let status = Command::new("npm").args(arguments).current_dir(folder).stdout(io::stderr()).status();
    let cause = match status {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    Err(io::Error::other(format!(
        "npm {}: {cause}; the web map needs npm and Node.js 20.19, 22.13 or newer, which scripts/demo installs",
        arguments.join(" ")
    )))
}

/// Rust source for a slice of (path, bytes), one for each file that Vite wrote.
fn table(dist: &Path) -> io::Result<String> {
    let mut paths = Vec::new();
    for prefix in ["", "assets/"] {
        for entry in fs::read_dir(dist.join(prefix))? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                paths.push(format!("{prefix}{}", entry.file_name().display()));
            }
        }
    }
    paths.sort();
    let mut rows = String::new();
    for path in paths {
        writeln!(rows, "({path:?}, include_bytes!({:?})),", dist.join(&path)).map_err(io::Error::other)?;
    }
    Ok(format!("&[\n{rows}]"))
}
