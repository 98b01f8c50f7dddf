//! GDAL's virtual rasters. Terra reads only which pictures one names, and GDAL gets a copy that names staged files instead.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use roxmltree::{Document, Node};

use crate::{Error, Geotransform, Result, Scratch, Source, extension_of};

/// A mosaic of 100,000 colour scenes takes about half of this.
const MAX_VRT_BYTES: u64 = 256 << 20;
/// GDAL takes any file for a VRT that has this near its start.
pub(super) const SIGNATURE: &str = "<VRTDataset";
const NAMING_ELEMENTS: [&str; 2] = ["SourceFilename", "SourceDataset"];
/// The others run code, or read any file as bare samples.
const ALLOWED_SUBCLASSES: [&str; 3] = ["VRTSourcedRasterBand", "VRTWarpedDataset", "VRTWarpedRasterBand"];
const COLOUR_BANDS: usize = 3;

pub struct Vrt {
    text: String,
    /// In the order of the text.
    references: Vec<Reference>,
    /// The first subclass that is not allowed.
    refused_subclass: Option<String>,
    pub has_geotransform: bool,
    /// It makes one picture of files that hold a band each.
    pub is_band_stack: bool,
    /// `None` if it has no position, or warps its pictures into another system.
    pub frame: Option<Frame>,
}

/// The ground that a VRT covers.
#[derive(Debug)]
pub struct Frame {
    pub crs: Option<String>,
    pub geotransform: Geotransform,
    /// In pixels.
    pub size: [f64; 2],
}

impl Frame {
    fn of(root: Node) -> Option<Self> {
        let text_of = |name: &str| root.children().find(|node| is_named(*node, name))?.text();
        let terms: Option<Vec<f64>> =
            text_of("GeoTransform")?.split(',').map(|term| term.trim().parse().ok()).collect();
        let pixels = |name: &str| root.attribute(name)?.parse().ok();
        let frame = Self {
            crs: text_of("SRS").map(str::to_owned),
            geotransform: Geotransform(terms?.try_into().ok()?),
            size: [pixels("rasterXSize")?, pixels("rasterYSize")?],
        };
        subclasses(root).next().is_none().then_some(frame)
    }
}

/// An element that names a picture.
struct Reference {
    element: &'static str,
    place: Range<usize>,
    picture: String,
    /// Two opposite corners of a window of the picture, and the same two in the VRT's pixels.
    windows: Option<[[[f64; 2]; 2]; 2]>,
}

impl Vrt {
    pub fn is_named_so(path: &Path) -> bool {
        extension_of(path) == "vrt"
    }

    /// `None` for one of vectors.
    pub fn read(source: &Source, scratch: &Scratch) -> Result<Option<Self>> {
        let bytes = source.open(scratch)?;
        if bytes.size() > MAX_VRT_BYTES {
            return Err(Error::PastLimit(format!("a VRT may hold {} MiB", MAX_VRT_BYTES >> 20)));
        }
        let bytes = bytes.read_at(0, bytes.size())?;
        let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(&bytes);
        Self::parse(text.trim_start())
    }

    pub(super) fn parse(text: &str) -> Result<Option<Self>> {
        let document = Document::parse(text).map_err(Error::corrupt)?;
        let root = document.root_element();
        if !is_named(root, "VRTDataset") {
            return Ok(None);
        }
        let bands = root.children().filter(|node| is_named(*node, "VRTRasterBand"));
        let pictures_of = |band| references_in(band).map(|reference| reference.picture).collect::<Vec<_>>();
        let different_bands: BTreeSet<_> = bands.map(pictures_of).filter(|pictures| !pictures.is_empty()).collect();
        let is_refused = |subclass: &&str| !ALLOWED_SUBCLASSES.iter().any(|name| name.eq_ignore_ascii_case(subclass));
        Ok(Some(Self {
            text: text.to_owned(),
            references: references_in(root).collect(),
            refused_subclass: root.descendants().flat_map(subclasses).find(is_refused).map(str::to_owned),
            has_geotransform: root.children().any(|node| is_named(node, "GeoTransform")),
            is_band_stack: different_bands.len() >= COLOUR_BANDS,
            frame: Frame::of(root),
        }))
    }

    /// As they are written, each once.
    pub fn pictures(&self) -> BTreeSet<&str> {
        self.references.iter().map(|reference| reference.picture.as_str()).collect()
    }

    /// How many of its own pixels it moves a picture from where `own` puts that. `None` if there is no telling.
    pub fn displacement(&self, picture: &str, own: &Geotransform) -> Option<f64> {
        let geotransform = self.frame.as_ref()?.geotransform;
        let [in_picture, in_vrt] = self.references.iter().find(|reference| reference.picture == picture)?.windows?;
        let distance = |(corner, [column, row]): ([f64; 2], [f64; 2])| {
            let [own_column, own_row] = geotransform.invert(own.apply(corner));
            (own_column - column).hypot(own_row - row)
        };
        in_picture.into_iter().zip(in_vrt).map(distance).reduce(f64::max)
    }

    /// Its text, with each picture under the name that `rename` gives it, relative to the working folder.
    pub(super) fn with_pictures_renamed(&self, mut rename: impl FnMut(&str) -> Result<String>) -> Result<String> {
        if let Some(subclass) = &self.refused_subclass {
            return Err(Error::Unsupported(format!("a VRT that uses {subclass}")));
        }
        let mut text = String::new();
        let mut copied = 0;
        for Reference { element, place, picture, .. } in &self.references {
            text += self.text.get(copied..place.start).ok_or_else(|| Error::corrupt("its sources are nested"))?;
            text += &format!("<{element} relativeToVRT=\"0\">{}</{element}>", rename(picture)?);
            copied = place.end;
        }
        Ok(text + &self.text[copied..])
    }
}

/// GDAL heeds no letter case.
fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

fn references_in(node: Node<'_, '_>) -> impl Iterator<Item = Reference> {
    node.descendants().filter_map(|node| {
        let element = NAMING_ELEMENTS.into_iter().find(|name| is_named(node, name))?;
        let picture = node.text().unwrap_or_default().trim().to_owned();
        let windows = window_beside(node, "SrcRect").zip(window_beside(node, "DstRect")).map(Into::into);
        Some(Reference { element, place: node.range(), picture, windows })
    })
}

fn window_beside(reference: Node, name: &str) -> Option<[[f64; 2]; 2]> {
    let window = reference.parent()?.children().find(|node| is_named(*node, name))?;
    let number = |name: &str| window.attribute(name)?.parse::<f64>().ok();
    let [left, top] = [number("xOff")?, number("yOff")?];
    Some([[left, top], [left + number("xSize")?, top + number("ySize")?]])
}

/// To GDAL, an attribute and an element of one name are the same.
fn subclasses<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    let attributes = node.attributes().filter(|attribute| attribute.name().eq_ignore_ascii_case("subClass"));
    let as_element = is_named(node, "subClass").then(|| node.text().unwrap_or_default());
    attributes.map(|attribute| attribute.value()).chain(as_element)
}
