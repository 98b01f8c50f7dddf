//! `terra token`: the tokens that unlock private themes.

use std::time::Instant;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use terra_grid::ThemeName;
use terra_tileserver::{Token, Tokens};
use terra_warehouse::{Action, Report, Snapshot, Warehouse};

use super::advice::warehouse::warn_of;
use super::text::announce_wait;
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make, list and revoke the tokens that unlock private themes
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Make a token and print it. Only its hash is kept, so it cannot be shown again
    #[command(group = clap::ArgGroup::new("grant").required(true))]
    Create {
        /// Whom it is for
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        name: String,
        /// A private theme that it unlocks; repeat for more
        #[arg(long, group = "grant", value_delimiter = ',')]
        theme: Vec<ThemeName>,
        /// Unlock every theme, the status details and the metrics
        #[arg(long, group = "grant")]
        operator: bool,
    },
    /// List the tokens and what they unlock
    List,
    /// Stop a token from working. `terra undo` does not bring it back
    Revoke { name: String },
}

#[derive(Serialize)]
struct Created<'a> {
    name: &'a str,
    token: &'a str,
}

#[derive(Serialize)]
struct Revoked<'a> {
    revoked: &'a str,
}

#[derive(Serialize)]
struct Listing<'a> {
    tokens: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    themes: &'a [ThemeName],
    operator: bool,
    created: Timestamp,
}

pub fn run(Command::Token(command): Command, context: &Context) -> Result<Outcome> {
    let warehouse = Warehouse::open(&context.warehouse)?;
    match command {
        TokenCommand::Create { name, theme: themes, operator } => {
            let (token, outcome) = change(&warehouse, context, Action::CreateToken, |snapshot, tokens| {
                for theme in &themes {
                    require_private(snapshot, theme)?;
                }
                Ok(tokens.create(&name, themes, operator)?)
            })?;
            context.report(&Created { name: &name, token: &token }, || token.clone())?;
            Ok(outcome)
        }
        TokenCommand::Revoke { name } => {
            let ((), outcome) =
                change(&warehouse, context, Action::RevokeToken, |_, tokens| Ok(tokens.revoke(&name)?))?;
            context.report(&Revoked { revoked: &name }, || format!("Revoked {name}"))?;
            Ok(outcome)
        }
        TokenCommand::List => {
            let tokens = Tokens::read(&warehouse.snapshot())?;
            let listing = Listing { tokens: tokens.list().iter().map(Listed::of).collect() };
            context.report(&listing, || listing.text())?;
            Ok(Outcome::Done)
        }
    }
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
    fn of(token: &'a Token) -> Self {
        Self { name: &token.name, themes: &token.themes, operator: token.operator, created: token.created }
    }

    fn line(&self) -> String {
        let themes: Vec<&str> = self.themes.iter().map(ThemeName::as_str).collect();
        let unlocks = if self.operator { "everything (operator)".to_owned() } else { themes.join(", ") };
        format!("{:<24} {}  {unlocks}\n", self.name.escape_debug().to_string(), self.created.strftime("%F"))
    }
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
