//! A scene's pixels, any window at a time, with each block of its file decoded once and memory bounded.

mod pages;
mod paint;
mod spill;
mod upcoming;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use terra_raster::{Pixel, Raster, Rect, Rgba};

pub use pages::Pages;
pub use paint::{deep_fill, is_void};

use crate::Fault;
use crate::fault::guarded;
use crate::format::{self, Decoder, Layout, SLAB_ROWS};
use crate::input::SourceFile;
use crate::recipe::{Look, MaskAt};
use pages::{Found, Page};
use paint::Painter;

const PAGE_WIDTH: u32 = 512;

pub struct Source {
    pages: Arc<Pages>,
    id: u64,
    path: PathBuf,
    /// `None` for a mask.
    look: Option<Look>,
    /// The picture to read is the mask inside the file.
    is_inner_mask: bool,
    mask: Option<Box<Source>>,
    rect: Rect,
    opening: Mutex<()>,
    painter: OnceLock<(Layout, Painter)>,
    fault: OnceLock<Fault>,
    was_read: AtomicBool,
}

impl Source {
    /// The file is opened when it is first read, and may be closed and opened again.
    pub fn new(pages: &Arc<Pages>, path: &Path, look: &Look, width: u32, height: u32) -> Self {
        let source = |path: PathBuf, look, is_inner_mask, mask| Self {
            pages: Arc::clone(pages),
            id: pages.new_source(),
            path,
            look,
            is_inner_mask,
            mask,
            rect: Rect::sized(width, height),
            opening: Mutex::default(),
            painter: OnceLock::new(),
            fault: OnceLock::new(),
            was_read: AtomicBool::new(false),
        };
        let mask = look.mask.as_ref().map(|place| match place {
            MaskAt::Inside => source(path.to_owned(), None, true, None),
            MaskAt::Beside(extension) => source(path.with_added_extension(extension), None, false, None),
        });
        source(path.to_owned(), Some(look.clone()), false, mask.map(Box::new))
    }

