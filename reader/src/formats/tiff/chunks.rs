//! How a TIFF's picture is divided into chunks (strips or tiles), and where in the file each one is.

use std::ops::Range;

use tiff::tags::{PlanarConfiguration, Tag};

use super::directory::Directory;
use crate::{Error, Layout, Result};

/// A tile may be this large even in a smaller picture. Beyond it, a tile may be twice the picture's size.
const MAX_TILE_PIXELS_IN_A_SMALL_PICTURE: u64 = 8192;

pub struct Chunks {
    pub width: u32,
    pub height: u32,
    pub are_tiles: bool,
    /// 1, or the number of bands if each is stored apart.
    pub planes: usize,
    across: usize,
    /// Plane by plane and row by row.
    places: Vec<Range<u64>>,
}

impl Chunks {
    pub fn read(directory: &Directory, layout: &Layout, file_size: u64) -> Result<Self> {
        let picture_width = u64::from(layout.width);
        let picture_height = u64::from(layout.height);
        let tile_width = directory.integer(Tag::TileWidth)?;
        let are_tiles = tile_width.is_some();
        let width = tile_width.unwrap_or(picture_width);
        let height = if are_tiles {
            directory.integer(Tag::TileLength)?.unwrap_or(0)
        } else {
            match directory.integer(Tag::RowsPerStrip)? {
                None | Some(0) => picture_height,
                Some(rows) => rows.min(picture_height),
            }
        };
        let fits = |side: u64, picture_side: u64| {
            (1..=MAX_TILE_PIXELS_IN_A_SMALL_PICTURE.max(2 * picture_side)).contains(&side)
        };
        if !fits(width, picture_width) || !fits(height, picture_height) {
            return Err(Error::corrupt(format!("its tiles cannot be {width} × {height} pixels")));
        }

        let configuration = directory.code(Tag::PlanarConfiguration, PlanarConfiguration::Chunky.to_u16())?;
        let planes = if configuration == PlanarConfiguration::Planar.to_u16() { layout.bands } else { 1 };
        let across = picture_width.div_ceil(width) as usize;
        let down = picture_height.div_ceil(height) as usize;
        let places = read_places(directory, across * down * planes, file_size)?;
        Ok(Self { width: width as u32, height: height as u32, are_tiles, planes, across, places })
    }

    /// Whether the writer left out any chunk.
    pub fn is_sparse(&self) -> bool {
        self.places.iter().any(Range::is_empty)
    }

    /// The bytes of the chunk that holds a pixel. `None` if the writer left the chunk out, as in a sparse file.
    pub fn place(&self, plane: usize, x: u32, y: u32) -> Option<Range<u64>> {
        let per_plane = self.places.len() / self.planes;
        let column = (x / self.width) as usize;
        let row = (y / self.height) as usize;
        let place = &self.places[plane * per_plane + row * self.across + column];
        if place.is_empty() { None } else { Some(place.clone()) }
    }
}

fn read_places(directory: &Directory, count: usize, file_size: u64) -> Result<Vec<Range<u64>>> {
    // Some writers list tiles under the tags for strips.
    let either = |of_tiles: Tag, of_strips: Tag| {
        let values = directory.integers(of_tiles)?;
        if values.is_empty() { directory.integers(of_strips) } else { Ok(values) }
    };
    let offsets = either(Tag::TileOffsets, Tag::StripOffsets)?;
    let mut lengths = either(Tag::TileByteCounts, Tag::StripByteCounts)?;
    // A lone strip with no length runs to the end of the file.
    if offsets.len() == 1 && lengths.is_empty() {
        lengths.push(file_size.saturating_sub(offsets[0]));
    }
    let listed = offsets.len().min(lengths.len());
    if listed < count {
        return Err(Error::corrupt(format!("its size needs {count} strips or tiles, but it lists {listed}")));
    }
    let places = offsets.into_iter().zip(lengths).map(|(offset, length)| offset..offset.saturating_add(length));
    let places: Vec<_> = places.take(count).collect();
    if places.iter().any(|place| place.end > file_size) {
        return Err(Error::Truncated);
    }
    Ok(places)
}
