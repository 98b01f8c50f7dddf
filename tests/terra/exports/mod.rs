//! `terra export`, and through it the renderer, with GDAL as the reader and the oracle.

mod compositing;
mod formats;
mod refusals;

use serde_json::Value;

use crate::harness::Terra;

/// Runs `terra export`; no argument has a space in it.
#[track_caller]
fn export(terra: &Terra, arguments: &str) -> Value {
    terra.json(&["export"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

/// What GDAL makes of each export, which must be valid and match GDAL's warp of `scenes`, the bottom one first.
#[track_caller]
fn compare<const N: usize>(terra: &Terra, exports: [&str; N], scenes: &[&str]) -> [Value; N] {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/terra/exports/compare.py");
    let found: Vec<Value> =
        serde_json::from_str(&terra.gdal("python", &[&[script], &exports[..], &["--"], scenes].concat())).unwrap();
    for (name, found) in exports.iter().zip(&found) {
        assert_eq!(found["violations"], serde_json::json!([]), "{name}");
        assert!(number(found, "compared") > 1000.0, "{name}: {found}");
        assert!(number(found, "holes") == 0.0 && number(found, "spill") == 0.0, "{name}: {found}");
        assert!(number(found, "shift") < 0.3 && number(found, "mean_error") < 4.0, "{name}: {found}");
    }
    found.try_into().unwrap()
}

#[track_caller]
fn number(object: &Value, key: &str) -> f64 {
    object[key].as_f64().unwrap_or_else(|| panic!("no {key} in {object}"))
}