    /// Uses a decoder that is open already.
    pub fn adopt(&self, decoder: Arc<dyn Decoder>) {
        self.pages.keep_open(self.id, decoder);
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// Any window, empty where the scene has no data. `P` is `Height` if the look's tone is heights, else `Rgba`.
    pub fn read<P: Pixel>(&self, window: Rect) -> Result<Raster<P>, Fault> {
        if let Some(fault) = self.fault.get() {
            return Err(fault.clone());
        }
        self.was_read.store(true, Ordering::Relaxed);
        let mut raster = self.assemble::<P>(window).map_err(|fault| self.fault.get_or_init(|| fault).clone())?;
        if let Some(mask) = &self.mask {
            let mask = mask.read::<Rgba>(window)?;
            raster.pixels_mut().iter_mut().zip(mask.pixels()).for_each(|(pixel, mask)| {
                *pixel = if mask.is_empty() { P::zeroed() } else { *pixel };
            });
        }
        Ok(raster)
    }

    /// Lets go of the pages that meet `near` and pass `is_spent`.
    pub fn release(&self, near: Rect, is_spent: &dyn Fn(Rect) -> bool) {
        if let Some(((layout, _), near)) = self.painter.get().zip(near.intersection(self.rect)) {
            let mut pages = self.pages.held(self.id, pages_in(layout, near).map(|(_, page)| page));
            pages.retain(|page| is_spent(*page));
            self.pages.release(self.id, &pages);
        }
        self.mask.iter().for_each(|mask| mask.release(near, is_spent));
    }

    fn assemble<P: Pixel>(&self, window: Rect) -> Result<Raster<P>, Fault> {
        let mut raster = Raster::empty(window.width, window.height);
        let Some(wanted) = window.intersection(self.rect) else { return Ok(raster) };
        let mut missing: Vec<(Rect, Rect)> = pages_in(&self.painter()?.0, wanted).collect();
        // Rather than wait for a block that another thread is decoding, first decode the others.
        for may_wait in [false, true] {
            if may_wait && let Some((block, _)) = missing.last() {
                self.decode_ahead(*block)?;
            }
            for (block, rect) in std::mem::take(&mut missing) {
                let page = match self.pages.find(self.id, block, rect, may_wait)? {
                    Found::Page(page) => page,
                    Found::Busy => {
                        missing.push((block, rect));
                        continue;
                    }
                    Found::Claimed(_claim) => guarded(|| self.decode(block, rect))?,
                };
                let Some(part) = rect.intersection(window) else { continue };
                let pixels: &[P] = bytemuck::cast_slice(&page);
                for y in part.y..part.bottom() {
                    let from = &pixels[((y - rect.y) * i64::from(rect.width) + part.x - rect.x) as usize..]
                        [..part.width as usize];
                    raster.row_mut((y - window.y) as u32)[(part.x - window.x) as usize..][..from.len()]
                        .copy_from_slice(from);
                }
            }
        }
        Ok(raster)
    }

    /// While another thread decodes a wide block, decodes what will be wanted next: the blocks below it, or if it is
    /// the whole picture, another scene.
    fn decode_ahead(&self, busy: Rect) -> Result<(), Fault> {
        let (layout, _) = self.painter()?;
        if self.is_one_dear_block()?
            && let Some(next) = self.pages.upcoming.take()
            && let Err(fault) = next.fetch_if_one_dear_block()
        {
            next.fault.get_or_init(|| fault);
        }
        let below = (busy.bottom() as u32..layout.height)
            .step_by(layout.block.1 as usize)
            .take(2 * rayon::current_num_threads());
        let below = below.map(|y| layout.block_at(busy.x as u32, y)).filter(|block| is_dear(*block, layout));
        below.take_while(|_| self.pages.is_decoding(self.id, busy)).try_for_each(|block| self.fetch(block))
    }

    fn is_one_dear_block(&self) -> Result<bool, Fault> {
        let (layout, _) = self.painter()?;
        Ok(layout.block_at(0, 0) == self.rect && is_dear(self.rect, layout))
    }

    fn fetch_if_one_dear_block(&self) -> Result<(), Fault> {
        if self.is_one_dear_block()? { self.fetch(self.rect) } else { Ok(()) }
    }

    /// Decodes a block, unless it is there already or another thread is at it.
    fn fetch(&self, block: Rect) -> Result<(), Fault> {
        if let Some(first) = pages_of(block, block).next()
            && let Found::Claimed(_claim) = self.pages.find(self.id, block, first, false)?
        {
            guarded(|| self.decode(block, first))?;
        }
        Ok(())
    }

    /// Puts all of a block's pages in the cache, and returns one of them.
    fn decode(&self, block: Rect, wanted: Rect) -> Result<Page, Fault> {
        if let Some(fault) = self.fault.get() {
            return Err(fault.clone());
        }
        let ((layout, painter), mut found) = (self.painter()?, None);

        self.decoder()?.read(block, &mut |slab| {
            for rect in pages_of(block, slab.rect) {
                let page = Arc::new(painter.paint(&slab, rect));
                if rect == wanted {
                    found = Some(Arc::clone(&page));
                }
                self.pages.insert(self.id, rect, page, is_dear(block, layout))?;
            }
            Ok(())
        })?;
        found.ok_or(Fault::Truncated)
    }

    fn painter(&self) -> Result<&(Layout, Painter), Fault> {
        if let Some(ready) = self.painter.get() {
            return Ok(ready);
        }
        let layout = self.decoder()?.layout().clone();
        let painter = Painter::new(&layout, self.look.as_ref())?;
        Ok(self.painter.get_or_init(|| (layout, painter)))
    }

    fn decoder(&self) -> Result<Arc<dyn Decoder>, Fault> {
        let _one_at_a_time = self.opening.lock();
        if let Some(decoder) = self.pages.open(self.id) {
            return Ok(decoder);
        }
        let opened = guarded(|| format::open(&Arc::new(SourceFile::open(&self.path)?)))?;
        let decoder = if self.is_inner_mask { opened.mask } else { Some(opened.decoder) };
        let is_as_before = |layout: &Layout| {
            let shape = |layout: &Layout| (layout.block, layout.bands, layout.sample);
            layout.rect() == self.rect && self.painter.get().is_none_or(|(before, _)| shape(before) == shape(layout))
        };
        let decoder = decoder.filter(|decoder| is_as_before(decoder.layout()));
        let decoder: Arc<dyn Decoder> =
            decoder.ok_or_else(|| Fault::corrupt("it or its mask is not the size that it should be"))?.into();
        self.adopt(Arc::clone(&decoder));
        Ok(decoder)
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.pages.forget(self.id);
    }
}

/// Whether a block costs too much to decode again if its pages are evicted.
fn is_dear(block: Rect, layout: &Layout) -> bool {
    block.area() > 1 << 20 || block.width > 2048 || layout.nanoseconds_per_byte > 20.0
}

/// The pages that meet a part of the picture, each after its block.
fn pages_in(layout: &Layout, part: Rect) -> impl Iterator<Item = (Rect, Rect)> {
    let (width, height) = layout.block;
    let block = move |(column, row): (i64, i64)| layout.block_at(column as u32 * width, row as u32 * height);
    part.cells(width, height).map(block).flat_map(move |block| pages_of(block, part).map(move |page| (block, page)))
}

/// The pages of a block that meet `part`.
fn pages_of(block: Rect, part: Rect) -> impl Iterator<Item = Rect> {
    let within = block.intersection(part).map(|part| Rect { x: part.x - block.x, y: part.y - block.y, ..part });
    within.into_iter().flat_map(|within| within.cells(PAGE_WIDTH, SLAB_ROWS)).filter_map(move |(column, row)| {
        let (x, y) = (block.x + column * i64::from(PAGE_WIDTH), block.y + row * i64::from(SLAB_ROWS));
        Rect::new(x, y, PAGE_WIDTH, SLAB_ROWS).intersection(block)
    })
}
