//! Gives the console the loader's means of placing a scan.

use terra_loader::{Error, MarkedPoint, Model, PointResidual, Rejection, SCAN_TILE_PIXELS, Scans};
use terra_tileserver::scans::{
    ControlPoint, Lattice, MarkedPoints, Residual, ScanError, ScanPlacement, ScanPlacer, Trial,
};
use terra_warehouse::{Scene, Snapshot};

pub struct Placer(pub Scans);

impl ScanPlacer for Placer {
    fn placement(&self, snapshot: &Snapshot, scene: &Scene) -> Result<ScanPlacement, ScanError> {
        let placement = self.0.placement(snapshot, scene).map_err(scan_error)?;
        let points = placement.points.iter().map(|point| ControlPoint { pixel: point.pixel, ground: point.lon_lat });
        Ok(ScanPlacement {
            marked: MarkedPoints { points: points.collect(), model: placement.model.map(|model| model.to_string()) },
            lattice: Lattice(placement.lattice.0),
            tile_pixels: SCAN_TILE_PIXELS,
        })
    }

    fn tile(
        &self,
        snapshot: &Snapshot,
        scene: &Scene,
        halvings: u32,
        column_and_row: [u32; 2],
    ) -> Result<Option<Vec<u8>>, ScanError> {
        self.0.tile(snapshot, scene, halvings, column_and_row).map_err(scan_error)
    }

    fn try_points(&self, snapshot: &Snapshot, scene: &Scene, marked: &MarkedPoints) -> Result<Trial, ScanError> {
        let model = match marked.model.as_deref().map(str::parse::<Model>).transpose() {
            Ok(model) => model,
            Err(cause) => return Ok(Trial::Refused { cause: cause.to_string() }),
        };
        let points: Vec<_> =
            marked.points.iter().map(|point| MarkedPoint { pixel: point.pixel, lon_lat: point.ground }).collect();
        Ok(match self.0.try_points(snapshot, scene, &points, model).map_err(scan_error)? {
            Ok(trial) => Trial::Fitted {
                points_file: trial.points_file,
                description: trial.description,
                residuals: trial.residuals.iter().map(residual).collect(),
                resolution_m: trial.resolution_m,
                lattice: Lattice(trial.lattice.0),
            },
            Err(cause) => Trial::Refused { cause: cause.public_cause() },
        })
    }

    fn close_sources(&self) {
        self.0.close_sources();
    }
}

fn residual(point: &PointResidual) -> Residual {
    Residual { pixels: point.pixels, outlier: point.is_outlier, left_out: point.is_left_out }
}

fn scan_error(error: Error) -> ScanError {
    match error {
        Error::File { cause: Rejection::SourceGone, .. } => ScanError::NoFile,
        other => ScanError::Unreadable(other.into()),
    }
}
