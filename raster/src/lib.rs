//! Pixels with their mask: the one warp, compositor and reducer, and the codecs.
//!
//! A pixel carries its **cover**, the share of it that holds data, and its value is multiplied by that share. The warp
//! leaves fractions of cover along edges, so that pictures which abut add up to exactly what one whole picture would
//! give. [`Raster::threshold`] then makes the mask yes or no, which is what the reducer and the codecs expect.
//!
//! Every result is the same to the bit with or without SIMD.

mod bilinear;
mod codec;
pub mod geotiff;
mod height;
mod hillshade;
mod mask;
mod pixel;
mod raster;
mod rect;
mod rgba;
mod warp;

pub use codec::{Error, heights, jpeg, lossless, png, webp};
pub use height::Height;
pub use hillshade::hillshade;
pub use mask::Mask;
pub use pixel::Pixel;
pub use raster::{Coverage, Raster};
pub use rect::Rect;
pub use rgba::Rgba;
pub use warp::warp;

pub type Picture = Raster<Rgba>;
pub type Heights = Raster<Height>;
