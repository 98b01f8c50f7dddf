//! `terra theme`.

use anyhow::Result;
use serde::Serialize;
use terra_grid::ThemeName;
use terra_loader::Rename;
use terra_warehouse::{
    CommitId, Downloads, MirrorProblem, Privacy, ProjectName, ThemeUpdate, ThemeUpdated, Title, Warehouse,
};

use super::advice::warehouse::warn_of;
use super::clearable::{OrNothing, or_nothing};
use super::load::{Bar, Machine};
use super::text::{announce_wait, printable_lines};
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rename a theme, give it a title, or say who may see it
    Theme(Arguments),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub struct Arguments {
    name: ThemeName,
    /// Its new name in URLs. Its tokens, title and project go with it
    #[arg(long, group = "change", value_name = "NEW")]
    rename: Option<ThemeName>,
    /// Its name for people, in the map and in GIS clients; "" takes it away
    #[arg(long, group = "change", value_name = "TEXT", value_parser = or_nothing::<Title>)]
    title: Option<OrNothing<Title>>,
    /// Show it to anyone who can reach the server
    #[arg(long, group = "change", conflicts_with = "private")]
    public: bool,
    /// Show it only to those with a token for it
    #[arg(long, group = "change")]
    private: bool,
    /// Move it into this project, whose tokens then open it; "" takes it out of any
    #[arg(long, group = "change", value_name = "NAME", value_parser = or_nothing::<ProjectName>)]
    project: Option<OrNothing<ProjectName>>,
    /// Whether those who see it may download its kept originals
    #[arg(long, group = "change", value_name = "HOW", ignore_case = true)]
    originals: Option<Originals>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Originals {
    Allow,
    Deny,
}

impl Arguments {
    fn update(&self) -> ThemeUpdate {
        ThemeUpdate {
            privacy: self.public.then_some(Privacy::Public).or(self.private.then_some(Privacy::Private)),
            title: self.title.clone().map(|OrNothing(title)| title),
            project: self.project.clone().map(|OrNothing(project)| project),
            downloads: self.originals.map(|originals| match originals {
                Originals::Allow => Downloads::Allowed,
                Originals::Deny => Downloads::Denied,
            }),
        }
    }
}

/// The theme after the change.
#[derive(Serialize)]
struct Changed<'a> {
    theme: &'a ThemeName,
    private: bool,
    /// `None` if nothing was changed.
    commit: Option<CommitId>,
    degraded: &'a [MirrorProblem],
}

pub fn run(Command::Theme(arguments): Command, context: &Context) -> Result<Outcome> {
    let warehouse = Warehouse::open(&context.warehouse)?;
    let was_private = warehouse.snapshot().is_private(&arguments.name);
    let update = arguments.update();
    let new_name = arguments.rename.as_ref().filter(|new_name| **new_name != arguments.name);
    let updated = match new_name {
        Some(new_name) => {
            let change = Rename { theme: arguments.name.clone(), new_name: new_name.clone(), update: update.clone() };
            rename(&change, &arguments, &warehouse)?
        }
        None if arguments.dry_run => {
            warehouse.require_theme(&warehouse.snapshot(), &arguments.name)?;
            ThemeUpdated { commit: None, mirror_problems: Vec::new() }
        }
        None => warehouse.update_theme(&arguments.name, &update, announce_wait)?,
    };

    let theme = new_name.unwrap_or(&arguments.name);
    let private = update.privacy.map_or(was_private, |privacy| privacy == Privacy::Private);
    let changed = Changed { theme, private, commit: updated.commit, degraded: &updated.mirror_problems };
    let renaming = arguments.rename.as_ref().map(|new_name| format!("{} is named {new_name}", arguments.name));
    let lines =
        if arguments.dry_run { planned(renaming, &update, theme) } else { done(renaming, &update, theme, was_private) };
    context.report(&changed, || printable_lines(lines))?;
    Ok(warn_of(&updated.mirror_problems, context))
}

fn rename(rename: &Rename, arguments: &Arguments, warehouse: &Warehouse) -> Result<ThemeUpdated> {
    let loader = arguments.machine.loader()?;
    let summary = Bar::during(|monitor| {
        if arguments.dry_run {
            loader.preview_rename(&warehouse.snapshot(), rename, monitor)
        } else {
            loader.rename(warehouse, rename, monitor)
        }
    })?;
    Ok(ThemeUpdated { commit: summary.commit, mirror_problems: summary.mirror_problems })
}

fn planned(renaming: Option<String>, update: &ThemeUpdate, theme: &ThemeName) -> Vec<String> {
    let changes = renaming.into_iter().chain(update.describe(theme)).map(|change| format!("Afterwards, {change}."));
    changes.chain(["Nothing was changed.".to_owned()]).collect()
}

fn done(renaming: Option<String>, update: &ThemeUpdate, theme: &ThemeName, was_private: bool) -> Vec<String> {
    let others = ThemeUpdate { privacy: None, ..update.clone() }.describe(theme);
    let mut lines: Vec<String> = renaming.into_iter().chain(others).map(|change| format!("Now {change}.")).collect();
    let since = |is_private: bool| if was_private == is_private { "already" } else { "now" };
    lines.extend(update.privacy.map(|privacy| match privacy {
        Privacy::Private => format!(
            "{theme} is {} private. Let a client see it with `terra token create NAME --theme {theme}`.",
            since(true)
        ),
        Privacy::Public => {
            format!("{theme} is {} public: anyone who can reach the server sees all of it.", since(false))
        }
    }));
    lines
}
