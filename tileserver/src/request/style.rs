//! The parameters that say how heights, differences and values are coloured.

use terra_mosaic::{Look, Style};
use utoipa::IntoParams;

use super::Params;
use crate::reply::Result;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "describes the parameters, which `Params` reads in any case")]
pub struct StyleParameters {
    /// `colour` gives colour relief in place of a hillshade. So does a ramp or a range.
    style: Option<String>,
    /// `spectral`, `turbo`, `viridis`, `inferno`, `greys`, `rdylgn`, `rdbu` or `brbg`; with `_r`, reversed.
    ramp: Option<String>,
    /// The numbers at the ramp's ends, as `LOW,HIGH`. Default: those of the whole layer.
    range: Option<String>,
    /// Of heights: `m` (the default), `ft` or `us-ft`.
    unit: Option<String>,
}

pub fn read(params: &Params) -> Result<Style> {
    with_look(params, params.optional("style")?.unwrap_or_default())
}

/// For a protocol that names its styles in its own way.
pub fn with_look(params: &Params, look: Look) -> Result<Style> {
    Ok(Style { look, ramp: params.optional("ramp")?, range: params.optional("range")?, unit: params.optional("unit")? })
}

/// The query that asks for a style again. Empty for the default.
pub fn query(style: Style) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    if style.look == Look::Colour {
        query.append_pair("style", "colour");
    }
    query.extend_pairs(style.ramp.map(|ramp| ("ramp", ramp.to_string())));
    query.extend_pairs(style.range.map(|range| ("range", range.to_string())));
    query.extend_pairs(style.unit.map(|unit| ("unit", unit.symbol())));
    query.finish()
}
