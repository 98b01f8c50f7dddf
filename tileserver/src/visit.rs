//! One request's view of the warehouse: one commit, less the private themes that it has no token for.
//!
//! This is the only place that decides who sees what. Handlers get themes, scenes and pixels from a [`Visit`] and in no
//! other way, and a hidden theme gives exactly the answers of one that was never loaded.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Uri, header};
use terra_gazetteer::Gazetteer;
use terra_grid::{Bounds, Kind, Scale, ThemeName, Vintage, Zone};
use terra_mosaic::Selection;
use terra_warehouse::{LogEntry, Scene, SceneQuery, Snapshot, ThemeSummary, VintageSummary};

use crate::app::{App, Edition};
use crate::error::{ApiError, Result};
use crate::imagery::Image;
use crate::params::Params;
use crate::pool::Lane;
use crate::tokens::{self, Token, Tokens};

#[derive(Clone)]
pub struct Visit(Arc<Facts>);

struct Facts {
    app: Arc<App>,
    edition: Arc<Edition>,
    uri: Uri,
    host: Option<HeaderValue>,
    is_from_this_machine: bool,
    token: Option<Token>,
    /// The token, if it came in the query: such a client needs it in every link too.
    link_token: Option<String>,
}

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        Self::begin(app, parts).await
    }
}

impl Visit {
    pub async fn begin(app: &Arc<App>, parts: &Parts) -> Result<Self> {
        let edition = app.edition();
        // A proxy or a client may send credentials of its own under the same names.
        let ours = |secret: &str| tokens::is_ours(secret).then(|| secret.to_owned());
        let link_token = parts.uri.query().and_then(|query| ours(Params::parse(query).get("token")?));
        let secret = link_token.clone().or_else(|| {
            let (scheme, secret) = parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
            ours(secret.trim()).filter(|_| scheme.eq_ignore_ascii_case("bearer"))
        });
        let token = match secret {
            Some(secret) => Some(tokens(app, &edition).await?.find(&secret).ok_or(ApiError::UnknownToken)?.clone()),
            None => None,
        };
        Ok(Self(Arc::new(Facts {
            app: app.clone(),
            edition,
            uri: parts.uri.clone(),
            host: parts.headers.get(header::HOST).cloned(),
            is_from_this_machine: app.exposure.is_from_this_machine(&parts.headers),
            token,
            link_token,
        })))
    }

    pub fn app(&self) -> &App {
        &self.0.app
    }

    /// Runs blocking work on the pool.
    pub async fn work<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let visit = self.clone();
        self.app().pool.run(lane, move || work(&visit)).await
    }

    /// Whether it may see the mirrors' health and the metrics.
    pub fn is_operator(&self) -> bool {
        self.0.is_from_this_machine || self.has_operator_token()
    }

    /// The latest changes, newest first. Their file names can tell of private themes, so most requests get none. Blocks.
    pub fn log(&self, limit: usize) -> Result<Vec<LogEntry>> {
        let snapshot = &self.0.edition.snapshot;
        let all_public = snapshot.themes().iter().all(|summary| !summary.theme.private);
        if !(self.has_operator_token() || self.is_operator() && all_public) {
            return Ok(Vec::new());
        }
        let mut entries = self.app().warehouse.log(limit)?;
        entries.retain(|entry| entry.number <= snapshot.number());
        Ok(entries)
    }

    pub fn has_token(&self) -> bool {
        self.0.token.is_some()
    }

    fn has_operator_token(&self) -> bool {
        self.0.token.as_ref().is_some_and(|token| token.operator)
    }

    /// Every theme that it may see, whole.
    pub fn themes(&self) -> impl Iterator<Item = Chosen> {
        self.visible().map(|(index, summary)| self.chosen(index, summary.theme.name.clone(), None))
    }

    /// `photo` or `photo@2021`.
    pub fn choose(&self, text: &str) -> Result<Chosen> {
        let Selection { theme, vintage } = text.parse().map_err(|_| ApiError::NoTheme)?;
        let (index, _) = self.visible().find(|(_, summary)| summary.theme.name == theme).ok_or(ApiError::NoTheme)?;
        let chosen = self.chosen(index, theme, vintage);
        let is_loaded = chosen.vintages().next().is_some();
        is_loaded.then_some(chosen).ok_or(ApiError::NoTheme)
    }

    /// The theme that the `theme` parameter names, or all of them.
    pub fn choose_or_all(&self, params: &Params) -> Result<Vec<Chosen>> {
        Ok(match params.get("theme") {
            Some(text) => vec![self.choose(text)?],
            None => self.themes().collect(),
        })
    }

    /// The scenes that match, of the themes that it may see, read for as long as the caller goes on. Blocks.
    pub fn scenes(&self, mut query: SceneQuery) -> impl Iterator<Item = Result<Scene>> {
        let visible = self.visible().map(|(_, summary)| summary.theme.name.clone());
        query.themes = visible.filter(|name| query.themes.is_empty() || query.themes.contains(name)).collect();
        // To the warehouse, no theme would mean every theme.
        let scenes = (!query.themes.is_empty()).then(|| self.0.edition.snapshot.scan(query));
        scenes.into_iter().flatten().map(|scene| Ok(scene?))
    }

    /// The server's own address, with no trailing slash.
    pub fn base(&self) -> String {
        self.app().exposure.base(self.0.host.as_ref())
    }

    /// The place names, which everybody may see. Blocks.
    pub fn gazetteer(&self) -> Result<Arc<Gazetteer>> {
        self.app().places.of(&self.0.edition.snapshot).map_err(ApiError::storage)
    }

    /// The full URL of a path, which may have a query.
    pub fn link(&self, path: impl std::fmt::Display) -> String {
        let url = format!("{}{path}", self.base());
        match &self.0.link_token {
            Some(token) => format!("{url}{}token={token}", if url.contains('?') { '&' } else { '?' }),
            None => url,
        }
    }

    /// The full URL of a path, ready for a client to append its parameters.
    pub fn link_prefix(&self, path: &str) -> String {
        self.link(path) + if self.0.link_token.is_some() { "&" } else { "?" }
    }

    /// Lets later requests for this same URL be answered ahead of the router, by anyone. So `image` must be public.
    pub fn remember(&self, image: &Arc<Image>) {
        self.0.edition.addresses.insert(&self.0.uri, image);
    }

    fn visible(&self) -> impl Iterator<Item = (usize, &ThemeSummary)> {
        let unlocks = |name| self.0.token.as_ref().is_some_and(|token| token.unlocks(name));
        let themes = self.0.edition.snapshot.themes().iter().enumerate();
        themes.filter(move |(_, summary)| !summary.theme.private || unlocks(&summary.theme.name))
    }

    fn chosen(&self, index: usize, theme: ThemeName, vintage: Option<Vintage>) -> Chosen {
        Chosen { edition: self.0.edition.clone(), index, selection: Selection { theme, vintage } }
    }
}

