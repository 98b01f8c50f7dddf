//! What a layer's colours mean.

use std::fmt;

use serde::Serialize;
use terra_warehouse::ThemeSummary;

use super::{Ramp, StyledLayer, ValueRange};

/// A label is right to this fraction of the range.
const LABEL_PRECISION: f64 = 1e-3;
/// Any more would not fit. Smaller numbers are written with an exponent, and so are those from `MAX_PLAIN_NUMBER` up.
const MAX_DECIMALS: f64 = 8.0;
const MAX_PLAIN_NUMBER: f64 = 1e9;
/// The name of an index is an abbreviation, and this long at most.
const MAX_INDEX_LETTERS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Legend {
    /// Such as "Height", "Change in height" or "NDVI".
    pub title: String,
    /// It may be a file's own text.
    pub unit: Option<String>,
    pub ramp: Ramp,
    pub range: ValueRange,
    #[serde(skip)]
    is_difference: bool,
}

impl StyledLayer {
    /// `summary` is its theme's. `None` if it is drawn from the stored pictures.
    pub fn legend(&self, summary: &ThemeSummary) -> Option<Legend> {
        let colouring = self.colouring?;
        let (quantity, unit) = match &summary.measure {
            Some(measure) => (quantity_name(measure.quantity.as_deref()), measure.unit.clone()),
            None => ("height".to_owned(), Some(colouring.unit.symbol().to_owned())),
        };
        let is_difference = self.selection.is_difference();
        let title = if is_difference { format!("Change in {quantity}") } else { capitalised(&quantity) };
        Some(Legend { title, unit, ramp: colouring.ramp, range: colouring.range, is_difference })
    }
}

impl Legend {
    /// The title with the unit.
    pub fn heading(&self) -> String {
        match &self.unit {
            Some(unit) => format!("{} ({unit})", self.title),
            None => self.title.clone(),
        }
    }

    /// For the low end, the middle and the high end.
    pub fn labels(&self) -> [String; 3] {
        let [low, high] = self.range.ends();
        let decimals = -((high - low) * LABEL_PRECISION).log10().floor();
        [low, low.midpoint(high), high].map(|number| {
            let sign = if self.is_difference && number > 0.0 { "+" } else { "" };
            if decimals > MAX_DECIMALS || number.abs() >= MAX_PLAIN_NUMBER {
                return format!("{sign}{number:.2e}");
            }
            let power = 10f64.powi(decimals.max(0.0) as i32);
            format!("{sign}{}", (number * power).round() / power + 0.0)
        })
    }
}

impl fmt::Display for Legend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [low, _, high] = self.labels();
        write!(f, "{} from {low} to {high}, in the ramp {}", self.heading(), self.ramp)
    }
}

/// As it is written within a sentence.
fn quantity_name(quantity: Option<&str>) -> String {
    let is_index = |name: &str| name.len() <= MAX_INDEX_LETTERS && (name.ends_with('i') || name.starts_with("nd"));
    match quantity {
        Some(name) if is_index(name) => name.to_uppercase(),
        Some(name) => name.to_owned(),
        None => "value".to_owned(),
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
