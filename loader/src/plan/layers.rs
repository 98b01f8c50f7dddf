//! What the scenes of one theme or vintage must share: a kind, a stretch, and a sane spread of scales.

use std::collections::BTreeMap;

use terra_grid::{Kind, Layer, Scale, ThemeName};
use terra_warehouse::{SceneQuery, Snapshot};

use super::{Plan, Setting};
use crate::recipe::{Record, Tone};
use crate::stretch::Stretch;
use crate::survey::Surveyed;
use crate::{Error, Fault};

/// A kilometre against a centimetre is 16 or 17 steps, and far more often a wrong unit than one mosaic.
const WIDEST_SPREAD: u8 = 15;

/// Gives each scene that needs one its stretch, and rejects the scenes that do not fit their theme.
pub fn settle(scenes: Vec<Surveyed>, setting: &Setting, plan: &mut Plan) -> Result<Vec<Surveyed>, Error> {
    let (mut kept, kinds) = (Vec::new(), kinds(&scenes, setting.base));
    let mut layers: BTreeMap<Layer, Vec<Surveyed>> = BTreeMap::new();
    for scene in scenes {
        let (theme, own) = (&scene.scene.layer.theme, scene.kind);
        match kinds[theme] {
            kind if kind == own => layers.entry(scene.scene.layer.clone()).or_default().push(scene),
            kind => {
                let cause = format!(
                    "it is a {own} scene, and theme {theme} holds {kind}; give it a theme of its own with --theme, or force it with --kind {kind}"
                );
                plan.rejects.push((scene.scene.path, Fault::Clash(cause)));
            }
        }
    }
    for (layer, scenes) in layers {
        let (finest, coarsest) = scales(&layer, &scenes, setting.base);
        let (fitting, outliers): (Vec<_>, Vec<_>) = scenes.into_iter().partition(|scene| {
            scene.scene.scale.get() <= finest.get() + WIDEST_SPREAD
                && scene.scene.scale.get() + WIDEST_SPREAD >= coarsest.get()
        });
        for Surveyed { scene, .. } in outliers {
            let other = if scene.scale > finest { finest } else { coarsest }.metres_per_pixel();
            let cause = format!(
                "its pixels are {:.3} m, beside others of {other:.3} m in {layer}; check its coordinate system, or give it another --theme",
                scene.resolution_m
            );
            plan.rejects.push((scene.path, Fault::Clash(cause)));
        }
        kept.extend(stretch(&layer, fitting, setting.base, plan)?);
    }
    kept.sort_by(|a, b| a.scene.path.cmp(&b.scene.path));
    Ok(kept)
}

/// A new theme takes the kind of most of its scenes.
fn kinds(scenes: &[Surveyed], base: Option<&Snapshot>) -> BTreeMap<ThemeName, Kind> {
    let mut counts: BTreeMap<&ThemeName, [usize; 3]> = BTreeMap::new();
    scenes.iter().for_each(|scene| counts.entry(&scene.scene.layer.theme).or_default()[scene.kind as usize] += 1);
    let kind = |theme, counts: [usize; 3]| {
        let commonest =
            || [Kind::Relief, Kind::Topo, Kind::Photo].into_iter().max_by_key(|kind| counts[*kind as usize]);
        base.and_then(|base| base.theme(theme))
            .map(|stored| stored.theme.kind)
            .or_else(commonest)
            .unwrap_or(Kind::Photo)
    };
    counts.into_iter().map(|(theme, counts)| (theme.clone(), kind(theme, counts))).collect()
}

/// The finest and coarsest scales that the layer has. A new layer goes by its finest new scene.
fn scales(layer: &Layer, scenes: &[Surveyed], base: Option<&Snapshot>) -> (Scale, Scale) {
    let zones = base.into_iter().flat_map(|base| base.zones(layer));
    let stored = zones.flat_map(|zone| zone.native_scales.iter().copied());
    let newest = scenes.iter().map(|scene| scene.scene.scale).min().unwrap_or(Scale::FINEST);
    (stored.clone().min().unwrap_or(newest), stored.max().unwrap_or(newest))
}

fn stretch(
    layer: &Layer,
    mut scenes: Vec<Surveyed>,
    base: Option<&Snapshot>,
    plan: &mut Plan,
) -> Result<Vec<Surveyed>, Error> {
    let needs_one = |scene: &Surveyed| scene.record.recipe.look.tone == Tone::Undecided;
    if !scenes.iter().any(needs_one) {
        return Ok(scenes);
    }
    let (stretch, origin) = match base.map(|base| recorded(layer, base)).transpose()?.flatten() {
        Some(stretch) => (stretch, format!("as recorded for {layer}")),
        None => (
            Stretch::fit(scenes.iter().flat_map(|scene| scene.values.iter().copied()).collect()),
            format!("chosen for all of {layer}"),
        ),
    };
    let range = format!("{:.6} to {:.6}", stretch.low, stretch.high).replace(".000000", "");
    scenes.retain_mut(|scene| {
        if !needs_one(scene) {
            return true;
        }
        if let Some(median) = scene.values.get(scene.values.len() / 2).filter(|median| !stretch.suits(**median)) {
            let cause = format!(
                "its values, around {median}, would be all black or white under the stretch of {layer}, which is {range}; \
                 give it another --theme, or set --stretch"
            );
            plan.rejects.push((scene.scene.path.clone(), Fault::Clash(cause)));
            return false;
        }
        scene.record.recipe.look.tone = Tone::Stretched(stretch);
        scene.reasons.add("stretch", format!("{range}, {origin}"));
        true
    });
    Ok(scenes)
}

/// Whether each stretch that the plan chose is also the one that its layer has, if the layer has one.
pub fn stretches_agree(plan: &Plan, base: Option<&Snapshot>) -> Result<bool, Error> {
    let chosen = plan.added.iter().filter_map(|addition| match addition.surveyed.record.recipe.look.tone {
        Tone::Stretched(stretch) if stretch.gamma.is_some() => Some((&addition.surveyed.scene.layer, stretch)),
        _ => None,
    });
    for (layer, stretch) in chosen.collect::<BTreeMap<_, _>>() {
        if base.map(|base| recorded(layer, base)).transpose()?.flatten().is_some_and(|stored| stored != stretch) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The stretch lives in the recipes of the scenes that use it, so it goes when the last of them does.
fn recorded(layer: &Layer, base: &Snapshot) -> Result<Option<Stretch>, Error> {
    let (themes, vintage) = (vec![layer.theme.clone()], Some(layer.vintage));
    for scene in base.scan(SceneQuery { themes, vintage, ..SceneQuery::default() }) {
        if let Tone::Stretched(stretch) = Record::of(&scene?)?.recipe.look.tone {
            return Ok(Some(stretch));
        }
    }
    Ok(None)
}
