//! Reads windows of one scene through the shared cache, from any number of threads.

mod scanning;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use lru::LruCache;
use parking_lot::Mutex;
use terra_raster::{Pixel, Raster, Rect, Rgba};
use terra_reader::{Decoder, Layout, Scratch, Source};

use self::scanning::ScanPart;
use super::band_mapper::{BandMapper, Conversion};
use super::cache::{Eviction, IfBusy, Lookup, PageCache, PictureId};
use super::page::{Page, PagePixel, PageRect, pages_in, pages_of_block};
use super::read_ahead::ReadAhead;
use super::void_rim;
use crate::report::Rejection;
use crate::scene::{BandMapping, MaskLocation, Recipe, Rescale};

/// The memory for decoded pixels is a base, and some more for each thread.
const BASE_BUDGET_BYTES: usize = 96 << 20;
const BUDGET_BYTES_PER_THREAD: usize = 16 << 20;
const MAX_OPEN_FILES: NonZeroUsize = NonZeroUsize::new(48).unwrap();
/// A block past any of these is expensive: decoding it again costs more than reading its pages back from disk.
const MAX_CHEAP_BLOCK_PIXELS: usize = 1 << 20;
const MAX_CHEAP_BLOCK_WIDTH: u32 = 2048;
const MAX_CHEAP_NANOSECONDS_PER_BYTE: f64 = 20.0;
/// Decoding that is quicker than this is quicker than the temporary file too.
const MAX_FREE_NANOSECONDS_PER_BYTE: f64 = 1.0;
/// While a block is being decoded, waiting threads decode this many of the blocks below it, for each thread.
const BLOCKS_AHEAD_PER_THREAD: usize = 2;

/// What the readers of one change share.
pub struct ReaderPool {
    cache: PageCache,
    open_files: Mutex<LruCache<PictureId, Arc<dyn Decoder>>>,
    read_ahead: ReadAhead<SceneReader>,
    scratch: Scratch,
    threads: usize,
    picture_count: AtomicU64,
}

impl ReaderPool {
    pub fn new(scratch: Scratch, threads: usize) -> Arc<Self> {
        Arc::new(Self {
            cache: PageCache::new(BASE_BUDGET_BYTES + BUDGET_BYTES_PER_THREAD * threads, scratch.clone()),
            open_files: Mutex::new(LruCache::new(MAX_OPEN_FILES)),
            read_ahead: ReadAhead::new(),
            scratch,
            threads,
            picture_count: AtomicU64::new(0),
        })
    }

    /// How large the temporary file of decoded pixels has grown.
    pub fn spilled_bytes(&self) -> u64 {
        self.cache.spilled_bytes()
    }

    /// Says which scenes will be read from now on, in order, so that idle threads can decode them ahead.
    pub fn expect(&self, readers: &[Arc<SceneReader>]) {
        for reader in readers {
            reader.was_read.store(false, Ordering::Relaxed);
        }
        self.read_ahead.set(readers);
    }
}

/// Which of a file's pictures to read.
#[derive(Clone, Copy)]
enum PictureInFile {
    Main,
    Mask,
}

/// The file is opened when it is first read, and may be closed and opened again. Dropping the reader frees its pages.
pub struct SceneReader {
    pool: Arc<ReaderPool>,
    id: PictureId,
    source: Source,
    picture_in_file: PictureInFile,
    rect: Rect,
    mapping: BandMapping,
    conversion: Conversion,
    mask: Option<Box<SceneReader>>,
    scan: Option<ScanPart>,
    /// Held while the file is being opened, which for a file in a zip means unpacking it.
    opening: Mutex<()>,
    mapper: OnceLock<BandMapper>,
    /// After one failure, every read fails at once.
    failure: OnceLock<Rejection>,
    was_read: AtomicBool,
    is_keeping_pages: AtomicBool,
}

impl SceneReader {
    pub fn for_recipe(pool: &Arc<ReaderPool>, source: &Source, recipe: &Recipe) -> Self {
        let conversion = Conversion::Rescaled(recipe.rescale);
        Self::new(pool, source, recipe.georeference.rect(), &recipe.band_mapping, conversion)
    }

