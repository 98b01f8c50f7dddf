//! The tokens that unlock private themes and the console, as the warehouse stores them: only their hashes, in one
//! setting.

mod grant;
pub(crate) mod revocation;
pub(crate) mod secret;

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terra_grid::ThemeName;
use terra_warehouse::{Action, Change, Committed, ProjectName, Report, Snapshot, StoredOverlay};

pub use grant::{Grant, Role};
pub use revocation::Revocation;

/// Stands for the starter's token in sign-ins and in what they own, which outlast the token itself.
pub(crate) const STARTER_ID: &str = "starter";
const SETTING: &str = "tokens";
const FORMAT_VERSION: u32 = 1;
/// Of a token's hash, in hex.
const ID_DIGITS: usize = 16;
/// Every request with a token looks through them all.
const MAX_TOKENS: usize = 20_000;

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("there is already a token named {0:?}; revoke it first, or pick another name")]
    Exists(String),
    #[error("there is no token named {0:?}")]
    Unknown(String),
    #[error("the warehouse has {MAX_TOKENS} tokens, which is the limit; revoke some")]
    TooMany,
    #[error("there is no project {0}")]
    NoProject(ProjectName),
    #[error("all that {project} has is public, so anyone can see it without a token")]
    PublicProject { project: ProjectName, theme: Option<ThemeName> },
    #[error("the revocation cannot be recorded: {0}")]
    Unrecorded(io::Error),
    #[error("the warehouse's tokens are in format {0}, which needs a newer Terra")]
    Version(u32),
    #[error("the warehouse's tokens cannot be read: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("the system gives no random bytes: {0}")]
    Random(getrandom::Error),
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub name: String,
    #[serde(flatten)]
    pub grant: Grant,
    pub created: Timestamp,
    /// Who made it. Tokens that an earlier Terra made lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_by: Option<String>,
    /// The first moment at which it no longer works.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    /// A plain hash is enough, because the secret is 192 random bits and not a password.
    sha256: String,
    /// The names of its grant's themes and its projects', in the commit that it was read from.
    #[serde(skip)]
    unlocked: Arc<BTreeSet<ThemeName>>,
}

/// A token that has just been made. Its secret cannot be had again.
pub struct Minted {
    pub token: Token,
    pub secret: String,
}

impl Minted {
    /// What its holder opens, on the server at `base_url`. No server or proxy is sent a fragment, so none logs a
    /// token that can make changes.
    pub fn link(&self, base_url: &str) -> String {
        let secret = &self.secret;
        match self.token.grant.role {
            Role::Viewer => format!("{base_url}/?token={secret}"),
            Role::Monitor => format!("{base_url}/status?token={secret}"),
            Role::Uploader | Role::Operator => format!("{base_url}/admin#token={secret}"),
        }
    }
}

impl Token {
    pub fn mint(
        name: &str,
        grant: Grant,
        expires: Option<Timestamp>,
        maker: Option<&str>,
    ) -> Result<Minted, TokenError> {
        let secret = secret::generate()?;
        let token = Self {
            name: name.to_owned(),
            grant,
            created: Timestamp::now(),
            made_by: maker.map(str::to_owned),
            expires,
            sha256: secret::hash(&secret),
            unlocked: Arc::default(),
        };
        Ok(Minted { token, secret })
    }

    /// Unlike its name, this never passes to a later token. It tells nothing of the secret.
    pub(crate) fn id(&self) -> &str {
        self.sha256.get(..ID_DIGITS).unwrap_or(&self.sha256)
    }

    /// Compares hashes, so the time that it takes tells nothing about the secret.
    pub(crate) fn has_secret(&self, secret: &str) -> bool {
        self.sha256 == secret::hash(secret)
    }

    pub(crate) fn unlocks(&self, theme: &ThemeName) -> bool {
        self.grant.every_theme || self.unlocked.contains(theme)
    }

    pub fn unlocks_overlay(&self, overlay: &StoredOverlay) -> bool {
        let has_project = overlay.access.project.as_ref().is_some_and(|project| self.grant.projects.contains(project));
        self.grant.every_theme || has_project || self.grant.overlays.contains(&overlay.name)
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tokens {
    version: u32,
    tokens: Vec<Token>,
}

impl Tokens {
    pub fn read(snapshot: &Snapshot) -> Result<Self, TokenError> {
        let Some(json) = snapshot.setting(SETTING)? else {
            return Ok(Self { version: FORMAT_VERSION, tokens: Vec::new() });
        };
        let mut tokens: Self = serde_json::from_slice(&json)?;
        if tokens.version != FORMAT_VERSION {
            return Err(TokenError::Version(tokens.version));
        }
        let access = snapshot.theme_access()?;
        for token in &mut tokens.tokens {
            token.grant.migrate();
            let named = token.grant.themes.iter().filter_map(|key| access.keys.theme_with(key));
            let in_projects = token.grant.projects.iter().flat_map(|project| access.themes_in(project)).cloned();
            token.unlocked = Arc::new(named.chain(in_projects).collect());
        }
        Ok(tokens)
    }

    /// Makes `change` a commit that adds the token.
    pub fn add(change: Change, token: Token) -> Result<Committed, TokenError> {
        Self::edit(change, Action::CreateToken, |tokens| {
            if tokens.iter().any(|other| other.name == token.name) {
                return Err(TokenError::Exists(token.name));
            }
            if tokens.len() >= MAX_TOKENS {
                return Err(TokenError::TooMany);
            }
            let note = token.name.clone();
            tokens.push(token);
            Ok(Some(note))
        })
    }

    /// Makes `change` a commit that removes the token with this id, if it is still there.
    fn remove(change: Change, id: &str) -> Result<Committed, TokenError> {
        Self::edit(change, Action::RevokeToken, |tokens| {
            let index = tokens.iter().position(|token| token.id() == id);
            Ok(index.map(|index| tokens.remove(index).name))
        })
    }

    /// `edit` gives the name of the token that it has added or removed, if any.
    fn edit(
        change: Change,
        action: Action,
        edit: impl FnOnce(&mut Vec<Token>) -> Result<Option<String>, TokenError>,
    ) -> Result<Committed, TokenError> {
        let started = Instant::now();
        let mut tokens = Self::read(change.base())?;
        let mut report = Report::new(action);
        if let Some(name) = edit(&mut tokens.tokens)? {
            change.attach_setting(SETTING, serde_json::to_vec(&tokens)?)?;
            report.notes.push(format!("for {name}"));
        }
        report.seconds = started.elapsed().as_secs_f64();
        Ok(change.commit(report)?)
    }

    pub fn list(&self) -> &[Token] {
        &self.tokens
    }

    pub fn named(&self, name: &str) -> Result<&Token, TokenError> {
        self.tokens.iter().find(|token| token.name == name).ok_or_else(|| TokenError::Unknown(name.to_owned()))
    }

    pub(crate) fn with_id(&self, id: &str) -> Option<&Token> {
        self.tokens.iter().find(|token| token.id() == id)
    }

    /// Compares hashes, so the time that it takes tells nothing about any secret.
    pub(crate) fn with_secret(&self, secret: &str) -> Option<&Token> {
        let sha256 = secret::hash(secret);
        self.tokens.iter().find(|token| token.sha256 == sha256)
    }
}
