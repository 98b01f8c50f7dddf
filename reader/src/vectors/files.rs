//! Finding the layers in a file, a zip or a folder.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::geopackage::{GeoPackage, TableName};
use super::layer::Layer;
use super::points::{self, PointOptions};
use super::{geojson, kml, shapefile};
use crate::formats::catching;
use crate::{Error, RangeReader, Result, Scratch, Source, extension_of, is_zip, zip_members};

/// Among several files, the first of these groups that has any gives the layers. So a zip's `readme.txt` is no layer.
const EXTENSION_GROUPS: [&[&str]; 4] =
    [&["shp", "gpkg", "geojson", "geojsonl", "geojsons", "kml"], &["csv", "tsv", "xlsx"], &["json"], &["txt"]];

/// A layer that has not been opened yet.
pub struct ListedLayer {
    /// That of its table, or of its file less the extension.
    pub name: String,
    file: Source,
    format: Format,
}

enum Format {
    Shapefile,
    GeoJson,
    GeoPackage(GeoPackage, TableName),
    Kml,
    Points,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Shapes,
    /// A `.dbf` will do, and so will a table with no geometry.
    Attributes,
}

/// Of a shapefile, GeoJSON, a GeoPackage, KML, KMZ or a table of points, or of a zip or folder of those. There is at
/// least one, and their names differ.
pub fn layers(source: &Source, scratch: &Scratch) -> Result<Vec<ListedLayer>> {
    let path = source.path();
    let files = if path.is_dir() {
        vector_files(files_in(path)?)
    } else if is_zip(path) || extension_of(path) == "kmz" {
        vector_files(zip_members(path, scratch)?)
    } else {
        vec![source.clone()]
    };
    let mut layers = Vec::new();
    for file in files {
        layers.extend(layers_of_file(&file, Purpose::Shapes, scratch)?);
    }
    if layers.is_empty() {
        return Err(Error::NoVectorLayer);
    }
    name_apart(&mut layers, path);
    Ok(layers)
}

pub(crate) fn layers_of_file(file: &Source, purpose: Purpose, scratch: &Scratch) -> Result<Vec<ListedLayer>> {
    let format = match extension_of(file.path()).as_str() {
        "shp" => Format::Shapefile,
        "dbf" if purpose == Purpose::Attributes => Format::Shapefile,
        "geojson" | "geojsonl" | "geojsons" | "json" | "" => Format::GeoJson,
        "kml" => Format::Kml,
        "csv" | "tsv" | "txt" | "xlsx" => Format::Points,
        "gpkg" => return tables_of(file, purpose, scratch),
        _ => return Err(Error::UnreadVectors),
    };
    let name = file.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(vec![ListedLayer { name, file: file.clone(), format }])
}

fn tables_of(file: &Source, purpose: Purpose, scratch: &Scratch) -> Result<Vec<ListedLayer>> {
    let package = GeoPackage::open(&*filled(file, scratch)?, scratch)?;
    let listed = |table: TableName| ListedLayer {
        name: table.clone(),
        file: file.clone(),
        format: Format::GeoPackage(package.clone(), table),
    };
    Ok(package.tables(purpose)?.into_iter().map(listed).collect())
}

fn files_in(folder: &Path) -> Result<Vec<Source>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        files.push(Source::File(entry?.path()));
    }
    Ok(files)
}

/// In order of path. macOS puts a hidden file beside each one that it zips.
fn vector_files(mut files: Vec<Source>) -> Vec<Source> {
    files.retain(|file| !file.name().starts_with('.'));
    files.sort();
    let is_in = |group: &[&str], file: &Source| group.contains(&extension_of(file.path()).as_str());
    let group = EXTENSION_GROUPS.into_iter().find(|group| files.iter().any(|file| is_in(group, file)));
    files.retain(|file| is_in(group.unwrap_or_default(), file));
    files
}

/// If any two have one name, each is called by its file's path within the zip or folder.
fn name_apart(layers: &mut [ListedLayer], container: &Path) {
    let mut names: Vec<String> = layers.iter().map(|layer| layer.name.to_lowercase()).collect();
    names.sort();
    names.dedup();
    if names.len() == layers.len() {
        return;
    }
    for layer in layers {
        let path = layer.file.path().strip_prefix(container).unwrap_or(container).display();
        layer.name = match &layer.format {
            Format::GeoPackage(_, table) => format!("{path}/{table}"),
            _ => path.to_string(),
        };
    }
}

impl ListedLayer {
    /// GeoJSON and KML are read through once, to find their fields.
    pub fn open(&self, options: &PointOptions, scratch: &Scratch) -> Result<Layer> {
        self.open_for(Purpose::Shapes, options, scratch)
    }

    pub(crate) fn open_for(&self, purpose: Purpose, options: &PointOptions, scratch: &Scratch) -> Result<Layer> {
        catching(|| match &self.format {
            Format::Shapefile if purpose == Purpose::Attributes => shapefile::open_attributes(&self.file, scratch),
            Format::Shapefile => shapefile::open(&self.file, filled(&self.file, scratch)?, scratch),
            Format::GeoJson => geojson::open(filled(&self.file, scratch)?, purpose),
            Format::GeoPackage(package, table) => package.layer(table),
            Format::Kml => kml::open(filled(&self.file, scratch)?),
            Format::Points => points::open(&self.file, options, scratch),
        })
    }

    /// Whether it is one table of a file that may have several.
    pub(crate) fn is_table(&self) -> bool {
        matches!(self.format, Format::GeoPackage(..))
    }
}

fn filled(file: &Source, scratch: &Scratch) -> Result<Arc<dyn RangeReader>> {
    let bytes = file.open(scratch)?;
    if bytes.size() == 0 { Err(Error::Empty) } else { Ok(bytes) }
}
