//! Choosing the system, resolution and pixel grid for a cutout or an export.

use geo::CoordsIter;
use terra_grid::geodesy::wrap_longitude;
use terra_grid::{Bounds, Crs, Extent, Scale, Transform, Zone, web_mercator};
use terra_warehouse::Snapshot;

use crate::view::MIN_PIXEL_M;
use crate::{RequestError, Resolution, Result, Selection, View};

/// Past this width, one UTM zone would distort the edges of the picture by more than 1%.
const MAX_UTM_WIDTH_DEGREES: f64 = 12.0;
/// GDAL counts columns and rows in signed 32-bit numbers.
const MAX_SIDE_PIXELS: f64 = i32::MAX as f64;
/// The points along each side of a box of degrees by which its curved image is found.
const OUTLINE_STEPS: u32 = 32;
/// Added to the distance of a zone across the equator: enough to break a tie, and no more.
const OTHER_HEMISPHERE_DEGREES: f64 = 0.001;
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

/// The view that a framing describes. Its pixels' edges lie on multiples of the resolution, so a native view holds
/// the stored pixels without resampling, and neighbouring views fit together.
pub fn frame(snapshot: &Snapshot, selection: &Selection, framing: &Framing) -> Result<View> {
    let asked = match framing.area {
        Area::Everything => None,
        Area::Bounds(bounds) => Some(bounds),
        Area::Around { lon, lat, .. } => Some(Bounds::point(lon, lat)?),
    };
    let loaded = LoadedImagery::find(snapshot, selection, asked)?;
    let bounds = asked.unwrap_or(loaded.bounds);
    let crs = framing.crs.clone().unwrap_or_else(|| loaded.native_crs(&bounds));
    let [_, middle_lat] = bounds.unwrapped().centre();
    let pixel = match framing.resolution {
        Some(resolution) => resolution.in_units(&crs),
        None => native_pixel(&crs, loaded.finest, middle_lat),
    };
    if !pixel.is_finite() || pixel <= 0.0 {
        return Err(RequestError::ResolutionNotPositive.into());
    }

    let outline = if asked.is_some() { bounds.unwrapped().outline(OUTLINE_STEPS) } else { loaded.vertices };
    let projected = project(outline, &bounds, &crs)?;
    let PixelBox { left, bottom, width, height } = match framing.area {
        Area::Around { width, height, .. } => {
            PixelBox::centred([projected.min_x, projected.min_y], pixel, width, height)
        }
        Area::Everything | Area::Bounds(_) => PixelBox::covering(&projected, pixel),
    };
    if width.max(height) > MAX_SIDE_PIXELS {
        return Err(RequestError::PictureTooLarge { width, height }.into());
    }
    if pixel * crs.metres_per_unit() < MIN_PIXEL_M {
        return Err(RequestError::ResolutionTooFine.into());
    }
    let extent = Extent {
        min_x: left * pixel,
        min_y: bottom * pixel,
        max_x: (left + width) * pixel,
        max_y: (bottom + height) * pixel,
    };
    View::new(crs, extent, width as u32, height as u32)
}

/// Whole pixels, counted east and north from the system's origin. They are floats until they are known to be few enough.
struct PixelBox {
    left: f64,
    bottom: f64,
    width: f64,
    height: f64,
}

impl PixelBox {
    fn centred([x, y]: [f64; 2], pixel: f64, width: u32, height: u32) -> Self {
        let width = f64::from(width);
        let height = f64::from(height);
        Self { left: (x / pixel - width / 2.0).round(), bottom: (y / pixel - height / 2.0).round(), width, height }
    }

    fn covering(extent: &Extent, pixel: f64) -> Self {
        let left = (extent.min_x / pixel + SLACK_PIXELS).floor();
        let bottom = (extent.min_y / pixel + SLACK_PIXELS).floor();
        let right = (extent.max_x / pixel - SLACK_PIXELS).ceil();
        let top = (extent.max_y / pixel - SLACK_PIXELS).ceil();
        Self { left, bottom, width: (right - left).max(1.0), height: (top - bottom).max(1.0) }
    }
}

/// What the scenes in an area add up to.
struct LoadedImagery {
    bounds: Bounds,
    finest: Scale,
    zones: Vec<Zone>,
    /// Of the footprints. They are gathered only when no area was asked for.
    vertices: Vec<[f64; 2]>,
}

