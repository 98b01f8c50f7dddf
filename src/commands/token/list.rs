//! `terra token list`.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use terra_grid::ThemeName;
use terra_tileserver::{Token, Tokens};
use terra_warehouse::{OverlayName, ProjectName, Snapshot, ThemeKeys};

use crate::commands::Context;
use crate::commands::text::moment;

#[derive(Serialize)]
struct Listing<'a> {
    tokens: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    themes: Vec<ThemeName>,
    overlays: &'a [OverlayName],
    projects: &'a [ProjectName],
    operator: bool,
    created: Timestamp,
    expires: Option<Timestamp>,
    expired: bool,
}

pub fn report(snapshot: &Snapshot, context: &Context) -> Result<()> {
    let tokens = Tokens::read(snapshot)?;
    let keys = &snapshot.theme_access()?.keys;
    let listing = Listing { tokens: tokens.list().iter().map(|token| Listed::of(token, keys)).collect() };
    context.report(&listing, || listing.text())
}

impl Listing<'_> {
    fn text(&self) -> String {
        if self.tokens.is_empty() {
            return "No tokens; make one with `terra token create`".to_owned();
        }
        self.tokens.iter().map(Listed::line).collect()
    }
}

impl<'a> Listed<'a> {
    fn of(token: &'a Token, keys: &ThemeKeys) -> Self {
        Self {
            name: &token.name,
            themes: token.grant.themes.iter().filter_map(|key| keys.theme_with(key)).collect(),
            overlays: &token.grant.overlays,
            projects: &token.grant.projects,
            operator: token.grant.operator,
            created: token.created,
            expires: token.expires,
            expired: token.has_expired(Timestamp::now()),
        }
    }

    fn line(&self) -> String {
        let overlays = self.overlays.iter().map(|overlay| format!("overlay {overlay}"));
        let projects = self.projects.iter().map(|project| format!("project {project}"));
        let opened: Vec<String> =
            self.themes.iter().map(ThemeName::to_string).chain(overlays).chain(projects).collect();
        let unlocks = if self.operator { "everything (operator)".to_owned() } else { opened.join(", ") };
        let expiry = match self.expires {
            Some(expires) if self.expired => format!("; EXPIRED {}", moment(expires)),
            Some(expires) => format!("; expires {}", moment(expires)),
            None => String::new(),
        };
        format!("{:<24} {}  {unlocks}{expiry}\n", self.name.escape_debug().to_string(), self.created.strftime("%F"))
    }
}
