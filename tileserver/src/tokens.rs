//! The tokens that unlock private themes, as the warehouse stores them: only their hashes, in one setting.
//! Also the token of the operator's link, which is stored nowhere.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terra_grid::ThemeName;
use terra_warehouse::{Change, OverlayName, ProjectName, Snapshot, StoredOverlay, ThemeKey};

const SETTING: &str = "tokens";
const FORMAT_VERSION: u32 = 1;
const PREFIX: &str = "terra_";
const SECRET_BYTES: usize = 24;
/// After the prefix, this many hex digits are taken for a secret, even one that was cut short in pasting.
const MIN_SECRET_DIGITS: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("there is already a token named {0:?}; revoke it first, or pick another name")]
    Exists(String),
    #[error("there is no token named {0:?}")]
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

/// What a token opens.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    /// By their keys, so that a token follows a theme through a rename.
    pub themes: Vec<ThemeKey>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overlays: Vec<OverlayName>,
    /// All the themes and overlays that these have, now or later.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<ProjectName>,
    /// Sees every theme, the status details and the metrics.
    pub operator: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub name: String,
    #[serde(flatten)]
    pub grant: Grant,
    pub created: Timestamp,
    /// The first moment at which it no longer works.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    /// A plain hash is enough, because the secret is 192 random bits and not a password.
    sha256: String,
    /// The names of its grant's themes and its projects', in the commit that it was read from.
    #[serde(skip)]
    unlocked: Arc<BTreeSet<ThemeName>>,
}

impl Token {
    pub(crate) fn unlocks(&self, theme: &ThemeName) -> bool {
        self.grant.operator || self.unlocked.contains(theme)
    }

    pub fn unlocks_overlay(&self, overlay: &StoredOverlay) -> bool {
        let has_project = overlay.access.project.as_ref().is_some_and(|project| self.grant.projects.contains(project));
        self.grant.operator || has_project || self.grant.overlays.contains(&overlay.name)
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
            let named = token.grant.themes.iter().filter_map(|key| access.keys.theme_with(key));
            let in_projects = token.grant.projects.iter().flat_map(|project| access.themes_in(project)).cloned();
            token.unlocked = Arc::new(named.chain(in_projects).collect());
        }
        Ok(tokens)
    }

    pub fn write(&self, change: &Change) -> Result<(), TokenError> {
        Ok(change.attach_setting(SETTING, serde_json::to_vec(self)?)?)
    }

    pub fn list(&self) -> &[Token] {
        &self.tokens
    }

    /// Adds a token and gives its secret, which cannot be had again.
    pub fn create(&mut self, name: &str, grant: Grant, expires: Option<Timestamp>) -> Result<String, TokenError> {
        if self.tokens.iter().any(|token| token.name == name) {
            return Err(TokenError::Exists(name.to_owned()));
        }
        let secret = new_secret()?;
        self.tokens.push(Token {
            name: name.to_owned(),
            grant,
            created: Timestamp::now(),
            expires,
            sha256: hash(&secret),
            unlocked: Arc::default(),
        });
        Ok(secret)
    }

    pub fn revoke(&mut self, name: &str) -> Result<(), TokenError> {
        let index = self.tokens.iter().position(|token| token.name == name);
        let index = index.ok_or_else(|| TokenError::Unknown(name.to_owned()))?;
        self.tokens.remove(index);
        Ok(())
    }

    /// Compares hashes, so the time that it takes tells nothing about any secret.
    pub(crate) fn find(&self, secret: &str) -> Option<&Token> {
        let sha256 = hash(secret);
        self.tokens.iter().find(|token| token.sha256 == sha256)
    }
}

/// The token of the link that a server gives when it starts. It lives only in that process, so it needs no warehouse
/// that can be written. The link may end up in a service's log, so it opens the status details and the metrics but no
/// private theme.
pub(crate) struct LinkToken {
    secret: String,
    sha256: [u8; 32],
}

impl LinkToken {
    pub fn new() -> io::Result<Self> {
        let secret = new_secret().map_err(io::Error::other)?;
        Ok(Self { sha256: hmac_sha256::Hash::hash(secret.as_bytes()), secret })
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// Compares hashes, so the time that it takes tells nothing about the secret.
    pub fn matches(&self, secret: &str) -> bool {
        hmac_sha256::Hash::hash(secret.as_bytes()) == self.sha256
    }
}

fn new_secret() -> Result<String, TokenError> {
    let mut random = [0; SECRET_BYTES];
    getrandom::fill(&mut random).map_err(TokenError::Random)?;
    Ok(format!("{PREFIX}{}", hex(&random)))
}

/// Whether this is meant as one of Terra's tokens.
pub(crate) fn has_prefix(secret: &str) -> bool {
    secret.starts_with(PREFIX)
}

/// `text` cut short at any token in it, for the log.
pub(crate) fn redact(text: &str) -> &str {
    for (start, _) in text.match_indices(PREFIX) {
        let digits = text[start + PREFIX.len()..].bytes().take_while(u8::is_ascii_hexdigit).count();
        if digits >= MIN_SECRET_DIGITS {
            return &text[..start];
        }
    }
    text
}

fn hash(secret: &str) -> String {
    hex(&hmac_sha256::Hash::hash(secret.as_bytes()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_sha_256_in_lower_case_hex() {
        // The first example in FIPS 180.
        assert_eq!(hash("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    #[test]
    fn only_a_secret_is_redacted() {
        assert_eq!(redact("/wms&token=terra_0123456789abcdef01&x=1"), "/wms&token=");
        assert_eq!(redact("/tiles/terra_2021/10"), "/tiles/terra_2021/10");
    }
}
