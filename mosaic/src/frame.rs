//! Choosing the system, resolution and pixel grid for a cutout or an export.

use std::str::FromStr;

use geo::CoordsIter;
use terra_grid::geodesy::wrap_longitude;
use terra_grid::{Bounds, Crs, Extent, Scale, Transform, Zone};
use terra_warehouse::Snapshot;

use crate::view::MERCATOR_LIMIT_DEGREES;
use crate::{Error, Result, Selection, View};

/// Past this width, one UTM zone would stretch the edges of the picture by more than 1%.
const WIDEST_FOR_UTM_DEGREES: f64 = 12.0;
/// An edge this little past a pixel's border would not cover the next pixel, so it does not add one.
const SLACK_PIXELS: f64 = 0.25;

/// What to frame. Whatever is left out is native: the area's UTM zone, and the finest scale loaded there.
#[derive(Clone, Debug)]
pub struct Framing {
    pub area: Area,
    pub crs: Option<Crs>,
    pub resolution: Option<Resolution>,
}

#[derive(Clone, Copy, Debug)]
pub enum Area {
    /// All the selected imagery.
    Everything,
    Bounds(Bounds),
    /// So many pixels around a point.
    Around {
        lon: f64,
        lat: f64,
        width: u32,
        height: u32,
    },
}

/// The side of a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    Metres(f64),
    /// In the coordinate system's own unit.
    Units(f64),
}

impl Resolution {
    fn in_units(self, crs: &Crs) -> f64 {
        match self {
            Self::Metres(metres) => metres / crs.metres_per_unit(),
            Self::Units(units) => units,
        }
    }
}

impl FromStr for Resolution {
    type Err = Error;

    /// Reads `0.5` or `0,5` (units), `0.5m` or `50cm`.
    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim().to_ascii_lowercase().replace(',', ".");
        let number = plain.trim_end_matches(char::is_alphabetic);
        match (number.trim().parse::<f64>(), &plain[number.len()..]) {
            (Ok(size), "") if size > 0.0 => Ok(Self::Units(size)),
            (Ok(size), "m") if size > 0.0 => Ok(Self::Metres(size)),
            (Ok(size), "cm") if size > 0.0 => Ok(Self::Metres(size / 100.0)),
            _ => Err(Error::Invalid("give a size above zero: 0.5 in the system's own unit, or 0.5m, or 50cm".into())),
        }
    }
}

/// The view that a framing describes. Its pixels' edges lie on multiples of the resolution, so a native view holds
/// the stored pixels without resampling, and neighbouring views fit together.
pub fn frame(snapshot: &Snapshot, selection: &Selection, framing: &Framing) -> Result<View> {
    let asked = match framing.area {
        Area::Everything => None,
        Area::Bounds(bounds) => Some(bounds),
        Area::Around { lon, lat, .. } => Some(Bounds::new(lon, lat, lon, lat)?),
    };
    let imagery = Imagery::find(snapshot, selection, asked)?;
    let bounds = asked.unwrap_or(imagery.bounds);
    let crs = framing.crs.clone().unwrap_or_else(|| imagery.native_crs(&bounds));
    let pixel = match framing.resolution {
        Some(resolution) => resolution.in_units(&crs),
        None => native_pixel(&crs, imagery.finest, bounds.unwrapped().centre()[1]),
    };
    if !(pixel.is_finite() && pixel > 0.0) {
        return Err(Error::Invalid("the resolution must be a size above zero".into()));
    }

    let outline = if asked.is_some() { bounds.unwrapped().outline(32) } else { imagery.corners };
    let extent = project(outline, &bounds, &crs)?;
    let [left, bottom, width, height] = if let Area::Around { width, height, .. } = framing.area {
        let (width, height) = (f64::from(width), f64::from(height));
        [(extent.min_x / pixel - width / 2.0).round(), (extent.min_y / pixel - height / 2.0).round(), width, height]
    } else {
        let [left, bottom] = [extent.min_x, extent.min_y].map(|edge| (edge / pixel + SLACK_PIXELS).floor());
        let [right, top] = [extent.max_x, extent.max_y].map(|edge| (edge / pixel - SLACK_PIXELS).ceil());
        [left, bottom, (right - left).max(1.0), (top - bottom).max(1.0)]
    };
    if width.max(height) > f64::from(i32::MAX) {
        return Err(Error::Invalid(format!(
            "the picture would be {width:.0} by {height:.0} pixels; choose a smaller bbox or a coarser resolution"
        )));
    }
    let [min_x, min_y, max_x, max_y] = [left, bottom, left + width, bottom + height].map(|edge| edge * pixel);
    View::new(crs, Extent { min_x, min_y, max_x, max_y }, width as u32, height as u32)
}

