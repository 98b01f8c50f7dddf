//! Finds each member's neighbours, and where they lie in its overview. It reads no pixel.

use geo::CoordsIter;
use terra_grid::{DatumGrids, Extent};
use terra_raster::Rect;

use super::member::Member;
use crate::plan::{BoundsIndex, reach_of};
use crate::report::Error;
use crate::scene::footprint::pixel_extent;

/// Among frames that overlap many times, this many neighbours of each stand for the rest.
const MAX_NEIGHBOURS: usize = 20;
/// A neighbour may touch an overview within this many pixels of its footprint, counted in the coarser's.
const TOUCHING_PIXELS: f64 = 5.0;
/// A narrower overlap is compared as an edge.
const MIN_OVERLAP_PIXELS: u32 = 3;
const OUTLINE_STEPS: u32 = 8;

pub struct Neighbour {
    /// Its place in the block.
    pub member: usize,
    /// The part of the overview that it may touch.
    pub reach: Rect,
    /// The part that it may cover, if that is wide enough to compare.
    pub overlap: Option<Rect>,
}

pub struct Finder<'a> {
    members: &'a [Member],
    index: BoundsIndex<usize>,
}

impl<'a> Finder<'a> {
    pub fn new(members: &'a [Member]) -> Self {
        let index = BoundsIndex::of(members.iter().map(|member| reach_of(member.description())).enumerate());
        Self { members, index }
    }

    /// In the order of the block.
    pub fn neighbours_of(&self, own: usize, grids: &DatumGrids) -> Result<Vec<Neighbour>, Error> {
        let member = &self.members[own];
        let placement = member.placement(grids)?;
        let picture = pixel_extent(member.rect());
        let mut near: Vec<usize> = self.index.meeting(&reach_of(member.description())).collect();
        near.sort_unstable();
        near.dedup();

        let mut neighbours = Vec::new();
        for place in near.into_iter().filter(|place| *place != own) {
            let other = &self.members[place];
            let mut outline = outline_near(other, member);
            placement.to_overview(&mut outline);
            let is_whole = outline.as_flattened().iter().all(|along| along.is_finite());
            let around = Extent::around(outline).filter(|_| is_whole).unwrap_or(picture);
            let margin = TOUCHING_PIXELS * (other.pixel_m() / member.pixel_m()).max(1.0);
            let Some(reach) = pixels_in(&around.grown(margin), &picture) else { continue };
            let overlap = pixels_in(&around, &picture).filter(|rect| rect.width.min(rect.height) >= MIN_OVERLAP_PIXELS);
            neighbours.push(Neighbour { member: place, reach, overlap });
        }
        Ok(thinned(neighbours))
    }
}

/// In longitude and latitude. A rubber sheet says nothing sensible far beyond its picture, so it gets only the box that
/// the two share.
fn outline_near(other: &Member, member: &Member) -> Vec<[f64; 2]> {
    if member.georeference().rubber_sheet.is_none() {
        return other.description().footprint.outline.exterior_coords_iter().map(Into::into).collect();
    }
    let shared = reach_of(member.description()).intersection(&reach_of(other.description()));
    shared.map_or(Vec::new(), |shared| shared.unwrapped().outline(OUTLINE_STEPS))
}

fn pixels_in(area: &Extent, picture: &Extent) -> Option<Rect> {
    let both = area.intersection(picture)?;
    let [left, top, right, bottom] = [both.min_x, both.min_y, both.max_x, both.max_y].map(|edge| edge.round() as i64);
    (left < right && top < bottom).then(|| Rect::new(left, top, (right - left) as u32, (bottom - top) as u32))
}

/// Some with every size of overlap, so that the next strip is among them too.
fn thinned(mut neighbours: Vec<Neighbour>) -> Vec<Neighbour> {
    let step = neighbours.len().div_ceil(MAX_NEIGHBOURS).max(1);
    neighbours.sort_by_key(|neighbour| std::cmp::Reverse(neighbour.reach.area()));
    let mut kept: Vec<Neighbour> = neighbours.into_iter().step_by(step).collect();
    kept.sort_by_key(|neighbour| neighbour.member);
    kept
}
