//! Ranks what a table, a tile index or a catalog says of one file against the load's own settings and fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use terra_grid::Vintage;

use super::addition::Claim;
use super::outcome::Outcome;
use crate::context::Context;
use crate::find::SceneFile;
use crate::inspect::Header;
use crate::inspect::dates::{self, Origin};
use crate::report::Rejection;
use crate::scene::{Basis, Description, LoadedScene, Revision, Settings, Subject, Supplied, Supplier, change_fields};

/// All that a load says of one file.
#[derive(Clone)]
pub struct Given {
    pub settings: Settings,
    fields: BTreeMap<String, String>,
    /// The settings that are not the load's own, and who gave them.
    supplied: Vec<(Settings, Supplier)>,
}

impl Given {
    /// What a person says: the file's row in a table, over the load's own settings and fields.
    pub fn by_person(file: &SceneFile, settings: &Settings, fields: &BTreeMap<String, String>) -> Self {
        let Some(row) = file.supplied.as_deref().filter(|supplied| supplied.supplier == Supplier::Table) else {
            return Self { settings: settings.clone(), fields: fields.clone(), supplied: Vec::new() };
        };
        let mut fields = fields.clone();
        fields.extend(row.fields.clone());
        Self { settings: row.settings.over(settings), fields, supplied: vec![(row.settings.clone(), row.supplier)] }
    }

    /// Fills in from a catalog or a tile index, for a file whose content is not loaded. `at_path` are the scenes that
    /// it may be a new version of.
    pub fn fill_in(&mut self, header: &Header, at_path: &[LoadedScene], context: &Context) -> Result<(), Rejection> {
        let Some(entry) = header.file.supplied.as_deref().and_then(Supplied::not_by_person) else { return Ok(()) };
        let earlier = || at_path.iter().map(|scene| &scene.description);
        let mut offered = entry.settings.clone();
        if self.settings.crs.is_some() || header.own_crs.is_ok() || earlier().any(|scene| scene.settings.crs.is_some())
        {
            offered.crs = None;
        }
        if earlier().any(|scene| scene.settings.attribution.is_some()) {
            offered.attribution = None;
        }
        offered.vintage = match self.settings.vintage {
            Some(_) => None,
            None if at_path.iter().any(|scene| keeps_its_date(scene, offered.vintage, header)) => None,
            None => offered_date(entry, header, context)?,
        };
        for (name, value) in &entry.fields {
            if !earlier().any(|scene| scene.fields.contains_key(name)) {
                self.fields.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
        self.settings = self.settings.over(&offered);
        self.supplied.push((offered, entry.supplier));
        Ok(())
    }

    /// Gives the scene its fields, and has its findings say who gave its settings.
    pub fn complete(&self, outcome: &mut Outcome) {
        match outcome {
            Outcome::Unchanged(scene) if !self.has_new_fields_for(&scene.description) => {}
            Outcome::Unchanged(scene) => {
                let mut description = (*scene.description).clone();
                change_fields(&mut description.fields, &self.fields);
                let new = Revision { description: Arc::new(description), ..scene.revision() };
                *outcome = Outcome::Update { old: scene.clone(), new };
            }
            Outcome::Update { new, .. } => self.describe(Arc::make_mut(&mut new.description)),
            Outcome::Cut(candidate) => {
                self.describe(&mut candidate.inspection.description);
                if let Claim::Name { in_default_theme: Some(inspection), .. } = &mut candidate.claim {
                    self.describe(&mut inspection.description);
                }
            }
            Outcome::Copy { .. } | Outcome::Superseded { .. } => {}
        }
    }

    fn has_new_fields_for(&self, scene: &Description) -> bool {
        self.fields.iter().any(|(name, value)| scene.fields.get(name).map_or("", String::as_str) != value)
    }

    fn describe(&self, scene: &mut Description) {
        change_fields(&mut scene.fields, &self.fields);
        for (settings, supplier) in &self.supplied {
            credit_findings(scene, settings, *supplier);
        }
    }
}

fn credit_findings(scene: &mut Description, settings: &Settings, supplier: Supplier) {
    let (basis, reason) = match supplier {
        Supplier::Table => (Basis::Given, "from its row in the table"),
        Supplier::Catalog => (Basis::Read, "from its item in the catalog"),
        Supplier::TileIndex => (Basis::Read, "from the tile index"),
    };
    let findings = scene.findings.iter().filter(|finding| finding.basis == Basis::Given);
    let supplied: Vec<_> = findings.filter(|finding| decides(settings, finding.subject)).cloned().collect();
    for finding in supplied {
        scene.findings.explain(finding.subject, basis, finding.answer, reason);
    }
}

/// A new version of a scene stays in the vintage that a person gave it, or that the offered date lies within.
fn keeps_its_date(scene: &LoadedScene, offered: Option<Vintage>, header: &Header) -> bool {
    let vintage = scene.description.layer.vintage;
    let mut findings = scene.description.findings.iter();
    let was_given = findings.any(|finding| finding.subject == Subject::Vintage && finding.basis == Basis::Given);
    let is_vaguer = offered.is_some_and(|date| vintage.includes(date));
    let is_other = offered != Some(vintage);
    is_other
        && (was_given || is_vaguer)
        && scene.recipe.georeference.has_corners_of(header.layout().rect(), header.file_position)
}

/// `None` if the file's own date agrees with it and is at least as exact.
fn offered_date(entry: &Supplied, header: &Header, context: &Context) -> Result<Option<Vintage>, Rejection> {
    let Some(offered) = entry.settings.vintage else { return Ok(None) };
    let Some(own) = dates::of_file(header, context) else { return Ok(Some(offered)) };
    let [own_date] = own.readings[..] else { return Ok(Some(offered)) };
    if offered.includes(own_date) && offered != own_date {
        return Ok(None);
    }
    let gives_other_day = own_date.is_day() && own_date != offered && own.origin != Origin::Folder;
    if gives_other_day && entry.supplier == Supplier::TileIndex {
        return Err(Rejection::AmbiguousDate { readings: [own_date, offered] });
    }
    Ok(Some(offered))
}

fn decides(settings: &Settings, subject: Subject) -> bool {
    match subject {
        Subject::System => settings.crs.is_some(),
        Subject::Kind => settings.kind.is_some() || settings.index.is_some(),
        Subject::Heights => settings.height_unit.is_some(),
        Subject::Unit => settings.value_unit.is_some(),
        Subject::Stretch => settings.stretch.is_some(),
        Subject::Bands => settings.bands.is_some(),
        Subject::Alpha => settings.alpha.is_some(),
        Subject::Nodata => settings.nodata.is_some(),
        Subject::Vintage => settings.vintage.is_some(),
        Subject::Margin => settings.cutline.is_some(),
        _ => false,
    }
}
