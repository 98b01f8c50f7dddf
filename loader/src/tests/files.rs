//! Files with awkward names, and files that change under a load.

use std::fs;

use terra_raster::{Picture, Rgba, jpeg};

use super::site::{Site, actions};
use crate::{CollarMode, LoadOptions, Monitor, Progress, Rejection, SceneAction, Settings};

#[test]
fn a_mask_whose_name_is_in_another_case_is_applied() {
    let [plain, other_case] = ["TILE.png.msk", "tile.PNG.MSK"].map(|name| {
        let site = Site::new();
        site.photo("in/TILE.png", 0.0, 1);
        site.mask("in/TILE.png", 40);
        fs::rename(site.path("in/TILE.png.msk"), site.path("in").join(name)).unwrap();
        assert_eq!(actions(&site.load("in")), [SceneAction::Added]);
        site.tiles()
    });
    assert!(plain == other_case);
}

#[test]
fn a_jpeg_that_is_truncated_during_its_load_is_rejected_and_the_rest_load() {
    let site = Site::new();
    site.photo("in/whole.png", 0.0, 1);
    let mut random = fastrand::Rng::with_seed(6);
    let noise = Picture::from_fn(600, 600, |_, _| Rgba::grey(random.u8(60..200)));
    let path = site.path("in/shrinking.jpg");
    fs::write(&path, jpeg::encode(&noise, jpeg::Quality::Photo).unwrap()).unwrap();
    fs::write(path.with_extension("jgw"), "1 0 0 -1 420200.5 4509999.5").unwrap();
    fs::write(path.with_extension("prj"), "EPSG:32612").unwrap();

    // By then the file is open and hashed. With no search for a collar, none of it has been decoded.
    let truncate_once_inspected = Monitor::new(|progress| {
        if matches!(progress, Progress::Inspecting { done, files } if done == files) {
            fs::File::options().write(true).open(&path).unwrap().set_len(10_000).unwrap();
        }
    });
    let settings = Settings { collar: Some(CollarMode::Keep), ..Settings::default() };
    let options = LoadOptions { settings: settings.clone(), ..LoadOptions::default() };
    let summary = site.try_load("in", &options, &truncate_once_inspected).unwrap();

    let [reject] = &summary.rejects[..] else { panic!("{:?}", summary.rejects) };
    assert_eq!(reject.path, path);
    assert!(matches!(reject.cause, Rejection::Read(terra_reader::Error::Truncated)), "{}", reject.cause);
    site.assert_is_fresh_load_of("in/whole.png", settings);
}
