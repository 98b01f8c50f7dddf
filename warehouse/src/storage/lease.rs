//! Leases let any number of loaders work in a bucket at once, but keep gc and loaders apart.
//!
//! Each writer puts a lease and then lists the others, so of two that start together at least one sees the other. A
//! writer that dies stops renewing. If it was only out of touch, the head's count of collections stops its commit.

use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use crossbeam_channel::{RecvTimeoutError, Sender};
use object_store::PutMode;
use parking_lot::Mutex;

use super::s3::S3Client;
use super::{Access, if_found};
use crate::Digest;

const FOLDER: &str = "leases";
const SHARED_PREFIX: &str = "leases/shared-";
const EXCLUSIVE_PREFIX: &str = "leases/alone-";
const RENEW_EVERY: Duration = Duration::from_secs(10);
/// Others take a lease for void once it is this old by the store's clock.
const LIFE_SECONDS: i64 = 90;
/// The holder goes by its own clock, which it trusts for half as long.
const TRUSTED_LIFE: Duration = Duration::from_secs(LIFE_SECONDS.unsigned_abs() / 2);

pub struct Lease {
    /// By the wall clock, which goes on while a laptop sleeps. `None` once the lease may have lapsed.
    renewed: Arc<Mutex<Option<SystemTime>>>,
    renewer: Option<Renewer>,
}

/// The thread that renews a lease, and deletes it in the end.
struct Renewer {
    /// Dropping this stops the thread.
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

fn is_recent(renewed: Option<SystemTime>) -> bool {
    renewed.is_some_and(|time| time.elapsed().unwrap_or_default() < TRUSTED_LIFE)
}

/// This avoids [`S3Client::put`], which would go on trying for longer than a lease lasts.
fn put(client: &S3Client, name: &str) -> io::Result<()> {
    client.put_if(name, "lease\n".into(), PutMode::Overwrite)?;
    Ok(())
}

impl Lease {
    /// `None` while a lease that rules this one out is live.
    pub fn try_take(client: &Arc<S3Client>, access: Access) -> io::Result<Option<Self>> {
        let prefix = match access {
            Access::Shared => SHARED_PREFIX,
            Access::Exclusive => EXCLUSIVE_PREFIX,
        };
        let name = format!("{prefix}{}", Digest::random());
        let asked = SystemTime::now();
        put(client, &name)?;
        let lease = Self::hold(client.clone(), name.clone(), asked);

        let leases = client.list(FOLDER)?;
        // Our own lease was written just now, so it tells the time by the store's clock.
        let Some(own) = leases.iter().find(|listed| listed.name == name) else {
            return Err(io::Error::other("the store does not list what was just put"));
        };
        for other in leases.iter().filter(|listed| listed.name != name) {
            if own.written_seconds - other.written_seconds > LIFE_SECONDS {
                if_found(client.delete(&other.name))?;
            } else if access == Access::Exclusive || other.name.starts_with(EXCLUSIVE_PREFIX) {
                return Ok(None);
            }
        }
        Ok(Some(lease))
    }

    fn hold(client: Arc<S3Client>, name: String, since: SystemTime) -> Self {
        let renewed = Arc::new(Mutex::new(Some(since)));
        let renewed_for_thread = renewed.clone();
        let (stop, stopped) = crossbeam_channel::bounded(0);
        let thread = std::thread::spawn(move || {
            while stopped.recv_timeout(RENEW_EVERY) == Err(RecvTimeoutError::Timeout) {
                let asked = SystemTime::now();
                if put(&client, &name).is_ok() {
                    // A renewal that comes too late does not undo the lapse.
                    let mut renewed = renewed_for_thread.lock();
                    *renewed = if is_recent(*renewed) { Some(asked) } else { None };
                }
            }
            // A lease that cannot be deleted lapses by itself.
            let _ = client.delete(&name);
        });
        Self { renewed, renewer: Some(Renewer { stop, thread }) }
    }

    /// Whether the others have surely honoured this lease without a break.
    pub fn is_fresh(&self) -> bool {
        is_recent(*self.renewed.lock())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(renewer) = self.renewer.take() {
            drop(renewer.stop);
            let _ = renewer.thread.join();
        }
    }
}
