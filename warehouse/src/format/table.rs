//! A SQLite database of one table with at most 256 rows, written in one pass and read a row at a time.
//!
//! This follows SQLite's file format instead of calling SQLite, for three reasons. The same rows give the same bytes
//! whatever SQLite's version, so a segment pieced together from damaged copies gets its hash back. A row's overflow
//! pages are adjacent, so a tile costs two reads. And the caller does those reads, so it can refuse to wait for a
//! hung disk. The reader knows only the layout that the writer makes, and never panics on damage.

use std::io;

use bytes::Bytes;

use super::FORMAT;
use crate::error::damaged;

pub const MAX_ROWS: usize = 256;

const PAGE: usize = 4096;
const ROOT_PAGE: u32 = 2;
const LEAF: u8 = 13;
const INTERIOR: u8 = 5;
/// An overflow page starts with the number of the next.
const OVERFLOW_BYTES: usize = PAGE - 4;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Byte(u8),
    Text(&'a str),
    Blob(&'a [u8]),
}

impl Value<'_> {
    fn serial_type(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Byte(_) => 1,
            Self::Text(text) => 13 + 2 * text.len(),
            Self::Blob(blob) => 12 + 2 * blob.len(),
        }
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Null => &[],
            Self::Byte(byte) => std::slice::from_ref(byte),
            Self::Text(text) => text.as_bytes(),
            Self::Blob(blob) => blob,
        }
    }
}

/// The database that `CREATE TABLE {name} ({columns})` and these rows make. Row ids must ascend.
pub fn write<const N: usize>(name: &str, columns: &str, rows: &[(u8, [Value; N])]) -> Bytes {
    let mut leaves = Vec::new();
    let (mut first, mut used, mut pages) = (0, 8, 3);
    for (index, (rowid, values)) in rows.iter().enumerate() {
        let size = record_size(values);
        let overflow = overflow_pages(size);
        let cell = varint(size).len() + varint(usize::from(*rowid)).len() + local_size(size) + 4 * overflow.min(1);
        if used + cell + 2 > PAGE {
            leaves.push(&rows[first..index]);
            (first, used, pages) = (index, 8, pages + 1);
        }
        used += cell + 2;
        pages += overflow;
    }
    leaves.push(&rows[first..]);

    let mut file = Vec::with_capacity(pages * PAGE);
    let sql = format!("CREATE TABLE {name} ({columns})");
    let schema =
        [Value::Text("table"), Value::Text(name), Value::Text(name), Value::Byte(ROOT_PAGE as u8), Value::Text(&sql)];
    append_leaf(&mut file, 100, &[(1, schema)]);
    if let [only] = leaves[..] {
        append_leaf(&mut file, 0, only);
    } else {
        file.resize(2 * PAGE, 0);
        let mut cells = Vec::new();
        for leaf in leaves {
            let last_rowid = leaf.last().map_or(0, |row| usize::from(row.0));
            cells.push([&next_page(&file).to_be_bytes()[..], &varint(last_rowid)].concat());
            append_leaf(&mut file, 0, leaf);
        }
        let rightmost = cells.pop().unwrap_or_default();
        fill_page(&mut file[PAGE..2 * PAGE], 0, INTERIOR, &cells);
        file[PAGE + 8..PAGE + 12].copy_from_slice(&rightmost[..4]);
    }

    file[..24].copy_from_slice(b"SQLite format 3\0\x10\x00\x01\x01\x00\x40\x20\x20");
    let (page_count, application) = (next_page(&file) - 1, u32::from_be_bytes(*b"Tera"));
    // Change counter, size, schema cookie and format, UTF-8, user version, application, and the counter's echo.
    let words = [(24, 1), (28, page_count), (40, 1), (44, 4), (56, 1), (60, FORMAT as u32), (68, application), (92, 1)];
    for (offset, word) in words {
        file[offset..offset + 4].copy_from_slice(&word.to_be_bytes());
    }
    file.into()
}

/// Appends a leaf page, followed by the overflow pages of its rows.
fn append_leaf<const N: usize>(file: &mut Vec<u8>, header_at: usize, rows: &[(u8, [Value; N])]) {
    let start = file.len();
    file.resize(start + PAGE, 0);
    let mut cells = Vec::new();
    for (rowid, values) in rows {
        let types: Vec<u8> = values.iter().flat_map(|value| varint(value.serial_type())).collect();
        let mut record = Vec::with_capacity(record_size(values));
        record.push(types.len() as u8 + 1);
        record.extend(types);
        values.iter().for_each(|value| record.extend_from_slice(value.bytes()));

        let (local, overflow) = record.split_at(local_size(record.len()));
        let mut cell = [&varint(record.len())[..], &varint(usize::from(*rowid)), local].concat();
        if !overflow.is_empty() {
            cell.extend(next_page(file).to_be_bytes());
        }
        let mut parts = overflow.chunks(OVERFLOW_BYTES).peekable();
        while let Some(part) = parts.next() {
            let next = if parts.peek().is_some() { next_page(file) + 1 } else { 0 };
            file.extend(next.to_be_bytes());
            file.extend_from_slice(part);
        }
        file.resize(file.len().next_multiple_of(PAGE), 0);
        cells.push(cell);
    }
    fill_page(&mut file[start..start + PAGE], header_at, LEAF, &cells);
}

