//! Laying rows out as SQLite pages.

use bytes::Bytes;

use super::page::{
    BYTE_TYPE, CELL_COUNT_AT, CELL_POINTER_BYTES, CELLS_START_AT, EMPTY_BLOB_TYPE, EMPTY_TEXT_TYPE, INTERIOR,
    LAST_CHILD_AT, LEAF, MAX_VARINT_BYTES, NULL_TYPE, OVERFLOW_BYTES, PAGE_BYTES, PAGE_NUMBER_BYTES, ROOT_PAGE,
    header_size, local_size, overflow_pages, push_varint, varint_size,
};

/// A record's header gives its own size in a varint of one byte, so the serial types must fit in the other 126.
pub const MAX_COLUMNS: usize = 126 / MAX_VARINT_BYTES;

const FILE_HEADER_BYTES: usize = 100;
/// The magic text, the page size, the read and write versions, no reserved bytes, and the fixed payload fractions.
const FILE_HEADER_START: &[u8] = b"SQLite format 3\0\x10\x00\x01\x01\x00\x40\x20\x20";

// Offsets of the 32-bit fields of the file's header that are not zero.
const CHANGE_COUNTER_AT: usize = 24;
const PAGE_COUNT_AT: usize = 28;
const SCHEMA_COOKIE_AT: usize = 40;
const SCHEMA_FORMAT_AT: usize = 44;
const TEXT_ENCODING_AT: usize = 56;
const USER_VERSION_AT: usize = 60;
const APPLICATION_ID_AT: usize = 68;
/// SQLite trusts the page count only if this repeats the change counter.
const VERSION_VALID_FOR_AT: usize = 92;

const CURRENT_SCHEMA_FORMAT: u32 = 4;
/// It does not follow the warehouse's format: a lost file is remade from its rows, and must get the hash that it had.
const TABLE_VERSION: u32 = 1;
const UTF_8: u32 = 1;
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"Tera");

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
            Self::Null => NULL_TYPE,
            Self::Byte(_) => BYTE_TYPE,
            Self::Text(text) => EMPTY_TEXT_TYPE + 2 * text.len(),
            Self::Blob(blob) => EMPTY_BLOB_TYPE + 2 * blob.len(),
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

pub struct NewRow<'a> {
    pub id: u8,
    /// At most [`MAX_COLUMNS`].
    pub values: Vec<Value<'a>>,
}

impl NewRow<'_> {
    fn record_header_size(&self) -> usize {
        1 + self.values.iter().map(|value| varint_size(value.serial_type())).sum::<usize>()
    }

    fn record_size(&self) -> usize {
        self.record_header_size() + self.values.iter().map(|value| value.bytes().len()).sum::<usize>()
    }

    /// The size of its header, each value's serial type, and then each value.
    fn record(&self) -> Vec<u8> {
        let mut record = Vec::with_capacity(self.record_size());
        record.push(self.record_header_size() as u8);
        for value in &self.values {
            push_varint(&mut record, value.serial_type());
        }
        for value in &self.values {
            record.extend_from_slice(value.bytes());
        }
        record
    }

    /// How much of a leaf page its cell, and the pointer to that, take up.
    fn size_on_leaf(&self) -> usize {
        let size = self.record_size();
        let overflow_link = if overflow_pages(size) > 0 { PAGE_NUMBER_BYTES } else { 0 };
        CELL_POINTER_BYTES + varint_size(size) + varint_size(self.id.into()) + local_size(size) + overflow_link
    }
}

/// The database that `CREATE TABLE {name} ({columns})` and these rows make. Row ids must ascend.
pub fn write(name: &str, columns: &str, rows: &[NewRow]) -> Bytes {
    let leaves = group_into_leaves(rows);
    let overflow: usize = rows.iter().map(|row| overflow_pages(row.record_size())).sum();
    let mut file = Vec::with_capacity((ROOT_PAGE as usize + leaves.len() + overflow) * PAGE_BYTES);
    append_schema(&mut file, name, columns);
    match leaves[..] {
        [only] => append_leaf(&mut file, 0, only),
        _ => append_interior_page_and_leaves(&mut file, &leaves),
    }
    fill_file_header(&mut file);
    file.into()
}

/// Fills each leaf in turn with as many rows as fit. There is always one leaf, even with no rows.
fn group_into_leaves<'a, 'v>(rows: &'a [NewRow<'v>]) -> Vec<&'a [NewRow<'v>]> {
    let mut leaves = Vec::new();
    let mut first = 0;
    let mut used = header_size(LEAF);
    for (index, row) in rows.iter().enumerate() {
        let size = row.size_on_leaf();
        if used + size > PAGE_BYTES {
            leaves.push(&rows[first..index]);
            first = index;
            used = header_size(LEAF);
        }
        used += size;
    }
    leaves.push(&rows[first..]);
    leaves
}

