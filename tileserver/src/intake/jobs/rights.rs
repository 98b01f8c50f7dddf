//! Who may ask for what, and who will see what a load makes.
//!
//! It is decided when a job is asked for, and again when it starts. An uploader gets one answer for whatever is not
//! theirs, whether or not it exists. The job itself is then kept to the projects that it names.

use std::collections::BTreeSet;

use terra_grid::ThemeName;
use terra_mosaic::Selection;
use terra_warehouse::{ProjectName, SceneId, Snapshot, ThemeAccess};

use super::request::{JobRequest, LoadJob, given};
use crate::intake::Caller;
use crate::reply::{ApiError, Result};
use crate::request::params::parse;

/// A command line has room for several times as many.
const MAX_SELECTORS: usize = 20_000;
const NO_IMAGERY: ApiError = ApiError::NotFound("scene, theme or vintage");
const ONLY_OPERATORS_PUBLISH: ApiError = ApiError::Forbidden("only an operator may make imagery public");

pub struct Allowed {
    /// With a load's project and privacy filled in.
    pub request: JobRequest,
    /// Those that an uploader's job changes or reads. `None` for an operator's.
    pub projects: Option<BTreeSet<ProjectName>>,
}

pub fn allow(mut request: JobRequest, caller: &Caller, snapshot: &Snapshot) -> Result<Allowed> {
    let mut check = Check { caller, snapshot, access: snapshot.theme_access()?, projects: BTreeSet::new() };
    match &mut request {
        JobRequest::Load(job) => check.load(job)?,
        JobRequest::Edit(job) => {
            check.scenes(&job.scenes)?;
            if job.publish && !caller.is_operator() {
                return Err(ONLY_OPERATORS_PUBLISH);
            }
            if let Some(theme) = given(job.settings.theme.as_deref()) {
                check.target(&parse("theme", theme)?)?;
            }
        }
        JobRequest::Withdraw(job) => check.scenes(&job.scenes)?,
        JobRequest::Align(job) => {
            check.scenes(&job.scenes)?;
            check.reference(Some(&job.to))?;
        }
        JobRequest::Balance(job) => {
            check.scenes(std::slice::from_ref(&job.layer))?;
            check.reference(job.reference.as_deref())?;
        }
        _ if caller.is_operator() => {}
        _ => return Err(ApiError::Forbidden("only an operator may do this")),
    }
    Ok(Allowed { request, projects: (!caller.is_operator()).then_some(check.projects) })
}

struct Check<'a> {
    caller: &'a Caller,
    snapshot: &'a Snapshot,
    access: &'a ThemeAccess,
    /// The caller's own, that the request has named so far.
    projects: BTreeSet<ProjectName>,
}

impl Check<'_> {
    fn load(&mut self, job: &mut LoadJob) -> Result<()> {
        let mut project =
            given(job.project.as_deref()).map(|name| parse::<ProjectName>("project", name)).transpose()?;
        let theme = given(job.settings.theme.as_deref()).map(|name| parse::<ThemeName>("theme", name)).transpose()?;
        if !self.caller.is_operator() {
            let own = self.uploaders_project(project)?;
            if job.private == Some(false) && !self.is_public(&own) {
                return Err(ONLY_OPERATORS_PUBLISH);
            }
            let answered = job.answers.iter().map(|answer| &answer.settings);
            for named in answered.chain([&job.settings]).filter_map(|settings| given(settings.theme.as_deref())) {
                self.target(&parse("theme", named)?)?;
            }
            job.project = Some(own.to_string());
            project = Some(own);
        }

        let is_new = match (&project, &theme) {
            (Some(project), _) => self.loaded_themes_in(project).next().is_none(),
            (None, Some(theme)) => self.snapshot.theme(theme).is_none(),
            (None, None) if job.private.is_some() || job.dry_run => false,
            (None, None) => {
                return Err(ApiError::invalid("private", "name a project or a theme, or say whether it is private"));
            }
        };
        job.private.get_or_insert(is_new);
        self.reference(job.align.as_deref())
    }

    fn uploaders_project(&mut self, named: Option<ProjectName>) -> Result<ProjectName> {
        let project = match (named, self.caller.projects.as_deref()) {
            (Some(named), _) if self.caller.may_use(&named) => named,
            (Some(_), _) => return Err(ApiError::Forbidden("that is not one of your projects")),
            (None, Some([only])) => only.clone(),
            (None, _) => return Err(ApiError::Missing("project")),
        };
        self.projects.insert(project.clone());
        Ok(project)
    }

    /// Whether an operator has already published some of it.
    fn is_public(&self, project: &ProjectName) -> bool {
        self.loaded_themes_in(project).any(|theme| !self.snapshot.is_private(theme))
    }

    fn loaded_themes_in<'a>(&'a self, project: &'a ProjectName) -> impl Iterator<Item = &'a ThemeName> {
        self.access.themes_in(project).filter(|theme| self.snapshot.theme(theme).is_some())
    }

    fn scenes(&mut self, selectors: &[String]) -> Result<()> {
        if !(1..=MAX_SELECTORS).contains(&selectors.len()) {
            return Err(ApiError::invalid("scenes", format_args!("expected from 1 to {MAX_SELECTORS}")));
        }
        for selector in selectors {
            let theme = self.theme_of(selector)?;
            self.target(&theme)?;
        }
        Ok(())
    }

    /// A theme that the job changes.
    fn target(&mut self, theme: &ThemeName) -> Result<()> {
        if self.caller.is_operator() {
            return Ok(());
        }
        let project = self.access.project_of(theme).filter(|project| self.caller.may_use(project));
        self.projects.insert(project.ok_or(NO_IMAGERY)?.clone());
        Ok(())
    }

    /// A layer that the job only reads.
    fn reference(&mut self, layer: Option<&str>) -> Result<()> {
        let Some(layer) = given(layer) else { return Ok(()) };
        let theme = self.theme_of(layer)?;
        let is_common = !self.snapshot.is_private(&theme) && self.access.project_of(&theme).is_none();
        if is_common { Ok(()) } else { self.target(&theme) }
    }

    /// It fails for anything else than a loaded scene or layer, which a command might take for a path.
    fn theme_of(&self, selector: &str) -> Result<ThemeName> {
        let in_theme = Selection::scene_named(selector);
        let id = in_theme.as_ref().map(|(_, id)| *id).or_else(|| selector.parse::<SceneId>().ok());
        if let Some(id) = id
            && let Some(scene) = self.snapshot.scene(id)?
            && in_theme.is_none_or(|(theme, _)| theme == scene.layer.theme)
        {
            return Ok(scene.layer.theme);
        }
        let selection = selector.parse::<Selection>().ok().filter(|selection| selection.find(self.snapshot).is_ok());
        selection.map(|selection| selection.theme).ok_or(NO_IMAGERY)
    }
}
