//! GeoTIFF's keys: a second table of tags, packed into three TIFF tags.

use std::collections::BTreeMap;

use terra_raster::geotiff::{INLINE_VALUE, USER_DEFINED};
use tiff::tags::Tag;

use super::directory::Directory;
use crate::Result;

/// GeoTIFF defines about fifty.
const MAX_KEYS: usize = 256;
const UNDEFINED: u32 = 0;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct GeoKeys {
    codes: BTreeMap<u16, u32>,
    /// As their bits, so that two sets of keys can be compared.
    numbers: BTreeMap<u16, Vec<u64>>,
    texts: BTreeMap<u16, String>,
}

impl GeoKeys {
    /// The table is a header and then an entry for each key, all of four numbers. An entry holds a code itself, or
    /// points into the tag of numbers or the tag of text.
    pub fn read(directory: &Directory) -> Result<Self> {
        let all_numbers = directory.floats(Tag::GeoDoubleParamsTag)?;
        let all_text = directory.bytes(Tag::GeoAsciiParamsTag)?;
        let table = directory.integers(Tag::GeoKeyDirectoryTag)?;
        let mut keys = Self::default();
        for &[key, holder, count, value] in table.as_chunks().0.iter().skip(1).take(MAX_KEYS) {
            let key = key as u16;
            let holder = holder as u16;
            let start = value as usize;
            let end = start.saturating_add(count as usize);
            if holder == INLINE_VALUE {
                keys.codes.insert(key, value as u32);
            } else if holder == Tag::GeoDoubleParamsTag.to_u16() {
                keys.numbers
                    .insert(key, bytemuck::cast_slice(all_numbers.get(start..end).unwrap_or_default()).to_vec());
            } else if holder == Tag::GeoAsciiParamsTag.to_u16() {
                let text = String::from_utf8_lossy(all_text.get(start..end.min(all_text.len())).unwrap_or_default());
                keys.texts.insert(key, text.trim_end_matches(['|', '\0']).to_owned());
            }
        }
        Ok(keys)
    }

    /// Of its numbers and text.
    pub fn size_bytes(&self) -> usize {
        let number_bytes: usize = self.numbers.values().map(|numbers| size_of_val(&numbers[..])).sum();
        number_bytes + self.texts.values().map(String::len).sum::<usize>()
    }

    /// A key's code, unless it is undefined or user-defined.
    pub fn code(&self, key: u16) -> Option<u32> {
        self.codes.get(&key).copied().filter(|code| ![UNDEFINED, USER_DEFINED.into()].contains(code))
    }

    pub fn has_code(&self, key: u16, code: u16) -> bool {
        self.code(key) == Some(code.into())
    }

    /// Whether a key has any code, even one for undefined or user-defined.
    pub fn is_given(&self, key: u16) -> bool {
        self.codes.contains_key(&key)
    }

    pub fn numbers(&self, key: u16) -> &[f64] {
        self.numbers.get(&key).map_or(&[], |bits| bytemuck::cast_slice(bits))
    }

    pub fn number(&self, key: u16) -> Option<f64> {
        self.numbers(key).first().copied()
    }

    pub fn text(&self, key: u16) -> Option<&str> {
        self.texts.get(&key).map(String::as_str)
    }
}
