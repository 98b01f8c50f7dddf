//! Colour ramps, under the names that QGIS and Matplotlib give them.

use std::fmt;
use std::str::FromStr;

use colorous::Gradient;
use serde::{Serialize, Serializer};
use terra_raster::Rgba;

use crate::RequestError;

/// After a name, this turns the ramp end for end.
const REVERSED: &str = "_r";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ramp {
    scheme: Scheme,
    is_reversed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scheme {
    Spectral,
    Turbo,
    Viridis,
    Inferno,
    Greys,
    RedYellowGreen,
    RedBlue,
    BrownGreen,
}

impl Scheme {
    const ALL: [Self; 8] = [
        Self::Spectral,
        Self::Turbo,
        Self::Viridis,
        Self::Inferno,
        Self::Greys,
        Self::RedYellowGreen,
        Self::RedBlue,
        Self::BrownGreen,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Spectral => "spectral",
            Self::Turbo => "turbo",
            Self::Viridis => "viridis",
            Self::Inferno => "inferno",
            Self::Greys => "greys",
            Self::RedYellowGreen => "rdylgn",
            Self::RedBlue => "rdbu",
            Self::BrownGreen => "brbg",
        }
    }

    fn gradient(self) -> Gradient {
        match self {
            Self::Spectral => colorous::SPECTRAL,
            Self::Turbo => colorous::TURBO,
            Self::Viridis => colorous::VIRIDIS,
            Self::Inferno => colorous::INFERNO,
            Self::Greys => colorous::GREYS,
            Self::RedYellowGreen => colorous::RED_YELLOW_GREEN,
            Self::RedBlue => colorous::RED_BLUE,
            Self::BrownGreen => colorous::BROWN_GREEN,
        }
    }
}

impl Ramp {
    /// Blue low ground, and red high.
    pub(super) const HEIGHTS: Self = Self::of(Scheme::Spectral).reversed();
    /// Red cut, and blue fill.
    pub(super) const CHANGE: Self = Self::of(Scheme::RedBlue);

    /// For what a theme of values measures.
    pub(super) fn of_quantity(quantity: Option<&str>) -> Self {
        match quantity {
            Some("temperature") => Self::of(Scheme::Inferno),
            Some("ndwi") => Self::of(Scheme::RedBlue),
            Some(index) if is_vegetation_index(index) => Self::of(Scheme::RedYellowGreen),
            _ => Self::of(Scheme::Viridis),
        }
    }

    /// For a difference of it: warmer is red, and more vegetation is green.
    pub(super) fn of_change_in(quantity: Option<&str>) -> Self {
        match quantity {
            Some("temperature") => Self::CHANGE.reversed(),
            Some(index) if is_vegetation_index(index) => Self::of(Scheme::BrownGreen),
            _ => Self::CHANGE,
        }
    }

    /// So many colours, evenly spaced from the low end to the high.
    pub fn colours(self, count: usize) -> Vec<Rgba> {
        let gradient = self.scheme.gradient();
        let colour = |index: usize| {
            let fraction = index as f64 / (count - 1) as f64;
            let colour = gradient.eval_continuous(if self.is_reversed { 1.0 - fraction } else { fraction });
            Rgba::of(colour.r, colour.g, colour.b)
        };
        (0..count).map(colour).collect()
    }

    const fn of(scheme: Scheme) -> Self {
        Self { scheme, is_reversed: false }
    }

    const fn reversed(self) -> Self {
        Self { scheme: self.scheme, is_reversed: !self.is_reversed }
    }
}

fn is_vegetation_index(quantity: &str) -> bool {
    matches!(quantity, "ndvi" | "ndre" | "gndvi" | "evi" | "savi" | "osavi" | "msavi" | "vari" | "lai")
}

impl FromStr for Ramp {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        let text = text.to_ascii_lowercase();
        let name = text.strip_suffix(REVERSED).unwrap_or(&text);
        match Scheme::ALL.into_iter().find(|scheme| scheme.name() == name) {
            Some(scheme) => Ok(Self { scheme, is_reversed: name != text }),
            None => Err(RequestError::UnknownRamp { known: Scheme::ALL.map(Scheme::name).join(", ") }),
        }
    }
}

impl Serialize for Ramp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Ramp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.scheme.name(), if self.is_reversed { REVERSED } else { "" })
    }
}
