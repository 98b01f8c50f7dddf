//! What the scenes of one theme or vintage must share: a kind, a stretch, and a sane spread of scales.

use std::collections::BTreeMap;

use terra_grid::{Kind, Layer, Scale, ThemeName};
use terra_warehouse::{SceneQuery, Snapshot};

use super::addition::{Addition, Candidate};
use crate::inspect::RescaleChoice;
use crate::report::{Error, Rejected, Rejection};
use crate::scene::{Basis, Description, LoadedScene, Rescale, Stretch, Subject};

/// A kilometre against a centimetre is 16 or 17 scales, and far more often a wrong unit than one mosaic.
const MAX_SCALE_SPREAD: u8 = 15;

/// Rejects the candidates that do not fit their layers, and completes the recipes of the rest, in order of path.
pub fn fit_in(
    candidates: Vec<Candidate>,
    base: Option<&Snapshot>,
    rejects: &mut Vec<Rejected>,
) -> Result<Vec<Addition>, Error> {
    let kinds = theme_kinds(&candidates, base);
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

    let mut additions = Vec::new();
    for (layer, mut candidates) in layers {
        let scales = ScaleRange::of(&layer, &candidates, base);
        candidates.retain(|candidate| match scales.check(&candidate.inspection.description) {
            Ok(()) => true,
            Err(rejected) => {
                rejects.push(*rejected);
                false
            }
        });
        additions.extend(give_stretches(&layer, candidates, base, rejects)?);
    }
    additions.sort_by(|a, b| a.revision.path().cmp(b.revision.path()));
    Ok(additions)
}

/// A stored theme has its kind. A new one takes that of most of its scenes, and in a tie photo, then topo.
fn theme_kinds(candidates: &[Candidate], base: Option<&Snapshot>) -> BTreeMap<ThemeName, Kind> {
    let mut counts: BTreeMap<&ThemeName, BTreeMap<Kind, usize>> = BTreeMap::new();
    for Candidate { inspection, .. } in candidates {
        let scene = &inspection.description;
        *counts.entry(&scene.layer.theme).or_default().entry(scene.kind).or_default() += 1;
    }
    let mut kinds = BTreeMap::new();
    for (theme, counts) in counts {
        let stored = base.and_then(|base| base.theme(theme)).map(|summary| summary.theme.kind);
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

/// The stretch for the scenes of a layer that need one.
struct LayerStretch {
    stretch: Stretch,
    /// For people.
    origin: String,
}

impl LayerStretch {
    /// The one that the layer has, or else one that is fitted to all its new scenes together.
    fn of(layer: &Layer, candidates: &[Candidate], base: Option<&Snapshot>) -> Result<Self, Error> {
        if let Some(base) = base
            && let Some(stretch) = recorded_stretch(layer, base)?
        {
            return Ok(Self { stretch, origin: format!("as recorded for {layer}") });
        }
        let mut values = Vec::new();
        for candidate in candidates {
            if let RescaleChoice::NeedsStretch { quantiles } = &candidate.inspection.recipe.rescale {
                values.extend(quantiles);
            }
        }
        Ok(Self { stretch: Stretch::fit(values), origin: format!("chosen for all of {layer}") })
    }
}

fn give_stretches(
    layer: &Layer,
    candidates: Vec<Candidate>,
    base: Option<&Snapshot>,
    rejects: &mut Vec<Rejected>,
) -> Result<Vec<Addition>, Error> {
    let is_decided = |candidate: &Candidate| matches!(candidate.inspection.recipe.rescale, RescaleChoice::Decided(_));
    // Finding a layer's stretch may take a look at every one of its scenes.
    let look_in = if candidates.iter().all(is_decided) { None } else { base };
    let LayerStretch { stretch: layer_stretch, origin } = LayerStretch::of(layer, &candidates, look_in)?;

    let mut additions = Vec::with_capacity(candidates.len());
    for mut candidate in candidates {
        let median = match &candidate.inspection.recipe.rescale {
            &RescaleChoice::Decided(rescale) => {
                additions.push(candidate.with_rescale(rescale));
                continue;
            }
            RescaleChoice::NeedsStretch { quantiles } => quantiles.get(quantiles.len() / 2).copied(),
        };
        let own_stretch = candidate.replaces.as_ref().and_then(|old| old.recipe.rescale.stretch());
        let stretch = own_stretch.unwrap_or(layer_stretch);
        let description = &mut candidate.inspection.description;
        if let Some(median) = median
            && !stretch.suits(median)
        {
            let cause = Rejection::OutsideStretch { median, layer: layer.clone(), range: stretch.to_string() };
            rejects.push(Rejected::new(description.path(), cause));
            continue;
        }
        description.findings.set(Subject::Stretch, Basis::Guessed, format!("{stretch}, {origin}"));
        additions.push(candidate.with_rescale(Rescale::Stretched(stretch)));
    }
    Ok(additions)
}

/// Whether each stretch that was fitted for a new scene is also the one that its layer has, if the layer has one.
pub fn stretches_agree(additions: &[Addition], base: &Snapshot) -> Result<bool, Error> {
    let mut fitted = BTreeMap::new();
    for Addition { revision, .. } in additions.iter().filter(|addition| addition.replaces.is_none()) {
        if let Some(stretch) = revision.recipe.rescale.stretch().filter(Stretch::is_fitted) {
            fitted.insert(&revision.description.layer, stretch);
        }
    }
    for (layer, stretch) in fitted {
        if recorded_stretch(layer, base)?.is_some_and(|recorded| recorded != stretch) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The stretch lives in the recipes of the scenes that use it, so it goes when the last of them does.
fn recorded_stretch(layer: &Layer, base: &Snapshot) -> Result<Option<Stretch>, Error> {
    let query = SceneQuery::in_layer(layer, None);
    for scene in base.scan(query) {
        if let Some(stretch) = LoadedScene::read(base, scene?)?.recipe.rescale.stretch() {
            return Ok(Some(stretch));
        }
    }
    Ok(None)
}
