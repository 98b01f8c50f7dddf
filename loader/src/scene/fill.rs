//! A scene's blank areas: flat black or white, of any shape, that reaches the outside of its picture.
//!
//! `inspect/fill/` finds them, and `load/neighbours/` settles those that one picture leaves in doubt. The recipe lists
//! their very pixels, so removing them takes no look at any colour.

use serde::{Deserialize, Serialize};

use super::collar::Collar;
use super::findings::{Basis, Findings, Subject};
use super::region::{PackedRegion, Region};
use crate::report::Rejection;

/// The colours that fill comes in. Zero height counts as black.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blank {
    Black,
    White,
}

impl Blank {
    pub const BOTH: [Self; 2] = [Self::Black, Self::White];

    pub fn level(self) -> u8 {
        match self {
            Self::Black => 0,
            Self::White => u8::MAX,
        }
    }

    pub fn of_level(level: f64) -> Option<Self> {
        Self::BOTH.into_iter().find(|colour| f64::from(colour.level()) == level)
    }
}

/// What a picture by itself shows an area to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// No neighbour can show otherwise.
    Fill,
    ProbablyFill,
    ProbablyGround,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlankArea {
    pub colour: Blank,
    pub verdict: Verdict,
    /// It follows the verdict, unless neighbours have shown otherwise.
    pub is_removed: bool,
    /// With the rim that is blended with it.
    pub pixels: PackedRegion,
}

impl BlankArea {
    pub fn new(colour: Blank, verdict: Verdict, pixels: &Region) -> Result<Self, Rejection> {
        Ok(Self { colour, verdict, is_removed: verdict != Verdict::ProbablyGround, pixels: pixels.pack()? })
    }

    pub fn is_in_doubt(&self) -> bool {
        self.verdict != Verdict::Fill
    }

    fn is_overruled(&self) -> bool {
        self.is_removed == (self.verdict == Verdict::ProbablyGround)
    }
}

/// All the fill that the scene's collar does not account for, and what may be fill.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fill(pub Vec<BlankArea>);

impl Fill {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn removes_any(&self) -> bool {
        self.0.iter().any(|area| area.is_removed)
    }

    pub fn removed(&self) -> Result<Region, Rejection> {
        self.pixels_of(|area| area.is_removed)
    }

    /// What is removed whatever the scene's neighbours show.
    pub fn beyond_doubt(&self) -> Result<Region, Rejection> {
        self.pixels_of(|area| !area.is_in_doubt())
    }

    fn pixels_of(&self, is_wanted: impl Fn(&BlankArea) -> bool) -> Result<Region, Rejection> {
        let wanted = self.0.iter().filter(|area| is_wanted(area));
        let regions: Vec<Region> = wanted.map(|area| area.pixels.unpack()).collect::<Result<_, _>>()?;
        Ok(Region::union_of(&regions))
    }

    /// Whether the two would remove the same pixels if neither scene had neighbours.
    pub fn is_alike_alone(&self, other: &Self) -> bool {
        fn removed_alone(fill: &Fill) -> impl Iterator<Item = (Verdict, &PackedRegion)> {
            let areas = fill.0.iter().map(|area| (area.verdict, &area.pixels));
            areas.filter(|(verdict, _)| *verdict != Verdict::ProbablyGround)
        }
        removed_alone(self).eq(removed_alone(other))
    }

    /// Says what is removed, by this and by the scene's collar.
    pub fn explain(&self, collar: &Collar, findings: &mut Findings) {
        let removes = |colour: Blank| {
            collar.colour() == Some(colour) || self.0.iter().any(|area| area.is_removed && area.colour == colour)
        };
        let answer = match Blank::BOTH.map(removes) {
            [true, true] => "black and white fill removed",
            [true, false] => "black fill removed",
            [false, true] => "white fill removed",
            [false, false] => "none",
        };
        let reason = match self.0.iter().find(|area| area.is_overruled()) {
            Some(area) if area.is_removed => "because its neighbours show that a blank area is no ground",
            Some(_) => "because a blank area at its border goes on into its neighbours, and ends there",
            None if self.removes_any() || !collar.is_empty() => "because it reaches the border and has a sharp edge",
            None if !self.is_empty() => "because the black or white at its border may be a shadow or a roof",
            None => return findings.set(Subject::Collar, Basis::Read, answer),
        };
        findings.explain(Subject::Collar, Basis::Guessed, answer, reason);
    }
}
