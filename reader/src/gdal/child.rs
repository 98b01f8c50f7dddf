//! Runs a program in a sandbox, with limits on its time, memory and files. It never outlives its caller.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};

use super::sandbox::Sandbox;
use crate::{Error, Result, Scratch};

/// Several times what drawing a large GeoPDF takes.
const MAX_MEMORY_BYTES: u64 = 8 << 30;
/// No more of what a program prints is read.
const MAX_PRINTED_BYTES: u64 = 16 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub struct Limits<'a> {
    pub time: Duration,
    /// For each file that it writes, besides room for what it prints.
    pub file_bytes: u64,
    pub is_cancelled: &'a AtomicBool,
}

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(mut command: Command, sandbox: &Sandbox, limits: &Limits, scratch: &Scratch) -> Result<Finished> {
    // Files, because a pipe that nobody reads would stop the program.
    let stdout = scratch.file()?;
    let stderr = scratch.file()?;
    command.stdin(Stdio::null());
    command.stdout(stdout.try_clone().map_err(Error::scratch)?);
    command.stderr(stderr.try_clone().map_err(Error::scratch)?);
    limit_resources(&mut command, limits.file_bytes + MAX_PRINTED_BYTES);

    let run_confined = || {
        sandbox.confine_this_thread()?;
        let child = command.spawn().map_err(|cause| Error::GdalBroken(cause.to_string()))?;
        wait(child, limits)
    };
    let joined = std::thread::scope(|scope| scope.spawn(run_confined).join());
    let status = joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    if status.signal() == Some(Signal::XFSZ.as_raw()) {
        return Err(Error::PastLimit("GDAL wrote far more than its pixels need".to_owned()));
    }
    Ok(Finished { status, stdout: printed(stdout)?, stderr: printed(stderr)? })
}

#[allow(unsafe_code)]
fn limit_resources(command: &mut Command, file_bytes: u64) {
    let set_limits = move || {
        for (resource, most) in [(Resource::Fsize, file_bytes), (Resource::Data, MAX_MEMORY_BYTES), (Resource::Core, 0)]
        {
            // A lower limit that is in force already stays.
            let most = rustix::process::getrlimit(resource).current.map_or(most, |current| current.min(most));
            setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) })?;
        }
        set_parent_process_death_signal(Some(Signal::KILL)).map_err(io::Error::from)
    };
    // SAFETY: between fork and exec, the closure only makes system calls. It takes no lock and allocates nothing.
    unsafe { command.pre_exec(set_limits) };
}

fn wait(mut child: Child, limits: &Limits) -> Result<ExitStatus> {
    let started = Instant::now();
    let cause = loop {
        match child.try_wait() {
            Ok(Some(status)) => return Ok(status),
            Err(cause) => break Error::GdalBroken(cause.to_string()),
            Ok(None) if limits.is_cancelled.load(Ordering::Relaxed) => break Error::Cancelled,
            Ok(None) if started.elapsed() > limits.time => {
                break Error::PastLimit(format!("GDAL may take {} seconds over one piece", limits.time.as_secs()));
            }
            Ok(None) => std::thread::sleep(POLL_INTERVAL),
        }
    };
    // These fail only if it has ended already.
    let _ = child.kill();
    let _ = child.wait();
    Err(cause)
}

fn printed(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind().map_err(Error::scratch)?;
    file.take(MAX_PRINTED_BYTES).read_to_end(&mut bytes).map_err(Error::scratch)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
