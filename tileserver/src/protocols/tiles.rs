//! Tiles on Terra's own grid.

use axum::extract::Path;
use axum::response::Response;
use terra_grid::TileKey;

use crate::access::{PictureContent, RequestContext, pictures};
use crate::reply::{Problem, Result};
use crate::request::Params;
use crate::request::params::{parse, split_extension};
use crate::request::style::{self, StyleParameters};

/// The parts of a tile's path, as yet unchecked.
pub struct TilePath<'a> {
    theme: &'a str,
    scale: &'a str,
    zone: &'a str,
    x: &'a str,
    /// With any extension.
    y: &'a str,
}

impl<'a> TilePath<'a> {
    /// `None` if the path is another route's, or has escapes for the router to undo.
    pub fn split(path: &'a str) -> Option<Self> {
        let rest = path.strip_prefix("/tiles/")?;
        if rest.contains('%') {
            return None;
        }
        let mut parts = rest.split('/');
        let tile = Self {
            theme: parts.next()?,
            scale: parts.next()?,
            zone: parts.next()?,
            x: parts.next()?,
            y: parts.next()?,
        };
        if parts.next().is_some() { None } else { Some(tile) }
    }
}

/// A 200-pixel UTM tile
///
/// A full stored tile asked for as JPEG is the stored bytes. Where only coarser imagery exists, it is enlarged.
#[utoipa::path(get, path = "/tiles/{theme}/{scale}/{zone}/{x}/{y}", tag = "Tiles", operation_id = "tile",
    params(
        ("theme" = String, Path, description = "A theme, or one vintage of it", example = "photo@2021"),
        ("scale" = u8, Path, description = "0 to 23; scale 10 is one metre per pixel"),
        ("zone" = String, Path, example = "12N"),
        ("x" = u32, Path),
        ("y" = String, Path, description = "Counts northward. May end in `.jpg`, `.png` or `.webp`."),
        ("empty" = Option<u16>, Query, description = "`204` gives that status in place of 404 where there is no imagery"),
        StyleParameters,
    ),
    responses(
        (status = 200, description = "With no extension, JPEG where the tile is full and else PNG", content_type = "image/*"),
        (status = 404, description = "No imagery", body = Problem),
    ),
)]
pub async fn tile(context: RequestContext, Path(parts): Path<[String; 5]>, params: Params) -> Result<Response> {
    let [theme, scale, zone, x, y] = &parts;
    answer(&context, TilePath { theme, scale, zone, x, y }, &params).await
}

/// The dispatcher calls this directly for most tiles, and the router for the rest.
pub async fn answer(context: &RequestContext, path: TilePath<'_>, params: &Params) -> Result<Response> {
    let (y, format) = split_extension(path.y)?;
    let key = TileKey::new(parse("scale", path.scale)?, parse("zone", path.zone)?, parse("x", path.x)?, parse("y", y)?);
    let layer = context.layer(path.theme)?.in_style(style::read(params)?)?;
    let Some(key) = key else { return params.no_imagery() };
    match pictures::reply(context, PictureContent::Tile(layer, key), format.into()).await? {
        Some(tile) => Ok(tile),
        None => params.no_imagery(),
    }
}
