//! Reading rows back. This knows only the arrangement that Terra's writer makes, and never panics on damage.

use std::io;

use bytes::Bytes;
use smallvec::SmallVec;

use super::page::{
    CELL_COUNT_AT, EMPTY_BLOB_TYPE, LAST_CHILD_AT, LEAF, NULL_TYPE, OVERFLOW_BYTES, PAGE_BYTES, PAGE_NUMBER_BYTES,
    ROOT_PAGE, header_size, local_size, overflow_pages, take_varint,
};
use crate::error::damaged;

/// The list of a row's columns needs no allocation up to this length, which is enough for a tile of six parts.
const INLINE_COLUMNS: usize = 8;

/// Fills a buffer from an offset in the file.
pub type ReadBytes<'a> = &'a dyn Fn(u64, &mut [u8]) -> io::Result<()>;

type PageBytes = [u8; PAGE_BYTES];
type Columns = SmallVec<[Option<Bytes>; INLINE_COLUMNS]>;

pub struct Row {
    pub id: u8,
    /// Text and blobs, with `None` for NULL. They share one buffer.
    pub columns: Columns,
}

/// Knows which leaf page each row is on.
pub struct TableReader {
    leaves: Vec<LeafPage>,
    file_size: u64,
}

struct LeafPage {
    number: u32,
    /// No row on it has a higher id.
    last_row_id: usize,
}

impl LeafPage {
    /// From a cell of the interior page.
    fn parse(cell: &[u8]) -> Option<Self> {
        let (number, mut rest) = cell.split_first_chunk()?;
        Some(Self { number: u32::from_be_bytes(*number), last_row_id: take_varint(&mut rest)? })
    }

    fn last(number: u32) -> Self {
        Self { number, last_row_id: usize::MAX }
    }
}

impl TableReader {
    pub fn open(read: ReadBytes, file_size: u64) -> io::Result<Self> {
        let root = read_page(read, ROOT_PAGE)?;
        if root[0] == LEAF {
            return Ok(Self { leaves: vec![LeafPage::last(ROOT_PAGE)], file_size });
        }
        let mut leaves: Vec<_> = cells(&root).filter_map(LeafPage::parse).collect();
        leaves.push(LeafPage::last(u32::from_be_bytes(header_field(&root, LAST_CHILD_AT))));
        Ok(Self { leaves, file_size })
    }

    /// A row that the caller knows to exist: its absence is damage.
    pub fn row(&self, read: ReadBytes, id: u8) -> io::Result<Row> {
        let index = self.leaves.partition_point(|leaf| leaf.last_row_id < usize::from(id));
        let leaf = self.leaves.get(index).ok_or_else(damaged)?;
        let page = read_page(read, leaf.number)?;
        let cell = cells(&page).filter_map(LeafCell::parse).find(|cell| cell.row_id == id).ok_or_else(damaged)?;
        self.read_row(read, &cell)
    }

    fn rows(&self, read: ReadBytes) -> io::Result<Vec<Row>> {
        let mut rows = Vec::new();
        for leaf in &self.leaves {
            for cell in cells(&read_page(read, leaf.number)?) {
                let cell = LeafCell::parse(cell).ok_or_else(damaged)?;
                rows.push(self.read_row(read, &cell)?);
            }
        }
        Ok(rows)
    }

    /// Fetches all of a row's overflow pages in one read, and then closes the gaps that their page numbers leave.
    fn read_row(&self, read: ReadBytes, cell: &LeafCell) -> io::Result<Row> {
        if cell.record_size as u64 > self.file_size {
            return Err(damaged());
        }
        let local = cell.local.len();
        let pages = overflow_pages(cell.record_size);
        let mut record = vec![0; local + pages * PAGE_BYTES];
        record[..local].copy_from_slice(cell.local);
        if let Some(first_page) = cell.first_overflow_page {
            read(page_offset(first_page), &mut record[local..])?;
        }
        for page in 0..pages {
            let start = local + page * PAGE_BYTES;
            record.copy_within(start + PAGE_NUMBER_BYTES..start + PAGE_BYTES, local + page * OVERFLOW_BYTES);
        }
        record.truncate(cell.record_size);
        let columns = split_record(&record.into()).ok_or_else(damaged)?;
        Ok(Row { id: cell.row_id, columns })
    }
}

struct LeafCell<'a> {
    record_size: usize,
    row_id: u8,
    /// The part of the record that is on the leaf.
    local: &'a [u8],
    first_overflow_page: Option<u32>,
}

impl<'a> LeafCell<'a> {
    fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let record_size = take_varint(&mut bytes)?;
        let row_id = u8::try_from(take_varint(&mut bytes)?).ok()?;
        let local = bytes.split_off(..local_size(record_size))?;
        let first_overflow_page =
            if local.len() < record_size { Some(u32::from_be_bytes(*bytes.first_chunk()?)) } else { None };
        Some(Self { record_size, row_id, local, first_overflow_page })
    }
}

fn split_record(record: &Bytes) -> Option<Columns> {
    let header_size = usize::from(*record.first()?);
    let mut serial_types = record.get(1..header_size)?;
    let mut values = record.get(header_size..)?;
    let mut columns = Columns::new();
    while !serial_types.is_empty() {
        let serial_type = take_varint(&mut serial_types)?;
        if serial_type == NULL_TYPE {
            columns.push(None);
            continue;
        }
        // Text has the odd types and blobs the even ones, so rounding down gives the length of either.
        let length = serial_type.checked_sub(EMPTY_BLOB_TYPE)? / 2;
        columns.push(Some(record.slice_ref(values.split_off(..length)?)));
    }
    Some(columns)
}

fn header_field<const N: usize>(page: &PageBytes, offset: usize) -> [u8; N] {
    std::array::from_fn(|index| page[offset + index])
}

/// Each cell of a page, with whatever follows it.
fn cells(page: &PageBytes) -> impl Iterator<Item = &[u8]> {
    let count = u16::from_be_bytes(header_field(page, CELL_COUNT_AT));
    let (pointers, _) = page[header_size(page[0])..].as_chunks();
    let offsets = pointers.iter().take(count.into()).map(|&pointer| usize::from(u16::from_be_bytes(pointer)));
    offsets.map(|offset| page.get(offset..).unwrap_or_default())
}

fn page_offset(page: u32) -> u64 {
    u64::from(page.saturating_sub(1)) * PAGE_BYTES as u64
}

fn read_page(read: ReadBytes, number: u32) -> io::Result<PageBytes> {
    let mut page = [0; PAGE_BYTES];
    read(page_offset(number), &mut page)?;
    Ok(page)
}

/// Reads from a file that is in memory.
pub fn read_from(file: &[u8]) -> impl Fn(u64, &mut [u8]) -> io::Result<()> {
    move |offset, buffer| {
        let rest = file.get(offset as usize..).ok_or_else(damaged)?;
        buffer.copy_from_slice(rest.get(..buffer.len()).ok_or_else(damaged)?);
        Ok(())
    }
}

/// Every row of a file that is in memory.
pub fn read_all(file: &[u8]) -> io::Result<Vec<Row>> {
    let read = read_from(file);
    TableReader::open(&read, file.len() as u64)?.rows(&read)
}