fn fill_page(page: &mut [u8], header_at: usize, kind: u8, cells: &[Vec<u8>]) {
    let mut content = PAGE;
    for (index, cell) in cells.iter().enumerate() {
        content -= cell.len();
        page[content..content + cell.len()].copy_from_slice(cell);
        page[header_at + header_size(kind) + 2 * index..][..2].copy_from_slice(&(content as u16).to_be_bytes());
    }
    page[header_at] = kind;
    page[header_at + 3..][..2].copy_from_slice(&(cells.len() as u16).to_be_bytes());
    page[header_at + 5..][..2].copy_from_slice(&(content as u16).to_be_bytes());
}

fn next_page(file: &[u8]) -> u32 {
    (file.len() / PAGE + 1) as u32
}

fn header_size(kind: u8) -> usize {
    if kind == LEAF { 8 } else { 12 }
}

fn record_size(values: &[Value]) -> usize {
    1 + values.iter().map(|value| varint(value.serial_type()).len() + value.bytes().len()).sum::<usize>()
}

/// How much of a record SQLite keeps on the leaf page.
fn local_size(record_size: usize) -> usize {
    const MOST: usize = PAGE - 35;
    const LEAST: usize = (PAGE - 12) * 32 / 255 - 23;
    if record_size <= MOST {
        return record_size;
    }
    let fitted = LEAST + (record_size - LEAST) % OVERFLOW_BYTES;
    if fitted <= MOST { fitted } else { LEAST }
}

fn overflow_pages(record_size: usize) -> usize {
    (record_size - local_size(record_size)).div_ceil(OVERFLOW_BYTES)
}

fn varint(value: usize) -> Vec<u8> {
    let groups = (usize::BITS - value.leading_zeros()).div_ceil(7).max(1);
    (0..groups).rev().map(|group| ((value >> (7 * group)) & 0x7f) as u8 | if group > 0 { 0x80 } else { 0 }).collect()
}

fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..length)?.iter().fold(0, |value, byte| (value << 7) | usize::from(byte & 0x7f)))
}

/// Fills a buffer from an offset in the file.
pub type ReadAt<'a> = &'a dyn Fn(u64, &mut [u8]) -> io::Result<()>;

/// The text and blob columns of a row, with `None` for NULL.
pub type Row<const N: usize> = [Option<Bytes>; N];

/// Where each row's leaf page is.
pub struct Table {
    /// The last row id on each leaf, and its page.
    leaves: Vec<(usize, u32)>,
    file_size: u64,
}

impl Table {
    pub fn open(read: ReadAt, file_size: u64) -> io::Result<Self> {
        let root = read_page(read, ROOT_PAGE)?;
        if root[0] == LEAF {
            return Ok(Self { leaves: vec![(usize::MAX, ROOT_PAGE)], file_size });
        }
        let mut leaves: Vec<_> = cells(&root)
            .filter_map(|cell| {
                let (page, mut rest) = cell.split_first_chunk()?;
                Some((take_varint(&mut rest)?, u32::from_be_bytes(*page)))
            })
            .collect();
        leaves.push((usize::MAX, u32::from_be_bytes([root[8], root[9], root[10], root[11]])));
        Ok(Self { leaves, file_size })
    }

    /// A row that the caller knows to exist: its absence is damage.
    pub fn row<const N: usize>(&self, read: ReadAt, rowid: u8) -> io::Result<Row<N>> {
        let index = self.leaves.partition_point(|&(last, _)| last < usize::from(rowid));
        let leaf = read_page(read, self.leaves.get(index).ok_or_else(damaged)?.1)?;
        let cell = cells(&leaf).filter_map(Cell::parse).find(|cell| cell.rowid == usize::from(rowid));
        self.columns(read, &cell.ok_or_else(damaged)?)
    }

    pub fn rows<const N: usize>(&self, read: ReadAt) -> io::Result<Vec<(u8, Row<N>)>> {
        let mut rows = Vec::new();
        for &(_, page) in &self.leaves {
            for cell in cells(&read_page(read, page)?) {
                let cell = Cell::parse(cell).ok_or_else(damaged)?;
                rows.push((u8::try_from(cell.rowid).map_err(|_| damaged())?, self.columns(read, &cell)?));
            }
        }
        Ok(rows)
    }

    fn columns<const N: usize>(&self, read: ReadAt, cell: &Cell) -> io::Result<Row<N>> {
        if cell.size as u64 > self.file_size {
            return Err(damaged());
        }
        let (local, pages) = (cell.local.len(), overflow_pages(cell.size));
        let mut record = vec![0; local + pages * PAGE];
        record[..local].copy_from_slice(cell.local);
        if pages > 0 {
            read(page_offset(cell.overflow_page), &mut record[local..])?;
        }
        for page in 0..pages {
            let start = local + page * PAGE;
            record.copy_within(start + 4..start + PAGE, local + page * OVERFLOW_BYTES);
        }
        record.truncate(cell.size);
        split_record(&record.into()).ok_or_else(damaged)
    }
}

