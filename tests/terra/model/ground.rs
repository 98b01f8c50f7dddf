//! The ground of every history: four tiles of one-metre pixels. Places are metres east and south of its north-west corner.

use serde_json::json;
use terra_grid::{Scale, TileKey};

pub const WEST_M: f64 = 420_000.0;
pub const NORTH_M: f64 = 4_510_000.0;
pub const CRS: &str = "EPSG:32612";

pub fn tiles() -> [TileKey; 4] {
    let key = |(x, y)| TileKey::new(Scale::new(10).unwrap(), "12N".parse().unwrap(), x, y).unwrap();
    [(2100, 22548), (2100, 22549), (2101, 22548), (2101, 22549)].map(key)
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub east: f64,
    pub south: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub west: f64,
    pub north: f64,
    pub side: f64,
}

impl Area {
    pub fn of_tile(key: TileKey) -> Self {
        let extent = key.extent();
        Self { west: extent.min_x - WEST_M, north: NORTH_M - extent.max_y, side: extent.width() }
    }

    pub fn grown(self, margin_m: f64) -> Self {
        Self { west: self.west - margin_m, north: self.north - margin_m, side: self.side + 2.0 * margin_m }
    }

    pub fn contains(self, place: Place) -> bool {
        (self.west..self.west + self.side).contains(&place.east)
            && (self.north..self.north + self.side).contains(&place.south)
    }

    pub fn meets(self, other: Self) -> bool {
        self.west < other.west + other.side
            && other.west < self.west + self.side
            && self.north < other.north + other.side
            && other.north < self.north + self.side
    }

    /// The centre of one cell, if the area is divided into so many a side.
    pub fn cell_centre(self, column: u32, row: u32, cells: u32) -> Place {
        let cell_m = self.side / f64::from(cells);
        Place {
            east: self.west + (f64::from(column) + 0.5) * cell_m,
            south: self.north + (f64::from(row) + 0.5) * cell_m,
        }
    }
}

/// Each keeps some strips of the ground, so it takes part of every scene and all of none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cutline {
    Columns,
    Rows,
}

const KEPT_STRIPS_M: [[f64; 2]; 3] = [[-100.0, 130.4], [158.0, 262.0], [288.5, 500.0]];

impl Cutline {
    pub const ALL: [Self; 2] = [Self::Columns, Self::Rows];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Columns => "columns.geojson",
            Self::Rows => "rows.geojson",
        }
    }

    pub fn keeps(self, place: Place) -> bool {
        let across = match self {
            Self::Columns => place.east,
            Self::Rows => place.south,
        };
        KEPT_STRIPS_M.iter().any(|[from, to]| (*from..*to).contains(&across))
    }

    pub fn geojson(self) -> String {
        let corner = |across: f64, along: f64| match self {
            Self::Columns => [WEST_M + across, NORTH_M - along],
            Self::Rows => [WEST_M + along, NORTH_M - across],
        };
        let polygons = KEPT_STRIPS_M.map(|[from, to]| {
            [[corner(from, -100.0), corner(to, -100.0), corner(to, 500.0), corner(from, 500.0), corner(from, -100.0)]]
        });
        json!({"type": "MultiPolygon", "crs": {"properties": {"name": CRS}}, "coordinates": polygons}).to_string()
    }
}
