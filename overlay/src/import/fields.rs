//! Which of a layer's fields are published. An assessor's file holds owners' names, so none is unless it is named.

use terra_reader::vectors::Layer;

use super::{Error, ExtraFields, Options, label};
use crate::Settings;

/// Who named a field.
#[derive(Clone, Copy)]
enum NamedBy {
    ThisImport,
    LastImport,
}

/// Their places among the layer's fields, the searched ones first. It also brings `settings` up to date, with each field
/// spelt as the layer spells it.
pub fn choose(layer: &Layer, options: &Options, settings: &mut Settings) -> Result<Vec<usize>, Error> {
    let searched = match &options.search {
        Some(names) => columns(layer, names, NamedBy::ThisImport)?,
        None => columns(layer, &settings.search, NamedBy::LastImport)?,
    };
    let extra = match &options.fields {
        Some(ExtraFields::Named(names)) => columns(layer, names, NamedBy::ThisImport)?,
        Some(ExtraFields::All) => columns(layer, &headings(layer), NamedBy::ThisImport)?,
        None => columns(layer, &settings.fields, NamedBy::LastImport)?,
    };
    let mut published = distinct(searched.iter().chain(&extra).copied());
    let label = match (&options.label, &settings.label) {
        (Some(Some(name)), _) => Some(column(layer, name, NamedBy::ThisImport)?),
        (None, _) if !settings.is_label_given => label::choose(layer, &published, searched.len())?,
        (None, Some(name)) => Some(column(layer, name, NamedBy::LastImport)?),
        (Some(None), _) | (None, None) => None,
    };
    published.extend(label.filter(|label| !published.contains(label)));

    let name_of = |column: usize| layer.fields[column].name.clone();
    settings.search = searched.into_iter().map(name_of).collect();
    settings.fields = extra.into_iter().map(name_of).collect();
    settings.label = label.map(name_of);
    settings.is_label_given |= options.label.is_some();
    Ok(published)
}

/// The place of a name that is spelt just so, or else in any case.
pub fn find<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<usize> {
    let in_any_case = || {
        let folded = wanted.trim().to_lowercase();
        names.clone().position(|name| name.trim().to_lowercase() == folded)
    };
    names.clone().position(|name| name == wanted).or_else(in_any_case)
}

fn columns(layer: &Layer, names: &[String], named_by: NamedBy) -> Result<Vec<usize>, Error> {
    let columns: Result<Vec<usize>, Error> = names.iter().map(|name| column(layer, name, named_by)).collect();
    columns.map(distinct)
}

fn column(layer: &Layer, name: &str, named_by: NamedBy) -> Result<usize, Error> {
    find(layer.fields.iter().map(|field| field.name.as_str()), name).ok_or_else(|| match named_by {
        NamedBy::ThisImport => Error::UnknownField { name: name.to_owned(), fields: headings(layer) },
        NamedBy::LastImport => Error::LostField { name: name.to_owned(), fields: headings(layer) },
    })
}

/// A table's column may have none.
fn headings(layer: &Layer) -> Vec<String> {
    layer.fields.iter().map(|field| field.name.clone()).filter(|name| !name.is_empty()).collect()
}

/// In the order of their first appearance.
fn distinct(columns: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    columns.into_iter().filter(|&column| seen.insert(column)).collect()
}
