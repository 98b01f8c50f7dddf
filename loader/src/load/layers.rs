//! What the scenes of one theme or vintage must share: a kind, a unit, a stretch, and a sane spread of scales.

use std::collections::{BTreeMap, HashSet};

use terra_grid::{Kind, Layer, Scale, ThemeName};
use terra_warehouse::{SceneId, Snapshot};

use super::addition::{Addition, Candidate};
use super::{lost_units, measures, stretches};
use crate::report::{Error, Rejected, Rejection};
use crate::scene::{Bands, Description};

/// A kilometre against a centimetre is 16 or 17 scales, and far more often a wrong unit than one mosaic.
const MAX_SCALE_SPREAD: u8 = 15;

/// What is stored, and is to be decided again as if it were not.
#[derive(Default)]
pub struct Afresh {
    /// The stretches of these scenes.
    pub stretches: HashSet<SceneId>,
    /// The kinds of these themes.
    pub kinds: HashSet<ThemeName>,
}

impl Afresh {
    /// Infrared is far brighter than any visible band, so a scene that gains or loses it needs another stretch.
    pub fn for_load(candidates: &[Candidate]) -> Self {
        let is_infrared = |scene: &Description| scene.settings.bands == Some(Bands::Infrared);
        let changes_colours = |candidate: &Candidate| {
            let old = candidate.replaces.as_ref()?;
            (is_infrared(&old.description) != is_infrared(&candidate.inspection.description)).then_some(old.id)
        };
        Self { stretches: candidates.iter().filter_map(changes_colours).collect(), kinds: HashSet::new() }
    }
}

/// Rejects the candidates that do not fit their layers, and completes the recipes of the rest, in order of path.
pub fn fit_in(
    mut candidates: Vec<Candidate>,
    afresh: &Afresh,
    base: Option<&Snapshot>,
    rejects: &mut Vec<Rejected>,
) -> Result<Vec<Addition>, Error> {
    measures::reject(&mut candidates, base, rejects);
    let kinds = theme_kinds(&candidates, afresh, base);
    let mut layers: BTreeMap<Layer, Vec<Candidate>> = BTreeMap::new();
    for candidate in candidates {
        let scene = &candidate.inspection.description;
        let held = kinds[&scene.layer.theme];
        if scene.kind == held {
            layers.entry(scene.layer.clone()).or_default().push(candidate);
        } else {
            let cause = Rejection::OtherKind { found: scene.kind, theme: scene.layer.theme.clone(), held };
            rejects.push(Rejected::new(scene.path(), cause));
        }
    }

    for (layer, candidates) in &mut layers {
        lost_units::reject(layer, candidates, base, rejects)?;
        let scales = ScaleRange::of(layer, candidates, base);
        candidates.retain(|candidate| match scales.check(&candidate.inspection.description) {
            Ok(()) => true,
            Err(rejected) => {
                rejects.push(*rejected);
                false
            }
        });
    }
    let mut additions = stretches::give(layers, &afresh.stretches, base, rejects)?;
    additions.sort_by(|a, b| a.revision.path().cmp(b.revision.path()));
    Ok(additions)
}

/// A stored theme has its kind. A new one takes that of most of its scenes, and in a tie photo, then topo.
fn theme_kinds(candidates: &[Candidate], afresh: &Afresh, base: Option<&Snapshot>) -> BTreeMap<ThemeName, Kind> {
    let mut counts: BTreeMap<&ThemeName, BTreeMap<Kind, usize>> = BTreeMap::new();
    for Candidate { inspection, .. } in candidates {
        let scene = &inspection.description;
        *counts.entry(&scene.layer.theme).or_default().entry(scene.kind).or_default() += 1;
    }
    let mut kinds = BTreeMap::new();
    for (theme, counts) in counts {
        let summary = base.and_then(|base| base.theme(theme)).filter(|_| !afresh.kinds.contains(theme));
        let stored = summary.map(|summary| summary.theme.kind);
        let commonest = counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(kind, _)| kind);
        kinds.extend(stored.or(commonest).map(|kind| (theme.clone(), kind)));
    }
    kinds
}

/// The native scales that a layer has.
struct ScaleRange {
    finest: Scale,
    coarsest: Scale,
}

impl ScaleRange {
    /// A new layer goes by its finest new scene.
    fn of(layer: &Layer, candidates: &[Candidate], base: Option<&Snapshot>) -> Self {
        let zones = base.into_iter().flat_map(|base| base.zones(layer));
        let stored = zones.flat_map(|zone| zone.native_scales.iter().copied());
        let new = candidates.iter().map(|candidate| candidate.inspection.description.scale);
        let finest_new = new.min().unwrap_or(Scale::FINEST);
        Self { finest: stored.clone().min().unwrap_or(finest_new), coarsest: stored.max().unwrap_or(finest_new) }
    }

    fn check(&self, scene: &Description) -> Result<(), Box<Rejected>> {
        let others = if scene.scale.get() > self.finest.get() + MAX_SCALE_SPREAD {
            self.finest
        } else if scene.scale.get() + MAX_SCALE_SPREAD < self.coarsest.get() {
            self.coarsest
        } else {
            return Ok(());
        };
        let cause = Rejection::OtherScale {
            resolution_m: scene.resolution_m,
            others_m: others.metres_per_pixel(),
            layer: scene.layer.clone(),
        };
        Err(Box::new(Rejected::new(scene.path(), cause)))
    }
}
