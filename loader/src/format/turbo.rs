//! Source JPEGs through libjpeg-turbo's own interface, which can decode 12-bit samples and tell a warning from an error.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read};
use std::sync::mpsc;
use std::time::Duration;

use memmap2::{MmapRaw, UncheckedAdvice};
use rustix::fs::FallocateFlags;
use turbojpeg::raw;

use crate::Fault;
use crate::input::scratch_file;

const LARGEST_HELD_BYTES: usize = 48 << 20;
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

    /// Decodes the first `rows` rows into `out`, which must hold exactly those.
    pub fn decode(&self, rows: usize, out: &mut [u8]) -> Result<(), Fault> {
        assert!((1..=self.height).contains(&rows) && out.len() == rows * self.row_bytes());
        let format = match self.bands {
            1 => raw::TJPF_TJPF_GRAY,
            3 => raw::TJPF_TJPF_RGB,
            _ => raw::TJPF_TJPF_CMYK,
        };
        let (bytes, handle) = (self.bytes.as_ref(), self.handle.0);
        // SAFETY: the output holds the rows that the region asks for, in the format given.
        unsafe {
            if rows < self.height {
                let region = raw::tjregion { x: 0, y: 0, w: self.width as i32, h: rows as i32 };
                self.handle.check(raw::tj3SetCroppingRegion(handle, region))?;
            }
            if self.bits == 8 {
                let status = raw::tj3Decompress8(handle, bytes.as_ptr(), bytes.len() as _, out.as_mut_ptr(), 0, format);
                return self.handle.check(status);
            }
            let samples: &mut [i16] = bytemuck::try_cast_slice_mut(out).map_err(Fault::corrupt)?;
            self.handle.check(raw::tj3Decompress12(
                handle,
                bytes.as_ptr(),
                bytes.len() as _,
                samples.as_mut_ptr(),
                0,
                format,
            ))
        }
    }

    /// The samples as a stream, in bounded memory.
    ///
    /// The decoder cannot pause, so a large picture goes to a mapped temporary file, whose pages a second thread keeps
    /// handing back to the kernel.
    pub fn into_stream(self) -> Result<Box<dyn Read>, Fault> {
        let length = self.height * self.row_bytes();
        // Each 8×8 block takes at least a bit, so a header that claims more is found out before room is made for it.
        if self.width * self.height / 512 > self.bytes.as_ref().len() {
            return Err(Fault::Truncated);
        }
        if length <= LARGEST_HELD_BYTES {
            let mut samples = vec![0; length];
            self.decode(self.height, &mut samples)?;
            return Ok(Box::new(io::Cursor::new(samples)));
        }
        let file = scratch_file()?;
        // Reserved now, because a full disk under a mapping is a signal and not an error.
        rustix::fs::fallocate(&file, FallocateFlags::empty(), 0, length as u64).map_err(Fault::scratch)?;
        let (map, (finished, waiting)) = (&MmapRaw::map_raw(&file).map_err(Fault::scratch)?, mpsc::channel::<()>());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while waiting.recv_timeout(Duration::from_millis(20)) == Err(mpsc::RecvTimeoutError::Timeout) {
                    // SAFETY: the mapping is shared, so its pages keep their contents in the file.
                    _ = unsafe { map.unchecked_advise(UncheckedAdvice::DontNeed) };
                }
            });
            let _finished = finished;
            // SAFETY: the file has no name, and nothing else reads or writes the mapping.
            self.decode(self.height, unsafe { std::slice::from_raw_parts_mut(map.as_mut_ptr(), length) })
        })?;
        Ok(Box::new(Consumed { file, read: 0, freed: 0 }))
    }
}

/// A temporary file that gives back its room as it is read.
struct Consumed {
    file: File,
    read: u64,
    freed: u64,
}

impl Read for Consumed {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        const STEP: u64 = 8 << 20;
        let count = self.file.read(out)?;
        self.read += count as u64;
        while self.freed + STEP <= self.read {
            // A file system that has no holes frees it all at the end.
            _ = rustix::fs::fallocate(
                &self.file,
                FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE,
                self.freed,
                STEP,
            );
            self.freed += STEP;
        }
        Ok(count)
    }
}
