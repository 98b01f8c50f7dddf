//! GetMap.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use terra_mosaic::View;
use terra_tile::{PictureEncoding, PictureFormat};

use super::map_request::MapRequest;
use super::styles::WmsStyle;
use crate::access::{PictureContent, RequestContext, pictures};
use crate::reply::{ApiError, Result, picture};
use crate::request::Params;

/// The standard's default background.
const WHITE: [u8; 3] = [255; 3];

pub async fn reply(request: &MapRequest<'_>) -> Result<Response> {
    let named = request.named_layers("LAYERS")?;
    let styles = styles(request)?;
    let view = request.view()?;
    let encoding = encoding(request.params)?;
    let mut styled = Vec::new();
    for (index, layer) in named.into_iter().enumerate() {
        let style = styles.get(index).copied().unwrap_or(WmsStyle::Default);
        styled.push(style.apply(layer, request.context, request.params, Some(&view)).await?);
    }
    let layers = request.at_its_time(styled)?;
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

/// Those of the first layers, or of all.
fn styles(request: &MapRequest) -> Result<Vec<WmsStyle>> {
    let names = request.params.get("STYLES").unwrap_or_default().split(',');
    match request.aliases {
        // TerraServer's styles drew grids over the map. Its clients get the map without them.
        Some(_) => Ok(names.map(|name| WmsStyle::named(name).unwrap_or(WmsStyle::Default)).collect()),
        None => names.map(WmsStyle::named).collect(),
    }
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
