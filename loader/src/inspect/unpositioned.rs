//! Tells a picture that was never meant as a scene from a scene that has lost its position.

use terra_reader::{Format, Layout, Metadata};

use crate::find::{Found, SceneFile};
use crate::report::SkipReason;

const MAX_SMALL_PIXELS: u32 = 1024;
const PREVIEW_WORDS: [&str; 7] = ["thumb", "preview", "browse", "quicklook", "overview", "legend", "logo"];
/// How the cameras of drones and surveys begin a file's name. A digit follows.
const CAMERA_PREFIXES: [&str; 9] = ["dji_", "img_", "dsc", "dsc_", "dscf", "dscn", "max_", "irx_", "gopr"];

/// For a picture with no position. `None` if it is more likely a scene that has lost its world file, so that its owner
/// should hear of it.
pub fn reason_to_skip(file: &SceneFile, format: Format, layout: &Layout, metadata: &Metadata) -> Option<SkipReason> {
    if file.found == Found::ByName {
        return None;
    }
    let stem = file.source.path().file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if PREVIEW_WORDS.iter().any(|word| stem.contains(word)) {
        return Some(SkipReason::Preview);
    }
    if file.sidecars.prj.is_some() {
        return None;
    }
    let has_shutter_time = metadata.tags.contains_key("EXIF_DateTimeOriginal");
    if has_shutter_time && (format == Format::Jpeg || is_named_by_camera(&stem)) {
        return Some(SkipReason::CameraPhoto);
    }
    if format == Format::Jpeg && is_named_by_camera(&stem) {
        return Some(SkipReason::CameraPhoto);
    }
    if !format.is_for_viewing() {
        return None;
    }
    if file.has_twin {
        return Some(SkipReason::Preview);
    }
    (layout.width.max(layout.height) <= MAX_SMALL_PIXELS).then_some(SkipReason::SmallWithNoPosition)
}

fn is_named_by_camera(stem: &str) -> bool {
    let mut endings = CAMERA_PREFIXES.iter().filter_map(|prefix| stem.strip_prefix(prefix));
    endings.any(|ending| ending.starts_with(|first: char| first.is_ascii_digit()))
}
