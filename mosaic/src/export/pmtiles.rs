//! PMTiles version 3: the header and root directory, then tiles, metadata and leaf directories.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};

use flate2::write::GzEncoder;
use terra_grid::Extent;

use super::pyramid::{Address, Pyramid};
use super::web_metadata::WebMetadata;
use super::{Encoding, Exported, Job};
use crate::Result;

const HEADER_BYTES: u64 = 127;
/// Readers fetch this much first, so it must hold the header and the root directory.
const FIRST_READ_BYTES: u64 = 16_384;
const LEAF_ENTRIES: usize = 4096;

/// A tile, or in a root directory with leaves, a leaf by its first tile.
struct Entry {
    id: u64,
    offset: u64,
    length: u64,
}

pub fn write(job: &Job, file: File) -> Result<Exported> {
    let pyramid = Pyramid::web_mercator(&job.view);
    let mut addresses = pyramid.addresses(job)?;
    addresses.sort_by_cached_key(|address| tile_id(*address));
    let mut out = BufWriter::with_capacity(1 << 20, file);
    out.seek(SeekFrom::Start(FIRST_READ_BYTES))?;
    let (mut entries, mut tile_bytes) = (Vec::new(), 0);
    let exported = pyramid.write(job, &addresses, |address, bytes| {
        entries.push(Entry { id: tile_id(address), offset: tile_bytes, length: bytes.len() as u64 });
        tile_bytes += bytes.len() as u64;
        Ok(out.write_all(bytes)?)
    })?;

    let about = WebMetadata::of(job, &pyramid, &exported)?;
    let metadata = serde_json::json!({"name": about.name, "type": "overlay", "attribution": about.attribution});
    let metadata = gzip(metadata.to_string().as_bytes())?;
    let (root, leaves) = directories(&entries)?;
    out.write_all(&metadata)?;
    out.write_all(&leaves)?;

    let metadata_start = FIRST_READ_BYTES + tile_bytes;
    let sections = [
        [HEADER_BYTES, root.len() as u64],
        [metadata_start, metadata.len() as u64],
        [metadata_start + metadata.len() as u64, leaves.len() as u64],
        [FIRST_READ_BYTES, tile_bytes],
    ];
    out.rewind()?;
    out.write_all(&header(sections, exported.tiles, job.export.encoding, &about))?;
    out.write_all(&root)?;
    out.flush()?;
    Ok(exported)
}

fn header(sections: [[u64; 2]; 4], tiles: u64, encoding: Encoding, about: &WebMetadata) -> Vec<u8> {
    const CLUSTERED: u8 = 1;
    const UNCOMPRESSED: u8 = 1;
    const GZIP: u8 = 2;
    let tile_type = match encoding {
        Encoding::Lossless => 2,
        Encoding::Auto | Encoding::Jpeg => 3,
        Encoding::WebP => 4,
    };
    let degrees = |degrees: f64| ((degrees * 1e7).round() as i32).to_le_bytes();
    let Extent { min_x, min_y, max_x, max_y } = about.bounds;
    let mut header = b"PMTiles\x03".to_vec();
    // No tile is shared, so addresses, entries and contents are all as many.
    header.extend(sections.into_iter().flatten().chain([tiles; 3]).flat_map(u64::to_le_bytes));
    header.extend([CLUSTERED, GZIP, UNCOMPRESSED, tile_type, about.min_zoom, about.max_zoom]);
    header.extend([min_x, min_y, max_x, max_y].into_iter().flat_map(degrees));
    header.push(about.centre_zoom);
    header.extend(about.centre.into_iter().flat_map(degrees));
    header
}

/// A tile's place along the Hilbert curves of each zoom in turn.
fn tile_id(Address { zoom, mut column, mut row }: Address) -> u64 {
    let mut id = ((1 << (2 * zoom)) - 1) / 3;
    for bit in (0..zoom).rev() {
        let (right, lower) = (column >> bit & 1, row >> bit & 1);
        id += u64::from((3 * right) ^ lower) << (2 * bit);
        if lower == 0 {
            (column, row) = if right == 1 { (!row, !column) } else { (row, column) };
        }
    }
    id
}

/// The root directory, and the leaves if one directory is not enough.
fn directories(tiles: &[Entry]) -> Result<(Vec<u8>, Vec<u8>)> {
    // An entry takes at most 21 bytes, so this many fit the root even if gzip gains nothing.
    const ROOT_ENTRIES: usize = 750;
    let fits = |root: &Vec<u8>| root.len() as u64 <= FIRST_READ_BYTES - HEADER_BYTES;
    if let Some(root) = (tiles.len() <= LEAF_ENTRIES).then(|| directory(tiles, true)).transpose()?.filter(fits) {
        return Ok((root, Vec::new()));
    }
    let (mut root, mut leaves) = (Vec::new(), Vec::new());
    for run in tiles.chunks(LEAF_ENTRIES.max(tiles.len().div_ceil(ROOT_ENTRIES))) {
        let leaf = directory(run, true)?;
        root.push(Entry { id: run[0].id, offset: leaves.len() as u64, length: leaf.len() as u64 });
        leaves.extend(leaf);
    }
    Ok((directory(&root, false)?, leaves))
}

/// The entries' data lie end to end, which an offset of zero stands for after the first.
fn directory(entries: &[Entry], of_tiles: bool) -> Result<Vec<u8>> {
    let steps = entries.iter().scan(0, |last, entry| Some(entry.id - std::mem::replace(last, entry.id)));
    let runs = entries.iter().map(|_| u64::from(of_tiles));
    let lengths = entries.iter().map(|entry| entry.length);
    let offsets = entries.iter().enumerate().map(|(index, entry)| if index == 0 { entry.offset + 1 } else { 0 });
    let mut bytes = Vec::new();
    for mut number in [entries.len() as u64].into_iter().chain(steps).chain(runs).chain(lengths).chain(offsets) {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    gzip(&bytes)
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tile_ids_are_those_in_the_specification() {
        for (zoom, column, row, id) in [
            (0, 0, 0, 0),
            (1, 0, 0, 1),
            (1, 0, 1, 2),
            (1, 1, 1, 3),
            (1, 1, 0, 4),
            (2, 0, 0, 5),
            (12, 3423, 1763, 19_078_479),
        ] {
            assert_eq!(tile_id(Address { zoom, column, row }), id, "{zoom}/{column}/{row}");
        }
    }
}
