//! `terra token`: the tokens that unlock private themes.

mod expiry;
mod list;

use std::time::Instant;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use terra_grid::ThemeName;
use terra_tileserver::{Grant, PublicUrl, Tokens};
use terra_warehouse::{Action, OverlayName, ProjectName, Report, Snapshot, ThemeAccess, Warehouse};

use super::advice::warehouse::warn_of;
use super::text::{announce_wait, moment};
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make, list and revoke the tokens that unlock private themes
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Make a token, and print it with a link to the map. Only its hash is kept, so it cannot be shown again
    Create(NewToken),
    /// List the tokens and what they unlock
    List,
    /// Stop a token from working. `terra undo` does not bring it back
    Revoke { name: String },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("grant").required(true).multiple(true))]
pub struct NewToken {
    /// Whom it is for
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: String,
    /// A private theme that it unlocks; repeat for more
    #[arg(long, group = "grant", value_delimiter = ',')]
    theme: Vec<ThemeName>,
    /// A private overlay that it unlocks; repeat for more
    #[arg(long, group = "grant", value_delimiter = ',')]
    overlay: Vec<OverlayName>,
    /// A project whose themes and overlays it unlocks, later ones too; repeat for more
    #[arg(long, group = "grant", value_delimiter = ',')]
    project: Vec<ProjectName>,
    /// Unlock every theme, the status details and the metrics
    #[arg(long, group = "grant", conflicts_with_all = ["theme", "overlay", "project"])]
    operator: bool,
    /// How long it works, as in 30d or "6 months", or its last day [default: until it is revoked]
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| expiry::parse(text, Timestamp::now()))]
    expires: Option<Timestamp>,
    /// The server's address, for the link
    #[arg(long, env = "TERRA_PUBLIC_URL", default_value = "http://127.0.0.1:8080", value_name = "URL")]
    public_url: PublicUrl,
}

#[derive(Serialize)]
struct Created<'a> {
    name: &'a str,
    token: &'a str,
    link: String,
    expires: Option<Timestamp>,
}

#[derive(Serialize)]
struct Revoked<'a> {
    revoked: &'a str,
}

pub fn run(Command::Token(command): Command, context: &Context) -> Result<Outcome> {
    let warehouse = Warehouse::open(&context.warehouse)?;
    match command {
        TokenCommand::Create(new) => create(&new, &warehouse, context),
        TokenCommand::Revoke { name } => {
            let ((), outcome) =
                change(&warehouse, context, Action::RevokeToken, |_, tokens| Ok(tokens.revoke(&name)?))?;
            context.report(&Revoked { revoked: &name }, || format!("Revoked {name}"))?;
            Ok(outcome)
        }
        TokenCommand::List => list::report(&warehouse.snapshot(), context).map(|()| Outcome::Done),
    }
}

fn create(new: &NewToken, warehouse: &Warehouse, context: &Context) -> Result<Outcome> {
    let (token, outcome) = change(warehouse, context, Action::CreateToken, |snapshot, tokens| {
        Ok(tokens.create(&new.name, grant(new, snapshot)?, new.expires)?)
    })?;
    let link = format!("{}/?token={token}", new.public_url.as_str());
    let created = Created { name: &new.name, token: &token, link, expires: new.expires };
    context.report(&created, || token.clone())?;
    // Standard output holds the token alone, for scripts to capture.
    if !context.json {
        let until = new.expires.map(|expires| format!(", until {}", moment(expires))).unwrap_or_default();
        context.warn(&format!("Link to the map{until}: {}", created.link));
    }
    Ok(outcome)
}

fn grant(new: &NewToken, snapshot: &Snapshot) -> Result<Grant> {
    let access = snapshot.theme_access()?;
    for theme in &new.theme {
        require_private(snapshot, theme)?;
    }
    for overlay in &new.overlay {
        require_private_overlay(snapshot, overlay)?;
    }
    for project in &new.project {
        require_private_project(snapshot, access, project)?;
    }
    let themes = new.theme.iter().map(|theme| access.keys.key_of(theme)).collect();
    Ok(Grant { themes, overlays: new.overlay.clone(), projects: new.project.clone(), operator: new.operator })
}

/// A token for a public theme would let its maker believe that the theme was guarded.
fn require_private(snapshot: &Snapshot, name: &ThemeName) -> Result<()> {
    match snapshot.theme(name) {
        None => bail!("there is no theme {name}; load it first, with --theme {name} --private"),
        Some(summary) if !summary.theme.private => {
            bail!(
                "the theme {name} is public, so anyone can see it without a token; \
                 make it private with `terra theme {name} --private`"
            )
        }
        Some(_) => Ok(()),
    }
}

fn require_private_overlay(snapshot: &Snapshot, name: &OverlayName) -> Result<()> {
    match snapshot.overlay(name) {
        None => bail!("there is no overlay {name}; import it first, with --name {name} --private"),
        Some(overlay) if !overlay.access.private => bail!(
            "the overlay {name} is public, so anyone can see it without a token; \
             make it private with `terra overlay access {name} --private`"
        ),
        Some(_) => Ok(()),
    }
}

fn require_private_project(snapshot: &Snapshot, access: &ThemeAccess, project: &ProjectName) -> Result<()> {
    if snapshot.is_project_private(project)? {
        return Ok(());
    }
    let overlays = snapshot.overlays();
    if let Some(overlay) = overlays.iter().find(|overlay| overlay.access.project.as_ref() == Some(project)) {
        return require_private_overlay(snapshot, &overlay.name);
    }
    match access.themes_in(project).next() {
        None => bail!("there is no project {project}; load it first, with --project {project} --private"),
        Some(theme) => bail!(
            "the themes of {project} are public, so anyone can see them without a token; \
             make each private, as with `terra theme {theme} --private`"
        ),
    }
}

/// Edits the tokens in one commit, and gives what `edit` does.
fn change<T>(
    warehouse: &Warehouse,
    context: &Context,
    action: Action,
    edit: impl FnOnce(&Snapshot, &mut Tokens) -> Result<T>,
) -> Result<(T, Outcome)> {
    let started = Instant::now();
    let change = warehouse.begin(announce_wait)?;
    let mut tokens = Tokens::read(change.base())?;
    let edited = edit(change.base(), &mut tokens)?;
    tokens.write(&change)?;
    let report = Report { seconds: started.elapsed().as_secs_f64(), ..Report::new(action) };
    let committed = change.commit(report)?;
    Ok((edited, warn_of(&committed.mirror_problems, context)))
}
