//! What a dry run gives for a review: thumbnails, who will see each scene, and each rejected file's question.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Scene, Terra, ground};

fn review(terra: &Terra, flags: &[&str]) -> Value {
    let arguments = [&["load", "delivery", "--dry-run", "--json", "--thumbnails", "thumbnails"], flags].concat();
    serde_json::from_str(&terra.run(&arguments).exits(3).stdout).unwrap()
}

#[test]
fn a_review_draws_each_scene_as_gdal_does_and_asks_each_reject_one_question() {
    let terra = Terra::new();
    terra.python("load.review.delivery", &[]);
    let reviewed = review(&terra, &["--project", "acme", "--private"]);

    let scenes = reviewed["scenes"].as_array().unwrap();
    assert_eq!(scenes.len(), 2);
    for scene in scenes {
        assert_eq!(scene["private"], true);
        let date =
            json!({ "subject": "vintage", "basis": "guessed", "answer": "2021-06-14", "reason": "from its name" });
        assert!(scene["findings"].as_array().unwrap().contains(&date), "{scene}");

        let thumbnail = format!("thumbnails/{}", scene["thumbnail"].as_str().unwrap());
        let edges: Vec<String> = scene["bounds"].as_array().unwrap().iter().map(Value::to_string).collect();
        let mut arguments = vec![scene["path"].as_str().unwrap(), &thumbnail];
        arguments.extend(edges.iter().map(String::as_str));
        let unlike = terra.python("load.review.share_unlike_gdal", &arguments).as_f64().unwrap();
        assert!(unlike < 0.01, "{unlike} of {} is unlike GDAL's", scene["path"]);
    }

    let [doubtful, scan] = reviewed["rejects"].as_array().unwrap().as_slice() else { panic!("{reviewed}") };
    assert_eq!(doubtful["problem"], "its date could be 2021-03-04 or 2021-04-03");
    assert_eq!(doubtful["question"]["setting"], "date");
    assert_eq!(doubtful["question"]["choices"][1]["value"], "2021-04-03");
    assert_eq!(scan["question"]["setting"], "place");
    assert_eq!(scan["size"], json!([1300, 200]));
    assert_eq!(reviewed["skipped"][0]["size"], json!([30, 20]));

    assert_eq!(review(&terra, &[])["scenes"][0]["private"], false);
}

#[test]
fn a_review_rejects_a_file_whose_pixels_cannot_all_be_read() {
    let terra = Terra::new();
    let scene = Scene { epsg: 32612, corner: [420_000.0, 4_510_000.0], pixel: 1.0, width: 2048, height: 2048 };
    scene.photo(&terra.path("whole.tif"), ground(1));
    fs::create_dir(terra.path("delivery")).unwrap();
    let options = ["-co", "TILED=YES", "-co", "BLOCKXSIZE=64", "-co", "BLOCKYSIZE=64", "-co", "COMPRESS=DEFLATE"];
    terra.gdal("gdal_translate", &[&options[..], &["-co", "ZLEVEL=1", "whole.tif", "delivery/a.tif"]].concat());
    let mut bytes = fs::read(terra.path("delivery/a.tif")).unwrap();
    let start = bytes.len() * 3 / 10;
    bytes[start..start + 20_000].fill(0xff);
    fs::write(terra.path("delivery/a.tif"), bytes).unwrap();

    assert_eq!(terra.json(&["load", "delivery", "--dry-run"])["rejects"], json!([]), "samples miss the damage");
    let reviewed = review(&terra, &[]);
    assert_eq!(reviewed["scenes"], json!([]));
    assert_eq!(reviewed["rejects"][0]["problem"], "the file is truncated; copy or download it again");
}
