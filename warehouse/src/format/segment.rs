//! A segment is a SQLite file that holds the tiles of one square, each with a hash over its key and its parts.
//!
//! A row is the slot, the hash, and one column for each part. Every row has the five columns of `FIRST_COLUMNS`. A tile
//! with later parts has a longer row, and SQLite reads what a shorter row lacks as NULL.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::table::{self, NewRow, PAGE_BYTES, ReadBytes, Row, TableReader, Value};
use crate::error::damaged;
use crate::tile::Tile;

/// The names that the format gives to the columns of parts 0 to 4. Later ones are `part5`, `part6` and so on.
const FIRST_COLUMNS: [&str; 5] = ["jpeg", "mask", "native", "heights", "reduced"];
/// The slot and the hash.
const COLUMNS_BEFORE_PARTS: usize = 2;
pub const MAX_PARTS: usize = table::MAX_COLUMNS - COLUMNS_BEFORE_PARTS;

/// What precedes the square's key in the table's definition.
const KEY_COMMENT_START: &[u8] = b"(/* ";
/// No real key is nearly this long. A longer one has lost its end to damage.
const MAX_KEY_BYTES: usize = 255;

/// How many part columns a tile's row has.
fn part_columns(tile: &Tile) -> usize {
    tile.parts().len().max(FIRST_COLUMNS.len())
}

/// Chains through every column, so that a part cannot be lost, or pass for another part or for another tile's.
fn hash(square_key: &str, slot: u8, tile: &Tile) -> [u8; 8] {
    let mut hash = xxh3_64(square_key.as_bytes()).wrapping_add(slot.into());
    for number in 0..part_columns(tile) {
        hash = match tile.part(number) {
            Some(part) => xxh3_64_with_seed(part, hash),
            None => hash.wrapping_add(1),
        };
    }
    hash.to_be_bytes()
}

/// The same tiles always give the same bytes. `square_key` is the square's key in the catalog.
pub fn write(square_key: &str, tiles: &BTreeMap<u8, Tile>) -> Bytes {
    let hashes: Vec<_> = tiles.iter().map(|(&slot, tile)| hash(square_key, slot, tile)).collect();
    let mut rows = Vec::with_capacity(tiles.len());
    for ((&slot, tile), hash) in tiles.iter().zip(&hashes) {
        // SQLite stores NULL in the column that stands for the row id.
        let mut values = vec![Value::Null, Value::Blob(hash)];
        values.extend((0..part_columns(tile)).map(|number| match tile.part(number) {
            Some(part) => Value::Blob(part),
            None => Value::Null,
        }));
        rows.push(NewRow { id: slot, values });
    }
    table::write("tiles", &column_definitions(square_key, tiles), &rows)
}

fn column_definitions(square_key: &str, tiles: &BTreeMap<u8, Tile>) -> String {
    let mut sql = format!("/* {square_key} */ slot INTEGER PRIMARY KEY, hash BLOB");
    for number in 0..tiles.values().map(part_columns).max().unwrap_or(FIRST_COLUMNS.len()) {
        sql += &match FIRST_COLUMNS.get(number) {
            Some(name) => format!(", {name} BLOB"),
            None => format!(", part{number} BLOB"),
        };
    }
    sql
}

/// A tile that the catalog says is there, checked against its hash.
pub fn read_tile(table: &TableReader, read: ReadBytes, square_key: &str, slot: u8) -> io::Result<Tile> {
    let mut columns = table.row(read, slot)?.columns.into_iter();
    let stored_hash = columns.nth(COLUMNS_BEFORE_PARTS - 1).flatten().ok_or_else(damaged)?;
    let tile = Tile::from_parts(columns);
    if stored_hash[..] != hash(square_key, slot, &tile) {
        return Err(damaged());
    }
    Ok(tile)
}

/// Every tile, by slot, of a file that has been checked as a whole.
pub fn read_tiles(file: &[u8]) -> io::Result<BTreeMap<u8, Tile>> {
    let slot_and_tile = |row: Row| (row.id, Tile::from_parts(row.columns.into_iter().skip(COLUMNS_BEFORE_PARTS)));
    Ok(table::read_all(file)?.into_iter().map(slot_and_tile).collect())
}

/// The tiles that are intact in at least one of some damaged copies.
pub fn surviving_tiles(square_key: &str, copies: &[Bytes]) -> BTreeMap<u8, Tile> {
    let mut tiles = BTreeMap::new();
    for copy in copies {
        let read = table::read_from(copy);
        let Ok(table) = TableReader::open(&read, copy.len() as u64) else { continue };
        for slot in 0..=u8::MAX {
            if let Ok(tile) = read_tile(&table, &read, square_key, slot) {
                tiles.insert(slot, tile);
            }
        }
    }
    tiles
}

