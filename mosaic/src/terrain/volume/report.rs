//! A volume's figures, and what a reader should be warned of.

use serde::Serialize;
use utoipa::ToSchema;

use super::surroundings::Surroundings;
use super::{Base, Method};
use crate::Selection;
use crate::terrain::TerrainError;
use crate::terrain::blocks::MeasuredArea;
use crate::terrain::rounding::thousandths;

/// A smaller share with no data is reported, but not warned of.
const MIN_WARNED_SHARE: f64 = 0.001;

/// The totals, and each polygon's own figures.
#[derive(Debug, Serialize, ToSchema)]
pub struct Volumes {
    pub theme: String,
    pub base: String,
    pub method: Method,
    /// Where the layer is below the base.
    pub cut_m3: f64,
    /// Where the layer is above the base.
    pub fill_m3: f64,
    /// Fill less cut.
    pub net_m3: f64,
    /// Of the net, at 95%. Null unless every measured polygon has one.
    #[schema(required)]
    pub uncertainty_m3: Option<f64>,
    #[serde(flatten)]
    pub area: MeasuredArea,
    pub warnings: Vec<String>,
    /// The sentence at the end of a warning that names a command.
    #[serde(skip)]
    remedy: Option<String>,
    pub polygons: Vec<RegionVolume>,
}

/// The volumes are null if the polygon could not be measured.
#[derive(Debug, Serialize, ToSchema)]
pub struct RegionVolume {
    pub name: String,
    #[schema(required)]
    pub cut_m3: Option<f64>,
    #[schema(required)]
    pub fill_m3: Option<f64>,
    #[schema(required)]
    pub net_m3: Option<f64>,
    /// Of the net, at 95%. Null against a level, or where too little of the ground around has heights.
    #[schema(required)]
    pub uncertainty_m3: Option<f64>,
    #[serde(flatten)]
    pub area: MeasuredArea,
    /// The finest pixel that was read.
    #[schema(required)]
    pub resolution_m: Option<f64>,
    /// For a base that is level.
    #[schema(required)]
    pub base_level_m: Option<f64>,
    /// The layer's dates that show in the polygon, newest first.
    pub vintages: Vec<String>,
    pub base_vintages: Vec<String>,
    #[schema(required)]
    pub surroundings: Option<Surroundings>,
    #[serde(skip)]
    pub(super) lacks_edge: bool,
}

impl Volumes {
    pub(super) fn of(layer: &Selection, base: &Base, polygons: Vec<RegionVolume>) -> Self {
        let total = |figure: fn(&RegionVolume) -> Option<f64>| thousandths(polygons.iter().filter_map(figure).sum());
        let measured = polygons.iter().filter(|polygon| polygon.net_m3.is_some());
        // The polygons share their surveys' errors, so their uncertainties add up in full.
        let uncertainty_m3: Option<f64> = measured.map(|polygon| polygon.uncertainty_m3).sum();
        let area_m2 = total(|polygon| Some(polygon.area.area_m2));
        let measured_m2 = total(|polygon| Some(polygon.area.measured_m2));
        let mut warnings: Vec<String> = polygons.iter().filter_map(RegionVolume::lack_of_data).collect();
        let offset = offset_warning(layer, base, &polygons);
        warnings.extend(offset.iter().map(|OffsetWarning { fault, remedy }| format!("{fault} {remedy}")));
        Self {
            theme: layer.to_string(),
            base: base.to_string(),
            method: base.method(),
            cut_m3: total(|polygon| polygon.cut_m3),
            fill_m3: total(|polygon| polygon.fill_m3),
            net_m3: total(|polygon| polygon.net_m3),
            uncertainty_m3: uncertainty_m3.map(thousandths),
            area: MeasuredArea::new(area_m2, measured_m2),
            warnings,
            remedy: offset.map(|warning| warning.remedy),
            polygons,
        }
    }

    /// For a reader who can run none.
    pub fn without_commands(mut self) -> Self {
        let Some(remedy) = self.remedy.take() else { return self };
        for warning in &mut self.warnings {
            *warning = warning.replace(&remedy, "Whoever loaded them can align them.");
        }
        self
    }
}

impl RegionVolume {
    pub(super) fn unmeasured(name: String, area: MeasuredArea) -> Self {
        Self {
            name,
            cut_m3: None,
            fill_m3: None,
            net_m3: None,
            uncertainty_m3: None,
            area,
            resolution_m: None,
            base_level_m: None,
            vintages: Vec::new(),
            base_vintages: Vec::new(),
            surroundings: None,
            lacks_edge: false,
        }
    }

    fn lack_of_data(&self) -> Option<String> {
        let name = &self.name;
        if self.lacks_edge {
            let cause = TerrainError::EdgeWithoutHeights { name: "it".to_owned() };
            Some(format!("{name} was not measured: {cause}."))
        } else if self.net_m3.is_none() {
            Some(format!("{name} was not measured: it has no data."))
        } else if self.area.no_data_share >= MIN_WARNED_SHARE {
            let percent = 100.0 * self.area.no_data_share.min(1.0 - MIN_WARNED_SHARE);
            Some(format!("{percent:.1}% of {name} has no data, and is left out of its volumes."))
        } else {
            None
        }
    }
}

struct OffsetWarning {
    fault: String,
    remedy: String,
}

/// One warning serves for all the polygons, since they share their surveys.
fn offset_warning(layer: &Selection, base: &Base, polygons: &[RegionVolume]) -> Option<OffsetWarning> {
    let offset = polygons.iter().filter_map(|polygon| Some((polygon, polygon.surroundings?)));
    let offset = offset.filter(|(_, around)| around.is_offset);
    let base = base.layer()?;
    let (polygon, around) = offset.max_by(|(a, _), (b, _)| a.area.area_m2.total_cmp(&b.area.area_m2))?;
    let place = if polygon.name == layer.to_string() {
        "on most of their ground".to_owned()
    } else {
        format!("around {}", polygon.name)
    };
    // A whole theme would name the base's scenes too.
    let layer = dated(layer, &polygon.vintages);
    let base = dated(base, &polygon.base_vintages);
    let how = match around.shift_m {
        Some([east, north]) => format!("about {:.2} m to one side of", east.hypot(north)),
        None if around.offset_m > 0.0 => format!("{:.2} m above", around.offset_m),
        None => format!("{:.2} m below", -around.offset_m),
    };
    Some(OffsetWarning {
        fault: format!("The surveys are offset: {place}, {layer} lies {how} {base}, and the volumes include that."),
        remedy: format!("`terra align {layer} --to {base}` brings them together."),
    })
}

/// The newest of a layer's dates that were used.
fn dated(layer: &Selection, vintages: &[String]) -> String {
    match vintages.first() {
        Some(vintage) if layer.alone().is_none() => format!("{}@{vintage}", layer.theme),
        _ => layer.to_string(),
    }
}
