//! Draws, encodes and caches pictures for every protocol.

pub mod cache;
mod format;

use std::hash::Hash;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use terra_grid::{Layer, TILE_PIXELS, TileKey};
use terra_mosaic::{Drawn, View};
use terra_raster::jpeg::Quality;
use terra_raster::{Coverage, Picture};
use tokio::sync::OwnedSemaphorePermit;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use crate::app::App;
use crate::error::{ApiError, Result};
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};
pub use format::{Encoding, Format, WHITE};

/// Larger pictures are seldom asked for twice, and would push thousands of tiles out of the cache.
const MAX_CACHED_PIXELS: u64 = 600_000;
const MIB: usize = 1 << 20;

/// An encoded picture.
pub struct Image {
    body: Bytes,
    format: Format,
    entity_tag: HeaderValue,
    /// Its key in the cache.
    key: u128,
    hits: AtomicU32,
}

impl Image {
    pub fn new(body: Bytes, format: Format) -> Self {
        Self { entity_tag: entity_tag(&body), body, format, key: 0, hits: AtomicU32::new(0) }
    }

    pub fn reply(&self, cache_control: HeaderValue) -> Response {
        let mut headers = HeaderMap::with_capacity(6);
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(self.format.media_type()));
        headers.insert(header::ETAG, self.entity_tag.clone());
        headers.insert(header::CACHE_CONTROL, cache_control);
        let mut response = Response::new(self.body.clone().into());
        *response.headers_mut() = headers;
        response
    }
}

/// A tag that depends on the bytes alone, so it is the same on every server and after every load that spares them.
pub fn entity_tag(body: &[u8]) -> HeaderValue {
    let hash = xxh3_64(body);
    let mut tag = [b'"'; 18];
    for (place, digit) in tag[1..17].iter_mut().enumerate() {
        *digit = b"0123456789abcdef"[(hash >> (4 * place) & 15) as usize];
    }
    HeaderValue::from_bytes(&tag).expect("hex digits and quotes are valid in a header")
}

/// What to draw.
pub enum Subject {
    /// A tile of Terra's own grid.
    Tile(Chosen, TileKey),
    /// Themes stacked in any view, the bottom one first.
    Stack(Vec<Chosen>, View),
    /// Heights, as Terrarium colours.
    Terrarium(Chosen, View),
}

impl Subject {
    fn layers(&self) -> &[Chosen] {
        match self {
            Self::Tile(chosen, _) | Self::Terrarium(chosen, _) => std::slice::from_ref(chosen),
            Self::Stack(layers, _) => layers,
        }
    }

    fn is_private(&self) -> bool {
        self.layers().iter().any(|chosen| chosen.summary().theme.private)
    }

    fn view(&self) -> View {
        match self {
            Self::Tile(_, key) => View::of_tile(*key),
            Self::Stack(_, view) | Self::Terrarium(_, view) => view.clone(),
        }
    }

    /// Changes whenever the image would. `None` where there is surely no imagery.
    fn cache_key(&self, encoding: Encoding) -> Result<Option<u128>> {
        let view = self.view();
        let content = |chosen: &Chosen| terra_mosaic::content_key(chosen.snapshot(), chosen.selection(), &view);
        let contents = self.layers().iter().map(content).collect::<Result<Vec<_>, _>>()?;
        let mut hasher = Xxh3::new();
        (std::mem::discriminant(self), &contents, encoding).hash(&mut hasher);
        Ok(contents.iter().any(Option::is_some).then(|| hasher.digest128()))
    }

    fn render(&self, app: &App, encoding: Encoding) -> Result<Image> {
        let picture = match self {
            Self::Tile(chosen, key) => match app.renderer.tile(chosen.snapshot(), chosen.selection(), *key)? {
                Some(Drawn::Stored(tile)) if encoding.format.takes_jpeg() => {
                    return Ok(Image::new(tile.jpeg, Format::Jpeg));
                }
                Some(Drawn::Stored(_)) => app.renderer.picture(chosen.snapshot(), chosen.selection(), &self.view())?,
                Some(Drawn::Picture(picture)) => picture,
                None => return Err(ApiError::NoImagery),
            },
            Self::Stack(layers, view) => stack(app, layers, view)?,
            Self::Terrarium(chosen, view) => {
                let heights = app.renderer.heights(chosen.snapshot(), chosen.selection(), view)?;
                if heights.coverage() == Coverage::Empty {
                    return Err(ApiError::NoImagery);
                }
                terra_mosaic::terrarium(&heights)
            }
        };
        if picture.coverage() == Coverage::Empty {
            return Err(ApiError::NoImagery);
        }
        let mut qualities = self.layers().iter().map(|chosen| terra_mosaic::jpeg_quality(chosen.kind()));
        let quality = qualities.find(|quality| *quality == Quality::Lines).unwrap_or(Quality::Photo);
        let (body, format) = encoding.encode(picture, quality)?;
        Ok(Image::new(unsent(app, body)?, format))
    }
}