/// Guesses at the original of some damaged copies, for the caller to check against its hash.
///
/// Each guess is a new segment of the surviving tiles. There is one for each square that a copy claims to hold.
pub fn reassemble(copies: &[Bytes]) -> impl Iterator<Item = Bytes> {
    stated_keys(copies).into_iter().map(move |key| write(key, &surviving_tiles(key, copies)))
}

/// The keys of the squares that some damaged copies claim to hold.
pub fn stated_keys(copies: &[Bytes]) -> BTreeSet<&str> {
    copies.iter().filter_map(|copy| stated_key(copy)).collect()
}

/// Whether a damaged copy's row for `slot` has the hash of this tile, whatever has become of the rest of the row.
pub fn states_hash_of(copy: &Bytes, square_key: &str, slot: u8, tile: &Tile) -> bool {
    let read = table::read_from(copy);
    let Ok(row) = TableReader::open(&read, copy.len() as u64).and_then(|table| table.row(&read, slot)) else {
        return false;
    };
    let stated = row.columns.into_iter().nth(COLUMNS_BEFORE_PARTS - 1).flatten();
    stated.is_some_and(|stated| stated[..] == hash(square_key, slot, tile))
}

/// The key in the comment of the table's definition, which is on the first page.
fn stated_key(file: &[u8]) -> Option<&str> {
    let comment =
        file.windows(KEY_COMMENT_START.len()).take(PAGE_BYTES).position(|bytes| bytes == KEY_COMMENT_START)?;
    let key = file[comment + KEY_COMMENT_START.len()..].split(|&byte| byte == b' ').next()?;
    if key.len() > MAX_KEY_BYTES {
        return None;
    }
    str::from_utf8(key).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Digest;

    const SQUARE_KEY: &str = "square/photo/2021/10/10N/171/1310";

    /// A full square. Each tile has part 0, and part N is in every (N + 1)th. They grow from empty to two pages.
    fn tiles_of_up_to(parts: u8) -> BTreeMap<u8, Tile> {
        let part = |slot: u8, number: u8| {
            if slot.is_multiple_of(number + 1) { Some(vec![number; usize::from(slot) * 23].into()) } else { None }
        };
        (0..=u8::MAX).map(|slot| (slot, Tile::from_parts((0..parts).map(|number| part(slot, number))))).collect()
    }

    #[test]
    fn tiles_of_five_parts_give_the_file_that_the_first_release_wrote() {
        let file = write(SQUARE_KEY, &tiles_of_up_to(5));
        assert_eq!(Digest::of(&file).to_string(), "c07ad7135f8ba5a15bdd22d3950e3ae4");
    }

    #[test]
    fn sqlite_and_our_reader_agree_on_tiles_of_more_parts() {
        for part_count in [6, 7, MAX_PARTS as u8] {
            let tiles = tiles_of_up_to(part_count);
            let file = write(SQUARE_KEY, &tiles);
            assert_eq!(read_tiles(&file).unwrap(), tiles);
            assert_eq!(surviving_tiles(SQUARE_KEY, std::slice::from_ref(&file)), tiles);

            let mut sqlite = rusqlite::Connection::open_in_memory().unwrap();
            sqlite.deserialize_read_exact("main", &file[..], file.len(), true).unwrap();
            assert_eq!(sqlite.query_one("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
            assert_eq!(sqlite.query_one("PRAGMA user_version", [], |row| row.get::<_, u64>(0)).unwrap(), 1);
            let last = usize::from(part_count) - 1;
            let query = format!("SELECT part{last} FROM tiles WHERE slot = ?");
            for (slot, tile) in &tiles {
                let part: Option<Vec<u8>> = sqlite.query_one(&query, [slot], |row| row.get(0)).unwrap();
                assert_eq!(part.map(Bytes::from).as_ref(), tile.part(last));
            }
        }
    }

    #[test]
    fn no_flipped_bit_gives_a_tile_with_a_part_changed_or_missing() {
        let tile = Tile::from_parts([Some("a".into()), None, None, None, None, Some("f".into()), Some("".into())]);
        let file = write(SQUARE_KEY, &BTreeMap::from([(0, tile.clone())]));
        // The one row is at the end of the file.
        let last_bits = (file.len() - 32) * 8..file.len() * 8;
        let mut refused = 0;
        for bit in last_bits {
            let mut copy = file.to_vec();
            copy[bit / 8] ^= 1 << (bit % 8);
            match surviving_tiles(SQUARE_KEY, &[copy.into()]).get(&0) {
                Some(read) => assert_eq!(*read, tile, "bit {bit}"),
                None => refused += 1,
            }
        }
        assert!(refused > 100, "{refused}");
    }
}
