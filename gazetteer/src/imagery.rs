//! Which themes have imagery at a point, quickly enough to ask of every candidate in a search.

use std::{cell::RefCell, collections::HashMap, sync::Arc};

use geo::{Intersects, MultiPolygon, Point};
use parking_lot::RwLock;
use terra_grid::{Bounds, ThemeName};
use terra_warehouse::{SceneQuery, Snapshot, ThemeSummary};

use crate::Error;

/// A cell with too many scenes gives way to those of the next size.
const CELLS_PER_DEGREE: [u16; 4] = [4, 32, 256, 2048];
const MOST_SCENES_IN_CELL: usize = 64;
const MOST_CELLS: usize = 20_000;

/// `None` if it has too many scenes.
type Cell = Option<Arc<[(Bounds, MultiPolygon)]>>;
/// Cells per degree, column and row.
type Key = (u16, [i32; 2]);

/// The scene footprints of one theme in one commit. They are fetched from the catalog a cell at a time, so the size of
/// the theme does not matter.
pub struct Footprints {
    theme: ThemeName,
    bounds: Bounds,
    /// One box for each zone with imagery: far tighter than `bounds` when the theme's sites are far apart.
    stretches: Vec<Bounds>,
    cells: RwLock<HashMap<Key, Cell>>,
}

impl Footprints {
    pub fn new(summary: &ThemeSummary) -> Self {
        let mut zones = HashMap::new();
        for zone in summary.vintages.iter().flat_map(|vintage| &vintage.zones) {
            zones
                .entry(zone.zone)
                .and_modify(|both: &mut Bounds| *both = both.union(&zone.bounds))
                .or_insert(zone.bounds);
        }
        let stretches = zones.into_values().collect();
        Self { theme: summary.theme.name.clone(), bounds: summary.bounds, stretches, cells: RwLock::default() }
    }

    fn covers(&self, snapshot: &Snapshot, [lon, lat]: [f64; 2]) -> Result<bool, terra_warehouse::Error> {
        if !self.bounds.contains(lon, lat) || !self.stretches.iter().any(|stretch| stretch.contains(lon, lat)) {
            return Ok(false);
        }
        for per_degree in CELLS_PER_DEGREE {
            let place =
                [lon.min(179.9999), lat.min(89.9999)].map(|degrees| (degrees * f64::from(per_degree)).floor() as i32);
            let known = self.cells.read().get(&(per_degree, place)).cloned();
            if let Some(scenes) = known.map_or_else(|| self.fetch(snapshot, (per_degree, place)), Ok)? {
                let point = Point::new(lon, lat);
                return Ok(scenes.iter().any(|(bounds, shape)| bounds.contains(lon, lat) && shape.intersects(&point)));
            }
        }
        unreachable!("the smallest cells take any number of scenes")
    }

    fn fetch(&self, snapshot: &Snapshot, key: Key) -> Result<Cell, terra_warehouse::Error> {
        let (per_degree, [x, y]) = key;
        let bounds = Bounds::from([x, y, x + 1, y + 1].map(|edge| f64::from(edge) / f64::from(per_degree)));
        let limit = (CELLS_PER_DEGREE.last() != Some(&per_degree)).then_some(MOST_SCENES_IN_CELL);
        let query =
            SceneQuery { themes: vec![self.theme.clone()], bounds: Some(bounds), limit, ..SceneQuery::default() };
        let scenes = snapshot.scenes(&query)?;
        let cell: Cell = (Some(scenes.len()) != limit)
            .then(|| scenes.into_iter().map(|scene| (scene.bounds, scene.footprint)).collect());
        let mut cells = self.cells.write();
        if cells.len() >= MOST_CELLS {
            cells.clear();
        }
        cells.insert(key, cell.clone());
        Ok(cell)
    }
}

/// The imagery that one request may know of. The default is none.
#[derive(Default)]
pub struct Imagery<'a> {
    themes: Vec<(&'a Snapshot, Arc<Footprints>)>,
    /// The inner loops of a search cannot fail, so a failure waits here for [`Imagery::check`].
    failure: RefCell<Option<terra_warehouse::Error>>,
}

impl<'a> FromIterator<(&'a Snapshot, Arc<Footprints>)> for Imagery<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a Snapshot, Arc<Footprints>)>>(themes: I) -> Self {
        Self { themes: themes.into_iter().collect(), failure: RefCell::default() }
    }
}

impl<'a> Imagery<'a> {
    /// Every theme, private ones included.
    pub fn all(snapshot: &'a Snapshot) -> Self {
        snapshot.themes().iter().map(|summary| (snapshot, Arc::new(Footprints::new(summary)))).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.themes.is_empty()
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        self.themes.iter().map(|(_, theme)| theme.bounds).reduce(|a, b| a.union(&b))
    }

    pub(crate) fn may_touch(&self, bounds: &Bounds) -> bool {
        self.themes.iter().flat_map(|(_, theme)| &theme.stretches).any(|stretch| stretch.intersects(bounds))
    }

    pub(crate) fn themes_at(&self, position: [f64; 2]) -> impl Iterator<Item = &ThemeName> {
        let covering = self.themes.iter().filter(move |(snapshot, theme)| {
            let has_failed = self.failure.borrow().is_some();
            !has_failed
                && theme.covers(snapshot, position).map_err(|error| self.failure.replace(Some(error))).unwrap_or(false)
        });
        covering.map(|(_, theme)| &theme.theme)
    }

    pub(crate) fn covers(&self, position: [f64; 2]) -> bool {
        self.themes_at(position).next().is_some()
    }

    /// Fails if any answer so far was "no" only because the catalog could not be read.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), |error| Err(error.into()))
    }
}
