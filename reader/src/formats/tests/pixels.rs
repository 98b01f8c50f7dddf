//! Sound files give what GDAL gives.

use std::sync::Arc;

use super::{picture_seeds, read_samples, seed, seed_folder};
use crate::{Geotransform, Image, Scratch, Slab, Source, open_image, sidecar};

const SEED_GEOTRANSFORM: Geotransform = Geotransform([420_000.0, 1.0, 0.0, 4_510_000.0, 0.0, -1.0]);

fn open(name: &str) -> Image {
    open_image(Arc::new(seed(name))).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn sidecar_text(picture: &str, extension: &str) -> String {
    let source = Source::at(&seed_folder().join(picture).with_extension(extension));
    sidecar::read_text(&source, &Scratch::in_folder(std::env::temp_dir())).unwrap()
}

#[test]
fn every_seed_has_the_pixels_that_gdal_reads() {
    let mut checksums = Vec::new();
    for seed in picture_seeds() {
        let image = open(&seed.name);
        let mut samples = read_samples(&*image.decoder).unwrap_or_else(|error| panic!("{}: {error}", seed.name));
        if let Some(palette) = &image.decoder.layout().palette {
            samples = samples.iter().flat_map(|index| palette[usize::from(*index)]).collect();
        }
        let mut crc = flate2::Crc::new();
        crc.update(&samples);
        checksums.push(format!("{}\t{:08x}", seed.name, crc.sum()));
    }
    let table = String::from_utf8(seed("pixels.tsv")).unwrap();
    let expected: Vec<&str> = table.lines().skip(1).collect();
    assert_eq!(checksums.len(), expected.len());
    let differing: Vec<_> = checksums.iter().filter(|line| !expected.contains(&line.as_str())).collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn every_seed_is_placed_by_its_header_or_its_sidecars() {
    for seed in picture_seeds() {
        let name = &seed.name;
        let mut metadata = open(name).metadata;
        if name == "aux-xml.png" {
            let aux = sidecar::aux_xml(&sidecar_text(name, "png.aux.xml"), &mut metadata).unwrap();
            metadata.geotransform = aux.geotransform;
            metadata.crs = aux.crs;
        } else if metadata.geotransform.is_none() {
            metadata.geotransform = Some(sidecar::world_file(&sidecar_text(name, "wld")).unwrap());
        }
        metadata.crs.get_or_insert_with(|| sidecar::prj(&sidecar_text(name, "prj")));
        assert_eq!(metadata.geotransform, Some(SEED_GEOTRANSFORM), "{name}");
        let crs = metadata.crs.unwrap().unwrap();
        if name == "user-defined-crs.tif" {
            assert!(crs.wkt().unwrap().contains("Lambert"));
        } else {
            assert_eq!(crs.name(), "WGS 84 / UTM zone 12N", "{name}");
        }
    }
}

#[test]
fn a_tiff_s_tags_and_an_aux_xml_describe_a_band_alike() {
    let mut beside = open("aux-xml.png").metadata;
    sidecar::aux_xml(&sidecar_text("aux-xml.png", "png.aux.xml"), &mut beside).unwrap();
    for metadata in [open("described.tif").metadata, beside] {
        assert_eq!(metadata.nodata, Some(0.0));
        assert_eq!(metadata.scale, Some(0.5));
        assert_eq!(metadata.vertical_unit_m, Some(0.3048));
        assert_eq!(metadata.tags["SENSOR"], "lidar");
        assert_eq!(metadata.tags["TIFFTAG_DATETIME"], "2021:06:14 10:30:00");
    }
}

#[test]
fn a_jpeg_gives_the_time_in_its_exif_block() {
    assert_eq!(open("baseline.jpg").metadata.tags["EXIF_DateTimeOriginal"], "2021:06:14 10:30:00");
}

#[test]
fn a_map_keeps_its_palette_and_a_grey_photo_has_none() {
    for name in ["gif-palette.gif", "gif-transparent.gif", "bmp-palette.bmp"] {
        assert!(open(name).decoder.layout().palette.is_some(), "{name}");
    }
    for name in ["gif-grey.gif", "bmp-grey.bmp", "bmp-colour.bmp"] {
        assert!(open(name).decoder.layout().palette.is_none(), "{name}");
    }
}

#[test]
fn a_tiff_s_mask_is_the_alpha_that_it_was_made_from() {
    let mask = read_samples(&*open("masked.tif").mask.unwrap()).unwrap();
    let with_alpha = read_samples(&*open("lzw-alpha.tif").decoder).unwrap();
    assert_eq!(mask, with_alpha.chunks(4).map(|pixel| pixel[3] / 255).collect::<Vec<_>>());
}

#[test]
fn a_lerc_strip_keeps_its_mask_however_large_it_is() {
    let decoder = open("large/lerc-one-strip.tif").decoder;
    let mut missing = 0;
    let mut count_missing = |slab: Slab| {
        missing += slab.present.unwrap_or_default().iter().filter(|is_present| **is_present == 0).count();
        Ok(())
    };
    decoder.read(decoder.layout().rect(), &mut count_missing).unwrap();
    assert_eq!(missing, 100 * 2100);
}
