//! Changing some of a site's settings, and leaving the rest.

use terra_grid::Crs;

use super::about::About;
use super::first_view::{Camera, ViewLayer};
use super::logo::Logo;
use super::{LOGO_ATTACHMENT, SITE_ATTACHMENT, Site, Units};
use crate::format::to_json;
use crate::{Action, Change, Committed, OverlayName, Report, Result, Title};

/// Whatever is `None` stays as it is. `Some(None)`, or an empty list of layers, takes a setting away.
#[derive(Clone, Debug, Default)]
pub struct SiteUpdate {
    pub title: Option<Option<Title>>,
    pub about: Option<Option<About>>,
    pub logo: Option<Option<Logo>>,
    pub at: Option<Option<Camera>>,
    pub layers: Option<Vec<ViewLayer>>,
    pub overlays: Option<Option<Vec<OverlayName>>>,
    pub units: Option<Option<Units>>,
    pub crs: Option<Option<Crs>>,
}

impl SiteUpdate {
    pub fn applied_to(&self, site: &Site) -> Site {
        let mut site = site.clone();
        replace(&mut site.title, self.title.clone());
        replace(&mut site.about, self.about.clone());
        replace(&mut site.logo, self.logo.as_ref().map(|logo| logo.as_ref().map(|logo| logo.file)));
        replace(&mut site.view.at, self.at);
        replace(&mut site.view.layers, self.layers.clone());
        replace(&mut site.view.overlays, self.overlays.clone());
        replace(&mut site.units, self.units);
        replace(&mut site.crs, self.crs.as_ref().map(|crs| crs.as_ref().map(|crs| crs.definition().to_owned())));
        site
    }
}

fn replace<T>(setting: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *setting = new;
    }
}

impl Change {
    /// Commits the update by itself. One that changes nothing is not logged.
    pub fn commit_site(self, update: &SiteUpdate) -> Result<Committed> {
        let old = self.base().site()?;
        let new = update.applied_to(old);
        let notes = differences(old, &new);
        if new == Site::default() {
            self.detach(SITE_ATTACHMENT);
        } else {
            self.attach_bytes(SITE_ATTACHMENT, to_json(&new).into())?;
        }
        match &update.logo {
            Some(Some(logo)) => self.attach_bytes(LOGO_ATTACHMENT, logo.content.clone())?,
            Some(None) => self.detach(LOGO_ATTACHMENT),
            None => {}
        }
        self.commit(Report { public_notes: notes.clone(), notes, ..Report::new(Action::ChangeSite) })
    }
}

/// A line for the log about each setting that differs.
fn differences(old: &Site, new: &Site) -> Vec<String> {
    let mut lines = Vec::new();
    let mut note = |setting: &str, has_changed: bool, is_set: bool| {
        if has_changed {
            lines.push(format!("{} the site's {setting}", if is_set { "set" } else { "cleared" }));
        }
    };
    let title = new.title.as_ref().map_or_else(|| "title".to_owned(), |title| format!("title to \"{title}\""));
    note(&title, old.title != new.title, new.title.is_some());
    note("description", old.about != new.about, new.about.is_some());
    note("logo", old.logo != new.logo, new.logo.is_some());
    note("first view", old.view != new.view, new.view != Default::default());
    note("units", old.units != new.units, new.units.is_some());
    note("home system", old.crs != new.crs, new.crs.is_some());
    lines
}
