//! Works out what one file of a delivery means for the warehouse.
//!
//! A file that is related to a stored scene is inspected with that scene's settings, under those that the load names.
//! So a scene's theme, cutline and the rest follow it through moves and new versions.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use terra_grid::ThemeName;
use terra_warehouse::Snapshot;

use super::addition::Candidate;
use super::arrival::{Arrival, Comparison};
use super::recover;
use super::relatives::{self, Hashing, Relation, Relative};
use crate::context::Context;
use crate::find::SceneFile;
use crate::inspect::{self, Header, Inspection, RescaleChoice, dates};
use crate::report::{Error, NoteKind, Rejection};
use crate::scene::{Basis, Description, LoadedScene, Revision, Settings, SettingsKnown, SourceVersion, Subject};

/// What a file means for one scene. A file that is loaded into several themes has an outcome for each.
pub enum Outcome {
    Unchanged(LoadedScene),
    Copy {
        path: PathBuf,
        of: LoadedScene,
    },
    /// The scene has a new path or new settings, and the same pixels.
    Update {
        old: LoadedScene,
        new: Revision,
    },
    Cut(Box<Candidate>),
}

pub enum Failure {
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
    /// A picture that is not meant as a scene has no outcome.
    pub fn identify(&self, file: &SceneFile) -> Result<Vec<Outcome>, Failure> {
        let at_path = match self.base {
            Some(base) => LoadedScene::at_path(base, file.source.path())?,
            None => Vec::new(),
        };
        if let Some(unchanged) = self.unchanged_by_stamps(file, &at_path) {
            return Ok(unchanged.into_iter().map(Outcome::Unchanged).collect());
        }

        let Some(header) = Header::read(file, self.context)? else { return Ok(Vec::new()) };
        let file = OpenFile { content_hash: self.hash_if_it_may_be_stored(&header, &at_path)?, header };
        let relatives = match self.base {
            Some(base) => relatives::find(&file.header, file.content_hash.as_deref(), &at_path, base, self.context)?,
            None => Vec::new(),
        };

        let mut outcomes = self.as_stored_scenes(&file, &relatives)?;
        if outcomes.is_empty() {
            outcomes.push(self.as_new_scene(&file, &relatives, &at_path)?);
        }
        // Scenes of other layers are not this load's business, except that their source has turned up.
        for Relative { scene, relation } in relatives.into_iter().filter(|relative| !self.means(&relative.scene)) {
            if relation == Relation::Moved && scene.recipe.georeference.geotransform == file.header.geotransform {
                outcomes.push(relink(scene, &file.header));
            }
        }
        Ok(outcomes)
    }

    /// A load that names another theme or vintage than a scene's does not mean that scene.
    fn means(&self, scene: &LoadedScene) -> bool {
        self.means_theme_of(scene)
            && self.given.vintage.is_none_or(|vintage| vintage == scene.description.layer.vintage)
    }

    fn means_theme_of(&self, scene: &LoadedScene) -> bool {
        self.given.theme.as_ref().is_none_or(|theme| *theme == scene.description.layer.theme)
    }

