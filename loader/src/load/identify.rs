//! Works out what one file of a delivery means for the warehouse.

use std::cmp::Reverse;
use std::sync::Arc;

use terra_grid::Layer;
use terra_warehouse::Snapshot;

use super::addition::{Candidate, Claim};
use super::arrival::{Arrival, Comparison};
use super::namesakes::OtherVersions;
use super::outcome::{self, Outcome};
use super::relatives::{self, Hashing, Relation, Relative};
use super::remembered::{dating, inspect_as};
use super::{namesakes, scope, stamps};
use crate::context::Context;
use crate::find::SceneFile;
use crate::inspect::{self, Header, Inspection};
use crate::report::{Error, NoteKind, Rejected, Rejection};
use crate::scene::{LoadedScene, Settings, SettingsKnown};

pub enum Identified {
    /// A picture that is not meant as a scene has no outcomes.
    Outcomes(Vec<Outcome>),
    Rejected(Rejected),
}

/// What may go wrong with a file: it is rejected, or the whole change fails.
enum Failure {
    File(Rejection),
    Change(Error),
}

impl From<Rejection> for Failure {
    fn from(cause: Rejection) -> Self {
        Self::File(cause)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Change(error)
    }
}

/// What to do with a file that a scene's correction has replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EarlierVersions {
    LeaveOut,
    Load,
}

pub struct Identifier<'a> {
    pub context: &'a Context<'a>,
    pub base: Option<&'a Snapshot>,
    /// The settings that the load names.
    pub given: &'a Settings,
    pub earlier_versions: EarlierVersions,
    pub hashing: Hashing,
}

/// A file that has had to be opened.
struct OpenFile<'a> {
    header: Header<'a>,
    /// `None` if its content cannot be that of a stored scene, and has not been read.
    content_hash: Option<Arc<str>>,
}

