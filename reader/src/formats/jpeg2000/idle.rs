//! Keeps the codestreams of single-tile pictures open from one window to the next.
//!
//! OpenJPEG reads a whole tile before it decodes any window of it, so opening such a picture again is expensive, and
//! keeping it open holds the whole file in memory. So one list serves all files, and an idle codestream is closed
//! whenever a new one has to be opened. No more are ever open than there have been threads decoding at once.

use std::sync::Arc;

use parking_lot::Mutex;

use super::openjpeg::Codestream;
use crate::RangeReader;

/// The longest idle is first.
static IDLE: Mutex<Vec<Codestream>> = Mutex::new(Vec::new());

/// An idle codestream of this file. If there is none, room is made for the one that the caller will open.
pub fn take(reader: &Arc<dyn RangeReader>) -> Option<Codestream> {
    let mut idle = IDLE.lock();
    if let Some(index) = idle.iter().position(|codestream| codestream.reads_from(reader)) {
        return Some(idle.remove(index));
    }
    if !idle.is_empty() {
        idle.remove(0);
    }
    None
}

pub fn keep(codestream: Codestream) {
    IDLE.lock().push(codestream);
}

pub fn close_all(reader: &Arc<dyn RangeReader>) {
    IDLE.lock().retain(|codestream| !codestream.reads_from(reader));
}
