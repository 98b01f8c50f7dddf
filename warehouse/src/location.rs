//! Where a warehouse is, as the user names it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::folder::WarehouseFolder;
use crate::storage::bucket::Bucket;
use crate::storage::disk::RealDisk;
use crate::{Error, Result};

/// How the names of the environment variables that concern a bucket start.
const SETTING_PREFIXES: [&str; 4] = ["AWS_", "TERRA_S3_", "XDG_CACHE_HOME", "HOME"];

/// A folder, or `s3://BUCKET/PREFIX`.
#[derive(Clone)]
pub struct Location {
    place: NamedPlace,
    /// Whom the log names for the changes that are made through this.
    pub actor: Option<String>,
    /// The id of the console's job that makes them.
    pub job: Option<String>,
}

#[derive(Clone)]
enum NamedPlace {
    Folder(PathBuf),
    Bucket { url: String, settings: BTreeMap<String, String> },
}

/// A location that is ready to be read and written.
pub(crate) enum Backend {
    Folder(WarehouseFolder),
    Bucket(Arc<Bucket>),
}

impl Location {
    /// A bucket reached with these environment variables, in place of the process's own.
    pub fn bucket(url: &str, variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let Some(bucket_and_prefix) = without_s3_scheme(url) else {
            return Err(Error::invalid(url, "a folder or s3://BUCKET/PREFIX"));
        };
        let mut settings = BTreeMap::new();
        for (name, value) in variables {
            if !value.is_empty() && SETTING_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
                settings.insert(name, value);
            }
        }
        let url = format!("s3://{}", bucket_and_prefix.trim_end_matches('/'));
        Ok(Self { place: NamedPlace::Bucket { url, settings }, actor: None, job: None })
    }

    /// The folder, unless the warehouse is in a bucket.
    pub fn path(&self) -> Option<&Path> {
        match &self.place {
            NamedPlace::Folder(path) => Some(path),
            NamedPlace::Bucket { .. } => None,
        }
    }

    /// How many more bytes every mirror could take, whether or not the warehouse has been made yet.
    /// Mirrors that share a disk share its space. `None` where there is no telling.
    pub fn free_bytes(&self) -> Option<u64> {
        folder_on_disk(self.path()?).ok()?.free_bytes()
    }

    pub(crate) fn backend(&self) -> Result<Backend> {
        match &self.place {
            NamedPlace::Folder(path) => Ok(Backend::Folder(folder_on_disk(path)?)),
            NamedPlace::Bucket { url, settings } => Ok(Backend::Bucket(Arc::new(Bucket::connect(url, settings)?))),
        }
    }
}

/// The `BUCKET/PREFIX` of a valid `s3://` URL.
fn without_s3_scheme(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("://")?;
    let bucket = rest.split('/').next()?;
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    let is_valid = scheme.eq_ignore_ascii_case("s3") && !bucket.is_empty() && bucket.bytes().all(is_allowed);
    is_valid.then_some(rest)
}

fn folder_on_disk(path: &Path) -> Result<WarehouseFolder> {
    let root = std::path::absolute(path).map_err(Error::io(path))?;
    Ok(WarehouseFolder { disk: Arc::new(RealDisk), root })
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self { place: NamedPlace::Folder(path.to_owned()), actor: None, job: None }
    }
}

impl FromStr for Location {
    type Err = Error;

    /// A bucket takes its settings from the process's environment.
    fn from_str(text: &str) -> Result<Self> {
        let looks_like_url = text.contains("://") || text.to_ascii_lowercase().starts_with("s3:");
        if !text.is_empty() && !looks_like_url {
            return Ok(Path::new(text).into());
        }
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self::bucket(text, variables)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            NamedPlace::Folder(path) => path.display().fmt(f),
            NamedPlace::Bucket { url, .. } => url.fmt(f),
        }
    }
}

/// Leaves out the settings, which hold secrets.
impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Location({self})")
    }
}
