//! What the catalog records about one source file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use terra_grid::{Bounds, Extent, Layer, Scale, Vintage, Zone};

use crate::{Error, Measure, Original, Seam, StackingOrder, Standing};

/// Sixteen hexadecimal digits that name a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SceneId(u64);

impl SceneId {
    const HEX_DIGITS: usize = 16;

    /// The id of the scene that `identity` describes.
    pub fn of(identity: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(identity))
    }
}

impl fmt::Display for SceneId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for SceneId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match u64::from_str_radix(text, 16) {
            Ok(id) if text.len() == Self::HEX_DIGITS && !text.starts_with('+') => Ok(Self(id)),
            _ => Err(Error::invalid(text, "a scene id of 16 hex digits")),
        }
    }
}

terra_grid::serde_as_text!(SceneId);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatumShift {
    pub name: String,
    pub accuracy_m: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub id: SceneId,
    pub layer: Layer,
    /// Where the source file was last seen. Never served.
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub size: u64,
    pub modified_ns: i64,
    /// The hash of the file's content.
    pub hash: String,
    /// The file's name, which is public.
    pub name: String,
    /// In longitude and latitude, split at 180°. It takes in any transparent parts: see [`Scene::imagery`].
    #[serde(with = "rings")]
    pub footprint: geo::MultiPolygon,
    #[serde(default, skip_serializing_if = "DataOutline::is_unknown")]
    pub data_outline: DataOutline,
    pub bounds: Bounds,
    pub zones: Vec<Zone>,
    /// The native scale.
    pub scale: Scale,
    pub resolution_m: f64,
    pub width: u32,
    pub height: u32,
    pub captured: Option<Vintage>,
    /// A name or EPSG code, for people.
    pub crs: String,
    pub datum_shift: Option<DatumShift>,
    pub attribution: Option<String>,
    /// Metadata that was read from the file.
    pub tags: BTreeMap<String, String>,
    /// What a person supplied, such as roll, frame and rights.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Condition::is_whole")]
    pub condition: Condition,
    /// `None` if its files are not kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<Original>,
    /// Above zero if a person has put it on top: see [`StackingOrder`].
    #[serde(default, skip_serializing_if = "is_unranked")]
    pub rank: u32,
    #[serde(default, skip_serializing_if = "Placed::is_by_file")]
    pub placed: Placed,
    /// Only a frame has one: the longitude and latitude of the middle of its photograph.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame_centre: Option<[f64; 2]>,
    /// Only a scene of values has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
    /// Only a balanced scene has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seam: Option<Seam>,
    /// The loader's own record: the scene's recipe, settings and findings. Never served.
    #[serde(rename = "recipe")]
    pub record: Opaque,
}

/// The name that a field is kept under: in lower case, with `_` between words. So `Flight Line` and `flight_line` are
/// one field, whichever table or command gives it.
pub fn field_name(typed: &str) -> String {
    typed.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase()
}

/// A field's name and value, as searches compare them: letter case and the spaces round them do not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) value: String,
}

impl Field {
    pub fn new(name: &str, value: &str) -> Self {
        Self { name: field_name(name), value: value.trim().to_lowercase() }
    }

    /// In lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_among(&self, fields: &BTreeMap<String, String>) -> bool {
        fields.iter().any(|(name, value)| Self::new(name, value) == *self)
    }
}

impl FromStr for Field {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, value) = text.split_once('=').ok_or_else(|| Error::invalid(text, "KEY=VALUE, as in roll=12"))?;
        Ok(Self::new(name, value))
    }
}

fn is_unranked(rank: &u32) -> bool {
    *rank == 0
}

/// What put a scene where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Placed {
    /// Its own geotransform, or a sidecar's.
    #[default]
    File,
    /// Control points or a site calibration, from its file or from a person.
    Points,
    /// Only a centre and a size, so it may be far out and turned any way.
    Rough,
    /// Control points that were found by matching it to other imagery.
    Matched,
}

impl Placed {
    pub const ALL: [Self; 4] = [Self::File, Self::Points, Self::Rough, Self::Matched];

    fn is_by_file(&self) -> bool {
        *self == Self::File
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Points => "points",
            Self::Rough => "rough",
            Self::Matched => "matched",
        }
    }
}

