//! Files that must not be read, each refused for its own cause.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{decode, picture_seeds, read_samples, seed};
use crate::{Error, RangeReader, Result, open_image};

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
