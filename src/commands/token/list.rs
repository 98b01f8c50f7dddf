//! `terra token list`.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use terra_grid::ThemeName;
use terra_tileserver::{Revocation, Role, Token, Tokens};
use terra_warehouse::{OverlayName, ProjectName, ThemeKeys, Warehouse};

use crate::commands::Context;
use crate::commands::text::moment;

#[derive(Serialize)]
struct Listing<'a> {
    tokens: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    role: Role,
    themes: Vec<ThemeName>,
    overlays: &'a [OverlayName],
    projects: &'a [ProjectName],
    /// Whether it unlocks every theme.
    operator: bool,
    created: Timestamp,
    made_by: Option<&'a str>,
    expires: Option<Timestamp>,
    expired: bool,
}

pub fn report(warehouse: &Warehouse, context: &Context) -> Result<()> {
    let revocations = Revocation::waiting(warehouse);
    let snapshot = warehouse.snapshot();
    let tokens = Tokens::read(&snapshot)?;
    let is_unrevoked = |token: &&Token| !revocations.iter().any(|revocation| revocation.is_of(token));
    let keys = &snapshot.theme_access()?.keys;
    let listing =
        Listing { tokens: tokens.list().iter().filter(is_unrevoked).map(|token| Listed::of(token, keys)).collect() };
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
            role: token.grant.role,
            themes: token.grant.themes.iter().filter_map(|key| keys.theme_with(key)).collect(),
            overlays: &token.grant.overlays,
            projects: &token.grant.projects,
            operator: token.grant.every_theme,
            created: token.created,
            made_by: token.made_by.as_deref(),
            expires: token.expires,
            expired: token.has_expired(Timestamp::now()),
        }
    }

    fn line(&self) -> String {
        let overlays = self.overlays.iter().map(|overlay| format!("overlay {overlay}"));
        let projects = self.projects.iter().map(|project| format!("project {project}"));
        let opened: Vec<String> =
            self.themes.iter().map(ThemeName::to_string).chain(overlays).chain(projects).collect();
        let unlocks = match self.role {
            Role::Operator => "everything (operator)".to_owned(),
            Role::Monitor if self.operator => "every theme, the status and the metrics; changes nothing".to_owned(),
            Role::Monitor => "the status and the metrics (monitor)".to_owned(),
            Role::Uploader => format!("{} (uploader)", opened.join(", ")),
            Role::Viewer => opened.join(", "),
        };
        let expiry = match self.expires {
            Some(expires) if self.expired => format!("; EXPIRED {}", moment(expires)),
            Some(expires) => format!("; expires {}", moment(expires)),
            None => String::new(),
        };
        format!("{:<24} {}  {unlocks}{expiry}\n", self.name.escape_debug().to_string(), self.created.strftime("%F"))
    }
}
