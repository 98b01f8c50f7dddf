//! Balances some scenes together: reduces them, ties each to its neighbours, solves, and finds their seams.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use terra_adjust::balance::{self, Contact, Depth, Field, Laid, Look, Patch, Reduction, RimPoint, Side, Tie};
use terra_raster::{Picture, Rgba};
use terra_warehouse::Snapshot;

use super::member::{Member, Part};
use super::pairs::{Finder, Neighbour};
use super::reference::{self, Reference};
use super::shelf::{Shelf, Shelved};
use super::{reduce, seams};
use crate::context::Context;
use crate::report::{Error, Progress, Rejection};
use crate::scene::Balance;

/// An overview has at most this many pixels. In a large block it has fewer, down to the second number, so that all of
/// them together have about the third.
const MAX_OVERVIEW_PIXELS: usize = 2 << 20;
const MIN_OVERVIEW_PIXELS: usize = 1 << 18;
const BLOCK_PIXELS: usize = 2 << 30;
/// A scene of another vintage that covers this share of one is a repeat flight, and not the next strip.
const MIN_REPEAT_SHARE: f64 = 0.6;

/// What to do about a member's file that turns out to be damaged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfDamaged {
    Fail,
    /// It is left without a balance, for the cutter to reject if it needs it.
    LeaveOut,
}

pub struct Solution {
    /// For each member, with `None` for one that stays as it is.
    pub balances: Vec<Option<Arc<Balance>>>,
    /// Between neighbours, before and after, in levels.
    pub differences: [f32; 2],
    /// How many free members have no tie to a neighbour, and how many have none to the reference.
    pub alone: usize,
    pub unmatched: usize,
}

/// A member's reduction, on the shelf.
struct Reduced {
    look: Look,
    rim: Shelved<RimPoint>,
    /// Only one that overlaps another keeps these.
    overview: Option<Shelved<Rgba>>,
    depth: Option<Shelved<u16>>,
}

pub struct Block<'a> {
    /// The free ones first.
    pub members: &'a [Member],
    /// Of each member that gets a seam.
    pub neighbours: Vec<Vec<Neighbour>>,
    pub context: &'a Context<'a>,
    shelf: Shelf,
    /// `None` for a member that is left out.
    reduced: Vec<Option<Reduced>>,
    steps_done: AtomicU64,
}

/// The free members must come first. There is at least one member.
pub fn solve(
    mut members: Vec<Member>,
    reference: Option<&Reference>,
    if_damaged: IfDamaged,
    base: &Snapshot,
    context: &Context,
) -> Result<Solution, Error> {
    let max_pixels = (BLOCK_PIXELS / members.len()).clamp(MIN_OVERVIEW_PIXELS, MAX_OVERVIEW_PIXELS);
    members.iter_mut().for_each(|member| member.reduce_to(max_pixels));
    context.in_pool(|| {
        let mut block = Block::new(&members, context)?;
        let reference_ties = block.reduce_all(reference, if_damaged, base)?;
        block.solve(reference_ties)
    })
}

impl<'a> Block<'a> {
    fn new(members: &'a [Member], context: &'a Context<'a>) -> Result<Self, Error> {
        let finder = Finder::new(members);
        let neighbours_of = |place: usize| {
            if members[place].gets_seam() { finder.neighbours_of(place, context.grids()) } else { Ok(Vec::new()) }
        };
        Ok(Self {
            members,
            neighbours: (0..members.len()).into_par_iter().map(neighbours_of).collect::<Result<_, _>>()?,
            context,
            shelf: Shelf::new(&context.scratch).map_err(|cause| Error::file(members[0].revision.path(), cause))?,
            reduced: Vec::new(),
            steps_done: AtomicU64::new(0),
        })
    }

    fn free_count(&self) -> usize {
        self.members.partition_point(|member| matches!(member.part, Part::Free))
    }

    fn take_step(&self) -> Result<(), Error> {
        let done = self.steps_done.fetch_add(1, Ordering::Relaxed);
        self.context.monitor.report(Progress::Balancing { done, steps: 2 * self.members.len() as u64 });
        self.context.monitor.stop_if_cancelled()
    }

