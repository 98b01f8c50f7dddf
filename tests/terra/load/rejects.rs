//! Bad input, and the dry run.

use crate::harness::{Scene, Terra, ground};

#[test]
fn each_bad_file_is_rejected_by_name_and_cause_and_the_rest_load() {
    let terra = Terra::new();
    terra.python(
        r#"
write("in/good.tif", ground())
away = dict(at=(430000, 1, 0, 4510000, 0, -1))
for name, options in [("short.tif", "TILED=YES"), ("short.jpg", ""), ("short.png", "")]:
    write("in/" + name, ground(), options, **away)
    os.truncate("in/" + name, os.path.getsize("in/" + name) // 2)
text("in/empty.tif", "")
text("in/words.tif", "a page that says 404")
text("in/it's.sid", "msid")
text("in/broken.zip", "PK")
write("in/huge.tif", ground(300, 300), **away)
header = open("in/huge.tif", "rb").read()
open("in/huge.tif", "wb").write(header.replace(b"\0\1\3\0\1\0\0\0\x2c\1\0\0", b"\0\1\4\0\1\0\0\0\0\0\0\x80", 1))
write("in/far.tif", ground(), at=(4e9, 1, 0, 4510000, 0, -1))
write("in/metres.tif", ground(), crs="EPSG:4326")
write("in/degrees.tif", ground(), at=(-111, 1e-5, 0, 40, 0, -1e-5))
write("in/needle.tif", ground(9, 9), at=(430000, 1000, 0, 4510000, 0, -0.01))
write("in/flat.tif", ground(), at=(430000, 1, 1, 4510000, 1, 1))
write("in/nowhere.tif", ground(), crs=None, at=None)
write("in/inks.tif", ground(bands=4), "PHOTOMETRIC=CMYK")
write("in/world.tif", ground(), at=None)
text("in/world.tfw", "1\n0\n0\n-1\n")
write("spread/fine.tif", ground(), at=(420000, 0.01, 0, 4510000, 0, -0.01))
write("spread/coarse.tif", ground(9, 9), at=(420000, 1000, 0, 4510000, 0, -1000))
"#,
    );
    let ran = terra.run(&["load", "in"]).exits(3).says("Loaded 1 scene");
    for (name, cause) in [
        ("short.tif", "truncated"),
        ("short.jpg", "truncated"),
        ("short.png", "truncated"),
        ("empty.tif", "empty"),
        ("words.tif", "not a TIFF"),
        ("it's.sid", r"it'\''s.sid' converted.tif"),
        ("broken.zip", "not a whole zip"),
        ("huge.tif", "2147483648 × 300 pixels"),
        ("far.tif", "not on the Earth"),
        ("metres.tif", "not on the Earth"),
        ("degrees.tif", "check the coordinate system"),
        ("needle.tif", "times as long as wide"),
        ("flat.tif", "no size"),
        ("nowhere.tif", "no position"),
        ("inks.tif", "gdal_translate"),
        ("world.tif", "world.tfw: a world file holds six numbers"),
    ] {
        assert!(
            ran.stderr.lines().any(|line| line.contains(&format!("/{name}: ")) && line.contains(cause)),
            "{name}: {}",
            ran.stderr
        );
    }
    assert!(!ran.stderr.contains("panic"));
    assert!(terra.ok(&["log"]).contains("words.tif"));
    terra
        .run(&["load", "spread", "--theme", "spread"])
        .exits(3)
        .says("coarse.tif: its pixels are 1000")
        .says("Loaded 1 scene");
}

#[test]
fn a_scene_that_fails_midway_leaves_none_of_its_pixels() {
    let [terra, clean] = [(); 2].map(|()| Terra::new());
    for terra in [&terra, &clean] {
        Scene { pixel: 4.0, ..Scene::default() }.photo(&terra.path("under.tif"), ground(1));
        Scene { corner: [421_150.0, 4_510_000.0], ..Scene::default() }.photo(&terra.path("in/beside.tif"), ground(2));
        terra.ok(&["load", "under.tif"]);
    }
    terra.python(
        r#"
write("in/bad.tif", ground(1300, 1300), "COMPRESS=DEFLATE TILED=YES")
scene = gdal.Open("in/bad.tif")
offset = int(scene.GetRasterBand(1).GetMetadataItem("BLOCK_OFFSET_3_4", "TIFF"))
with open("in/bad.tif", "r+b") as file:
    file.seek(offset + 500)
    file.write(bytes(64))
"#,
    );
    terra.run(&["load", "in"]).exits(3).says("bad.tif: the file is corrupt");
    clean.ok(&["load", "in"]);
    terra.stored().assert_same(&clean.stored());
}

#[test]
fn nothing_to_load_fails_and_makes_no_warehouse() {
    let terra = Terra::new();
    std::fs::write(terra.path("in/readme.txt"), "words").unwrap();
    terra.run(&["load", "in"]).exits(1).says("no imagery");
    terra.run(&["load", "typo.tif"]).exits(1).says("typo.tif");
    terra.run(&["load"]).exits(2);
    terra.run(&["load", "in", "--vintage", "04/06/2021"]).exits(2).says("year first");
    assert!(!terra.path("warehouse").exists());
}

#[test]
fn one_undated_flight_does_not_hide_another() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("a/flight.tif"), ground(0));
    Scene { corner: [420_100.0, 4_510_000.0], ..Scene::default() }.photo(&terra.path("b/flight.tif"), ground(1));
    terra.run(&["load", "a", "b"]).exits(3).says("b/flight.tif: it and").says("--vintage");
    terra.ok(&["load", "b", "--vintage", "2021-06-14"]);

    // Two strips whose boxes coincide, but not their data.
    terra.python("y, x = np.mgrid[:400, :400]\nfor n in (0, 1): write(f'strips/{n}.tif', ground(), mask=abs(x - y - 90 * n) < 50)");
    terra.ok(&["load", "strips", "--theme", "strips"]);
}

