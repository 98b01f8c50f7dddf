//! What the end-to-end tests share: a scratch warehouse with the binary, a server, generated scenes, and GDAL.

mod scene;
mod server;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use terra_grid::{Layer, Scale, TileKey};
use terra_warehouse::{Location, Tile, Warehouse};

pub use scene::{Scene, ground};
pub use server::{Reply, Server};

/// A temporary folder, with the warehouse at `warehouse` inside it. Commands run in that folder.
pub struct Terra {
    folder: tempfile::TempDir,
}

/// A finished command.
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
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
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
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

    /// Runs a program from the GDAL environment in the folder, and gives its output. It must succeed.
    #[track_caller]
    pub fn gdal(&self, program: &str, arguments: &[&str]) -> String {
        Ran::from(tool(program).current_dir(&self.folder).args(arguments).output().unwrap()).exits(0).stdout
    }

    /// Every stored tile, read straight from the warehouse.
    pub fn tiles(&self) -> BTreeMap<(Layer, TileKey), Tile> {
        let snapshot = Warehouse::open(&Location::from(self.path("warehouse").as_path())).unwrap().snapshot();
        let mut tiles = BTreeMap::new();
        for (theme, vintage) in
            snapshot.themes().iter().flat_map(|theme| theme.vintages.iter().map(move |vintage| (theme, vintage)))
        {
            let layer = Layer { theme: theme.theme.name.clone(), vintage: vintage.vintage };
            for (zone, scale) in vintage.zones.iter().flat_map(|zone| Scale::all().map(|scale| (zone.zone, scale))) {
                for (square, _) in snapshot.squares(&layer, scale, zone).unwrap() {
                    let found = snapshot.segment_tiles(&layer, square).unwrap();
                    tiles.extend(found.into_iter().map(|(key, tile)| ((layer.clone(), key), tile)));
                }
            }
        }
        tiles
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either output holds `words`.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in {}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

/// A program from the environment that `scripts/test` makes: GDAL's tools, or `python` with its bindings.
pub fn tool(program: &str) -> Command {
    let root =
        std::env::var_os("TERRA_TOOLS").expect("TERRA_TOOLS must name the GDAL environment; scripts/test makes it");
    let root = Path::new(&root);
    let mut command = Command::new(root.join("bin").join(program));
    command
        .env("GDAL_DATA", root.join("share/gdal"))
        .env("PROJ_DATA", root.join("share/proj"))
        .env("PYTHONDONTWRITEBYTECODE", "1");
    command
}
