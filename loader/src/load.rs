//! A whole load, from paths to one commit.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use terra_grid::{Kind, ThemeName};
use terra_warehouse::{Location, Snapshot, Theme, Warehouse};

use crate::cut::{self, Cut, Entry, Estimate, Findings, Role};
use crate::input::{self, Found};
use crate::plan::{self, Addition, Plan, Setting};
use crate::publish::Publication;
use crate::source::Pages;
use crate::summary::{Action, Summary, summarise};
use crate::{Error, Observer, Options, Progress};

/// Says what [`load`] would do, from headers and samples. `base` is the warehouse's latest commit, if there is one.
pub fn dry_run(
    base: Option<&Snapshot>,
    paths: &[PathBuf],
    options: &Options,
    observer: Observer,
) -> Result<Summary, Error> {
    let pages = Pages::new();
    let mut plan = plan::plan(find(paths)?, &Setting { base, options, pages: &pages, is_dry: true }, observer)?;
    let cost = cut::estimate(&entries(&mut plan)?, decode_seconds(&plan), &pages, 0)?.unwrap_or_default();
    let mut summary = Summary { cost, ..summarise(&plan, &Findings::default()) };
    summary.scenes.iter_mut().filter(|scene| scene.action != Action::Unchanged).for_each(|scene| scene.id = None);
    Ok(summary)
}

/// Loads files and folders as one commit, making the warehouse if there is none.
pub fn load(location: &Location, paths: &[PathBuf], options: &Options, observer: Observer) -> Result<Summary, Error> {
    let found = find(paths)?;
    let change = Warehouse::open_or_create(location)?.begin(|| observer(Progress::Waiting))?;
    let (started, pages, base) = (Instant::now(), Pages::new(), Arc::clone(change.base()));
    let mut plan = plan::plan(found, &Setting { base: Some(&base), options, pages: &pages, is_dry: false }, observer)?;
    if plan.added.is_empty()
        && plan.updated.is_empty()
        && plan.unchanged.is_empty()
        && plan.rejects.is_empty()
        && plan.share.is_none()
    {
        return Err(no_imagery(paths));
    }
    let entries = entries(&mut plan)?;
    if let Some(free) = location.free_bytes()
        && let Some(needed) =
            cut::estimate(&entries, 0.0, &pages, free)?.map(|cost| cost.bytes).filter(|needed| *needed > free)
    {
        return Err(Error::NoRoom { needed_mb: needed.div_ceil(1_000_000), free_mb: free / 1_000_000 });
    }
    let cut = Cut::stage(&change, entries, &format!("{:?}", options.shard), Arc::clone(&pages), observer)?;
    let findings = cut.findings();

    let mut themes: BTreeMap<ThemeName, Kind> = BTreeMap::new();
    for Addition { surveyed, replaces, .. } in
        plan.added.iter().filter(|addition| !findings.failed.contains_key(&addition.surveyed.scene.id))
    {
        replaces.iter().for_each(|old| change.remove_scene(old.id));
        change.put_scene(surveyed.scene.clone());
        themes.insert(surveyed.scene.layer.theme.clone(), surveyed.kind);
    }
    plan.updated.iter().for_each(|(scene, _)| change.put_scene(scene.clone()));
    let repeated = plan.unchanged.iter().chain(plan.updated.iter().map(|(scene, _)| scene)).filter(|_| options.private);
    let repeated = repeated.filter(|scene| options.theme.as_ref().is_none_or(|theme| *theme == scene.layer.theme));
    let public = repeated.filter_map(|scene| base.theme(&scene.layer.theme)).filter(|stored| !stored.theme.private);
    themes.extend(public.map(|stored| (stored.theme.name.clone(), stored.theme.kind)));
    let has_news = !themes.is_empty() || !plan.updated.is_empty();
    for (name, kind) in themes {
        if options.private && base.theme(&name).is_some_and(|stored| !stored.theme.private) {
            plan.notes.push(format!("{name} is now private, which `terra undo` leaves alone"));
        }
        change.set_theme(Theme { name, kind, private: options.private });
    }

    let summary = summarise(&plan, &findings);
    if has_news || !summary.rejects.is_empty() {
        return Publication { action: "load", summary, started, observer }.commit(change, cut, |base| {
            let holds =
                plan::still_holds(&mut plan, &Setting { base: Some(base), options, pages: &pages, is_dry: false })?;
            if holds { Ok(()) } else { Err(Error::Overtaken) }
        });
    }
    let cost = Estimate { seconds: started.elapsed().as_secs_f64(), ..summary.cost };
    Ok(Summary { cost, mirrors_down: change.degraded(), ..summary })
}

/// Fails if there is nothing to load, before a warehouse is made for it.
fn find(paths: &[PathBuf]) -> Result<Found, Error> {
    let mut found = input::find(paths);
    if found.inputs.is_empty() && found.rejects.iter().all(|(path, _)| paths.contains(path) && !path.exists()) {
        return Err(found.rejects.pop().map_or_else(|| no_imagery(paths), |(path, fault)| Error::File { path, fault }));
    }
    Ok(found)
}

fn no_imagery(paths: &[PathBuf]) -> Error {
    Error::NoImagery { paths: paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ") }
}

fn decode_seconds(plan: &Plan) -> f64 {
    plan.added.iter().map(|addition| addition.surveyed.decode_seconds).sum()
}

fn entries(plan: &mut Plan) -> Result<Vec<Entry>, Error> {
    let mut entries = Vec::new();
    for Addition { surveyed, replaces, was_partial } in &mut plan.added {
        let (share, is_thorough) = (plan.share.clone(), *was_partial);
        entries.push(Entry {
            source: surveyed.source.take(),
            share: share.clone(),
            is_thorough,
            is_in_strips: surveyed.is_in_strips,
            ..Entry::new(surveyed.scene.clone(), surveyed.kind, Role::Added)?
        });
        if let Some(old) = replaces {
            // Other shards will never hear of the old version, so this one must clear whatever the new one leaves.
            let share =
                share.filter(|_| old.scale == surveyed.scene.scale && old.footprint == surveyed.scene.footprint);
            entries
                .push(Entry { share, ..Entry::new(old.clone(), surveyed.kind, Role::ReplacedBy(surveyed.scene.id))? });
        }
    }
    Ok(entries)
}
