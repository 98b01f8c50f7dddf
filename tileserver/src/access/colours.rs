//! The style in which a visible layer is drawn, and its legend.

use terra_mosaic::{Legend, Style, StyledLayer, View};

use super::context::RequestContext;
use super::layer::VisibleLayer;
use crate::reply::Result;

impl VisibleLayer {
    /// Fails if it has nothing that the style could apply to.
    pub fn in_style(self, style: Style) -> Result<Self> {
        style.check(self.theme_summary()).map_err(terra_mosaic::Error::from)?;
        let mut layer = self;
        layer.style = style;
        Ok(layer)
    }

    pub fn style(&self) -> Style {
        self.style
    }

    /// Whether it is drawn from its numbers, and so has a legend.
    pub fn is_coloured(&self) -> bool {
        self.style.colours(self.selection(), self.kind())
    }

    /// With a range that is fitted to a view, unless it has been given one. Where the view has no numbers, it stays as it is.
    pub async fn fitted_to(self, view: &View) -> Result<Self> {
        if !self.is_coloured() || self.style.range.is_some() {
            return Ok(self);
        }
        let sample = terra_mosaic::sample_view(view.crs.clone(), view.extent)?;
        let mut layer = self.clone();
        let area = sample.clone();
        let fit = move |context: &RequestContext| {
            if let Some(range) = context.renderer().range_in(layer.snapshot(), layer.selection(), &area)? {
                layer.style = layer.style.fitted_to(range);
            }
            Ok(layer)
        };
        self.context.run_drawing(std::slice::from_ref(&self), &sample, fit).await
    }

    /// With the range that it would be drawn in now, which its vintages then keep. Blocks.
    pub fn with_range_fixed(mut self) -> Result<Self> {
        self.style.range = self.styled()?.colouring().map(|colouring| colouring.range);
        Ok(self)
    }

    /// `None` unless it is coloured. Blocks.
    pub fn legend(&self) -> Result<Option<Legend>> {
        Ok(self.styled()?.legend(self.theme_summary()))
    }

    /// With no range given, it has the whole layer's, so that its tiles agree. Blocks.
    pub(super) fn styled(&self) -> Result<StyledLayer> {
        let whole_range = || self.context.commit().whole_range(self.selection(), &self.context.state().renderer);
        self.style.apply(self.selection(), self.theme_summary(), whole_range)
    }
}
