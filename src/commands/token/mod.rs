//! `terra token`: the tokens that unlock private themes and the console.

mod expiry;
mod list;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use terra_grid::ThemeName;
use terra_tileserver::{Grant, PublicUrl, Revocation, Role, Token, Tokens};
use terra_warehouse::{OverlayName, ProjectName, Snapshot, Warehouse};

use super::advice::warehouse::warn_of;
use super::text::{announce_wait, moment, shell_word};
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make, list and revoke the tokens that unlock private themes and the console
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Make a token, and print it with a link. Only its hash is kept, so it cannot be shown again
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
    /// Let it upload to its projects in the console, and manage and share them. They need not exist yet
    #[arg(long, requires = "project", conflicts_with_all = ["theme", "overlay", "operator"])]
    uploader: bool,
    /// Unlock only the status details and the metrics, as for a scraper
    #[arg(long, group = "grant", conflicts_with_all = ["theme", "overlay", "project", "operator"])]
    monitor: bool,
    /// Unlock every theme, the status details and the metrics, and let it change everything in the console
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
    role: Role,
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
        TokenCommand::Revoke { name } => revoke(&name, &warehouse, context),
        TokenCommand::List => list::report(&warehouse, context).map(|()| Outcome::Done),
    }
}

fn create(new: &NewToken, warehouse: &Warehouse, context: &Context) -> Result<Outcome> {
    let change = warehouse.begin(announce_wait)?;
    let minted = Token::mint(&new.name, grant(new, change.base())?, new.expires, warehouse.actor())?;
    let committed = Tokens::add(change, minted.token.clone())?;
    let outcome = warn_of(&committed.mirror_problems, context);

    let role = minted.token.grant.role;
    let link = minted.link(new.public_url.as_str());
    let created = Created { name: &new.name, role, token: &minted.secret, link, expires: new.expires };
    context.report(&created, || minted.secret.clone())?;
    // Standard output holds the token alone, for scripts to capture.
    if !context.json {
        let page = match role {
            Role::Viewer => "map",
            Role::Monitor => "status page",
            Role::Uploader | Role::Operator => "console",
        };
        let until = new.expires.map(|expires| format!(", until {}", moment(expires))).unwrap_or_default();
        context.warn(&format!("Link to the {page}{until}: {}", created.link));
        if role == Role::Operator {
            context.warn("This token can change everything. For a metrics scraper, make one with --monitor instead.");
        }
    }
    Ok(outcome)
}

fn revoke(name: &str, warehouse: &Warehouse, context: &Context) -> Result<Outcome> {
    let revocation = Revocation::of(Tokens::read(&warehouse.snapshot())?.named(name)?, warehouse);
    let committed = revocation.commit(|| {
        match revocation.announce() {
            Ok(true) => eprintln!("The token has stopped working. That is yet to be logged."),
            Ok(false) => {}
            Err(cause) => eprintln!("The token works until this command ends, because {cause}."),
        }
        announce_wait();
    })?;
    context.report(&Revoked { revoked: name }, || format!("Revoked {name}"))?;
    Ok(warn_of(&committed.mirror_problems, context))
}

fn grant(new: &NewToken, snapshot: &Snapshot) -> Result<Grant> {
    if new.operator {
        return Ok(Grant::operator());
    }
    if new.monitor {
        return Ok(Grant::monitor());
    }
    if new.uploader {
        return Ok(Grant::uploader(new.project.clone()));
    }
    let access = snapshot.theme_access()?;
    for theme in &new.theme {
        require_private(snapshot, theme)?;
    }
    for overlay in &new.overlay {
        require_private_overlay(snapshot, overlay)?;
    }
    let mut grant = Grant::viewer(new.project.clone(), snapshot)?;
    grant.themes = new.theme.iter().map(|theme| access.keys.key_of(theme)).collect();
    grant.overlays = new.overlay.clone();
    Ok(grant)
}

/// The command that makes a token like one that the console has made.
pub fn creating_command(token: &Token) -> String {
    let mut words = vec!["terra token create".to_owned()];
    match token.grant.role {
        Role::Viewer => {}
        role => words.push(format!("--{role}")),
    }
    words.extend(token.grant.projects.iter().map(|project| format!("--project {project}")));
    words.extend(token.expires.map(|expires| format!("--expires {expires:.0}")));
    words.push(name_argument(&token.name));
    words.join(" ")
}

pub fn revoking_command(token: &Token) -> String {
    format!("terra token revoke {}", name_argument(&token.name))
}

/// It must come last.
fn name_argument(name: &str) -> String {
    let end_of_flags = if name.starts_with('-') { "-- " } else { "" };
    format!("{end_of_flags}{}", shell_word(name))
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
