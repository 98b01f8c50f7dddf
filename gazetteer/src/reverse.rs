//! From a position to names: the nearest places, the places in a box, and the caption that places a point.

use terra_grid::geodesy::distance_and_bearing;

use crate::{
    Error, Filter, Gazetteer, Imagery, Place,
    gazetteer::Names,
    index::{
        Spot,
        tree::{Node, Order},
    },
    kind,
    place::Sieve,
    sphere,
};

/// A caption names a town with a known population if there is one this close. The rest are mostly crossroads and
/// housing estates, which tell a stranger little.
const KNOWN_TOWN_M: f64 = 15_000.0;

#[derive(Clone, Copy, Debug)]
pub struct Nearby {
    pub point: [f64; 2],
    pub radius_m: Option<f64>,
    /// Most important first, rather than nearest first.
    pub by_importance: bool,
    pub limit: usize,
}

/// A search for the places around a point.
#[derive(Clone, Copy, Debug)]
pub struct ReverseSearch {
    /// Longitude and latitude.
    pub point: [f64; 2],
    pub radius_m: Option<f64>,
    pub order: ReverseOrder,
    pub limit: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReverseOrder {
    /// Nearest first.
    Distance,
    /// Most important first.
    Importance,
}

impl Gazetteer {
    /// The places around a point, each with its distance from it.
    pub fn reverse(&self, search: &ReverseSearch, filter: &Filter, imagery: &Imagery) -> Result<Vec<Place>, Error> {
        let ReverseSearch { point, radius_m, order, limit } = *search;
        let by_importance = order == ReverseOrder::Importance;
        self.nearby(&Nearby { point, radius_m, by_importance, limit }, filter, imagery)
    }

    /// The most important places that the filter admits.
    pub fn most_important(&self, limit: usize, filter: &Filter, imagery: &Imagery) -> Result<Vec<Place>, Error> {
        self.foremost(limit, filter, imagery)
    }

    pub fn nearby(&self, nearby: &Nearby, filter: &Filter, imagery: &Imagery) -> Result<Vec<Place>, Error> {
        let circle = Circle { centre: nearby.point, radius_m: nearby.radius_m.unwrap_or(f64::INFINITY) };
        let mut places = self.walk(Some(circle), nearby.by_importance, nearby.limit, filter, imagery)?;
        for place in &mut places {
            let (metres, _) = distance_and_bearing(nearby.point, [place.lon, place.lat]);
            place.distance_m = Some((metres * 10.0).round() / 10.0);
        }
        Ok(places)
    }

    /// The most important places that the filter admits.
    pub fn foremost(&self, limit: usize, filter: &Filter, imagery: &Imagery) -> Result<Vec<Place>, Error> {
        self.walk(None, true, limit, filter, imagery)
    }

    /// "7 km SW of Rockford, Iowa, United States". `None` if no town is known.
    pub fn caption(&self, point: [f64; 2]) -> Result<Option<String>, Error> {
        let Some(names) = &self.names else { return Ok(None) };
        let Some((town, name)) = names.landmark(point, None)? else { return Ok(None) };
        let label = names.label(&name, &town, 1);
        Ok(Some(match offset(&town, point) {
            (..500.0, _) => label,
            (metres, direction) => format!("{:.0} km {direction} of {label}", (metres / 1000.0).round()),
        }))
    }

    fn walk(
        &self,
        circle: Option<Circle>,
        by_importance: bool,
        limit: usize,
        filter: &Filter,
        imagery: &Imagery,
    ) -> Result<Vec<Place>, Error> {
        let Some(names) = &self.names else { return Ok(Vec::new()) };
        let sieve = Sieve::new(names, filter, imagery);
        let spots: Vec<Spot> = names.tree()?.walk(Sweep { sieve: &sieve, circle, by_importance }).take(limit).collect();
        let places = names.places(&spots, imagery)?;
        imagery.check().map(|()| places)
    }
}

impl Names {
    /// "3.2 km N of Rockford", for a place whose name and area are not enough.
    pub fn whereabouts(&self, spot: &Spot) -> Result<Option<String>, Error> {
        Ok(self.landmark(spot.position(), Some(spot.place))?.map(|(town, name)| {
            let (metres, direction) = offset(&town, spot.position());
            format!("{:.1} km {direction} of {name}", metres / 1000.0)
        }))
    }

    /// The town to describe a point by, and its name.
    fn landmark(&self, point: [f64; 2], except: Option<u32>) -> Result<Option<(Spot, String)>, Error> {
        let imagery = Imagery::default();
        let sieve = Sieve::new(self, &Filter { kinds: vec![kind::TOWN.to_owned()], ..Filter::default() }, &imagery);
        let tree = self.tree()?;
        let towns = |radius_m| {
            let sweep = Sweep { sieve: &sieve, circle: Some(Circle { centre: point, radius_m }), by_importance: false };
            tree.walk(sweep).filter(|town| Some(town.place) != except)
        };
        let known = towns(KNOWN_TOWN_M).find(|town| town.rank() >= kind::importance(kind::TOWN, 1));
        let Some(town) = known.or_else(|| towns(f64::INFINITY).next()) else { return Ok(None) };
        Ok(self.database.details([town.place].into_iter())?.pop().map(|details| (town, details.name)))
    }
}

/// Metres and compass point from a town to a point.
fn offset(town: &Spot, point: [f64; 2]) -> (f64, &'static str) {
    let (metres, bearing) = distance_and_bearing(town.position(), point);
    (metres, ["N", "NE", "E", "SE", "S", "SW", "W", "NW"][(bearing / 45.0).round() as usize % 8])
}

#[derive(Clone, Copy)]
struct Circle {
    centre: [f64; 2],
    radius_m: f64,
}

struct Sweep<'a> {
    sieve: &'a Sieve<'a>,
    circle: Option<Circle>,
    by_importance: bool,
}

impl Sweep<'_> {
    fn order(&self, place: u64, metres_from: impl FnOnce([f64; 2]) -> f64) -> Option<u64> {
        let Some(Circle { centre, radius_m }) = self.circle else { return Some(place) };
        let metres = metres_from(centre);
        (metres <= radius_m).then_some(if self.by_importance { place } else { (metres * 1000.0) as u64 })
    }
}

impl Order for Sweep<'_> {
    fn node(&self, node: &Node) -> Option<u64> {
        let least_m = |centre| sphere::distance_to_box_m(centre, &node.bounds()) * sphere::LEAST_SHARE_ON_ELLIPSOID;
        self.sieve.may_admit(node).then(|| self.order(node.first_place, least_m))?
    }

    fn estimate(&self, spot: &Spot) -> Option<u64> {
        let least_m = |centre| sphere::distance_m(centre, spot.position()) * sphere::LEAST_SHARE_ON_ELLIPSOID;
        self.sieve.admits(spot).then(|| self.order(spot.place.into(), least_m))?
    }

    fn priority(&self, spot: &Spot) -> Option<u64> {
        self.order(spot.place.into(), |centre| distance_and_bearing(centre, spot.position()).0)
    }
}
