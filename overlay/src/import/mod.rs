//! From a vector file to an overlay in the warehouse, and taking one out again.
//!
//! [`Import::prepare`] reads the file and writes nothing to the warehouse, so it is also the dry run.
//! [`Prepared::commit`] then makes one change. Only the published fields are ever read.

mod access;
mod colour;
mod error;
mod features;
mod fields;
mod headings;
mod label;
mod listing;
mod placement;
mod prepared;
mod report;

use std::path::Path;
use std::time::Instant;

use terra_grid::{Crs, DatumGrids};
use terra_reader::vectors::{self, Axis, Layer, ListedLayer, PointOptions};
use terra_reader::{Scratch, Source};
use terra_warehouse::{OverlayName, Snapshot, Title};

pub use self::access::{AccessUpdate, change_access, remove};
pub use self::colour::Colour;
pub use self::error::{Error, Misplacement};
pub use self::listing::{Listed, list};
use self::placement::System;
pub use self::prepared::Prepared;
pub use self::report::{FieldReport, Imported, RejectedRow};
use crate::{Builder, Definition, Record, Settings};

/// What is `None` stays as it was at the last import of the same name. `Some(None)` takes a setting away.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub search: Option<Vec<String>>,
    /// What is published besides the searched fields and the label.
    pub fields: Option<ExtraFields>,
    pub label: Option<Option<String>>,
    pub title: Option<Option<Title>>,
    pub colour: Option<Option<Colour>>,
    pub credit: Option<Option<String>>,
    pub layer: Option<String>,
    /// It overrules the file's own.
    pub crs: Option<Option<Crs>>,
    pub access: AccessUpdate,
}

#[derive(Clone, Debug)]
pub enum ExtraFields {
    Named(Vec<String>),
    /// Those that the file has now. A later version's new fields are not published.
    All,
}

impl Options {
    /// Sets the title, colour and credit, where they are given.
    fn describe(&self, settings: &mut Settings) {
        if let Some(title) = &self.title {
            settings.title = title.as_ref().map(Title::to_string);
        }
        if let Some(colour) = &self.colour {
            settings.colour = colour.as_ref().map(Colour::to_string);
        }
        if let Some(credit) = &self.credit {
            settings.credit = credit.clone();
        }
    }
}

pub struct Import<'a> {
    /// A file, a zip, a file in a zip, or a folder.
    pub path: &'a Path,
    pub name: &'a OverlayName,
    pub options: &'a Options,
    pub grids: &'a DatumGrids,
}

impl Import<'_> {
    /// `base` is `None` before there is a warehouse. It fails if not one feature can be taken.
    pub fn prepare(&self, base: Option<&Snapshot>) -> Result<Prepared, Error> {
        let started = Instant::now();
        let access = self.options.access.for_import(self.name, base)?;
        let former = base.map(|base| record_of(base, self.name)).transpose()?.flatten();
        let mut settings = former.as_ref().map(|record| record.settings.clone()).unwrap_or_default();
        self.options.describe(&mut settings);

        let scratch = Scratch::in_folder(std::env::temp_dir());
        let layers = vectors::layers(&Source::at(self.path), &scratch)?;
        let listed = choose_layer(&layers, self.options.layer.as_deref(), settings.layer.as_deref())?;
        settings.layer = Some(listed.name.clone());
        let (layer, system) = self.open(listed, &mut settings, &scratch)?;
        let published = fields::choose(&layer, self.options, &mut settings)?;

        let file = tempfile::NamedTempFile::new().map_err(terra_reader::Error::scratch)?;
        let definition = Definition {
            name: self.name.to_string(),
            fields: published.iter().map(|&column| layer.fields[column].name.clone()).collect(),
            searched: settings.search.clone(),
        };
        let mut builder = Builder::create(file.path(), definition.clone())?;
        let tally = features::add_all(&layer, &published, &system, self.grids, &mut builder)?;

        let report = Imported {
            name: self.name.clone(),
            replaced: former.is_some(),
            layer: listed.name.clone(),
            layers: names_of(&layers),
            crs: system.crs.to_string(),
            fields: layer.fields.iter().map(|field| FieldReport::of(field, &definition)).collect(),
            label: settings.label.clone(),
            features: tally.added,
            row_noun: layer.row_noun,
            rejected_rows: tally.rejected,
            rejections: tally.rejections,
            private: access.private,
            project: access.project,
        };
        let access = self.options.access.clone();
        Ok(Prepared { report, path: self.path.to_owned(), former, settings, access, builder, file, started })
    }

    /// The last import's system applies to a file that says of its own what the last one said. So a table that comes
    /// with none keeps it, and so does a wrong `.prj`, but a delivery in another system is taken at its word.
    fn open(&self, listed: &ListedLayer, settings: &mut Settings, scratch: &Scratch) -> Result<(Layer, System), Error> {
        let mut given = match &self.options.crs {
            Some(given) => given.clone(),
            None => settings.crs.as_deref().map(Crs::parse).transpose().map_err(terra_reader::Error::from)?,
        };
        let is_projected = given.as_ref().is_some_and(|crs| !crs.is_geographic());
        let layer = listed.open(&PointOptions { is_projected, parse_angle }, scratch)?;

        let stated = placement::words_of(&layer.crs);
        if self.options.crs.is_none() && stated != settings.overruled_crs {
            given = None;
        }
        settings.crs = given.as_ref().map(|crs| crs.definition().to_owned());
        settings.overruled_crs = stated.filter(|_| given.is_some());
        let system = System::choose(given, &layer.crs)?;
        Ok((layer, system))
    }
}

/// `None` if there is no such overlay.
fn record_of(snapshot: &Snapshot, name: &OverlayName) -> Result<Option<Record>, Error> {
    Ok(snapshot.overlay(name).map(|overlay| Record::read(snapshot, &overlay)).transpose()?)
}

/// The last import's layer counts only where there are several.
fn choose_layer<'a>(
    layers: &'a [ListedLayer],
    given: Option<&str>,
    remembered: Option<&str>,
) -> Result<&'a ListedLayer, Error> {
    let named =
        |name: &str| fields::find(layers.iter().map(|layer| layer.name.as_str()), name).map(|place| &layers[place]);
    match (given, layers) {
        (Some(name), _) => {
            named(name).ok_or_else(|| Error::UnknownLayer { name: name.to_owned(), layers: names_of(layers) })
        }
        (None, [only]) => Ok(only),
        (None, _) => remembered.and_then(named).ok_or_else(|| Error::SeveralLayers { layers: names_of(layers) }),
    }
}

fn names_of(layers: &[ListedLayer]) -> Vec<String> {
    layers.iter().map(|layer| layer.name.clone()).collect()
}

fn parse_angle(cell: &str, axis: Axis) -> Option<f64> {
    let axis = match axis {
        Axis::East => terra_gazetteer::Axis::Longitude,
        Axis::North => terra_gazetteer::Axis::Latitude,
    };
    terra_gazetteer::parse_angle(cell, axis)
}
