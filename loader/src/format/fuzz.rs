//! Seeded mutation of valid files through every parser and decoder. A panic fails the test.
//!
//! `TERRA_FUZZ_ROUNDS` runs it for longer, and `TERRA_FUZZ_SEEDS` names a folder of more files to start from.

use std::io::{Cursor, Write};
use std::sync::Arc;

use terra_raster::{Picture, Rgba, jpeg};
use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype};
use tiff::tags::Tag;

use super::{Metadata, open};
use crate::input::{SourceFile, sidecar};
use crate::position::Position;

const AUX_XML: &str = r#"<PAMDataset><SRS>EPSG:26912</SRS><GeoTransform>1, 2, 0, 3, 0, -2</GeoTransform><Metadata><MDI key="A">b</MDI>
</Metadata><PAMRasterBand band="1"><NoDataValue>0</NoDataValue><UnitType>ft</UnitType></PAMRasterBand></PAMDataset>"#;

fn geotiff(compression: Compression, predictor: Predictor) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut file = TiffEncoder::new(&mut bytes).unwrap().with_compression(compression).with_predictor(predictor);
    let mut image = file.new_image::<colortype::RGB8>(9, 7).unwrap();
    image.rows_per_strip(3).unwrap();
    let keys: [u16; 28] = [
        1, 1, 0, 6, 1024, 0, 1, 1, 2048, 0, 1, 4269, 3072, 0, 1, 32767, 3075, 0, 1, 8, 3078, 34736, 1, 0, 3079, 34736,
        1, 1,
    ];
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &keys[..]).unwrap();
    image.encoder().write_tag(Tag::GeoDoubleParamsTag, &[37.0, 39.5][..]).unwrap();
    image.encoder().write_tag(Tag::ModelPixelScaleTag, &[1.0, 1.0, 0.0][..]).unwrap();
    image.encoder().write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 1e5, 4e6, 0.0][..]).unwrap();
    image.write_data(&(0..189).collect::<Vec<u8>>()).unwrap();
    bytes.into_inner()
}

fn seeds() -> Vec<Vec<u8>> {
    let picture = Picture::from_fn(9, 7, |x, y| Rgba::of(x as u8 * 20, y as u8 * 30, 7));
    let mut seeds = vec![
        geotiff(Compression::Uncompressed, Predictor::None),
        geotiff(Compression::Packbits, Predictor::None),
        geotiff(Compression::Uncompressed, Predictor::Horizontal),
        jpeg::encode(&picture, jpeg::Quality::Photo).unwrap(),
        terra_raster::png::encode(&picture).unwrap(),
        b"\0\0\0\x0cjP  \r\n\x87\n\0\0\0\x14asoc\0\0\0\x0cxml <a/>\0\0\0\0jp2c\xff\x4f\xff\x51\0\x29\0\0\0\0\0\x09\0\0\0\x07\
          \0\0\0\0\0\0\0\0\0\0\0\x09\0\0\0\x07\0\0\0\0\0\0\0\0\0\x01\x07\x01\x01"
            .to_vec(),
        AUX_XML.into(),
        "0,5\n0\n0\n-0.5\n424.000,25\n4513999.75\n".into(),
    ];
    let more = std::env::var_os("TERRA_FUZZ_SEEDS").into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    seeds.extend(
        more.map(|entry| std::fs::read(entry.unwrap().path()).unwrap())
            .filter(|bytes| (1..40_000).contains(&bytes.len())),
    );
    seeds
}

fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..5) {
        // Directories are at the start or the end of a file.
        let near = random.usize(..bytes.len().min(400));
        let at = [near, bytes.len() - 1 - near, random.usize(..bytes.len())][random.usize(..3)];
        match random.u8(..12) {
            0 => bytes.truncate(at + 1),
            1 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 255),
            2 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0),
            3..=5 => bytes[at] ^= 1 << random.u8(..8),
            6..=8 => bytes[at] = random.u8(..20),
            _ => bytes[at] = random.u8(..),
        }
    }
}

/// Whether the bytes are a picture whose first block decodes.
fn read(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    _ = (sidecar::world_file(&text), sidecar::aux_xml(&text, &mut Metadata::default()));
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let Ok(opened) = open(&Arc::new(SourceFile::open(file.path()).unwrap())) else { return false };
    let layout = opened.decoder.layout();
    if let (Some(affine), Some(Ok(crs))) = (opened.metadata.affine, &opened.metadata.crs) {
        _ = Position::new(layout.width, layout.height, affine, crs).map(|position| position.ground_pixel_m());
    }
    let mut check = |slab: super::Slab| {
        let needed = (slab.rect.height as usize - 1) * slab.stride + slab.rect.width as usize * layout.pixel_bytes();
        assert!(
            slab.bytes.len() >= needed
                && slab.present.is_none_or(|present| present.len() * layout.pixel_bytes() >= needed)
        );
        Ok(())
    };
    let (first, last) = (layout.block_at(0, 0), layout.block_at(layout.width - 1, layout.height - 1));
    [first, last].into_iter().all(|block| opened.decoder.read(block, &mut check).is_ok())
}

#[test]
fn no_damage_makes_a_parser_panic() {
    let (seeds, rounds) = (seeds(), std::env::var("TERRA_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap()));
    assert!(seeds[..5].iter().all(|seed| read(seed)));
    let mut survivors = 0;
    for round in 0..rounds {
        let mut random = fastrand::Rng::with_seed(round);
        let mut bytes = seeds[random.usize(..seeds.len())].clone();
        mutate(&mut bytes, &mut random);
        survivors +=
            u64::from(std::panic::catch_unwind(|| read(&bytes)).unwrap_or_else(|_| panic!("in round {round}")));
    }
    assert!((1..rounds).contains(&survivors), "the damage reaches both good and bad paths");
}
