//! What the catalog records about one source file.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use terra_grid::{Bounds, Layer, Scale, Vintage, Zone};

use crate::Error;

/// Sixteen hexadecimal digits that name a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SceneId(u64);

impl SceneId {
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
        let id = u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16 && !text.starts_with('+'));
        id.map(Self).ok_or_else(|| Error::Invalid { text: text.to_owned(), expected: "a scene id of 16 hex digits" })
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
    /// Of the file's content.
    pub hash: String,
    /// The file's name, which is public.
    pub name: String,
    /// In longitude and latitude, split at 180°.
    #[serde(with = "rings")]
    pub footprint: geo::MultiPolygon,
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
    /// What the loader needs to cut the scene again. Never served.
    pub recipe: Opaque,
}

/// Neighbours from one flight differ a little in ground resolution, so stacking compares it only in steps of 9%.
const RESOLUTION_STEPS_PER_DOUBLING: f64 = 8.0;

impl Scene {
    /// A key that sorts a vintage's scenes from the bottom to the top.
    /// The finer scene is on top, then the later capture, then the later name.
    pub fn stacking_order(&self) -> impl Ord + use<> {
        let fineness = -(self.resolution_m.log2() * RESOLUTION_STEPS_PER_DOUBLING).round() as i32;
        (Reverse(self.scale), fineness, self.captured, self.name.clone(), self.id)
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

/// A footprint by itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outline(#[serde(with = "rings")] pub geo::MultiPolygon);

/// A path as text, or as its bytes where it is not UTF-8.
pub(crate) mod any_path {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes = || Stored::Bytes(path.as_os_str().as_bytes().to_vec());
        path.to_str().map_or_else(bytes, |text| Stored::Text(text.to_owned())).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Bytes(bytes) => OsString::from_vec(bytes).into(),
        })
    }
}

/// A footprint as the coordinates of a GeoJSON MultiPolygon.
mod rings {
    use geo::{LineString, MultiPolygon, Polygon};
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(footprint: &MultiPolygon, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(footprint.iter().map(|polygon| {
            std::iter::once(polygon.exterior())
                .chain(polygon.interiors())
                .map(|ring| ring.coords().map(|point| [point.x, point.y]).collect())
                .collect::<Vec<Vec<_>>>()
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MultiPolygon, D::Error> {
        let polygons = Vec::<Vec<Vec<[f64; 2]>>>::deserialize(deserializer)?.into_iter().filter_map(|rings| {
            let mut rings = rings.into_iter().map(LineString::from);
            Some(Polygon::new(rings.next()?, rings.collect()))
        });
        Ok(polygons.collect())
    }
}
