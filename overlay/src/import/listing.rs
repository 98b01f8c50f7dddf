//! The overlays of a warehouse, for its operator. It opens none of their files.

use serde::Serialize;
use terra_warehouse::{OverlayName, ProjectName, Snapshot};

use super::Error;
use crate::Record;

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: OverlayName,
    pub title: Option<String>,
    pub colour: Option<String>,
    pub credit: Option<String>,
    pub features: u64,
    /// The published ones.
    pub fields: Vec<String>,
    pub search: Vec<String>,
    pub label: Option<String>,
    /// The name of the file that it came from.
    pub source: String,
    pub private: bool,
    pub project: Option<ProjectName>,
}

/// In order of name, the private ones too.
pub fn list(snapshot: &Snapshot) -> Result<Vec<Listed>, Error> {
    let mut listed = Vec::new();
    for overlay in snapshot.overlays() {
        let Record { settings, source, summary } = Record::read(snapshot, &overlay)?;
        listed.push(Listed {
            name: overlay.name,
            title: settings.title,
            colour: settings.colour,
            credit: settings.credit,
            features: summary.features,
            fields: summary.fields.into_iter().map(|field| field.name).collect(),
            search: settings.search,
            label: settings.label,
            source,
            private: overlay.access.private,
            project: overlay.access.project,
        });
    }
    Ok(listed)
}
