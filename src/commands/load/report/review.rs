//! What the JSON of a load's dry run has besides, so that it can be reviewed on a map and answered in a form.

use std::path::Path;

use serde::Serialize;
use terra_grid::{Bounds, Kind};
use terra_loader::{Basis, Rejected, SceneReport, Subject, Summary};

use super::decisions;
use crate::commands::advice::question::{self, Question};

/// A footprint is rounded to so many parts of a degree, which are about a centimetre.
const STEPS_PER_DEGREE: f64 = 1e7;

#[derive(Serialize)]
pub struct SceneReview<'a> {
    kind: Kind,
    private: bool,
    resolution_m: f64,
    bounds: Bounds,
    footprint: MultiPolygon,
    findings: Vec<FindingJson<'a>>,
    thumbnail: Option<&'a str>,
}

/// As in GeoJSON.
#[derive(Serialize)]
#[serde(tag = "type")]
struct MultiPolygon {
    coordinates: Vec<Vec<Vec<[f64; 2]>>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    subject: Subject,
    basis: Basis,
    answer: &'a str,
    reason: &'a str,
}

#[derive(Serialize)]
pub struct RejectReview<'a> {
    question: Option<Question>,
    #[serde(flatten)]
    picture: UnplacedReview<'a>,
}

/// Only a picture that has no position has these.
#[derive(Serialize)]
pub struct UnplacedReview<'a> {
    size: Option<[u32; 2]>,
    thumbnail: Option<&'a str>,
}

impl<'a> SceneReview<'a> {
    pub fn of(scene: &'a SceneReport, summary: &'a Summary) -> Self {
        let mut coordinates = scene.footprint();
        for degrees in coordinates.iter_mut().flatten().flatten().flatten() {
            *degrees = (*degrees * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE;
        }
        let findings = decisions::of(scene).map(|finding| FindingJson {
            subject: finding.subject,
            basis: finding.basis,
            answer: &finding.answer,
            reason: &finding.reason,
        });
        Self {
            kind: scene.kind(),
            private: summary.private_themes.contains(&scene.layer().theme),
            resolution_m: scene.resolution_m(),
            bounds: scene.bounds(),
            footprint: MultiPolygon { coordinates },
            findings: findings.collect(),
            thumbnail: summary.thumbnails.of_scene(scene),
        }
    }
}

impl<'a> RejectReview<'a> {
    pub fn of(rejected: &Rejected, summary: &'a Summary) -> Self {
        Self { question: question::of(&rejected.cause), picture: UnplacedReview::of(&rejected.path, summary) }
    }
}

impl<'a> UnplacedReview<'a> {
    pub fn of(path: &Path, summary: &'a Summary) -> Self {
        let picture = summary.thumbnails.unplaced(path);
        let thumbnail = picture.and_then(|picture| picture.thumbnail.as_deref());
        Self { size: picture.map(|picture| picture.size), thumbnail }
    }
}
