//! Pixels with their mask: the warp, the compositor, the reducer and the codecs.
