//! KML's ground overlays, and the `.kml` that does nothing but place one picture.

use roxmltree::{Document, Node};
use terra_raster::Rect;

use crate::{Error, Geotransform, RangeReader, Result};

/// One overlay takes under a kilobyte. A larger file is not read, since most are vectors.
const MAX_SIDECAR_BYTES: u64 = 64 << 10;
const FULL_TURN_DEGREES: f64 = 360.0;

/// `None` unless it has just one overlay, which is no tile of a pyramid.
pub fn picture_named_by(bytes: &dyn RangeReader) -> Result<Option<String>> {
    let text = read_text(bytes)?;
    let Ok(document) = Document::parse(&text) else { return Ok(None) };
    let overlays: Vec<Node> = elements(document.root(), "GroundOverlay").collect();
    let is_tile = elements(document.root(), "Region").next().is_some();
    match overlays[..] {
        [overlay] if !is_tile => Ok(texts(overlay, "href").next().map(str::to_owned)),
        _ => Ok(None),
    }
}

/// In longitude and latitude.
pub fn geotransform(bytes: &dyn RangeReader, picture: Rect) -> Result<Geotransform> {
    let text = read_text(bytes)?;
    let document = Document::parse(&text).map_err(Error::corrupt)?;
    let overlay = elements(document.root(), "GroundOverlay").next().ok_or(Error::NoMap)?;
    check_is_upright(overlay)?;
    let edge = |name: &'static str| {
        let degrees = texts(overlay, name).next().and_then(|degrees| degrees.parse::<f64>().ok());
        degrees.ok_or_else(|| Error::MalformedSidecar(format!("its overlay has no {name} edge")))
    };
    let west = edge("west")?;
    let north = edge("north")?;
    // It may lie across 180°.
    let east = edge("east").map(|east| if east < west { east + FULL_TURN_DEGREES } else { east })?;
    let pixel_width = (east - west) / f64::from(picture.width);
    let pixel_height = (north - edge("south")?) / f64::from(picture.height);
    Ok(Geotransform([west, pixel_width, 0.0, north, 0.0, -pixel_height]))
}

pub fn check_is_upright(overlay: Node) -> Result<()> {
    let is_turned = texts(overlay, "rotation").any(|degrees| degrees.parse() != Ok(0.0));
    if is_turned || elements(overlay, "LatLonQuad").next().is_some() { Err(Error::TurnedOverlay) } else { Ok(()) }
}

/// Empty if it is too large.
fn read_text(bytes: &dyn RangeReader) -> Result<String> {
    if bytes.size() > MAX_SIDECAR_BYTES {
        return Ok(String::new());
    }
    let bytes = bytes.read_at(0, bytes.size())?;
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.trim_start().to_owned())
}

pub fn elements<'a, 'input>(within: Node<'a, 'input>, name: &'a str) -> impl Iterator<Item = Node<'a, 'input>> {
    within.descendants().filter(move |node| node.tag_name().name().eq_ignore_ascii_case(name))
}

pub fn texts<'a>(within: Node<'a, '_>, name: &'a str) -> impl Iterator<Item = &'a str> {
    elements(within, name).filter_map(|node| node.text()).map(str::trim)
}
