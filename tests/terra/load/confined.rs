//! Loads for somebody who is not trusted with the machine, or with other projects.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::harness::{Scene, Terra, ground};

const SMALL: Scene = Scene { epsg: 32612, corner: [420_000.0, 4_510_000.0], pixel: 1.0, width: 200, height: 200 };

fn photo(terra: &Terra, path: &str, place: u32) {
    let corner = [420_000.0 + f64::from(place) * 1000.0, 4_510_000.0];
    Scene { corner, ..SMALL }.photo(&terra.path(path), ground(place));
}

fn item(date: &str, href: &str, collection: &str) -> String {
    let asset = json!({ "href": href, "type": "image/tiff", "roles": ["data"] });
    let links = json!([{ "rel": "collection", "href": collection }]);
    let properties = json!({ "datetime": format!("{date}T12:00:00Z") });
    json!({ "type": "Feature", "stac_version": "1.0.0", "id": "one", "properties": properties, "links": links, "assets": { "image": asset } })
        .to_string()
}

fn vrt_of(picture: &str) -> String {
    format!(
        r#"<VRTDataset rasterXSize="200" rasterYSize="200"><SRS>EPSG:32612</SRS>
        <GeoTransform>430000,1,0,4510000,0,-1</GeoTransform><VRTRasterBand dataType="Byte" band="1">
        <SimpleSource><SourceFilename>{picture}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"#
    )
}

/// Each scene's name and vintage.
fn dates(terra: &Terra) -> Vec<String> {
    let scenes = terra.json(&["scenes"])["scenes"].as_array().unwrap().clone();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut dates: Vec<_> = scenes.iter().map(|scene| text(&scene["name"]) + " " + &text(&scene["vintage"])).collect();
    dates.sort();
    dates
}

