//! The small text files that lie beside a picture: world files, `.prj` and `.aux.xml`.

mod aux_xml;
mod prj;
mod prj_arcinfo;
mod world_file;

pub use aux_xml::{AuxXml, aux_xml};
pub use prj::prj;
pub use world_file::world_file;

use crate::{Error, Result, Scratch, Source};

/// An `.aux.xml` with histograms or control points runs to a few hundred kilobytes.
const MAX_SIDECAR_BYTES: u64 = 16 << 20;

/// UTF-8, unless a byte-order mark says otherwise.
pub fn read_text(source: &Source, scratch: &Scratch) -> Result<String> {
    let reader = source.open(scratch)?;
    if reader.size() > MAX_SIDECAR_BYTES {
        return Err(Error::PastLimit(format!("a sidecar may hold {} MiB", MAX_SIDECAR_BYTES >> 20)));
    }
    let bytes = reader.read_at(0, reader.size())?;
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}
