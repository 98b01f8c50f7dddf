//! GetMap.

use axum::response::Response;
use terra_grid::Extent;
use terra_mosaic::View;

use super::{Endpoint, MAX_LAYERS, MAX_SIDE_PIXELS, Version};
use crate::error::{ApiError, Result};
use crate::imagery::{self, Encoding, Format, Subject, WHITE};
use crate::params::{self, Params};
use crate::time;
use crate::visit::{Chosen, Visit};

pub async fn reply(visit: &Visit, endpoint: &Endpoint, version: Version, params: &Params) -> Result<Response> {
    let layers = layers(visit, endpoint, params, "LAYERS")?;
    let is_known = |style: &str| style.is_empty() || style.eq_ignore_ascii_case("default");
    // The original's styles drew grids over the map. Its clients get the map without them.
    if endpoint.aliases.is_none() && !params.get("STYLES").unwrap_or_default().split(',').all(is_known) {
        return Err(ApiError::invalid("STYLES", "the only style is the default"));
    }
    let (view, encoding) = (view(version, params)?, encoding(params)?);
    let (width, height) = (view.width, view.height);
    match imagery::reply(visit, Subject::Stack(layers, view), encoding).await? {
        Some(map) => Ok(map),
        None => imagery::blank(visit, width, height, encoding).await,
    }
}

/// The layers that a parameter lists, as `TIME` narrows them, the bottom one first.
pub fn layers(visit: &Visit, endpoint: &Endpoint, params: &Params, parameter: &'static str) -> Result<Vec<Chosen>> {
    let names: Vec<&str> = params.text(parameter)?.split(',').map(str::trim).collect();
    if names.len() > MAX_LAYERS {
        return Err(ApiError::invalid(parameter, format_args!("at most {MAX_LAYERS} layers at once")));
    }
    let mut layers = Vec::new();
    for name in names {
        layers.extend(time::select(endpoint.layer(visit, parameter, name)?, params.get("TIME"))?);
    }
    Ok(layers)
}

pub fn view(version: Version, params: &Params) -> Result<View> {
    let key = version.crs_key();
    let name = params.get(key).or(params.get(version.pick("CRS", "SRS"))).ok_or(ApiError::Missing(key))?;
    let crs = params::crs(key, name)?;
    let [a, b, c, d] = params::corners(params.text("BBOX")?)?;
    let is_north_first = version == Version::V1_3_0 && crs.is_north_first() && !params::is_crs84(name);
    let [min_x, min_y, max_x, max_y] = if is_north_first { [b, a, d, c] } else { [a, b, c, d] };
    if min_x >= max_x || min_y >= max_y {
        return Err(ApiError::invalid("BBOX", "each minimum must be less than its maximum"));
    }
    let side = |name| params.count(name, MAX_SIDE_PIXELS)?.ok_or(ApiError::Missing(name));
    Ok(View::new(crs, Extent { min_x, min_y, max_x, max_y }, side("WIDTH")?, side("HEIGHT")?)?)
}

fn encoding(params: &Params) -> Result<Encoding> {
    let format: Format = params.required("FORMAT")?;
    let is_transparent = match params.get("TRANSPARENT").map(str::to_ascii_lowercase).as_deref() {
        None | Some("false") => false,
        Some("true") => true,
        Some(_) => return Err(ApiError::invalid("TRANSPARENT", "expected TRUE or FALSE")),
    };
    let colour = |text: &str| {
        let digits = text.trim_start_matches('#').to_ascii_lowercase();
        let digits = digits.strip_prefix("0x").unwrap_or(&digits);
        let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6)?.to_be_bytes();
        Some([red, green, blue])
    };
    let background = params
        .get("BGCOLOR")
        .map_or(Some(WHITE), colour)
        .ok_or_else(|| ApiError::invalid("BGCOLOR", "expected 0xRRGGBB"))?;
    Ok(Encoding { format, background: (!is_transparent || format == Format::Jpeg).then_some(background) })
}
