//! The flags that give the first view: a link from the map or a place to search for, and layers.

use anyhow::{Context as _, Result, bail, ensure};
use terra_gazetteer::{Filter, Gazetteer, HomeSystem, Imagery, Search};
use terra_grid::Bounds;
use terra_mosaic::Selection;
use terra_warehouse::{Camera, OverlayName, SiteUpdate, Snapshot, ViewLayer};

/// The scale at which a pixel is one metre.
const METRE_SCALE: f64 = 10.0;
/// The ground under a pixel of Web Mercator's zoom 0, at the equator.
const ZOOM_0_PIXEL_M: f64 = 156_543.034;
/// Beyond any that the map can show.
const SCALES: std::ops::RangeInclusive<f64> = -4.0..=28.0;
const NO_OVERLAYS: &str = "none";

#[derive(clap::Args)]
pub struct ViewFlags {
    /// Where the map opens: a link copied from it, with its layers; or a name or coordinates, as in its search box
    #[arg(long, value_name = "LINK|PLACE", allow_hyphen_values = true)]
    view: Option<String>,
    /// The layers that it opens with, bottom first, as in photo@2021,relief:0.4
    #[arg(long, value_name = "LAYER[:OPACITY],...")]
    layers: Option<String>,
    /// The overlays that it opens with, or none [default: all]
    #[arg(long, value_name = "NAME,...")]
    overlays: Option<String>,
}

impl ViewFlags {
    pub fn is_given(&self) -> bool {
        self.view.is_some() || self.layers.is_some() || self.overlays.is_some()
    }

    /// `--layers` and `--overlays` rank above a link's own.
    pub fn add_to(&self, update: &mut SiteUpdate, snapshot: &Snapshot) -> Result<()> {
        let mut layer_list = self.layers.clone();
        let mut overlay_list = self.overlays.clone();
        match self.view.as_deref().map(str::trim) {
            None => {}
            Some(text) if text.is_empty() || is_link(text) => {
                let link = Link::parse(text).context("--view")?;
                update.at = Some(link.at);
                layer_list.get_or_insert(link.layers);
                overlay_list.get_or_insert(link.overlays);
            }
            Some(text) => update.at = Some(Some(place(text, update, snapshot).context("--view")?)),
        }
        if let Some(list) = layer_list {
            update.layers = Some(items(&list).map(|text| layer(text, snapshot)).collect::<Result<_>>()?);
        }
        if let Some(list) = overlay_list {
            update.overlays = Some(overlays(list.trim(), snapshot)?);
        }
        Ok(())
    }
}

/// The parts of a map's link that make a first view. Its token, pin and drawings are left out.
#[derive(Default)]
struct Link {
    at: Option<Camera>,
    layers: String,
    overlays: String,
}

fn is_link(text: &str) -> bool {
    text.contains("://") || text.contains("at=") && !text.contains("lat=") || text.contains("layers=")
}

impl Link {
    fn parse(text: &str) -> Result<Self> {
        let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment);
        let mut link = Self::default();
        for (name, value) in form_urlencoded::parse(fragment.as_bytes()) {
            match &*name {
                "at" => link.at = Some(camera(&value).with_context(|| format!("the link has at={value}"))?),
                "layers" => link.layers = value.into_owned(),
                "overlays" if value.is_empty() => link.overlays = NO_OVERLAYS.to_owned(),
                "overlays" => link.overlays = value.into_owned(),
                _ => {}
            }
        }
        let has_view = link.at.is_some() || !link.layers.is_empty();
        ensure!(has_view || text.is_empty(), "the link holds no view; copy the map's whole address, with its #at=");
        Ok(link)
    }
}

fn camera(text: &str) -> Result<Camera> {
    let numbers: Result<Vec<f64>, _> = items(text).map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[lat, lon, scale]) if Bounds::WORLD.contains(lon, lat) && SCALES.contains(&scale) => {
            Ok(Camera { lon, lat, scale })
        }
        _ => bail!("expected LAT,LON,SCALE"),
    }
}

/// The first that the map's search would find, at the scale that it would show it.
fn place(text: &str, update: &SiteUpdate, snapshot: &Snapshot) -> Result<Camera> {
    if text.contains('.')
        && let Ok(camera) = camera(text)
    {
        return Ok(camera);
    }
    let home = update.applied_to(snapshot.site()?).home_crs()?.map(HomeSystem::new);
    let search = Search { text, near: None, limit: 1, home: home.as_ref() };
    let places = Gazetteer::of(snapshot)?.search(&search, &Filter::default(), &Imagery::all(snapshot))?;
    let Some(place) = places.first() else {
        bail!("no place is called {text:?}; give coordinates, or a link copied from the map");
    };
    let pixel_m = ZOOM_0_PIXEL_M * place.lat.to_radians().cos() / 2_f64.powi(place.zoom.into());
    let scale = (METRE_SCALE + pixel_m.log2()).round().clamp(*SCALES.start(), *SCALES.end());
    Ok(Camera { lon: place.lon, lat: place.lat, scale })
}

/// `LAYER` or `LAYER:OPACITY`, which must be loaded.
fn layer(text: &str, snapshot: &Snapshot) -> Result<ViewLayer> {
    let (name, opacity) = text.split_once(':').unwrap_or((text, "1"));
    let opacity = opacity.trim().parse::<f64>().ok().filter(|opacity| (0.0..=1.0).contains(opacity));
    let opacity = opacity.with_context(|| format!("{text}: an opacity is from 0 to 1, as in relief:0.4"))?;
    let (theme, whole_name) = match Selection::scene_named(name) {
        Some((theme, id)) => {
            let is_there = snapshot.scene(id)?.is_some_and(|scene| scene.layer.theme == theme);
            ensure!(is_there, "{theme} has no scene {id}");
            (theme.clone(), format!("{theme}@{id}"))
        }
        None => {
            let selection: Selection = name.parse()?;
            selection.find(snapshot)?;
            (selection.theme.clone(), selection.to_string())
        }
    };
    let part = whole_name.split_once('@').map(|(_, part)| part.to_owned());
    Ok(ViewLayer::new(snapshot.theme_access()?.keys.key_of(&theme), part, opacity))
}

/// `None`, which is all of them, for an empty list.
fn overlays(list: &str, snapshot: &Snapshot) -> Result<Option<Vec<OverlayName>>> {
    match list {
        "" => Ok(None),
        _ if list.eq_ignore_ascii_case(NO_OVERLAYS) => Ok(Some(Vec::new())),
        _ => items(list).map(|text| overlay(text, snapshot)).collect::<Result<_>>().map(Some),
    }
}

fn overlay(text: &str, snapshot: &Snapshot) -> Result<OverlayName> {
    let stored = snapshot.overlay(&text.parse()?);
    Ok(stored.with_context(|| format!("there is no overlay {text}; `terra overlay list` names them"))?.name)
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}
