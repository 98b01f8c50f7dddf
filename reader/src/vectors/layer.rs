//! One layer of a vector file, whatever its format.

use std::collections::HashMap;

use terra_grid::Crs;

use super::feature::{Feature, Field};
use crate::formats::catching;
use crate::{Result, sidecar};

pub struct Layer {
    pub fields: Vec<Field>,
    pub crs: StatedCrs,
    /// What its rows are counted as: features, lines or rows.
    pub row_noun: &'static str,
    features: Box<dyn FeatureSource>,
}

/// What a file says of its coordinates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatedCrs {
    /// A code, well-known text or the like, which may not be valid.
    Named(String),
    /// Its format or its headings say that they are longitude and latitude.
    Degrees,
    Unstated,
}

impl StatedCrs {
    /// `None` unless it names one.
    pub fn parse(&self) -> Result<Option<Crs>> {
        match self {
            Self::Named(text) => sidecar::prj(text).map(Some),
            Self::Degrees | Self::Unstated => Ok(None),
        }
    }
}

/// What to read of each feature.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// Places in [`Layer::fields`], each at most once.
    pub fields: &'a [usize],
    /// Without them, every shape may be given as missing.
    pub shapes: bool,
}

impl Wanted<'_> {
    /// Where each wanted field's value goes, by its name.
    pub(super) fn places_by_name<'f>(&self, fields: &'f [Field]) -> HashMap<&'f str, usize> {
        self.fields.iter().enumerate().map(|(place, &field)| (fields[field].name.as_str(), place)).collect()
    }
}

/// Takes each feature in turn. An error stops the reading.
pub type Visit<'a> = &'a mut dyn FnMut(Feature) -> Result<()>;

/// A format's part in a layer.
pub(super) trait FeatureSource {
    fn read(&self, fields: &[Field], wanted: Wanted, visit: Visit) -> Result<()>;
}

impl Layer {
    pub(super) fn new(fields: Vec<Field>, crs: StatedCrs, features: impl FeatureSource + 'static) -> Self {
        Self { fields, crs, row_noun: "feature", features: Box::new(features) }
    }

    /// Gives the features in the file's order. Only a table's are all in memory at once.
    pub fn read(&self, wanted: Wanted, visit: Visit) -> Result<()> {
        catching(|| self.features.read(&self.fields, wanted, visit))
    }
}
