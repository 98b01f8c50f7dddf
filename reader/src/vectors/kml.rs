//! The placemarks of KML, as one layer. Links to other files are not followed.

use std::io::{BufReader, Read};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, Event};

use super::feature::{Feature, Field, FieldType, FoundFields, Value};
use super::layer::{FeatureSource, Layer, StatedCrs, Visit, Wanted};
use super::placemark::Placemark;
use crate::sources::RangeStream;
use crate::{Error, RangeReader, Result};

/// Of elements. Google Earth's folders are seldom ten deep.
const MAX_NESTING: usize = 100;
const MAX_PLACEMARK_BYTES: u64 = 256 << 20;
const MAX_DECLARATION_BYTES: u64 = 200;

struct Kml(Arc<dyn RangeReader>);

/// An element that has begun and not ended.
struct Open {
    tag: String,
    /// Its `name` attribute, or else the text of its `name` element.
    name: Option<String>,
}

/// Its fields are `name`, `description`, `folder` and those of its extended data. All are text.
pub fn open(file: Arc<dyn RangeReader>) -> Result<Layer> {
    let source = Kml(file);
    let mut found = FoundFields::default();
    source.each_placemark(&mut |placemark| {
        placemark.fields.iter().try_for_each(|(name, _)| found.add(name, Some(FieldType::Text)))
    })?;
    Ok(Layer::new(found.into_fields(), StatedCrs::Degrees, source))
}

impl FeatureSource for Kml {
    fn read(&self, fields: &[Field], wanted: Wanted, visit: Visit) -> Result<()> {
        let places = wanted.places_by_name(fields);
        let mut row = 0;
        self.each_placemark(&mut |placemark| {
            row += 1;
            let mut values = vec![Value::Null; wanted.fields.len()];
            for (name, text) in &placemark.fields {
                if let Some(&place) = places.get(name.as_str()) {
                    values[place] = Value::text(text);
                }
            }
            visit(Feature { row, shape: placemark.shape(), values })
        })
    }
}

impl Kml {
    fn each_placemark(&self, visit: &mut dyn FnMut(Placemark) -> Result<()>) -> Result<()> {
        let mut decoding = DecodeReaderBytesBuilder::new();
        decoding.encoding(Some(self.declared_encoding().unwrap_or(UTF_8))).bom_override(true);
        let decoded = BufReader::new(decoding.build(RangeStream::whole(&*self.0)));
        let mut reader = Reader::from_reader(decoded.take(MAX_PLACEMARK_BYTES));
        reader.config_mut().expand_empty_elements = true;

        let mut buffer = Vec::new();
        let mut open: Vec<Open> = Vec::new();
        let mut text = String::new();
        let mut placemark: Option<Placemark> = None;
        loop {
            buffer.clear();
            if placemark.is_none() && text.is_empty() {
                reader.get_mut().set_limit(MAX_PLACEMARK_BYTES);
            }
            let event = reader.read_event_into(&mut buffer);
            if reader.get_ref().limit() == 0 {
                return Err(Error::PastLimit(format!("a placemark may take {} MiB", MAX_PLACEMARK_BYTES >> 20)));
            }
            match event.map_err(Error::corrupt)? {
                Event::Start(start) => {
                    if open.len() == MAX_NESTING {
                        return Err(Error::PastLimit(format!("KML may be nested {MAX_NESTING} deep")));
                    }
                    let tag = String::from_utf8_lossy(start.local_name().as_ref()).into_owned();
                    let name = start.try_get_attribute("name").ok().flatten();
                    let name =
                        name.and_then(|name| Some(name.decode_and_unescape_value(reader.decoder()).ok()?.into_owned()));
                    match &mut placemark {
                        Some(placemark) => placemark.begin(&tag),
                        None if tag == "Placemark" => placemark = Some(Placemark::in_folder(folder_of(&open))),
                        None => {}
                    }
                    open.push(Open { tag, name });
                    text.clear();
                }
                Event::Text(piece) => text += &String::from_utf8_lossy(&piece),
                Event::CData(piece) => text += &String::from_utf8_lossy(&piece),
                Event::GeneralRef(reference) => text += &resolved(&reference),
                Event::End(_) => {
                    let Some(ended) = open.pop() else { continue };
                    if let Some(whole) = placemark.take_if(|_| ended.tag == "Placemark") {
                        visit(whole)?;
                    } else if let Some(parent) = open.last_mut() {
                        end(ended, parent, &text, placemark.as_mut());
                    }
                    text.clear();
                }
                Event::Eof if open.is_empty() => return Ok(()),
                Event::Eof => return Err(Error::Truncated),
                _ => {}
            }
        }
    }

    fn declared_encoding(&self) -> Option<&'static Encoding> {
        let start = self.0.read_at(0, self.0.size().min(MAX_DECLARATION_BYTES)).ok()?;
        let Ok(Event::Decl(declaration)) = Reader::from_reader(start.as_slice()).read_event() else { return None };
        Encoding::for_label(&declaration.encoding()?.ok()?).map(Encoding::output_encoding)
    }
}

/// Passes on the text of an element that has ended.
fn end(ended: Open, parent: &mut Open, text: &str, placemark: Option<&mut Placemark>) {
    let Some(placemark) = placemark else {
        if ended.tag == "name" {
            parent.name = Some(text.trim().to_owned());
        }
        return;
    };
    match (parent.tag.as_str(), ended.tag.as_str()) {
        ("Placemark", "name" | "description") => placemark.add_field(Some(ended.tag), text),
        ("Data", "value") => placemark.add_field(parent.name.clone(), text),
        (_, "SimpleData") => placemark.add_field(ended.name, text),
        (_, tag) => placemark.end(tag, text),
    }
}

/// The name of the innermost folder.
fn folder_of(open: &[Open]) -> Option<&str> {
    open.iter().rfind(|element| element.tag == "Folder")?.name.as_deref()
}

/// An entity that the file defines for itself stays as it is written.
fn resolved(reference: &BytesRef) -> String {
    if let Ok(Some(character)) = reference.resolve_char_ref() {
        return character.into();
    }
    let name = String::from_utf8_lossy(reference);
    resolve_xml_entity(&name).map_or_else(|| format!("&{name};"), str::to_owned)
}