/// What the scenes in an area add up to.
struct Imagery {
    bounds: Bounds,
    finest: Scale,
    zones: Vec<Zone>,
    /// The footprints' vertices.
    corners: Vec<[f64; 2]>,
}

impl Imagery {
    fn find(snapshot: &Snapshot, selection: &Selection, within: Option<Bounds>) -> Result<Self> {
        // The summaries answer for an area with one native scale, without a look at its thousands of scenes.
        if let Some(bounds) = within {
            let summaries = selection.vintages(snapshot)?.into_iter().flat_map(|vintage| &vintage.zones);
            let near: Vec<_> = summaries.filter(|summary| summary.bounds.intersects(&bounds)).collect();
            let mut scales = near.iter().flat_map(|summary| &summary.native_scales);
            if let Some(&finest) = scales.next().filter(|first| scales.all(|scale| scale == *first)) {
                let zones = near.iter().map(|summary| summary.zone).collect();
                return Ok(Self { bounds, finest, zones, corners: Vec::new() });
            }
        }
        let mut found: Option<Self> = None;
        for scene in selection.scenes(snapshot, within)? {
            let scene = scene?;
            let all =
                found.get_or_insert(Self { bounds: scene.bounds, finest: scene.scale, zones: vec![], corners: vec![] });
            all.bounds = all.bounds.union(&scene.bounds);
            all.finest = all.finest.min(scene.scale);
            all.zones.extend(scene.zones);
            if within.is_none() {
                all.corners.extend(scene.footprint.exterior_coords_iter().map(<[f64; 2]>::from));
            }
        }
        found.ok_or_else(|| Error::NothingThere(selection.clone()))
    }

    /// The zone with imagery that is nearest to the middle of `area`.
    fn native_crs(&self, area: &Bounds) -> Crs {
        let [lon, lat] = area.unwrapped().centre();
        let distance = |zone: &Zone| {
            let [zone_lon, zone_lat] = zone.bounds().unwrapped().centre();
            let across_equator = (zone_lat > 0.0) != (lat >= 0.0);
            wrap_longitude(zone_lon - lon).abs() + f64::from(u8::from(across_equator)) * 0.001
        };
        match self.zones.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(&zone) if area.unwrapped().width() <= WIDEST_FOR_UTM_DEGREES => zone.into(),
            _ => Crs::wgs84(),
        }
    }
}

/// A scale's pixel in the units of `crs`. Web Mercator's metres are shorter than the ground's away from the equator.
fn native_pixel(crs: &Crs, scale: Scale, lat: f64) -> f64 {
    let stretch = if *crs == Crs::web_mercator() { lat.to_radians().cos().recip() } else { 1.0 };
    scale.metres_per_pixel() * stretch / crs.metres_per_unit()
}

/// The box in `crs` around `points`, which lie in `bounds`. Where the system allows, it runs on past 180°.
fn project(mut points: Vec<[f64; 2]>, bounds: &Bounds, crs: &Crs) -> Result<Extent> {
    let limit = if *crs == Crs::web_mercator() { MERCATOR_LIMIT_DEGREES } else { 90.0 };
    let middle = bounds.unwrapped().centre()[0];
    for [lon, lat] in &mut points {
        *lon += if middle - *lon > 180.0 { 360.0 } else { 0.0 };
        *lat = lat.clamp(-limit, limit);
    }
    let mut projected = points.clone();
    Transform::between(&Crs::wgs84(), crs)?.apply(&mut projected);
    if let Some(period) = crs.period() {
        for ([x, _], [lon, _]) in projected.iter_mut().zip(&points) {
            *x += (lon / 360.0 - *x / period).round() * period;
        }
    }
    Extent::around(projected).ok_or_else(|| Error::Invalid(format!("the area lies outside the crs {crs}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resolution_is_read_as_people_type_it() {
        for (text, expected) in [
            ("0.5", Some(Resolution::Units(0.5))),
            ("0,5", Some(Resolution::Units(0.5))),
            ("1e-5", Some(Resolution::Units(0.00001))),
            (" 2 M", Some(Resolution::Metres(2.0))),
            ("50cm", Some(Resolution::Metres(0.5))),
            ("0", None),
            ("-1m", None),
            ("nan", None),
            ("inf", None),
            ("3 furlongs", None),
        ] {
            assert_eq!(text.parse().ok(), expected, "{text:?}");
        }
    }
}
