//! A SQLite database of one table with at most 256 rows, written in one pass and read a row at a time.
//!
//! This follows SQLite's file format (<https://sqlite.org/fileformat2.html>) instead of calling SQLite, for three
//! reasons. The same rows give the same bytes whatever SQLite's version, so a segment pieced together from damaged
//! copies gets its hash back. A row's overflow pages are adjacent, so a tile costs two reads. And the caller does those
//! reads, so it can refuse to wait for a hung disk.
//!
//! Page 1 holds the file's header and the schema. Page 2 is the table's root: its only leaf, or else an interior page
//! that lists the leaves. A leaf holds one cell for each row: the record's size, the row id and the start of the
//! record. What does not fit goes on overflow pages, which follow the leaf.

mod page;
mod read;
mod write;

pub use self::page::PAGE_BYTES;
pub use self::read::{ReadBytes, Row, TableReader, read_all, read_from};
pub use self::write::{MAX_COLUMNS, NewRow, Value, write};

/// Row ids are single bytes.
pub const MAX_ROWS: usize = 256;

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use bytes::Bytes;

    use super::*;

    /// By row id.
    type Blobs = BTreeMap<u8, Vec<u8>>;

    fn database(blobs: &Blobs) -> Bytes {
        let rows: Vec<_> =
            blobs.iter().map(|(&id, blob)| NewRow { id, values: vec![Value::Null, Value::Blob(blob)] }).collect();
        write("t", "id INTEGER PRIMARY KEY, data BLOB", &rows)
    }

    fn random_blobs(rng: &mut fastrand::Rng, count: usize) -> Blobs {
        // Around the sizes at which a record starts to overflow, and at which it takes another page.
        let size_ranges = [0..20, 4050..4070, 4570..4590, 8140..8160, 0..30_000];
        let mut blobs = Blobs::new();
        for id in rng.choose_multiple(0..=u8::MAX, count) {
            let sizes = rng.choice(&size_ranges).unwrap().clone();
            let mut blob = vec![0; rng.usize(sizes)];
            rng.fill(&mut blob);
            blobs.insert(id, blob);
        }
        blobs
    }

    #[test]
    fn sqlite_and_our_reader_agree_on_every_file() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in [0, 1, 1, 1, 2, 2, 3, 5, 17, 100, 255, 256, 256] {
            let blobs = random_blobs(&mut rng, count);
            let file = database(&blobs);

            let mut sqlite = rusqlite::Connection::open_in_memory().unwrap();
            sqlite.deserialize_read_exact("main", &file[..], file.len(), true).unwrap();
            assert_eq!(sqlite.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
            let read = read_from(&file);
            let table = TableReader::open(&read, file.len() as u64).unwrap();
            assert_eq!(read_all(&file).unwrap().len(), count);
            for (id, blob) in &blobs {
                let theirs = sqlite.query_row("SELECT data FROM t WHERE id = ?", [id], |row| row.get::<_, Vec<u8>>(0));
                assert_eq!(&theirs.unwrap(), blob);
                assert_eq!(table.row(&read, *id).unwrap().columns[..], [None, Some(blob.clone().into())]);
            }
        }
    }

    #[test]
    fn a_file_cut_short_or_scrambled_is_an_error_and_never_a_panic() {
        let mut rng = fastrand::Rng::with_seed(2);
        let file = database(&random_blobs(&mut rng, 12));
        assert!(read_all(&file[..file.len() - 1]).is_err());
        let mut errors = 0;
        for _ in 0..2000 {
            let mut copy = file.to_vec();
            for _ in 0..8 {
                let page_start = rng.usize(..file.len() / PAGE_BYTES) * PAGE_BYTES;
                // A page's header is at its start, and its cells are at its end.
                let within_page = if rng.bool() { rng.usize(..16) } else { PAGE_BYTES - 1 - rng.usize(..64) };
                copy[page_start + within_page] = rng.u8(..);
            }
            errors += usize::from(read_all(&copy).is_err());
        }
        assert!(errors > 100, "{errors}");
    }
}
