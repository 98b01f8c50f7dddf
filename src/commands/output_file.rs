//! A file that a command writes. It takes its name only when it is whole, and is removed on an error.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tempfile::NamedTempFile;

pub struct OutputFile<'a> {
    out: &'a Path,
    overwrite: bool,
    partial: NamedTempFile,
}

impl<'a> OutputFile<'a> {
    pub fn begin(out: &'a Path, overwrite: bool) -> Result<Self> {
        let path = out.display();
        if out.is_dir() {
            bail!("{path} is a folder; name a file");
        }
        if !overwrite && out.symlink_metadata().is_ok() {
            bail!("{path} already exists; choose another name, or replace it with --overwrite");
        }
        let partial = partial_beside(out).with_context(|| format!("cannot write {path}"))?;
        Ok(Self { out, overwrite, partial })
    }

    /// Shows a progress bar of this template while `write` runs. That is given the path to write to meanwhile, and is to
    /// tell how much is done, and of how much.
    pub fn write<T>(
        &self,
        bar_template: &str,
        write: impl FnOnce(&Path, &(dyn Fn(u64, u64) + Sync)) -> terra_mosaic::Result<T>,
    ) -> Result<T> {
        let style = ProgressStyle::with_template(bar_template)?;
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        let progress = |done, total| {
            bar.set_length(total);
            bar.set_position(done);
        };
        write(self.partial.path(), &progress).with_context(|| format!("cannot write {}", self.out.display()))
    }

    /// Gives the file's size.
    pub fn finish(self) -> Result<u64> {
        let Self { out, overwrite, partial } = self;
        let cannot_write = || format!("cannot write {}", out.display());
        // Without this, a power cut could leave the final name on a file with holes in it.
        partial.as_file().sync_all().with_context(cannot_write)?;
        let placed = if overwrite { partial.persist(out) } else { partial.persist_noclobber(out) };
        Ok(placed.map_err(|failed| failed.error).with_context(cannot_write)?.metadata()?.len())
    }
}

fn partial_beside(out: &Path) -> std::io::Result<NamedTempFile> {
    let out = std::path::absolute(out)?;
    let folder = out.parent().unwrap_or(&out);
    let name = out.file_name().unwrap_or_default();
    let as_umask_allows = Permissions::from_mode(0o666);
    let prefix = format!("{}.", name.display());
    tempfile::Builder::new().prefix(&prefix).suffix(".partial").permissions(as_umask_allows).tempfile_in(folder)
}
