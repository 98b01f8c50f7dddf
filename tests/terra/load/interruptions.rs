//! A load that is killed publishes nothing, and resumes.

use std::process::Stdio;

use crate::harness::{Scene, Terra, ground};

fn has_checkpoint(terra: &Terra) -> bool {
    let mut files = walkdir::WalkDir::new(terra.path("warehouse")).into_iter().flatten();
    files.any(|file| {
        file.file_type().is_file()
            && file.path().to_string_lossy().contains("checkpoint")
            && !file.file_name().to_string_lossy().starts_with('.')
    })
}

#[test]
fn a_killed_load_resumes_to_the_same_tiles() {
    let [terra, unbroken] = [(); 2].map(|()| Terra::new());
    let scene = terra.path("scene.tif").display().to_string();
    let pattern: Vec<[u8; 3]> = (0..256 * 256).map(|index| ground(0)(index % 256, index / 256)).collect();
    Scene { pixel: 0.9, width: 4500, height: 2500, ..Scene::default() }
        .photo(scene.as_ref(), |x, y| pattern[(y % 256 * 256 + x % 256) as usize]);
    unbroken.ok(&["load", &scene]);

    let mut load = terra.command(&["load", &scene]);
    let mut load =
        load.env("TERRA_CHECKPOINT_SECONDS", "0").env("RAYON_NUM_THREADS", "1").stdout(Stdio::null()).spawn().unwrap();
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
