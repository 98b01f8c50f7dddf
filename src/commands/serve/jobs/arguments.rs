//! The command and flags of each kind of request.

use std::path::Path;

use terra_grid::Crs;
use terra_tileserver::jobs::{
    BadValue, DeliveredFiles, EditJob, JobOrder, JobRequest, JobSettings, LoadJob, OverlayImportJob, SiteJob, ThemeJob,
    given,
};

use super::answers;
use super::command_line::CommandLine;

type Result<T> = std::result::Result<T, BadValue>;

pub fn of(order: &JobOrder) -> Result<CommandLine> {
    let mut line = CommandLine::new(command_name(&order.request), order.inputs_folder.clone());
    let delivery = || order.delivery.as_ref().ok_or_else(|| bad("delivery", "name one"));
    match &order.request {
        JobRequest::Load(job) => load(job, delivery()?, &mut line)?,
        JobRequest::Edit(job) => edit(job, &mut line)?,
        JobRequest::Withdraw(job) => select(&job.scenes, job.force, &mut line),
        JobRequest::Align(job) => {
            line.option("to", Some(&job.to));
            select(&job.scenes, job.force, &mut line);
        }
        JobRequest::Balance(job) => {
            line.option("match", job.reference.as_deref());
            line.switch("off", job.off);
            select(std::slice::from_ref(&job.layer), job.force, &mut line);
        }
        JobRequest::Theme(job) => theme(job, &mut line),
        JobRequest::OverlayImport(job) => import_overlay(job, delivery()?, &mut line)?,
        JobRequest::OverlayAccess(job) => {
            line.operand(&job.name);
            access(job.private, job.project.as_deref(), &mut line);
        }
        JobRequest::OverlayRemove(job) => line.operand(&job.name),
        JobRequest::PlacesImport(job) => {
            whole_delivery(delivery()?, &mut line);
            line.option("credit", job.credit.as_deref());
        }
        JobRequest::Site(job) => site(job, order.delivery.as_ref(), &mut line)?,
        JobRequest::Undo(job) | JobRequest::Redo(job) => line.option("change", Some(&job.change.to_string())),
    }
    line.switch("dry-run", order.request.is_dry_run());
    line.unshown("json", None);
    for project in order.projects.iter().flatten() {
        line.unshown("only-project", Some(project.to_string().into()));
    }
    Ok(line)
}

fn command_name(request: &JobRequest) -> &'static str {
    match request {
        JobRequest::OverlayImport(_) => "overlay import",
        JobRequest::OverlayAccess(_) => "overlay access",
        JobRequest::OverlayRemove(_) => "overlay remove",
        JobRequest::PlacesImport(_) => "places import",
        one_word => one_word.kind(),
    }
}

fn load(job: &LoadJob, delivery: &DeliveredFiles, line: &mut CommandLine) -> Result<()> {
    whole_delivery(delivery, line);
    line.option("project", job.project.as_deref());
    line.switch("private", job.private == Some(true));
    settings(&job.settings, line)?;
    line.option("credit", job.settings.credit.as_deref());
    line.option("align", job.align.as_deref());
    line.option("shift", job.shift.as_deref());
    answers::add_table(&job.answers, line)?;
    line.switch("force", job.force);
    line.switch("keep-originals", true);
    line.switch("confined", true);
    if job.dry_run {
        line.unshown("thumbnails", Some(delivery.thumbnails.clone().into()));
    }
    Ok(())
}

fn whole_delivery(delivery: &DeliveredFiles, line: &mut CommandLine) {
    let is_one_folder = delivery.paths.iter().all(|path| path.as_str().starts_with(&format!("{}/", delivery.name)));
    line.path_operand(&delivery.folder, if is_one_folder { &delivery.name } else { "." });
}

fn edit(job: &EditJob, line: &mut CommandLine) -> Result<()> {
    settings(&job.settings, line)?;
    line.clearable("credit", job.settings.credit.as_deref());
    line.option("shift", job.shift.as_deref());
    line.switch("top", job.top);
    line.option("unset", Some(&job.unset.join(",")));
    line.switch("reset", job.reset);
    line.switch("private", job.private);
    line.switch("publish", job.publish);
    select(&job.scenes, job.force, line);
    Ok(())
}

fn select(selectors: &[String], is_forced: bool, line: &mut CommandLine) {
    for selector in selectors {
        line.operand(selector);
    }
    line.switch("force", is_forced);
}

/// All but the credit, since only an edit can drop that.
fn settings(settings: &JobSettings, line: &mut CommandLine) -> Result<()> {
    for (flag, value) in plain_settings(settings)? {
        line.option(flag, value);
    }
    for (flag, file_name, content) in file_settings(settings) {
        line.file_option(flag, file_name, content);
    }
    for (name, value) in &settings.fields {
        if name.contains('=') {
            return Err(bad("fields", "a field's name cannot hold ="));
        }
        line.option("set", Some(&format!("{name}={value}")));
    }
    Ok(())
}

