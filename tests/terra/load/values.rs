//! Temperatures and indices, from a file to the numbers that come back.

use std::fs;

use serde_json::{Value, json};

use super::load_each;
use crate::harness::{Scene, Terra, Window};

/// Gives the unit that GDAL reads.
#[track_caller]
fn assert_exports_as_expected(terra: &Terra, theme: &str) -> Value {
    terra.ok(&["export", theme, &format!("{theme}.tif")]);
    let compared = terra.python("load.values.compare", &[theme]);
    assert!(compared["error"].as_f64().unwrap() < 5e-4, "{theme}: {compared}");
    assert_eq!(compared["wrongly_masked"], 0, "{theme}");
    compared["unit"].clone()
}

fn kinds(terra: &Terra) -> Vec<String> {
    let status = terra.json(&["status"]);
    let describe = |theme: &Value| format!("{} {}", theme["name"].as_str().unwrap(), theme["kind"].as_str().unwrap());
    status["themes"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn an_index_comes_from_the_file_s_own_numbers_and_lies_beside_its_picture() {
    let terra = Terra::new();
    terra.python("load.values.stacks", &[]);
    terra.ok(&["load", "2026", "--vintage", "2026-06-14"]);
    for index in ["ndvi", "ndre", "ndwi"] {
        assert!(terra.ok(&["load", "2026", "--index", index]).contains(&format!("{index}@2026-06-14")));
        assert_exports_as_expected(&terra, index);
    }
    assert_eq!(kinds(&terra), ["ndre values", "ndvi values", "ndwi values", "photo photo"]);
    terra.ok(&["load", "LC08_2026.tif", "--index", "NDVI", "--theme", "landsat"]);
    assert_exports_as_expected(&terra, "landsat");

    // False colour changes the picture, and leaves the indices alone.
    let loaded = terra.json(&["load", "2026", "--bands", "infrared"]);
    assert_eq!(loaded["scenes"].as_array().unwrap().len(), 1, "{loaded}");
    let named = terra.stored().picture(Window::of("photo"));
    terra.ok(&["edit", "photo", "--bands", "5,3,2"]);
    assert!(terra.stored().picture(Window::of("photo")) == named);
}

#[test]
fn unnamed_bands_are_given_by_a_flag_a_table_or_an_edit() {
    let terra = Terra::new();
    terra.python("load.values.stacks", &[]);
    let refuses =
        |flags: &[&str], cause: &str| terra.run(&[&["load", "unnamed.tif"], flags].concat()).exits(3).says(cause);
    refuses(&["--index", "ndvi"], "near infrared and red").says("--bands 4,3");
    refuses(&["--index", "ndvi", "--bands", "3,2,1"], "two different bands");
    refuses(&["--bands", "5,3"], "--index");
    refuses(&["--bands", "infrared"], "--bands 4,1,2");
    refuses(&["--kind", "values"], "which of its 5 bands");

    fs::write(terra.path("list.csv"), "File;Index;Bands;Unit\nunnamed.tif;NDVI;5,3;North forest\n").unwrap();
    terra.ok(&["load", "list.csv"]);
    assert_exports_as_expected(&terra, "ndvi");
    assert_eq!(terra.json(&["scenes"])["scenes"][0]["fields"], json!({"unit": "North forest"}));

    terra.ok(&["edit", "ndvi", "--index", "ndre", "--bands", "5,4"]);
    assert_exports_as_expected(&terra, "ndre");
    terra.ok(&["edit", "ndre", "--bands", "3,2,1"]);
    assert_eq!(kinds(&terra), ["photo photo"]);
}

#[test]
fn an_index_is_no_more_public_than_its_picture_and_no_correction_of_another_index() {
    let terra = Terra::new();
    terra.python("load.values.stacks", &[]);
    terra.ok(&["load", "2026", "--project", "acme", "--private"]);
    terra.run(&["load", "2026", "--index", "ndvi"]).exits(3).says("only in a private theme");
    terra.ok(&["load", "2026", "--index", "ndvi", "--project", "acme"]);
    assert_eq!(kinds(&terra), ["acme-multispectral photo", "acme-ndvi values"]);
    assert_eq!(terra.serve(&[]).json("/api/themes")["themes"], json!([]));

    for (index, level) in [("ndre", 0.2), ("ndwi", 0.4)] {
        let patch = Scene { width: 50, height: 50, ..Scene::default() };
        patch.relief(&terra.path(&format!("{index}/tile.tif")), |x, _| level + x as f32 / 500.0);
        terra.ok(&["load", index]);
    }
    assert_eq!(kinds(&terra)[2..], ["ndre values", "ndwi values"]);
}

#[test]
fn measurements_of_any_size_come_back_without_their_fill_and_with_their_unit() {
    let terra = Terra::new();
    terra.python("load.values.measurements", &[]);
    load_each(&terra, &["celsius", "kelvin", "steps", "zeros", "bytes"]);
    terra.ok(&["load", "tiny", "--theme", "tiny", "--kind", "values", "--unit", "<mol & m²>"]);
    terra.ok(&["load", "huge", "--theme", "huge", "--kind", "values"]);
    for (theme, unit) in
        [("celsius", "°C"), ("kelvin", "K"), ("steps", ""), ("zeros", ""), ("tiny", "<mol & m²>"), ("huge", "")]
    {
        assert_eq!(assert_exports_as_expected(&terra, theme), unit);
    }
    assert!(kinds(&terra).contains(&"bytes photo".to_owned()));
}

#[test]
fn a_theme_has_one_unit_which_is_read_out_with_its_values() {
    let terra = Terra::new();
    terra.python("load.values.temperatures_side_by_side", &[]);
    terra
        .run(&["load", "2026"])
        .exits(3)
        .says("2.tif")
        .says("the unit K, and those of theme temperature have the unit °C");
    assert!(terra.ok(&["status"]).contains("°C"));

    let server = terra.serve(&[]);
    assert_eq!(server.json("/api/themes")["themes"][0]["measure"]["unit"], "°C");
    let stored = terra.stored().heights(Window::of("temperature")).get(30, 20).number().unwrap();
    let point = server.json("/api/lonlat?zone=12N&easting=420030.5&northing=4509979.5");
    let read = server.json(&format!("/api/value?theme=temperature&lon={}&lat={}", point["lon"], point["lat"]));
    let info = server.json(
        "/wms?REQUEST=GetFeatureInfo&LAYERS=temperature&QUERY_LAYERS=temperature&CRS=EPSG:32612\
         &BBOX=420000,4509600,420400,4510000&WIDTH=400&HEIGHT=400&I=30&J=20&INFO_FORMAT=application/json",
    );
    for reply in [&read, &info["features"][0]["properties"]] {
        assert!((reply["value"].as_f64().unwrap() - f64::from(stored)).abs() < 0.1, "{reply} and {stored}");
        assert_eq!([&reply["unit"], &reply["quantity"]], ["°C", "temperature"]);
    }
    assert_eq!(server.get("/api/value?theme=temperature&lon=0&lat=0").status, 404);

    terra.ok(&["edit", "temperature", "--unit", "F"]);
    assert_eq!(terra.json(&["status"])["themes"][0]["measure"]["unit"], "°F");
}

#[test]
fn an_index_is_aligned_to_another_by_its_numbers() {
    let terra = Terra::new();
    terra.python("load.values.patchwork", &[]);
    for vintage in ["2025", "2026"] {
        terra.ok(&["load", "patchwork_ndvi.tif", "--vintage", vintage]);
    }
    let corner = || terra.json(&["scenes", "ndvi@2026"])["scenes"][0]["corners"][0][0].as_f64().unwrap();
    let true_longitude = corner();
    terra.ok(&["edit", "ndvi@2026", "--shift", "6,-4"]);
    terra.ok(&["align", "ndvi@2026", "--to", "ndvi@2025"]);
    assert!((corner() - true_longitude).abs() < 3e-6);
}

#[test]
fn a_file_that_is_stored_as_a_photo_stays_one_until_it_is_edited() {
    let terra = Terra::new();
    terra.python("load.values.measurements", &[]);
    fs::rename(terra.path("zeros/field_ndvi.tif"), terra.path("field/reflectance.tif")).unwrap();
    terra.ok(&["load", "field"]);
    fs::rename(terra.path("field/reflectance.tif"), terra.path("field/ndvi.tif")).unwrap();
    terra.ok(&["load", "field", "--force"]);
    assert_eq!(kinds(&terra), ["photo photo"]);
    terra.ok(&["edit", "photo", "--unset", "kind"]);
    assert_eq!(kinds(&terra), ["ndvi values"]);
}

#[test]
fn values_whose_file_has_gone_stay_as_they_were_under_a_new_neighbour() {
    let terra = Terra::new();
    terra.python("load.values.measurements", &[]);
    terra.ok(&["load", "tiny", "--kind", "values", "--vintage", "2026"]);
    let before = terra.stored().heights(Window::of("values"));
    fs::remove_dir_all(terra.path("tiny")).unwrap();
    let patch = Scene { width: 50, height: 50, ..Scene::default() };
    for name in ["patch.tif", "second_patch.tif"] {
        patch.relief(&terra.path(name), |x, _| (name.len() as f32 + x as f32) * 1e-12);
        terra.ok(&["load", name, "--kind", "values", "--vintage", "2026"]);
    }
    let after = terra.stored().heights(Window::of("values"));
    let [before, after] = [before, after].map(|values| values.get(120, 120).number().unwrap());
    assert!((after / before - 1.0).abs() < 1e-3, "{before} became {after}");
}
