//! GeoJSON points: a collection, a single feature, or one feature to a line. Features are read one at a time.

use std::{
    fmt,
    io::{self, BufReader, Read},
    path::Path,
};

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    intake::Intake,
    own::{self, Fields, OwnFile},
};

pub fn recognises(start: &[u8]) -> bool {
    start.trim_ascii_start().starts_with(b"{") && start.windows(7).any(|word| word.eq_ignore_ascii_case(b"feature"))
}

pub fn read(input: &mut dyn Read, path: &Path, intake: &mut Intake) -> io::Result<()> {
    let mut features =
        Features { file: OwnFile::new(path, intake), intake, count: 0, headings: Vec::new(), fields: None };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(input));
    while json.end().is_err() {
        (&mut features).deserialize(&mut json).map_err(|cause| io::Error::other(format!("broken JSON: {cause}")))?;
    }
    Ok(())
}

struct Features<'a, 'b> {
    file: OwnFile,
    intake: &'a mut Intake<'b>,
    count: u64,
    /// The last feature's property names, and the fields among them. The next feature mostly has the same.
    headings: Vec<String>,
    fields: Option<Fields>,
}

impl Features<'_, '_> {
    fn take(&mut self, feature: &Value) {
        self.count += 1;
        match self.add(feature) {
            Ok(()) => self.intake.count(self.count, Ok(())),
            Err(cause) => self.intake.reject(format_args!(": feature {}", self.count), cause),
        }
    }

    fn add(&mut self, feature: &Value) -> Result<(), String> {
        let geometry = &feature["geometry"];
        let point = match geometry["type"].as_str() {
            Some("Point") => &geometry["coordinates"],
            Some("MultiPoint") => &geometry["coordinates"][0],
            Some(other) => return Err(format!("a {} is not a point", super::lines::quoted(other))),
            None => return Err("there is no geometry".to_owned()),
        };
        let (lon, lat) = point[0].as_f64().zip(point[1].as_f64()).ok_or("the point has no coordinates")?;

        let properties =
            feature["properties"].as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
        let (headings, values): (Vec<&str>, Vec<&Value>) =
            [("id", &feature["id"])].into_iter().filter(|(_, id)| !id.is_null()).chain(properties).unzip();
        if self.headings != headings {
            self.fields = Fields::of(&headings.iter().map(|heading| own::heading_key(heading)).collect::<Vec<_>>());
            self.headings = headings.into_iter().map(str::to_owned).collect();
        }
        let cells: Vec<String> = values.into_iter().map(cell).collect();
        let fields = self.fields.as_ref().ok_or("there is no `name` property")?;
        self.file.add(fields, &cells.iter().map(|cell| cell.trim()).collect::<Vec<_>>(), [lon, lat], self.intake)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(";"),
        _ => String::new(),
    }
}

impl<'de> DeserializeSeed<'de> for &mut Features<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Features<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a GeoJSON object or a list of features")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut object = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            if key == "features" {
                members.next_value_seed(&mut *self)?;
            } else {
                object.insert(key, members.next_value()?);
            }
        }
        if object.contains_key("geometry") {
            self.take(&Value::Object(object));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut features: A) -> Result<(), A::Error> {
        while let Some(feature) = features.next_element()? {
            self.take(&feature);
        }
        Ok(())
    }
}