/// Page 1: the one row of `sqlite_schema`, after room for the file's header.
fn append_schema(file: &mut Vec<u8>, name: &str, columns: &str) {
    let sql = format!("CREATE TABLE {name} ({columns})");
    let root_page = Value::Byte(ROOT_PAGE as u8);
    let values = vec![Value::Text("table"), Value::Text(name), Value::Text(name), root_page, Value::Text(&sql)];
    append_leaf(file, FILE_HEADER_BYTES, &[NewRow { id: 1, values }]);
}

/// An interior page has a cell for each leaf, with its page number and last row id. The last leaf is in the header.
fn append_interior_page_and_leaves(file: &mut Vec<u8>, leaves: &[&[NewRow]]) {
    let start = file.len();
    file.resize(start + PAGE_BYTES, 0);
    let mut cells = Vec::new();
    for leaf in leaves {
        let mut cell = next_page(file).to_be_bytes().to_vec();
        push_varint(&mut cell, leaf.last().map_or(0, |row| row.id.into()));
        cells.push(cell);
        append_leaf(file, 0, leaf);
    }
    let last_cell = cells.pop().unwrap_or_default();
    let page = &mut file[start..start + PAGE_BYTES];
    fill_page(page, 0, INTERIOR, &cells);
    put_at(page, LAST_CHILD_AT, &last_cell[..PAGE_NUMBER_BYTES]);
}

/// Appends a leaf page, followed by the overflow pages of its rows.
fn append_leaf(file: &mut Vec<u8>, header_at: usize, rows: &[NewRow]) {
    let start = file.len();
    file.resize(start + PAGE_BYTES, 0);
    let mut cells = Vec::with_capacity(rows.len());
    for row in rows {
        let record = row.record();
        let (local, overflow) = record.split_at(local_size(record.len()));
        let mut cell = Vec::with_capacity(row.size_on_leaf());
        push_varint(&mut cell, record.len());
        push_varint(&mut cell, row.id.into());
        cell.extend_from_slice(local);
        if !overflow.is_empty() {
            cell.extend(next_page(file).to_be_bytes());
            append_overflow_pages(file, overflow);
        }
        cells.push(cell);
    }
    fill_page(&mut file[start..start + PAGE_BYTES], header_at, LEAF, &cells);
}

fn append_overflow_pages(file: &mut Vec<u8>, overflow: &[u8]) {
    let mut pieces = overflow.chunks(OVERFLOW_BYTES).peekable();
    while let Some(piece) = pieces.next() {
        let following_page = if pieces.peek().is_some() { next_page(file) + 1 } else { 0 };
        file.extend(following_page.to_be_bytes());
        file.extend_from_slice(piece);
    }
    file.resize(file.len().next_multiple_of(PAGE_BYTES), 0);
}

/// The pointers to the cells follow the page's header, and the cells are packed backwards from its end.
fn fill_page(page: &mut [u8], header_at: usize, kind: u8, cells: &[Vec<u8>]) {
    let mut pointer_at = header_at + header_size(kind);
    let mut cell_at = PAGE_BYTES;
    for cell in cells {
        cell_at -= cell.len();
        put_at(page, cell_at, cell);
        put_at(page, pointer_at, &(cell_at as u16).to_be_bytes());
        pointer_at += CELL_POINTER_BYTES;
    }
    page[header_at] = kind;
    put_at(page, header_at + CELL_COUNT_AT, &(cells.len() as u16).to_be_bytes());
    put_at(page, header_at + CELLS_START_AT, &(cell_at as u16).to_be_bytes());
}

fn fill_file_header(file: &mut [u8]) {
    put_at(file, 0, FILE_HEADER_START);
    let fields = [
        (CHANGE_COUNTER_AT, 1),
        (PAGE_COUNT_AT, (file.len() / PAGE_BYTES) as u32),
        (SCHEMA_COOKIE_AT, 1),
        (SCHEMA_FORMAT_AT, CURRENT_SCHEMA_FORMAT),
        (TEXT_ENCODING_AT, UTF_8),
        (USER_VERSION_AT, TABLE_VERSION),
        (APPLICATION_ID_AT, APPLICATION_ID),
        (VERSION_VALID_FOR_AT, 1),
    ];
    for (offset, value) in fields {
        put_at(file, offset, &value.to_be_bytes());
    }
}

fn put_at(buffer: &mut [u8], offset: usize, bytes: &[u8]) {
    buffer[offset..offset + bytes.len()].copy_from_slice(bytes);
}

/// The number of the page that would be appended next.
fn next_page(file: &[u8]) -> u32 {
    (file.len() / PAGE_BYTES + 1) as u32
}
