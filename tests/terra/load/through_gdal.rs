//! The formats beyond TIFF and the everyday ones: those that GDAL converts, text grids, HGT and inks.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::formats::assert_alike;
use crate::harness::{Ran, Scene, Terra, Window, drawn, ground, tools_folder};

fn make(terra: &Terra, function: &str, arguments: &[&str]) {
    terra.python(&format!("load.through_gdal.{function}"), arguments);
}

/// Runs with a folder of programs that holds no GDAL.
fn run_without_gdal(terra: &Terra, arguments: &[&str]) -> Ran {
    Ran::of(terra.command(arguments).env("TERRA_GDAL", terra.path("nowhere")))
}

#[track_caller]
fn assert_rejects(ran: &Ran, expected: &[(&str, &str)]) {
    for (name, cause) in expected {
        let is_said = |line: &str| line.contains(&format!("/{name}: ")) && line.contains(cause);
        assert!(ran.stderr.lines().any(is_said), "{name}: {}", ran.stderr);
    }
    assert_eq!(
        ran.stderr.lines().filter(|line| line.starts_with("rejected")).count(),
        expected.len(),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_photo_gives_the_same_pixels_in_any_format_and_loads_once() {
    let terra = Terra::new();
    assert_alike(&terra, "load.through_gdal.photos", &[], 0.0);
    let again = terra.json(&["load", "in", "--theme", "t"]);
    let years = fs::read_dir(terra.path("in")).unwrap().count();
    assert_eq!(again["scenes"].as_array().unwrap().len(), years);
    // An unchanged load converts nothing, so it needs no GDAL.
    run_without_gdal(&terra, &["load", "in", "--theme", "t"]).exits(0);
}

#[test]
fn palettes_masks_and_nodata_come_through_gdal() {
    assert_alike(&Terra::new(), "load.through_gdal.masked_palettes", &[], 0.0);
}

#[test]
fn inks_are_read_as_colours() {
    assert_alike(&Terra::new(), "load.through_gdal.inks", &[], 1.0);
}

#[test]
fn heights_are_the_same_in_any_format() {
    let terra = Terra::new();
    let files = terra.python("load.through_gdal.heights", &[]);
    terra.ok(&["load", "in", "--theme", "t"]);
    let stored = terra.stored();
    let heights_of =
        |file: &serde_json::Value| stored.year(file["year"].as_u64().unwrap() as u16).heights(Window::of("t"));
    let expected = heights_of(&files[0]);
    assert_eq!(drawn(&expected), 400 * 400);
    for file in files.as_array().unwrap() {
        assert!(heights_of(file) == expected, "{file}");
    }
}

#[test]
fn an_hgt_cell_lies_where_gdal_puts_it() {
    let terra = Terra::new();
    let from_tiff = Terra::new();
    make(&terra, "srtm_cell", &[]);
    run_without_gdal(&terra, &["load", "in"]).exits(0);
    from_tiff.ok(&["load", terra.path("cell.tif").to_str().unwrap(), "--nodata", "-32768"]);
    terra.stored().assert_same(&from_tiff.stored());
}

#[test]
fn a_picture_in_several_pieces_is_whole() {
    let terra = Terra::new();
    make(&terra, "large_picture", &[]);
    terra.ok(&["load", "in/large.vrt", "--theme", "pieces", "--dry-run"]);
    terra.ok(&["load", "in/large.vrt", "--theme", "pieces"]);
    terra.ok(&["load", "in/west.tif", "in/east.tif", "--theme", "plain"]);
    let stored = terra.stored();
    let picture =
        |theme| stored.picture(Window { corner: [423_800.0, 4_506_200.0], size: [600, 600], ..Window::of(theme) });
    assert_eq!(drawn(&picture("pieces")), 400 * 400);
    assert!(picture("pieces") == picture("plain"));
}

#[test]
fn a_load_leaves_no_temporary_files() {
    let terra = Terra::new();
    make(&terra, "raw_bands", &["in/2020/a.bil", "420000", "0"]);
    fs::create_dir(terra.path("scratch")).unwrap();
    Ran::of(terra.command(&["load", "in"]).env("TMPDIR", terra.path("scratch"))).exits(0);
    assert_eq!(fs::read_dir(terra.path("scratch")).unwrap().count(), 0);
}

#[test]
fn a_scene_is_read_again_beside_a_later_one_and_has_gone_without_its_header() {
    let terra = Terra::new();
    make(&terra, "raw_bands", &["in/2020/a.bil", "420000", "0"]);
    terra.ok(&["load", "in"]);
    for (name, west) in [("b", 420_300.0), ("c", 419_700.0)] {
        let path = terra.path(&format!("{name}/2020/{name}.tif"));
        Scene { corner: [west, 4_510_000.0], ..Scene::default() }.photo(&path, ground(1));
    }
    run_without_gdal(&terra, &["load", "b"]).exits(1).says("a.bil").says("apt-get install gdal-bin");
    assert!(!terra.ok(&["load", "b"]).contains("a.bil"));

    fs::remove_file(terra.path("in/2020/a.hdr")).unwrap();
    terra.run(&["load", "c"]).exits(0).says("a.bil").says("stored pixels");
}

#[test]
fn a_change_to_a_header_alone_is_seen() {
    let terra = Terra::new();
    make(&terra, "raw_bands", &["in/2020/a.bil", "420000", "0"]);
    terra.ok(&["load", "in"]);
    let header = terra.path("in/2020/a.hdr");
    fs::write(&header, fs::read_to_string(&header).unwrap() + "NODATA 128\n").unwrap();
    assert_eq!(terra.json(&["load", "in"])["scenes"][0]["action"], "replaced");

    fs::rename(terra.path("in"), terra.path("moved")).unwrap();
    assert_eq!(terra.json(&["load", "moved"])["scenes"][0]["action"], "relinked");
}

#[test]
fn a_corrected_table_moves_its_picture() {
    let terra = Terra::new();
    make(&terra, "scan_and_table", &["420000"]);
    run_without_gdal(&terra, &["load", "in"]).exits(3).says("scan.tab").says("apt-get install gdal-bin");
    terra.ok(&["load", "in/2020/scan.tab"]);
    make(&terra, "scan_and_table", &["420100"]);
    assert_eq!(terra.json(&["load", "in"])["scenes"][0]["action"], "replaced");
    assert_eq!(drawn(&terra.stored().picture(Window::of("photo"))), 300 * 400);
}

#[test]
fn a_mosaic_is_skipped_beside_its_tiles_and_loads_by_itself() {
    let terra = Terra::new();
    make(&terra, "tiles_and_mosaic", &[]);
    run_without_gdal(&terra, &["load", "in", "--theme", "tiles"]).exits(0).says("Loaded 2 scenes").says("a mosaic");
    terra.run(&["load", "in/2020/mosaic.vrt", "--theme", "whole"]).exits(0).says("Loaded 1 scene");
    let stored = terra.stored();
    let picture = |theme| stored.picture(Window { size: [800, 400], ..Window::of(theme) });
    assert!(drawn(&picture("whole")) == 800 * 400 && picture("whole") == picture("tiles"));
}

#[test]
fn a_kml_beside_its_picture_places_it_as_gdal_places_the_kmz() {
    assert_alike(&Terra::new(), "load.through_gdal.overlays", &[], 0.0);
}

#[test]
fn a_vrt_that_contradicts_its_picture_waits_for_a_person_to_choose() {
    let terra = Terra::new();
    make(&terra, "vrts_that_correct", &[]);
    let ran = terra.run(&["load", "in", "--verbose"]).exits(3);
    assert_rejects(&ran, &[("moved.vrt", "another place"), ("other-zone.vrt", "coordinate system")]);
    assert!(terra.tiles().is_empty());
    terra.ok(&["load", "in/2020/moved.vrt"]);
    assert_eq!(drawn(&terra.stored().picture(Window::of("photo"))), 400 * 400);
}

#[test]
fn a_delivered_file_reaches_neither_other_folders_nor_the_network() {
    let terra = Terra::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    make(&terra, "files_that_reach_out", &[&listener.local_addr().unwrap().port().to_string()]);

    let ran = terra.run(&["load", "in", "--vintage", "2020", "--verbose"]).exits(3);
    let expected = [
        ("relative.vrt", "outside what is being loaded"),
        ("absolute.vrt", "outside what is being loaded"),
        ("remote.vrt", "which is not there"),
        ("itself.vrt", "8 deep"),
        ("disguised.img", "a VRT under another name"),
        ("raw.vrt", "VRTRawRasterBand"),
        ("python.vrt", "VRTDerivedRasterBand"),
        ("attribute.vrt", "GDAL cannot read it"),
        ("remote-attribute.vrt", "GDAL cannot read it"),
        ("local.kmz", "outside what is being loaded"),
        ("remote.kmz", "outside what is being loaded"),
    ];
    assert_rejects(&ran, &expected);
    for name in ["in/table.tab", "in/nested.vrt"] {
        terra.run(&["load", name, "--vintage", "2020"]).exits(3).says("outside what is being loaded");
    }
    assert!(terra.tiles().is_empty());
    assert!(listener.accept().is_err());
    // The advice works.
    terra.ok(&["load", "in/table.tab", "client", "--vintage", "2020"]);
}

#[test]
fn a_vrt_does_not_publish_a_private_folder_below_it() {
    let terra = Terra::new();
    make(&terra, "vrt_into_a_client_folder", &[]);
    terra.ok(&["load", "in/client", "--theme", "client", "--private"]);
    terra.run(&["load", "in/view-2020.vrt"]).exits(3).says("which is private");
}

#[test]
fn no_picture_is_loaded_in_part_or_passed_over_without_a_word() {
    let terra = Terra::new();
    make(&terra, "several_and_none", &[]);
    let ran = terra.run(&["load", "in", "--verbose"]).exits(3).says("Loaded 1 scene");
    let rejected = [
        ("two.gpkg", "2 rasters"),
        ("two.kmz", "2 rasters"),
        ("turned.kmz", "rotated"),
        ("lost.bil", "lost.hdr"),
        ("short.dat", "truncated"),
    ];
    assert_rejects(&ran, &rejected);

    let report: serde_json::Value = serde_json::from_str(&terra.run(&["load", "in", "--json"]).stdout).unwrap();
    let name = |file: &serde_json::Value| file["path"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    let skipped: Vec<String> = report["skipped"].as_array().unwrap().iter().map(name).collect();
    let expected =
        ".old.png checkpoints.asc cloud.las index.gpkg path.kmz DJI_0001.jpg report.pdf scan.png thumbnail.png";
    assert_eq!(skipped.join(" "), expected);
}

#[test]
fn the_commands_that_rejections_suggest_work_as_printed() {
    let terra = Terra::new();
    make(&terra, "two_rasters_in_a_zip", &[]);
    let ran = terra.run(&["load", "in"]).exits(3);
    let command = ran.stderr.trim().split_once("convert it with: ").unwrap().1;
    let path = format!("{}:/usr/bin:/bin", tools_folder().join("bin").display());
    Ran::of(std::process::Command::new("sh").args(["-c", command]).env("PATH", path)).exits(0);
    terra.run(&["load", "in"]).exits(3).says("Loaded 2 scenes");
    assert!(terra.path("in/delivery--it's 2019-05-04-converted_1.tif").exists());
}

#[test]
fn a_gdal_that_cannot_run_is_named_as_the_cause() {
    let terra = Terra::new();
    make(&terra, "raw_bands", &["in/2020/a.bil", "420000", "0"]);
    let program = terra.path("broken/bin/gdalinfo");
    fs::write(&program, "#!/bin/sh\necho 'libgdal.so: cannot open' >&2\nexit 127\n").unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    symlink(&program, terra.path("broken/bin/gdal_translate")).unwrap();
    terra.run(&["load", "in", "--gdal", "broken/bin"]).exits(3).says("cannot be run: libgdal.so: cannot open");
}
