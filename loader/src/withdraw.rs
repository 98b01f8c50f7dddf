//! Plans a withdrawal, which leaves the tiles as they would be had the scenes never been loaded.

use std::path::PathBuf;

use terra_grid::ThemeName;
use terra_warehouse::Snapshot;

use crate::plan::{Edit, Guards, Plan};
use crate::private_paths::PrivatePaths;
use crate::report::Error;
use crate::selector;

#[derive(Clone, Debug, Default)]
pub struct Withdrawal {
    /// Each is a scene's id, or the path of a file, zip or folder, which need not exist any more.
    pub selectors: Vec<PathBuf>,
    /// Only the scenes of this theme count.
    pub theme: Option<ThemeName>,
    pub guards: Guards,
}

pub fn plan(withdrawal: &Withdrawal, base: &Snapshot) -> Result<Plan, Error> {
    let scenes = selector::select(&withdrawal.selectors, withdrawal.theme.as_ref(), base)?;
    let known = PrivatePaths::read(base)?;
    let mut plan = Plan { guards: withdrawal.guards, ..Plan::default() };
    for old in scenes {
        let theme = &old.description.layer.theme;
        if base.is_private(theme) && known.theme_of(old.path()).is_none() {
            plan.private_paths.push((old.path().to_owned(), theme.clone()));
        }
        plan.edits.push(Edit::Remove { old });
    }
    Ok(plan)
}