    /// Gives the ties to the reference, which are made while each overview is at hand.
    fn reduce_all(
        &mut self,
        reference: Option<&Reference>,
        if_damaged: IfDamaged,
        base: &Snapshot,
    ) -> Result<Vec<Tie>, Error> {
        let mut overlaps = vec![false; self.members.len()];
        for (place, neighbours) in self.neighbours.iter().enumerate() {
            for near in neighbours.iter().filter(|near| near.overlap.is_some()) {
                overlaps[place] = true;
                overlaps[near.member] = true;
            }
        }
        let reduce = |(place, member): (usize, &Member)| {
            self.take_step()?;
            let Some(Reduction { overview, rim }) = self.reduce(member, if_damaged, base)? else {
                return Ok((None, None));
            };
            let mut look = Look::of(&overview, member.size(), balance::lattice_cells(self.members.len()));
            look.axes = member.placement(self.context.grids())?.axes();
            let tie = match reference {
                Some(reference) => {
                    self.tie_to_reference(place, Side { look: &look, pixels: &overview }, reference, base)?
                }
                None => None,
            };
            let shelve = || -> terra_reader::Result<Reduced> {
                let depth = overlaps[place].then(|| self.shelf.put(Depth::of(&overview).as_numbers())).transpose()?;
                let overview = overlaps[place].then(|| self.shelf.put(overview.pixels())).transpose()?;
                Ok(Reduced { look, rim: self.shelf.put(&rim)?, overview, depth })
            };
            Ok((Some(shelve().map_err(|cause| self.error(place, cause))?), tie))
        };
        let each = self.members.par_iter().enumerate().with_max_len(1);
        let (reduced, ties): (Vec<_>, Vec<_>) = each.map(reduce).collect::<Result<_, Error>>()?;
        self.reduced = reduced;
        Ok(ties.into_iter().flatten().collect())
    }

    fn reduce(&self, member: &Member, if_damaged: IfDamaged, base: &Snapshot) -> Result<Option<Reduction>, Error> {
        if let Part::Gone = member.part {
            return reference::from_tiles(member, &member.placement(self.context.grids())?, base).map(Some);
        }
        match reduce::from_file(member, self.context) {
            Ok(reduction) => Ok(Some(reduction)),
            Err(cause) if if_damaged == IfDamaged::LeaveOut && !cause.stops_the_change() => Ok(None),
            Err(cause) => Err(Error::file(member.revision.path(), cause)),
        }
    }

    fn error(&self, place: usize, cause: impl Into<Rejection>) -> Error {
        Error::file(self.members[place].revision.path(), cause)
    }

    /// `None` if it overlaps no other, or is left out.
    fn overview(&self, place: usize) -> Result<Option<Picture>, Error> {
        let Some(Reduced { overview: Some(shelved), .. }) = &self.reduced[place] else { return Ok(None) };
        let rect = self.members[place].rect();
        let pixels = self.shelf.get(shelved).map_err(|cause| self.error(place, cause))?;
        Ok(Some(Picture::new(rect.width, rect.height, pixels)))
    }

    /// Likewise. `field` is what its overview still lacks of its balanced colours.
    pub(super) fn laid(&self, place: usize, field: &Field) -> Result<Option<Laid>, Error> {
        let Some(Reduced { depth: Some(shelved), .. }) = &self.reduced[place] else { return Ok(None) };
        let Some(mut overview) = self.overview(place)? else { return Ok(None) };
        let rect = overview.rect();
        field.apply(&mut overview, rect, self.members[place].size());
        let depth = Depth::from_numbers(self.shelf.get(shelved).map_err(|cause| self.error(place, cause))?, rect);
        Ok(Some(Laid { overview, depth }))
    }

    fn tie_to_reference(
        &self,
        place: usize,
        own: Side<Picture>,
        reference: &Reference,
        base: &Snapshot,
    ) -> Result<Option<Tie>, Error> {
        let member = &self.members[place];
        let Some(backdrop) = reference.under(member, base)? else { return Ok(None) };
        let size = [backdrop.picture.width(), backdrop.picture.height()].map(f64::from);
        let look = Look::of(&backdrop.picture, size, balance::lattice_cells(self.members.len()));
        let placement = member.placement(self.context.grids())?;
        let locate = |points: &mut [[f64; 2]]| backdrop.locate(&placement, points);
        let looks = [own.look, &look];
        let patches =
            balance::in_overlap([own, Side { look: &look, pixels: &backdrop.picture }], member.rect(), &locate);
        Ok(Tie::new(place, None, looks, Contact::Reference, patches))
    }

