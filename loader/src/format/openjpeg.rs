//! One window of a JPEG 2000 codestream, through OpenJPEG.
//!
//! The `jpeg2k` crate's reader loses its place when it skips a tile, and it does not pass on why decoding failed.

use std::ffi::{CStr, c_char, c_void};
use std::io::{Cursor, Read};
use std::mem::MaybeUninit;
use std::ptr;

use openjpeg_sys as sys;

use crate::Fault;

type Input<'a> = Cursor<&'a [u8]>;

/// One band of a window. It may be at a lower resolution than the picture.
pub struct Band<'a> {
    pub width: usize,
    pub height: usize,
    pub values: &'a [i32],
}

struct Handles {
    codec: *mut sys::opj_codec_t,
    stream: *mut sys::opj_stream_t,
    image: *mut sys::opj_image_t,
}

impl Drop for Handles {
    fn drop(&mut self) {
        // SAFETY: each is null or owned by this value alone.
        unsafe {
            sys::opj_image_destroy(self.image);
            sys::opj_stream_destroy(self.stream);
            sys::opj_destroy_codec(self.codec);
        }
    }
}

/// Decodes `[left, top, right, bottom]` of the reference grid, and lends its bands to `take`.
pub fn decode<T>(codestream: &[u8], area: [i32; 4], take: impl FnOnce(&[Band]) -> T) -> Result<T, Fault> {
    let (mut input, mut complaint): (Input, _) = (Cursor::new(codestream), String::new());
    // SAFETY: `input` and `complaint` outlive the handles, and only the callbacks below use them meanwhile. OpenJPEG
    // accepts null handles. Each band's data holds its width times its height, and lives as long as the image.
    unsafe {
        let (codec, stream) =
            (sys::opj_create_decompress(sys::CODEC_FORMAT::OPJ_CODEC_J2K), sys::opj_stream_create(1 << 16, 1));
        let mut handles = Handles { codec, stream, image: ptr::null_mut() };
        sys::opj_stream_set_user_data(stream, (&raw mut input).cast(), None);
        sys::opj_stream_set_user_data_length(stream, codestream.len() as u64);
        sys::opj_stream_set_read_function(stream, Some(read));
        sys::opj_stream_set_skip_function(stream, Some(skip));
        sys::opj_stream_set_seek_function(stream, Some(seek));
        sys::opj_set_error_handler(codec, Some(complain), (&raw mut complaint).cast());
        let mut parameters = MaybeUninit::zeroed();
        sys::opj_set_default_decoder_parameters(parameters.as_mut_ptr());
        let is_decoded = sys::opj_setup_decoder(codec, parameters.as_mut_ptr()) != 0
            && sys::opj_decoder_set_strict_mode(codec, 1) != 0
            && sys::opj_read_header(stream, codec, &mut handles.image) != 0
            && sys::opj_set_decode_area(codec, handles.image, area[0], area[1], area[2], area[3]) != 0
            && sys::opj_decode(codec, stream, handles.image) != 0;
        if !is_decoded {
            drop(handles);
            return Err(Fault::corrupt(complaint.trim()));
        }
        let components = std::slice::from_raw_parts((*handles.image).comps, (*handles.image).numcomps as usize);
        let band = |component: &sys::opj_image_comp_t| {
            let (width, height) = (component.w as usize, component.h as usize);
            Band { width, height, values: std::slice::from_raw_parts(component.data, width * height) }
        };
        Ok(take(&components.iter().filter(|component| !component.data.is_null()).map(band).collect::<Vec<_>>()))
    }
}

unsafe extern "C" fn read(buffer: *mut c_void, length: usize, input: *mut c_void) -> usize {
    // SAFETY: `input` is the one that `decode` set, and OpenJPEG's buffer has this length.
    let count = unsafe { (*input.cast::<Input>()).read(std::slice::from_raw_parts_mut(buffer.cast(), length)) };
    count.ok().filter(|count| *count > 0).unwrap_or(usize::MAX)
}

unsafe extern "C" fn skip(length: i64, input: *mut c_void) -> i64 {
    // SAFETY: `input` is the one that `decode` set.
    let input = unsafe { &mut *input.cast::<Input>() };
    input.set_position(input.position().saturating_add_signed(length));
    length
}

unsafe extern "C" fn seek(position: i64, input: *mut c_void) -> i32 {
    // SAFETY: `input` is the one that `decode` set.
    unsafe { (*input.cast::<Input>()).set_position(position as u64) };
    1
}

/// Keeps the first complaint, which is the cause of the others.
unsafe extern "C" fn complain(message: *const c_char, complaint: *mut c_void) {
    // SAFETY: `complaint` is the one that `decode` set, and the message is a C string.
    let (complaint, message) = unsafe { (&mut *complaint.cast::<String>(), CStr::from_ptr(message)) };
    if complaint.is_empty() {
        *complaint = message.to_string_lossy().into_owned();
    }
}
