//! Reads a STAC item, collection, catalog or search into the files to load, each with its date, credit and fields.
//!
//! | Module | Does |
//! |---|---|
//! | `place` | Says where a link leads, and fetches the document there |
//! | `document` | The parts of STAC's JSON that are read |
//! | `walk` | Follows children and pages, within limits |
//! | `assets` | Chooses an item's pictures |
//! | `item` | Gives an item's date, credit, coordinate system and fields |
//! | `confined` | Uses the items that lie in a delivery, for its own files alone |

mod assets;
mod confined;
mod document;
mod item;
mod place;
mod walk;

use std::sync::Arc;

use terra_network::Extras;
use terra_reader::{Scratch, extension_of};

pub use self::confined::use_catalogs_among;
pub use self::place::Place;
use self::walk::{Reach, Walk};
use super::file_types::is_known_by_name;
use super::remote::SidecarSearch;
use crate::report::{CatalogFault, Rejected, Rejection};
use crate::scene::Supplied;

const EXTENSIONS: [&str; 2] = ["json", "geojson"];

#[derive(Default)]
pub struct Contents {
    pub files: Vec<CatalogFile>,
    /// The documents and items that give no file.
    pub rejects: Vec<Rejected>,
}

pub struct CatalogFile {
    pub place: Place,
    pub supplied: Arc<Supplied>,
    pub sidecars: SidecarSearch,
}

/// Goes by the name alone. An API's addresses have no extension.
pub fn may_be_at(place: &Place) -> bool {
    let path = place.path();
    let is_on_web = matches!(place, Place::Remote(link) if !link.is_in_bucket());
    EXTENSIONS.contains(&extension_of(&path).as_str()) || is_on_web && !is_known_by_name(&path)
}

/// `None` if there is some other kind of file there. Call this on the remotes' waiting threads.
pub fn read(place: &Place, scratch: &Scratch) -> Result<Option<Contents>, Rejection> {
    let fetched = match place.fetch(&Extras::default(), scratch) {
        // A local file is then judged as any other is.
        Err(Rejection::Read(_)) if matches!(place, Place::Local(_)) => return Ok(None),
        fetched => fetched?,
    };
    match fetched {
        Some(root) if root.is_stac() => Walk::from_root(root, Reach::Anywhere, scratch).map(Some),
        Some(_) if matches!(place, Place::Remote(_)) => Err(CatalogFault::NotStac.into()),
        _ => Ok(None),
    }
}
