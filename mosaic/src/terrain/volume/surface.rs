//! A layer read date by date, so that a volume can say which dates it came from.

use std::collections::BTreeSet;

use terra_grid::Vintage;

use crate::terrain::blocks::BlockPixels;
use crate::terrain::{Region, Terrain};
use crate::{Result, Selection, View};

pub struct Surface {
    /// The top one first.
    dates: Vec<(Vintage, Selection)>,
}

impl Surface {
    /// The dates of a layer that are near a region.
    ///
    /// Where the base's own date shows through the layer, the ground has not been flown again, and nothing is known of
    /// its change. So the layer stops above that date.
    pub fn over(
        terrain: &Terrain,
        layer: &Selection,
        base: Option<&Selection>,
        region: Option<&Region>,
    ) -> Result<Self> {
        let mut vintages = layer.vintages(terrain.snapshot)?;
        if vintages.len() == 1 || layer.is_difference() {
            return Ok(Self { dates: vec![(vintages[0].vintage, layer.clone())] });
        }
        if let Some(base) = base.filter(|base| base.theme == layer.theme && *base != layer) {
            let base_top = base.vintages(terrain.snapshot)?[0].vintage;
            if let Some(shared) = vintages.iter().position(|summary| summary.vintage == base_top) {
                vintages.truncate(shared.max(1));
            }
        }
        vintages.retain(|summary| region.is_none_or(|region| summary.bounds.intersects(&region.bounds())));
        let date = |vintage| (vintage, Selection::during(layer.theme.clone(), vintage));
        Ok(Self { dates: vintages.iter().map(|summary| date(summary.vintage)).collect() })
    }

    /// NaN where there is none. Each date that shows within the region is added to `shown`.
    pub fn heights(&self, terrain: &Terrain, pixels: &BlockPixels, shown: &mut BTreeSet<Vintage>) -> Result<Vec<f32>> {
        let mut dates = self.dates.iter();
        let Some((vintage, top)) = dates.next() else { return Ok(vec![f32::NAN; pixels.shares.len()]) };
        let mut heights = terrain.numbers(top, &pixels.view)?;
        if heights.iter().zip(&pixels.shares).any(|(height, share)| *share > 0.0 && !height.is_nan()) {
            shown.insert(*vintage);
        }
        for (vintage, date) in dates {
            let is_gap = |index: &usize| pixels.shares[*index] > 0.0 && heights[*index].is_nan();
            let gaps: Vec<usize> = (0..heights.len()).filter(is_gap).collect();
            if gaps.is_empty() {
                break;
            }
            let below = terrain.numbers(date, &pixels.view)?;
            if gaps.iter().any(|&gap| !below[gap].is_nan()) {
                shown.insert(*vintage);
            }
            for gap in gaps {
                heights[gap] = below[gap];
            }
        }
        Ok(heights)
    }

    /// A few pixels of the top date that has any of them.
    pub fn patch(&self, terrain: &Terrain, view: &View) -> Result<Option<Vec<f32>>> {
        for (_, date) in &self.dates {
            let heights = terrain.patch(date, view)?;
            if heights.iter().any(|height| !height.is_nan()) {
                return Ok(Some(heights));
            }
        }
        Ok(None)
    }
}
