//! Who may do what in the console.

mod intake;
mod links;
mod reading;
mod signing_in;
mod starting;
mod walk;

use std::io::Cursor;

use serde_json::{Value, json};

use crate::harness::{Reply, Scene, Server, Terra, ground};
use crate::serving::eventually;

const SESSION: &str = "/api/admin/session";
const LINKS: &str = "/api/admin/links";
/// Of the project `acme`.
const PRIVATE_TILE: &str = "/tiles/acme-ortho/10/12N/2100/22549";
const SMALL: Scene = Scene { epsg: 32612, corner: [420_000.0, 4_510_000.0], pixel: 1.0, width: 100, height: 100 };

/// The headers that someone sends with every request.
#[derive(Clone, Default)]
struct Caller(Vec<(&'static str, String)>);

impl Caller {
    fn bearing(token: &str) -> Self {
        Self::default().with("Authorization", &format!("Bearer {token}"))
    }

    /// A browser's cookie, with no `Origin`.
    fn signed_in(server: &Server, token: &str) -> Self {
        let reply = Self::bearing(token).send(server, "POST", SESSION, &Value::Null);
        reply.json(200);
        Self::default().with("Cookie", reply.header("set-cookie").split(';').next().unwrap())
    }

    fn with(&self, name: &'static str, value: &str) -> Self {
        Self([&self.0[..], &[(name, value.to_owned())]].concat())
    }

    fn send_bytes(&self, server: &Server, method: &str, path: &str, body: &[u8]) -> Reply {
        let headers: Vec<_> = self.0.iter().map(|(name, value)| (*name, value.as_str())).collect();
        server.send(method, path, &headers, body)
    }

    fn send(&self, server: &Server, method: &str, path: &str, body: &Value) -> Reply {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.with("Content-Type", "application/json").send_bytes(server, method, path, body.as_bytes())
    }

    fn get(&self, server: &Server, path: &str) -> Reply {
        self.send_bytes(server, "GET", path, &[])
    }
}

/// `flags` are separated by spaces.
fn token(terra: &Terra, name: &str, flags: &str) -> String {
    let arguments: Vec<&str> = ["token", "create", name].into_iter().chain(flags.split(' ')).collect();
    terra.ok(&arguments).trim().to_owned()
}

/// Loads `PROJECT-flight.tif` into the private theme `PROJECT-ortho`.
fn load_project(terra: &Terra, project: &str) {
    let file = format!("{project}-flight.tif");
    SMALL.photo(&terra.path(&file), ground(project.bytes().map(u32::from).sum()));
    terra.ok(&["load", &file, "--project", project, "--private", "--vintage", "2021"]);
}

fn with_projects(projects: &[&str]) -> Terra {
    let terra = Terra::new();
    for project in projects {
        load_project(&terra, project);
    }
    terra
}

/// What `init` and `token create prometheus --operator` left with the binary of format 1, and that token.
fn released_operator() -> (Terra, String) {
    let terra = Terra::new();
    let archive = Cursor::new(include_bytes!("../upgrade/format-1-operator.zip"));
    zip::ZipArchive::new(archive).unwrap().extract(terra.path("")).unwrap();
    let token = std::fs::read_to_string(terra.path("token.txt")).unwrap().trim().to_owned();
    (terra, token)
}

/// One member of each object in a list.
fn each<'a>(list: &'a Value, member: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[member].as_str().unwrap_or_default()).collect()
}
