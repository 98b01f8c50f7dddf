//! World files, `.prj` and `.aux.xml`, and the GDAL metadata that a TIFF may hold in the same form.

use std::path::Path;

use roxmltree::{Document, Node};
use terra_grid::Crs;

use super::SourceFile;
use crate::Fault;
use crate::affine::Affine;
use crate::format::Metadata;

/// Reads a sidecar, and names it in any fault.
pub fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Fault> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let text = SourceFile::text(path).map_err(|fault| fault.to_string());
    text.and_then(|text| parse(&text)).map_err(|cause| Fault::Sidecar { name, cause })
}

/// Six numbers, the last two being the centre of the first pixel. Lines that do not begin with a number are titles.
pub fn world_file(text: &str) -> Result<Affine, String> {
    let is_number = |word: &&str| word.starts_with(|first: char| first.is_ascii_digit() || "+-−.,".contains(first));
    let lines = text.split(['\n', '\r']);
    let words: Vec<&str> = lines.flat_map(|line| line.split_whitespace().take_while(is_number)).collect();
    let has_points = words.iter().any(|word| word.contains('.') && !word.contains(','));
    let numbers: Vec<f64> = words.iter().map(|word| number(word, has_points)).collect::<Result<_, _>>()?;
    let [a, d, b, e, x, y] = numbers[..] else {
        return Err(format!("a world file holds six numbers, and this one has {}", numbers.len()));
    };
    Ok(Affine([x, a, b, y, d, e]).shifted(-0.5, -0.5))
}

fn number(word: &str, has_points: bool) -> Result<f64, String> {
    let word = word.trim_end_matches([',', ';']).replace('−', "-");
    let plain = match (word.rfind(','), word.rfind('.')) {
        (Some(comma), Some(point)) if comma < point => word.replace(',', ""),
        (Some(_), None) if word.matches(',').count() > 1 => word.replace(',', ""),
        (Some(comma), None)
            if has_points
                && word.len() - comma == 4
                && comma <= 4
                && !word.trim_start_matches('-').starts_with('0') =>
        {
            return Err(format!("the comma in {word} may mark decimals or thousands; write the number with a point"));
        }
        (Some(_), _) => word.replace('.', "").replace(',', "."),
        _ => word.clone(),
    };
    plain.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| format!("{word} is not a number"))
}

pub fn prj(text: &str) -> Result<Crs, String> {
    Crs::parse(text).map_err(|cause| format!("{cause}; name the coordinate system, as in --crs EPSG:26910"))
}

/// What GDAL and ArcGIS record beside a file. It overrides the file's own header.
#[derive(Default)]
pub struct AuxXml {
    pub affine: Option<Affine>,
    pub crs: Option<Result<Crs, Fault>>,
    pub has_control_points: bool,
}

pub fn aux_xml(text: &str, metadata: &mut Metadata) -> Result<AuxXml, String> {
    let document = Document::parse(text).map_err(|cause| cause.to_string())?;
    let root = document.root_element();
    for item in root.descendants().filter(|node| node.has_tag_name("MDI")) {
        let list = item.parent().filter(|list| list.parent() == Some(root) && !list.has_attribute("domain"));
        if let (Some(_), Some(key), Some(value)) = (list, item.attribute("key"), item.text()) {
            metadata.add_tag(key, value);
        }
    }
    for band in root.children().filter(|node| node.has_tag_name("PAMRasterBand")) {
        let index = band.attribute("band").and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
        for (index, field) in index.into_iter().flat_map(|index| band.children().map(move |field| (index, field))) {
            metadata.describe_band(index, field.tag_name().name(), field.text().unwrap_or_default());
        }
    }
    let affine = child_text(root, "GeoTransform").map(|text| {
        let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).map(Affine).ok_or("its GeoTransform is not six numbers")
    });
    let esri = || {
        root.descendants().find(|node| node.has_tag_name("SpatialReference")).and_then(|node| child_text(node, "WKT"))
    };
    Ok(AuxXml {
        affine: affine.transpose()?,
        crs: child_text(root, "SRS").or_else(esri).map(|text| Ok(Crs::parse(text)?)),
        has_control_points: root.descendants().any(|node| node.has_tag_name("GCP") || node.has_tag_name("SourceGCPs")),
    })
}

/// The XML in a TIFF's GDAL_METADATA tag. It only describes the picture, so a broken one is passed over.
pub fn gdal_metadata(text: &str, metadata: &mut Metadata) {
    let Ok(document) = Document::parse(text) else { return };
    for item in document.root_element().children().filter(|node| node.has_tag_name("Item")) {
        let (value, band) =
            (item.text().unwrap_or_default(), item.attribute("sample").and_then(|band| band.parse().ok()));
        match (band, item.attribute("role"), item.attribute("name")) {
            (Some(band), Some(role), _) => metadata.describe_band(band, role, value),
            (None, _, Some(name)) if item.attribute("domain").is_none_or(|domain| domain == "IMAGERY") => {
                metadata.add_tag(name, value);
            }
            _ => {}
        }
    }
}

fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.children().find(|child| child.has_tag_name(name))?.text().filter(|text| !text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_file_reads_the_same_however_it_was_typed() {
        for text in [
            "0.5\n0\n0\n-0.5\n424000.25\n4513999.75\n",
            "0,5\r\n0,0\r\n0,0\r\n-0,5\r\n424000,25\r\n4513999,75",
            "World file\r\r  5.0E-1\r0\r0\r−0.5\r424,000.25\r4,513,999.75\r",
            "0,5\n\n0\n0\n-0,5\n424.000,25\n4.513.999,75\n\n",
            "0.5, 0, 0, -0.5, 424000.25, 4513999.75",
            "0.5 pixel 1\n0\n0\n-0.5\n424000.25 east\n4513999.75 north\n",
        ] {
            assert_eq!(world_file(text), Ok(Affine([424_000.0, 0.5, 0.0, 4_514_000.0, 0.0, -0.5])), "{text:?}");
        }
    }

    #[test]
    fn a_doubtful_world_file_is_refused_with_the_cause() {
        for (text, cause) in [
            ("0.5\n0\n0\n-0.5\n424,000\n4513999.75", "decimals or thousands"),
            ("0.5\n0\n0\n-0.5\n424000", "has 5"),
            ("1e999\n0\n0\n-1\n0\n0", "not a number"),
        ] {
            assert!(world_file(text).unwrap_err().contains(cause), "{text:?}");
        }
    }
}
