//! Where a catalog's documents and files are. A link in a remote document never leads to this machine's files.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use terra_network::{Extras, Link};
use terra_reader::{Error, Scratch, Source, is_url, resolve_reference};

use super::document::Document;
use crate::find::listing::in_real_folder;
use crate::report::{CatalogFault, Rejection};

/// A page of 10,000 items takes about half of this.
const MAX_DOCUMENT_BYTES: usize = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Local(PathBuf),
    Remote(Link),
}

/// JSON that has not been parsed yet.
pub struct Fetched {
    /// Where its relative links start.
    pub place: Place,
    bytes: Vec<u8>,
}

impl Place {
    /// As a scene would record it, with no secrets.
    pub fn path(&self) -> PathBuf {
        match self {
            Self::Local(path) => in_real_folder(path).unwrap_or_else(|| path.clone()),
            Self::Remote(link) => link.location().into(),
        }
    }

    /// Where an `href` in the document here leads.
    pub fn join(&self, href: &str) -> Result<Self, Error> {
        match self {
            Self::Remote(link) => Ok(Self::Remote(link.join(href)?)),
            // The link refuses any other scheme.
            Self::Local(_) if is_url(href.as_ref()) || href.contains("://") && !href.starts_with("file:") => {
                Ok(Self::Remote(Link::parse(href)?))
            }
            Self::Local(path) => Ok(Self::Local(Self::Local(local_path(href, path)).path())),
        }
    }

    /// `None` if it is not JSON.
    pub fn fetch(&self, extras: &Extras, scratch: &Scratch) -> Result<Option<Fetched>, Rejection> {
        match self {
            Self::Remote(link) => {
                let document =
                    scratch.remotes().client().json(link, extras, MAX_DOCUMENT_BYTES).map_err(Error::from)?;
                Ok(document.map(|document| Fetched { place: Self::Remote(document.link), bytes: document.bytes }))
            }
            Self::Local(path) => {
                let file = Source::File(path.clone()).open(scratch)?;
                if file.size() > MAX_DOCUMENT_BYTES as u64 {
                    let limit_mb = MAX_DOCUMENT_BYTES >> 20;
                    return Err(Error::PastLimit(format!("a catalog's document may hold {limit_mb} MiB")).into());
                }
                Ok(Some(Fetched { place: Self::Local(self.path()), bytes: file.read_at(0, file.size())? }))
            }
        }
    }
}

/// The standard has links escaped, and most programs write a local one as a plain path.
fn local_path(href: &str, document: &Path) -> PathBuf {
    let href = href.strip_prefix("file://").unwrap_or(href);
    let folder = document.parent().unwrap_or(document);
    let as_written = resolve_reference(href, folder);
    if as_written.exists() {
        as_written
    } else {
        resolve_reference(&percent_decode_str(href).decode_utf8_lossy(), folder)
    }
}

impl Fetched {
    pub fn into_place(self) -> Place {
        self.place
    }

    /// A page of a search need not give a version, and may have no item that does.
    pub fn is_stac(&self) -> bool {
        let has = |word: &str| memchr::memmem::find(&self.bytes, word.as_bytes()).is_some();
        has("\"stac_version\"") || matches!(self.place, Place::Remote(_)) && has("\"FeatureCollection\"")
    }

    pub fn parse(&self) -> Result<Document, CatalogFault> {
        let json = self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes);
        serde_json::from_slice(json).map_err(|cause| CatalogFault::malformed(&cause))
    }
}
