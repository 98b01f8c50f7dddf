//! The tokens that unlock private themes. The warehouse holds only their hashes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terra_grid::ThemeName;
use terra_warehouse::{Change, Snapshot};

const SETTING: &str = "tokens";
const FORMAT_VERSION: u32 = 1;
const PREFIX: &str = "terra_";

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("there is already a token named {0:?}; revoke it first, or pick another name")]
    Exists(String),
    #[error("there is no token named {0:?}; `terra token list` shows them")]
    Unknown(String),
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
    pub themes: Vec<ThemeName>,
    /// Sees every theme, the status details and the metrics.
    pub operator: bool,
    pub created: Timestamp,
    /// A plain hash is enough, because the secret is 192 random bits and not a password.
    sha256: String,
}

impl Token {
    pub(crate) fn unlocks(&self, theme: &ThemeName) -> bool {
        self.operator || self.themes.contains(theme)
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
        let tokens: Self = serde_json::from_slice(&json)?;
        if tokens.version == FORMAT_VERSION { Ok(tokens) } else { Err(TokenError::Version(tokens.version)) }
    }

    pub fn write(&self, change: &Change) -> Result<(), TokenError> {
        Ok(change.attach_setting(SETTING, serde_json::to_vec(self)?)?)
    }

    pub fn list(&self) -> &[Token] {
        &self.tokens
    }

    /// Adds a token and gives its secret, which cannot be had again.
    pub fn create(&mut self, name: &str, themes: Vec<ThemeName>, operator: bool) -> Result<String, TokenError> {
        if self.tokens.iter().any(|token| token.name == name) {
            return Err(TokenError::Exists(name.to_owned()));
        }
        let mut random = [0; 24];
        getrandom::fill(&mut random).map_err(TokenError::Random)?;
        let secret = format!("{PREFIX}{}", hex(&random));
        self.tokens.push(Token {
            name: name.to_owned(),
            themes,
            operator,
            created: Timestamp::now(),
            sha256: hash(&secret),
        });
        Ok(secret)
    }

    pub fn revoke(&mut self, name: &str) -> Result<(), TokenError> {
        let index = self.tokens.iter().position(|token| token.name == name);
        self.tokens.remove(index.ok_or_else(|| TokenError::Unknown(name.to_owned()))?);
        Ok(())
    }

    /// Compares hashes, so the time that it takes tells nothing about any secret.
    pub(crate) fn find(&self, secret: &str) -> Option<&Token> {
        let sha256 = hash(secret);
        self.tokens.iter().find(|token| token.sha256 == sha256)
    }
}

/// Whether this is meant as one of Terra's tokens.
pub(crate) fn is_ours(secret: &str) -> bool {
    secret.starts_with(PREFIX)
}

/// `text` cut short at any token in it, for the log.
pub(crate) fn redact(text: &str) -> &str {
    let is_secret = |at: &usize| text[at + PREFIX.len()..].bytes().take_while(u8::is_ascii_hexdigit).count() >= 16;
    &text[..text.match_indices(PREFIX).map(|(at, _)| at).find(is_secret).unwrap_or(text.len())]
}

fn hash(secret: &str) -> String {
    hex(&hmac_sha256::Hash::hash(secret.as_bytes()))
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
