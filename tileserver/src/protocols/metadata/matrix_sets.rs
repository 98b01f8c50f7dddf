//! Which tile matrix sets are offered, and where a layer lies in each: Web Mercator, one for each UTM zone with
//! imagery, and any that the operator adds.

use std::collections::BTreeSet;

use terra_grid::{Bounds, Crs, Extent, TileMatrix, TileMatrixSet, Transform, Zone};
use terra_mosaic::View;

use crate::access::{PictureContent, RequestContext, VisibleLayer, ZoneCoverage};
use crate::reply::{ApiError, Result};

/// A set as far as it is listed: down to the finest imagery in it, because GDAL opens the last matrix that it finds.
pub struct ListedSet {
    pub set: TileMatrixSet,
    pub finest_level: u8,
}

impl ListedSet {
    /// Every set in which the request can see imagery, Web Mercator first.
    pub fn all(context: &RequestContext) -> Vec<Self> {
        let mut zones = BTreeSet::<Zone>::new();
        for theme in context.themes() {
            zones.extend(theme.zone_coverage().map(|coverage| coverage.zone));
        }
        let mut sets = vec![TileMatrixSet::web_mercator()];
        sets.extend(zones.into_iter().map(TileMatrixSet::utm));
        sets.extend_from_slice(context.regional_matrix_sets());

        let list = |set: TileMatrixSet| {
            let finest_level = context.themes().filter_map(|theme| finest_level(&set, &theme)).max()?;
            Some(Self { set, finest_level })
        };
        sets.into_iter().filter_map(list).collect()
    }

    pub fn matrices(&self) -> impl Iterator<Item = TileMatrix> {
        (0..=self.finest_level).map(|level| self.set.matrix(level))
    }
}

/// Any set that could be offered, whatever is loaded.
pub fn named(context: &RequestContext, id: &str) -> Option<TileMatrixSet> {
    TileMatrixSet::built_in(id).or_else(|| context.regional_matrix_sets().iter().find(|set| set.id() == id).cloned())
}

pub fn is_web_mercator(set: &TileMatrixSet) -> bool {
    set.id() == TileMatrixSet::WEB_MERCATOR_ID
}

pub fn epsg_code(set: &TileMatrixSet) -> u32 {
    set.crs().code().expect("every set is built from a system with a code")
}

/// What one tile of a set shows.
pub fn tile(set: &TileMatrixSet, layer: VisibleLayer, matrix: &str, row: i64, column: i64) -> Result<PictureContent> {
    let matrix =
        set.matrix_named(matrix).ok_or_else(|| ApiError::invalid("TileMatrix", "no such matrix in this set"))?;
    let row = index_within("TileRow", row, matrix.rows)?;
    let column = index_within("TileCol", column, matrix.columns)?;
    if let Some(key) = set.tile_key(&matrix, column, row) {
        return Ok(PictureContent::Tile(layer, key));
    }
    let view = View::new(set.crs().clone(), matrix.tile_extent(column, row), set.tile_pixels(), set.tile_pixels())?;
    Ok(PictureContent::Stack(vec![layer], view))
}

fn index_within(parameter: &'static str, index: i64, count: u64) -> Result<u32> {
    match u32::try_from(index) {
        Ok(index) if u64::from(index) < count => Ok(index),
        _ => Err(ApiError::OutsideMatrix { parameter }),
    }
}

/// Whether all of a layer's imagery falls in a set.
pub fn holds_all(set: &TileMatrixSet, layer: &VisibleLayer) -> bool {
    layer.zone_coverage().all(|coverage| set.holds(coverage.zone, &coverage.bounds))
}

/// The first level that shows all of a layer's detail, or `None` if it has no imagery in the set.
pub fn finest_level(set: &TileMatrixSet, layer: &VisibleLayer) -> Option<u8> {
    coverage_in(set, layer).map(|coverage| set.level_showing(&coverage.bounds, coverage.finest_scale)).max()
}

/// The box around a layer's imagery in a set's system, or `None` if it has none there. Blocks.
pub fn extent(set: &TileMatrixSet, layer: &VisibleLayer) -> Option<Extent> {
    let mut boxes: Vec<Bounds> = coverage_in(set, layer).map(|coverage| coverage.bounds).collect();
    if set.zone().is_some() {
        // Imagery that runs on past a zone's edge is not cut off there.
        let all = layer.zone_coverage().map(|coverage| coverage.bounds);
        let adjoining: Vec<_> = all.filter(|other| boxes.iter().any(|own| own.intersects(other))).collect();
        boxes.extend(adjoining);
    }
    let transform = Transform::between(&Crs::wgs84(), set.crs()).ok()?;
    let projected = boxes.iter().flat_map(Bounds::parts).filter_map(|part| transform.extent(&part.unwrapped()));
    projected.reduce(|a, b| a.union(&b))?.intersection(&set.extent())
}

fn coverage_in(set: &TileMatrixSet, layer: &VisibleLayer) -> impl Iterator<Item = ZoneCoverage> {
    layer.zone_coverage().filter(|coverage| set.holds(coverage.zone, &coverage.bounds))
}