#[test]
fn a_dry_run_explains_estimates_and_changes_nothing() {
    let terra = Terra::new();
    Scene { epsg: 26712, width: 1500, height: 1100, ..Scene::default() }
        .photo(&terra.path("1958/scene.tif"), ground(0));
    terra
        .run(&["load", "1958", "--dry-run"])
        .exits(0)
        .says("NAD27 to WGS 84")
        .says("good to")
        .says("1958, from its folder's name")
        .says("scale     10");
    let estimate = terra.json(&["load", "1958", "--dry-run"]);
    assert!(!terra.path("warehouse").exists());
    let actual = terra.json(&["load", "1958"]);
    for (figure, most_ratio) in [("tiles", 1.25), ("bytes", 2.0)] {
        let ratio = estimate[figure].as_f64().unwrap() / actual[figure].as_f64().unwrap();
        assert!((1.0 / most_ratio..most_ratio).contains(&ratio), "{figure}: {estimate} {actual}");
    }
}

#[test]
fn a_load_that_cannot_fit_is_refused_before_it_starts() {
    let terra = Terra::new();
    // A million pixels a side, in which every tile points at the same noise.
    terra.python(
        r#"
import struct
side, tile = 1 << 20, 2048
noise, count = np.random.default_rng(0).integers(40, 200, tile * tile, "u1").tobytes(), (side // tile) ** 2
table = 8 + len(noise)
extra = struct.pack("<9d", 0.25, 0.25, 0, 0, 0, 0, 370000, 4510000, 0) + struct.pack("<8H", 1, 1, 0, 1, 3072, 0, 1, 32612)
geo = table + 8 * count
tags = [(256, 4, 1, side), (257, 4, 1, side), (258, 3, 1, 8), (262, 3, 1, 1), (322, 4, 1, tile), (323, 4, 1, tile), (324, 4, count, table),
        (325, 4, count, table + 4 * count), (33550, 12, 3, geo), (33922, 12, 6, geo + 24), (34735, 3, 8, geo + 72)]
open("vast.tif", "wb").write(b"II*\0" + struct.pack("<I", geo + len(extra)) + noise + struct.pack("<I", 8) * count + struct.pack("<I", len(noise)) * count
                             + extra + struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", *tag) for tag in tags) + bytes(4))
"#,
    );
    // Forty copies of it, each in a vintage of its own, come to some 100 TB.
    (1951..1991).for_each(|year| {
        std::os::unix::fs::symlink(terra.path("vast.tif"), terra.path(&format!("in/{year}/vast.tif"))).unwrap()
    });
    terra.run(&["load", "in"]).exits(1).says("are free");
}