    pub fn new(
        pool: &Arc<ReaderPool>,
        source: &Source,
        rect: Rect,
        mapping: &BandMapping,
        conversion: Conversion,
    ) -> Self {
        let mut reader = Self::unmasked(pool, source.clone(), rect, mapping.clone(), conversion);
        reader.mask = mapping
            .mask
            .as_ref()
            .map(|location| Box::new(Self::of_mask(pool, source, rect, location, &mapping.mask_bands)));
        reader
    }

    /// A mask is read as a picture that is empty where it hides the scene.
    fn of_mask(pool: &Arc<ReaderPool>, scene: &Source, rect: Rect, location: &MaskLocation, bands: &[usize]) -> Self {
        let (mapping, conversion) = if bands.is_empty() {
            let zero_is_nodata = BandMapping { bands: vec![0], nodata: Some(0.0), ..BandMapping::default() };
            (zero_is_nodata, Conversion::Rescaled(Rescale::Plain))
        } else {
            (BandMapping { bands: bands.to_vec(), ..BandMapping::default() }, Conversion::MaskByBand)
        };
        let mut reader = Self::unmasked(pool, scene.clone(), rect, mapping, conversion);
        match location.sidecar(scene) {
            Some(sidecar) => reader.source = sidecar,
            None => reader.picture_in_file = PictureInFile::Mask,
        }
        reader
    }

    fn unmasked(
        pool: &Arc<ReaderPool>,
        source: Source,
        rect: Rect,
        mapping: BandMapping,
        conversion: Conversion,
    ) -> Self {
        Self {
            pool: Arc::clone(pool),
            id: PictureId(pool.picture_count.fetch_add(1, Ordering::Relaxed)),
            source,
            picture_in_file: PictureInFile::Main,
            rect,
            mapping,
            conversion,
            mask: None,
            scan: None,
            opening: Mutex::default(),
            mapper: OnceLock::new(),
            failure: OnceLock::new(),
            was_read: AtomicBool::new(false),
            is_keeping_pages: AtomicBool::new(false),
        }
    }

    /// Uses a decoder that is open already. Its scan then knows whether the picture is opaque, and need never open it.
    pub fn adopt(&self, decoder: Arc<dyn Decoder>) -> Result<(), Rejection> {
        self.keep_open(decoder);
        self.mapper().map(drop)
    }

    fn keep_open(&self, decoder: Arc<dyn Decoder>) {
        self.pool.open_files.lock().put(self.id, decoder);
    }

    /// The whole picture.
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// It opens the file.
    pub fn layout(&self) -> Result<&Layout, Rejection> {
        Ok(self.mapper()?.layout())
    }

    /// Any window, empty where the scene has no data. Asking a photo for heights, or the reverse, is an error.
    pub fn read<P: PagePixel>(&self, window: Rect) -> Result<Raster<P>, Rejection> {
        self.fail_if_failed()?;
        self.was_read.store(true, Ordering::Relaxed);
        if self.is_remote() {
            self.expect(&[window]);
        }
        let mut raster =
            self.assemble_without_rim::<P>(window).map_err(|cause| self.failure.get_or_init(|| cause).clone())?;
        if let Some(mask) = &self.mask {
            let mask = mask.read::<Rgba>(window)?;
            for (pixel, mask) in raster.pixels_mut().iter_mut().zip(mask.pixels()) {
                *pixel = if mask.is_empty() { P::zeroed() } else { *pixel };
            }
        }
        Ok(raster)
    }

    pub fn is_remote(&self) -> bool {
        self.source.is_remote()
    }

    /// Says that some windows will be read soon. A remote file starts to fetch them.
    pub fn expect(&self, windows: &[Rect]) {
        // Whoever reads a window meets any error again. A file in a zip is fetched as it is unpacked.
        if matches!(self.source, Source::Remote(_))
            && self.failure.get().is_none()
            && let Ok(decoder) = self.decoder()
        {
            decoder.expect(windows);
        }
        if let Some(mask) = &self.mask {
            mask.expect(windows);
        }
    }

