//! A segment holds the tiles of one square, each with a hash over its key and bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::table::{self, ReadAt, Row, Table, Value};
use crate::Tile;
use crate::error::damaged;

const COLUMNS: &str =
    "slot INTEGER PRIMARY KEY, hash BLOB, jpeg BLOB, mask BLOB, native BLOB, heights BLOB, reduced BLOB";

fn parts(tile: &Tile) -> [Option<&[u8]>; 5] {
    [
        Some(&tile.jpeg[..]),
        tile.mask.as_deref(),
        tile.native.as_deref(),
        tile.heights.as_deref(),
        tile.reduced.as_deref(),
    ]
}

fn hash(square_key: &str, slot: u8, tile: &Tile) -> [u8; 8] {
    let start = xxh3_64(square_key.as_bytes()).wrapping_add(slot.into());
    let next = |hash: u64, part: Option<&[u8]>| part.map_or(hash.wrapping_add(1), |part| xxh3_64_with_seed(part, hash));
    parts(tile).into_iter().fold(start, next).to_be_bytes()
}

/// The same tiles always give the same bytes. `square_key` is the square's key in the catalog.
pub fn write(square_key: &str, tiles: &BTreeMap<u8, Tile>) -> Bytes {
    let hashes: Vec<_> = tiles.iter().map(|(&slot, tile)| hash(square_key, slot, tile)).collect();
    let rows = tiles.iter().zip(&hashes).map(|((&slot, tile), hash)| {
        let [jpeg, mask, native, heights, reduced] = parts(tile).map(|part| part.map_or(Value::Null, Value::Blob));
        (slot, [Value::Null, Value::Blob(hash), jpeg, mask, native, heights, reduced])
    });
    table::write("tiles", &format!("/* {square_key} */ {COLUMNS}"), &rows.collect::<Vec<_>>())
}

fn unpack([_, hash, jpeg, mask, native, heights, reduced]: Row<7>) -> (Option<Bytes>, Tile) {
    (hash, Tile { jpeg: jpeg.unwrap_or_default(), mask, native, heights, reduced })
}

/// A tile that the catalog says is there, checked against its hash.
pub fn read_tile(table: &Table, read: ReadAt, square_key: &str, slot: u8) -> io::Result<Tile> {
    let (stored, tile) = unpack(table.row(read, slot)?);
    if stored.as_deref() == Some(&hash(square_key, slot, &tile)[..]) { Ok(tile) } else { Err(damaged()) }
}

/// Every tile of a file that has been checked as a whole.
pub fn read_tiles(file: &[u8]) -> io::Result<Vec<(u8, Tile)>> {
    Ok(table::read_all(file)?.into_iter().map(|(slot, row)| (slot, unpack(row).1)).collect())
}

/// The tiles that are intact in at least one of some damaged copies.
pub fn surviving_tiles(square_key: &str, copies: &[Bytes]) -> BTreeMap<u8, Tile> {
    let mut tiles = BTreeMap::new();
    for copy in copies {
        let read = table::read_from(copy);
        if let Ok(table) = Table::open(&read, copy.len() as u64) {
            let intact = |slot| Some((slot, read_tile(&table, &read, square_key, slot).ok()?));
            tiles.extend((0..=u8::MAX).filter_map(intact));
        }
    }
    tiles
}

/// Guesses at the original of some damaged copies, for the caller to check against its hash.
pub fn reassemble(copies: &[Bytes]) -> impl Iterator<Item = Bytes> {
    let keys: BTreeSet<_> = copies.iter().filter_map(|copy| stated_key(copy)).collect();
    keys.into_iter().map(move |key| write(key, &surviving_tiles(key, copies)))
}

/// The key in the comment of the table's definition, which is on the first page.
fn stated_key(file: &[u8]) -> Option<&str> {
    let start = file.windows(4).take(4096).position(|window| window == b"(/* ")? + 4;
    let key = file[start..].split(|&byte| byte == b' ').next()?;
    str::from_utf8(key).ok().filter(|key| key.len() < 256)
}
