//! GeoJSON: a collection, one feature, a bare geometry, or a feature on each line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use geo::{Geometry, GeometryCollection, MultiLineString, MultiPoint, MultiPolygon};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use super::feature::{BadShape, Feature, Field, FieldType, FoundFields, Value};
use super::files::Purpose;
use super::json_coordinates::Coordinates;
use super::json_stream::{JsonStream, without_position};
use super::layer::{FeatureSource, Layer, StatedCrs, Visit, Wanted};
use crate::sources::RangeStream;
use crate::{RangeReader, Result};

/// The field for a feature's own `id`, where that is text and no property has the name.
const ID_FIELD: &str = "id";

struct GeoJson(Arc<dyn RangeReader>);

/// `G` is what its geometry is read as.
#[derive(Deserialize)]
struct RawFeature<'a, G> {
    geometry: Option<G>,
    /// Only a bare geometry has these.
    #[serde(alias = "geometries")]
    coordinates: Option<IgnoredAny>,
    #[serde(borrow)]
    properties: Option<&'a RawValue>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    stac_version: Option<IgnoredAny>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct RawGeometry {
    #[serde(rename = "type")]
    kind: String,
    coordinates: Option<Coordinates>,
    #[serde(default)]
    geometries: Vec<RawGeometry>,
}

/// Takes a feature, if it can be read, and its text.
type VisitRaw<'a, G> = &'a mut dyn FnMut(Option<RawFeature<G>>, &[u8]) -> Result<()>;

pub fn open(file: Arc<dyn RangeReader>, purpose: Purpose) -> Result<Layer> {
    let source = GeoJson(file);
    let mut found = FoundFields::default();
    let mut has_text_ids = false;
    let mut is_catalog = false;
    let crs = source.each_feature::<IgnoredAny>(&mut |feature, _| {
        let Some(feature) = feature else { return Ok(()) };
        has_text_ids |= feature.text_id().is_some();
        is_catalog |= feature.stac_version.is_some();
        feature.properties().iter().try_for_each(|(Name(name), json)| found.add(name, type_of(json)))
    })?;

    let has_id_field = has_text_ids && !found.has(ID_FIELD);
    let mut fields = found.into_fields();
    fields.extend(has_id_field.then(|| Field { is_key: true, ..Field::new(ID_FIELD, FieldType::Text) }));
    // A STAC catalog's items name their files among their assets, and are no rows of a table.
    if is_catalog && purpose == Purpose::Attributes {
        fields.clear();
    }
    Ok(Layer::new(fields, crs, source))
}

impl GeoJson {
    /// Gives each feature, and then tells the system.
    fn each_feature<G: DeserializeOwned>(&self, visit: VisitRaw<G>) -> Result<StatedCrs> {
        let mut decoding = DecodeReaderBytesBuilder::new();
        decoding.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
        let mut json = JsonStream::new(decoding.build(RangeStream::whole(&*self.0)));
        let mut crs = StatedCrs::Degrees;
        while json.peek()?.is_some() {
            json.expect(b'{')?;
            let mut other_members = Vec::new();
            let mut is_collection = false;
            while !json.take(b'}')? {
                let name = json.value()?.to_vec();
                json.expect(b':')?;
                if name == br#""features""# {
                    is_collection = true;
                    json.expect(b'[')?;
                    while !json.take(b']')? {
                        if let Some((feature, text)) = json.parsed() {
                            visit(Some(feature), text)?;
                        } else {
                            let text = json.value()?;
                            visit(serde_json::from_slice(text).ok(), text)?;
                        }
                        json.take(b',')?;
                    }
                } else if name == br#""crs""# {
                    crs = legacy_crs(json.value()?).unwrap_or(crs);
                } else {
                    other_members.push([name.as_slice(), b":", json.value()?].concat());
                }
                json.take(b',')?;
            }
            if !is_collection {
                let text = [b"{", other_members.join(&b',').as_slice(), b"}"].concat();
                visit(serde_json::from_slice(&text).ok(), &text)?;
            }
        }
        Ok(crs)
    }
}

/// QGIS and ogr2ogr write a projected layer as it is, and name its system in this member.
fn legacy_crs(member: &[u8]) -> Option<StatedCrs> {
    let member: serde_json::Value = serde_json::from_slice(member).ok()?;
    let properties = member.as_object()?.get("properties");
    let name = properties.and_then(|properties| properties["name"].as_str()).map(str::to_owned);
    let code = properties.and_then(|properties| properties["code"].as_u64()).map(|code| format!("EPSG:{code}"));
    // It may link to a file or a URL instead, which is not followed.
    Some(name.or(code).map_or(StatedCrs::Unstated, StatedCrs::Named))
}

