//! Uploads and jobs, through the console's routes.

mod kinds;
mod loading;
mod queue;
mod tus;
mod uploaders;

use std::path::PathBuf;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Caller, SMALL, token};
use crate::harness::{Reply, Scene, Server, Terra, ground};
use crate::serving::eventually;

const FILE_BYTES: (&str, &str) = ("Content-Type", "application/offset+octet-stream");

/// One token's requests to one server. Paths are under `/api/admin/`.
pub struct Client<'a> {
    pub server: &'a Server,
    pub token: &'a str,
}

impl Client<'_> {
    pub fn call(&self, method: &str, path: &str, body: Value) -> Reply {
        Caller::bearing(self.token).send(self.server, method, &format!("/api/admin/{path}"), &body)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, Value::Null)
    }

    fn tus(&self, method: &str, path: &str, headers: &[(&'static str, &str)], body: &[u8]) -> Reply {
        let mut caller = Caller::bearing(self.token).with("Tus-Resumable", "1.0.0");
        for (name, value) in headers {
            caller = caller.with(name, value);
        }
        caller.send_bytes(self.server, method, &format!("/api/admin/{path}"), body)
    }

    pub fn announce(&self, length: usize, pairs: &[(&str, &str)]) -> Reply {
        self.tus(
            "POST",
            "uploads",
            &[("Upload-Length", &length.to_string()), ("Upload-Metadata", &metadata(pairs))],
            &[],
        )
    }

    fn append(&self, upload: &str, offset: usize, bytes: &[u8]) -> Reply {
        self.tus("PATCH", upload, &[FILE_BYTES, ("Upload-Offset", &offset.to_string())], bytes)
    }

    #[track_caller]
    fn offset(&self, upload: &str) -> usize {
        self.tus("HEAD", upload, &[], &[]).header("upload-offset").parse().unwrap()
    }

    /// Gives the new delivery's id.
    #[track_caller]
    pub fn deliver(&self, files: &[(&str, &[u8])]) -> String {
        let delivery = id_of(&self.call("POST", "deliveries", Value::Null).json(201));
        for (path, bytes) in files {
            self.add_file(&delivery, path, bytes);
        }
        delivery
    }

    #[track_caller]
    fn add_file(&self, delivery: &str, path: &str, bytes: &[u8]) {
        let metadata = metadata(&[("relativePath", path), ("delivery", delivery)]);
        let length = bytes.len().to_string();
        let reply = self.tus(
            "POST",
            "uploads",
            &[FILE_BYTES, ("Upload-Length", &length), ("Upload-Metadata", &metadata)],
            bytes,
        );
        assert_eq!((reply.status, reply.header("upload-offset")), (201, length.as_str()), "{}", reply.text());
    }

    /// Gives the job's id.
    #[track_caller]
    fn submit(&self, request: Value) -> String {
        id_of(&self.call("POST", "jobs", request).json(202))
    }

    #[track_caller]
    fn job_once(&self, id: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        let mut job = Value::Null;
        eventually(|| {
            job = self.get(&format!("jobs/{id}")).json(200);
            is_so(&job) || !job["ended"].is_null()
        });
        assert!(is_so(&job), "{job}");
        job
    }

    #[track_caller]
    fn ends(&self, id: &str, state: &str) -> Value {
        self.job_once(id, |job| job["state"] == state)
    }

    /// Submits a job, and gives its id once its process is waiting for the warehouse's lock.
    #[track_caller]
    fn held_up(&self, request: Value) -> String {
        id_of(&self.job_once(&self.submit(request), |job| job["progress"]["step"] == "waiting"))
    }

    #[track_caller]
    pub fn run(&self, request: Value) -> Value {
        self.ends(&self.submit(request), "done")
    }
}

pub fn metadata(pairs: &[(&str, &str)]) -> String {
    pairs.iter().map(|(key, value)| format!("{key} {}", BASE64_STANDARD.encode(value))).collect::<Vec<_>>().join(",")
}

pub fn id_of(reply: &Value) -> String {
    reply["id"].as_str().unwrap().to_owned()
}

/// An empty warehouse, and an operator's token for it.
fn with_operator() -> (Terra, String) {
    let terra = Terra::new();
    terra.ok(&["init"]);
    let token = token(&terra, "boss", "--operator");
    (terra, token)
}

/// A small GeoTIFF. Each place is beside the one before.
pub fn photo(terra: &Terra, place: u32, seed: u32) -> Vec<u8> {
    let corner = [SMALL.corner[0] + f64::from(place * SMALL.width), SMALL.corner[1]];
    Scene { corner, ..SMALL }.photo(&terra.path("made.tif"), ground(seed));
    std::fs::read(terra.path("made.tif")).unwrap()
}

pub fn load(delivery: &str) -> Value {
    json!({"kind": "load", "delivery": delivery, "project": "acme"})
}

/// All that the server holds of any delivery.
fn staged_files(terra: &Terra) -> Vec<PathBuf> {
    let mut files = terra.warehouse_files();
    files.retain(|file| file.starts_with(terra.path("warehouse/console/.deliveries")));
    files
}

/// The changes that a token has made, the latest first.
fn actions_by(terra: &Terra, name: &str) -> Vec<String> {
    let log = terra.json(&["log"]);
    let own = log.as_array().unwrap().iter().filter(|entry| entry["by"] == name);
    own.map(|entry| entry["action"].as_str().unwrap().to_owned()).collect()
}
