//! The conda environment that `scripts/test` installs: GDAL, Python with its bindings, and SeaweedFS.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{Ran, Terra};

/// `$TERRA_TOOLS`, or else the folder that `scripts/setup/tools.sh` installs into.
pub fn tools_folder() -> PathBuf {
    if let Some(folder) = env::var_os("TERRA_TOOLS") {
        return folder.into();
    }
    let cache = match env::var_os("XDG_CACHE_HOME") {
        Some(cache) if !cache.is_empty() => PathBuf::from(cache),
        _ => env::home_dir().expect("set HOME or TERRA_TOOLS").join(".cache"),
    };
    cache.join("terra/gdal")
}

/// A program from that environment. The test fails if it is not there.
pub fn tool(program: &str) -> Command {
    let folder = tools_folder();
    let path = folder.join("bin").join(program);
    assert!(
        path.is_file(),
        "this test needs {}; run it once through scripts/test, which installs the tools, or set TERRA_TOOLS to them",
        path.display()
    );
    let mut command = Command::new(path);
    command.env("GDAL_DATA", folder.join("share/gdal"));
    command.env("PROJ_DATA", folder.join("share/proj"));
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

impl Terra {
    /// Runs one of GDAL's programs in the folder, and gives its output. It must succeed.
    #[track_caller]
    pub fn gdal(&self, program: &str, arguments: &[&str]) -> String {
        Ran::of(tool(program).current_dir(&self.folder).args(arguments)).exits(0).stdout
    }

    /// Calls a Python function in the folder, and gives what it returns.
    ///
    /// `load.formats.lossy_codecs` is the function `lossy_codecs` in `tests/terra/load/formats.py`.
    #[track_caller]
    pub fn python(&self, function: &str, arguments: &[&str]) -> Value {
        let mut python = tool("python");
        python.current_dir(&self.folder);
        python.env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/terra"));
        python.args(["-m", "harness.call", function]).args(arguments);
        serde_json::from_str(&Ran::of(&mut python).exits(0).stdout).unwrap()
    }
}
