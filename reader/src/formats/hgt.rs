//! SRTM's HGT files: one degree of big-endian 16-bit heights, with no header. The file's name gives its south-west corner.

use std::sync::Arc;

use terra_grid::Crs;
use terra_raster::Rect;

use super::image::Image;
use crate::{
    Decoder, Error, Format, Geotransform, Layout, Metadata, RangeReader, Result, SLAB_ROWS, Sample, Sink, Slab,
};

/// Columns and rows, at three seconds of arc, at one, and at two by one as in high latitudes.
const SIZES: [(u64, u64); 3] = [(1201, 1201), (3601, 3601), (1801, 3601)];
const SAMPLE_BYTES: u64 = 2;
const VOID: f64 = -32768.0;
/// As in `N45W122`.
const CORNER_CHARS: usize = 7;
const NANOSECONDS_PER_BYTE: f64 = 0.5;

struct HgtDecoder {
    reader: Arc<dyn RangeReader>,
    layout: Layout,
}

pub fn open(reader: Arc<dyn RangeReader>, file_name: &str) -> Result<Image> {
    let has_size = |(columns, rows): &(u64, u64)| columns * rows * SAMPLE_BYTES == reader.size();
    let Some((columns, rows)) = SIZES.into_iter().find(has_size) else {
        return Err(Error::corrupt(
            "an HGT file holds 1,201 or 3,601 rows of heights, and this is not the size for that",
        ));
    };
    let [west, south] = south_west_corner(file_name).ok_or(Error::UnnamedHgt)?;
    let mut layout = Layout::new(columns, rows, 1, Sample::I16, i16::BITS)?;
    layout.block = (layout.width, SLAB_ROWS);
    layout.nanoseconds_per_byte = NANOSECONDS_PER_BYTE;

    // The outer rows and columns lie on the whole degrees.
    let per_column = [1.0 / (columns - 1) as f64, 0.0];
    let per_row = [0.0, -1.0 / (rows - 1) as f64];
    let metadata = Metadata {
        geotransform: Some(Geotransform::from_first_centre([west, south + 1.0], per_column, per_row)),
        crs: Some(Ok(Crs::wgs84())),
        nodata: Some(VOID),
        vertical_unit_m: Some(1.0),
        ..Metadata::default()
    };
    Ok(Image::new(Format::Hgt, HgtDecoder { reader, layout }, metadata))
}

/// Longitude and latitude, from anywhere in the name.
fn south_west_corner(file_name: &str) -> Option<[f64; 2]> {
    let degrees = |text: &[u8], positive: u8, negative: u8| {
        let (&hemisphere, digits) = text.split_first()?;
        let is_number = digits.iter().all(u8::is_ascii_digit) && [positive, negative].contains(&hemisphere);
        let number: f64 = str::from_utf8(digits).ok().filter(|_| is_number)?.parse().ok()?;
        Some(if hemisphere == negative { -number } else { number })
    };
    file_name.to_ascii_lowercase().as_bytes().windows(CORNER_CHARS).find_map(|corner| {
        let (latitude, longitude) = corner.split_at("n45".len());
        Some([degrees(longitude, b'e', b'w')?, degrees(latitude, b'n', b's')?])
    })
}

impl Decoder for HgtDecoder {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<()> {
        let row_bytes = u64::from(self.layout.width) * SAMPLE_BYTES;
        let mut bytes = self.reader.read_at(block.y as u64 * row_bytes, u64::from(block.height) * row_bytes)?;
        for sample in bytes.as_chunks_mut().0 {
            *sample = i16::from_be_bytes(*sample).to_ne_bytes();
        }
        sink(Slab { rect: block, bytes: &bytes, stride: row_bytes as usize, present: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_gives_the_south_west_corner() {
        for (name, corner) in [
            ("N45W122.hgt", Some([-122.0, 45.0])),
            ("s01e036.SRTMGL1.HGT", Some([36.0, -1.0])),
            ("Copy of N00W001 (2).hgt", Some([-1.0, 0.0])),
            ("N4xW122.hgt", None),
            ("heights.hgt", None),
        ] {
            assert_eq!(south_west_corner(name), corner, "{name}");
        }
    }
}
