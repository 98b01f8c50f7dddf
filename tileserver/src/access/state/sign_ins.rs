//! The browsers that are signed in. Each has a secret of its own in a cookie, and the server keeps only its hash.
//!
//! A sign-in has no rights itself. It names a token, which is looked up for every request.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

use crate::tokens::secret;

const FOLDER: &str = "sign-ins";
/// One more ends the oldest.
const MAX_FOR_A_TOKEN: usize = 50;

#[derive(Clone, Serialize, Deserialize)]
pub struct SignIn {
    pub token_id: String,
    /// It stands for the server's address. A copy of the warehouse that is served elsewhere honours no sign-in.
    pub cookie_name: String,
    pub began: Timestamp,
    pub ends: Timestamp,
}

/// Each is a file, named by the hash, so that it outlasts a restart.
pub struct SignIns {
    folder: PathBuf,
    by_hash: RwLock<HashMap<String, SignIn>>,
}

impl SignIns {
    pub fn open(console_folder: &Path) -> io::Result<Self> {
        let folder = console_folder.join(FOLDER);
        fs::create_dir_all(&folder)?;
        let mut by_hash = HashMap::new();
        for entry in fs::read_dir(&folder)?.flatten() {
            // A file that a crash has cut short only makes someone sign in again.
            if let Ok(json) = fs::read(entry.path())
                && let Ok(sign_in) = serde_json::from_slice(&json)
            {
                by_hash.insert(entry.file_name().to_string_lossy().into_owned(), sign_in);
            }
        }
        Ok(Self { folder, by_hash: RwLock::new(by_hash) })
    }

    /// The id of the token that this cookie was given for, unless the sign-in has ended.
    pub fn token_id(&self, cookie_name: &str, secret: &str) -> Option<String> {
        let by_hash = self.by_hash.read();
        let sign_in = by_hash.get(&secret::hash(secret))?;
        let is_valid = sign_in.cookie_name == cookie_name && sign_in.ends > Timestamp::now();
        is_valid.then(|| sign_in.token_id.clone())
    }

    /// Those that have not ended, oldest first.
    pub fn of_token(&self, token_id: &str) -> Vec<SignIn> {
        let now = Timestamp::now();
        let is_wanted = |sign_in: &&SignIn| sign_in.token_id == token_id && sign_in.ends > now;
        let mut sign_ins: Vec<SignIn> = self.by_hash.read().values().filter(is_wanted).cloned().collect();
        sign_ins.sort_by_key(|sign_in| sign_in.began);
        sign_ins
    }

    /// Gives the secret for its cookie. Blocks.
    pub fn begin(&self, sign_in: SignIn) -> io::Result<String> {
        let earlier = self.of_token(&sign_in.token_id);
        let newest_to_end = earlier.iter().nth_back(MAX_FOR_A_TOKEN - 1).map(|oldest| oldest.began);
        let is_surplus = |other: &SignIn| other.token_id == sign_in.token_id && Some(other.began) <= newest_to_end;
        self.end_where(|_, other| other.ends <= sign_in.began || is_surplus(other))?;

        let secret = secret::generate().map_err(io::Error::other)?;
        let hash = secret::hash(&secret);
        fs::write(self.folder.join(&hash), serde_json::to_vec(&sign_in)?)?;
        self.by_hash.write().insert(hash, sign_in);
        Ok(secret)
    }

    /// Blocks.
    pub fn end(&self, secret: &str) -> io::Result<()> {
        let hash = secret::hash(secret);
        self.end_where(|other, _| other == hash)
    }

    /// Blocks.
    pub fn end_all_of(&self, token_id: &str) -> io::Result<()> {
        self.end_where(|_, sign_in| sign_in.token_id == token_id)
    }

    fn end_where(&self, is_ended: impl Fn(&str, &SignIn) -> bool) -> io::Result<()> {
        let ended: Vec<_> = self.by_hash.write().extract_if(|hash, sign_in| is_ended(hash, sign_in)).collect();
        for (hash, _) in &ended {
            match fs::remove_file(self.folder.join(hash)) {
                // Another server of the same folder has cleared it away.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed?,
            }
        }
        // Guards against a power cut that would bring them back.
        if ended.is_empty() { Ok(()) } else { File::open(&self.folder)?.sync_all() }
    }
}