impl FeatureSource for GeoJson {
    fn read(&self, fields: &[Field], wanted: Wanted, visit: Visit) -> Result<()> {
        let places = wanted.places_by_name(fields);
        let id_place = wanted.fields.iter().position(|&field| fields[field].is_key);
        let values_of = |properties: BTreeMap<Name, &RawValue>, text_id: Option<&RawValue>| {
            let mut values = vec![Value::Null; wanted.fields.len()];
            for (Name(name), json) in properties {
                if let Some(&place) = places.get(&*name) {
                    values[place] = value(json);
                }
            }
            if let Some((place, id)) = id_place.zip(text_id) {
                values[place] = value(id);
            }
            values
        };
        let mut row = 0;
        self.each_feature::<RawGeometry>(&mut |feature, text| {
            row += 1;
            if let Some(feature) = feature {
                let shape = match &feature.geometry {
                    Some(raw) if wanted.shapes => geometry(raw),
                    None if wanted.shapes && feature.coordinates.is_some() => shape(text),
                    _ => Err(BadShape::Missing),
                };
                return visit(Feature { row, shape, values: values_of(feature.properties(), feature.text_id()) });
            }
            // It may be only the geometry that cannot be read.
            let Ok(feature) = serde_json::from_slice::<RawFeature<&RawValue>>(text) else {
                let shape = Err(BadShape::malformed("it is no feature"));
                return visit(Feature { row, shape, values: values_of(BTreeMap::new(), None) });
            };
            let shape = feature.geometry.map_or(Err(BadShape::Missing), |json| shape(json.get().as_bytes()));
            visit(Feature { row, shape, values: values_of(feature.properties(), feature.text_id()) })
        })?;
        Ok(())
    }
}

impl<'a, G> RawFeature<'a, G> {
    /// In order of name.
    fn properties(&self) -> BTreeMap<Name<'a>, &'a RawValue> {
        self.properties.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
    }

    fn text_id(&self) -> Option<&'a RawValue> {
        self.id.filter(|id| id.get().starts_with('"'))
    }
}

/// A list or an object is text, and so is a whole number that is too long for 64 bits.
fn type_of(json: &RawValue) -> Option<FieldType> {
    let text = json.get();
    match text.bytes().next()? {
        b'n' => None,
        b't' | b'f' => Some(FieldType::Boolean),
        b'"' | b'[' | b'{' => Some(FieldType::Text),
        _ if text.contains(['.', 'e', 'E']) => Some(FieldType::Real),
        _ if text.parse::<i64>().is_ok() => Some(FieldType::Integer),
        _ => Some(FieldType::Text),
    }
}

fn value(json: &RawValue) -> Value {
    let text = json.get();
    match type_of(json) {
        None => Value::Null,
        Some(FieldType::Boolean) => Value::Boolean(text == "true"),
        Some(FieldType::Integer) => text.parse().map_or(Value::Null, Value::Integer),
        Some(FieldType::Real) => text.parse().map_or(Value::Null, Value::real),
        Some(FieldType::Text) => match serde_json::from_str(text) {
            Ok(Name(unquoted)) => Value::text(&unquoted),
            Err(_) => Value::text(text),
        },
    }
}

fn shape(json: &[u8]) -> Result<Geometry, BadShape> {
    geometry(&serde_json::from_slice(json).map_err(|cause| BadShape::Malformed(without_position(&cause)))?)
}

fn geometry(raw: &RawGeometry) -> Result<Geometry, BadShape> {
    Ok(match &*raw.kind {
        "Point" => raw.read(Coordinates::point)?.into(),
        "MultiPoint" => MultiPoint(raw.read(|points| points.each(Coordinates::point))?).into(),
        "LineString" => raw.read(Coordinates::line)?.into(),
        "MultiLineString" => MultiLineString(raw.read(|lines| lines.each(Coordinates::line))?).into(),
        "Polygon" => raw.read(Coordinates::polygon)?.into(),
        "MultiPolygon" => MultiPolygon(raw.read(|polygons| polygons.each(Coordinates::polygon))?).into(),
        "GeometryCollection" => {
            let members = raw.geometries.iter().map(geometry).collect::<Result<_, _>>()?;
            Geometry::GeometryCollection(GeometryCollection(members))
        }
        _ => return Err(BadShape::Unsupported("of a type that GeoJSON lacks")),
    })
}

impl RawGeometry {
    fn read<T>(&self, convert: impl Fn(&Coordinates) -> Option<T>) -> Result<T, BadShape> {
        let misfit = || BadShape::Malformed(format!("its coordinates are not those of a {}", self.kind));
        convert(self.coordinates.as_ref().ok_or(BadShape::Missing)?).ok_or_else(misfit)
    }
}
