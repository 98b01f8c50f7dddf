//! Decides one blank area from the scenes round it.
//!
//! Areas that meet across the borders of their pictures are one **group**. A group that ends within the survey is an
//! object on the ground. One that reaches the outside of the survey is fill, if any of its pictures takes it for that.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use terra_raster::Pixel;

use super::survey::{Spot, Survey};
use crate::report::Error;
use crate::scene::collar::contrast;
use crate::scene::{Blank, BlankArea, Region, Verdict};

/// Samples are taken this far beyond a picture's border, which is past any gap that rounding leaves between tiles.
const BEYOND_BORDER_PIXELS: u32 = 2;
const BORDER_SAMPLES: u64 = 128;
const INNER_SAMPLES: u64 = 32;
/// Fractions of an area's samples beyond the border. With the first in no picture or in fill, it reaches the outside.
const MIN_OPEN_FRACTION: f64 = 0.1;
/// With this many in fill that is beyond doubt, it is more of the same.
const MIN_BESIDE_FILL_FRACTION: f64 = 0.2;
/// No building lies on more scenes than this. It also bounds the work for one area.
const MAX_GROUP: usize = 256;
/// A smaller fraction of its picture is not worth decoding a neighbour for.
const MIN_COMPARED_FRACTION: f64 = 0.01;
/// In levels. In another picture the same roof or shadow may be this much less white or black.
const MAX_LIKE_WHITE_CONTRAST: u8 = 48;
const MAX_LIKE_BLACK_CONTRAST: u8 = 24;

/// A scene's number in the survey, and the area's in that scene's recipe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AreaId {
    pub scene: usize,
    pub area: usize,
}

/// What the other scenes have at some samples.
#[derive(Default)]
struct Elsewhere {
    sample_count: usize,
    /// The doubtful areas of the same colour that any sample is in.
    links: BTreeSet<AreaId>,
    /// For each sample that is in no such area, but in a neighbour's picture.
    in_pictures: Vec<Spot>,
    in_fill_count: usize,
    outside_count: usize,
}

impl Elsewhere {
    fn has_fraction(&self, count: usize, fraction: f64) -> bool {
        count > 0 && count as f64 >= fraction * self.sample_count as f64
    }
}

pub struct Judge<'a> {
    pub survey: Survey<'a>,
    beyond_borders: HashMap<AreaId, Rc<Elsewhere>>,
}

impl<'a> Judge<'a> {
    pub fn new(survey: Survey<'a>) -> Self {
        Self { survey, beyond_borders: HashMap::new() }
    }

    /// The area and those that it leads to. It stops once there are too many.
    pub fn group(&mut self, first: AreaId) -> Result<Vec<AreaId>, Error> {
        let mut group = vec![first];
        let mut seen = BTreeSet::from([first]);
        let mut next = 0;
        while next < group.len() && group.len() <= MAX_GROUP {
            group.extend(self.beyond_border(group[next])?.links.iter().filter(|link| seen.insert(**link)));
            next += 1;
        }
        Ok(group)
    }

    pub fn is_fill(&mut self, id: AreaId) -> Result<bool, Error> {
        let group = self.group(id)?;
        if group.len() > MAX_GROUP {
            return Ok(true);
        }
        let mut is_open = false;
        let mut is_taken_for_fill = false;
        for member in &group {
            let beyond = self.beyond_border(*member)?;
            is_open |= beyond.has_fraction(beyond.outside_count + beyond.in_fill_count, MIN_OPEN_FRACTION);
            is_taken_for_fill |= self.area(*member).verdict == Verdict::ProbablyFill
                || beyond.has_fraction(beyond.in_fill_count, MIN_BESIDE_FILL_FRACTION);
        }
        let is_enclosed_object = !is_open && group.len() > 1;
        if is_taken_for_fill && !is_enclosed_object && !self.goes_on_as_ground(id)? {
            return Ok(true);
        }
        self.hides_other_ground(id)
    }

