//! Works out what one file of a delivery means for the warehouse.

use std::cmp::Reverse;
use std::sync::Arc;

use terra_warehouse::Snapshot;

use super::addition::Candidate;
use super::arrival::{Arrival, Comparison};
use super::outcome::{self, Outcome};
use super::relatives::{self, Hashing, Relation, Relative};
use super::remembered::inspect_as;
use super::{scope, stamps};
use crate::context::Context;
use crate::find::SceneFile;
use crate::inspect::{self, Header, Inspection};
use crate::report::{Error, NoteKind, Rejected, Rejection};
use crate::scene::{LoadedScene, Settings};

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

pub struct Identifier<'a> {
    pub context: &'a Context<'a>,
    pub base: Option<&'a Snapshot>,
    /// The settings that the load names.
    pub given: &'a Settings,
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
        let at_path = match self.base {
            Some(base) => LoadedScene::at_path(base, file.source.path())?,
            None => Vec::new(),
        };
        if let Some(unchanged) = stamps::unchanged_scenes(file, &at_path, self.given, self.context) {
            return Ok(unchanged.into_iter().cloned().map(Outcome::Unchanged).collect());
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
            outcomes.push(self.new_scene(&file, &relatives, &at_path)?);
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

        let as_own_source = self.match_each(file, &in_scope(&[Relation::Same, Relation::Moved]))?;
        if !as_own_source.is_empty() {
            return Ok(as_own_source);
        }
        let mut as_copy = self.match_each(file, &in_scope(&[Relation::Copied]))?;
        if !as_copy.is_empty() {
            // One scene that it is a copy of is enough to tell of.
            as_copy.truncate(1);
            return Ok(as_copy);
        }
        let as_new_version = self.match_each(file, &in_scope(&[Relation::Overwritten]))?;
        if replaces_different_files(&as_new_version) {
            return Err(Rejection::SeveralPredecessors);
        }
        Ok(as_new_version)
    }

    /// An outcome for each of these relatives that the file turns out to be.
    fn match_each(&self, file: &OpenFile, relatives: &[&Relative]) -> Result<Vec<Outcome>, Rejection> {
        let scenes: Vec<&LoadedScene> = relatives.iter().map(|relative| &relative.scene).collect();
        let mut outcomes = Vec::new();
        for relative in relatives {
            let stored = &relative.scene;
            let given = scope::settings_for(self.given, stored, &scenes);
            let inspection = inspect_as(relative, &given, &file.header, self.context)?;
            let outcome = match Arrival::of(relative.relation, Comparison::of(&inspection, stored), stored.id) {
                Arrival::New => continue,
                Arrival::Unchanged(_) if !outcome::changes_settings(stored, &inspection) => {
                    Outcome::Unchanged(stored.clone())
                }
                Arrival::Unchanged(_) | Arrival::Moved(_) => outcome::update(stored, inspection),
                Arrival::NewVersionOf(_) | Arrival::RestOf(_) => self.candidate(file, inspection, Some(stored))?,
                Arrival::CopyOf(_) => {
                    Outcome::Copy { path: inspection.description.path().to_owned(), of: stored.clone() }
                }
            };
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    /// Unless the load names another theme, a new scene takes the settings of its closest relative. So what was private
    /// or cut away stays so when it is loaded under another date.
    fn new_scene(
        &self,
        file: &OpenFile,
        relatives: &[Relative],
        at_path: &[LoadedScene],
    ) -> Result<Outcome, Rejection> {
        let in_theme = relatives.iter().filter(|relative| scope::includes_theme_of(self.given, &relative.scene));
        let closest = in_theme.min_by_key(|Relative { scene, relation }| {
            (*relation, !scope::is_in_default_theme(scene), Reverse(scene.description.layer.vintage))
        });
        let mut inspection = match closest {
            Some(relative) => inspect_as(relative, self.given, &file.header, self.context)?,
            None => inspect::inspect(&file.header, self.given, self.context)?,
        };
        if let Some(earlier) = at_path.iter().rfind(|scene| scene.description.layer == inspection.description.layer) {
            inspection.notes.push(NoteKind::EarlierSceneStays(earlier.id));
        }
        self.candidate(file, inspection, None)
    }

    fn candidate(
        &self,
        file: &OpenFile,
        inspection: Inspection,
        replaces: Option<&LoadedScene>,
    ) -> Result<Outcome, Rejection> {
        let mut content_hash = file.content_hash.clone();
        // Now, while it is open: a file in a zip would have to be unpacked again.
        if content_hash.is_none() && matches!(self.hashing, Hashing::EveryFile) {
            content_hash = Some(file.header.content_hash(self.context)?);
        }
        Ok(Outcome::Cut(Box::new(Candidate { inspection, content_hash, replaces: replaces.cloned() })))
    }
}

/// Several flights may have been loaded from one path, each into its own layer. A further one cannot be all of them.
fn replaces_different_files(outcomes: &[Outcome]) -> bool {
    let mut replaced = outcomes.iter().filter_map(|outcome| match outcome {
        Outcome::Cut(candidate) => candidate.replaces.as_ref(),
        _ => None,
    });
    let Some(first) = replaced.next() else { return false };
    replaced.any(|other| other.content_hash != first.content_hash)
}
