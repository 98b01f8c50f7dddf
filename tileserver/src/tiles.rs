//! Tiles on Terra's own grid.

use axum::extract::Path;
use axum::response::Response;
use terra_grid::TileKey;

use crate::error::{Problem, Result};
use crate::imagery::{self, Format, Subject};
use crate::params::{Params, parse};
use crate::visit::Visit;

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
    ),
    responses(
        (status = 200, description = "With no extension, JPEG where the tile is full and else PNG", content_type = "image/*"),
        (status = 404, description = "No imagery", body = Problem),
    ),
)]
pub async fn tile(visit: Visit, Path(parts): Path<[String; 5]>, params: Params) -> Result<Response> {
    answer(&visit, parts.each_ref().map(String::as_str), &params).await
}

/// The parts of a tile's path, unless it is another route's or has escapes for the router to undo.
pub fn split(path: &str) -> Option<[&str; 5]> {
    let mut parts = path.strip_prefix("/tiles/").filter(|rest| !rest.contains('%'))?.split('/');
    let five = [parts.next()?, parts.next()?, parts.next()?, parts.next()?, parts.next()?];
    parts.next().is_none().then_some(five)
}

pub async fn answer(visit: &Visit, [theme, scale, zone, x, y]: [&str; 5], params: &Params) -> Result<Response> {
    let (y, format) = Format::split_extension(y)?;
    let key =
        TileKey { scale: parse("scale", scale)?, zone: parse("zone", zone)?, x: parse("x", x)?, y: parse("y", y)? };
    let tile = imagery::reply(visit, Subject::Tile(visit.choose(theme)?, key), format.into()).await?;
    tile.map_or_else(|| imagery::absent(params), Ok)
}
