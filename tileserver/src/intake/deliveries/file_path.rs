//! Where an uploaded file lies in its delivery.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;

/// The most that Linux's file systems take.
const MAX_NAME_BYTES: usize = 255;
const MAX_PATH_BYTES: usize = 1024;
const MAX_FOLDERS: usize = 32;

/// Names parted by `/`, which cannot lead out of the delivery. They are kept as they came, since the loader's guesses
/// go by them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FilePath(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPath {
    #[error("expected a file's name")]
    Empty,
    #[error("a path must lie within its delivery, with no .. and no leading slash")]
    LeadsOut,
    #[error("a name may hold no control characters")]
    ControlCharacter,
    #[error(
        "past a limit: a name may hold {MAX_NAME_BYTES} bytes, and a path {MAX_PATH_BYTES} in {MAX_FOLDERS} folders"
    )]
    TooLong,
}

impl FilePath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Its outermost folder, or the file itself.
    pub fn top_name(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }
}

/// Each folder or zip that holds the file at this path, the outermost first.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

impl FromStr for FilePath {
    type Err = BadPath;

    fn from_str(text: &str) -> Result<Self, BadPath> {
        const SEPARATORS: [char; 2] = ['/', '\\'];
        let names: Vec<&str> = text.split(SEPARATORS).filter(|name| !["", "."].contains(name)).collect();
        if text.starts_with(SEPARATORS) || names.contains(&"..") {
            return Err(BadPath::LeadsOut);
        }
        if text.contains(char::is_control) {
            return Err(BadPath::ControlCharacter);
        }
        if names.is_empty() || text.ends_with(SEPARATORS) {
            return Err(BadPath::Empty);
        }
        let has_long_name = names.iter().any(|name| name.len() > MAX_NAME_BYTES);
        if has_long_name || text.len() > MAX_PATH_BYTES || names.len() > MAX_FOLDERS + 1 {
            return Err(BadPath::TooLong);
        }
        Ok(Self(names.join("/")))
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Borrow<str> for FilePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

terra_grid::serde_as_text!(FilePath);

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use super::*;

    #[test]
    fn whatever_is_accepted_is_only_plain_names_and_reads_back() {
        let pieces = ["/", "\\", ".", "..", "a", " ", "-", "\0", "é"];
        let mut random = fastrand::Rng::with_seed(20);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let text: String = (0..random.usize(0..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let Ok(path) = text.parse::<FilePath>() else { continue };
            assert!(Path::new(path.as_str()).components().all(|part| matches!(part, Component::Normal(_))), "{text:?}");
            assert_eq!(path.as_str().parse(), Ok(path.clone()), "{text:?}");
            accepted += 1;
        }
        assert!(accepted > 2000);
    }
}
