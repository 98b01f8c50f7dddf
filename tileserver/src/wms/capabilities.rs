//! The WMS capabilities document, in both versions.

use std::fmt::Display;

use axum::response::Response;
use terra_grid::{Bounds, Extent};

use super::{Endpoint, MAX_LAYERS, MAX_SIDE_PIXELS, Version, feature_info};
use crate::imagery::Format;
use crate::matrix_set::{Offer, uncrossed};
use crate::time;
use crate::visit::{Chosen, Visit};
use crate::xml::{Attributes, Xml};

const XLINK: &str = "http://www.w3.org/1999/xlink";

struct Document {
    version: Version,
    url: String,
    /// Any EPSG system works, but a list of thousands would help nobody: these are the ones that are listed.
    offers: Vec<Offer>,
}

pub fn reply(visit: &Visit, endpoint: &Endpoint, version: Version) -> Response {
    let document = Document { version, url: visit.link_prefix(endpoint.path), offers: Offer::all(visit) };
    let layers: Vec<(String, Chosen)> = match &endpoint.aliases {
        Some(aliases) => aliases.iter().map(|(name, chosen)| ((*name).to_owned(), chosen.clone())).collect(),
        None => visit.themes().map(|theme| (theme.name().to_string(), theme)).collect(),
    };
    let mut xml = Xml::new();
    let root = version.pick("WMT_MS_Capabilities", "WMS_Capabilities");
    if version == Version::V1_1_1 {
        xml.doctype(root, "http://schemas.opengis.net/wms/1.1.1/WMS_MS_Capabilities.dtd");
    }
    let attributes: Attributes = &[("version", &version.number()), ("xmlns", &"http://www.opengis.net/wms")];
    xml.parent(root, &attributes[..version.pick(1, 2)], |xml| {
        xml.parent("Service", &[], |xml| document.service(xml));
        xml.parent("Capability", &[], |xml| {
            xml.parent("Request", &[], |xml| document.requests(xml));
            xml.parent("Exception", &[], |xml| {
                xml.text("Format", version.pick("application/vnd.ogc.se_xml", "XML"));
            });
            xml.parent("Layer", &[], |xml| document.root_layer(xml, &layers));
        });
    });
    xml.reply(version.pick("application/vnd.ogc.wms_xml", "text/xml"))
}

impl Document {
    fn service(&self, xml: &mut Xml) {
        xml.text("Name", self.version.pick("OGC:WMS", "WMS")).text("Title", "Terra");
        self.online_resource(xml);
        if self.version == Version::V1_3_0 {
            xml.text("LayerLimit", MAX_LAYERS).text("MaxWidth", MAX_SIDE_PIXELS).text("MaxHeight", MAX_SIDE_PIXELS);
        }
    }

    fn requests(&self, xml: &mut Xml) {
        let maps =
            [Format::Png.media_type(), Format::Jpeg.media_type(), Format::Webp.media_type(), "image/vnd.jpeg-png"];
        let capabilities = [self.version.pick("application/vnd.ogc.wms_xml", "text/xml")];
        for (name, formats) in
            [("GetCapabilities", &capabilities[..]), ("GetMap", &maps), ("GetFeatureInfo", &feature_info::FORMATS)]
        {
            xml.parent(name, &[], |xml| {
                for format in formats {
                    xml.text("Format", format);
                }
                xml.nested(&["DCPType", "HTTP", "Get"], |xml| self.online_resource(xml));
            });
        }
    }

    fn online_resource(&self, xml: &mut Xml) {
        xml.empty("OnlineResource", &[("xmlns:xlink", &XLINK), ("xlink:type", &"simple"), ("xlink:href", &self.url)]);
    }

    fn root_layer(&self, xml: &mut Xml, layers: &[(String, Chosen)]) {
        let key = self.version.crs_key();
        xml.text("Title", "Terra").text(key, "EPSG:3857").text(key, "EPSG:4326");
        if self.version == Version::V1_3_0 {
            xml.text(key, "CRS:84");
        }
        for offer in self.offers.iter().filter(|offer| offer.set.epsg() != 3857) {
            xml.text(key, &offer.set.crs);
        }
        let bounds = layers.iter().map(|(_, chosen)| chosen.bounds()).reduce(|a, b| a.union(&b));
        self.geographic_box(xml, bounds.unwrap_or(Bounds::WORLD));
        for (name, chosen) in layers {
            self.layer(xml, name, chosen);
        }
    }

    fn layer(&self, xml: &mut Xml, name: &dyn Display, chosen: &Chosen) {
        xml.parent("Layer", &[("queryable", &1)], |xml| {
            xml.text("Name", name).text("Title", name);
            self.geographic_box(xml, chosen.bounds());
            // Clients ask for nothing outside a box, so there is none in a system that holds only part of the layer.
            for Offer { set, .. } in self.offers.iter().filter(|offer| offer.set.holds_all(chosen)) {
                if let Some(extent) = set.extent(chosen) {
                    self.bounding_box(xml, &set.crs, set.crs.is_north_first(), extent);
                }
            }
            self.bounding_box(xml, &"EPSG:4326", true, uncrossed(chosen.bounds()).unwrapped());
            self.time(xml, chosen);
            if let Some(credit) = chosen.attribution() {
                xml.parent("Attribution", &[], |xml| {
                    xml.text("Title", credit);
                });
            }
        });
        // For clients with no way to pick a time. They are not children, which would inherit the dimension.
        if chosen.vintages().count() > 1 && name.to_string() == chosen.name().as_str() {
            xml.parent("Layer", &[], |xml| {
                xml.text("Title", format_args!("{name} by vintage"));
                for (_, one) in chosen.each_vintage().rev() {
                    self.layer(xml, one.selection(), &one);
                }
            });
        }
    }

    fn time(&self, xml: &mut Xml, chosen: &Chosen) {
        let values = time::dimension(chosen).iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
        let declared: Attributes = &[("name", &"time"), ("units", &"ISO8601")];
        let default: Attributes = &[("default", &time::CURRENT), ("current", &1)];
        match self.version {
            _ if values.is_empty() => xml,
            Version::V1_1_1 => {
                xml.empty("Dimension", declared).text_with("Extent", &[&declared[..1], default].concat(), values)
            }
            Version::V1_3_0 => xml.text_with("Dimension", &[declared, default].concat(), values),
        };
    }

    fn geographic_box(&self, xml: &mut Xml, bounds: Bounds) {
        let Bounds { west, south, east, north } = uncrossed(bounds);
        match self.version {
            Version::V1_1_1 => {
                xml.empty("LatLonBoundingBox", &[("minx", &west), ("miny", &south), ("maxx", &east), ("maxy", &north)])
            }
            Version::V1_3_0 => xml.parent("EX_GeographicBoundingBox", &[], |xml| {
                xml.text("westBoundLongitude", west).text("eastBoundLongitude", east);
                xml.text("southBoundLatitude", south).text("northBoundLatitude", north);
            }),
        };
    }

    fn bounding_box(&self, xml: &mut Xml, crs: &dyn Display, is_north_first: bool, extent: Extent) {
        let Extent { min_x, min_y, max_x, max_y } = extent;
        let swaps = is_north_first && self.version == Version::V1_3_0;
        let [a, b, c, d] = if swaps { [min_y, min_x, max_y, max_x] } else { [min_x, min_y, max_x, max_y] };
        xml.empty(
            "BoundingBox",
            &[(self.version.crs_key(), crs), ("minx", &a), ("miny", &b), ("maxx", &c), ("maxy", &d)],
        );
    }
}
