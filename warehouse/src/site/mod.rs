//! What the operator says of the whole site: its name, logo, first view, units and home coordinate system.
//!
//! It is kept in two attachments, so it is mirrored, synced and undone. Being outside the catalog, a change to it
//! leaves an interrupted load able to resume.

pub mod about;
pub mod first_view;
pub mod logo;
pub mod update;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use terra_grid::Crs;

use self::about::About;
use self::first_view::FirstView;
use self::logo::LogoFile;
use crate::format::from_json;
use crate::{Error, Result, Snapshot, Title};

const SITE_ATTACHMENT: &str = "site";
const LOGO_ATTACHMENT: &str = "logo";

/// The title of a site that has not been given one.
const DEFAULT_TITLE: &str = "Terra";

/// Whatever is `None` has not been set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    pub title: Option<Title>,
    pub about: Option<About>,
    pub logo: Option<LogoFile>,
    pub view: FirstView,
    pub units: Option<Units>,
    /// The home system's definition. It is kept as text, so that the rest can be read whatever PROJ makes of it.
    crs: Option<String>,
}

/// Those in which the map gives lengths, heights and areas, until a visitor chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Units {
    Metric,
    Us,
}

impl Site {
    pub(crate) fn read(snapshot: &Snapshot) -> Result<Self> {
        match snapshot.attachment_bytes(SITE_ATTACHMENT)? {
            Some(json) => from_json("the site's settings", json),
            None => Ok(Self::default()),
        }
    }

    pub fn title_or_default(&self) -> String {
        self.title.as_ref().map_or_else(|| DEFAULT_TITLE.to_owned(), Title::to_string)
    }

    pub fn home_crs(&self) -> Result<Option<Crs>> {
        let parsed = self.crs.as_deref().map(Crs::parse).transpose();
        parsed.map_err(|cause| Error::malformed("the site's home system", cause))
    }
}

impl Snapshot {
    /// The file that [`Site::logo`] describes.
    pub fn logo(&self) -> Result<Option<Bytes>> {
        self.attachment_bytes(LOGO_ATTACHMENT)
    }
}