/// By the names of their flags.
pub fn plain_settings(settings: &JobSettings) -> Result<[(&'static str, Option<&str>); 13]> {
    Ok([
        ("theme", settings.theme.as_deref()),
        ("date", settings.date.as_deref()),
        ("crs", checked_crs(settings.crs.as_deref())?),
        ("kind", settings.kind.as_deref()),
        ("bands", settings.bands.as_deref()),
        ("index", settings.index.as_deref()),
        ("alpha", settings.alpha.as_deref()),
        ("nodata", settings.nodata.as_deref()),
        ("stretch", settings.stretch.as_deref()),
        ("z-units", settings.z_units.as_deref()),
        ("unit", settings.unit.as_deref()),
        ("collar", settings.collar.as_deref()),
        ("model", settings.model.as_deref()),
    ])
}

/// Those that are given and that a command takes from a file: each one's flag, a name for its file, and its content.
pub fn file_settings(settings: &JobSettings) -> impl Iterator<Item = (&'static str, &'static str, &str)> {
    let all = [
        ("points", "control.points", &settings.points),
        ("cutline", "cutline.geojson", &settings.cutline),
        ("calibration", "calibration.csv", &settings.calibration),
    ];
    all.into_iter().filter_map(|(flag, file_name, content)| Some((flag, file_name, given(content.as_deref())?)))
}

/// `--crs` takes whatever is no system for the path of a file, which would be one on the server.
fn checked_crs(text: Option<&str>) -> Result<Option<&str>> {
    if let Some(text) = given(text) {
        Crs::parse(text).map_err(|cause| bad("crs", cause))?;
    }
    Ok(text.map(str::trim))
}

fn theme(job: &ThemeJob, line: &mut CommandLine) {
    line.operand(&job.theme);
    line.option("rename", job.rename.as_deref());
    line.clearable("title", job.title.as_deref());
    access(job.private, job.project.as_deref(), line);
    line.option("originals", job.originals.map(|are_offered| if are_offered { "allow" } else { "deny" }));
}

fn access(is_private: Option<bool>, project: Option<&str>, line: &mut CommandLine) {
    line.switch("private", is_private == Some(true));
    line.switch("public", is_private == Some(false));
    line.clearable("project", project);
}

fn import_overlay(job: &OverlayImportJob, delivery: &DeliveredFiles, line: &mut CommandLine) -> Result<()> {
    let is_shapefile = |path: &str| Path::new(path).extension().is_some_and(|it| it.eq_ignore_ascii_case("shp"));
    let file = match given(job.file.as_deref()) {
        Some(named) => only_file(delivery, |path| path == named),
        None => only_file(delivery, |_| true).or_else(|| only_file(delivery, is_shapefile)),
    };
    let file = file.ok_or_else(|| bad("file", "name one of the delivery's files"))?;
    line.path_operand(&delivery.folder.join(file), file);
    line.option("name", Some(&job.name));
    line.clearable("search", job.search.as_ref().map(|names| names.join(",")).as_deref());
    line.clearable("fields", job.fields.as_ref().map(|names| names.join(",")).as_deref());
    line.switch("all-fields", job.all_fields);
    line.clearable("label", job.label.as_deref());
    line.clearable("title", job.title.as_deref());
    line.option("colour", job.colour.as_deref());
    line.clearable("credit", job.credit.as_deref());
    line.option("layer", job.layer.as_deref());
    line.option("crs", checked_crs(job.crs.as_deref())?);
    access(job.private, given(job.project.as_deref()), line);
    Ok(())
}

fn site(job: &SiteJob, logo: Option<&DeliveredFiles>, line: &mut CommandLine) -> Result<()> {
    line.clearable("title", job.title.as_deref());
    line.clearable("about", job.about.as_deref());
    if let Some(delivery) = logo {
        let file = only_file(delivery, |_| true).ok_or_else(|| bad("logo", "upload one picture by itself"))?;
        line.path_option("logo", &delivery.folder.join(file), file);
    } else if job.logo.is_some() {
        line.clearable("logo", Some(""));
    }
    line.clearable("units", job.units.as_deref());
    line.clearable("crs", checked_crs(job.crs.as_deref())?);
    line.clearable("view", job.view.as_deref());
    line.clearable("layers", job.layers.as_deref());
    line.clearable("overlays", job.overlays.as_deref());
    Ok(())
}

/// `None` if none or several are wanted.
fn only_file(delivery: &DeliveredFiles, is_wanted: impl Fn(&str) -> bool) -> Option<&str> {
    let mut wanted = delivery.paths.iter().map(|path| path.as_str()).filter(|path| is_wanted(path));
    wanted.next().filter(|_| wanted.next().is_none())
}

pub fn bad(field: &'static str, cause: impl ToString) -> BadValue {
    BadValue { field, cause: cause.to_string() }
}
