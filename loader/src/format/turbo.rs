//! Source JPEGs through libjpeg-turbo's own interface, which can decode a band of rows and 12-bit samples.

use std::ffi::CStr;
use std::io::{self, Read};
use std::ops::Range;

use turbojpeg::raw;

use crate::Fault;

/// A large JPEG is decoded in bands of this size. Each band reads again, but does not rebuild, the rows above it.
const BAND_BYTES: usize = 96 << 20;
/// Warnings about how a file was written, which leave its pixels right.
const HARMLESS: [&str; 4] = ["JFIF revision", "Adobe color transform", "Invalid SOS parameters", "before marker 0xd9"];

/// A JPEG whose header has been read.
pub struct Jpeg<B> {
    bytes: B,
    handle: Handle,
    pub width: usize,
    pub height: usize,
    pub bands: usize,
    pub bits: u32,
}

struct Handle(raw::tjhandle);

impl Handle {
    fn get(&self, parameter: raw::TJPARAM) -> i32 {
        // SAFETY: the handle is alive.
        unsafe { raw::tj3Get(self.0, parameter as i32) }
    }

    fn check(&self, status: i32) -> Result<(), Fault> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the handle is alive, and its message is a C string that lasts until the next call.
        let (message, code) =
            unsafe { (CStr::from_ptr(raw::tj3GetErrorStr(self.0)).to_string_lossy(), raw::tj3GetErrorCode(self.0)) };
        if code == raw::TJERR_TJERR_WARNING as i32 && HARMLESS.iter().any(|warning| message.contains(warning)) {
            Ok(())
        } else if message.contains("Premature end of JPEG") {
            Err(Fault::Truncated)
        } else {
            Err(Fault::corrupt(message))
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner.
        unsafe { raw::tj3Destroy(self.0) };
    }
}

impl<B: AsRef<[u8]>> Jpeg<B> {
    pub fn open(bytes: B) -> Result<Self, Fault> {
        // SAFETY: the pointer and length are those of `bytes`. A null handle makes each call fail.
        let handle = unsafe {
            let handle = Handle(raw::tj3Init(raw::TJINIT_TJINIT_DECOMPRESS as i32));
            // A progressive file is held whole while it is decoded.
            raw::tj3Set(handle.0, raw::TJPARAM_TJPARAM_MAXMEMORY as i32, 4096);
            raw::tj3Set(handle.0, raw::TJPARAM_TJPARAM_SCANLIMIT as i32, 200);
            handle.check(raw::tj3DecompressHeader(handle.0, bytes.as_ref().as_ptr(), bytes.as_ref().len() as _))?;
            handle
        };
        let bands = match handle.get(raw::TJPARAM_TJPARAM_COLORSPACE) as u32 {
            raw::TJCS_TJCS_GRAY => 1,
            raw::TJCS_TJCS_CMYK | raw::TJCS_TJCS_YCCK => 4,
            _ => 3,
        };
        let [width, height, bits] =
            [raw::TJPARAM_TJPARAM_JPEGWIDTH, raw::TJPARAM_TJPARAM_JPEGHEIGHT, raw::TJPARAM_TJPARAM_PRECISION]
                .map(|parameter| handle.get(parameter).max(0) as usize);
        if width == 0 || height == 0 || ![8, 12].contains(&bits) {
            return Err(Fault::corrupt("its JPEG data has no 8- or 12-bit picture"));
        }
        Ok(Self { bytes, handle, width, height, bands, bits: bits as u32 })
    }

    pub fn row_bytes(&self) -> usize {
        self.width * self.bands * self.bits.div_ceil(8) as usize
    }

    /// Decodes some rows into `out`, which must hold exactly those.
    pub fn decode(&self, rows: Range<usize>, out: &mut [u8]) -> Result<(), Fault> {
        assert!(!rows.is_empty() && rows.end <= self.height && out.len() == rows.len() * self.row_bytes());
        let format = match self.bands {
            1 => raw::TJPF_TJPF_GRAY,
            3 => raw::TJPF_TJPF_RGB,
            _ => raw::TJPF_TJPF_CMYK,
        };
        let (bytes, handle) = (self.bytes.as_ref(), self.handle.0);
        // SAFETY: the output holds the rows that the region asks for, in the format given.
        unsafe {
            if rows.len() < self.height {
                let region = raw::tjregion { x: 0, y: rows.start as i32, w: self.width as i32, h: rows.len() as i32 };
                self.handle.check(raw::tj3SetCroppingRegion(handle, region))?;
            }
            if self.bits == 8 {
                let status = raw::tj3Decompress8(handle, bytes.as_ptr(), bytes.len() as _, out.as_mut_ptr(), 0, format);
                return self.handle.check(status);
            }
            let mut samples = vec![0i16; out.len() / 2];
            let status =
                raw::tj3Decompress12(handle, bytes.as_ptr(), bytes.len() as _, samples.as_mut_ptr(), 0, format);
            out.copy_from_slice(bytemuck::cast_slice(&samples));
            self.handle.check(status)
        }
    }

    /// The samples as a stream, in bounded memory.
    pub fn into_stream(self) -> impl Read {
        Bands { jpeg: self, next_row: 0, band: io::Cursor::default() }
    }
}

struct Bands<B> {
    jpeg: Jpeg<B>,
    next_row: usize,
    band: io::Cursor<Vec<u8>>,
}

impl<B: AsRef<[u8]>> Read for Bands<B> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.band.position() == self.band.get_ref().len() as u64 && self.next_row < self.jpeg.height {
            let most = (BAND_BYTES / self.jpeg.row_bytes()).next_multiple_of(16);
            let rows = self.next_row..self.jpeg.height.min(self.next_row + most);
            self.next_row = rows.end;
            self.band.set_position(0);
            self.band.get_mut().resize(rows.len() * self.jpeg.row_bytes(), 0);
            self.jpeg.decode(rows, self.band.get_mut()).map_err(io::Error::other)?;
        }
        self.band.read(out)
    }
}
