//! Swapping a token for a cookie, and giving that up again.

use cookie::{Cookie, SameSite};
use jiff::{SignedDuration, Timestamp};

use super::Admin;
use crate::access::credential::{self, Credential};
use crate::access::state::sign_ins::SignIn;
use crate::reply::{ApiError, Result};
use crate::tokens::STARTER_ID;

const LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The starter's token is not stored, so its sign-ins are all that is left of it after a restart.
const STARTERS_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Admin {
    /// Gives the `Set-Cookie` header. Blocks.
    pub fn sign_in(&self) -> Result<String> {
        // A cookie that could get another would never end.
        if self.context().is_signed_in() {
            return Err(ApiError::Forbidden("signing in needs the token itself"));
        }
        let life = if self.id() == STARTER_ID { STARTERS_LIFE } else { LIFE };
        let began = Timestamp::now();
        let sign_in =
            SignIn { token_id: self.id().to_owned(), cookie_name: self.cookie_name(), began, ends: began + life };
        let secret = self.sign_ins().begin(sign_in).map_err(ApiError::internal)?;
        Ok(self.set_cookie(&secret, life))
    }

    /// Gives the `Set-Cookie` header that removes the cookie. Blocks.
    pub fn sign_out(&self) -> Result<String> {
        if let Some(Credential::Cookie(signed_in)) = &self.context().client().credential {
            self.sign_ins().end(&signed_in.secret).map_err(ApiError::internal)?;
        }
        Ok(self.set_cookie("", SignedDuration::ZERO))
    }

    pub(super) fn cookie_name(&self) -> String {
        credential::cookie_name(self.context().state(), self.context().client().host.as_ref())
    }

    fn set_cookie(&self, secret: &str, life: SignedDuration) -> String {
        let page = self.0.page.clone().unwrap_or_else(|| self.context().state().exposure.public_page());
        Cookie::build((self.cookie_name(), secret))
            .http_only(true)
            .same_site(SameSite::Strict)
            .secure(page.is_https)
            .path(&page.path)
            .max_age(cookie::time::Duration::seconds(life.as_secs()))
            .to_string()
    }
}
