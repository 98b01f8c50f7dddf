//! The WMTS capabilities document.
//!
//! It is shaped for real clients. QGIS looks for the literal `ows:` prefix, and ArcGIS for systems named by URN. OWSLib
//! and OpenLayers pick blindly among a layer's URL templates, so each layer has just one.

use terra_grid::{Extent, TileMatrixSet};
use terra_tile::PictureFormat;

use super::OWS;
use super::units::ClientUnits;
use crate::access::{RequestContext, VisibleLayer};
use crate::protocols::metadata::matrix_sets::{self, ListedSet};
use crate::protocols::metadata::time_dimension::{self, CURRENT};
use crate::reply::Result;
use crate::reply::picture::media_type;
use crate::reply::xml::{Attributes, XLINK, Xml};
use crate::request::crs;

const NAMESPACE: &str = "http://www.opengis.net/wmts/1.0";
const VERSION: &str = "1.0.0";

/// Where a layer lies in one set.
struct LayerInSet<'a> {
    listed: &'a ListedSet,
    extent: Extent,
}

/// Blocks.
pub fn document(context: &RequestContext, units: ClientUnits) -> Result<Xml> {
    let site = context.site()?;
    let sets = ListedSet::all(context);
    let mut xml = Xml::new();
    let attributes: Attributes =
        &[("xmlns", &NAMESPACE), ("xmlns:ows", &OWS), ("xmlns:xlink", &XLINK), ("version", &VERSION)];
    xml.parent("Capabilities", attributes, |xml| {
        xml.parent("ows:ServiceIdentification", &[], |xml| {
            xml.text("ows:Title", &site.title);
            if let Some(about) = &site.about {
                xml.text("ows:Abstract", about);
            }
            xml.text("ows:ServiceType", "OGC WMTS");
            xml.text("ows:ServiceTypeVersion", VERSION);
        });
        xml.parent("ows:OperationsMetadata", &[], |xml| {
            for name in ["GetCapabilities", "GetTile"] {
                operation(xml, name, &context.url_prefix("/wmts"));
            }
        });
        xml.parent("Contents", &[], |xml| {
            for theme in context.themes() {
                let dated = theme.dated_layers();
                for layer in [theme].into_iter().chain(dated) {
                    xml.parent("Layer", &[], |xml| describe_layer(xml, context, &layer, &sets));
                }
            }
            for listed in &sets {
                xml.parent("TileMatrixSet", &[], |xml| matrix_set(xml, listed, units));
            }
        });
        xml.empty("ServiceMetadataURL", &[("xlink:href", &context.url("/wmts/WMTSCapabilities.xml"))]);
    });
    Ok(xml)
}

fn operation(xml: &mut Xml, name: &str, url: &str) {
    xml.parent("ows:Operation", &[("name", &name)], |xml| {
        xml.nested(&["ows:DCP", "ows:HTTP"], |xml| {
            xml.parent("ows:Get", &[("xlink:href", &url)], |xml| {
                xml.parent("ows:Constraint", &[("name", &"GetEncoding")], |xml| {
                    xml.parent("ows:AllowedValues", &[], |xml| xml.text("ows:Value", "KVP"));
                });
            });
        });
    });
}

fn describe_layer(xml: &mut Xml, context: &RequestContext, layer: &VisibleLayer, sets: &[ListedSet]) {
    let in_sets: Vec<_> = sets
        .iter()
        .filter_map(|listed| Some(LayerInSet { listed, extent: matrix_sets::extent(&listed.set, layer)? }))
        .collect();
    xml.text("ows:Title", layer.title());
    if let Some(credit) = layer.credit() {
        xml.text("ows:Abstract", credit);
    }
    xml.parent("ows:WGS84BoundingBox", &[], |xml| corners(xml, layer.bounds().uncrossed().edges()));
    xml.text("ows:Identifier", layer.selection());
    for LayerInSet { listed, extent } in &in_sets {
        let edges = crs::edges_in_axis_order(listed.set.crs(), *extent);
        xml.parent("ows:BoundingBox", &[("crs", &urn(&listed.set))], |xml| corners(xml, edges));
    }
    xml.parent("Style", &[("isDefault", &true)], |xml| xml.text("ows:Identifier", "default"));
    for format in [PictureFormat::JpegOrPng, PictureFormat::Png, PictureFormat::Jpeg] {
        xml.text("Format", media_type(format));
    }
    let days = time_dimension::values(layer);
    if !days.is_empty() {
        xml.parent("Dimension", &[], |xml| {
            xml.text("ows:Identifier", "Time");
            xml.text("ows:UOM", "ISO8601");
            xml.text("Default", CURRENT);
            xml.text("Current", true);
            for day in &days {
                xml.text("Value", day);
            }
        });
    }
    for in_set in &in_sets {
        xml.parent("TileMatrixSetLink", &[], |xml| {
            xml.text("TileMatrixSet", in_set.listed.set.id());
            xml.parent("TileMatrixSetLimits", &[], |xml| limits(xml, in_set));
        });
    }
    let name = layer.selection();
    let time = if days.is_empty() { CURRENT } else { "{Time}" };
    let template =
        context.url(format_args!("/wmts/{name}/{time}/{{TileMatrixSet}}/{{TileMatrix}}/{{TileRow}}/{{TileCol}}"));
    let format = media_type(PictureFormat::JpegOrPng);
    xml.empty("ResourceURL", &[("format", &format), ("resourceType", &"tile"), ("template", &template)]);
}

fn limits(xml: &mut Xml, in_set: &LayerInSet) {
    for matrix in in_set.listed.matrices() {
        let limits = matrix.limits(&in_set.extent);
        xml.parent("TileMatrixLimits", &[], |xml| {
            xml.text("TileMatrix", matrix.name);
            xml.text("MinTileRow", limits.rows.start());
            xml.text("MaxTileRow", limits.rows.end());
            xml.text("MinTileCol", limits.columns.start());
            xml.text("MaxTileCol", limits.columns.end());
        });
    }
}

fn matrix_set(xml: &mut Xml, listed: &ListedSet, units: ClientUnits) {
    let set = &listed.set;
    xml.text("ows:Title", set.crs().name());
    xml.text("ows:Identifier", set.id());
    xml.text("ows:SupportedCRS", urn(set));
    if matrix_sets::is_web_mercator(set) {
        xml.text("WellKnownScaleSet", "urn:ogc:def:wkss:OGC:1.0:GoogleMapsCompatible");
    }
    for matrix in listed.matrices() {
        xml.parent("TileMatrix", &[], |xml| {
            xml.text("ows:Identifier", matrix.name);
            xml.text("ScaleDenominator", matrix.scale_denominator(units.metres_per_unit(set.crs())));
            xml.text("TopLeftCorner", position(crs::in_axis_order(set.crs(), set.origin())));
            xml.text("TileWidth", set.tile_pixels());
            xml.text("TileHeight", set.tile_pixels());
            xml.text("MatrixWidth", matrix.columns);
            xml.text("MatrixHeight", matrix.rows);
        });
    }
}

fn corners(xml: &mut Xml, [min_first, min_second, max_first, max_second]: [f64; 4]) {
    xml.text("ows:LowerCorner", position([min_first, min_second]));
    xml.text("ows:UpperCorner", position([max_first, max_second]));
}

fn position([first, second]: [f64; 2]) -> String {
    format!("{first} {second}")
}

fn urn(set: &TileMatrixSet) -> String {
    format!("urn:ogc:def:crs:EPSG::{}", matrix_sets::epsg_code(set))
}
