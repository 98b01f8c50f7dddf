//! A legend as a picture, for GIS clients and reports: its heading, the ramp as a bar, and three labels.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use terra_raster::jpeg::Quality;
use terra_raster::{Picture, Rgba};
use terra_tile::{EncodedPicture, PictureEncoding, PictureFormat};

use super::Legend;
use crate::Result;

/// The width and the height.
pub const LEGEND_PIXELS: [u32; 2] = [WIDTH, HEIGHT];

const WIDTH: u32 = BAR_WIDTH + 2 * MARGIN;
const HEIGHT: u32 = LABELS_TOP + LINE_HEIGHT + MARGIN / 2;
const MARGIN: u32 = 8;
const BAR_WIDTH: u32 = 255;
const BAR_HEIGHT: u32 = 16;
const TICK_HEIGHT: u32 = 4;
const LINE_HEIGHT: u32 = FONT_SIZE.val() as u32;
const HEADING_TOP: u32 = MARGIN / 2;
const BAR_TOP: u32 = HEADING_TOP + LINE_HEIGHT + MARGIN / 2;
const LABELS_TOP: u32 = BAR_TOP + BAR_HEIGHT + TICK_HEIGHT;

const FONT_SIZE: RasterHeight = RasterHeight::Size16;
const LETTER_WIDTH: u32 = get_raster_width(FontWeight::Regular, FONT_SIZE) as u32;

impl Legend {
    /// Black on white, and opaque.
    pub fn encoded(&self, format: PictureFormat) -> Result<EncodedPicture> {
        Ok(PictureEncoding::from(format).encode(self.picture(), Quality::Lines)?)
    }

    fn picture(&self) -> Picture {
        let mut picture = Picture::from_fn(WIDTH, HEIGHT, |_, _| Rgba::WHITE);
        write(&mut picture, &self.heading(), 0.0, HEADING_TOP);

        let colours = self.ramp.colours(BAR_WIDTH as usize);
        let bar = Picture::from_fn(BAR_WIDTH, BAR_HEIGHT, |x, _| colours[x as usize]);
        picture.paste(&bar, MARGIN.into(), BAR_TOP.into());

        let tick = Picture::from_fn(1, TICK_HEIGHT, |_, _| Rgba::BLACK);
        for (label, fraction) in self.labels().iter().zip([0.0, 0.5, 1.0]) {
            picture.paste(&tick, left_edge(1, fraction), (BAR_TOP + BAR_HEIGHT).into());
            write(&mut picture, label, fraction, LABELS_TOP);
        }
        picture
    }
}

/// Writes as much of `text` as the bar has room for. The font has Latin-1, and any other letter is a question mark.
fn write(picture: &mut Picture, text: &str, fraction: f64, top: u32) {
    let glyph = |letter| get_raster(letter, FontWeight::Regular, FONT_SIZE);
    let letters = text.chars().take((BAR_WIDTH / LETTER_WIDTH) as usize);
    let glyphs: Vec<_> = letters.filter_map(|letter| glyph(letter).or_else(|| glyph('?'))).collect();
    let line = Picture::from_fn(glyphs.len() as u32 * LETTER_WIDTH, LINE_HEIGHT, |x, y| {
        let ink = glyphs[(x / LETTER_WIDTH) as usize].pixel((x % LETTER_WIDTH) as usize, y as usize);
        Rgba::grey(u8::MAX - ink.unwrap_or(0))
    });
    picture.paste(&line, left_edge(line.width(), fraction), top.into());
}

/// Of something that is `fraction` of the way from the bar's left end to its right.
fn left_edge(width: u32, fraction: f64) -> i64 {
    i64::from(MARGIN) + (f64::from(BAR_WIDTH - width) * fraction) as i64
}