impl Identifier<'_> {
    pub fn identify(&self, file: &SceneFile) -> Result<Identified, Error> {
        let path = file.source.path();
        match self.outcomes(file) {
            Ok(outcomes) => Ok(Identified::Outcomes(outcomes)),
            Err(Failure::File(cause)) if cause.stops_the_change() => Err(Error::file(path, cause)),
            Err(Failure::File(cause)) => Ok(Identified::Rejected(Rejected::new(path, cause))),
            Err(Failure::Change(error)) => Err(error),
        }
    }

    fn outcomes(&self, file: &SceneFile) -> Result<Vec<Outcome>, Failure> {
        let mut at_path = match self.base {
            Some(base) => LoadedScene::at_path(base, file.source.path())?,
            None => Vec::new(),
        };
        if !at_path.is_empty()
            && let Some(base) = self.base
        {
            let sidecars = file.sidecars.stamps();
            at_path = at_path.into_iter().map(|scene| scene.with_exact_settings(sidecars)).collect();
            if let Some(unchanged) = stamps::unchanged_scenes(file, sidecars, &at_path, self.given, base, self.context)?
            {
                return Ok(unchanged.into_iter().cloned().map(Outcome::Unchanged).collect());
            }
        }

        let Some(header) = Header::read(file, self.context)? else { return Ok(Vec::new()) };
        let content_hash = self.hash_if_it_may_be_stored(&header, &at_path)?;
        let relatives = match self.base {
            Some(base) => relatives::find(&header, content_hash.as_deref(), &at_path, base, self.context)?,
            None => Vec::new(),
        };
        let file = OpenFile { header, content_hash };

        let mut outcomes = self.match_stored_scenes(&file, &relatives)?;
        if outcomes.is_empty() {
            let as_new = self.inspect_as_new(&file, &relatives, &at_path)?;
            outcomes = self.correct_or_add(&file, as_new)?;
        }
        // Scenes of other layers are not this load's business, except that their source has turned up.
        for Relative { scene, relation } in relatives {
            let is_in_place = scene.recipe.georeference.geotransform == file.header.geotransform;
            if relation == Relation::Moved && is_in_place && !scope::includes(self.given, &scene) {
                outcomes.push(outcome::relink(scene, &file.header));
            }
        }
        Ok(outcomes)
    }

    fn hash_if_it_may_be_stored(&self, header: &Header, at_path: &[LoadedScene]) -> Result<Option<Arc<str>>, Failure> {
        let has_stamp = |scene: &&LoadedScene| scene.description.version.file_stamp == header.version.file_stamp;
        if let Some(scene) = at_path.iter().find(has_stamp) {
            return Ok(Some(Arc::clone(&scene.content_hash)));
        }
        match self.base {
            Some(base) if self.hashing.may_be_stored(header, at_path, base)? => {
                Ok(Some(header.content_hash(self.context)?))
            }
            _ => Ok(None),
        }
    }

    /// The outcomes for the stored scenes that the file is, if it is any. The closest relatives are tried first.
    fn match_stored_scenes(&self, file: &OpenFile, relatives: &[Relative]) -> Result<Vec<Outcome>, Rejection> {
        let in_scope = |relations: &[Relation]| -> Vec<&Relative> {
            let related = relatives.iter().filter(|relative| relations.contains(&relative.relation));
            related.filter(|relative| scope::includes(self.given, &relative.scene)).collect()
        };

        let mut outcomes = self.match_each(file, &in_scope(&[Relation::Same, Relation::Moved]))?;
        if outcomes.is_empty() {
            outcomes = self.match_each(file, &in_scope(&[Relation::Copied]))?;
        }
        let same: Vec<&LoadedScene> = in_scope(&[Relation::Same]).iter().map(|relative| &relative.scene).collect();
        if !same.is_empty() {
            outcomes.extend(self.catch_up_other_themes(file, in_scope(&[Relation::Overwritten]), &same));
            return Ok(outcomes);
        }

        // Otherwise it replaces them, in any layer that does not have it already.
        let has_it = |layer: &Layer| {
            outcomes.iter().filter_map(Outcome::stored_scene).any(|scene| scene.description.layer == *layer)
        };
        let mut overwritten = in_scope(&[Relation::Overwritten]);
        overwritten.retain(|relative| !has_it(&relative.scene.description.layer));
        let new_versions = self.match_each(file, &overwritten)?;
        if replaces_different_files(&new_versions) {
            return Err(Rejection::SeveralPredecessors);
        }
        if !new_versions.is_empty() {
            outcomes.retain(|outcome| !matches!(outcome, Outcome::Copy { .. }));
            outcomes.extend(new_versions);
        }
        Ok(outcomes)
    }

    /// Once this content has been loaded from this path, the scenes that had the path before are earlier flights, in the
    /// themes that have it. In another theme, one may instead be waiting for the same correction.
    fn catch_up_other_themes(
        &self,
        file: &OpenFile,
        mut overwritten: Vec<&Relative>,
        same: &[&LoadedScene],
    ) -> Vec<Outcome> {
        overwritten.retain(|relative| !scope::shares_theme(&relative.scene, same));
        // A file that does not suit such a scene's settings is no correction of it.
        let mut outcomes = self.match_each(file, &overwritten).unwrap_or_default();
        for outcome in &mut outcomes {
            if let Outcome::Cut(candidate) = outcome {
                candidate.claim = Claim::FormerPath;
            }
        }
        outcomes
    }

    /// For a file that no scene has the content or path of. It corrects its namesakes, or else it is a new scene.
    fn correct_or_add(&self, file: &OpenFile, as_new: Inspection) -> Result<Vec<Outcome>, Failure> {
        let OtherVersions { mut namesakes, corrections } = match self.base {
            Some(base) => namesakes::find(&file.header, &as_new.description, self.given, base)?,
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
        let relative = |scene: LoadedScene| {
            let scene = scene.with_exact_settings(file.header.file.sidecars.stamps());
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

    /// An outcome for each of these relatives that the file turns out to be.
    fn match_each(&self, file: &OpenFile, relatives: &[&Relative]) -> Result<Vec<Outcome>, Rejection> {
        let scenes: Vec<&LoadedScene> = relatives.iter().map(|relative| &relative.scene).collect();
        let mut outcomes = Vec::new();
        for relative in relatives {
            let stored = &relative.scene;
            let given = scope::settings_for(self.given, stored, &scenes);
            let mut inspection = inspect_as(relative, &given, &file.header, self.context)?;
            let outcome = match Arrival::of(relative.relation, Comparison::of(&inspection, stored), stored.id) {
                Arrival::New => continue,
                Arrival::Unchanged(_) if !self.changes_settings(relative, &inspection, &file.header) => {
                    Outcome::Unchanged(stored.clone())
                }
                Arrival::Unchanged(_) | Arrival::Moved(_) => outcome::update(stored, inspection),
                Arrival::NewVersionOf(_) => self.candidate(file, inspection, Some(relative))?,
                Arrival::RestOf(_) => {
                    // A copy does not take the place of a source that is still there.
                    if relative.relation == Relation::Copied {
                        inspection.description = (*stored.description).clone();
                        // It was just found intact, but may have been touched.
                        inspection.description.version.file_stamp = stored.description.source.version()?.stamp;
                    }
                    self.candidate(file, inspection, Some(relative))?
                }
                Arrival::CopyOf(_) => copy_of(stored, &inspection),
                Arrival::UnlikeCopyOf(_) => {
                    let has_new_settings = given.would_change(&stored.description.settings);
                    if has_other_sidecars(&inspection, stored, has_new_settings) {
                        return Err(Rejection::CopyWithOtherSidecars { other: stored.path().to_owned() });
                    }
                    if has_new_settings {
                        self.candidate(file, inspection, Some(relative))?
                    } else {
                        copy_of(stored, &inspection)
                    }
                }
            };
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    /// A file that was only touched is no change, and must not become one that undo takes back. Nor is it a change to
    /// have recovered a scene's settings, unless that took a person's word, which must then be remembered.
    fn changes_settings(&self, relative: &Relative, inspection: &Inspection, header: &Header) -> bool {
        let stored = &relative.scene.description;
        let found = &inspection.description.settings;
        if stored.settings_known == SettingsKnown::All {
            return stored.settings != *found;
        }
        let is_recovered_unaided = || {
            *self.given == Settings::default()
                || inspect_as(relative, &Settings::default(), header, self.context).is_ok()
        };
        stored.settings.attribution != found.attribution || !is_recovered_unaided()
    }

    /// Unless the load names another theme, a new scene takes the settings of its closest relative. So what was private
    /// or cut away stays so when it is loaded under another date.
    fn inspect_as_new(
        &self,
        file: &OpenFile,
        relatives: &[Relative],
        at_path: &[LoadedScene],
    ) -> Result<Inspection, Rejection> {
        let in_theme = relatives.iter().filter(|relative| scope::includes_theme_of(self.given, &relative.scene));
        let closest = in_theme.min_by_key(|Relative { scene, relation }| {
            (*relation, !scope::is_in_default_theme(&scene.description), Reverse(scene.description.layer.vintage))
        });
        let mut inspection = match closest {
            Some(relative) => inspect_as(relative, self.given, &file.header, self.context)?,
            None => inspect::inspect(&file.header, self.given, self.context)?,
        };
        if let Some(earlier) = at_path.iter().rfind(|scene| scene.description.layer == inspection.description.layer) {
            inspection.notes.push(NoteKind::EarlierSceneStays(earlier.id));
        }
        inspection.description.superseded.clear();
        Ok(inspection)
    }

    fn candidate(
        &self,
        file: &OpenFile,
        mut inspection: Inspection,
        replaces: Option<&Relative>,
    ) -> Result<Outcome, Rejection> {
        let mut content_hash = file.content_hash.clone();
        // Now, while it is open: a file in a zip would have to be unpacked again.
        if content_hash.is_none() && matches!(self.hashing, Hashing::EveryFile) {
            content_hash = Some(file.header.content_hash(self.context)?);
        }
        let dating_by = |scene: &LoadedScene| dating(&file.header, self.given, &scene.description);
        let claim = match replaces {
            Some(Relative { scene, relation: Relation::Overwritten }) => Claim::Path(dating_by(scene)),
            Some(Relative { scene, relation: Relation::Namesake }) => {
                Claim::Name { dating: dating_by(scene), in_default_theme: None }
            }
            _ => Claim::Content,
        };
        if let Some(earlier) = replaces.filter(|relative| !relative.relation.has_same_content()) {
            let superseded = &mut inspection.description.superseded;
            superseded.insert(earlier.scene.content_hash.to_string());
            superseded.retain(|hash| Some(hash.as_str()) != content_hash.as_deref());
        }
        let replaces = replaces.map(|relative| relative.scene.clone());
        Ok(Outcome::Cut(Box::new(Candidate { inspection, content_hash, replaces, claim })))
    }
}

fn copy_of(stored: &LoadedScene, copy: &Inspection) -> Outcome {
    Outcome::Copy { path: copy.description.path().to_owned(), of: stored.clone() }
}

/// A copy's sidecars may be the corrected ones, or a backup's stale ones. Nothing says which.
fn has_other_sidecars(copy: &Inspection, stored: &LoadedScene, has_new_settings: bool) -> bool {
    let ours = &copy.recipe;
    let theirs = &stored.recipe;
    let differs_as_settings_may =
        copy.description.crs != stored.description.crs || ours.band_mapping.nodata != theirs.band_mapping.nodata;
    ours.georeference.geotransform != theirs.georeference.geotransform
        || !stored.has_mask_like(&copy.description)
        || differs_as_settings_may && !has_new_settings
}

/// Several flights may have been loaded from one path or name, each into its own layer. A further one cannot be all of them.
fn replaces_different_files(outcomes: &[Outcome]) -> bool {
    let mut replaced = outcomes.iter().filter_map(Outcome::stored_scene);
    let Some(first) = replaced.next() else { return false };
    replaced.any(|other| other.content_hash != first.content_hash)
}
