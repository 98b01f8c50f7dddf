//! One request's view of the server: one commit, less the private themes that it has no token for.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Uri};
use bytes::Bytes;
use geo::{Intersects, Rect};
use terra_gazetteer::{Gazetteer, Imagery};
use terra_grid::{Bounds, DatumGrids, ThemeName, TileMatrixSet};
use terra_mosaic::{Cancellation, Renderer, Selection};
use terra_warehouse::{Scene, SceneQuery, ThemeSummary};
use tokio::time::Instant;

use super::credential::Credential;
use super::layer::VisibleLayer;
use super::state::health::Health;
use super::state::{ServerState, SnapshotCache};
use crate::config::{Advice, FeaturedPlace, Opening};
use crate::reply::{ApiError, Result};
use crate::request::Params;
use crate::tokens::Token;

/// How long a request about the server's health waits for storage. With the time to write the reply, it is under the
/// 2 s that monitors are promised.
pub(super) const MAX_MONITORING_WAIT: Duration = Duration::from_millis(1500);

/// Who is asking, and at which address.
pub(super) struct Client {
    /// Nothing else unlocks a private theme.
    pub token: Option<Token>,
    /// How it showed that it has that token.
    pub credential: Option<Credential>,
    pub uri: Uri,
    pub host: Option<HeaderValue>,
    pub asked_at: Instant,
}

