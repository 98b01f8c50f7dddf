//! Draws a tile's pieces, generalising them no more than it takes to keep the tile small.
//!
//! The **grain** is how far generalising goes, in tile units. Parts that are smaller than it give way to stand-ins on a
//! grid of that size, and the rest are simplified by a fraction of it.

use terra_grid::Extent;

use super::address::TileAddress;
use super::mvt::{self, TileFeature};
use super::piece::Piece;
use super::stand_ins::StandIns;
use crate::definition::{Definition, GeometryKind};
use crate::geometry::{Path, Shape, Vertex, extent_of, rounded, signed_area, simplify, valid_rings};

/// Enough for a stand-in in every cell of two pixels.
const MAX_FEATURES: usize = 18_000;
const MAX_VERTICES: usize = 200_000;
/// From one pixel of a 256-pixel tile up to more than its window, where everything is a stand-in.
const GRAINS: [f64; 10] = [16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0, 2048.0, 4096.0, 8192.0];
/// In tile units. No eye sees it, and it spares most of the vertices of a detailed shore.
const MIN_TOLERANCE: f64 = 1.0;
const TOLERANCE_PER_GRAIN: f64 = 0.25;

/// The encoded tile, or `None` if it is empty. The pieces are within its window.
pub fn draw_features(tile: TileAddress, pieces: &[Piece], definition: &Definition) -> Option<Vec<u8>> {
    let mut features = if tile.is_finest() {
        pieces.iter().map(|piece| whole_feature(tile, piece, None)).collect()
    } else {
        let thinned = || GRAINS.iter().find_map(|&grain| thinned_features(tile, pieces, grain));
        all_features(tile, pieces).or_else(thinned).expect("the coarsest grain leaves only a few stand-ins")
    };
    for feature in &mut features {
        if feature.shape.kind == GeometryKind::Polygon && feature.piece.is_some() {
            feature.shape.paths = valid_rings(std::mem::take(&mut feature.shape.paths));
        }
        if feature.shape.paths.is_empty() {
            feature.shape.paths.extend(feature.piece.and_then(|piece| speck(tile, piece)));
        }
    }
    features.retain(|feature| !feature.shape.paths.is_empty());
    mvt::encode(&definition.name, &definition.fields, &features)
}

/// `None` if they are too much for one tile.
fn all_features(tile: TileAddress, pieces: &[Piece]) -> Option<Vec<TileFeature<'_>>> {
    if pieces.len() > MAX_FEATURES {
        return None;
    }
    let mut draft = Draft::default();
    for piece in pieces {
        draft.add(whole_feature(tile, piece, Some(MIN_TOLERANCE)))?;
    }
    Some(draft.features)
}

/// `None` if they are still too much for one tile.
fn thinned_features(tile: TileAddress, pieces: &[Piece], grain: f64) -> Option<Vec<TileFeature<'_>>> {
    let world_grain = grain * tile.unit();
    let is_small = |extent: &Extent, area: f64| {
        extent.width().max(extent.height()) < 2.0 * world_grain && area.abs() < world_grain * world_grain
    };
    // Counting first spares the drawing of a grain that is plainly too fine.
    if pieces.iter().filter(|piece| !is_small(&piece.outline.extent, piece.outline.area)).nth(MAX_FEATURES).is_some() {
        return None;
    }

    let mut draft = Draft::default();
    let mut stand_ins = StandIns::new(tile, grain);
    for piece in pieces {
        let outline = &piece.outline;
        let kind = outline.shape.kind;
        if kind == GeometryKind::Polygon && is_small(&outline.extent, outline.area) {
            stand_ins.add_area(&outline.extent, outline.area);
            continue;
        }
        let mut paths = Vec::new();
        for path in &outline.shape.paths {
            let extent = extent_of(path);
            let area = if kind == GeometryKind::Polygon { signed_area(path) } else { 0.0 };
            match kind {
                GeometryKind::Point if !stand_ins.claim_cell(path[0]) => {}
                GeometryKind::Line if is_small(&extent, area) => stand_ins.add_line(path),
                // A small hole closes.
                GeometryKind::Polygon if is_small(&extent, area) => stand_ins.add_area(&extent, area),
                _ => paths.extend(tile_path(tile, kind, path, Some(grain * TOLERANCE_PER_GRAIN))),
            }
        }
        if !paths.is_empty() {
            draft.add(TileFeature { piece: Some(piece), shape: Shape { kind, paths } })?;
        }
    }
    for shape in stand_ins.into_shapes() {
        draft.add(TileFeature { piece: None, shape })?;
    }
    Some(draft.features)
}

#[derive(Default)]
struct Draft<'a> {
    features: Vec<TileFeature<'a>>,
    vertices: usize,
}

impl<'a> Draft<'a> {
    /// `None` once the tile is too full.
    fn add(&mut self, feature: TileFeature<'a>) -> Option<()> {
        self.vertices += feature.shape.vertex_count();
        self.features.push(feature);
        (self.features.len() <= MAX_FEATURES && self.vertices <= MAX_VERTICES).then_some(())
    }
}

fn whole_feature(tile: TileAddress, piece: &Piece, tolerance: Option<f64>) -> TileFeature<'_> {
    let Shape { kind, ref paths } = piece.outline.shape;
    let paths = paths.iter().filter_map(|path| tile_path(tile, kind, path, tolerance)).collect();
    TileFeature { piece: Some(piece), shape: Shape { kind, paths } }
}

/// In whole tile units. `None` if too few vertices are left.
fn tile_path(tile: TileAddress, kind: GeometryKind, path: &[Vertex], tolerance: Option<f64>) -> Option<Path> {
    let to_tile = tile.transform();
    let mut drawn = Vec::with_capacity(path.len() + 1);
    drawn.extend(path.iter().map(|&vertex| to_tile(vertex).map(rounded)));
    if kind == GeometryKind::Polygon {
        drawn.push(drawn[0]);
    }
    drawn.dedup();
    // Four corners are the fewest that are worth having.
    if let Some(tolerance) = tolerance
        && drawn.len() > 5
    {
        simplify(&mut drawn, tolerance);
        drawn.dedup();
    }
    let min_vertices = match kind {
        GeometryKind::Point => 1,
        GeometryKind::Line => 2,
        GeometryKind::Polygon => {
            drawn.pop();
            3
        }
    };
    (drawn.len() >= min_vertices).then_some(drawn)
}

/// The least that can be drawn in place of a feature that is too small or too thin for this zoom.
fn speck(tile: TileAddress, piece: &Piece) -> Option<Path> {
    let kind = piece.outline.shape.kind;
    let place = if kind == GeometryKind::Polygon { piece.label_point? } else { piece.outline.shape.paths[0][0] };
    if !tile.owns(place) {
        return None;
    }
    let [x, y] = tile.transform()(place).map(f64::floor);
    match kind {
        GeometryKind::Polygon => Some(vec![[x, y], [x + 1.0, y], [x + 1.0, y + 1.0], [x, y + 1.0]]),
        GeometryKind::Point | GeometryKind::Line => Some(vec![[x, y], [x + 1.0, y]]),
    }
}
