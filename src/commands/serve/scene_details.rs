//! What the console shows of a scene's record, which only the loader can read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use terra_loader::{Error, ListedScene, Loader, SceneFilter};
use terra_tileserver::{SceneDescriber, SceneDetails};

/// Settings that may hold thousands of points. The console is told only that a scene has them.
const BULKY_SETTINGS: [&str; 3] = ["points", "cutline", "calibration"];

pub fn describer(loader: Loader) -> SceneDescriber {
    Arc::new(move |snapshot, ids| {
        let selectors = ids.iter().map(|id| id.to_string().into()).collect();
        let filter = SceneFilter { selectors, ..SceneFilter::default() };
        let described = loader.scenes(snapshot, &filter, |scene| Ok((scene.id(), details(scene)?)))?;
        Ok(described.into_iter().collect())
    })
}

fn details(scene: &ListedScene) -> Result<SceneDetails, Error> {
    let [width, height] = scene.size();
    let decisions = scene.findings().iter().map(|finding| (finding.subject.to_string(), finding.to_string()));
    Ok(SceneDetails {
        width,
        height,
        balanced: scene.is_balanced(),
        corners: scene.corners()?,
        decisions: decisions.collect(),
        settings: settings(scene),
    })
}

fn settings(scene: &ListedScene) -> BTreeMap<String, Value> {
    let Ok(Value::Object(settings)) = serde_json::to_value(scene.settings()) else { return BTreeMap::new() };
    let shorten = |(name, value): (String, Value)| {
        if BULKY_SETTINGS.contains(&name.as_str()) { (name, Value::Bool(true)) } else { (name, value) }
    };
    settings.into_iter().map(shorten).collect()
}
