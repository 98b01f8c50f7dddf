//! Windows of a JPEG 2000 codestream, through OpenJPEG.
//!
//! The `jpeg2k` crate's reader loses its place when it skips a tile, and it does not pass on why decoding failed.

use std::ffi::{CStr, c_char, c_void};
use std::io::Read;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use memmap2::{Mmap, UncheckedAdvice};
use openjpeg_sys as sys;

use crate::Fault;

/// What OpenJPEG's callbacks work on.
struct Input {
    file: Mmap,
    codestream: Range<usize>,
    position: usize,
    complaint: String,
}

/// One band of a window. It may be at a lower resolution than the picture.
pub struct Band<'a> {
    pub width: usize,
    pub height: usize,
    pub values: &'a [i32],
}

/// Good for one window, or for any number if the picture is a single tile.
pub struct Codestream {
    codec: *mut sys::opj_codec_t,
    stream: *mut sys::opj_stream_t,
    image: *mut sys::opj_image_t,
    input: *mut Input,
}

// SAFETY: it owns all that its pointers lead to, and OpenJPEG ties none of that to a thread.
unsafe impl Send for Codestream {}

impl Drop for Codestream {
    fn drop(&mut self) {
        // SAFETY: each is owned by this value alone, and OpenJPEG accepts null handles.
        unsafe {
            sys::opj_image_destroy(self.image);
            sys::opj_stream_destroy(self.stream);
            sys::opj_destroy_codec(self.codec);
            drop(Box::from_raw(self.input));
        }
    }
}

impl Codestream {
    pub fn open(file: Mmap, codestream: Range<usize>) -> Result<Self, Fault> {
        let length = file.get(codestream.clone()).ok_or(Fault::Truncated)?.len();
        let input = Box::into_raw(Box::new(Input { file, codestream, position: 0, complaint: String::new() }));
        // SAFETY: `input` outlives the handles, and only the callbacks below use it during a call. OpenJPEG accepts
        // null handles.
        unsafe {
            let (codec, stream) =
                (sys::opj_create_decompress(sys::CODEC_FORMAT::OPJ_CODEC_J2K), sys::opj_stream_create(1 << 16, 1));
            let mut opened = Self { codec, stream, image: ptr::null_mut(), input };
            sys::opj_stream_set_user_data(stream, input.cast(), None);
            sys::opj_stream_set_user_data_length(stream, length as u64);
            sys::opj_stream_set_read_function(stream, Some(read));
            sys::opj_stream_set_skip_function(stream, Some(skip));
            sys::opj_stream_set_seek_function(stream, Some(seek));
            sys::opj_set_error_handler(codec, Some(complain), input.cast());
            let mut parameters = MaybeUninit::zeroed();
            sys::opj_set_default_decoder_parameters(parameters.as_mut_ptr());
            let is_open = sys::opj_setup_decoder(codec, parameters.as_mut_ptr()) != 0
                && sys::opj_decoder_set_strict_mode(codec, 1) != 0
                && sys::opj_read_header(stream, codec, &mut opened.image) != 0;
            if is_open { Ok(opened) } else { Err(opened.fault()) }
        }
    }

    fn fault(&self) -> Fault {
        // SAFETY: no callback is running.
        Fault::corrupt(unsafe { &*self.input }.complaint.trim())
    }

    /// Decodes `[left, top, right, bottom]` of the reference grid.
    pub fn decode(&mut self, area: [i32; 4]) -> Result<Vec<Band<'_>>, Fault> {
        // SAFETY: the handles are live. Each band's data holds its width times its height, and lasts until the next call.
        unsafe {
            if sys::opj_set_decode_area(self.codec, self.image, area[0], area[1], area[2], area[3]) == 0
                || sys::opj_decode(self.codec, self.stream, self.image) == 0
            {
                return Err(self.fault());
            }
            // OpenJPEG has its own copy of what it read. SAFETY: the mapping is read-only, so nothing is lost.
            _ = (*self.input).file.unchecked_advise(UncheckedAdvice::DontNeed);
            let components = std::slice::from_raw_parts((*self.image).comps, (*self.image).numcomps as usize);
            let band = |component: &sys::opj_image_comp_t| {
                let (width, height) = (component.w as usize, component.h as usize);
                Band { width, height, values: std::slice::from_raw_parts(component.data, width * height) }
            };
            Ok(components.iter().filter(|component| !component.data.is_null()).map(band).collect())
        }
    }
}

unsafe extern "C" fn read(buffer: *mut c_void, length: usize, input: *mut c_void) -> usize {
    // SAFETY: `input` is the one that `open` set, and OpenJPEG's buffer has this length.
    let (input, buffer) =
        unsafe { (&mut *input.cast::<Input>(), std::slice::from_raw_parts_mut(buffer.cast(), length)) };
    let count =
        input.file[input.codestream.clone()].get(input.position..).unwrap_or_default().read(buffer).unwrap_or(0);
    input.position += count;
    if count > 0 { count } else { usize::MAX }
}

unsafe extern "C" fn skip(length: i64, input: *mut c_void) -> i64 {
    // SAFETY: `input` is the one that `open` set.
    let input = unsafe { &mut *input.cast::<Input>() };
    input.position = input.position.saturating_add_signed(length as isize);
    length
}

unsafe extern "C" fn seek(position: i64, input: *mut c_void) -> i32 {
    // SAFETY: `input` is the one that `open` set.
    unsafe { (*input.cast::<Input>()).position = position as usize };
    1
}

/// Keeps the first complaint, which is the cause of the others.
unsafe extern "C" fn complain(message: *const c_char, input: *mut c_void) {
    // SAFETY: `input` is the one that `open` set, and the message is a C string.
    let (complaint, message) = unsafe { (&mut (*input.cast::<Input>()).complaint, CStr::from_ptr(message)) };
    if complaint.is_empty() {
        *complaint = message.to_string_lossy().into_owned();
    }
}