struct Cell<'a> {
    size: usize,
    rowid: usize,
    local: &'a [u8],
    overflow_page: u32,
}

impl<'a> Cell<'a> {
    fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let (size, rowid) = (take_varint(&mut bytes)?, take_varint(&mut bytes)?);
        let local = bytes.split_off(..local_size(size))?;
        let overflow_page = if local.len() < size { u32::from_be_bytes(*bytes.first_chunk()?) } else { 0 };
        Some(Self { size, rowid, local, overflow_page })
    }
}

fn split_record<const N: usize>(record: &Bytes) -> Option<Row<N>> {
    let (mut types, mut body) = (record.get(1..)?, record.get(usize::from(*record.first()?)..)?);
    let mut row = [const { None }; N];
    for column in &mut row {
        *column = match take_varint(&mut types)? {
            0 => None,
            serial_type => Some(record.slice_ref(body.split_off(..serial_type.checked_sub(12)? / 2)?)),
        };
    }
    Some(row)
}

/// Each cell of a page, with whatever follows it.
fn cells(page: &[u8; PAGE]) -> impl Iterator<Item = &[u8]> {
    let count = usize::from(u16::from_be_bytes([page[3], page[4]]));
    let pointers = page[header_size(page[0])..].as_chunks().0.iter().take(count);
    pointers.map(|&pointer| page.get(usize::from(u16::from_be_bytes(pointer))..).unwrap_or_default())
}

fn page_offset(page: u32) -> u64 {
    u64::from(page.saturating_sub(1)) * PAGE as u64
}

fn read_page(read: ReadAt, page: u32) -> io::Result<[u8; PAGE]> {
    let mut bytes = [0; PAGE];
    read(page_offset(page), &mut bytes)?;
    Ok(bytes)
}

/// Reads from a file that is in memory.
pub fn read_from(file: &[u8]) -> impl Fn(u64, &mut [u8]) -> io::Result<()> {
    move |offset, buffer| {
        let part = file.get(offset as usize..).and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(part.ok_or_else(damaged)?);
        Ok(())
    }
}

/// Every row of a file that is in memory.
pub fn read_all<const N: usize>(file: &[u8]) -> io::Result<Vec<(u8, Row<N>)>> {
    let read = read_from(file);
    Table::open(&read, file.len() as u64)?.rows(&read)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn database(blobs: &[(u8, Vec<u8>)]) -> Bytes {
        let rows: Vec<_> = blobs.iter().map(|(id, blob)| (*id, [Value::Null, Value::Blob(blob)])).collect();
        write("t", "id INTEGER PRIMARY KEY, data BLOB", &rows)
    }

    fn random_rows(rng: &mut fastrand::Rng, count: usize) -> Vec<(u8, Vec<u8>)> {
        let mut ids = rng.choose_multiple(0..=u8::MAX, count);
        ids.sort_unstable();
        // Around the sizes at which a record starts to overflow, and at which it takes another page.
        let sizes = [0..20, 4050..4070, 4570..4590, 8140..8160, 0..30_000];
        let blob = |id| {
            let sizes = sizes[rng.usize(..sizes.len())].clone();
            let mut blob = vec![0; rng.usize(sizes)];
            rng.fill(&mut blob);
            (id, blob)
        };
        ids.into_iter().map(blob).collect()
    }

    #[test]
    fn sqlite_and_our_reader_agree_on_every_file() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in [0, 1, 1, 1, 2, 2, 3, 5, 17, 100, 255, 256, 256] {
            let rows = random_rows(&mut rng, count);
            let file = database(&rows);

            let mut sqlite = rusqlite::Connection::open_in_memory().unwrap();
            sqlite.deserialize_read_exact("main", &file[..], file.len(), true).unwrap();
            assert_eq!(sqlite.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
            let read = read_from(&file);
            let table = Table::open(&read, file.len() as u64).unwrap();
            assert_eq!(read_all::<2>(&file).unwrap().len(), count);
            for (id, blob) in &rows {
                let theirs = sqlite.query_row("SELECT data FROM t WHERE id = ?", [id], |row| row.get::<_, Vec<u8>>(0));
                assert_eq!(&theirs.unwrap(), blob);
                assert_eq!(table.row::<2>(&read, *id).unwrap(), [None, Some(blob.clone().into())]);
            }
        }
    }

    #[test]
    fn a_file_cut_short_or_scrambled_is_an_error_and_never_a_panic() {
        let mut rng = fastrand::Rng::with_seed(2);
        let file = database(&random_rows(&mut rng, 12));
        assert!(read_all::<2>(&file[..file.len() - 1]).is_err());
        let mut errors = 0;
        for _ in 0..2000 {
            let mut copy = file.to_vec();
            for _ in 0..8 {
                let page = rng.usize(..file.len() / PAGE) * PAGE;
                copy[page + if rng.bool() { rng.usize(..16) } else { PAGE - 1 - rng.usize(..64) }] = rng.u8(..);
            }
            errors += usize::from(read_all::<2>(&copy).is_err());
        }
        assert!(errors > 100, "{errors}");
    }
}
