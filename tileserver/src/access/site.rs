//! The site's own settings. All are public but the first view, which may name private imagery.

use std::sync::Arc;

use bytes::Bytes;
use terra_gazetteer::HomeSystem;
use terra_warehouse::{Camera, LogoFormat, OverlayName, Site, Units};

use super::context::RequestContext;
use crate::reply::{ApiError, Result};

/// What anyone may know of the site.
pub struct PublicSite {
    /// "Terra" until the operator gives one.
    pub title: String,
    pub about: Option<String>,
    /// It changes when the logo does. `None` if there is no logo.
    pub logo_version: Option<String>,
    pub units: Option<Units>,
}

/// As much of the first view as one request may see.
#[derive(Default)]
pub struct VisibleView {
    pub at: Option<Camera>,
    /// Each one's name and opacity, bottom first.
    pub layers: Vec<(String, f64)>,
    pub overlays: Vec<String>,
}

/// Each of these blocks.
impl RequestContext {
    pub fn site(&self) -> Result<PublicSite> {
        let site = self.stored_site()?;
        Ok(PublicSite {
            title: site.title_or_default(),
            about: site.about.as_ref().map(ToString::to_string),
            logo_version: site.logo.map(|logo| logo.hash.to_string()),
            units: site.units,
        })
    }

    pub fn logo(&self) -> Result<Option<(LogoFormat, Bytes)>> {
        let format = self.stored_site()?.logo.map(|logo| logo.format);
        Ok(format.zip(self.commit().snapshot.logo()?))
    }

    pub fn home_system(&self) -> Result<Option<Arc<HomeSystem>>> {
        self.commit().home_system(self.datum_grids())
    }

    /// A view that names a theme is as private as that theme, since its place would tell where the imagery is.
    /// A hidden overlay is only left out.
    pub fn first_view(&self) -> Result<VisibleView> {
        let view = &self.stored_site()?.view;
        let keys = &self.commit().snapshot.theme_access()?.keys;
        let mut layers = Vec::new();
        for layer in &view.layers {
            let is_visible = layer.theme(keys).is_some_and(|theme| self.vintages(theme.as_str()).is_ok());
            let Some(name) = layer.name(keys).filter(|_| is_visible) else { return Ok(VisibleView::default()) };
            match self.layer(&name) {
                Ok(_) => layers.push((name, layer.opacity)),
                // That date or scene has been withdrawn.
                Err(ApiError::NoTheme) => {}
                Err(error) => return Err(error),
            }
        }
        let visible_overlays = view.overlays.iter().filter(|name| self.sees_overlay(name));
        let overlays: Vec<String> = visible_overlays.map(ToString::to_string).collect();
        let is_only_of_hidden_overlays = view.layers.is_empty() && overlays.is_empty() && !view.overlays.is_empty();
        Ok(VisibleView { at: view.at.filter(|_| !is_only_of_hidden_overlays), layers, overlays })
    }

    fn sees_overlay(&self, name: &OverlayName) -> bool {
        let Some(overlay) = self.commit().snapshot.overlay(name) else { return false };
        !overlay.access.private || self.client().token.as_ref().is_some_and(|token| token.unlocks_overlay(&overlay))
    }

    fn stored_site(&self) -> Result<&Site> {
        Ok(self.commit().snapshot.site()?)
    }
}
