//! Dates from tags and zips, and the advice that comes with each rejection for a date.

use std::io::Write;

use crate::harness::{Scene, Terra, ground};

const SMALL: Scene = Scene { epsg: 32612, corner: [420_000.0, 4_510_000.0], pixel: 1.0, width: 200, height: 200 };

fn vintages(terra: &Terra) -> Vec<String> {
    let status = terra.json(&["status"]);
    let vintages = status["themes"][0]["vintages"].as_array().unwrap();
    vintages.iter().map(|vintage| vintage["vintage"].as_str().unwrap().to_owned()).collect()
}

/// Writes `ortho.tif`, with a capture date in its `.aux.xml`.
fn write_tagged(terra: &Terra, date: &str, pixel: impl Fn(u32, u32) -> [u8; 3]) {
    SMALL.photo(&terra.path("ortho.tif"), pixel);
    let tags = format!(r#"<PAMDataset><Metadata><MDI key="ACQUISITION_DATE">{date}</MDI></Metadata></PAMDataset>"#);
    std::fs::write(terra.path("ortho.tif.aux.xml"), tags).unwrap();
}

#[test]
fn a_flight_that_overwrites_another_has_its_own_day_and_a_redated_correction_is_rejected() {
    let terra = Terra::new();
    for (seed, date) in [(1, "2021-05-12"), (2, "14 June 2021")] {
        write_tagged(&terra, date, ground(seed));
        terra.ok(&["load", "ortho.tif"]);
    }
    write_tagged(&terra, "2021-07-01", |x, y| if x < 30 { [40; 3] } else { ground(2)(x, y) });
    terra.run(&["load", "ortho.tif"]).exits(3).says("--vintage 2021-06-14 to replace");
    let loaded = terra.json(&["load", "ortho.tif", "--vintage", "2021-06-14"]);
    assert_eq!(loaded["scenes"][0]["action"], "replaced");
    assert_eq!(vintages(&terra), ["2021-05-12", "2021-06-14"]);
}

#[test]
fn a_zips_name_dates_its_tiles_and_their_numbers_do_not() {
    let terra = Terra::new();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(terra.path("County June 2021.zip")).unwrap());
    for column in 0..3 {
        let corner = [420_000.0 + 200.0 * f64::from(column), 4_510_000.0];
        Scene { corner, ..SMALL }.photo(&terra.path("tile.tif"), ground(column));
        zip.start_file(format!("north/ortho_{}.tif", 1999 + column), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&std::fs::read(terra.path("tile.tif")).unwrap()).unwrap();
    }
    zip.finish().unwrap();
    terra.ok(&["load", "County June 2021.zip"]);
    assert_eq!(vintages(&terra), ["2021-06"]);
}

#[test]
fn each_rejection_for_a_date_is_settled_by_the_flag_that_it_names() {
    let terra = Terra::new();
    for (seed, path) in (0..).zip(["2021/a.tif", "2021/b.tif", "new/c.tif", "Pit 07-08-2021/d.tif"]) {
        SMALL.photo(&terra.path(path), ground(seed));
    }
    terra.run(&["load", "2021"]).exits(3).says("give its day with --vintage");
    terra.ok(&["load", "2021/b.tif", "--vintage", "14 Jun 2021"]);
    terra.run(&["load", "new"]).exits(3).says("--vintage undated");
    terra.ok(&["load", "new", "--vintage", "undated"]);
    terra.run(&["load", "Pit 07-08-2021"]).exits(3).says("--vintage 2021-07-08 or --vintage 2021-08-07");
    terra.ok(&["load", "Pit 07-08-2021", "--vintage", "2021-08-07"]);

    terra.ok(&["load", "2021", "new", "Pit 07-08-2021"]);
    assert_eq!(vintages(&terra), ["undated", "2021", "2021-06-14", "2021-08-07"]);
}

#[test]
fn a_file_over_the_one_that_had_its_path_loads_once_that_is_withdrawn() {
    let terra = Terra::new();
    SMALL.photo(&terra.path("ortho.tif"), ground(0));
    let loaded = terra.json(&["load", "ortho.tif"]);
    let id = loaded["scenes"][0]["id"].as_str().unwrap();

    Scene { corner: [420_005.0, 4_510_000.0], ..SMALL }.photo(&terra.path("ortho.tif"), ground(1));
    terra.run(&["load", "ortho.tif"]).exits(3).says(&format!("withdraw {id}"));
    terra.ok(&["withdraw", id]);
    terra.ok(&["load", "ortho.tif"]);
}
