//! The gazetteer from outside: the commands, the routes, and how both meet the warehouse and its imagery.

mod commands;
mod imagery;
mod routes;

use std::fs;

use serde_json::Value;

use crate::harness::{Server, Terra};

/// The small Springfield lies under the default scene.
const TOWNS: &str = "name,state,population,lat,lon
Springfield,MO,20000,37.215,-93.298
Springfield,UT,2000,40.735,-111.945
Rockford,IA,844,43.05219,-92.94853
";

fn with_towns() -> Terra {
    let terra = Terra::new();
    fs::write(terra.path("towns.csv"), TOWNS).unwrap();
    terra.ok(&["places", "import", "towns.csv", "--credit", "County GIS"]);
    terra
}

/// One property of each feature that a route answers with.
fn property(server: &Server, path: &str, name: &str) -> Value {
    let collection = server.json(path);
    let features = collection["features"].as_array().unwrap();
    features.iter().map(|feature| feature["properties"][name].clone()).collect()
}
