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

use super::Turn;
use super::s3::Client;
use crate::layout::random_id;

const FOLDER: &str = "leases";
const RENEW_EVERY: Duration = Duration::from_secs(10);
/// Others go by the store's clock, and the holder by its own, which it trusts for half as long.
const LIFE_SECONDS: i64 = 90;

pub struct Lease {
    /// By the wall clock, which goes on while a laptop sleeps. `None` once the lease may have lapsed.
    renewed: Arc<Mutex<Option<SystemTime>>>,
    renewer: Option<(Sender<()>, JoinHandle<()>)>,
}

fn is_recent(time: &SystemTime) -> bool {
    time.elapsed().unwrap_or_default().as_secs() < LIFE_SECONDS.unsigned_abs() / 2
}

/// Not through [`Client::put`], which would go on trying for longer than a lease lasts.
fn put(client: &Client, name: &str) -> io::Result<()> {
    client.put_if(name, "lease\n".into(), PutMode::Overwrite).map(drop)
}

impl Lease {
    /// `None` while a lease that rules this one out is live.
    pub fn try_take(client: &Arc<Client>, turn: Turn) -> io::Result<Option<Self>> {
        let alone = format!("{FOLDER}/alone-");
        let kind = if turn == Turn::Alone { alone.clone() } else { format!("{FOLDER}/shared-") };
        let (name, asked) = (format!("{kind}{}", random_id()), SystemTime::now());
        put(client, &name)?;
        let lease = Self::hold(client.clone(), name.clone(), asked);

        let leases = client.list(FOLDER)?;
        let own = leases.iter().find(|(other, _)| *other == name);
        let now = own.ok_or_else(|| io::Error::other("the store does not list what was just put"))?.1;
        for (other, renewed) in leases.iter().filter(|(other, _)| *other != name) {
            if now - renewed > LIFE_SECONDS {
                super::if_found(client.delete(other))?;
            } else if turn == Turn::Alone || other.starts_with(&alone) {
                return Ok(None);
            }
        }
        Ok(Some(lease))
    }

    fn hold(client: Arc<Client>, name: String, since: SystemTime) -> Self {
        let (renewed, (stop, stopped)) = (Arc::new(Mutex::new(Some(since))), crossbeam_channel::bounded(0));
        let shared = renewed.clone();
        let renewer = std::thread::spawn(move || {
            while stopped.recv_timeout(RENEW_EVERY) == Err(RecvTimeoutError::Timeout) {
                let asked = SystemTime::now();
                if put(&client, &name).is_ok() {
                    let mut renewed = shared.lock();
                    *renewed = renewed.filter(is_recent).and(Some(asked));
                }
            }
            // One that cannot be deleted lapses.
            let _ = client.delete(&name);
        });
        Self { renewed, renewer: Some((stop, renewer)) }
    }

    /// Whether the others have surely honoured this lease without a break.
    pub fn is_fresh(&self) -> bool {
        self.renewed.lock().as_ref().is_some_and(is_recent)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((stop, renewer)) = self.renewer.take() {
            drop(stop);
            let _ = renewer.join();
        }
    }
}