    /// What `work` decodes is not decoded again, however many scenes are read before this one is cut.
    pub fn keeping_pages<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_keeping_pages.store(true, Ordering::Relaxed);
        let result = work();
        self.is_keeping_pages.store(false, Ordering::Relaxed);
        result
    }

    /// Lets go of the pages that meet `near` and pass `is_spent`.
    pub fn release(&self, near: Rect, is_spent: &dyn Fn(Rect) -> bool) {
        if let Some(mapper) = self.mapper.get()
            && let Some(near) = near.intersection(self.rect)
        {
            let mut pages = self.pool.cache.held(self.id, pages_in(mapper.layout(), near).map(|rects| rects.page));
            pages.retain(|page| is_spent(*page));
            self.pool.cache.release(self.id, &pages);
        }
        if let Some(mask) = &self.mask {
            mask.release(near, is_spent);
        }
    }

    fn fail_if_failed(&self) -> Result<(), Rejection> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn assemble_without_rim<P: PagePixel>(&self, window: Rect) -> Result<Raster<P>, Rejection> {
        match self.conversion {
            Conversion::Rescaled(Rescale::Heights { fill, .. }) if fill.rim_pixels > 0 => {
                let around = self.assemble(void_rim::surroundings(window, fill.rim_pixels))?;
                Ok(void_rim::remove(&around, window, self.rect, fill.rim_pixels))
            }
            _ => self.assemble(window),
        }
    }

    /// Rather than wait for a block that another thread is decoding, it first copies the window's other pages, and
    /// then decodes what will be wanted next.
    fn assemble<P: PagePixel>(&self, window: Rect) -> Result<Raster<P>, Rejection> {
        let mut raster = Raster::empty(window.width, window.height);
        let Some(within_picture) = window.intersection(self.rect) else { return Ok(raster) };

        let mut busy = Vec::new();
        for wanted in pages_in(self.mapper()?.layout(), within_picture) {
            match self.page(wanted, IfBusy::Return)? {
                Some(page) => copy_page(&page, wanted.page, &mut raster, window)?,
                None => busy.push(wanted),
            }
        }
        if let Some(last) = busy.last() {
            self.decode_next_scene()?;
            self.decode_blocks_below(last.block)?;
        }
        for wanted in busy {
            if let Some(page) = self.page(wanted, IfBusy::Wait)? {
                copy_page(&page, wanted.page, &mut raster, window)?;
            }
        }
        Ok(raster)
    }

    /// `None` only if its block is busy, and the caller will not wait.
    fn page(&self, wanted: PageRect, if_busy: IfBusy) -> Result<Option<Arc<Page>>, Rejection> {
        match self.pool.cache.look_up(self.id, wanted, if_busy)? {
            Lookup::Found(page) => Ok(Some(page)),
            Lookup::Busy => Ok(None),
            Lookup::Claimed(_claim) => Ok(Some(self.decode(wanted)?)),
        }
    }

    /// If only one thread at a time can decode this scene, starts on the next one that is like it.
    fn decode_next_scene(&self) -> Result<(), Rejection> {
        if !self.is_one_expensive_block()? {
            return Ok(());
        }
        let is_unread = |reader: &Self| !reader.was_read.load(Ordering::Relaxed);
        let Some(next) = self.pool.read_ahead.take(self.pool.threads, is_unread) else { return Ok(()) };
        let decode_next = || if next.is_one_expensive_block()? { next.prefetch(next.rect) } else { Ok(()) };
        if let Err(cause) = decode_next() {
            // It is the other scene's failure, and whoever reads that one will report it.
            next.failure.get_or_init(|| cause);
        }
        Ok(())
    }

    /// Decodes the expensive blocks below one that is busy, for as long as it stays busy.
    fn decode_blocks_below(&self, busy: Rect) -> Result<(), Rejection> {
        let layout = self.mapper()?.layout();
        let (_, block_height) = layout.block;
        let tops = (busy.bottom() as u32..layout.height).step_by(block_height as usize);
        for top in tops.take(BLOCKS_AHEAD_PER_THREAD * self.pool.threads) {
            let block = layout.block_at(busy.x as u32, top);
            if !is_expensive(block, layout) {
                continue;
            }
            if !self.pool.cache.is_being_decoded(self.id, busy) {
                break;
            }
            self.prefetch(block)?;
        }
        Ok(())
    }

    fn is_one_expensive_block(&self) -> Result<bool, Rejection> {
        let layout = self.mapper()?.layout();
        Ok(layout.block_at(0, 0) == self.rect && is_expensive(self.rect, layout))
    }

    /// Decodes a block, unless it is there already or another thread is at it.
    fn prefetch(&self, block: Rect) -> Result<(), Rejection> {
        if let Some(page) = pages_of_block(block, block).next() {
            self.page(PageRect { block, page }, IfBusy::Return)?;
        }
        Ok(())
    }

    /// Puts all of a block's pages in the cache, and gives the one that is wanted.
    fn decode(&self, wanted: PageRect) -> Result<Arc<Page>, Rejection> {
        self.fail_if_failed()?;
        let mapper = self.mapper()?;
        let is_kept = self.is_keeping_pages.load(Ordering::Relaxed)
            && mapper.layout().nanoseconds_per_byte > MAX_FREE_NANOSECONDS_PER_BYTE;
        let eviction =
            if is_kept || is_expensive(wanted.block, mapper.layout()) { Eviction::Spill } else { Eviction::Discard };
        let mut found = None;
        self.decode_block(wanted.block, |rect, page| {
            let page = Arc::new(page);
            if rect == wanted.page {
                found = Some(Arc::clone(&page));
            }
            self.pool.cache.insert(self.id, rect, page, eviction)
        })?;
        Ok(found.ok_or(terra_reader::Error::Truncated)?)
    }

    fn mapper(&self) -> Result<&BandMapper, Rejection> {
        if let Some(mapper) = self.mapper.get() {
            return Ok(mapper);
        }
        let mapper = BandMapper::new(self.decoder()?.layout(), &self.mapping, self.conversion)?;
        if let Some(scan) = self.scan() {
            scan.begin(mapper.layout(), mapper.may_be_transparent());
        }
        Ok(self.mapper.get_or_init(|| mapper))
    }

    fn decoder(&self) -> Result<Arc<dyn Decoder>, Rejection> {
        let _opening = self.opening.lock();
        if let Some(decoder) = self.pool.open_files.lock().get(&self.id) {
            return Ok(Arc::clone(decoder));
        }
        let image = terra_reader::open_scene(&self.source, &self.source.open(&self.pool.scratch)?, &self.pool.scratch)?;
        let decoder = match self.picture_in_file {
            PictureInFile::Main => Some(image.decoder),
            PictureInFile::Mask => image.mask,
        };
        let Some(decoder) = decoder.filter(|decoder| self.has_expected_layout(decoder.layout())) else {
            return Err(terra_reader::Error::corrupt("it or its mask is not the size that it should be").into());
        };
        let decoder = Arc::from(decoder);
        self.keep_open(Arc::clone(&decoder));
        Ok(decoder)
    }

    /// A file that is opened again may have been overwritten meanwhile.
    fn has_expected_layout(&self, layout: &Layout) -> bool {
        let is_as_before = |before: &Layout| {
            before.block == layout.block && before.bands == layout.bands && before.sample == layout.sample
        };
        layout.rect() == self.rect && self.mapper.get().is_none_or(|mapper| is_as_before(mapper.layout()))
    }
}

