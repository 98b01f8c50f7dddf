//! GeoJSON points: a collection, a single feature, or one feature to a line.
//!
//! Features are parsed one at a time, so a large collection is never in memory whole. Each is taken as plain JSON and
//! not as a strict GeoJSON type, so that one malformed feature is rejected without ending the file.

use std::{
    fmt,
    io::{BufReader, Read},
    path::Path,
};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    cells::Cells, feature_limit::FeatureLimit, headings::Headings, user_columns::AttributeColumns, user_file::UserFile,
};
use crate::{
    error::{FilePart, RejectionCause},
    import::staging::Staging,
};

/// The members of a feature that are read. Any others are passed over, and take no memory.
const FEATURE_MEMBERS: [&str; 3] = ["id", "geometry", "properties"];

/// Takes the first bytes of a file.
pub fn recognises(head: &[u8]) -> bool {
    const WORD: &[u8] = b"feature";
    head.trim_ascii_start().starts_with(b"{") && head.windows(WORD.len()).any(|word| word.eq_ignore_ascii_case(WORD))
}

pub fn read(input: &mut dyn Read, path: &Path, staging: &mut Staging) -> Result<(), RejectionCause> {
    let file = UserFile::begin(path, staging);
    let limit = FeatureLimit::default();
    let cause_of =
        |error| if limit.is_passed() { RejectionCause::FeatureTooLong } else { RejectionCause::BrokenJson(error) };
    let mut features = FeatureReader { file, staging, limit: &limit, property_names: Vec::new(), columns: None };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(limit.on(input)));
    // `end` fails while there is more than white space left.
    while json.end().is_err() {
        (&mut features).deserialize(&mut json).map_err(cause_of)?;
    }
    features.file.finish(features.staging);
    Ok(())
}

/// A serde visitor that adds each feature as soon as it is parsed. Properties are read as a table's cells would be.
struct FeatureReader<'a, 'b> {
    file: UserFile,
    staging: &'a mut Staging<'b>,
    limit: &'a FeatureLimit,
    /// Those of the last feature. The next one mostly has the same, and then `columns` need not be found again.
    property_names: Vec<String>,
    /// `None` if no property is a name.
    columns: Option<AttributeColumns>,
}

impl FeatureReader<'_, '_> {
    fn add_and_count(&mut self, feature: &Value) {
        self.limit.start_next_feature();
        let number = self.staging.log.next_row_number();
        let outcome = self.add(feature);
        self.staging.log.count(FilePart::Feature(number), outcome);
    }

    fn add(&mut self, feature: &Value) -> Result<(), RejectionCause> {
        let position = position(&feature["geometry"])?;

        let mut names = Vec::new();
        let mut values = Vec::new();
        if !feature["id"].is_null() {
            names.push("id");
            values.push(cell_text(&feature["id"]));
        }
        for (name, value) in feature["properties"].as_object().into_iter().flatten() {
            names.push(name);
            values.push(cell_text(value));
        }
        if self.property_names != names {
            self.columns = AttributeColumns::of(&Headings::new(&names));
            self.property_names = names.into_iter().map(str::to_owned).collect();
        }

        let columns = self.columns.as_ref().ok_or(RejectionCause::NoNameProperty)?;
        let cells: Vec<&str> = values.iter().map(|value| value.trim()).collect();
        self.file.add(columns, Cells(&cells), position, self.staging)
    }
}

/// A MultiPoint is taken at its first point.
fn position(geometry: &Value) -> Result<[f64; 2], RejectionCause> {
    let point = match geometry["type"].as_str() {
        Some("Point") => &geometry["coordinates"],
        Some("MultiPoint") => &geometry["coordinates"][0],
        Some(other) => return Err(RejectionCause::OtherGeometry { geometry_type: other.into() }),
        None => return Err(RejectionCause::NoGeometry),
    };
    let lon = point[0].as_f64().ok_or(RejectionCause::NoCoordinates)?;
    let lat = point[1].as_f64().ok_or(RejectionCause::NoCoordinates)?;
    Ok([lon, lat])
}

/// A property's value as a table would hold it.
fn cell_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) => items.iter().map(cell_text).collect::<Vec<_>>().join(";"),
        Value::Null | Value::Bool(_) | Value::Object(_) => String::new(),
    }
}

impl<'de> DeserializeSeed<'de> for &mut FeatureReader<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut FeatureReader<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a GeoJSON object or a list of features")
    }

    /// The default's message would quote all of the text.
    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Err(E::invalid_type(de::Unexpected::Other("text"), &self))
    }

    /// A collection, or a feature on its own.
    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut object = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            if key == "features" {
                members.next_value_seed(&mut *self)?;
            } else if FEATURE_MEMBERS.contains(&key.as_str()) {
                object.insert(key, members.next_value()?);
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        if object.contains_key("geometry") {
            self.add_and_count(&Value::Object(object));
        }
        Ok(())
    }

    /// A collection's features.
    fn visit_seq<A: SeqAccess<'de>>(self, mut features: A) -> Result<(), A::Error> {
        while let Some(feature) = features.next_element()? {
            self.add_and_count(&feature);
        }
        Ok(())
    }
}
