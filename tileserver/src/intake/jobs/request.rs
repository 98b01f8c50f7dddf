//! The changes that the console can ask for. Values are text, spelt as they are after a command's flags. None is a path
//! on the server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum JobRequest {
    Load(Box<LoadJob>),
    Edit(Box<EditJob>),
    Withdraw(WithdrawJob),
    Align(AlignJob),
    Balance(BalanceJob),
    Theme(ThemeJob),
    OverlayImport(Box<OverlayImportJob>),
    OverlayAccess(OverlayAccessJob),
    OverlayRemove(OverlayRemoveJob),
    PlacesImport(PlacesImportJob),
    Site(SiteJob),
    Undo(ReversalJob),
    Redo(ReversalJob),
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LoadJob {
    pub delivery: String,
    pub project: Option<String>,
    /// By default a new project or theme is private, and one that exists stays as it is.
    pub private: Option<bool>,
    /// For every file.
    #[serde(default)]
    pub settings: JobSettings,
    /// These rank above `settings`, and above the delivery's own tables.
    #[serde(default)]
    pub answers: Vec<FileAnswer>,
    /// A layer to match the scenes against.
    pub align: Option<String>,
    pub shift: Option<String>,
    #[serde(default)]
    pub force: bool,
    #[serde(default)]
    pub dry_run: bool,
}

/// What a person says about scenes.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JobSettings {
    pub theme: Option<String>,
    pub date: Option<String>,
    /// A code, or well-known text.
    pub crs: Option<String>,
    /// In an edit, an empty one drops the credit.
    pub credit: Option<String>,
    pub kind: Option<String>,
    pub bands: Option<String>,
    pub index: Option<String>,
    pub alpha: Option<String>,
    pub nodata: Option<String>,
    pub stretch: Option<String>,
    pub z_units: Option<String>,
    pub unit: Option<String>,
    pub collar: Option<String>,
    pub model: Option<String>,
    /// The text of a file of control points.
    pub points: Option<String>,
    /// The text of a GeoJSON file.
    pub cutline: Option<String>,
    /// The text of a site calibration's CSV file.
    pub calibration: Option<String>,
    /// An empty value drops its field.
    #[serde(default)]
    pub fields: BTreeMap<String, String>,
}

/// What a person says about one file, folder or zip of a delivery.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FileAnswer {
    /// Its path in the delivery, as a report gives it.
    pub file: String,
    #[serde(default)]
    pub settings: JobSettings,
    pub rough: Option<RoughAnswer>,
}