impl Drop for SceneReader {
    fn drop(&mut self) {
        self.pool.open_files.lock().pop(&self.id);
        self.pool.cache.release_all(self.id);
    }
}

fn is_expensive(block: Rect, layout: &Layout) -> bool {
    block.area() > MAX_CHEAP_BLOCK_PIXELS
        || block.width > MAX_CHEAP_BLOCK_WIDTH
        || layout.nanoseconds_per_byte > MAX_CHEAP_NANOSECONDS_PER_BYTE
}

/// Copies what a page at `rect` has of `window` into `raster`, which shows that window.
fn copy_page<P: PagePixel>(page: &Page, rect: Rect, raster: &mut Raster<P>, window: Rect) -> Result<(), Rejection> {
    let pixels = P::in_page(page).ok_or_else(|| terra_reader::Error::corrupt("its recipe does not suit its theme"))?;
    let Some(part) = rect.intersection(window) else { return Ok(()) };
    let width = part.width as usize;
    let from_column = (part.x - rect.x) as usize;
    let to_column = (part.x - window.x) as usize;
    for y in part.y..part.bottom() {
        let from_row = &pixels[(y - rect.y) as usize * rect.width as usize..];
        let to_row = raster.row_mut((y - window.y) as u32);
        to_row[to_column..][..width].copy_from_slice(&from_row[from_column..][..width]);
    }
    Ok(())
}