fn stack(app: &App, layers: &[Chosen], view: &View) -> Result<Picture> {
    let mut pictures =
        layers.iter().rev().map(|chosen| app.renderer.picture(chosen.snapshot(), chosen.selection(), view));
    let mut top = pictures.next().ok_or(ApiError::NoImagery)??;
    while pictures.len() > 0 && top.coverage() != Coverage::Full {
        if let Some(below) = pictures.next() {
            top.fill_from(&below?);
        }
    }
    Ok(top)
}

/// The picture as a reply, or `None` where there is no imagery. Unless it is private, the same URL is then answered
/// ahead of the router.
pub async fn reply(visit: &Visit, subject: Subject, encoding: Encoding) -> Result<Option<Response>> {
    let is_private = subject.is_private();
    let Some(image) = draw(visit, subject, encoding).await? else { return Ok(None) };
    if !is_private && image.key != 0 && !visit.has_token() {
        visit.remember(&image);
    }
    Ok(Some(image.reply(visit.app().images.policy(is_private))))
}

/// As [`reply`], for a handler that adds to the reply and so must see every request.
pub async fn reply_once(visit: &Visit, subject: Subject, encoding: Encoding) -> Result<Option<Response>> {
    let policy = visit.app().images.policy(subject.is_private());
    Ok(draw(visit, subject, encoding).await?.map(|image| image.reply(policy)))
}

async fn draw(visit: &Visit, subject: Subject, encoding: Encoding) -> Result<Option<Arc<Image>>> {
    let images = &visit.app().images;
    if let Subject::Tile(chosen, key) = &subject
        && encoding.format.takes_jpeg()
        && let Some(jpeg) = stored_at_once(chosen, *key)
    {
        let key = if images.is_on() { xxh3_128(&jpeg) } else { 0 };
        return images.get_or_make(key, || Ok(Image::new(jpeg, Format::Jpeg))).map(Some);
    }
    let View { width, height, .. } = subject.view();
    let is_cached = images.is_on() && u64::from(width) * u64::from(height) <= MAX_CACHED_PIXELS;
    let drawn = visit.work(Lane::for_pixels(width, height), move |visit| {
        let render = || subject.render(visit.app(), encoding);
        match is_cached {
            true => visit.app().images.get_or_make(subject.cache_key(encoding)?.ok_or(ApiError::NoImagery)?, render),
            false => render().map(Arc::new),
        }
    });
    match drawn.await {
        Err(ApiError::NoImagery) => Ok(None),
        drawn => drawn.map(Some),
    }
}

/// The commonest request needs no thread but its own: a full tile of the top vintage that can be read without waiting.
/// Anything else, failures included, is left to the renderer.
fn stored_at_once(chosen: &Chosen, key: TileKey) -> Option<Bytes> {
    let top = Layer { theme: chosen.name().clone(), vintage: chosen.vintages().next_back()?.vintage };
    let tile = chosen.snapshot().tile_if_ready(&top, key)?.ok()??;
    tile.mask.is_none().then_some(tile.jpeg)
}

/// A picture with nothing on it.
pub async fn blank(visit: &Visit, width: u32, height: u32, encoding: Encoding) -> Result<Response> {
    let draw = move |_: &Visit| encoding.encode(Picture::empty(width, height), Quality::Photo);
    let (body, format) = visit.work(Lane::for_pixels(width, height), draw).await?;
    Ok(([(header::CONTENT_TYPE, format.media_type())], body).into_response())
}

/// A transparent PNG for a matrix set, whose tiles are Terra's own size or 256 pixels.
pub fn blank_tile(pixels: u32) -> Result<Response> {
    static TILES: [OnceLock<Result<Vec<u8>>>; 2] = [const { OnceLock::new() }; 2];
    let draw = || Ok(Encoding::from(Format::Png).encode(Picture::empty(pixels, pixels), Quality::Photo)?.0);
    let body = TILES[usize::from(pixels == TILE_PIXELS)].get_or_init(draw).as_deref().map_err(Clone::clone)?;
    Ok(([(header::CONTENT_TYPE, Format::Png.media_type())], body).into_response())
}

/// The answer where there is no imagery. Browsers log every 404 as an error, so a page may ask for 204.
pub fn absent(params: &Params) -> Result<Response> {
    match params.get("empty") {
        Some("204") => Ok(StatusCode::NO_CONTENT.into_response()),
        _ => Err(ApiError::NoImagery),
    }
}

/// A reply's body, counted against what slow clients may leave unread until the last of it is sent.
pub fn unsent(app: &App, body: Vec<u8>) -> Result<Bytes> {
    struct Counted(Vec<u8>, #[expect(dead_code, reason = "held for its drop")] OwnedSemaphorePermit);

    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    // Anything that the cache may keep is smaller than this, and so never holds a permit for long.
    if body.len() < 3 * MIB {
        return Ok(body.into_boxed_slice().into());
    }
    let permit = app.unsent.clone().try_acquire_many_owned(body.len().div_ceil(MIB) as u32);
    Ok(Bytes::from_owner(Counted(body, permit.map_err(|_| ApiError::Overloaded)?)))
}
