//! The styles that WMS offers, which are ways of colouring heights, differences and values.

use terra_grid::Kind;
use terra_mosaic::{Look, Style, View};

use crate::access::{RequestContext, VisibleLayer};
use crate::reply::{ApiError, Result};
use crate::request::{Params, style};
use crate::runtime::Lane;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WmsStyle {
    Default,
    /// In the whole layer's range, so that a client may ask for its map in pieces.
    Colour,
    /// In the range of each map's own area.
    Fitted,
}

impl WmsStyle {
    pub fn named(name: &str) -> Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "" | "default" => Ok(Self::Default),
            "colour" | "color" => Ok(Self::Colour),
            "fitted" => Ok(Self::Fitted),
            _ => Err(ApiError::invalid("STYLES", "expected default or, for heights and values, colour or fitted")),
        }
    }

    /// Those that the capabilities list. A layer with only one way to be drawn lists none.
    pub fn offered(layer: &VisibleLayer) -> &'static [Self] {
        match layer.kind() {
            _ if layer.is_coloured() => &[Self::Default, Self::Fitted],
            Kind::Relief => &[Self::Default, Self::Colour, Self::Fitted],
            _ => &[],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Colour => "colour",
            Self::Fitted => "fitted",
        }
    }

    pub fn title(self, layer: &VisibleLayer) -> &'static str {
        match self {
            Self::Default if layer.is_coloured() => "Colours",
            Self::Default => "Hillshade",
            Self::Colour => "Colour relief",
            Self::Fitted => "Colours fitted to the view",
        }
    }

    pub fn has_legend(self, layer: &VisibleLayer) -> bool {
        self != Self::Default || layer.is_coloured()
    }

    /// The layer in this style, with `RAMP`, `RANGE` and `UNIT` if it is coloured: one request may lay a difference
    /// over a hillshade. Its range is then fixed, so that whatever `TIME` picks from it agrees with its legend.
    pub async fn apply(
        self,
        layer: VisibleLayer,
        context: &RequestContext,
        params: &Params,
        view: Option<&View>,
    ) -> Result<VisibleLayer> {
        if self == Self::Default && !layer.is_coloured() {
            return Ok(layer);
        }
        if !layer.kind().holds_numbers() {
            return Err(ApiError::invalid("STYLES", format_args!("{} has only the default style", layer.selection())));
        }
        let asked = style::with_look(params, Look::Colour)?;
        let unit = asked.unit.filter(|_| layer.kind() == Kind::Relief);
        let mut layer = layer.in_style(Style { unit, ..asked })?;
        if let (Self::Fitted, Some(view)) = (self, view) {
            layer = layer.fitted_to(view).await?;
        }
        if layer.style().range.is_none() {
            layer = context.run(Lane::Small, move |_| layer.with_range_fixed()).await?;
        }
        Ok(layer)
    }
}
