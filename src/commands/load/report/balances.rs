//! The summary of a balancing, for people.

use terra_grid::Layer;
use terra_loader::{BalanceOptions, Balanced, Colours, SceneAction, Summary};

use super::edits::cost_lines;
use super::{Detail, Tense, files, layer_names};
use crate::commands::text::{count, printable_lines};

pub fn text(summary: &Summary, options: &BalanceOptions, tense: Tense) -> String {
    let mut lines = files::note_lines(&summary.notes, Detail::Grouped);
    let changed = summary.scenes.iter().filter(|scene| scene.action != SceneAction::Unchanged).count();
    let layer = &options.layer;
    match options.colours {
        Colours::Original if changed == 0 => lines.push(format!("{layer} is not balanced.")),
        Colours::Original => {
            let verb = tense.choose("Took", "Would take");
            lines.push(format!("{verb} the balance off {} in {layer}", count(changed, "scene")));
        }
        Colours::Even | Colours::Matching(_) if changed == 0 => lines.push(format!("{layer} is balanced so already.")),
        Colours::Even | Colours::Matching(_) => {
            lines.extend(summary.balances.iter().flat_map(|block| block_lines(block, &options.colours, tense)));
        }
    }
    lines.extend(cost_lines(summary, tense));
    printable_lines(lines)
}

fn block_lines(block: &Balanced, colours: &Colours, tense: Tense) -> Vec<String> {
    let Balanced { layers, scenes, difference_before, difference_after, alone, unmatched } = block;
    let name = layer_names(&layers[0].theme, layers.iter().map(|layer| layer.vintage).collect());
    let mut lines =
        vec![format!("{} {} in {name}", tense.choose("Balanced", "Would balance"), count(*scenes, "scene"))];
    if alone < scenes {
        lines.push(format!("  neighbours differ by {difference_after:.1} levels, from {difference_before:.1}"));
    }
    if *alone > 0 {
        lines.push(format!("  {} with no neighbour to be compared with", count(*alone, "scene")));
    }
    if let (Colours::Matching(reference), Some(unmatched)) = (colours, unmatched) {
        lines.push(format!("  {} matched to {reference}", count(scenes - unmatched, "scene")));
    }
    lines
}

/// For a load.
pub fn step_line(layer: &Layer) -> String {
    format!("There are visible steps of colour between the scenes of {layer}; `terra balance {layer}` evens them out")
}
