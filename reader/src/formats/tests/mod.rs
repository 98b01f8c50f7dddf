//! Every format, on the files in `seeds/`.

mod mutation;
mod pixels;
mod refusals;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Decoder, Format, Result, open_image};

struct Seed {
    name: String,
    bytes: Vec<u8>,
}

fn seed_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds")
}

fn seed(name: &str) -> Vec<u8> {
    std::fs::read(seed_folder().join(name)).unwrap()
}

/// In order of name.
fn seeds_with(extensions: &[&str]) -> Vec<Seed> {
    let entries = seed_folder().read_dir().unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| extensions.iter().any(|extension| name.ends_with(&format!(".{extension}"))));
    names.sort();
    names.into_iter().map(|name| Seed { bytes: seed(&name), name }).collect()
}

fn picture_seeds() -> Vec<Seed> {
    seeds_with(Format::EXTENSIONS)
}

/// The whole picture, with missing pixels as zeros.
fn read_samples(decoder: &dyn Decoder) -> Result<Vec<u8>> {
    let layout = decoder.layout();
    let pixel_bytes = layout.pixel_bytes();
    let mut samples = vec![0; layout.rect().area() * pixel_bytes];
    for block in layout.blocks() {
        decoder.read(block, &mut |slab| {
            for (x, y) in slab.rect.cells(1, 1) {
                let from = (y - slab.rect.y) as usize * slab.stride + (x - slab.rect.x) as usize * pixel_bytes;
                let to = (y * i64::from(layout.width) + x) as usize * pixel_bytes;
                if slab.present.is_none_or(|present| present[from / pixel_bytes] != 0) {
                    samples[to..][..pixel_bytes].copy_from_slice(&slab.bytes[from..][..pixel_bytes]);
                }
            }
            Ok(())
        })?;
    }
    Ok(samples)
}

fn decode(bytes: Vec<u8>) -> Result<Vec<u8>> {
    read_samples(&*open_image(Arc::new(bytes))?.decoder)
}
