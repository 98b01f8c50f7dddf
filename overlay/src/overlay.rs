//! The questions that an open overlay answers. Damage to its file is an error, and never an empty answer.

use std::path::Path;
use std::sync::Arc;

use geo::Geometry;
use parking_lot::Mutex;
use terra_grid::{Bounds, Extent};

use crate::definition::{Definition, GeometryKind, Summary};
use crate::error::Error;
use crate::file::{Block, BlockReader, Compressed, Directory, FEATURES_PER_BLOCK, FeatureRecord};
use crate::geometry::{Shape, distance_squared_to_edge, geometry_in_degrees, mercator};
use crate::search::{Hit, Search, Searcher};
use crate::tiles::{Node, Piece, TileAddress, draw_features, draw_labels};
use crate::value::{Cell, Value};

/// A click looks into no more leaves than this, the nearest ones.
const MAX_LEAVES_AT_A_POINT: usize = 9;

pub struct Overlay {
    blocks: BlockReader,
    directory: Directory,
    /// Read on first use.
    searcher: Mutex<Option<Arc<Searcher>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileContent {
    Features,
    /// One point for each polygon or point that has room for a label.
    Labels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileEncoding {
    Plain,
    Gzip,
}

/// All of a feature but its geometry.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    pub id: u64,
    pub bounds: Bounds,
    /// A longitude and latitude on the feature.
    pub label_point: [f64; 2],
    /// One for each published field.
    pub values: Vec<Value>,
}

impl Overlay {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let blocks = BlockReader::open(path)?;
        Ok(Self { directory: blocks.directory()?, blocks, searcher: Mutex::default() })
    }

    pub fn definition(&self) -> &Definition {
        &self.directory.definition
    }

    pub fn summary(&self) -> &Summary {
        &self.directory.summary
    }

    /// A Mapbox vector tile, or `None` where there is nothing to draw.
    pub fn tile(
        &self,
        tile: TileAddress,
        content: TileContent,
        encoding: TileEncoding,
    ) -> Result<Option<Vec<u8>>, Error> {
        match self.directory.quadtree.node_for(tile) {
            None => Ok(None),
            Some(&Node::Branch { features, labels }) => {
                let block = if content == TileContent::Features { features } else { labels };
                block.map(|block| self.stored_tile(block, encoding)).transpose()
            }
            Some(&Node::Leaf(block)) => {
                let drawn = self.cut_tile(self.blocks.value(block)?, tile, content);
                Ok(drawn.map(|bytes| if encoding == TileEncoding::Gzip { Compressed::tile(&bytes).0 } else { bytes }))
            }
        }
    }

    fn stored_tile(&self, block: Block, encoding: TileEncoding) -> Result<Vec<u8>, Error> {
        match encoding {
            TileEncoding::Plain => self.blocks.plain_tile(block),
            TileEncoding::Gzip => self.blocks.stored_bytes(block),
        }
    }

    fn cut_tile(&self, mut pieces: Vec<Piece>, tile: TileAddress, content: TileContent) -> Option<Vec<u8>> {
        match content {
            TileContent::Labels => draw_labels(tile, &pieces, self.definition()),
            TileContent::Features => {
                let window = tile.window();
                pieces.retain_mut(|piece| piece.clip(&window));
                draw_features(tile, &pieces, self.definition())
            }
        }
    }

    pub fn feature(&self, id: u64) -> Result<Option<Feature>, Error> {
        let record: Option<FeatureRecord> = self.entry(&self.directory.records, id)?;
        Ok(record.map(|record| Feature::new(id, &record)))
    }

    /// A feature's whole geometry, in degrees. Where it crosses 180°, its longitudes run on past that.
    pub fn geometry(&self, id: u64) -> Result<Option<Geometry>, Error> {
        let shapes: Option<Vec<Shape>> = self.entry(&self.directory.geometries, id)?;
        Ok(shapes.map(|shapes| geometry_in_degrees(&shapes)))
    }

    /// The points and then the lines within `radius_m`, nearest first; then the polygons there, smallest first.
    pub fn features_at(&self, lon_lat: [f64; 2], radius_m: f64, limit: usize) -> Result<Vec<Feature>, Error> {
        let point = mercator::wrapped(mercator::from_degrees(lon_lat));
        // The point and the vertices have both been rounded.
        let radius = radius_m * mercator::units_per_metre(lon_lat[1]) + 1.5;
        let mut leaves = self.directory.quadtree.leaves_in(&Extent::point(point).grown(radius));
        leaves.sort_by_key(|(tile, _)| {
            let extent = tile.extent();
            let nearest = [point[0].clamp(extent.min_x, extent.max_x), point[1].clamp(extent.min_y, extent.max_y)];
            distance_squared_to_edge(point, nearest, nearest) as u64
        });

        let mut found = Vec::new();
        for (_, &block) in leaves.into_iter().take(MAX_LEAVES_AT_A_POINT) {
            for piece in self.blocks.value::<Vec<Piece>>(block)? {
                let shape = &piece.outline.shape;
                let distance = shape.distance_to(point);
                if distance <= radius {
                    let order = if shape.kind == GeometryKind::Polygon { piece.size.into() } else { distance };
                    found.push((shape.kind, order as u64, u64::from(piece.id)));
                }
            }
        }
        found.sort_unstable();

        let mut features: Vec<Feature> = Vec::new();
        for (_, _, id) in found {
            if features.len() < limit && features.iter().all(|feature| feature.id != id) {
                features.extend(self.feature(id)?);
            }
        }
        Ok(features)
    }

    /// The features whose searched fields hold the text, best first.
    pub fn search(&self, search: &Search) -> Result<Vec<Hit>, Error> {
        let Some(searcher) = self.searcher()? else { return Ok(Vec::new()) };
        let columns = self.definition().searched_columns()?;
        let mut hits = Vec::new();
        for candidate in searcher.search(search, self.summary().geometry) {
            let id = u64::from(candidate.feature) + 1;
            let record: FeatureRecord =
                self.entry(&self.directory.records, id)?.ok_or_else(|| self.blocks.damaged())?;
            hits.push(Hit::new(&candidate, Feature::new(id, &record), &record.row.texts(&columns), search));
        }
        Ok(hits)
    }

    /// Reads the search index now, so that no search waits for it.
    pub fn warm(&self) -> Result<(), Error> {
        self.searcher().map(drop)
    }

    fn searcher(&self) -> Result<Option<Arc<Searcher>>, Error> {
        let Some(block) = self.directory.search_index else { return Ok(None) };
        let mut searcher = self.searcher.lock();
        if searcher.is_none() {
            *searcher = Some(Arc::new(Searcher::new(self.blocks.value(block)?)));
        }
        Ok(searcher.clone())
    }

    /// One feature's entry in a list that is stored in blocks.
    fn entry<T: serde::de::DeserializeOwned>(&self, blocks: &[Block], id: u64) -> Result<Option<T>, Error> {
        let Some(index) = (id as usize).checked_sub(1) else { return Ok(None) };
        let Some(&block) = blocks.get(index / FEATURES_PER_BLOCK) else { return Ok(None) };
        let entries: Vec<T> = self.blocks.value(block)?;
        Ok(entries.into_iter().nth(index % FEATURES_PER_BLOCK))
    }
}

impl Feature {
    fn new(id: u64, record: &FeatureRecord) -> Self {
        Self {
            id,
            bounds: mercator::bounds(&record.extent),
            label_point: mercator::to_degrees(mercator::wrapped(record.label_point)),
            values: record.row.cells().map(Cell::to_value).collect(),
        }
    }
}