    /// The ties that a free member makes. Of two free members, the first makes theirs if it has the second as a neighbour.
    fn ties_of(&self, place: usize) -> Result<Vec<Tie>, Error> {
        self.context.monitor.stop_if_cancelled()?;
        let Some(own) = &self.reduced[place] else { return Ok(Vec::new()) };
        let is_made = |near: &&Neighbour| {
            near.member < place && self.neighbours[near.member].iter().any(|its| its.member == place)
        };
        let placement = self.members[place].placement(self.context.grids())?;
        let own_overview = self.overview(place)?;
        let own_rim = self.shelf.get(&own.rim).map_err(|cause| self.error(place, cause))?;

        let mut ties = Vec::new();
        for near in self.neighbours[place].iter().filter(|near| !is_made(near)) {
            let Some(other) = &self.reduced[near.member] else { continue };
            let other_placement = self.members[near.member].placement(self.context.grids())?;
            let locate = |points: &mut [[f64; 2]]| placement.to_other(&other_placement, points);
            let free_other = Some(near.member).filter(|other| *other < self.free_count());
            let tie =
                |contact, patches: Vec<Patch>| Tie::new(place, free_other, [&own.look, &other.look], contact, patches);

            let mut found = None;
            if let (Some(window), Some(own_overview)) = (near.overlap, &own_overview)
                && let Some(overview) = self.overview(near.member)?
            {
                let sides =
                    [Side { look: &own.look, pixels: own_overview }, Side { look: &other.look, pixels: &overview }];
                found = tie(self.contact_in_overlap(place, near), balance::in_overlap(sides, window, &locate));
            }
            if found.is_none() {
                let rim = self.shelf.get(&other.rim).map_err(|cause| self.error(near.member, cause))?;
                let sides =
                    [Side { look: &own.look, pixels: &own_rim[..] }, Side { look: &other.look, pixels: &rim[..] }];
                found = tie(Contact::Edge, balance::along_edge(sides, near.reach, &locate));
            }
            ties.extend(found);
        }
        Ok(ties)
    }

    fn contact_in_overlap(&self, place: usize, near: &Neighbour) -> Contact {
        let [own, other] = [place, near.member].map(|place| &self.members[place]);
        let area_m2 = |member: &Member| member.rect().area() as f64 * member.pixel_m().powi(2);
        let shared_m2 = near.reach.area() as f64 * own.pixel_m().powi(2);
        let is_mostly_shared = shared_m2 > MIN_REPEAT_SHARE * area_m2(own).min(area_m2(other));
        if own.description().layer != other.description().layer && is_mostly_shared {
            Contact::Repeat
        } else {
            Contact::Overlap
        }
    }

    fn solve(&self, reference_ties: Vec<Tie>) -> Result<Solution, Error> {
        let free_count = self.free_count();
        let ties: Vec<Vec<Tie>> =
            (0..free_count).into_par_iter().map(|place| self.ties_of(place)).collect::<Result<_, _>>()?;
        let mut ties: Vec<Tie> = ties.into_iter().flatten().collect();
        let mut is_tied = vec![false; free_count];
        for place in ties.iter().flat_map(Tie::photos) {
            is_tied[place] = true;
        }
        let unmatched = free_count - reference_ties.len();
        ties.extend(reference_ties);

        let blank = Look::of(&Picture::empty(1, 1), [1.0; 2], 1);
        let look_of = |reduced: &Option<Reduced>| reduced.as_ref().map_or(blank, |reduced| reduced.look);
        let looks: Vec<Look> = self.reduced[..free_count].iter().map(look_of).collect();
        let mut fields = balance::solve(&looks, &mut ties);
        let differences = balance::differences(&ties, &fields);
        drop(ties);
        // The other members' overviews have their colours already.
        fields.resize(self.members.len(), Field::identity());

        let turns = seams::turns(self.members);
        let balance_of = |(place, member): (usize, &Member)| {
            self.take_step()?;
            let field = match &member.part {
                Part::Free if self.reduced[place].is_some() => &fields[place],
                Part::Moved(field) => field,
                Part::Free | Part::Fixed(_) | Part::Gone => return Ok(None),
            };
            let balance = Balance::new(field, self.seam_of(place, &turns, &fields)?);
            Ok(Some(Arc::new(balance.map_err(|cause| self.error(place, cause))?)))
        };
        let balances =
            self.members.par_iter().enumerate().with_max_len(1).map(balance_of).collect::<Result<_, Error>>()?;
        Ok(Solution { balances, differences, alone: is_tied.iter().filter(|is_tied| !**is_tied).count(), unmatched })
    }
}
