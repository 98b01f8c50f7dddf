//! Makes the map open on what `terra serve PATH` names, whatever else the warehouse holds.

use anyhow::Result;
use terra_tileserver::Opening;
use terra_warehouse::{SceneId, SceneQuery, Snapshot, ThemeSummary};

/// A sample of this many scenes tells where a larger delivery lies.
const MAX_SCENES: usize = 1000;

/// `None` where the scenes are all that a visitor sees, since the map's own choice then shows them.
pub fn opening(scenes: &[SceneId], snapshot: &Snapshot) -> Result<Option<Opening>> {
    let public = snapshot.themes().iter().filter(|summary| !summary.theme.private);
    let public_scenes: u64 = public.map(ThemeSummary::scene_count).sum();
    if scenes.is_empty() || scenes.len() as u64 >= public_scenes {
        return Ok(None);
    }
    let sample = scenes.iter().step_by(scenes.len().div_ceil(MAX_SCENES)).copied().collect();
    let query = SceneQuery { ids: Some(sample), ..SceneQuery::default() };
    Ok(Opening::showing(&snapshot.scenes(&query)?, snapshot.themes()))
}
