//! What the end-to-end tests share: a scratch warehouse with the binary, a server, generated scenes, and GDAL.

mod command;
mod processes;
mod scene;
mod server;
mod stored;
mod tools;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub use command::Ran;
pub use processes::signal;
pub use scene::{Scene, ground};
pub use server::{Reply, Server};
pub use stored::{Stored, Window, difference, drawn};
pub use tools::{tool, tools_folder};

/// A temporary folder, with the warehouse at `warehouse` inside it. Commands run in that folder.
pub struct Terra {
    folder: tempfile::TempDir,
}

impl Terra {
    pub fn new() -> Self {
        Self { folder: tempfile::Builder::new().prefix("terra").tempdir().unwrap() }
    }

    /// A path in the folder, whose parent is made if need be.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_terra"));
        command.current_dir(&self.folder).env_remove("TERRA_WAREHOUSE").args(arguments);
        command.env("TERRA_GDAL", tools_folder().join("bin"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs a command that must exit with 0, and gives its output.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).exits(0).stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Every file in the warehouse, on all its mirrors.
    pub fn warehouse_files(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path("warehouse")).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
    }
}
