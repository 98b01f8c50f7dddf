//! TileJSON 3.0, for pictures and vector tiles alike.

use std::collections::BTreeMap;

use terra_grid::Bounds;
use terra_grid::web_mercator::MAX_LATITUDE;
use tilejson::{Center, TileJSON, tilejson};
use utoipa::ToSchema;

use crate::reply::schema::Bbox;
use crate::reply::xml;

/// A map opens at the zoom at which the tiles' bounds are up to this many tiles across.
const OPENING_TILES: f64 = 2.0;

pub struct TileSet {
    pub title: String,
    /// With `{z}`, `{x}` and `{y}` in it.
    pub url: String,
    pub bounds: Bounds,
    pub max_zoom: u8,
    pub credit: Option<String>,
}

impl TileSet {
    pub fn into_tile_json(self) -> TileJSON {
        let [west, south, east, north] = self.bounds.uncrossed().edges();
        let center = self.opening_view();
        let mut document = tilejson! {
            tiles: vec![self.url],
            name: self.title,
            minzoom: 0,
            maxzoom: self.max_zoom,
            bounds: tilejson::Bounds::new(west, south.max(-MAX_LATITUDE), east, north.min(MAX_LATITUDE)),
            center: center,
        };
        // Clients put this into their pages as HTML.
        document.attribution = self.credit.map(|credit| xml::escape(&credit));
        document
    }

    fn opening_view(&self) -> Center {
        let extent = self.bounds.unwrapped();
        let [unwrapped_lon, lat] = extent.centre();
        let lon = if unwrapped_lon > 180.0 { unwrapped_lon - 360.0 } else { unwrapped_lon };
        let tiles_round_the_world = OPENING_TILES * 360.0 / extent.width().max(extent.height());
        Center::new(lon, lat, tiles_round_the_world.log2().clamp(0.0, self.max_zoom.into()) as u8)
    }
}

/// TileJSON 3.0.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the library's `TileJSON`")]
pub struct TileJson {
    tilejson: String,
    name: String,
    tiles: [String; 1],
    /// For pictures. MapLibre takes tiles to be 512 pixels unless it is told.
    #[schema(rename = "tileSize", nullable = false)]
    tile_size: Option<u32>,
    minzoom: u8,
    maxzoom: u8,
    #[schema(value_type = Bbox)]
    bounds: [f64; 4],
    /// Longitude, latitude and zoom.
    center: (f64, f64, u8),
    #[schema(nullable = false)]
    attribution: Option<String>,
    #[schema(nullable = false)]
    encoding: Option<String>,
    /// For vector tiles.
    #[schema(nullable = false)]
    vector_layers: Option<Vec<VectorLayer>>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the library's `VectorLayer`")]
struct VectorLayer {
    id: String,
    /// `String`, `Number` or `Boolean`, by each field's name.
    fields: BTreeMap<String, String>,
    minzoom: u8,
    maxzoom: u8,
}
