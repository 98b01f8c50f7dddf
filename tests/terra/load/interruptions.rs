//! A load that is killed publishes nothing, and resumes.

use std::process::Stdio;

use crate::harness::{Scene, Terra, ground};

fn has_checkpoint(terra: &Terra) -> bool {
    terra.warehouse_files().iter().any(|path| {
        let is_temporary = path.file_name().unwrap().to_string_lossy().starts_with('.');
        path.to_string_lossy().contains("checkpoint") && !is_temporary
    })
}

#[test]
fn a_killed_load_resumes_to_the_same_tiles() {
    let terra = Terra::new();
    let unbroken = Terra::new();
    let scene = terra.path("scene.tif").display().to_string();
    // A repeated pattern is quicker to write than `ground` at this size.
    let pattern: Vec<[u8; 3]> = (0..256 * 256).map(|index| ground(0)(index % 256, index / 256)).collect();
    Scene { pixel: 0.9, width: 4500, height: 2500, ..Scene::default() }
        .photo(scene.as_ref(), |x, y| pattern[(y % 256 * 256 + x % 256) as usize]);
    unbroken.ok(&["load", &scene]);

    let mut command = terra.command(&["load", &scene]);
    command.env("TERRA_CHECKPOINT_SECONDS", "0").env("RAYON_NUM_THREADS", "1");
    let mut load = command.stdout(Stdio::null()).spawn().unwrap();
    while !has_checkpoint(&terra) {
        assert!(load.try_wait().unwrap().is_none(), "the load ended with no checkpoint");
        std::thread::yield_now();
    }
    load.kill().unwrap();
    load.wait().unwrap();
    assert!(terra.tiles().is_empty());

    terra.run(&["load", &scene]).exits(0).says("resumed");
    terra.stored().assert_same(&unbroken.stored());
}
