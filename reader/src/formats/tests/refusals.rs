//! Files that must not be read, each refused for its own cause.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use terra_raster::{Picture, Rgba, jpeg};

use super::{decode, picture_seeds, read_samples, seed};
use crate::{Error, RangeReader, Result, Scratch, Source, open_image};

#[test]
fn a_truncated_file_is_never_read_as_other_pixels() {
    for seed in picture_seeds() {
        let whole = decode(seed.bytes.clone()).unwrap();
        for length in (0..seed.bytes.len()).rev().step_by(13) {
            // Only a trailer may be missing.
            if let Ok(samples) = decode(seed.bytes[..length].to_vec()) {
                assert!(samples == whole, "{} cut to {length} bytes", seed.name);
            }
        }
    }
}

#[test]
fn a_file_that_lacks_its_last_quarter_is_called_truncated() {
    for seed in picture_seeds() {
        let outcome = decode(seed.bytes[..seed.bytes.len() * 3 / 4].to_vec());
        assert_eq!(outcome.err(), Some(Error::Truncated), "{}", seed.name);
    }
}

#[test]
fn a_truncated_jpeg_with_an_odd_header_is_called_truncated() {
    let mut jpeg = seed("baseline.jpg");
    let major_version_at = jpeg.windows(5).position(|bytes| bytes == b"JFIF\0").unwrap() + 5;
    jpeg[major_version_at] = 2;
    assert!(decode(jpeg.clone()).unwrap() == decode(seed("baseline.jpg")).unwrap());
    jpeg.truncate(jpeg.len() - 30);
    assert_eq!(decode(jpeg), Err(Error::Truncated));
}

#[test]
fn a_picture_too_large_to_hold_is_refused_from_its_header() {
    let mut gif = seed("gif-palette.gif");
    gif[6..10].copy_from_slice([12_000u16; 2].map(u16::to_le_bytes).as_flattened());
    let mut bmp = seed("bmp-colour.bmp");
    bmp[18..26].copy_from_slice([14_000u32; 2].map(u32::to_le_bytes).as_flattened());
    // A lossless WebP's header packs each side, less one, into 14 bits.
    let mut webp = seed("lossless-alpha.webp");
    webp[21..25].copy_from_slice(&(16_000u32 | 16_000 << 14).to_le_bytes());
    for (bytes, format) in [(gif, "GIF"), (bmp, "BMP"), (webp, "WebP")] {
        let error = open_image(Arc::new(bytes)).err().unwrap();
        assert_eq!(error.to_string(), format!("Terra cannot read a {format} of more than 512 MiB unpacked"));
    }
}

#[test]
fn text_is_not_a_picture() {
    for text in ["a page that says 404", "BMW dealers near the site, by county", "GIF"] {
        assert_eq!(decode(text.into()), Err(Error::NotAPicture), "{text}");
    }
    assert_eq!(decode(Vec::new()), Err(Error::Empty));
}

struct FailingDisk {
    bytes: Vec<u8>,
    has_failed: AtomicBool,
}

impl RangeReader for FailingDisk {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        if self.has_failed.load(Ordering::Relaxed) {
            return Err(io::Error::from(io::ErrorKind::TimedOut).into());
        }
        self.bytes.read_into(offset, out)
    }
}

#[test]
fn a_failed_read_is_not_blamed_on_the_file() {
    for seed in picture_seeds() {
        let disk = Arc::new(FailingDisk { bytes: seed.bytes, has_failed: AtomicBool::new(false) });
        let image = open_image(disk.clone()).unwrap();
        disk.has_failed.store(true, Ordering::Relaxed);
        let error = read_samples(&*image.decoder).unwrap_err();
        assert!(matches!(error, Error::Io { kind: io::ErrorKind::TimedOut, .. }), "{}: {error}", seed.name);
    }
}

/// The seed's codestream, claiming a square picture in square tiles, with code-blocks of 2^(2 + `block_power`) a side.
fn jpeg_2000_claiming(side: u32, tile_side: u32, block_power: u8) -> Vec<u8> {
    let mut bytes = seed("codestream.j2k");
    bytes[8..16].copy_from_slice([side; 2].map(u32::to_be_bytes).as_flattened());
    bytes[24..32].copy_from_slice([tile_side; 2].map(u32::to_be_bytes).as_flattened());
    bytes[55..57].fill(block_power);
    bytes.resize(10_000, 0);
    bytes
}

#[test]
fn a_small_jpeg_2000_that_claims_a_huge_size_is_refused_from_its_header() {
    let refusal = |bytes| open_image(Arc::new(bytes)).err();
    for (side, block_power) in [(120_000, 4), (8_000, 0)] {
        let error = refusal(jpeg_2000_claiming(side, side, block_power)).unwrap().to_string();
        assert!(error.contains(&format!("{side} × {side} pixels, which is too many for 10000 bytes")), "{error}");
    }
    assert_eq!(refusal(jpeg_2000_claiming(120_000, 1024, 4)), Some(Error::Truncated));
    // A blank sheet can truly be this small.
    assert_eq!(refusal(jpeg_2000_claiming(12_000, 12_000, 4)), None);
}

#[test]
fn a_small_png_or_tiff_that_claims_a_huge_size_is_refused_from_its_header() {
    const SIDE: u32 = 120_000;
    let mut png = seed("png-alpha.png");
    png[16..24].copy_from_slice([SIDE; 2].map(u32::to_be_bytes).as_flattened());
    let mut checksum = flate2::Crc::new();
    checksum.update(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    assert_eq!(open_image(Arc::new(png)).err(), Some(Error::Truncated));

    let refusal_of_tiff = |compression: u32, strip_bytes: u32| {
        // Width, height, bits, compression, and the one strip's offset and length.
        let entries = [(256u16, SIDE), (257, SIDE), (258, 8), (259, compression), (273, 100), (279, strip_bytes)];
        let mut tiff = b"II*\0\x08\0\0\0\x06\0".to_vec();
        for (tag, value) in entries {
            let one_long = [4, 0, 1, 0, 0, 0];
            tiff.extend([&tag.to_le_bytes()[..], &one_long, &value.to_le_bytes()].concat());
        }
        tiff.resize(10_000, 0);
        open_image(Arc::new(tiff)).err()
    };
    // None, LZW, Deflate, PackBits and ZSTD.
    for compression in [1, 5, 8, 32_773, 50_000] {
        assert_eq!(refusal_of_tiff(compression, 9_000), Some(Error::Truncated), "compression {compression}");
    }
    let sparse = refusal_of_tiff(1, 0).unwrap().to_string();
    assert!(sparse.ends_with("claims 120000 × 120000 pixels, which is too many for 10000 bytes"), "{sparse}");
}

#[test]
fn a_jpeg_that_is_truncated_while_it_is_decoded_is_called_truncated() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Picture::from_fn(1500, 1500, |_, _| Rgba::grey(random.u8(..)));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, jpeg::encode(&noise, jpeg::Quality::Photo).unwrap()).unwrap();

    let reader = Source::at(file.path()).open(&Scratch::in_folder(std::env::temp_dir())).unwrap();
    let decoder = open_image(reader).unwrap().decoder;
    let mut rows = 0;
    let outcome = decoder.read(noise.rect(), &mut |slab| {
        rows += slab.rect.height;
        Ok(file.as_file().set_len(1000)?)
    });
    assert_eq!(outcome, Err(Error::Truncated));
    assert!((1..noise.height()).contains(&rows), "{rows}");
}
