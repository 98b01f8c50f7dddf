//! Revoking a token without waiting for a load.
//!
//! In a folder, a commit must wait for any other writer, perhaps for hours. So a revocation may first be a file, named by
//! the token's id, which every server of that folder obeys. The file goes once the commit is made. In a bucket, writers
//! do not wait for each other.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use terra_warehouse::{Committed, REVOCATIONS_FOLDER, Warehouse};

use super::{Token, TokenError, Tokens};

/// A revocation that is not yet committed.
pub struct Revocation {
    /// It acts as whoever revoked the token.
    warehouse: Warehouse,
    token_id: String,
}

impl Revocation {
    pub fn of(token: &Token, warehouse: &Warehouse) -> Self {
        Self { warehouse: warehouse.clone(), token_id: token.id().to_owned() }
    }

    /// Puts it in force ahead of its commit. False in a bucket, where that cannot be done.
    pub fn announce(&self) -> Result<bool, TokenError> {
        let Some(folder) = folder_of(&self.warehouse) else { return Ok(false) };
        record(&folder, &self.token_id, self.warehouse.actor().unwrap_or_default()).map_err(TokenError::Unrecorded)?;
        Ok(true)
    }

    /// Those that any process has announced.
    pub fn waiting(warehouse: &Warehouse) -> Vec<Self> {
        let Some(folder) = folder_of(warehouse) else { return Vec::new() };
        let read = |token_id: String| {
            let actor = fs::read_to_string(folder.join(&token_id)).unwrap_or_default();
            Self { warehouse: warehouse.acting_as(&actor), token_id }
        };
        revoked_ids(&folder).into_iter().map(read).collect()
    }

    pub fn is_of(&self, token: &Token) -> bool {
        self.token_id == token.id()
    }

    /// Calls `on_wait` if another writer has to be waited for.
    pub fn commit(&self, on_wait: impl FnOnce()) -> Result<Committed, TokenError> {
        let committed = Tokens::remove(self.warehouse.begin(on_wait)?, &self.token_id)?;
        if let Some(folder) = folder_of(&self.warehouse) {
            // A file that stays only repeats the commit.
            let _ = fs::remove_file(folder.join(&self.token_id));
        }
        Ok(committed)
    }

    pub(crate) fn commit_in_background(self) {
        std::thread::spawn(move || {
            if let Err(cause) = self.commit(|| ()) {
                tracing::warn!(%cause, "a revocation is in force, but cannot be logged until the server starts again");
            }
        });
    }
}

/// `None` in a bucket.
pub(crate) fn folder_of(warehouse: &Warehouse) -> Option<PathBuf> {
    Some(warehouse.own_folder()?.join(REVOCATIONS_FOLDER))
}

/// The folder is absent until a first token is revoked.
pub(crate) fn revoked_ids(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

fn record(folder: &Path, token_id: &str, actor: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join(token_id), actor)?;
    // Guards against a power cut during the wait, which would bring the token back.
    for changed in folder.ancestors().take(2) {
        File::open(changed)?.sync_all()?;
    }
    Ok(())
}
