//! Write-once files are named by their hash, so any copy from anywhere can be checked against its name.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The 128-bit XXH3 hash of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub u128);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let digest = u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32);
        digest.map(Self).ok_or_else(|| Error::Invalid { text: text.to_owned(), expected: "a hash of 32 hex digits" })
    }
}

terra_grid::serde_as_text!(Digest);

/// What a file is for. In this order, a file names only files of its own or an earlier role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Segment,
    Attachment,
    Catalog,
    /// The catalog entries that one commit wrote.
    Edits,
    /// A part of a checkpoint.
    Progress,
    Checkpoint,
    Commit,
}

impl Role {
    const ALL: [Self; 7] =
        [Self::Segment, Self::Attachment, Self::Catalog, Self::Edits, Self::Progress, Self::Checkpoint, Self::Commit];

    pub fn folder(self) -> &'static str {
        match self {
            Self::Segment => "segments",
            Self::Attachment => "attachments",
            Self::Catalog => "catalog",
            Self::Edits => "edits",
            Self::Progress => "progress",
            Self::Checkpoint => "checkpoints",
            Self::Commit => "commits",
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Segment | Self::Catalog => ".sqlite",
            Self::Edits | Self::Checkpoint | Self::Commit => ".json",
            Self::Attachment | Self::Progress => "",
        }
    }

    pub fn file(self, digest: Digest) -> FileId {
        FileId { role: self, digest }
    }

    pub fn file_of(self, bytes: &[u8]) -> FileId {
        self.file(Digest::of(bytes))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    pub role: Role,
    pub digest: Digest,
}

impl FileId {
    /// Segments are spread over sixteen folders by their first digit.
    pub fn folder(self) -> String {
        match self.role {
            Role::Segment => format!("{}/{:x}", self.role.folder(), self.digest.0 >> 124),
            role => role.folder().to_owned(),
        }
    }

    /// The path within a mirror.
    pub fn name(self) -> String {
        format!("{}/{}{}", self.folder(), self.digest, self.role.extension())
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let (top, last) = (name.split('/').next()?, name.rsplit('/').next()?);
        let role = Role::ALL.into_iter().find(|role| role.folder() == top)?;
        Some(role.file(last.get(..32)?.parse().ok()?)).filter(|file| file.name() == name)
    }
}

/// Every folder of a mirror that holds write-once files.
pub fn folders() -> impl Iterator<Item = String> {
    let segments = (0..16).map(|digit| Role::Segment.file(Digest(digit << 124)).folder());
    segments.chain(Role::ALL.into_iter().filter(|&role| role != Role::Segment).map(|role| role.folder().to_owned()))
}
