//! The numbers and rules of SQLite's pages that the writer and the reader share. Pages are numbered from 1.

pub const PAGE_BYTES: usize = 4096;
pub const ROOT_PAGE: u32 = 2;
/// The size of a page number, as cells and overflow pages hold it.
pub const PAGE_NUMBER_BYTES: usize = 4;
/// How much of a record an overflow page holds, after the number of the next page.
pub const OVERFLOW_BYTES: usize = PAGE_BYTES - PAGE_NUMBER_BYTES;

/// The first byte of a table's leaf page, and of its interior page.
pub const LEAF: u8 = 13;
pub const INTERIOR: u8 = 5;

// Offsets of the fields in a page's header.
pub const CELL_COUNT_AT: usize = 3;
pub const CELLS_START_AT: usize = 5;
/// Only an interior page has this.
pub const LAST_CHILD_AT: usize = 8;

/// The header is followed by the offset of each cell.
pub const CELL_POINTER_BYTES: usize = 2;

// A record starts with a serial type for each column. For a blob or text, twice its length is added.
pub const NULL_TYPE: usize = 0;
pub const BYTE_TYPE: usize = 1;
pub const EMPTY_BLOB_TYPE: usize = 12;
pub const EMPTY_TEXT_TYPE: usize = 13;

/// A varint has seven bits in each byte, highest first. The top bit says that another byte follows.
const VARINT_BITS: u32 = 7;
const VARINT_CONTINUES: u8 = 0x80;
/// Enough for 32 GiB, which no record reaches.
pub const MAX_VARINT_BYTES: usize = 5;

pub fn header_size(page_kind: u8) -> usize {
    if page_kind == LEAF { LAST_CHILD_AT } else { LAST_CHILD_AT + PAGE_NUMBER_BYTES }
}

/// How much of a record SQLite keeps on the leaf page: all if it fits, else what leaves only full overflow pages.
pub fn local_size(record_size: usize) -> usize {
    // The file format calls these X and M.
    const MAX_LOCAL_BYTES: usize = PAGE_BYTES - 35;
    const MIN_LOCAL_BYTES: usize = (PAGE_BYTES - 12) * 32 / 255 - 23;
    if record_size <= MAX_LOCAL_BYTES {
        return record_size;
    }
    let fitted = MIN_LOCAL_BYTES + (record_size - MIN_LOCAL_BYTES) % OVERFLOW_BYTES;
    if fitted <= MAX_LOCAL_BYTES { fitted } else { MIN_LOCAL_BYTES }
}

pub fn overflow_pages(record_size: usize) -> usize {
    (record_size - local_size(record_size)).div_ceil(OVERFLOW_BYTES)
}

pub fn varint_size(value: usize) -> usize {
    let bits = usize::BITS - value.leading_zeros();
    bits.div_ceil(VARINT_BITS).max(1) as usize
}

pub fn push_varint(bytes: &mut Vec<u8>, value: usize) {
    for following in (0..varint_size(value)).rev() {
        let group = (value >> (VARINT_BITS as usize * following)) as u8 & !VARINT_CONTINUES;
        bytes.push(if following > 0 { group | VARINT_CONTINUES } else { group });
    }
}

/// Reads a varint off the front of `bytes`.
pub fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(MAX_VARINT_BYTES).position(|byte| byte & VARINT_CONTINUES == 0)? + 1;
    let mut value = 0;
    for byte in bytes.split_off(..length)? {
        value = (value << VARINT_BITS) | usize::from(byte & !VARINT_CONTINUES);
    }
    Some(value)
}