impl LoadedImagery {
    fn find(snapshot: &Snapshot, selection: &Selection, within: Option<Bounds>) -> Result<Self> {
        if let Some([since, until]) = selection.sides() {
            let since = Self::find(snapshot, &since, within)?;
            let until = Self::find(snapshot, &until, within)?;
            return since.shared_with(until).ok_or_else(|| selection.nothing_there());
        }
        if let Some(bounds) = within
            && let Some(loaded) = Self::from_summaries(snapshot, selection, bounds)?
        {
            return Ok(loaded);
        }
        let mut found: Option<Self> = None;
        for scene in selection.scenes(snapshot, within)? {
            let scene = scene?;
            let first = Self { bounds: scene.bounds, finest: scene.scale, zones: Vec::new(), vertices: Vec::new() };
            let all = found.get_or_insert(first);
            all.bounds = all.bounds.union(&scene.bounds);
            all.finest = all.finest.min(scene.scale);
            all.zones.extend(scene.zones);
            if within.is_none() {
                all.vertices.extend(scene.footprint.exterior_coords_iter().map(<[f64; 2]>::from));
            }
        }
        found.ok_or_else(|| selection.nothing_there())
    }

    /// What the two sides of a difference have in common, at the finer one's scale. `None` if they lie apart.
    fn shared_with(self, other: Self) -> Option<Self> {
        let bounds = self.bounds.intersection(&other.bounds)?;
        let finest = self.finest.min(other.finest);
        // Either side's vertices go round all that is shared, and the smaller side's do so more closely.
        let area = |side: &Self| side.bounds.unwrapped().width() * side.bounds.unwrapped().height();
        let smaller = if area(&self) < area(&other) { self } else { other };
        Some(Self { bounds, finest, ..smaller })
    }

    /// Where everything near has one native scale, the summaries answer without a look at thousands of scenes.
    fn from_summaries(snapshot: &Snapshot, selection: &Selection, bounds: Bounds) -> Result<Option<Self>> {
        let summaries = selection.vintages(snapshot)?.into_iter().flat_map(|vintage| &vintage.zones);
        let near: Vec<_> = summaries.filter(|summary| summary.bounds.intersects(&bounds)).collect();
        let mut scales = near.iter().flat_map(|summary| &summary.native_scales);
        let Some(&finest) = scales.next() else { return Ok(None) };
        if scales.any(|scale| *scale != finest) {
            return Ok(None);
        }
        let zones = near.iter().map(|summary| summary.zone).collect();
        Ok(Some(Self { bounds, finest, zones, vertices: Vec::new() }))
    }

    /// The zone with imagery that is nearest to the middle of `area`, or WGS 84 if the area is too wide for one zone.
    fn native_crs(&self, area: &Bounds) -> Crs {
        let [lon, lat] = area.unwrapped().centre();
        let distance = |zone: &Zone| {
            let [zone_lon, zone_lat] = zone.bounds().unwrapped().centre();
            let is_across_equator = (zone_lat > 0.0) != (lat >= 0.0);
            let penalty = if is_across_equator { OTHER_HEMISPHERE_DEGREES } else { 0.0 };
            wrap_longitude(zone_lon - lon).abs() + penalty
        };
        match self.zones.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(&zone) if area.unwrapped().width() <= MAX_UTM_WIDTH_DEGREES => zone.into(),
            _ => Crs::wgs84(),
        }
    }
}

/// A scale's pixel in the units of `crs`. Web Mercator's metres are shorter than the ground's away from the equator.
fn native_pixel(crs: &Crs, scale: Scale, lat: f64) -> f64 {
    let scale_factor = if *crs == Crs::web_mercator() { lat.to_radians().cos().recip() } else { 1.0 };
    scale.metres_per_pixel() * scale_factor / crs.metres_per_unit()
}

/// The box in `crs` around `points`, which lie in `bounds`. Where the system allows, it runs on past 180°.
fn project(mut points: Vec<[f64; 2]>, bounds: &Bounds, crs: &Crs) -> Result<Extent> {
    let max_lat = if *crs == Crs::web_mercator() { web_mercator::MAX_LATITUDE } else { 90.0 };
    let [middle_lon, _] = bounds.unwrapped().centre();
    for [lon, lat] in &mut points {
        if middle_lon - *lon > 180.0 {
            *lon += 360.0;
        }
        *lat = lat.clamp(-max_lat, max_lat);
    }
    let mut projected = points.clone();
    Transform::between(&Crs::wgs84(), crs)?.apply(&mut projected);
    // PROJ wraps longitudes, so each point is moved back by the whole turns that it lost.
    if let Some(full_turn) = crs.full_turn() {
        for ([x, _], [lon, _]) in projected.iter_mut().zip(&points) {
            *x += (lon / 360.0 - *x / full_turn).round() * full_turn;
        }
    }
    Extent::around(projected).ok_or_else(|| RequestError::AreaOutsideCrs { crs: crs.to_string() }.into())
}
