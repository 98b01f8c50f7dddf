//! How a person asks for a layer to look, and what that comes to for one layer.

use std::str::FromStr;

use terra_grid::Kind;
use terra_raster::jpeg::Quality;
use terra_warehouse::ThemeSummary;

use super::{Colouring, Ramp, ValueRange};
use crate::{LengthUnit, RequestError, Selection};

/// Whatever is left out suits the layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Style {
    pub look: Look,
    pub ramp: Option<Ramp>,
    pub range: Option<ValueRange>,
    /// Of heights: those in a GeoTIFF, in a legend and in `range`.
    pub unit: Option<LengthUnit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Look {
    /// Relief is a hillshade, and a GeoTIFF holds the numbers themselves.
    #[default]
    Default,
    Colour,
}

/// A selection that is ready to be drawn.
#[derive(Clone, Debug)]
pub struct StyledLayer {
    pub(crate) selection: Selection,
    pub(crate) colouring: Option<Colouring>,
}

impl Style {
    /// A ramp or a range is a way of asking too.
    pub fn asks_for_colours(&self) -> bool {
        self.look == Look::Colour || self.ramp.is_some() || self.range.is_some()
    }

    /// Whether a layer is drawn from its numbers. Differences and values have no other picture.
    pub fn colours(&self, selection: &Selection, kind: Kind) -> bool {
        self.asks_for_colours() || selection.is_difference() || kind == Kind::Values
    }

    /// Fails if the theme has nothing that this style could apply to.
    pub fn check(&self, summary: &ThemeSummary) -> Result<(), RequestError> {
        let kind = summary.theme.kind;
        if self.asks_for_colours() && !kind.holds_numbers() {
            return Err(RequestError::NoColouring { theme: summary.theme.name.clone(), kind });
        }
        if self.unit.is_some() && kind != Kind::Relief {
            return Err(RequestError::NoUnit { theme: summary.theme.name.clone(), kind });
        }
        Ok(())
    }

    /// With round numbers, in its own unit, that hold a range of stored ones.
    pub fn fitted_to(self, stored: ValueRange) -> Self {
        Self { range: Some(self.round_range(stored)), ..self }
    }

    fn round_range(&self, stored: ValueRange) -> ValueRange {
        stored.in_unit(self.unit.unwrap_or_default().metres()).rounded_outward()
    }

    /// `fit` gives the usual range of the stored numbers. It is called only if that is needed.
    pub fn apply<E>(
        &self,
        selection: &Selection,
        summary: &ThemeSummary,
        fit: impl FnOnce() -> Result<ValueRange, E>,
    ) -> Result<StyledLayer, E> {
        if !self.colours(selection, summary.theme.kind) {
            return Ok(StyledLayer { selection: selection.clone(), colouring: None });
        }
        let unit = self.unit.unwrap_or_default();
        let range = match self.range {
            Some(range) => range,
            None => self.round_range(fit()?),
        };
        let ramp = self.ramp.unwrap_or_else(|| default_ramp(selection, summary));
        Ok(StyledLayer { selection: selection.clone(), colouring: Some(Colouring { ramp, range, unit }) })
    }
}

impl StyledLayer {
    /// `None` if it is drawn from the stored pictures.
    pub fn colouring(&self) -> Option<Colouring> {
        self.colouring
    }

    /// A ramp's colours are its meaning, so a JPEG must keep them for every pixel, as it does a map's.
    pub(crate) fn jpeg_quality(&self, kind: Kind) -> Quality {
        if self.colouring.is_some() { Quality::Lines } else { terra_tile::jpeg_quality(kind) }
    }
}

fn default_ramp(selection: &Selection, summary: &ThemeSummary) -> Ramp {
    match (&summary.measure, selection.is_difference()) {
        (Some(measure), false) => Ramp::of_quantity(measure.quantity.as_deref()),
        (Some(measure), true) => Ramp::of_change_in(measure.quantity.as_deref()),
        (None, false) => Ramp::HEIGHTS,
        (None, true) => Ramp::CHANGE,
    }
}

impl FromStr for Look {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        match text.to_ascii_lowercase().as_str() {
            "default" => Ok(Self::Default),
            "colour" | "color" => Ok(Self::Colour),
            _ => Err(RequestError::UnknownStyle),
        }
    }
}
