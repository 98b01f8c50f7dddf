//! Terrarium tiles at the edge of a model.

use super::*;

/// Tiles at this zoom are about 230 m across, so the default scene covers a few of them in part.
const ZOOM: u32 = 17;
const LOWEST_M: f64 = 1500.0;
const METRES_PER_COLUMN: f64 = 0.25;
const METRES_PER_ROW: f64 = 0.125;
/// From one pixel to the next. Far from the model's slanting edge, the nearest height moves along it in small jumps.
const MAX_STEP_M: f64 = 10.0;

/// Rows of heights in metres, or `None` where there is no tile.
fn heights(terra: &Terra, server: &Server, x: u32, y: u32) -> Option<Vec<Vec<f64>>> {
    let reply = server.get(&format!("/xyz/relief/{ZOOM}/{x}/{y}.png?encoding=terrarium"));
    if reply.status == 404 {
        return None;
    }
    std::fs::write(terra.path("tile.png"), reply.body).unwrap();
    Some(serde_json::from_value(terra.python("serving.terrain.metres", &["tile.png"])).unwrap())
}

fn load_slope(terra: &Terra, name: &str, scene: Scene, lowest_m: f64) {
    let slope = |x, y| (lowest_m + METRES_PER_COLUMN * f64::from(x) + METRES_PER_ROW * f64::from(y)) as f32;
    scene.relief(&terra.path(name), slope);
    terra.ok(&["load", name]);
}

#[test]
fn ground_beyond_a_model_takes_the_nearest_height_with_no_cliff() {
    let terra = Terra::new();
    load_slope(&terra, "slope.tif", Scene::default(), LOWEST_M);
    let server = terra.serve(&[]);
    let [_, x, y] = xyz(ZOOM, degrees(&server, "12N", 420_000.0, 4_510_000.0));
    let corner = heights(&terra, &server, x, y).unwrap();
    let east = heights(&terra, &server, x + 1, y).unwrap();
    assert!((corner[0][0] - LOWEST_M).abs() < 1.0, "{} m is not the model's corner", corner[0][0]);

    let both: Vec<Vec<f64>> = corner.into_iter().zip(east).map(|(left, right)| [left, right].concat()).collect();
    for row in 1..both.len() {
        for column in 1..both[row].len() {
            let step_across = (both[row][column] - both[row][column - 1]).abs();
            let step_down = (both[row][column] - both[row - 1][column]).abs();
            assert!(step_across.max(step_down) < MAX_STEP_M, "a cliff at column {column}, row {row}");
        }
    }
    assert_eq!(heights(&terra, &server, x - 1, y), None);
}

#[test]
fn the_nearest_height_may_lie_in_the_next_tile_and_arrive_later() {
    let terra = Terra::new();
    let small = Scene { width: 20, height: 20, ..Scene::default() };
    load_slope(&terra, "first.tif", small, LOWEST_M);
    let server = terra.serve(&[]);
    let [_, x, y] = xyz(ZOOM, degrees(&server, "12N", 420_010.0, 4_509_990.0));
    let highest = || heights(&terra, &server, x, y).unwrap().concat().into_iter().fold(0.0, f64::max);
    assert!(highest() < 1600.0);

    // Just past whichever of the tile's sides is further from the first model.
    let tile_at = |easting| xyz(ZOOM, degrees(&server, "12N", easting, 4_509_990.0))[1];
    let leave_tile = |step: f64| (1..).map(|steps| 420_010.0 + step * f64::from(steps)).find(|at| tile_at(*at) != x);
    let east = leave_tile(10.0).unwrap() + 10.0;
    let west = leave_tile(-10.0).unwrap() - 30.0;
    let easting = if east - 420_000.0 > 420_000.0 - west { east } else { west };
    load_slope(&terra, "second.tif", Scene { corner: [easting, 4_510_000.0], ..small }, 2000.0);
    eventually(|| highest() > 2000.0);
}
