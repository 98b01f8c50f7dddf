//! The WMS capabilities document, in both versions.

use std::fmt::Display;

use axum::response::Response;
use terra_grid::{Bounds, Crs, Extent};
use terra_mosaic::LEGEND_PIXELS;

use super::get_feature_info::INFO_FORMATS;
use super::map_request::{MAX_LAYERS, MAX_SIDE_PIXELS, NamedLayer};
use super::styles::WmsStyle;
use super::version::Version;
use crate::access::{PublicSite, RequestContext, VisibleLayer};
use crate::protocols::metadata::matrix_sets::{self, ListedSet};
use crate::protocols::metadata::time_dimension::{self, CURRENT};
use crate::reply::Result;
use crate::reply::xml::{Attributes, XLINK, Xml};
use crate::request::crs;

const NAMESPACE: &str = "http://www.opengis.net/wms";
const DTD_OF_1_1_1: &str = "http://schemas.opengis.net/wms/1.1.1/WMS_MS_Capabilities.dtd";
const MAP_FORMATS: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/vnd.jpeg-png"];

struct Capabilities {
    version: Version,
    url: String,
    site: PublicSite,
    /// Any EPSG system works, but a list of thousands would help nobody, so only these sets' systems are listed.
    sets: Vec<ListedSet>,
    /// The site's home system is listed too, if it has a code and is not one of those.
    home_crs: Option<Crs>,
}

/// Blocks.
pub fn reply(context: &RequestContext, path: &str, version: Version, layers: &[NamedLayer]) -> Result<Response> {
    let sets = ListedSet::all(context);
    let needs_listing =
        |crs: &Crs| crs.code().is_some() && sets.iter().all(|listed| listed.set.crs().code() != crs.code());
    let home_crs = context.home_system()?.map(|home| home.crs().clone()).filter(needs_listing);
    let capabilities = Capabilities { version, url: context.url_prefix(path), site: context.site()?, sets, home_crs };
    let mut xml = Xml::new();
    let root = version.pick("WMT_MS_Capabilities", "WMS_Capabilities");
    if version == Version::V1_1_1 {
        xml.doctype(root, DTD_OF_1_1_1);
    }
    let number = version.number();
    let attributes: Attributes = match version {
        Version::V1_1_1 => &[("version", &number)],
        Version::V1_3_0 => &[("version", &number), ("xmlns", &NAMESPACE)],
    };
    xml.parent(root, attributes, |xml| {
        xml.parent("Service", &[], |xml| capabilities.service(xml));
        xml.parent("Capability", &[], |xml| {
            xml.parent("Request", &[], |xml| {
                capabilities.operation(xml, "GetCapabilities", &[capabilities.media_type()]);
                capabilities.operation(xml, "GetMap", &MAP_FORMATS);
                capabilities.operation(xml, "GetFeatureInfo", &INFO_FORMATS);
            });
            xml.parent("Exception", &[], |xml| {
                xml.text("Format", version.pick("application/vnd.ogc.se_xml", "XML"));
            });
            xml.parent("Layer", &[], |xml| capabilities.root_layer(xml, layers));
        });
    });
    Ok(xml.reply(capabilities.media_type()))
}

