//! The pixels and control points of an admin's own scenes. Those of any other answer as if it did not exist.

use bytes::Bytes;
use terra_warehouse::{Scene, Snapshot};

use super::Admin;
use crate::access::RequestContext;
use crate::config::scans::{MarkedPoints, ScanError, ScanPlacement, ScanPlacer, Trial};
use crate::reply::{ApiError, Result};
use crate::runtime::Lane;

const NO_FILE: &str = "this scene's file has moved or changed, and no original is kept; upload it again to place it";

impl Admin {
    pub async fn scan_placement(&self, id: String) -> Result<ScanPlacement> {
        self.with_scan(Lane::Catalog, id, |placer, snapshot, scene| placer.placement(snapshot, scene)).await
    }

    /// As WebP. The first tile of a scan may read all of its file.
    pub async fn scan_tile(&self, id: String, halvings: u32, column_and_row: [u32; 2]) -> Result<Bytes> {
        let draw = move |placer: &dyn ScanPlacer, snapshot: &Snapshot, scene: &Scene| {
            placer.tile(snapshot, scene, halvings, column_and_row)
        };
        let encoded = self.with_scan(Lane::Medium, id, draw).await?.ok_or(ApiError::NotFound("tile"))?;
        Ok(encoded.into())
    }

    pub async fn try_points(&self, id: String, marked: MarkedPoints) -> Result<Trial> {
        self.with_scan(Lane::Medium, id, move |placer, snapshot, scene| placer.try_points(snapshot, scene, &marked))
            .await
    }

    async fn with_scan<T: Send + 'static>(
        &self,
        lane: Lane,
        id: String,
        work: impl FnOnce(&dyn ScanPlacer, &Snapshot, &Scene) -> Result<T, ScanError> + Send + 'static,
    ) -> Result<T> {
        let admin = self.clone();
        let run = move |context: &RequestContext| {
            let scene = admin.own_scene(&id)?;
            work(&*admin.console().scans, &context.commit().snapshot, &scene).map_err(|error| match error {
                ScanError::NoFile => ApiError::Conflict(NO_FILE.to_owned()),
                ScanError::Unreadable(cause) => ApiError::storage(cause),
            })
        };
        self.context().run(lane, run).await
    }
}
