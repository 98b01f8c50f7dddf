//! Refuses the KMZs that GDAL would read wrongly or in part, and those that lead out of themselves.
//!
//! GDAL reads one ground overlay, or one pyramid of them. It takes the first of several, and heeds no rotation.

use std::io::Read;

use roxmltree::{Document, Node};

use super::kml::{check_is_upright, elements, texts};
use crate::sources::RangeStream;
use crate::{Error, RangeReader, Result};

/// For all its KML together. A pyramid of 100,000 tiles has about half of this.
const MAX_KML_BYTES: u64 = 512 << 20;
/// How the pictures are named in a pyramid that one document describes.
const PYRAMID_TILE_PREFIX: &str = "kml_image_L";

pub fn check(bytes: &dyn RangeReader) -> Result<()> {
    let mut archive = zip::ZipArchive::new(RangeStream::whole(bytes)).map_err(Error::corrupt)?;
    let has_extension = |name: &str, extensions: &[&str]| extensions.contains(&&*crate::extension_of(name.as_ref()));
    if !archive.file_names().any(|name| has_extension(name, crate::Format::EXTENSIONS)) {
        return Err(Error::NoMap);
    }

    let mut room = MAX_KML_BYTES;
    let mut overlay_count = 0;
    let mut refusal = Ok(());
    for number in 0..archive.len() {
        let member = archive.by_index(number).map_err(Error::corrupt)?;
        let name = member.name().to_owned();
        if !has_extension(&name, &["kml"]) {
            continue;
        }
        let mut kml = Vec::new();
        room -= member.take(room).read_to_end(&mut kml)? as u64;
        if room == 0 {
            return Err(Error::PastLimit(format!("a KMZ may hold {} MiB of KML", MAX_KML_BYTES >> 20)));
        }
        let (kml, _encoding, _had_errors) = encoding_rs::UTF_8.decode(&kml);
        if kml.contains("GroundOverlay") || kml.contains("NetworkLink") {
            let document = Document::parse(kml.trim_start()).map_err(Error::corrupt)?;
            overlay_count += elements(document.root(), "GroundOverlay").count();
            refusal = refusal.and_then(|()| check_document(document.root(), name.matches('/').count()));
        }
    }
    if overlay_count == 0 { Err(Error::NoMap) } else { refusal }
}

/// `depth` counts the folders that the document is in.
fn check_document(root: Node, depth: usize) -> Result<()> {
    let overlays: Vec<Node> = elements(root, "GroundOverlay").collect();
    let links: Vec<Node> = elements(root, "NetworkLink").collect();
    for target in overlays.iter().chain(&links).flat_map(|node| texts(*node, "href")) {
        if leads_outside(target, depth) {
            return Err(Error::PartOutOfReach { name: target.rsplit('/').next().unwrap_or(target).to_owned() });
        }
    }
    overlays.iter().try_for_each(|overlay| check_is_upright(*overlay))?;

    let is_pyramid_tile = |overlay: &Node| texts(*overlay, "href").any(|target| target.contains(PYRAMID_TILE_PREFIX));
    // Below an overlay, links lead to its finer tiles. At the top, each leads to a picture of its own.
    let count = if overlays.is_empty() { links.len() } else { overlays.len() };
    if count > 1 && !overlays.iter().any(is_pyramid_tile) {
        return Err(Error::SeveralRasters { count });
    }
    Ok(())
}

fn leads_outside(target: &str, mut depth: usize) -> bool {
    for part in target.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if depth > 0 => depth -= 1,
            "" | ".." => return true,
            _ if part.contains(':') => return true,
            _ => depth += 1,
        }
    }
    false
}
