//! The server does its changes in child processes, so that no file can crash it or take its memory. A child ends when its
//! standard input closes, and so cannot outlive the server.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use terra_loader::Monitor;

use super::actor;

/// A change that is cancelled tidies up within moments, unless it is waiting for a lock or a frozen disk.
pub const TIME_TO_STOP: Duration = Duration::from_secs(3);
/// The server's own program, even after an upgrade has replaced its file.
const OWN_PROGRAM: &str = "/proc/self/exe";

/// For the server. The log names `actor` for the child's changes.
pub fn command(actor: &str) -> Command {
    let mut command = Command::new(OWN_PROGRAM);
    command.arg0("terra").env(actor::VARIABLE, actor).stdin(Stdio::piped());
    // Ctrl-C then reaches only the server, which lets the child tidy up.
    command.process_group(0);
    command
}

/// For the child.
pub fn stop_when_input_closes(monitor: Arc<Monitor<'static>>) {
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        monitor.cancel();
        std::thread::sleep(TIME_TO_STOP);
        // A change has then happened wholly or not at all, as after a power cut.
        std::process::exit(1);
    });
}
