//! The flags of a load, and the environment variables that say what it may use of the machine.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use terra_grid::ThemeName;
use terra_loader::{Config, Delivery, Guards, LoadOptions, Loader, RemoteAccess, Settings, Shard, Shift};
use terra_warehouse::{ProjectName, Snapshot};

use super::report::Detail;

use crate::commands::Context;
use crate::commands::setting_flags::SettingFlags;

/// What to load, and the automatic choices to override. Each scene remembers these.
#[derive(clap::Args)]
#[group(id = "load")]
#[command(next_help_heading = "Loading")]
pub struct Options {
    /// Files, zips, folders (searched recursively), tables that list files, s3:// and http(s):// URLs, STAC catalogs
    #[arg(value_name = "PATH", help_heading = "Arguments")]
    pub paths: Vec<PathBuf>,
    /// Give each file the settings and fields of its row in this CSV, .xlsx or tile index. A row ranks above the flags
    #[arg(long, value_name = "FILE")]
    table: Vec<PathBuf>,
    /// Read only the plain files in one folder, such as an upload: no link, nor any file or URL that they name. Its own
    /// tables and STAC items are used
    #[arg(long)]
    confined: bool,
    /// The theme to load into [default: the kind]
    #[arg(long)]
    theme: Option<ThemeName>,
    /// Sort a flight's ortho, height models and indices into the themes of this project, such as NAME-dsm
    #[arg(long, value_name = "NAME")]
    project: Option<ProjectName>,
    #[command(flatten)]
    settings: SettingFlags,
    /// Move the files from where they say they are, by so many metres east, north and, for heights, up
    #[arg(long, value_name = "E,N[,UP]", allow_hyphen_values = true)]
    shift: Option<Shift>,
    /// Match the scenes against this loaded imagery before cutting them, as `terra align` does
    #[arg(long, value_name = "LAYER")]
    align: Option<String>,
    /// Serve the theme only to holders of its tokens
    #[arg(long)]
    private: bool,
    /// Go ahead although imagery is lost: replace a scene with another picture, or leave a hole where a file has gone.
    /// Also inspects untouched files again
    #[arg(long)]
    force: bool,
    /// Cut only this part of the load's area, as one of N loaders with the same paths and options. The last to
    /// finish publishes the load
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Report on each file, and not on like files together
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    pub machine: Machine,
}

impl Options {
    pub fn detail(&self) -> Detail {
        Detail::of(self.verbose)
    }

    /// A table that is given with no paths says itself what to load.
    pub(super) fn find(&self, loader: &Loader, base: Option<&Snapshot>) -> Result<Delivery> {
        if self.confined {
            return Ok(loader.find_confined(&self.paths, &self.table)?);
        }
        let (paths, tables) =
            if self.paths.is_empty() { (&self.table, &self.paths) } else { (&self.paths, &self.table) };
        Ok(loader.find_with_tables(paths, tables, base)?)
    }

    pub fn resolve(&self, loader: &Loader) -> Result<LoadOptions> {
        let settings = Settings { theme: self.theme.clone(), shift: self.shift, ..self.settings.resolve(loader)? };
        Ok(LoadOptions {
            settings,
            fields: self.settings.fields(),
            project: self.project.clone(),
            private: self.private,
            align_to: self.align.clone(),
            guards: guards(self.force),
            shard: self.shard,
            thumbnail_folder: None,
        })
    }
}

pub fn guards(force: bool) -> Guards {
    if force { Guards::Force } else { Guards::Refuse }
}

/// What every command that cuts or draws tiles needs to know of this machine.
#[derive(Clone, clap::Args)]
pub struct Machine {
    /// A folder of datum grids for PROJ. Export and serve with those that you load with
    #[arg(long, env = "TERRA_GRIDS", value_name = "DIR")]
    grids: Option<PathBuf>,
    /// The folder of gdalinfo and gdal_translate, which read the formats that Terra does not [default: found on PATH]
    #[arg(long, env = "TERRA_GDAL", value_name = "DIR")]
    gdal: Option<PathBuf>,
}

impl Machine {
    pub fn loader(&self) -> Result<Loader> {
        self.loader_with(Config::default())
    }

    /// One that keeps to any `--only-project`.
    pub fn loader_for(&self, context: &Context) -> Result<Loader> {
        self.loader_with(Config { only_projects: context.only_project.clone(), ..Config::default() })
    }

    fn loader_with(&self, config: Config) -> Result<Loader> {
        let mut config = Config { datum_grids: self.grids.clone(), gdal_folders: self.gdal_folders(), ..config };
        if let Some(threads) = number_in::<NonZeroUsize>("RAYON_NUM_THREADS") {
            config.threads = threads;
        }
        if let Some(seconds) = number_in("TERRA_CHECKPOINT_SECONDS") {
            config.checkpoint_interval = Duration::from_secs(seconds);
        }
        if let Some(folder) = std::env::var_os("TMPDIR") {
            config.scratch_folder = folder.into();
        }
        config.remote_access = remote_access()?;
        let loader = Loader::new(&config);
        if self.grids.is_some() { loader.context("--grids") } else { Ok(loader?) }
    }

    /// Has a child process use the same.
    pub fn pass_to(&self, child: &mut Command) {
        child.envs(self.grids.as_ref().map(|folder| ("TERRA_GRIDS", folder)));
        child.envs(self.gdal.as_ref().map(|folder| ("TERRA_GDAL", folder)));
    }

    /// PATH's relative folders are left out, since a delivery's own folder is often the working one.
    fn gdal_folders(&self) -> Vec<PathBuf> {
        if let Some(folder) = &self.gdal {
            return vec![folder.clone()];
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
    }
}

/// `TERRA_LINKS` names a file of signed links, one on each line.
fn remote_access() -> Result<RemoteAccess> {
    let as_text = |(name, value): (OsString, OsString)| Some((name.into_string().ok()?, value.into_string().ok()?));
    let mut access = RemoteAccess { variables: std::env::vars_os().filter_map(as_text).collect(), links: Vec::new() };
    if let Some(file) = std::env::var_os("TERRA_LINKS") {
        let links = std::fs::read_to_string(file).context("cannot read the file that TERRA_LINKS names")?;
        access.links = links.split_whitespace().map(str::to_owned).collect();
    }
    Ok(access)
}

fn number_in<T: std::str::FromStr>(variable: &str) -> Option<T> {
    std::env::var(variable).ok()?.parse().ok()
}
