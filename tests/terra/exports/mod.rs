//! `terra export`, and through it the renderer, with GDAL as the reader and the oracle.

mod compositing;
mod formats;
mod plain_readers;
mod refusals;

use serde_json::Value;

use crate::harness::Terra;

/// Fewer would mean that the export and the scenes hardly overlap.
const MIN_COMPARED_PIXELS: f64 = 1000.0;
/// Under the half pixel that confusing a pixel's corner with its centre would give.
const MAX_SHIFT_PIXELS: f64 = 0.3;
/// In levels or metres, with room for JPEG's loss.
const MAX_MEAN_ERROR: f64 = 4.0;

/// Runs `terra export`; no argument has a space in it.
#[track_caller]
fn export(terra: &Terra, arguments: &str) -> Value {
    terra.json(&["export"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

/// What GDAL makes of each export, which must be valid and match GDAL's warp of `scenes`, the bottom one first.
#[track_caller]
fn compare<const N: usize>(terra: &Terra, exports: [&str; N], scenes: &[&str]) -> [Value; N] {
    let found = terra.python("exports.compare.describe_all", &[&exports.join(" "), &scenes.join(" ")]);
    let found: Vec<Value> = serde_json::from_value(found).unwrap();
    for (name, found) in exports.iter().zip(&found) {
        assert_eq!(found["violations"], serde_json::json!([]), "{name}");
        assert!(number(found, "compared") > MIN_COMPARED_PIXELS, "{name}: {found}");
        assert!(number(found, "holes") == 0.0 && number(found, "spill") == 0.0, "{name}: {found}");
        assert!(
            number(found, "shift") < MAX_SHIFT_PIXELS && number(found, "mean_error") < MAX_MEAN_ERROR,
            "{name}: {found}"
        );
    }
    found.try_into().unwrap()
}

#[track_caller]
fn number(object: &Value, key: &str) -> f64 {
    object[key].as_f64().unwrap_or_else(|| panic!("no {key} in {object}"))
}
