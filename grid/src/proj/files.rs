//! PROJ's way to files: it can read those in the folder of datum grids and those inside the binary, and do nothing else.
//!
//! A coordinate system may name a grid by any path, as in `+nadgrids=/some/file`, and comes from files that anybody may
//! have written. Only the last name of such a path counts.

use std::ffi::{CStr, OsStr, c_char, c_int, c_longlong, c_uint, c_ulonglong, c_void};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{ptr, slice};

use proj_sys as sys;
use sys::{PJ_CONTEXT as Context, PROJ_FILE_HANDLE as Handle};

use crate::DatumGrids;

/// C's `SEEK_SET` and `SEEK_CUR`.
const FROM_START: c_int = 0;
const FROM_HERE: c_int = 1;

trait Readable: Read + Seek {}

impl<T: Read + Seek> Readable for T {}

/// What each `Handle` points to, from `open` until `close`.
type OpenFile = Box<dyn Readable>;

unsafe extern "C" {
    /// One of PROJ's own files, such as `nad27`, or null. PROJ itself asks for them only if it has no file API.
    fn pj_get_embedded_resource(path: *const c_char, size: *mut c_uint) -> *const u8;
}

/// Its user data must point to the context's [`DatumGrids`].
pub const FILE_API: sys::PROJ_FILE_API = sys::PROJ_FILE_API {
    version: 1,
    open_cbk: Some(open),
    read_cbk: Some(read),
    write_cbk: Some(refuse_write),
    seek_cbk: Some(seek),
    tell_cbk: Some(tell),
    close_cbk: Some(close),
    exists_cbk: Some(exists),
    mkdir_cbk: Some(refuse_change),
    unlink_cbk: Some(refuse_change),
    rename_cbk: Some(refuse_rename),
};

unsafe fn grid_file(path: *const c_char, grids: *mut c_void) -> Option<PathBuf> {
    // SAFETY: PROJ passes a C string, and the user data that came with `FILE_API`.
    let (path, grids) = unsafe { (CStr::from_ptr(path), &*grids.cast::<DatumGrids>()) };
    let name = Path::new(OsStr::from_bytes(path.to_bytes())).file_name()?;
    Some(grids.folder()?.join(name))
}

unsafe fn embedded_file(path: *const c_char) -> Option<&'static [u8]> {
    let mut size = 0;
    // SAFETY: PROJ passes a C string, and gives back null or `size` bytes of the binary's own data.
    unsafe {
        let bytes = pj_get_embedded_resource(path, &mut size);
        (!bytes.is_null()).then(|| slice::from_raw_parts(bytes, size as usize))
    }
}

unsafe fn open_file<'a>(handle: *mut Handle) -> &'a mut OpenFile {
    // SAFETY: PROJ passes only what `open` gave, on one thread, and not after `close`.
    unsafe { &mut *handle.cast::<OpenFile>() }
}

unsafe extern "C" fn open(
    _: *mut Context,
    path: *const c_char,
    _: sys::PROJ_OPEN_ACCESS,
    grids: *mut c_void,
) -> *mut Handle {
    // SAFETY: both come from PROJ.
    let (grid, embedded) = unsafe { (grid_file(path, grids), embedded_file(path)) };
    let file: OpenFile = match (grid.and_then(|path| File::open(path).ok()), embedded) {
        (Some(grid), _) => Box::new(BufReader::new(grid)),
        (None, Some(bytes)) => Box::new(Cursor::new(bytes)),
        (None, None) => return ptr::null_mut(),
    };
    Box::into_raw(Box::new(file)).cast()
}

unsafe extern "C" fn exists(_: *mut Context, path: *const c_char, grids: *mut c_void) -> c_int {
    // SAFETY: both come from PROJ.
    unsafe { grid_file(path, grids) }.is_some_and(|path| path.exists()).into()
}

unsafe extern "C" fn read(_: *mut Context, handle: *mut Handle, to: *mut c_void, size: usize, _: *mut c_void) -> usize {
    // SAFETY: the handle comes from PROJ, whose buffer has room for `size` bytes. They are set before they are lent.
    let (file, mut buffer) = unsafe {
        to.cast::<u8>().write_bytes(0, size);
        (open_file(handle), slice::from_raw_parts_mut(to.cast::<u8>(), size))
    };
    io::copy(&mut file.take(size as u64), &mut buffer).unwrap_or(0) as usize
}

unsafe extern "C" fn seek(_: *mut Context, handle: *mut Handle, by: c_longlong, from: c_int, _: *mut c_void) -> c_int {
    let position = match from {
        FROM_START => SeekFrom::Start(by as u64),
        FROM_HERE => SeekFrom::Current(by),
        _ => SeekFrom::End(by),
    };
    // SAFETY: the handle comes from PROJ.
    unsafe { open_file(handle) }.seek(position).is_ok().into()
}

unsafe extern "C" fn tell(_: *mut Context, handle: *mut Handle, _: *mut c_void) -> c_ulonglong {
    // SAFETY: the handle comes from PROJ.
    unsafe { open_file(handle) }.stream_position().unwrap_or(0)
}

unsafe extern "C" fn close(_: *mut Context, handle: *mut Handle, _: *mut c_void) {
    // SAFETY: `open` made this box, and PROJ closes each handle once.
    drop(unsafe { Box::from_raw(handle.cast::<OpenFile>()) });
}

extern "C" fn refuse_write(_: *mut Context, _: *mut Handle, _: *const c_void, _: usize, _: *mut c_void) -> usize {
    0
}

extern "C" fn refuse_change(_: *mut Context, _: *const c_char, _: *mut c_void) -> c_int {
    0
}

extern "C" fn refuse_rename(_: *mut Context, _: *const c_char, _: *const c_char, _: *mut c_void) -> c_int {
    0
}