#[test]
fn nothing_in_a_confined_folder_leads_out_of_it_or_tells_what_lies_there() {
    let terra = Terra::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/far.tif", listener.local_addr().unwrap());
    let outside = terra.path("outside/secret.tif").display().to_string();
    let write = |name: &str, text: String| fs::write(terra.path(&format!("in/{name}")), text).unwrap();

    photo(&terra, "in/own_2020.tif", 1);
    photo(&terra, "in/cut_2020.tif", 2);
    symlink(&outside, terra.path("in/link.tif")).unwrap();
    symlink(terra.path("outside"), terra.path("in/linked")).unwrap();
    for (number, target) in [outside.as_str(), "../outside/secret.tif", "linked/secret.tif", &url].iter().enumerate() {
        write(&format!("{number}.vrt"), vrt_of(target));
        write(&format!("{number}.json"), item("2019-01-01", target, &url));
        write(&format!("{number}.csv"), format!("file,date\n{target},2019\n"));
        let overlay = format!("<GroundOverlay><Icon><href>{target}</href></Icon></GroundOverlay>");
        write(&format!("{number}.kml"), format!("<kml>{overlay}</kml>"));
    }
    write("cuts.csv", "file,cutline\ncut_2020.tif,../outside/area.geojson\n".to_owned());
    let catalog = json!({ "type": "Catalog", "stac_version": "1.0.0", "links": [{ "rel": "child", "href": url }] });
    write("catalog.json", catalog.to_string());
    let mut zip = zip::ZipWriter::new(fs::File::create(terra.path("in/more.zip")).unwrap());
    zip.add_symlink("linked.tif", &outside, zip::write::SimpleFileOptions::default()).unwrap();
    zip.start_file("../../outside/mosaic.vrt", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(vrt_of("secret.tif").as_bytes()).unwrap();
    zip.finish().unwrap();

    let review = || terra.run(&["load", "--confined", "in", "--dry-run", "--verbose"]).exits(3).stderr;
    let with_nothing_there = review();
    photo(&terra, "outside/secret.tif", 3);
    fs::write(terra.path("outside/area.geojson"), "a secret").unwrap();
    assert_eq!(review(), with_nothing_there);

    terra.run(&["load", "--confined", "in"]).exits(3);
    assert_eq!(dates(&terra), ["own_2020.tif 2020"]);
    assert!(listener.accept().is_err(), "a URL was fetched");
    assert!(!terra.path("outside/mosaic.vrt").exists());
}

#[test]
fn a_confined_folder_s_own_tables_and_items_count_and_answers_rank_above_them() {
    let terra = Terra::new();
    let folder = "2011-11-11/2012-12-12.upload";
    let path = |name: &str| format!("{folder}/{name}");
    for (place, name) in (1..).zip(["listed.tif", "answered.tif", "described.tif", "bare.tif", "2018/filed.tif"]) {
        photo(&terra, &path(name), place);
    }
    fs::write(
        terra.path(&path("frames.csv")),
        "file,date,roll,keep-originals\nlisted.tif,1957,4,no\nanswered.tif,1958,5,no\n",
    )
    .unwrap();
    let downloaded = item("2019-07-04", "https://example.invalid/2019/described.tif", "../collection.json");
    fs::write(terra.path(&path("described.json")), downloaded).unwrap();
    fs::write(terra.path("answers.csv"), "file,date\nanswered.tif,1961\n").unwrap();

    terra.ok(&["load", "--confined", folder, "--table", "answers.csv", "--keep-originals"]);
    terra.ok(&["originals", "photo@1957", "--to", "back"]);
    let expected =
        ["answered.tif 1961", "bare.tif undated", "described.tif 2019-07-04", "filed.tif 2018", "listed.tif 1957"];
    assert_eq!(dates(&terra), expected);
    assert_eq!(terra.json(&["scenes", "photo@1961"])["scenes"][0]["fields"]["roll"], "5");
}

/// What a pilot of the project `acme` is told by each of some commands, less the times and the folder's own name.
fn told_to_acme(terra: &Terra, rivals_scene: &str) -> Vec<String> {
    let upload = ["load", "--confined", "mine", "--project", "acme", "--keep-originals"];
    let commands: [&[&str]; 10] = [
        &[&upload[..], &["--dry-run"]].concat(),
        &upload,
        &[&upload[..], &["--theme", "rival-ortho"]].concat(),
        &["load", "--confined", "mine", "--project", "rival"],
        &["edit", "acme-ortho", "--theme", "rival-ortho"],
        &["edit", rivals_scene, "--set", "roll=1", "--dry-run"],
        &["withdraw", "rival-ortho"],
        &["align", "acme-ortho", "--to", "rival-ortho"],
        &["align", "acme-ortho", "--to", rivals_scene],
        &["balance", "acme-ortho", "--match", "rival-ortho"],
    ];
    let told = |command: &&[&str]| {
        let ran = terra.run(&[command, &["--only-project", "acme", "--json"][..]].concat());
        let is_steady = |line: &&str| !line.contains("\"seconds\"") && !line.contains("\"commit\"");
        let lines: Vec<&str> = ran.stdout.lines().chain(ran.stderr.lines()).filter(is_steady).collect();
        lines.join("\n").replace(terra.path("").to_str().unwrap(), "")
    };
    commands.iter().map(told).collect()
}

#[test]
fn a_project_s_changes_go_as_they_would_if_no_other_project_had_the_same_files() {
    let [alone, shared] = [Terra::new(), Terra::new()];
    for terra in [&alone, &shared] {
        photo(terra, "county/base_2020.tif", 9);
        terra.ok(&["load", "county"]);
        for (place, name) in (1..).zip(["same", "withdrawn", "namesake"]) {
            photo(terra, &format!("mine/{name}_2026-06-14.tif"), place);
        }
    }
    photo(&shared, "theirs/same_2026-06-14.tif", 1);
    photo(&shared, "theirs/withdrawn_2026-06-14.tif", 2);
    Scene { corner: [423_000.0, 4_510_000.0], ..SMALL }
        .photo(&shared.path("theirs/namesake_2026-06-14.tif"), ground(8));
    shared.ok(&["load", "theirs", "--project", "rival", "--private", "--keep-originals"]);
    shared.ok(&["withdraw", "theirs/withdrawn_2026-06-14.tif"]);
    fs::remove_dir_all(shared.path("theirs")).unwrap();
    let theirs = shared.json(&["scenes", "rival-ortho"]);
    let rivals_scene = theirs["scenes"][0]["id"].as_str().unwrap();

    assert_eq!(told_to_acme(&shared, rivals_scene), told_to_acme(&alone, rivals_scene));
    assert_eq!(shared.json(&["scenes", "acme-ortho"])["scenes"].as_array().unwrap().len(), 3);
    assert_eq!(shared.json(&["scenes", "rival-ortho"]), theirs);
}

#[test]
fn a_project_s_changes_touch_no_public_theme_and_publish_nothing() {
    let terra = Terra::new();
    photo(&terra, "county/base_2020.tif", 1);
    photo(&terra, "open/site_2025.tif", 2);
    photo(&terra, "closed/site_2026.tif", 3);
    terra.ok(&["load", "county"]);
    terra.ok(&["load", "open", "--project", "acme", "--theme", "acme-open"]);
    terra.ok(&["load", "closed", "--project", "acme", "--private"]);
    let before = terra.json(&["scenes"]);

    let refused: [&[&str]; 9] = [
        &["withdraw", "photo"],
        &["edit", "photo", "--vintage", "1999"],
        &["balance", "photo"],
        &["edit", "acme-open", "--theme", "photo"],
        &["edit", "acme-ortho", "--theme", "acme-open", "--publish"],
        &["edit", "acme-open", "--private"],
        &["load", "--confined", "open"],
        &["theme", "acme-ortho", "--public"],
        &["undo"],
    ];
    for command in refused {
        terra.run(&[command, &["--only-project", "acme"][..]].concat()).exits(1);
    }
    assert_eq!(terra.json(&["scenes"]), before);
    terra.ok(&["edit", "acme-ortho", "--vintage", "2024", "--only-project", "acme"]);
}

#[test]
fn a_private_copy_of_a_public_scene_s_gone_file_does_not_rename_that_scene() {
    for (public_flags, private_flags) in [(&["--keep-originals"][..], &[][..]), (&[][..], &["--confined"][..])] {
        let terra = Terra::new();
        photo(&terra, "open/town_2020.tif", 1);
        terra.ok(&[&["load", "open"], public_flags].concat());
        fs::rename(terra.path("open/town_2020.tif"), terra.path("closed/merger_site_2020.tif")).unwrap();

        terra.ok(&[&["load", "closed", "--project", "acme", "--private"], private_flags].concat());
        assert_eq!(terra.json(&["scenes", "photo"])["scenes"][0]["name"], "town_2020.tif");
        assert_eq!(terra.json(&["scenes", "acme-ortho"])["scenes"][0]["name"], "merger_site_2020.tif");
    }
}
