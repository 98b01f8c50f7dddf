//! Where a warehouse is, as the user names it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::layout::Folder;
use crate::storage::bucket::Bucket;
use crate::storage::disk::RealDisk;
use crate::{Error, Result};

/// A folder, or `s3://BUCKET/PREFIX`.
#[derive(Clone)]
pub struct Location(Place);

#[derive(Clone)]
enum Place {
    Folder(PathBuf),
    Bucket { url: String, settings: BTreeMap<String, String> },
}

pub(crate) enum Site {
    Folder(Folder),
    Bucket(Arc<Bucket>),
}

impl Location {
    /// A bucket reached with these environment variables, in place of the process's own.
    pub fn bucket(url: &str, variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let is_name = |name: &str| {
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
        };
        let place =
            url.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("s3")).map(|(_, place)| place);
        let place = place.filter(|place| place.split('/').next().is_some_and(is_name));
        let place =
            place.ok_or_else(|| Error::Invalid { text: url.to_owned(), expected: "a folder or s3://BUCKET/PREFIX" })?;
        let is_setting = |(name, value): &(String, String)| {
            !value.is_empty()
                && ["AWS_", "TERRA_S3_", "XDG_CACHE_HOME", "HOME"].iter().any(|start| name.starts_with(start))
        };
        let settings = variables.into_iter().filter(is_setting).collect();
        Ok(Self(Place::Bucket { url: format!("s3://{}", place.trim_end_matches('/')), settings }))
    }

    /// The folder, unless the warehouse is in a bucket.
    pub fn path(&self) -> Option<&Path> {
        if let Place::Folder(path) = &self.0 { Some(path) } else { None }
    }

    /// How many more bytes every mirror could take, whether or not the warehouse has been made yet.
    /// Mirrors that share a disk share its space. `None` where there is no telling.
    pub fn free_bytes(&self) -> Option<u64> {
        folder(self.path()?).ok()?.free_bytes()
    }

    pub(crate) fn site(&self) -> Result<Site> {
        match &self.0 {
            Place::Folder(path) => folder(path).map(Site::Folder),
            Place::Bucket { url, settings } => Ok(Site::Bucket(Arc::new(Bucket::connect(url, settings)?))),
        }
    }
}

fn folder(path: &Path) -> Result<Folder> {
    Ok(Folder { disk: Arc::new(RealDisk), root: std::path::absolute(path).map_err(Error::io(path))? })
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self(Place::Folder(path.to_owned()))
    }
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if !text.is_empty() && !text.contains("://") && !text.to_ascii_lowercase().starts_with("s3:") {
            return Ok(Path::new(text).into());
        }
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self::bucket(text, variables)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Place::Folder(path) => path.display().fmt(f),
            Place::Bucket { url, .. } => url.fmt(f),
        }
    }
}

/// Leaves out the settings, which hold secrets.
impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Location({self})")
    }
}
