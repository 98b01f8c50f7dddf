//! The WMTS capabilities document.
//!
//! QGIS looks for the literal `ows:` prefix, ArcGIS for systems named by URN, and OWSLib and OpenLayers pick blindly
//! among a layer's templates, so each has just one.

use terra_grid::{Bounds, Extent};

use super::OWS;
use super::units::Units;
use crate::imagery::Format;
use crate::matrix_set::{MatrixSet, Offer, WEB_MERCATOR, uncrossed};
use crate::time;
use crate::visit::{Chosen, Visit};
use crate::xml::Xml;

pub fn document(visit: &Visit, units: Units) -> Xml {
    let offers = Offer::all(visit);
    let mut xml = Xml::new();
    let namespaces: crate::xml::Attributes = &[
        ("xmlns", &"http://www.opengis.net/wmts/1.0"),
        ("xmlns:ows", &OWS),
        ("xmlns:xlink", &"http://www.w3.org/1999/xlink"),
        ("version", &"1.0.0"),
    ];
    xml.parent("Capabilities", namespaces, |xml| {
        xml.parent("ows:ServiceIdentification", &[], |xml| {
            xml.text("ows:Title", "Terra").text("ows:ServiceType", "OGC WMTS").text("ows:ServiceTypeVersion", "1.0.0");
        });
        xml.parent("ows:OperationsMetadata", &[], |xml| {
            for name in ["GetCapabilities", "GetTile"] {
                operation(xml, name, &visit.link_prefix("/wmts"));
            }
        });
        xml.parent("Contents", &[], |xml| {
            for theme in visit.themes() {
                xml.parent("Layer", &[], |xml| layer(xml, visit, &theme, &offers));
            }
            for offer in &offers {
                xml.parent("TileMatrixSet", &[], |xml| matrix_set(xml, offer, units));
            }
        });
        xml.empty("ServiceMetadataURL", &[("xlink:href", &visit.link("/wmts/WMTSCapabilities.xml"))]);
    });
    xml
}

fn operation(xml: &mut Xml, name: &str, url: &str) {
    xml.parent("ows:Operation", &[("name", &name)], |xml| {
        xml.nested(&["ows:DCP", "ows:HTTP"], |xml| {
            xml.parent("ows:Get", &[("xlink:href", &url)], |xml| {
                xml.parent("ows:Constraint", &[("name", &"GetEncoding")], |xml| {
                    xml.parent("ows:AllowedValues", &[], |xml| {
                        xml.text("ows:Value", "KVP");
                    });
                });
            });
        });
    });
}

fn layer(xml: &mut Xml, visit: &Visit, theme: &Chosen, offers: &[Offer]) {
    let placed: Vec<(&Offer, Extent)> =
        offers.iter().filter_map(|offer| Some((offer, offer.set.extent(theme)?))).collect();
    xml.text("ows:Title", theme.name());
    if let Some(credit) = theme.attribution() {
        xml.text("ows:Abstract", credit);
    }
    let Bounds { west, south, east, north } = uncrossed(theme.bounds());
    xml.parent("ows:WGS84BoundingBox", &[], |xml| corners(xml, [west, south], [east, north]));
    xml.text("ows:Identifier", theme.name());
    for (Offer { set, .. }, extent) in &placed {
        xml.parent("ows:BoundingBox", &[("crs", &urn(set))], |xml| {
            corners(xml, set.ordered([extent.min_x, extent.min_y]), set.ordered([extent.max_x, extent.max_y]));
        });
    }
    xml.parent("Style", &[("isDefault", &true)], |xml| {
        xml.text("ows:Identifier", "default");
    });
    for format in [Format::Mixed, Format::Png, Format::Jpeg] {
        xml.text("Format", format.media_type());
    }
    let vintages = time::dimension(theme);
    if !vintages.is_empty() {
        xml.parent("Dimension", &[], |xml| {
            xml.text("ows:Identifier", "Time")
                .text("ows:UOM", "ISO8601")
                .text("Default", time::CURRENT)
                .text("Current", true);
            for vintage in &vintages {
                xml.text("Value", vintage);
            }
        });
    }
    for (offer, extent) in &placed {
        xml.parent("TileMatrixSetLink", &[], |xml| {
            xml.text("TileMatrixSet", &offer.set.id)
                .parent("TileMatrixSetLimits", &[], |xml| limits(xml, offer, extent));
        });
    }
    let time = if vintages.is_empty() { time::CURRENT } else { "{Time}" };
    let template = visit
        .link(format_args!("/wmts/{}/{time}/{{TileMatrixSet}}/{{TileMatrix}}/{{TileRow}}/{{TileCol}}", theme.name()));
    xml.empty(
        "ResourceURL",
        &[("format", &Format::Mixed.media_type()), ("resourceType", &"tile"), ("template", &template)],
    );
}

fn limits(xml: &mut Xml, offer: &Offer, extent: &Extent) {
    for matrix in offer.matrices() {
        let [rows, columns] = offer.set.limits(&matrix, extent);
        xml.parent("TileMatrixLimits", &[], |xml| {
            xml.text("TileMatrix", matrix.name);
            xml.text("MinTileRow", rows.start()).text("MaxTileRow", rows.end());
            xml.text("MinTileCol", columns.start()).text("MaxTileCol", columns.end());
        });
    }
}

fn matrix_set(xml: &mut Xml, offer: &Offer, units: Units) {
    let set = &offer.set;
    xml.text("ows:Title", set.crs.name()).text("ows:Identifier", &set.id).text("ows:SupportedCRS", urn(set));
    if set.id == WEB_MERCATOR {
        xml.text("WellKnownScaleSet", "urn:ogc:def:wkss:OGC:1.0:GoogleMapsCompatible");
    }
    let [first, second] = set.ordered(set.origin);
    for matrix in offer.matrices() {
        xml.parent("TileMatrix", &[], |xml| {
            xml.text("ows:Identifier", matrix.name)
                .text("ScaleDenominator", matrix.scale_denominator(units.metres(&set.crs)));
            xml.text("TopLeftCorner", format_args!("{first} {second}"));
            xml.text("TileWidth", set.tile_pixels).text("TileHeight", set.tile_pixels);
            xml.text("MatrixWidth", matrix.columns).text("MatrixHeight", matrix.rows);
        });
    }
}

fn corners(xml: &mut Xml, lower: [f64; 2], upper: [f64; 2]) {
    for (name, [first, second]) in [("ows:LowerCorner", lower), ("ows:UpperCorner", upper)] {
        xml.text(name, format_args!("{first} {second}"));
    }
}

fn urn(set: &MatrixSet) -> String {
    format!("urn:ogc:def:crs:EPSG::{}", set.epsg())
}