    /// The settings that the load names for one of a file's scenes. If the file is in its kind's default theme and in
    /// others, a load that names no theme speaks only of the default one.
    fn given_for<'s>(&self, scene: &LoadedScene, mut all: impl Iterator<Item = &'s LoadedScene>) -> Settings {
        if !is_in_default_theme(scene) && all.any(is_in_default_theme) {
            Settings::default()
        } else {
            self.given.clone()
        }
    }

    /// The file's scenes, if its stamps show that opening it could find nothing new.
    fn unchanged_by_stamps(&self, file: &SceneFile, at_path: &[LoadedScene]) -> Option<Vec<LoadedScene>> {
        if at_path.is_empty() {
            return None;
        }
        let file_stamp = file.source.version().ok()?.stamp;
        let sidecar_stamp = file.sidecars.stamp();
        let has_stamp = |scene: &&LoadedScene| scene.description.version.file_stamp == file_stamp;
        let scenes: Vec<_> = at_path.iter().filter(has_stamp).filter(|scene| self.means(scene)).cloned().collect();

        let is_up_to_date = |scene: &LoadedScene| {
            let Description { version, settings, .. } = &*scene.description;
            let has_same_sidecars =
                version.sidecar_stamp.map_or(file.sidecars.is_empty(), |stamp| stamp == sidecar_stamp);
            let grids = self.context.resources.grids_fingerprint;
            has_same_sidecars
                && (grids.is_none() || grids == version.datum_grids)
                && !self.given_for(scene, scenes.iter()).would_change(settings)
                && !scene.is_partly_cut
        };
        let is_unchanged = !scenes.is_empty() && scenes.iter().all(is_up_to_date);
        is_unchanged.then_some(scenes)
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
    fn as_stored_scenes(&self, file: &OpenFile, relatives: &[Relative]) -> Result<Vec<Outcome>, Rejection> {
        for relations in [&[Relation::Same, Relation::Moved][..], &[Relation::Copied], &[Relation::Overwritten]] {
            let is_in_group =
                |relative: &&Relative| relations.contains(&relative.relation) && self.means(&relative.scene);
            let group: Vec<_> = relatives.iter().filter(is_in_group).collect();
            let mut outcomes = Vec::new();
            for relative in &group {
                let given = self.given_for(&relative.scene, group.iter().map(|relative| &relative.scene));
                outcomes.extend(self.as_stored_scene(file, relative, &given)?);
                // One scene that it is a copy of is enough to know.
                if let [Outcome::Copy { .. }] = outcomes[..] {
                    break;
                }
            }
            if replaces_different_files(&outcomes) {
                return Err(Rejection::SeveralPredecessors);
            }
            if !outcomes.is_empty() {
                return Ok(outcomes);
            }
        }
        Ok(Vec::new())
    }

    /// `None` if the file turns out not to be that scene.
    fn as_stored_scene(
        &self,
        file: &OpenFile,
        relative: &Relative,
        given: &Settings,
    ) -> Result<Option<Outcome>, Rejection> {
        let stored = &relative.scene;
        let inspection = self.inspect_as(relative, given, &file.header)?;
        let outcome = match Arrival::of(relative.relation, Comparison::of(&inspection, stored), stored.id) {
            Arrival::New => return Ok(None),
            Arrival::Unchanged(_) if !changes_settings(stored, &inspection) => Outcome::Unchanged(stored.clone()),
            Arrival::Unchanged(_) | Arrival::Moved(_) => update(stored, inspection),
            Arrival::NewVersionOf(_) | Arrival::RestOf(_) => self.cut(file, inspection, Some(stored))?,
            Arrival::CopyOf(_) => Outcome::Copy { path: inspection.description.path().to_owned(), of: stored.clone() },
        };
        Ok(Some(outcome))
    }

    /// Unless the load names another theme, a new scene takes the settings of its closest relative. So what was private
    /// or cut away stays so when it is loaded under another date.
    fn as_new_scene(
        &self,
        file: &OpenFile,
        relatives: &[Relative],
        at_path: &[LoadedScene],
    ) -> Result<Outcome, Rejection> {
        let in_theme = relatives.iter().filter(|relative| self.means_theme_of(&relative.scene));
        let closest = in_theme.min_by_key(|Relative { scene, relation }| {
            (*relation, !is_in_default_theme(scene), Reverse(scene.description.layer.vintage))
        });
        let mut inspection = match closest {
            Some(relative) => self.inspect_as(relative, self.given, &file.header)?,
            None => inspect::inspect(&file.header, self.given, self.context)?,
        };
        if let Some(earlier) = at_path.iter().rfind(|scene| scene.description.layer == inspection.description.layer) {
            inspection.notes.push(NoteKind::EarlierSceneStays(earlier.id));
        }
        self.cut(file, inspection, None)
    }

    /// Inspects the file as a version of a stored scene.
    fn inspect_as(&self, relative: &Relative, given: &Settings, header: &Header) -> Result<Inspection, Rejection> {
        let stored = &*relative.scene.description;
        let mut remembered = match stored.settings_known {
            SettingsKnown::All => stored.settings.clone(),
            SettingsKnown::ThoseInRecipe => recover::with_vintage(&relative.scene),
        };
        if relative.relation == Relation::Overwritten && gives_another_date(header, stored) {
            remembered.vintage = None;
        }
        let settings = given.over(&remembered);
        let mut inspection = match stored.settings_known {
            SettingsKnown::All => inspect::inspect(header, &settings, self.context)?,
            SettingsKnown::ThoseInRecipe => recover::inspect(header, settings, relative, self.context)?,
        };

        let description = &mut inspection.description;
        description.fields = stored.fields.clone();
        // A move can change the folder or the name that gave the vintage. It is still the same scene.
        let is_same_file = matches!(relative.relation, Relation::Same | Relation::Moved);
        if is_same_file && given.vintage.is_none() && description.layer.vintage != stored.layer.vintage {
            description.layer.vintage = stored.layer.vintage;
            description.captured = stored.captured;
            let text = format!("{}, as when it was loaded", stored.layer.vintage);
            description.findings.set(Subject::Vintage, Basis::Guessed, text);
        }
        Ok(inspection)
    }

    fn cut(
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

fn is_in_default_theme(scene: &LoadedScene) -> bool {
    scene.description.layer.theme == ThemeName::from(scene.description.kind)
}

/// Whether a file's name or tags give a date, and the stored scene's did not give that one.
fn gives_another_date(header: &Header, stored: &Description) -> bool {
    let Some(own) = dates::own_date(header.file.source.path(), &header.metadata.tags) else { return false };
    dates::own_date(stored.path(), &stored.tags).is_none_or(|before| before.date != own.date)
}

/// A file that was only touched is no change, and must not become one that undo takes back. Nor is it a change to have
/// recovered a scene's settings.
fn changes_settings(stored: &LoadedScene, inspection: &Inspection) -> bool {
    let before = &stored.description.settings;
    let after = &inspection.description.settings;
    match stored.description.settings_known {
        SettingsKnown::All => before != after,
        SettingsKnown::ThoseInRecipe => before.attribution != after.attribution,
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

/// The scene as just inspected, but with the name and date that gave it its place in the stack.
fn update(stored: &LoadedScene, inspection: Inspection) -> Outcome {
    let mut description = inspection.description;
    description.name = stored.description.name.clone();
    description.captured = stored.description.captured;
    if let RescaleChoice::NeedsStretch { .. } = inspection.recipe.rescale
        && let Some(stretch) = stored.recipe.rescale.stretch()
    {
        description.findings.set(Subject::Stretch, Basis::Guessed, format!("{stretch}, as when it was loaded"));
    }
    Outcome::Update { old: stored.clone(), new: Revision { description: Arc::new(description), ..stored.revision() } }
}

/// The scene with a new source, which has not been inspected with the scene's settings.
fn relink(stored: LoadedScene, header: &Header) -> Outcome {
    let before = &stored.description.version;
    let version = SourceVersion {
        sidecar_stamp: None,
        mask_hash: before.mask_hash.clone(),
        datum_grids: before.datum_grids,
        ..header.version
    };
    let description = Description { source: header.file.source.clone(), version, ..(*stored.description).clone() };
    Outcome::Update { new: Revision { description: Arc::new(description), ..stored.revision() }, old: stored }
}
