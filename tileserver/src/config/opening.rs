//! Where the map opens when the server was started to show certain scenes, among others that it already held.

use terra_grid::geodesy::distance_and_bearing;
use terra_grid::{Bounds, Scale};
use terra_warehouse::{Scene, ThemeSummary, VintageSummary};

/// Scenes further than this from the middle one are another site, and one view of both would show neither.
const MAX_REACH_M: f64 = 50_000.0;

pub struct Opening {
    /// A theme or, where a newer vintage would hide the scenes, their own.
    pub layer: String,
    pub bounds: Bounds,
    pub finest_scale: Scale,
}

impl Opening {
    /// The most photographic of the scenes' themes, around its middle scene. `None` if there are no scenes.
    pub fn showing(scenes: &[Scene], themes: &[ThemeSummary]) -> Option<Self> {
        let is_used = |summary: &&ThemeSummary| scenes.iter().any(|scene| scene.layer.theme == summary.theme.name);
        let summary = themes.iter().filter(is_used).min_by_key(|summary| summary.theme.kind)?;
        let name = &summary.theme.name;

        let centre = |scene: &Scene| scene.bounds.unwrapped().centre();
        let mut site: Vec<&Scene> = scenes.iter().filter(|scene| scene.layer.theme == *name).collect();
        site.sort_by(|a, b| centre(a)[0].total_cmp(&centre(b)[0]));
        let middle = centre(site[site.len() / 2]);
        site.retain(|scene| distance_and_bearing(middle, centre(scene)).0 <= MAX_REACH_M);

        let bounds = site.iter().map(|scene| scene.bounds).reduce(|a, b| a.union(&b))?;
        let finest_scale = site.iter().map(|scene| scene.scale).min()?;
        let newest = site.iter().map(|scene| scene.layer.vintage).max()?;
        let hides_them = |other: &VintageSummary| other.vintage > newest && other.bounds.intersects(&bounds);
        let layer = if summary.vintages.iter().any(hides_them) { format!("{name}@{newest}") } else { name.to_string() };
        Some(Self { layer, bounds, finest_scale })
    }
}
