//! Holds the scenes that were found against the warehouse, and settles what a load will do with each.

mod clashes;
mod identity;
mod layers;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use terra_warehouse::{Scene, Snapshot};

use crate::fault::guarded;
use crate::input::{self, Found, Input, SourceFile};
use crate::recipe::Record;
use crate::shard::Share;
use crate::source::Pages;
use crate::survey::{self, Surveyed};
use crate::{Error, Fault, Observer, Options, Progress};

#[derive(Default)]
pub struct Plan {
    pub added: Vec<Addition>,
    /// Stored scenes whose records change, but not their pixels, each with whether its file has moved.
    pub updated: Vec<(Scene, bool)>,
    pub unchanged: Vec<Scene>,
    pub rejects: Vec<(PathBuf, Fault)>,
    pub notes: Vec<String>,
    pub share: Option<Arc<Share>>,
}

pub struct Addition {
    pub surveyed: Surveyed,
    pub replaces: Option<Scene>,
    /// Shards have stored it, but perhaps not cut all of it.
    pub was_partial: bool,
}

/// What a load is planned against, and with.
pub struct Setting<'a> {
    /// `None` before there is a warehouse.
    pub base: Option<&'a Snapshot>,
    pub options: &'a Options,
    pub pages: &'a Arc<Pages>,
    /// A dry run reads no whole file, so it cannot tell that one has only been moved or touched.
    pub is_dry: bool,
}

enum Seen {
    Unchanged(Box<Scene>),
    Surveyed(Box<Surveyed>),
    NotAScene,
    Rejected(Fault),
}

pub fn plan(found: Found, setting: &Setting, observer: Observer) -> Result<Plan, Error> {
    let options_hash = xxhash_rust::xxh3::xxh3_64(
        format!("{:?}", Options { private: false, shard: None, ..setting.options.clone() }).as_bytes(),
    );
    let (done, scenes) = (AtomicU64::new(0), found.inputs.len() as u64);
    let look_at = |input: &Input| {
        let seen = look_at(input, options_hash, setting);
        observer(Progress::Surveying { done: done.fetch_add(1, Ordering::Relaxed) + 1, scenes });
        seen
    };
    observer(Progress::Surveying { done: 0, scenes });
    let seen: Vec<Seen> = found.inputs.par_iter().with_max_len(1).map(look_at).collect::<Result<_, _>>()?;

    let (mut plan, mut surveyed) = (Plan { rejects: found.rejects, ..Plan::default() }, Vec::new());
    for (input, seen) in found.inputs.into_iter().zip(seen) {
        match seen {
            Seen::Unchanged(scene) => plan.unchanged.push(*scene),
            Seen::Surveyed(scene) => surveyed.push(*scene),
            Seen::NotAScene => {}
            Seen::Rejected(fault) => plan.rejects.push((input.path, fault)),
        }
    }
    let mut surveyed = layers::settle(surveyed, setting, &mut plan)?;
    if let Some(shard) = setting.options.shard {
        let share = Share::of(shard, surveyed.iter().map(|surveyed| &surveyed.scene).chain(&plan.unchanged))?;
        surveyed.par_iter_mut().try_for_each(|Surveyed { scene, record, .. }| {
            record.is_partial = true;
            if !setting.is_dry && share.touches(scene)? {
                let hash = SourceFile::open(&scene.path).and_then(|file| file.hash());
                scene.hash = hash.map_err(|fault| Error::File { path: scene.path.clone(), fault })?;
            }
            Ok::<_, Error>(())
        })?;
        plan.share = Some(Arc::new(share));
    }
    identity::sort_out(surveyed, setting, &mut plan)?;
    clashes::reject(setting, &mut plan)?;
    // Every shard has to weigh all the scenes, but it keeps, and has read through, only its own.
    if let Some(share) = &plan.share {
        let is_ours: Vec<bool> =
            plan.added.iter().map(|addition| share.touches(&addition.surveyed.scene)).collect::<Result<_, _>>()?;
        let mut is_ours = is_ours.into_iter();
        plan.added.retain(|_| is_ours.next() == Some(true));
    }
    plan.rejects.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(plan)
}

/// Whether a plan still holds on top of a commit that another loader has made meanwhile.
pub fn still_holds(plan: &mut Plan, setting: &Setting) -> Result<bool, Error> {
    let rejected = plan.rejects.len();
    clashes::reject(setting, plan)?;
    Ok(plan.rejects.len() == rejected && layers::stretches_agree(plan, setting.base)?)
}

fn look_at(input: &Input, options_hash: u64, setting: &Setting) -> Result<Seen, Error> {
    let survey_stamp = survey::stamp(input, options_hash);
    let file_stamp = input::stamp(&input.path).ok().map(|(stamp, _)| stamp);
    for scene in setting.at_path(&input.path)? {
        let record = Record::of(&scene)?;
        if (Some(record.file_stamp), record.survey_stamp) == (file_stamp, survey_stamp) && !record.is_partial {
            return Ok(Seen::Unchanged(Box::new(scene)));
        }
    }
    let hashed = !setting.is_dry && setting.options.shard.is_none();
    match guarded(|| survey::survey(input, setting.options, survey_stamp, setting.pages, hashed)) {
        Ok(surveyed) => Ok(surveyed.map_or(Seen::NotAScene, |surveyed| Seen::Surveyed(Box::new(surveyed)))),
        Err(fault @ Fault::Scratch(_)) => Err(Error::File { path: input.path.clone(), fault }),
        Err(fault) => Ok(Seen::Rejected(fault)),
    }
}

impl Setting<'_> {
    fn at_path(&self, path: &Path) -> Result<Vec<Scene>, Error> {
        Ok(self.base.map(|base| base.scenes_at_path(path)).transpose()?.unwrap_or_default())
    }
}
