//! The site's own settings. All are public but the first view, which may name private imagery.

use std::sync::Arc;

use bytes::Bytes;
use terra_gazetteer::HomeSystem;
use terra_warehouse::{Camera, LogoFormat, Site, Units};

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
    pub overlays: Option<Vec<String>>,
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
    /// A hidden overlay is only left out, unless the view names nothing else.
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
        let Some(named) = &view.overlays else { return Ok(VisibleView { at: view.at, layers, overlays: None }) };
        let overlays: Vec<_> =
            named.iter().filter(|name| self.overlay(name.as_str()).is_ok()).map(ToString::to_string).collect();
        if view.layers.is_empty() && overlays.is_empty() && !named.is_empty() {
            return Ok(VisibleView::default());
        }
        Ok(VisibleView { at: view.at, layers, overlays: Some(overlays) })
    }

    fn stored_site(&self) -> Result<&Site> {
        Ok(self.commit().snapshot.site()?)
    }
}
