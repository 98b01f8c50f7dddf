//! Real clients read from the server. The tests themselves are in `tests/clients`.

use crate::harness::{Ran, tool};

#[test]
fn gdal_owslib_and_pystac_client_read_what_was_loaded() {
    let mut python = tool("python");
    python.args(["-m", "unittest"]).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients"));
    let ran = Ran::of(python.env("TERRA", env!("CARGO_BIN_EXE_terra"))).exits(0);
    assert!(!ran.stderr.contains("Ran 0 tests"));
}
