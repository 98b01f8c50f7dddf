//! A site's logo: a small picture in a format that every browser shows. It is stored as it was given.

use bytes::Bytes;
use quick_xml::NsReader;
use quick_xml::events::Event;
use quick_xml::name::{Namespace, ResolveResult};
use serde::{Deserialize, Serialize};

use crate::Digest;

/// Every visitor fetches it.
pub const MAX_LOGO_BYTES: u64 = 1_000_000;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_LAST_CHUNK: &[u8] = b"IEND";
const JPEG_START_OF_IMAGE: &[u8] = b"\xff\xd8\xff";
const JPEG_END_OF_IMAGE: &[u8] = b"\xff\xd9";
/// `RIFF` and a length, which counts all that follows it.
const RIFF_HEADER_BYTES: usize = 8;
const SVG_NAMESPACE: &[u8] = b"http://www.w3.org/2000/svg";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LogoError {
    #[error("a logo may be up to 1 MB; save it smaller, such as 400 pixels high")]
    TooLarge,
    #[error("it is not a PNG, JPEG, WebP or SVG file")]
    OtherFormat,
    #[error("the file is cut short or damaged")]
    Damaged,
    #[error("its <svg> lacks xmlns=\"http://www.w3.org/2000/svg\", without which browsers do not show it")]
    NoSvgNamespace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogoFormat {
    Png,
    Jpeg,
    WebP,
    Svg,
}

impl LogoFormat {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::WebP => "image/webp",
            Self::Svg => "image/svg+xml",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
            Self::WebP => "webp",
            Self::Svg => "svg",
        }
    }
}

/// What is known of a logo without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogoFile {
    pub format: LogoFormat,
    pub bytes: u64,
    pub hash: Digest,
}

#[derive(Clone, Debug)]
pub struct Logo {
    pub(super) file: LogoFile,
    pub(super) content: Bytes,
}

impl Logo {
    /// The format is told by the content alone.
    pub fn new(content: Vec<u8>) -> Result<Self, LogoError> {
        let bytes = content.len() as u64;
        if bytes > MAX_LOGO_BYTES {
            return Err(LogoError::TooLarge);
        }
        let file = LogoFile { format: format_of(&content)?, bytes, hash: Digest::of(&content) };
        Ok(Self { file, content: content.into() })
    }
}

fn format_of(content: &[u8]) -> Result<LogoFormat, LogoError> {
    let holds = |mark: &[u8]| content.windows(mark.len()).any(|window| window == mark);
    let if_whole = |format, is_whole| if is_whole { Ok(format) } else { Err(LogoError::Damaged) };
    if content.starts_with(PNG_SIGNATURE) {
        return if_whole(LogoFormat::Png, holds(PNG_LAST_CHUNK));
    }
    if content.starts_with(JPEG_START_OF_IMAGE) {
        return if_whole(LogoFormat::Jpeg, holds(JPEG_END_OF_IMAGE));
    }
    if let [b'R', b'I', b'F', b'F', a, b, c, d, b'W', b'E', b'B', b'P', ..] = *content {
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        return if_whole(LogoFormat::WebP, content.len() >= RIFF_HEADER_BYTES + length);
    }
    check_svg(content).map(|()| LogoFormat::Svg)
}

/// Whether it is an SVG document that ends. What it holds is not judged: the server sends it so that nothing in it runs.
fn check_svg(content: &[u8]) -> Result<(), LogoError> {
    let mut reader = NsReader::from_reader(content);
    loop {
        let (namespace, event) = reader.read_resolved_event().map_err(|_| LogoError::OtherFormat)?;
        let root = match &event {
            Event::Start(root) | Event::Empty(root) => root,
            Event::Eof => return Err(LogoError::OtherFormat),
            _ => continue,
        };
        if root.local_name().as_ref() != b"svg" {
            return Err(LogoError::OtherFormat);
        }
        match namespace {
            // Illustrator names the namespace through an entity.
            ResolveResult::Bound(Namespace(name)) if name == SVG_NAMESPACE || name.starts_with(b"&") => {}
            _ => return Err(LogoError::NoSvgNamespace),
        }
        if matches!(event, Event::Start(_)) {
            reader.read_to_end(root.name()).map_err(|_| LogoError::Damaged)?;
        }
        return Ok(());
    }
}