impl Capabilities {
    fn media_type(&self) -> &'static str {
        self.version.pick("application/vnd.ogc.wms_xml", "text/xml")
    }

    fn service(&self, xml: &mut Xml) {
        xml.text("Name", self.version.pick("OGC:WMS", "WMS"));
        xml.text("Title", &self.site.title);
        if let Some(about) = &self.site.about {
            xml.text("Abstract", about);
        }
        online_resource(xml, &self.url);
        if self.version == Version::V1_3_0 {
            xml.text("LayerLimit", MAX_LAYERS);
            xml.text("MaxWidth", MAX_SIDE_PIXELS);
            xml.text("MaxHeight", MAX_SIDE_PIXELS);
        }
    }

    fn operation(&self, xml: &mut Xml, name: &str, formats: &[&str]) {
        xml.parent(name, &[], |xml| {
            for format in formats {
                xml.text("Format", format);
            }
            xml.nested(&["DCPType", "HTTP", "Get"], |xml| online_resource(xml, &self.url));
        });
    }

    fn root_layer(&self, xml: &mut Xml, layers: &[NamedLayer]) {
        xml.text("Title", &self.site.title);
        let crs_key = self.version.crs_key();
        xml.text(crs_key, Crs::web_mercator());
        xml.text(crs_key, Crs::wgs84());
        if self.version == Version::V1_3_0 {
            xml.text(crs_key, "CRS:84");
        }
        for ListedSet { set, .. } in &self.sets {
            if *set.crs() != Crs::web_mercator() {
                xml.text(crs_key, set.crs());
            }
        }
        if let Some(crs) = &self.home_crs {
            xml.text(crs_key, crs);
        }
        let bounds = layers.iter().map(|named| named.layer.bounds()).reduce(|a, b| a.union(&b));
        self.geographic_box(xml, bounds.unwrap_or(Bounds::WORLD));
        for NamedLayer { name, layer } in layers {
            self.layer(xml, name, layer);
            let is_alias = name != layer.theme_name().as_str();
            if layer.vintages().count() > 1 && !is_alias {
                self.vintage_layers(xml, layer);
                self.difference_layers(xml, layer);
            }
        }
    }

    fn layer(&self, xml: &mut Xml, name: &dyn Display, layer: &VisibleLayer) {
        xml.parent("Layer", &[("queryable", &1)], |xml| {
            xml.text("Name", name);
            match layer.theme_summary().title {
                Some(_) => xml.text("Title", layer.title()),
                // TerraServer's names for layers stand for themes too.
                None => xml.text("Title", name),
            }
            self.geographic_box(xml, layer.bounds());
            for ListedSet { set, .. } in &self.sets {
                // Clients ask for nothing outside a box, so there is none in a system that holds only part of the layer.
                if matrix_sets::holds_all(set, layer)
                    && let Some(extent) = matrix_sets::extent(set, layer)
                {
                    self.bounding_box(xml, set.crs(), extent);
                }
            }
            self.bounding_box(xml, &Crs::wgs84(), layer.bounds().uncrossed().unwrapped());
            self.time_dimension(xml, layer);
            if let Some(credit) = layer.credit() {
                xml.parent("Attribution", &[], |xml| {
                    xml.text("Title", credit);
                });
            }
            for style in WmsStyle::offered(layer) {
                self.style(xml, *style, name, layer);
            }
        });
    }

    fn style(&self, xml: &mut Xml, style: WmsStyle, layer_name: &dyn Display, layer: &VisibleLayer) {
        xml.parent("Style", &[], |xml| {
            xml.text("Name", style.name());
            xml.text("Title", style.title(layer));
            if !style.has_legend(layer) {
                return;
            }
            let [width, height] = LEGEND_PIXELS;
            let operation = format!("SERVICE=WMS&VERSION={}&REQUEST=GetLegendGraphic", self.version.number());
            let url = format!("{}{operation}&FORMAT=image/png&LAYER={layer_name}&STYLE={}", self.url, style.name());
            xml.parent("LegendURL", &[("width", &width), ("height", &height)], |xml| {
                xml.text("Format", "image/png");
                online_resource(xml, &url);
            });
        });
    }

    /// Any two dates may be named. These are the likeliest.
    fn difference_layers(&self, xml: &mut Xml, theme: &VisibleLayer) {
        let differences = theme.differences();
        if differences.is_empty() {
            return;
        }
        xml.parent("Layer", &[], |xml| {
            xml.text("Title", format_args!("{}, change between dates", theme.title()));
            for difference in &differences {
                self.layer(xml, difference.selection(), difference);
            }
        });
    }

    /// For clients with no way to pick a time. They are not the theme's children, which would inherit its dimension.
    fn vintage_layers(&self, xml: &mut Xml, theme: &VisibleLayer) {
        xml.parent("Layer", &[], |xml| {
            xml.text("Title", format_args!("{} by vintage", theme.title()));
            for dated in theme.dated_layers() {
                self.layer(xml, dated.selection(), &dated);
            }
        });
    }

    fn time_dimension(&self, xml: &mut Xml, layer: &VisibleLayer) {
        let vintages: Vec<_> = time_dimension::values(layer).iter().map(ToString::to_string).collect();
        if vintages.is_empty() {
            return;
        }
        let values = vintages.join(",");
        match self.version {
            Version::V1_1_1 => {
                xml.empty("Dimension", &[("name", &"time"), ("units", &"ISO8601")]);
                xml.text_with("Extent", &[("name", &"time"), ("default", &CURRENT)], values);
            }
            Version::V1_3_0 => {
                let attributes: Attributes =
                    &[("name", &"time"), ("units", &"ISO8601"), ("default", &CURRENT), ("current", &1)];
                xml.text_with("Dimension", attributes, values);
            }
        }
    }

    fn geographic_box(&self, xml: &mut Xml, bounds: Bounds) {
        let [west, south, east, north] = bounds.uncrossed().edges();
        match self.version {
            Version::V1_1_1 => {
                xml.empty("LatLonBoundingBox", &[("minx", &west), ("miny", &south), ("maxx", &east), ("maxy", &north)]);
            }
            Version::V1_3_0 => xml.parent("EX_GeographicBoundingBox", &[], |xml| {
                xml.text("westBoundLongitude", west);
                xml.text("eastBoundLongitude", east);
                xml.text("southBoundLatitude", south);
                xml.text("northBoundLatitude", north);
            }),
        }
    }

    /// Version 1.3.0 writes a box in the system's own axis order, and 1.1.1 always east first.
    fn bounding_box(&self, xml: &mut Xml, crs: &Crs, extent: Extent) {
        let [min_x, min_y, max_x, max_y] = match self.version {
            Version::V1_1_1 => [extent.min_x, extent.min_y, extent.max_x, extent.max_y],
            Version::V1_3_0 => crs::edges_in_axis_order(crs, extent),
        };
        let attributes: Attributes =
            &[(self.version.crs_key(), crs), ("minx", &min_x), ("miny", &min_y), ("maxx", &max_x), ("maxy", &max_y)];
        xml.empty("BoundingBox", attributes);
    }
}

fn online_resource(xml: &mut Xml, url: &dyn Display) {
    xml.empty("OnlineResource", &[("xmlns:xlink", &XLINK), ("xlink:type", &"simple"), ("xlink:href", url)]);
}
