//! What a stored tile's numbered parts are, and how pixels become those parts and come back.
//!
//! The warehouse stores parts without looking inside them. The loader, the mosaic and the server go through this crate,
//! so a new part is added here and nowhere else.
//!
//! ```
//! use terra_grid::{Kind, TILE_PIXELS};
//! use terra_raster::{Picture, Rgba};
//! use terra_tile::{NativeCoverage, TileBuffer};
//!
//! let western_half = |x, _| if x < 100 { Rgba::grey(90) } else { Rgba::EMPTY };
//! let buffer = TileBuffer { picture: Picture::from_fn(TILE_PIXELS, TILE_PIXELS, western_half), numbers: None };
//! let tile = terra_tile::encode(&buffer, Kind::Photo, &NativeCoverage::Everywhere, None)?;
//!
//! assert!(!terra_tile::is_full(&tile));
//! let picture = terra_tile::decode::<Rgba>(&tile)?.unwrap();
//! assert_eq!(picture.mask(), buffer.picture.mask());
//! # Ok::<(), terra_raster::Error>(())
//! ```

#![forbid(unsafe_code)]

mod buffer;
mod numbers;
mod parts;
mod picture_encoding;
mod tile_pixel;

pub use buffer::TileBuffer;
pub use numbers::Numbers;
pub use parts::{
    NativeCoverage, Salvage, StoredPixel, decode, decode_half, decode_mask, decode_native, decode_numbers,
    decode_stand_in, encode, is_full, jpeg, jpeg_quality, pixel_bytes, with_native_numbers, with_salvage,
};
pub use picture_encoding::{EncodedPicture, PictureEncoding, PictureFormat};
pub use tile_pixel::TilePixel;