impl Client {
    /// A client that sends its token in the query needs it in every link too.
    fn secret_in_query(&self) -> Option<&str> {
        match &self.credential {
            Some(Credential::Query(secret)) => Some(secret),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct RequestContext(Arc<Inner>);

struct Inner {
    state: Arc<ServerState>,
    commit: Arc<SnapshotCache>,
    client: Client,
    /// Set when the client hangs up.
    cancellation: Cancellation,
}

/// Takes what the gate made of the request, which the dispatcher leaves among its extensions.
impl<S: Sync> FromRequestParts<S> for RequestContext {
    type Rejection = ApiError;

    async fn from_request_parts(head: &mut Parts, _: &S) -> Result<Self> {
        let admitted = head.extensions.get::<Result<Self>>();
        admitted.ok_or_else(|| ApiError::internal("a request reached the router without passing the gate"))?.clone()
    }
}

impl RequestContext {
    pub(super) fn new(state: Arc<ServerState>, commit: Arc<SnapshotCache>, client: Client) -> Self {
        Self(Arc::new(Inner { state, commit, client, cancellation: Cancellation::default() }))
    }

    pub(super) fn state(&self) -> &ServerState {
        &self.0.state
    }

    pub(super) fn commit(&self) -> &SnapshotCache {
        &self.0.commit
    }

    pub(super) fn client(&self) -> &Client {
        &self.0.client
    }

    pub(super) fn cancellation(&self) -> &Cancellation {
        &self.0.cancellation
    }

    /// It stops drawing when the client goes.
    pub(super) fn renderer(&self) -> Renderer {
        self.state().renderer.cancelled_by(self.cancellation())
    }

    /// Whether it comes from a browser that is signed in to the console, and has no other token.
    pub fn is_signed_in(&self) -> bool {
        matches!(self.client().credential, Some(Credential::Cookie(_)))
    }

    /// Every visible theme, whole.
    pub fn themes(&self) -> impl Iterator<Item = VisibleLayer> {
        self.visible_themes()
            .map(|(index, summary)| VisibleLayer::new(self.clone(), index, summary.theme.name.clone().into()))
    }

    /// `photo`, `photo@2021`, `relief@2019..2021` or `photo@ID`. Only the last reads the catalog.
    pub fn layer(&self, name: &str) -> Result<VisibleLayer> {
        let Some((theme, id)) = Selection::scene_named(name) else {
            return self.select(name.parse().map_err(|_| ApiError::NoTheme)?);
        };
        let index = self.place_of(&theme)?;
        let find = || Selection::of_scene(&theme, id, &self.commit().snapshot, &self.state().config.scene_tiles);
        // Handlers name layers outside the lanes, so the thread's other connections are handed on meanwhile.
        let selection = tokio::task::block_in_place(find)?.ok_or(ApiError::NoTheme)?;
        Ok(VisibleLayer::new(self.clone(), index, selection))
    }

    /// `photo` or `photo@2021`.
    pub fn vintages(&self, name: &str) -> Result<VisibleLayer> {
        let selection: Selection = name.parse().map_err(|_| ApiError::NoTheme)?;
        if selection.is_difference() {
            return Err(ApiError::NoTheme);
        }
        self.select(selection)
    }

    fn select(&self, selection: Selection) -> Result<VisibleLayer> {
        // This comes first, so that no other error tells of a hidden theme.
        let index = self.place_of(&selection.theme)?;
        match selection.find(&self.commit().snapshot) {
            Ok(_) => Ok(VisibleLayer::new(self.clone(), index, selection)),
            Err(terra_mosaic::Error::NotLoaded { .. }) => Err(ApiError::NoTheme),
            Err(error) => Err(error.into()),
        }
    }

    fn place_of(&self, name: &ThemeName) -> Result<usize> {
        let theme = self.visible_themes().find(|(_, summary)| summary.theme.name == *name);
        theme.map(|(index, _)| index).ok_or(ApiError::NoTheme)
    }

    /// The layer that the `theme` parameter names, or else every visible theme.
    pub fn layer_or_all(&self, params: &Params) -> Result<Vec<VisibleLayer>> {
        match params.get("theme") {
            Some(name) => Ok(vec![self.layer(name)?]),
            None => Ok(self.themes().collect()),
        }
    }

    /// The visible scenes that match, read for as long as the caller goes on and the client stays.
    ///
    /// A box in the query must meet a scene's footprint, and not just the box around that. Blocks.
    pub fn scenes(&self, mut query: SceneQuery) -> impl Iterator<Item = Result<Scene>> {
        let visible = self.visible_themes().map(|(_, summary)| summary.theme.name.clone());
        query.themes = visible.filter(|name| query.themes.is_empty() || query.themes.contains(name)).collect();
        let bounds = query.bounds;
        // To the warehouse, no theme would mean every theme.
        let scenes = if query.themes.is_empty() { None } else { Some(self.commit().snapshot.scan(query)) };
        scenes.into_iter().flatten().filter_map(move |scene| match scene {
            _ if self.cancellation().is_cancelled() => Some(Err(ApiError::Cancelled)),
            Ok(scene) if bounds.is_some_and(|bounds| !footprint_meets(&scene, bounds)) => None,
            Ok(scene) => Some(Ok(scene)),
            Err(error) => Some(Err(error.into())),
        })
    }

    /// The visible scene with this id. Blocks.
    pub fn scene(&self, id: &str) -> Result<Scene> {
        let query = SceneQuery { ids: Some(id.parse().into_iter().collect()), ..SceneQuery::default() };
        self.scenes(query).next().ok_or(ApiError::NotFound("scene"))?
    }

    /// The operator's featured places. One that names a theme is as private as that theme.
    pub fn featured_places(&self) -> impl Iterator<Item = &FeaturedPlace> {
        let is_visible = |place: &&FeaturedPlace| place.theme.as_ref().is_none_or(|theme| self.layer(theme).is_ok());
        self.state().config.featured.iter().filter(is_visible)
    }

    /// Asks the gazetteer, whose names are public. It learns only of the visible themes, so a private one can neither
    /// be listed nor lift a place. Blocks.
    pub fn ask_gazetteer<T>(
        &self,
        ask: impl FnOnce(&Gazetteer, &Imagery) -> Result<T, terra_gazetteer::Error>,
    ) -> Result<T> {
        let commit = self.commit();
        let imagery: Imagery =
            self.visible_themes().map(|(_, summary)| (&*commit.snapshot, commit.footprint_index(summary))).collect();
        let gazetteer = self.state().gazetteer.open(&commit.snapshot)?;
        match ask(&gazetteer, &imagery) {
            Ok(answer) => Ok(answer),
            Err(error @ terra_gazetteer::Error::QueryTooLong) => Err(ApiError::invalid("q", error)),
            Err(error) => {
                // The next request opens it again, from a mirror that has it whole.
                self.state().gazetteer.close();
                Err(ApiError::storage(error))
            }
        }
    }

    /// How the warehouse is now. It answers soon even if storage does not.
    pub async fn health(&self) -> Health {
        self.state().health.check(&self.state().warehouse, self.monitoring_deadline()).await
    }

    pub(super) fn monitoring_deadline(&self) -> Instant {
        self.client().asked_at + MAX_MONITORING_WAIT
    }

    /// A body that may be large, counted against what slow clients may leave unread.
    pub fn budgeted(&self, body: Bytes) -> Result<Bytes> {
        self.state().runtime.reply_budget.count(body)
    }

    /// The server's own address, with no trailing slash.
    pub fn base_url(&self) -> String {
        self.state().exposure.base_url(self.client().host.as_ref())
    }

    /// The full URL of a path, which may have a query.
    pub fn url(&self, path: impl Display) -> String {
        let url = format!("{}{path}", self.base_url());
        let Some(secret) = self.client().secret_in_query() else { return url };
        let separator = if url.contains('?') { '&' } else { '?' };
        format!("{url}{separator}token={secret}")
    }

    /// The full URL of a path with no query, ready for a client to append its parameters.
    pub fn url_prefix(&self, path: &str) -> String {
        let separator = if self.client().secret_in_query().is_some() { '&' } else { '?' };
        format!("{}{separator}", self.url(path))
    }

    /// Those that the operator added.
    pub fn regional_matrix_sets(&self) -> &[TileMatrixSet] {
        &self.state().config.matrix_sets
    }

    pub fn datum_grids(&self) -> &DatumGrids {
        &self.state().config.datum_grids
    }

    pub fn advice(&self) -> &Advice {
        &self.state().config.advice
    }

    /// Only an operator can run commands, so anyone else is told whom to ask.
    pub fn advice_for_caller(&self) -> Advice {
        let advice = *self.advice();
        if super::Operator::of(self).is_ok() { advice } else { advice.for_visitors() }
    }

    /// Where the map should open, if the operator named some scenes and the request may see them.
    pub fn opening(&self) -> Option<&Opening> {
        let is_visible = |opening: &&Opening| {
            self.vintages(&opening.layer).is_ok_and(|layer| layer.bounds().intersects(&opening.bounds))
        };
        self.state().config.opening.as_ref().filter(is_visible)
    }

    /// The one rule of who sees which theme. Each comes with its place among all of the commit's.
    fn visible_themes(&self) -> impl Iterator<Item = (usize, &ThemeSummary)> {
        let is_unlocked = |name| self.client().token.as_ref().is_some_and(|token| token.unlocks(name));
        let themes = self.commit().snapshot.themes().iter().enumerate();
        themes.filter(move |(_, summary)| !summary.theme.private || is_unlocked(&summary.theme.name))
    }
}

fn footprint_meets(scene: &Scene, bounds: Bounds) -> bool {
    bounds.parts().any(|part| {
        let rect = Rect::new((part.west(), part.south()), (part.east(), part.north()));
        scene.imagery().intersects(&rect)
    })
}
