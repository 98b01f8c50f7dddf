//! The tokens of the links that a server gives when it starts. They live only in its process.

use crate::tokens::{Grant, Minted, STARTER_ID, Token, TokenError};

const STARTER_NAME: &str = "the server's starter";

pub struct OwnLinks {
    /// It may end up in a service's log, so it opens the status details and the metrics, and nothing else.
    pub status: Minted,
    /// An operator's. Its secret leaves the process only if the console admits the starter.
    pub starter: Minted,
}

impl OwnLinks {
    pub fn new() -> Result<Self, TokenError> {
        let status = Token::mint("the status link", Grant::monitor(), None, None)?;
        let starter = Token::mint(STARTER_NAME, Grant::operator(), None, None)?;
        Ok(Self { status, starter })
    }

    pub fn with_secret(&self, secret: &str) -> Option<&Token> {
        [&self.status.token, &self.starter.token].into_iter().find(|token| token.has_secret(secret))
    }

    /// A token's id, or for the starter's one that is the same at every start.
    pub fn lasting_id<'a>(&self, token: &'a Token) -> &'a str {
        if token.id() == self.starter.token.id() { STARTER_ID } else { token.id() }
    }
}
