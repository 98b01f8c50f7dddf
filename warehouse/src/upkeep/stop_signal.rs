//! How background threads rest, and learn that it is time to stop.

use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

/// Dropping this stops every thread that holds its [`StopSignal`].
pub struct StopOnDrop {
    _sender: Sender<()>,
}

#[derive(Clone)]
pub struct StopSignal(Receiver<()>);

impl StopSignal {
    pub fn new() -> (Self, StopOnDrop) {
        let (sender, receiver) = crossbeam_channel::bounded(0);
        (Self(receiver), StopOnDrop { _sender: sender })
    }

    /// Rests for `time` or until the signal comes, and returns whether it came.
    pub fn comes_within(&self, time: Duration) -> bool {
        self.0.recv_timeout(time) != Err(RecvTimeoutError::Timeout)
    }
}
