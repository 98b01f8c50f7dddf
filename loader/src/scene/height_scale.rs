//! Gives values the size of heights, so that the rules which find a model's fill or compare two models serve for them.

use terra_raster::{Height, Value};
use terra_warehouse::Measure;

/// Far enough above zero for fill to lie at the foot of a cliff.
const USUAL_HEIGHT_M: f64 = 500.0;
/// Heights are the same if they are within 3 cm, which is then 0.3% of the values' range.
const USUAL_RELIEF_M: f64 = 10.0;

/// Metres for each unit of a scene's numbers.
#[derive(Clone, Copy)]
pub struct HeightScale(f64);

impl HeightScale {
    /// For telling values from a fill of zero. `measure` is `None` for relief, which stays as it is.
    pub fn by_magnitude(measure: Option<&Measure>) -> Self {
        Self::of(USUAL_HEIGHT_M, measure.map(magnitude))
    }

    /// For telling two scenes apart. `measure` is `None` for relief, which stays as it is.
    pub fn by_range(measure: Option<&Measure>) -> Self {
        let span = |measure: &Measure| {
            let [low, high] = measure.range;
            if high > low { high - low } else { magnitude(measure) }
        };
        Self::of(USUAL_RELIEF_M, measure.map(span))
    }

    fn of(metres: f64, size: Option<f64>) -> Self {
        Self(size.filter(|size| *size > 0.0).map_or(1.0, |size| metres / size))
    }

    pub fn apply(self, value: Value) -> Height {
        value.number().map_or(Height::EMPTY, |number| Height::of((f64::from(number) * self.0) as f32))
    }
}

fn magnitude(measure: &Measure) -> f64 {
    let [low, high] = measure.range;
    low.abs().max(high.abs())
}
