//! GetMap.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use terra_mosaic::View;
use terra_tile::{PictureEncoding, PictureFormat};

use super::map_request::MapRequest;
use crate::access::{PictureContent, RequestContext, pictures};
use crate::reply::{ApiError, Result, picture};
use crate::request::Params;

/// The standard's default background.
const WHITE: [u8; 3] = [255; 3];

pub async fn reply(request: &MapRequest<'_>) -> Result<Response> {
    let layers = request.layers("LAYERS")?;
    // TerraServer's styles drew grids over the map. Its clients get the map without them.
    if request.aliases.is_none() {
        check_styles(request.params)?;
    }
    let view = request.view()?;
    let encoding = encoding(request.params)?;
    match pictures::reply(request.context, PictureContent::Stack(layers, view.clone()), encoding).await? {
        Some(map) => Ok(map),
        None => blank_map(request.context, &view, encoding).await,
    }
}

async fn blank_map(context: &RequestContext, view: &View, encoding: PictureEncoding) -> Result<Response> {
    let View { width, height, .. } = *view;
    let encode = move |_: &RequestContext| encoding.blank(width, height).map_err(ApiError::internal);
    let blank = context.run_drawing(&[], view, encode).await?;
    Ok(([(header::CONTENT_TYPE, picture::media_type(blank.format))], blank.bytes).into_response())
}

fn check_styles(params: &Params) -> Result<()> {
    for style in params.get("STYLES").unwrap_or_default().split(',') {
        if !style.is_empty() && !style.eq_ignore_ascii_case("default") {
            return Err(ApiError::invalid("STYLES", "the only style is the default"));
        }
    }
    Ok(())
}

fn encoding(params: &Params) -> Result<PictureEncoding> {
    let format = params.picture_format("FORMAT")?.ok_or(ApiError::Missing("FORMAT"))?;
    let wants_transparency = match params.keyword("TRANSPARENT").as_deref() {
        None | Some("false") => false,
        Some("true") => true,
        Some(_) => return Err(ApiError::invalid("TRANSPARENT", "expected TRUE or FALSE")),
    };
    let background = match params.keyword("BGCOLOR") {
        Some(text) => colour(&text).ok_or_else(|| ApiError::invalid("BGCOLOR", "expected 0xRRGGBB"))?,
        None => WHITE,
    };
    let is_transparent = wants_transparency && format != PictureFormat::Jpeg;
    Ok(PictureEncoding { format, background: if is_transparent { None } else { Some(background) } })
}

/// Reads `0xrrggbb`, `#rrggbb` or `rrggbb`.
fn colour(text: &str) -> Option<[u8; 3]> {
    let text = text.trim_start_matches('#');
    let digits = text.strip_prefix("0x").unwrap_or(text);
    if digits.len() != "rrggbb".len() {
        return None;
    }
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}