async fn tokens<'a>(app: &App, edition: &'a Edition) -> Result<&'a Tokens> {
    if let Some(tokens) = edition.tokens.get() {
        return Ok(tokens);
    }
    let snapshot = edition.snapshot.clone();
    let tokens = app.pool.run(Lane::Small, move || Tokens::read(&snapshot).map_err(ApiError::storage)).await?;
    Ok(edition.tokens.get_or_init(|| tokens))
}

/// A theme, or one vintage of it, that the request may see.
#[derive(Clone)]
pub struct Chosen {
    edition: Arc<Edition>,
    index: usize,
    selection: Selection,
}

impl Chosen {
    /// For the renderer, together with [`Chosen::selection`].
    pub fn snapshot(&self) -> &Snapshot {
        &self.edition.snapshot
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The whole theme's, whichever vintage is chosen.
    pub fn summary(&self) -> &ThemeSummary {
        &self.edition.snapshot.themes()[self.index]
    }

    pub fn name(&self) -> &ThemeName {
        &self.selection.theme
    }

    pub fn kind(&self) -> Kind {
        self.summary().theme.kind
    }

    /// Oldest first.
    pub fn vintages(&self) -> impl DoubleEndedIterator<Item = &VintageSummary> {
        let wanted = self.selection.vintage;
        self.summary().vintages.iter().filter(move |summary| wanted.is_none_or(|wanted| wanted == summary.vintage))
    }

    /// Each vintage on its own, oldest first.
    pub fn each_vintage(&self) -> impl DoubleEndedIterator<Item = (Vintage, Self)> {
        self.vintages().map(|&VintageSummary { vintage, .. }| {
            (
                vintage,
                Self { selection: Selection { theme: self.name().clone(), vintage: Some(vintage) }, ..self.clone() },
            )
        })
    }

    pub fn bounds(&self) -> Bounds {
        self.vintages().map(|vintage| vintage.bounds).reduce(|a, b| a.union(&b)).unwrap_or(self.summary().bounds)
    }

    /// Each zone of each vintage, with the bounds and the finest scale of the imagery in it.
    pub fn stretches(&self) -> impl Iterator<Item = (Zone, Bounds, Scale)> {
        let zones = self.vintages().flat_map(|vintage| &vintage.zones);
        zones.filter_map(|zone| Some((zone.zone, zone.bounds, *zone.native_scales.iter().min()?)))
    }

    pub fn attributions(&self) -> BTreeSet<&str> {
        self.selection.attributions(self.summary())
    }

    pub fn attribution(&self) -> Option<String> {
        Some(self.selection.credit(self.summary())).filter(|credit| !credit.is_empty())
    }

    /// A query for its scenes.
    pub fn query(&self) -> SceneQuery {
        SceneQuery { themes: vec![self.name().clone()], vintage: self.selection.vintage, ..SceneQuery::default() }
    }

    /// What `work` gives for this selection, worked out once for each commit and `question`. Blocks.
    pub fn memo<T: Send + Sync + 'static>(&self, question: &str, work: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let key = format!("{} {question}", self.selection);
        let answer = self
            .edition
            .memo
            .try_get_with(key, || Ok(Arc::new(work()?) as _))
            .map_err(Arc::<ApiError>::unwrap_or_clone)?;
        answer.downcast().map_err(|_| ApiError::internal(format_args!("two kinds of answer to {question}")))
    }
}