/// Roughly where a scan lies, as a table's cells say it.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoughAnswer {
    pub longitude: String,
    pub latitude: String,
    pub heading: Option<String>,
    pub resolution: Option<String>,
    pub scale: Option<String>,
    pub dpi: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EditJob {
    /// Ids, themes and vintages such as `photo@2021`.
    pub scenes: Vec<String>,
    #[serde(default)]
    pub settings: JobSettings,
    pub shift: Option<String>,
    #[serde(default)]
    pub top: bool,
    #[serde(default)]
    pub unset: Vec<String>,
    #[serde(default)]
    pub reset: bool,
    #[serde(default)]
    pub private: bool,
    #[serde(default)]
    pub publish: bool,
    #[serde(default)]
    pub force: bool,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WithdrawJob {
    pub scenes: Vec<String>,
    #[serde(default)]
    pub force: bool,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AlignJob {
    pub scenes: Vec<String>,
    /// The layer to match them against.
    pub to: String,
    #[serde(default)]
    pub force: bool,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BalanceJob {
    pub layer: String,
    /// A layer whose colours to take.
    #[serde(rename = "match")]
    pub reference: Option<String>,
    #[serde(default)]
    pub off: bool,
    #[serde(default)]
    pub force: bool,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ThemeJob {
    pub theme: String,
    pub rename: Option<String>,
    /// An empty one takes it away.
    pub title: Option<String>,
    pub private: Option<bool>,
    /// An empty one takes the theme out of any.
    pub project: Option<String>,
    /// Whether its kept files may be downloaded.
    pub originals: Option<bool>,
    #[serde(default)]
    pub dry_run: bool,
}

/// What is left out stays as at the last import.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OverlayImportJob {
    pub delivery: String,
    /// Its path in the delivery. By default the only file, or the only `.shp`.
    pub file: Option<String>,
    pub name: String,
    pub search: Option<Vec<String>>,
    pub fields: Option<Vec<String>>,
    #[serde(default)]
    pub all_fields: bool,
    pub label: Option<String>,
    pub title: Option<String>,
    pub colour: Option<String>,
    pub credit: Option<String>,
    pub layer: Option<String>,
    pub crs: Option<String>,
    pub private: Option<bool>,
    pub project: Option<String>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OverlayAccessJob {
    pub name: String,
    pub private: Option<bool>,
    pub project: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OverlayRemoveJob {
    pub name: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PlacesImportJob {
    pub delivery: String,
    pub credit: Option<String>,
}

/// What is left out stays as it is, and what is empty is cleared.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteJob {
    pub title: Option<String>,
    pub about: Option<String>,
    /// The id of a delivery of one file.
    pub logo: Option<String>,
    pub units: Option<String>,
    pub crs: Option<String>,
    pub view: Option<String>,
    pub layers: Option<String>,
    pub overlays: Option<String>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReversalJob {
    /// The number of the change to take back or put back. The job fails if that is no longer the next.
    pub change: u64,
}

impl JobRequest {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Load(_) => "load",
            Self::Edit(_) => "edit",
            Self::Withdraw(_) => "withdraw",
            Self::Align(_) => "align",
            Self::Balance(_) => "balance",
            Self::Theme(_) => "theme",
            Self::OverlayImport(_) => "overlay_import",
            Self::OverlayAccess(_) => "overlay_access",
            Self::OverlayRemove(_) => "overlay_remove",
            Self::PlacesImport(_) => "places_import",
            Self::Site(_) => "site",
            Self::Undo(_) => "undo",
            Self::Redo(_) => "redo",
        }
    }

    pub fn is_dry_run(&self) -> bool {
        match self {
            Self::Load(job) => job.dry_run,
            Self::Edit(job) => job.dry_run,
            Self::Withdraw(job) => job.dry_run,
            Self::Align(job) => job.dry_run,
            Self::Balance(job) => job.dry_run,
            Self::Theme(job) => job.dry_run,
            Self::OverlayImport(job) => job.dry_run,
            Self::Site(job) => job.dry_run,
            Self::OverlayAccess(_) | Self::OverlayRemove(_) | Self::PlacesImport(_) | Self::Undo(_) | Self::Redo(_) => {
                false
            }
        }
    }

    /// The one whose files it reads.
    pub(super) fn delivery(&self) -> Option<&str> {
        match self {
            Self::Load(job) => Some(&job.delivery),
            Self::OverlayImport(job) => Some(&job.delivery),
            Self::PlacesImport(job) => Some(&job.delivery),
            Self::Site(job) => given(job.logo.as_deref()),
            _ => None,
        }
    }

    /// What it acts on, for a list of jobs. `None` if that is just its delivery.
    pub(super) fn subject(&self) -> Option<String> {
        let selected = |scenes: &[String]| match scenes {
            [only] => only.clone(),
            several => format!("{} scenes", several.len()),
        };
        match self {
            Self::Load(_) | Self::PlacesImport(_) => None,
            Self::Edit(job) => Some(selected(&job.scenes)),
            Self::Withdraw(job) => Some(selected(&job.scenes)),
            Self::Align(job) => Some(selected(&job.scenes)),
            Self::Balance(job) => Some(job.layer.clone()),
            Self::Theme(job) => Some(job.theme.clone()),
            Self::OverlayImport(job) => Some(job.name.clone()),
            Self::OverlayAccess(job) => Some(job.name.clone()),
            Self::OverlayRemove(job) => Some(job.name.clone()),
            Self::Site(_) => Some("the site".to_owned()),
            Self::Undo(job) | Self::Redo(job) => Some(format!("change {}", job.change)),
        }
    }
}

/// A form sends the fields that were left blank too.
pub fn given(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|text| !text.is_empty())
}
