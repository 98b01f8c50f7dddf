//! How a shape is stored: each vertex as the step from the one before it, in whole units, which takes few bytes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::shape::{Shape, Vertex, rounded};
use crate::definition::GeometryKind;

/// The first step of each path is from the world's corner.
struct Steps<'a>(&'a [Vertex]);

impl Serialize for Steps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut previous = [0, 0];
        serializer.collect_seq(self.0.iter().map(|vertex| {
            let here = [rounded(vertex[0]) as i64, rounded(vertex[1]) as i64];
            let step = [here[0] - previous[0], here[1] - previous[1]];
            previous = here;
            step
        }))
    }
}

struct Paths<'a>(&'a Shape);

impl Serialize for Paths<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.paths.iter().map(|path| Steps(path)))
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.kind, Paths(self)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (kind, paths): (GeometryKind, Vec<Vec<[i64; 2]>>) = Deserialize::deserialize(deserializer)?;
        let follow = |steps: Vec<[i64; 2]>| {
            let mut vertex = [0.0, 0.0];
            let take = |step: [i64; 2]| {
                vertex = [vertex[0] + step[0] as f64, vertex[1] + step[1] as f64];
                vertex
            };
            steps.into_iter().map(take).collect()
        };
        Ok(Self { kind, paths: paths.into_iter().map(follow).collect() })
    }
}
