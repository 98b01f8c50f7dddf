//! A file that has a stored scene's path or name, and not quite its date. Its picture tells a correction from a flight.

use super::{Failure, Identifier};
use crate::inspect::Inspection;
use crate::load::flights::DateMatch;
use crate::load::relatives::{Relation, Relative};
use crate::load::resemblance::{self, Subject};
use crate::load::{namesakes, scope};
use crate::report::{Error, Rejection};
use crate::scene::{Description, LoadedScene};

impl Identifier<'_> {
    /// The namesakes that a file may be a correction of. If it has a more exact date than one, or a doubtful date, then
    /// it is a flight of its own unless it shows that one's picture.
    pub(super) fn of_its_flight(
        &self,
        found: Vec<LoadedScene>,
        as_new: &Inspection,
    ) -> Result<Vec<LoadedScene>, Error> {
        let date = as_new.description.layer.vintage;
        let date_match = |scene: &Description| DateMatch::of(date, scene, self.context.today());
        let has_its_date = |scene: &Description| date.is_dated() && date_match(scene) == DateMatch::Same;

        let mut kept = Vec::new();
        for scene in namesakes::preferring(found, has_its_date) {
            let is_open = as_new.date_doubt.is_some() || date_match(&scene.description) == DateMatch::Finer;
            if !is_open || matches!(self.subject(as_new, &scene)?, Subject::Same | Subject::Similar) {
                kept.push(scene);
            }
        }
        Ok(kept)
    }

    /// A file that has overwritten a scene's, and gives another day of its year, is as a rule another flight. If it
    /// shows the same picture, a vintage of its own would leave on show whatever it was meant to correct.
    pub(super) fn reject_if_only_redated(&self, as_new: &Inspection, relatives: &[Relative]) -> Result<(), Failure> {
        let date = as_new.description.layer.vintage;
        for Relative { scene, relation } in relatives {
            let layer = &scene.description.layer;
            let is_near_in_time = !layer.vintage.is_dated() || layer.vintage.year() == date.year();
            if *relation == Relation::Overwritten
                && scope::includes(self.given, scene)
                && layer.vintage != date
                && is_near_in_time
                && self.subject(as_new, scene)? == Subject::Same
            {
                return Err(Rejection::SamePictureOtherDate { layer: layer.clone(), date }.into());
            }
        }
        Ok(())
    }

    fn subject(&self, as_new: &Inspection, stored: &LoadedScene) -> Result<Subject, Error> {
        let Some(base) = self.base else { return Ok(Subject::Other) };
        Ok(resemblance::to_stored(stored, as_new, base, self.context)?.subject)
    }
}