    /// Whether most of what lies beyond the border has the area's colour too, in pictures that take it for ground.
    fn goes_on_as_ground(&mut self, id: AreaId) -> Result<bool, Error> {
        let beyond = self.beyond_border(id)?;
        let is_most = |count: usize| 2 * count > beyond.sample_count;
        Ok(is_most(beyond.in_pictures.len()) && is_most(self.count_likeness(id, &beyond.in_pictures)?.like))
    }

    /// Whether overlapping pictures show something else in most of the area.
    fn hides_other_ground(&mut self, id: AreaId) -> Result<bool, Error> {
        let picture = self.survey.scenes[id.scene].revision.recipe.georeference.rect();
        let pixels = &self.survey.shapes(id.scene)?.areas[id.area];
        if (pixels.area() as f64) < MIN_COMPARED_FRACTION * picture.area() as f64 {
            return Ok(false);
        }
        let within = self.look_elsewhere(id, &pixels.samples(INNER_SAMPLES))?;
        let is_most = |count: usize| 2 * count > within.sample_count;
        Ok(is_most(within.in_pictures.len()) && is_most(self.count_likeness(id, &within.in_pictures)?.unlike))
    }

    fn count_likeness(&mut self, id: AreaId, spots: &[Spot]) -> Result<Likeness, Error> {
        let blank = self.area(id).colour;
        let max_contrast = if blank == Blank::White { MAX_LIKE_WHITE_CONTRAST } else { MAX_LIKE_BLACK_CONTRAST };
        let mut counts = Likeness::default();
        for spot in spots {
            match self.survey.colour_at(*spot)? {
                colour if colour.is_empty() => {}
                colour if contrast(colour, blank.level()) <= max_contrast => counts.like += 1,
                _ => counts.unlike += 1,
            }
        }
        Ok(counts)
    }

    fn beyond_border(&mut self, id: AreaId) -> Result<Rc<Elsewhere>, Error> {
        if let Some(known) = self.beyond_borders.get(&id) {
            return Ok(Rc::clone(known));
        }
        let picture = Region::of_rect(self.survey.scenes[id.scene].revision.recipe.georeference.rect());
        let reach = self.survey.shapes(id.scene)?.areas[id.area].grown(BEYOND_BORDER_PIXELS);
        let line = reach.without(&picture.grown(BEYOND_BORDER_PIXELS - 1));
        // An odd step between samples falls on the left and the right side by turns.
        let step = (line.area() / BORDER_SAMPLES) as usize | 1;
        let samples: Vec<[i32; 2]> = line.samples(u64::MAX).into_iter().step_by(step).collect();
        let found = Rc::new(self.look_elsewhere(id, &samples)?);
        self.beyond_borders.insert(id, Rc::clone(&found));
        Ok(found)
    }

    fn look_elsewhere(&mut self, id: AreaId, samples: &[[i32; 2]]) -> Result<Elsewhere, Error> {
        let mut found = Elsewhere { sample_count: samples.len(), ..Elsewhere::default() };
        for spots in self.survey.elsewhere(id.scene, samples)? {
            let mut links = Vec::new();
            let mut in_picture = None;
            for spot in &spots {
                let shapes = self.survey.shapes(spot.scene)?;
                if shapes.sure_fill.contains(spot.pixel) {
                    continue;
                }
                let holding = (0..shapes.areas.len()).filter(|area| shapes.areas[*area].contains(spot.pixel));
                let ids = holding.map(|area| AreaId { scene: spot.scene, area });
                links.extend(ids.filter(|other| self.area(*other).colour == self.area(id).colour));
                in_picture = in_picture.or(Some(*spot));
            }
            match in_picture {
                Some(_) if !links.is_empty() => found.links.extend(links),
                Some(spot) => found.in_pictures.push(spot),
                None if spots.is_empty() => found.outside_count += 1,
                None => found.in_fill_count += 1,
            }
        }
        Ok(found)
    }

    pub fn area(&self, id: AreaId) -> &BlankArea {
        &self.survey.scenes[id.scene].revision.recipe.fill.0[id.area]
    }
}

/// How many spots have an area's colour, and how many have another.
#[derive(Default)]
struct Likeness {
    like: usize,
    unlike: usize,
}
