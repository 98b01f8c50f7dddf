//! Deliveries whose names are not UTF-8 or differ only in letter case, and text that GDAL has escaped.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::Value;

use crate::harness::{Ran, Terra};

const PICTURES: usize = 5;

fn actions(summary: &Value) -> Vec<&str> {
    summary["scenes"].as_array().unwrap().iter().map(|scene| scene["action"].as_str().unwrap()).collect()
}

#[test]
fn names_in_any_bytes_or_case_keep_their_own_sidecars_through_a_second_load_and_a_withdrawal() {
    for (delivery, one_picture) in [("folder", &b"folder/\xeb\xe8\xf1\xf2.jpg"[..]), ("all.zip", b"all.zip/tileA.jpg")]
    {
        let terra = Terra::new();
        terra.python("load.file_names.pictures_in_a_row", &[]);
        assert_eq!(actions(&terra.json(&["load", delivery])), ["added"; PICTURES]);
        let items = terra.serve(&[]).json("/stac/search");
        let places: BTreeSet<_> =
            items["features"].as_array().unwrap().iter().map(|at| at["bbox"].to_string()).collect();
        assert_eq!(places.len(), PICTURES, "{delivery}");

        assert_eq!(actions(&terra.json(&["load", delivery])), ["unchanged"; PICTURES]);
        terra.ok(&["log", "--json"]);
        let withdrawn = Ran::of(terra.command(&["withdraw", "--json"]).arg(OsStr::from_bytes(one_picture))).exits(0);
        assert_eq!(actions(&serde_json::from_str(&withdrawn.stdout).unwrap()), ["withdrawn"]);
        assert_eq!(actions(&terra.json(&["withdraw", delivery])), ["withdrawn"; PICTURES - 1]);
    }
}

#[test]
fn a_reject_whose_name_is_not_utf_8_is_reported_as_json() {
    let terra = Terra::new();
    std::fs::write(terra.path("in/x").with_file_name(OsStr::from_bytes(b"\xeb.tif")), "").unwrap();
    terra.run(&["load", "in", "--json"]).exits(3).says("the file is empty");
}

#[test]
fn tags_are_read_as_gdal_was_given_them() {
    const TEXT: &str = r#"Smith & Sons' "survey" <1:500> &amp;"#;
    let terra = Terra::new();
    terra.python("load.file_names.tagged", &[TEXT]);
    let source = terra_reader::Source::at(&terra.path("tagged.tif"));
    let bytes = source.open(&terra_reader::Scratch::in_folder(std::env::temp_dir())).unwrap();
    assert_eq!(terra_reader::open_image(bytes).unwrap().metadata.tags["TITLE"], TEXT);
}
