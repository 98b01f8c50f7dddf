//! What `terra site` prints: every setting, as it is after the command.

use anyhow::Result;
use serde::Serialize;
use terra_grid::ThemeName;
use terra_warehouse::{About, Camera, CommitId, FirstView, LogoFile, MirrorProblem, Site, Snapshot, Title, Units};

use crate::commands::text::{printable_lines, size};

#[derive(Serialize)]
pub struct SiteReport {
    title: Option<Title>,
    about: Option<About>,
    logo: Option<LogoFile>,
    view: ViewReport,
    units: Option<Units>,
    crs: Option<CrsReport>,
    /// `None` if nothing was changed.
    pub commit: Option<CommitId>,
    pub degraded: Vec<MirrorProblem>,
}

#[derive(Serialize)]
struct ViewReport {
    at: Option<Camera>,
    layers: Vec<LayerReport>,
    overlays: Option<Vec<String>>,
    /// Its themes that are private, or no longer loaded. Those who cannot see them all are not shown the view.
    hidden_themes: Vec<ThemeName>,
}

#[derive(Serialize)]
struct LayerReport {
    layer: String,
    opacity: f64,
}

#[derive(Serialize)]
struct CrsReport {
    name: String,
    code: Option<u32>,
}

impl SiteReport {
    pub fn of(site: &Site, snapshot: &Snapshot) -> Result<Self> {
        Ok(Self {
            title: site.title.clone(),
            about: site.about.clone(),
            logo: site.logo,
            view: ViewReport::of(&site.view, snapshot)?,
            units: site.units,
            crs: site.home_crs()?.map(|crs| CrsReport { name: crs.name().to_owned(), code: crs.code() }),
            commit: None,
            degraded: Vec::new(),
        })
    }

    pub fn text(&self) -> String {
        let logo = self.logo.map(|logo| format!("{}, {}", logo.format.extension().to_uppercase(), size(logo.bytes)));
        let units = self.units.map(|units| if units == Units::Us { "US" } else { "metric" }.to_owned());
        let crs = self.crs.as_ref().map(|CrsReport { name, code }| match code {
            Some(code) => format!("{name} (EPSG:{code})"),
            None => name.clone(),
        });
        let settings = [
            ("Title", self.title.as_ref().map(Title::to_string)),
            ("About", self.about.as_ref().map(About::to_string)),
            ("Logo", logo),
            ("First view", self.view.fragment()),
            ("Units", units),
            ("Home system", crs),
        ];
        let lines = settings.map(|(name, value)| format!("{name:12} {}", value.as_deref().unwrap_or("not set")));
        let cautions = self.view.hidden_themes.iter().map(|theme| {
            format!(
                "{theme} is not public, so only those who may see it get this first view. Others get the usual one."
            )
        });
        printable_lines(lines.into_iter().chain(cautions))
    }
}

impl ViewReport {
    fn of(view: &FirstView, snapshot: &Snapshot) -> Result<Self> {
        let keys = &snapshot.theme_access()?.keys;
        let mut layers = Vec::new();
        let mut hidden_themes = Vec::new();
        for layer in &view.layers {
            layers.extend(layer.name(keys).map(|name| LayerReport { layer: name, opacity: layer.opacity }));
            let is_hidden = |theme: &ThemeName| snapshot.is_private(theme) || snapshot.theme(theme).is_none();
            hidden_themes.extend(layer.theme(keys).filter(is_hidden));
        }
        hidden_themes.dedup();
        Ok(Self {
            at: view.at,
            layers,
            overlays: view.overlays.as_ref().map(|names| names.iter().map(ToString::to_string).collect()),
            hidden_themes,
        })
    }

    /// As the end of a map's link, which `--view` reads.
    fn fragment(&self) -> Option<String> {
        let with_opacity = |LayerReport { layer, opacity }: &LayerReport| {
            if *opacity < 1.0 { format!("{layer}:{opacity}") } else { layer.clone() }
        };
        let mut fields = Vec::new();
        fields.extend(self.at.map(|Camera { lon, lat, scale }| format!("at={lat:.6},{lon:.6},{scale}")));
        if !self.layers.is_empty() {
            fields.push(format!("layers={}", self.layers.iter().map(with_opacity).collect::<Vec<_>>().join(",")));
        }
        fields.extend(self.overlays.as_ref().map(|names| format!("overlays={}", names.join(","))));
        if fields.is_empty() { None } else { Some(format!("#{}", fields.join("&"))) }
    }
}
