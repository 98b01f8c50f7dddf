//! A file that is no stored scene's source: a correction from another folder, an earlier version, or a new scene.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{EarlierVersions, Failure, Identifier, OpenFile, replaces_different_files};
use crate::inspect::{self, Inspection};
use crate::load::addition::Claim;
use crate::load::namesakes::OtherVersions;
use crate::load::outcome::Outcome;
use crate::load::relatives::{Relation, Relative};
use crate::load::remembered::inspect_as;
use crate::load::{namesakes, scope};
use crate::report::{NoteKind, Rejection};
use crate::scene::LoadedScene;

impl Identifier<'_> {
    /// Unless the load names another theme, a new scene takes the settings of its closest relative. So what was private
    /// or cut away stays so when it is loaded under another date. A file's picture and its indices take them
    /// from each other in any theme, so that they lie exactly together.
    pub(super) fn inspect_as_new(
        &self,
        file: &OpenFile,
        relatives: &[Relative],
        at_path: &[LoadedScene],
    ) -> Result<Inspection, Rejection> {
        let is_in_theme = |scene: &LoadedScene| scope::includes_theme_of(self.given, scene);
        let is_other_reading = |Relative { scene, relation }: &Relative| {
            relation.has_same_content() && self.given.replace_reading_of(&scene.description.settings)
        };
        let eligible = relatives.iter().filter(|relative| is_in_theme(&relative.scene) || is_other_reading(relative));
        let closest = eligible.min_by_key(|Relative { scene, relation }| {
            (
                !is_in_theme(scene),
                *relation,
                !scope::is_in_default_theme(&scene.description),
                Reverse(scene.description.layer.vintage),
            )
        });
        let mut inspection = match closest {
            Some(relative) => inspect_as(relative, self.given, &file.header, self.context)?,
            None => match self.displaced_by(file, at_path) {
                Some(relative) => inspect_as(&relative, self.given, &file.header, self.context)?,
                None => inspect::inspect(&file.header, self.given, self.context)?,
            },
        };
        if let Some(earlier) = at_path.iter().rfind(|scene| scene.description.layer == inspection.description.layer) {
            inspection.notes.push(NoteKind::EarlierSceneStays(earlier.id));
        }
        inspection.description.superseded.clear();
        Ok(inspection)
    }

    /// The scene that had the file's path and much of its ground, with its settings but not its date. Processing a flight
    /// again, or flying it again, never gives quite the same footprint.
    fn displaced_by(&self, file: &OpenFile, at_path: &[LoadedScene]) -> Option<Relative> {
        let is_near = |scene: &&LoadedScene| {
            scope::includes_theme_of(self.given, scene)
                && scene.recipe.georeference.holds_centre_of(file.header.layout().rect(), file.header.file_position)
        };
        let is_private =
            |scene: &LoadedScene| self.base.is_some_and(|base| base.is_private(&scene.description.layer.theme));
        let near = at_path.iter().filter(is_near);
        let scene = near.max_by_key(|scene| (is_private(scene), scene.description.version.modified_ns))?;
        Some(Relative { scene: scene.clone(), relation: Relation::Displaced })
    }

    /// For a file that no scene has the content or path of. It corrects its namesakes, or else it is a new scene.
    pub(super) fn correct_or_add(&self, file: &OpenFile, as_new: Inspection) -> Result<Vec<Outcome>, Failure> {
        let OtherVersions { mut namesakes, corrections } = match self.base {
            Some(base) => namesakes::find(&file.header, &as_new.description, self.given, base, self.context.today())?,
            None => OtherVersions::default(),
        };
        if namesakes.is_empty() && corrections.is_empty() {
            return Ok(vec![self.candidate(file, as_new, None)?]);
        }
        let content_hash = match &file.content_hash {
            Some(hash) => Arc::clone(hash),
            None => file.header.content_hash(self.context)?,
        };
        namesakes.retain(|scene| scene.content_hash != content_hash);
        let namesakes = self.of_its_flight(namesakes, &as_new)?;
        let relative = |scene: LoadedScene| {
            let scene = scene.with_exact_settings(file.header.file.sidecars.stamps(&self.context.scratch));
            Relative { scene, relation: Relation::Namesake }
        };

        if let Some(scene) = corrections.into_iter().find(|scene| scene.description.superseded.contains(&*content_hash))
        {
            if self.earlier_versions == EarlierVersions::LeaveOut {
                return Ok(vec![Outcome::Superseded { path: as_new.description.path().to_owned(), in_scene: scene }]);
            }
            if namesakes.is_empty() && scope::includes_theme_of(self.given, &scene) {
                let beside = self.inspect_as_new(file, &[relative(scene)], &[])?;
                return Ok(vec![self.candidate(file, beside, None)?]);
            }
        }

        if let Some(base) = self.base
            && let Some(private) = namesakes::private_beside_public(&namesakes, base)
        {
            let theme = private.description.layer.theme.clone();
            return Err(Rejection::NamesakeInOtherTheme { theme, kind: private.description.kind }.into());
        }
        let relatives: Vec<Relative> = namesakes::meant_by_load(namesakes).into_iter().map(relative).collect();
        let mut outcomes = self.match_each(file, &relatives.iter().collect::<Vec<_>>())?;
        if outcomes.is_empty() {
            return Ok(vec![self.candidate(file, as_new, None)?]);
        }
        if replaces_different_files(&outcomes) {
            return Err(Rejection::SeveralPredecessors.into());
        }

        let theme = &as_new.description.layer.theme;
        let is_theme_unsaid =
            !outcomes.iter().filter_map(Outcome::description).any(|scene| scene.layer.theme == *theme);
        for outcome in &mut outcomes {
            if is_theme_unsaid
                && let Outcome::Cut(candidate) = outcome
                && let Claim::Name { in_default_theme, .. } = &mut candidate.claim
            {
                *in_default_theme = Some(Box::new(as_new.clone()));
            }
        }
        Ok(outcomes)
    }
}
