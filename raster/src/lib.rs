//! Pixels with their mask: the one warp, compositor and reducer, and the codecs.
//!
//! A pixel's **alpha** is the fraction of it that holds data, and its value is premultiplied by that. The warp leaves
//! partial alpha along edges, so that pictures which abut add up to exactly what one whole picture would give.
//! [`Raster::threshold`] then makes every pixel full or empty, which is what the reducer and the codecs expect.
//!
//! Every result is the same to the bit with or without SIMD.
//!
//! ```
//! use std::convert::Infallible;
//! use terra_raster::{Coverage, Picture, Rgba, warp};
//!
//! // A scene that lies over the left half of a tile, at twice the tile's resolution.
//! let scene = Picture::from_fn(100, 200, |_, _| Rgba::grey(90));
//! let to_scene = |points: &mut [[f64; 2]]| {
//!     for point in points {
//!         *point = point.map(|pixels| 2.0 * pixels);
//!     }
//! };
//! let mut tile = warp(100, 100, scene.rect(), to_scene, |window| Ok::<_, Infallible>(scene.crop(window)))?;
//! assert_eq!(tile.coverage(), Coverage::Partial);
//!
//! tile.fill_from(&Picture::from_fn(100, 100, |_, _| Rgba::WHITE));
//! tile.threshold();
//! assert_eq!([tile.get(49, 0), tile.get(50, 0)], [Rgba::grey(90), Rgba::WHITE]);
//! # Ok::<(), Infallible>(())
//! ```

mod bilinear;
mod codec;
mod error;
pub mod geotiff;
mod hillshade;
mod mask;
mod pixel;
mod raster;
mod rect;
mod rgba;
mod sample_line;
mod value;
mod warp;
mod zstandard;

pub use codec::{heights, jpeg, lossless, png, values, webp};
pub use error::Error;
pub use hillshade::hillshade;
pub use mask::Mask;
pub use pixel::Pixel;
pub use raster::{Coverage, Raster};
pub use rect::Rect;
pub use rgba::Rgba;
pub use value::Value;
pub use warp::warp;

pub type Picture = Raster<Rgba>;
pub type Values = Raster<Value>;

/// A value that is known to be metres above the datum.
pub type Height = Value;
pub type Heights = Raster<Height>;
