//! Turns one side's profile into wedges, and says whether any of them proves that there is a collar.

use std::ops::Range;

use terra_raster::Rect;

use super::profile::{Line, Profile};
use super::straight_edge;
use crate::scene::collar::Wedge;

const MAX_EDGES_A_SIDE: usize = 64;
/// A long edge spans a quarter of its side, and at least the first of these. The second always suffices, because no
/// roof is that long and also at a corner of the picture.
const MIN_LONG_EDGE_PIXELS: u32 = 64;
const SURELY_LONG_EDGE_PIXELS: u32 = 1000;
/// To prove a collar, at least one line in so many of a long edge must be sharp.
const MAX_LINES_PER_SHARP_LINE: u32 = 3;

/// How much evidence it takes to remove a collar or a margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    BeyondDoubt,
    /// A person has said that there is one.
    Slight,
}

pub struct SideWedges {
    pub wedges: Vec<Wedge>,
    pub is_proven: bool,
}

fn long_edge_pixels(line_count: u32) -> u32 {
    (line_count / 4).clamp(MIN_LONG_EDGE_PIXELS, SURELY_LONG_EDGE_PIXELS)
}

pub fn is_long(wedge: &Wedge, picture: Rect) -> bool {
    wedge.lines[1] - wedge.lines[0] >= long_edge_pixels(wedge.side.line_count(picture))
}

/// Takes the longest straight edge, and then looks for more on each side of it.
pub fn along_edges(profile: &Profile, proof: Proof) -> SideWedges {
    let line_count = profile.line_count();
    let mut found = SideWedges { wedges: Vec::new(), is_proven: false };
    let mut unsearched = lines_joined_to_corners(profile);
    let mut edge_count = 0;

    while edge_count < MAX_EDGES_A_SIDE
        && let Some(lines) = unsearched.pop()
    {
        let Some(edge) = straight_edge::longest(profile, lines.clone()) else { continue };
        edge_count += 1;
        let first = *edge.span.start();
        let end = *edge.span.end() + 1;
        unsearched.extend([lines.start..first, end..lines.end]);

        let length = end - first;
        let is_long = length >= long_edge_pixels(line_count);
        let is_at_corner = edge.wedge.lines[0] == 0 || edge.wedge.lines[1] == line_count;
        // A short edge in the middle of a side is more likely a building beside the fill.
        if is_long || is_at_corner || length >= line_count / 10 || proof == Proof::Slight {
            found.wedges.push(edge.wedge);
            found.is_proven |=
                is_long && MAX_LINES_PER_SHARP_LINE * edge.point_count >= length || proof == Proof::Slight;
        }
    }
    found
}

/// The runs of lines whose fill joins a corner. Anything else at the border is a shadow or a roof.
fn lines_joined_to_corners(profile: &Profile) -> Vec<Range<u32>> {
    let all = 0..profile.line_count();
    let has_fill = |line: &&Line| line.depth > 0;
    let from_start = profile.lines.iter().take_while(has_fill).count() as u32;
    let from_end = profile.lines.iter().rev().take_while(has_fill).count() as u32;
    if from_start == all.end { vec![all] } else { vec![0..from_start, all.end - from_end..all.end] }
}

/// The lines that are fill from end to end.
pub fn over_blank_lines(profile: &Profile) -> Vec<Wedge> {
    let is_blank = |line: &Line| line.depth == profile.full_depth;
    let mut wedges = Vec::new();
    let mut start = 0;
    for run in profile.lines.chunk_by(|a, b| is_blank(a) == is_blank(b)) {
        let end = start + run.len() as u32;
        if is_blank(&run[0]) {
            wedges.push(profile.wedge(start..end, profile.full_depth.into(), 0.0));
        }
        start = end;
    }
    wedges
}
