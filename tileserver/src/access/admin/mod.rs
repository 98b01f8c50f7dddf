//! Who is using the console. An operator has everything, and an uploader only the themes of their own projects.
//!
//! To an uploader, whatever belongs to another project answers as if it did not exist.

mod catalog;
mod history;
mod links;
mod scans;
mod sign_in;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use jiff::Timestamp;
use terra_warehouse::ProjectName;
use tokio::time::Instant;

use super::context::RequestContext;
use super::credential::Credential;
use super::exposure::OwnPage;
use super::state::sign_ins::SignIns;
use crate::config::ConsoleConfig;
use crate::reply::{ApiError, Result};
use crate::runtime::Lane;
use crate::tokens::{Role, Token};
pub use catalog::{OwnScene, OwnTheme, SceneFilter};
pub use history::OwnChange;
pub use links::ListedToken;

const PATH_PREFIX: &str = "/api/admin";

/// Whether the gate demands an [`Admin`] there, whatever the method, and whether or not there is such a route.
pub fn is_admin_path(path: &str) -> bool {
    path.strip_prefix(PATH_PREFIX).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Proof that a request is an operator's or an uploader's.
#[derive(Clone)]
pub struct Admin(Arc<Inner>);

struct Inner {
    context: RequestContext,
    token: Token,
    /// `None` unless a browser says that one of the console's pages made the request.
    page: Option<OwnPage>,
}

/// Takes what the gate made of the request, which the dispatcher leaves among its extensions.
impl<S: Sync> FromRequestParts<S> for Admin {
    type Rejection = ApiError;

    async fn from_request_parts(head: &mut Parts, _: &S) -> Result<Self> {
        head.extensions.get::<Self>().cloned().ok_or(ApiError::NotSignedIn)
    }
}

impl Admin {
    pub(super) fn new(context: RequestContext, token: Token, page: Option<OwnPage>) -> Result<Self> {
        match token.grant.role {
            Role::Operator | Role::Uploader => Ok(Self(Arc::new(Inner { context, token, page }))),
            Role::Viewer | Role::Monitor => Err(ApiError::Forbidden(
                "this token can only look; the console needs an uploader's, or an operator's that may make changes",
            )),
        }
    }

    /// For the log and for lists.
    pub fn name(&self) -> &str {
        &self.0.token.name
    }

    /// It is the same after a restart. Unlike the name, it never passes to another token.
    pub fn id(&self) -> &str {
        self.context().state().own_links.lasting_id(&self.0.token)
    }

    pub fn role(&self) -> Role {
        self.0.token.grant.role
    }

    pub fn expires(&self) -> Option<Timestamp> {
        self.0.token.expires
    }

    pub fn is_operator(&self) -> bool {
        self.role() == Role::Operator
    }

    /// `None` for an operator, who has them all.
    pub fn projects(&self) -> Option<&[ProjectName]> {
        if self.is_operator() { None } else { Some(&self.0.token.grant.projects) }
    }

    /// What is in no project is for operators alone.
    pub fn may_use(&self, project: Option<&ProjectName>) -> bool {
        self.projects().is_none_or(|own| project.is_some_and(|project| own.contains(project)))
    }

    pub fn require_operator(&self) -> Result<()> {
        if self.is_operator() { Ok(()) } else { Err(ApiError::Forbidden("only an operator may do that")) }
    }

    pub fn require_project(&self, project: Option<&ProjectName>) -> Result<()> {
        if self.may_use(project) { Ok(()) } else { Err(ApiError::Forbidden("that is not one of your projects")) }
    }

    /// For a request that lasts: false once its token is revoked or has expired, or its browser has signed out.
    pub async fn is_still_admitted(&self) -> bool {
        let state = self.context().state();
        let Some(credential) = &self.context().client().credential else { return false };
        if let Credential::Cookie(signed_in) = credential
            && self.sign_ins().token_id(&self.cookie_name(), &signed_in.secret).is_none()
        {
            return false;
        }
        credential.token(state, &state.newest_commit(), Instant::now() + state.config.timeout).await.is_ok()
    }

    /// It sees public themes too, which need not be theirs to change.
    pub fn context(&self) -> &RequestContext {
        &self.0.context
    }

    /// Runs blocking work on the pool.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let admin = self.clone();
        self.context().run(Lane::Catalog, move |_| work(&admin)).await
    }

    /// How long a client may send nothing.
    pub fn timeout(&self) -> Duration {
        self.context().state().config.timeout
    }

    pub fn console(&self) -> &ConsoleConfig {
        self.context().state().config.console.as_ref().expect("the gate admits nobody where there is no console")
    }

    fn sign_ins(&self) -> &SignIns {
        self.context().state().sign_ins.as_ref().expect("the gate admits nobody where there is no console")
    }
}