/// Where within its footprint a scene has data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataOutline {
    /// It was stored without one, so only its tiles can tell.
    #[default]
    Unknown,
    /// It has no transparent part that is large enough to outline.
    Footprint,
    /// Simplified so that it holds every pixel of data, and a narrow margin. Empty if there is no data at all.
    Within(#[serde(with = "rings")] geo::MultiPolygon),
}

impl DataOutline {
    pub fn is_unknown(&self) -> bool {
        *self == Self::Unknown
    }
}

/// How much of a scene its tiles hold, the best first. One that is not whole is cut again when its file is next loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    #[default]
    Whole,
    /// Stored pixels stood in for some of it, while its file had gone.
    StoodIn,
    /// Some of it is missing, and other scenes may show there.
    Holed,
}

impl Condition {
    pub fn is_whole(&self) -> bool {
        *self == Self::Whole
    }
}

impl Scene {
    /// The ground for which it can be said to have imagery: its footprint, less transparent corners and large holes.
    pub fn imagery(&self) -> &geo::MultiPolygon {
        match &self.data_outline {
            DataOutline::Within(outline) => outline,
            DataOutline::Unknown | DataOutline::Footprint => &self.footprint,
        }
    }

    /// The box round [`Scene::imagery`], or round the footprint if there is no imagery.
    pub fn imagery_bounds(&self) -> Bounds {
        let DataOutline::Within(outline) = &self.data_outline else { return self.bounds };
        let extents = outline.iter().filter_map(|part| Extent::around(part.exterior().coords().map(|at| [at.x, at.y])));
        extents.map(|extent| Bounds::wrapping(&extent)).reduce(|all, part| all.union(&part)).unwrap_or(self.bounds)
    }

    /// When it was captured if that is known, else its vintage.
    pub(crate) fn date(&self) -> Vintage {
        self.captured.unwrap_or(self.layer.vintage)
    }

    pub fn standing(&self) -> Standing {
        Standing::new(self.scale, self.rank, self.placed, self.resolution_m, self.frame_centre).with(self.seam.as_ref())
    }

    pub fn stacking_order(&self) -> StackingOrder {
        StackingOrder::new(self.standing(), self.captured, &self.name, self.id)
    }
}

/// JSON that the warehouse keeps for somebody else, and never parses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Opaque(Box<RawValue>);

impl Opaque {
    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::value::to_raw_value(value).expect("its maps have text for keys"))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.0.get())
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

/// A footprint as the catalog stores it apart from its scene.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFootprint(#[serde(with = "rings")] pub geo::MultiPolygon);

/// A path as text, or as its bytes where it is not UTF-8.
pub(crate) mod any_path {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum StoredPath {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = match path.to_str() {
            Some(text) => StoredPath::Text(text.to_owned()),
            None => StoredPath::Bytes(path.as_os_str().as_bytes().to_vec()),
        };
        stored.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(match StoredPath::deserialize(deserializer)? {
            StoredPath::Text(text) => text.into(),
            StoredPath::Bytes(bytes) => OsString::from_vec(bytes).into(),
        })
    }
}

/// A footprint as the coordinates of a GeoJSON MultiPolygon.
pub(crate) mod rings {
    use geo::{LineString, MultiPolygon, Polygon};
    use serde::{Deserialize, Deserializer, Serializer};

    /// Longitude and latitude pairs.
    type RingCoordinates = Vec<[f64; 2]>;

    /// The outer ring, then the holes.
    fn rings_of(polygon: &Polygon) -> Vec<RingCoordinates> {
        let rings = std::iter::once(polygon.exterior()).chain(polygon.interiors());
        rings.map(|ring| ring.coords().map(|point| [point.x, point.y]).collect()).collect()
    }

    fn polygon_of(rings: Vec<RingCoordinates>) -> Option<Polygon> {
        let mut rings = rings.into_iter().map(LineString::from);
        let exterior = rings.next()?;
        Some(Polygon::new(exterior, rings.collect()))
    }

    pub fn serialize<S: Serializer>(footprint: &MultiPolygon, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(footprint.iter().map(rings_of))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MultiPolygon, D::Error> {
        let polygons = Vec::<Vec<RingCoordinates>>::deserialize(deserializer)?;
        Ok(polygons.into_iter().filter_map(polygon_of).collect())
    }
}
