//! Reads a picture's blocks from its pieces, and has each piece converted when it is first wanted.

use std::sync::{Arc, OnceLock};

use terra_raster::Rect;

use super::converter::{Converter, Job};
use super::picture::Picture;
use super::pieces::{PieceFile, PieceGrid};
use super::staging::Staging;
use crate::{Decoder, Error, Format, Image, Layout, Result, Scratch, Sink, Slab, Source};

/// A file that GDAL reads. It is staged only when something has to be converted, and for as long as this lives.
pub struct OpenPicture {
    staging: OnceLock<Result<Staging>>,
    pub converter: Arc<Converter>,
    pub source: Source,
    driver: &'static str,
    scratch: Scratch,
}

impl OpenPicture {
    pub fn new(converter: &Arc<Converter>, source: &Source, driver: &'static str, scratch: &Scratch) -> Self {
        let converter = Arc::clone(converter);
        Self { staging: OnceLock::new(), converter, source: source.clone(), driver, scratch: scratch.clone() }
    }

    pub fn job(&self) -> Result<Job<'_>> {
        let stage = || Staging::of(&self.source, self.converter.new_folder(&self.scratch)?, &self.scratch);
        let staging = self.staging.get_or_init(stage).as_ref().map_err(Error::clone)?;
        Ok(Job { staging, driver: self.driver, scratch: &self.scratch })
    }

    /// The piece that holds a pixel, and where it lies.
    pub fn piece(&self, grid: &PieceGrid, x: u32, y: u32) -> Result<(Arc<Image>, Rect)> {
        let piece = grid.piece_at(x, y);
        let convert = || {
            let file = PieceFile(self.converter.new_folder(&self.scratch)?);
            self.converter.translate(piece, &file.path(), grid.bytes_of(piece), &self.job()?)?;
            Ok(file)
        };
        Ok((self.converter.pieces.get(grid, piece, &self.scratch, convert)?, piece))
    }

    pub fn into_image(self, picture: Arc<Picture>) -> Image {
        let file = Arc::new(self);
        let decoder = |plane: Plane, layout: &Layout| PieceDecoder {
            file: Arc::clone(&file),
            picture: Arc::clone(&picture),
            plane,
            layout: layout.clone(),
        };
        let pixels = decoder(Plane::Pixels, &picture.layout);
        let mask =
            picture.mask_layout.as_ref().map(|layout| Box::new(decoder(Plane::Mask, layout)) as Box<dyn Decoder>);
        Image { mask, ..Image::new(Format::Gdal(picture.driver), pixels, picture.metadata.clone()) }
    }
}

#[derive(Clone, Copy)]
enum Plane {
    Pixels,
    Mask,
}

struct PieceDecoder {
    file: Arc<OpenPicture>,
    picture: Arc<Picture>,
    plane: Plane,
    layout: Layout,
}

impl Decoder for PieceDecoder {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<()> {
        let (image, piece) = self.file.piece(&self.picture.grid, block.x as u32, block.y as u32)?;
        let decoder = match self.plane {
            Plane::Pixels => Some(&image.decoder),
            Plane::Mask => image.mask.as_ref(),
        };
        let is_like_the_first = |layout: &Layout| {
            layout.rect() == Rect::sized(piece.width, piece.height)
                && (layout.block, layout.bands, layout.sample)
                    == (self.layout.block, self.layout.bands, self.layout.sample)
        };
        let Some(decoder) = decoder.filter(|decoder| is_like_the_first(decoder.layout())) else {
            return Err(Error::corrupt("it changed while it was being read"));
        };
        let within_piece = Rect { x: block.x - piece.x, y: block.y - piece.y, ..block };
        decoder.read(within_piece, &mut |slab| {
            sink(Slab { rect: Rect { x: slab.rect.x + piece.x, y: slab.rect.y + piece.y, ..slab.rect }, ..slab })
        })
    }
}
