//! `terra theme`.

use anyhow::Result;
use terra_grid::ThemeName;
use terra_warehouse::{Privacy, PrivacySet, Warehouse};

use super::advice::warehouse::warn_of;
use super::text::announce_wait;
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a theme public or private
    #[command(group = clap::ArgGroup::new("privacy").required(true))]
    Theme {
        name: ThemeName,
        /// Show it to anyone who can reach the server
        #[arg(long, group = "privacy")]
        public: bool,
        /// Show it only to those with a token for it
        #[arg(long, group = "privacy")]
        private: bool,
    },
}

pub fn run(Command::Theme { name, public, private: _ }: Command, context: &Context) -> Result<Outcome> {
    let privacy = if public { Privacy::Public } else { Privacy::Private };
    let set = Warehouse::open(&context.warehouse)?.set_privacy(&name, privacy, announce_wait)?;
    context.report(&set, || describe(&set))?;
    Ok(warn_of(&set.mirror_problems, context))
}

fn describe(set: &PrivacySet) -> String {
    let theme = &set.theme;
    let since = if set.commit.is_some() { "now" } else { "already" };
    if set.private {
        format!("{theme} is {since} private. Let a client see it with `terra token create NAME --theme {theme}`.")
    } else {
        format!("{theme} is {since} public: anyone who can reach the server sees all of it.")
    }
}
