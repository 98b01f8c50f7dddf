//! From a delivery to scenes: reviews, answers, corrections, and what is left of the upload.

use std::io::Cursor;

use super::super::each;
use super::*;

const WORLD_FILE: &[u8] = b"1\n0\n0\n-1\n420200.5\n4509999.5\n";

/// A TIFF with no position.
fn scan() -> Vec<u8> {
    let pixels: Vec<u8> = (0..100).flat_map(|y| (0..100).flat_map(move |x| ground(9)(x, y))).collect();
    let mut file = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    encoder.write_image::<tiff::encoder::colortype::RGB8>(100, 100, &pixels).unwrap();
    file.into_inner()
}

#[test]
fn rejected_files_stay_until_they_are_answered_and_the_rest_are_freed() {
    let (terra, token) = with_operator();
    // No folder above a delivery may date it.
    let server = terra.serve(&["--console-folder", "flights 2019/2019-05-05"]);
    let boss = Client { server: &server, token: &token };
    let awkward = "-f/<b>=1, \"x\".tif";
    let scan = scan();
    let delivery = boss.deliver(&[
        ("-f/--force.tif", &photo(&terra, 0, 1)),
        (awkward, &scan),
        ("-f/<b>=1, \"x\".tfw", WORLD_FILE),
        ("-f/rough.tif", &[&scan[..], b"1"].concat()),
        ("-f/marked.tif", &[&scan[..], b"2"].concat()),
    ]);

    let review = boss.run(json!({"kind": "load", "delivery": delivery, "project": "acme", "dry_run": true}));
    assert_eq!(review["command"], "terra load --project=acme --private --keep-originals --confined --dry-run -- -f");
    let scene = &review["report"]["scenes"][0];
    assert_eq!([&scene["path"], &scene["vintage"]], ["-f/--force.tif", "undated"]);
    assert!(!review.to_string().contains(terra.path("").to_str().unwrap()), "{review}");
    let thumbnails = format!("deliveries/{delivery}/thumbnails");
    assert!(boss.get(&format!("{thumbnails}/{}", scene["thumbnail"].as_str().unwrap())).body.starts_with(b"RIFF"));
    assert_eq!(boss.get(&format!("{thumbnails}/..%2Fdelivery.json")).status, 404);

    assert_eq!(boss.run(load(&delivery))["has_faults"], true);
    let left = boss.get(&format!("deliveries/{delivery}")).json(200);
    assert_eq!(each(&left["files"], "path"), ["-f/<b>=1, \"x\".tfw", awkward, "-f/marked.tif", "-f/rough.tif"]);
    assert_eq!((&left["rejected_count"], &left["expires"]), (&json!(3), &Value::Null));

    let points = "column,row,easting,northing\n0,0,421000,4510000\n100,0,421100,4510000\n0,100,421000,4509900\n";
    let mut answered = load(&delivery);
    answered["answers"] = json!([
        {"file": awkward, "settings": {"crs": "EPSG:32612", "date": "14 Jun 2026", "fields": {"roll": "007"}}},
        {"file": "-f/marked.tif", "settings": {"crs": "EPSG:32612", "date": "1962", "points": points}},
        {"file": "-f/rough.tif", "settings": {"date": "1938", "theme": "film"},
         "rough": {"longitude": "-111,9", "latitude": "40.7", "resolution": "50 cm"}},
    ]);
    let job = boss.run(answered);
    assert_eq!(job["report"]["rejects"], json!([]));
    let mut placed: Vec<String> = job["report"]["scenes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|scene| format!("{}@{} {}", scene["theme"], scene["vintage"], scene["placed"]).replace('"', ""))
        .collect();
    placed.sort();
    assert_eq!(placed, ["acme-ortho@1962 points", "acme-ortho@2026-06-14 file", "film@1938 rough"]);
    assert_eq!(terra.json(&["scenes", "acme-ortho@2026"])["scenes"][0]["fields"]["roll"], "007");
    assert_eq!(boss.get(&format!("deliveries/{delivery}")).status, 404);
    assert_eq!(server.json("/api/themes")["themes"], json!([]), "a new project is private");

    let recut = boss.run(json!({"kind": "edit", "scenes": ["acme-ortho"], "shift": "-3,2"}));
    assert_eq!(each(&recut["report"]["scenes"], "action"), ["replaced"; 3]);
}

#[test]
fn a_corrected_file_of_the_same_name_takes_the_place_of_the_first() {
    const NAME: &str = "2026-06-14/ortho.tif";
    let (terra, token) = with_operator();
    let server = terra.serve(&[]);
    let boss = Client { server: &server, token: &token };
    let first = boss.deliver(&[(NAME, b"the wrong file")]);
    boss.add_file(&first, NAME, &photo(&terra, 0, 1));
    let added = boss.run(load(&first))["report"]["scenes"][0].clone();

    let corrected = photo(&terra, 0, 2);
    let replaced = boss.run(load(&boss.deliver(&[(NAME, &corrected)])))["report"]["scenes"][0].clone();
    assert_eq!((&replaced["action"], &replaced["id"]), (&json!("replaced"), &added["id"]));
    assert_eq!(boss.run(load(&boss.deliver(&[(NAME, &corrected)])))["report"]["tiles"], 0, "once more cuts nothing");
    terra.ok(&["originals", "acme-ortho", "--to", "restored"]);
    assert!(std::fs::read(terra.path("restored/ortho.tif")).unwrap() == corrected);
}
