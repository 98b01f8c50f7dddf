//! What the console is told of a delivery.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::delivery::Delivery;
use crate::intake::Id;

/// Files that were uploaded together, and wait to be loaded.
#[derive(Serialize, ToSchema)]
pub struct DeliverySummary {
    #[schema(value_type = String)]
    pub id: Id,
    /// Its first folder or file.
    name: String,
    by: String,
    #[schema(value_type = String)]
    pub created: Timestamp,
    /// When it will be cleared, if nothing more is done with it. Null while it is in use or has rejected files.
    #[schema(value_type = Option<String>, required)]
    expires: Option<Timestamp>,
    file_count: usize,
    bytes: u64,
    received_bytes: u64,
    rejected_count: usize,
    /// Whether a change that reads it is queued or running.
    in_use: bool,
    /// Its latest job, which may be a dry run.
    #[schema(value_type = Option<String>, required)]
    job: Option<Id>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Delivery)]
pub struct DeliveryListing {
    #[serde(flatten)]
    summary: DeliverySummary,
    files: Vec<DeliveredFile>,
}

#[derive(Serialize, ToSchema)]
struct DeliveredFile {
    /// That of its upload.
    #[schema(value_type = String)]
    id: Id,
    path: String,
    bytes: u64,
    received_bytes: u64,
    /// By the last load.
    rejected: bool,
}

impl Delivery {
    pub fn name(&self) -> String {
        self.uploads().next().map(|(_, upload)| upload.path.top_name().to_owned()).unwrap_or_default()
    }

    /// `None` for as long as it is kept whatever its age.
    pub fn expiry(&self, keep: Duration) -> Option<Timestamp> {
        if self.used_by.is_some() || self.rejected_count() > 0 {
            return None;
        }
        self.record.touched.checked_add(keep).ok()
    }

    pub fn summary(&self, keep: Duration) -> DeliverySummary {
        DeliverySummary {
            id: self.id,
            name: self.name(),
            by: self.record.owner.name.clone(),
            created: self.record.created,
            expires: self.expiry(keep),
            file_count: self.file_count(),
            bytes: self.bytes(),
            received_bytes: self.received_bytes(),
            rejected_count: self.rejected_count(),
            in_use: self.used_by.is_some(),
            job: self.record.latest_job,
        }
    }

    pub fn listing(&self, keep: Duration) -> DeliveryListing {
        let files = self.uploads().map(|(id, upload)| DeliveredFile {
            id,
            path: upload.path.to_string(),
            bytes: upload.bytes,
            received_bytes: upload.received_bytes,
            rejected: self.record.rejected.contains(&id),
        });
        DeliveryListing { summary: self.summary(keep), files: files.collect() }
    }
}
