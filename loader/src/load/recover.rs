//! Recovers the settings of a scene whose record has none, by holding its recipe against its file.
//!
//! Wherever inspecting the file decides otherwise than the recipe did, a person must have said so. Each such difference
//! becomes a setting, and the file is inspected again, until none is left. If the file has been overwritten, a difference
//! may be the new file's doing, and only those that a file cannot account for are taken.

use terra_grid::{Crs, Kind};
use terra_reader::HeightUnit;

use super::relatives::{Relation, Relative};
use crate::context::Context;
use crate::inspect::{self, Header, Inspection, Origin, dates};
use crate::report::Rejection;
use crate::scene::{AlphaBand, Bands, CollarMode, CrsDefinition, Cutline, Findings, LoadedScene, Nodata, Settings};

/// Every unit that a person can have given.
const HEIGHT_UNITS: [&str; 6] = ["m", "ft", "us-ft", "dm", "cm", "mm"];

/// The scene's remembered settings, and its vintage if its path and tags do not account for that.
pub fn with_vintage(stored: &LoadedScene) -> Settings {
    let description = &stored.description;
    let mut settings = description.settings.clone();
    let guessed = dates::decide(description.path(), &description.tags, None, &mut Findings::default());
    if guessed.vintage != description.layer.vintage {
        settings.vintage = Some(description.layer.vintage);
    }
    settings
}

/// Inspects a file with `settings`, and with those of the relative's that they leave unset.
pub fn inspect(
    header: &Header,
    mut settings: Settings,
    relative: &Relative,
    context: &Context,
) -> Result<Inspection, Rejection> {
    let recovery =
        Recovery { header, stored: &relative.scene, is_same_content: relative.relation != Relation::Overwritten };
    if settings.crs.is_none() {
        settings.crs = recovery.crs()?;
    }
    // Each round sets one more setting, so the rounds end.
    loop {
        let inspected = inspect::inspect(header, &settings, context);
        let before = settings.clone();
        match &inspected {
            Ok(found) => recovery.set_first_difference(found, &mut settings),
            Err(Rejection::AmbiguousHeightUnit | Rejection::NotALength { .. }) => recovery.set_meaning(&mut settings),
            Err(_) => {}
        }
        if settings == before {
            return inspected;
        }
    }
}

struct Recovery<'a> {
    header: &'a Header<'a>,
    stored: &'a LoadedScene,
    is_same_content: bool,
}

impl Recovery<'_> {
    /// Only a system with an EPSG code can be recovered, because the record has just the name of any other.
    fn crs(&self) -> Result<Option<CrsDefinition>, Rejection> {
        let stored_name = &self.stored.description.crs;
        let stored = Crs::parse(stored_name).ok().map(|crs| CrsDefinition::from(&crs));
        let Ok(own) = &self.header.own_crs else { return Ok(stored) };
        if own.crs.to_string() == *stored_name || !self.is_same_content {
            return Ok(None);
        }
        // A sidecar may have been overridden then, or corrected since.
        if own.origin != Origin::File || stored.is_none() {
            return Err(Rejection::CrsConflict { found: own.crs.to_string(), stored: stored_name.clone() });
        }
        Ok(stored)
    }

    /// For a file that was taken for heights of no known unit.
    fn set_meaning(&self, settings: &mut Settings) {
        settings.kind.get_or_insert(self.stored.description.kind);
        settings.height_unit = settings.height_unit.or(self.height_unit());
    }

    fn height_unit(&self) -> Option<HeightUnit> {
        let mut units = HEIGHT_UNITS.iter().filter_map(|name| name.parse::<HeightUnit>().ok());
        units.find(|unit| self.header.heights_in(unit.metres()) == self.stored.recipe.rescale)
    }

    /// Sets at most one setting. They are taken in the order in which inspection uses them, because a difference in one
    /// can cause differences in all that come after it.
    fn set_first_difference(&self, found: &Inspection, settings: &mut Settings) {
        let mapping = &self.stored.recipe.band_mapping;
        let found_mapping = &found.recipe.band_mapping;
        if settings.nodata.is_none() && self.nodata_was_given(found_mapping.nodata) {
            settings.nodata = Some(mapping.nodata.map_or(Nodata::Absent, Nodata::Value));
            return;
        }
        if settings.alpha.is_none() && self.alpha_was_given(found) {
            settings.alpha = Some(mapping.alpha.map_or(AlphaBand::Absent, AlphaBand::Band));
            return;
        }

        let kind = self.stored.description.kind;
        if found.description.kind != kind {
            if settings.kind.is_none() && self.kind_was_given(found.description.kind) {
                settings.kind = Some(kind);
            }
            // While the kinds differ, nothing after this can be compared.
            return;
        }

        if settings.bands.is_none() && self.bands_were_given(&found_mapping.bands) {
            settings.bands = Some(Bands(mapping.bands.clone()));
            return;
        }
        if settings.height_unit.is_none() && self.height_unit_was_given(found) {
            settings.height_unit = self.height_unit();
            return;
        }
        if settings.collar.is_none() && self.is_same_content && found_mapping == mapping {
            self.set_trimming(found, settings);
        }
    }

    fn nodata_was_given(&self, found: Option<f64>) -> bool {
        match (self.stored.recipe.band_mapping.nodata, found) {
            (stored, found) if stored == found => false,
            (Some(_), None) => true,
            // An .aux.xml may have gained the value since.
            _ => self.is_same_content && self.header.file.sidecars.aux_xml.is_none(),
        }
    }

    fn alpha_was_given(&self, found: &Inspection) -> bool {
        let found = &found.recipe.band_mapping;
        match self.stored.recipe.band_mapping.alpha {
            stored if stored == found.alpha => false,
            Some(band) => self.is_same_content && !found.bands.contains(&band),
            None => self.is_same_content,
        }
    }

    /// A photo and a map can be the same sort of file. Heights and a picture cannot.
    fn kind_was_given(&self, found: Kind) -> bool {
        let stored = self.stored.description.kind;
        self.is_same_content || stored != Kind::Relief && found != Kind::Relief
    }

    fn bands_were_given(&self, found: &[usize]) -> bool {
        let stored = &self.stored.recipe.band_mapping.bands[..];
        let is_usual = matches!(stored, [0] | [0, 1, 2]);
        stored != found && (self.is_same_content || !is_usual)
    }

    fn height_unit_was_given(&self, found: &Inspection) -> bool {
        let names_unit = self.header.metadata.vertical_unit_m.is_some();
        let differs = !found.recipe.rescale.allows(self.stored.recipe.rescale);
        found.description.kind == Kind::Relief && differs && (self.is_same_content || !names_unit)
    }

    fn set_trimming(&self, found: &Inspection, settings: &mut Settings) {
        let stored = &*self.stored.recipe;
        if settings.cutline.is_none() && found.recipe.clip != stored.clip {
            match &stored.clip {
                Some(clip) => settings.cutline = Some(Cutline::from_clip(clip.clone())),
                None => settings.collar = Some(CollarMode::Keep),
            }
        } else if found.recipe.collar != stored.collar && found.recipe.rescale.allows(stored.rescale) {
            settings.collar = Some(if stored.collar.is_empty() { CollarMode::Keep } else { CollarMode::Remove });
        }
    }
}
