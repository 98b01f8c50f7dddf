use std::path::PathBuf;

use super::*;

/// The names of the first file's sidecars, or the message that rejects it.
fn sidecars_of_first(names: &str) -> String {
    let paths: Vec<PathBuf> = names.split(' ').map(|name| Path::new("/delivery").join(name)).collect();
    let mut folders = Folders::default();
    for path in &paths {
        folders.add(Source::File(path.clone()));
    }
    match Siblings::of(&paths[0], &mut folders).sidecars() {
        Ok(sidecars) => sidecars.all().into_iter().flatten().map(Source::name).collect::<Vec<_>>().join(" "),
        Err(cause) => cause.to_string(),
    }
}

#[test]
fn each_picture_has_its_own_sidecars() {
    for (files, expected) in [
        ("tileA.jpg tilea.jpg tileA.jgw tilea.jgw tilea.prj tileA.PRJ", "tileA.jgw tileA.PRJ"),
        ("tileA.jpg tilea.jpg tilea.jgw tileA.wld", "tileA.wld"),
        ("tileA.jpg tilea.jpg tilea.jgw tilea.jpg.msk", ""),
        ("tileA.jpg tilea.png tilea.wld", ""),
        ("a.JPG a.jpg a.jgw a.JGW a.jpg.aux.xml", "a.JGW"),
        ("a.jpg a.JPG a.JGW a.jgw a.jpg.aux.xml", "a.jgw a.jpg.aux.xml"),
        ("a.tif a.jpg a.prj", "a.prj"),
        ("a.jpg a.jpw", "a.jpw"),
        ("a.jpeg a.jpgw", "a.jpgw"),
        ("a.jpg a.jpw a.jgw", "a.jgw"),
        ("a.j2k a.j2w", "a.j2w"),
        ("a.tiff a.tifw", "a.tifw"),
        ("a.tif a.tif.tfw a.tif.prj", "a.tif.tfw a.tif.prj"),
        ("a.sid a.sdw", "a.sdw"),
        ("a.jpg a.tif a.tfw", ""),
    ] {
        assert_eq!(sidecars_of_first(files), expected, "{files}");
    }
}

#[test]
fn a_sidecar_in_another_case_serves_unless_it_could_be_another_pictures() {
    for (files, expected) in [
        ("TILE.TIF tile.tfw Tile.Prj tile.tif.msk", "tile.tfw Tile.Prj tile.tif.msk"),
        ("ЛИСТ.jpg лист.jgw", "лист.jgw"),
        ("TILE.TIF tile.jpg tile.tfw", "tile.tfw"),
        ("TILE.TIF TILE.JPG tile.prj", "tile.prj"),
        ("tileA.jpg tilea.jpg tilea.jgw TILEA.JGW", "TILEA.JGW"),
    ] {
        assert_eq!(sidecars_of_first(files), expected, "{files}");
    }
    for files in ["tileA.jpg tilea.jpg TILEA.JGW", "tileA.jpg TILEA.JGW tilea.jgw"] {
        assert!(sidecars_of_first(files).starts_with("it is not clear whether TILEA.JGW"), "{files}");
    }
}
