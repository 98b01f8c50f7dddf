//! Tells repeated flights of one place from the days of one survey, which only meet at their edges.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use terra_grid::{Bounds, Layer, ThemeName, Vintage};
use terra_warehouse::Snapshot;

use crate::reply::Result;

/// A scene whose ground a later vintage has too.
#[derive(Clone, Copy)]
pub struct ReflownScene {
    pub vintage: Vintage,
    pub bounds: Bounds,
}

/// Two scenes are of the same ground if the centre of either lies in the other's box. Blocks.
pub fn find(
    snapshot: &Snapshot,
    theme: &ThemeName,
    vintages: impl Iterator<Item = Vintage>,
) -> Result<Vec<ReflownScene>> {
    let mut scenes = Vec::new();
    for vintage in vintages {
        let summaries = snapshot.scene_summaries(&Layer { theme: theme.clone(), vintage })?;
        scenes.extend(summaries.into_iter().map(|(_, summary)| (vintage, summary.bounds)));
    }
    let boxes = scenes.iter().enumerate().map(|(index, (_, bounds))| {
        let extent = bounds.unwrapped();
        GeomWithData::new(Rectangle::from_corners([extent.min_x, extent.min_y], [extent.max_x, extent.max_y]), index)
    });
    let boxes = RTree::bulk_load(boxes.collect());

    let mut is_reflown = vec![false; scenes.len()];
    for (index, (vintage, bounds)) in scenes.iter().enumerate() {
        for around in boxes.locate_all_at_point(&bounds.unwrapped().centre()) {
            let (other_vintage, _) = &scenes[around.data];
            is_reflown[index] |= other_vintage > vintage;
            is_reflown[around.data] |= vintage > other_vintage;
        }
    }
    let reflown = scenes.into_iter().zip(is_reflown).filter(|(_, is_reflown)| *is_reflown);
    Ok(reflown.map(|((vintage, bounds), _)| ReflownScene { vintage, bounds }).collect())
}
