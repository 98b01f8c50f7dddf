//! A server whose one mirror is behind, and whose caches are full of what it may no longer serve.

use super::*;

fn move_mirror(terra: &Terra, number: u32, from: &str, to: &str) {
    let path = |folder| terra.path(&format!("{folder}/mirror-{number}"));
    std::fs::rename(path(from), path(to)).unwrap();
}

/// One for each cache: by URL, of pictures, of decoded pixels, and of cutouts that are read in ranges.
fn statuses(server: &Server, [lon, lat]: [f64; 2]) -> [u16; 4] {
    let [z, x, y] = xyz(17, [lon, lat]);
    let cutout = format!("/api/cutout?theme=photo&lon={lon}&lat={lat}&width=50");
    [
        server.get(TILE).status,
        server.get(&format!("/xyz/photo/{z}/{x}/{y}")).status,
        server.get(&cutout).status,
        server.get_with(&cutout, &[("Range", "bytes=0-99")]).status,
    ]
}

#[test]
fn no_cache_serves_a_theme_once_it_is_withheld() {
    let terra = one_photo();
    load(&terra, "east.tif", Scene { corner: [430_000.0, 4_510_000.0], ..Scene::default() }, &["--vintage", "2021"]);
    // The server sees the warehouse through a folder of its own, in which the mirrors fall behind.
    let copy =
        std::process::Command::new("cp").arg("-r").args([terra.path("warehouse"), terra.path("behind")]).status();
    assert!(copy.unwrap().success());
    move_mirror(&terra, 1, "behind", "away");
    move_mirror(&terra, 2, "behind", "away");
    let server = terra.serve(&["--warehouse", "behind"]);
    let point = degrees(&server, "12N", 420_200.0, 4_509_800.0);
    assert!(statuses(&server, point).iter().all(|status| [200, 206].contains(status)));

    terra.ok(&["withdraw", "photo.tif"]);
    std::fs::copy(terra.path("warehouse/witness"), terra.path("later")).unwrap();
    std::fs::rename(terra.path("later"), terra.path("behind/witness")).unwrap();
    eventually(|| server.get(TILE).status == 503);
    assert_eq!(statuses(&server, point), [503; 4]);
    assert_eq!(server.metric("terra_withheld_themes"), 1);
    assert!(server.status()["problems"].to_string().contains("photo"));
}

#[test]
fn a_lone_mirror_with_no_witness_serves_only_its_status() {
    let terra = one_photo();
    move_mirror(&terra, 1, "warehouse", "away");
    move_mirror(&terra, 2, "warehouse", "away");
    std::fs::remove_file(terra.path("warehouse/witness")).unwrap();
    let server = terra.serve(&[]);
    for path in [TILE, "/api/themes", "/stac/search", "/wms", "/ready"] {
        assert_eq!(server.get(path).status, 503, "{path}");
    }
    assert_eq!([server.get("/health").status, server.get("/status").status], [200; 2]);
    assert!(!server.json("/api/status").to_string().contains("photo"));
    assert!(server.status()["problems"].to_string().contains("withheld"));
}
