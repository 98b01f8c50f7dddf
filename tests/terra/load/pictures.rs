//! What users of other tools report going wrong with photos and maps.

use terra_raster::{Coverage, Picture, Pixel};

use super::{Window, difference, drawn};
use crate::harness::{Scene, Terra, ground};

fn load_each(terra: &Terra, themes: &[&str], options: &[&str]) {
    for theme in themes {
        terra.ok(&[&["load", theme, "--theme", theme], options].concat());
    }
}

#[test]
fn a_collar_is_transparent_with_no_fringe() {
    let terra = Terra::new();
    terra.python(
        r#"
y, x = np.mgrid[:400, :400] - 199.5
def turned(degrees, inset=0):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return 200 / (c + s) - inset - np.maximum(abs(x * c + y * s), abs(y * c - x * s))
def photo(path, depth, fill, options="", soft=False):
    share = np.clip(depth + 0.5, 0, 1) if soft else depth > 0
    write(path, (ground() * share + fill * (1 - share)).astype("u1"), options)
    write("truth-" + path.split("/")[0] + "/a.tif", ground(), mask=depth > 0)
photo("black/a.tif", turned(3), 0)
photo("diamond/a.tif", turned(44, 9), 255)
photo("blended/a.tif", turned(11), 0, soft=True)
photo("speckled/a.jpg", turned(7, 5), 0, "QUALITY=75")
photo("white/a.tif", turned(20), 255, "COMPRESS=JPEG PHOTOMETRIC=YCBCR")
write("dark/a.tif", (ground() // 14 * (turned(9) > 0)).astype("u1"))
write("truth-dark/a.tif", ground() // 14, mask=turned(9) > 0)
noise = np.random.default_rng(0).integers(0, 13, (3, 400, 400))
write("noisy/a.tif", np.where(turned(6) > 0, ground(), noise).astype("u1"))
write("truth-noisy/a.tif", ground(), mask=turned(6) > 0)
shadowed = np.where(np.sin(x / 9) * np.sin(y / 13) > -0.4, 5, ground())
write("shadowed/a.tif", (shadowed * (turned(9) > 0)).astype("u1"))
write("truth-shadowed/a.tif", shadowed.astype("u1"), mask=turned(9) > 0)
write("tagged/a.tif", np.where(turned(5) > 0, ground(), 255).astype("u1"), "COMPRESS=JPEG PHOTOMETRIC=YCBCR", nodata=255)
write("truth-tagged/a.tif", ground(), mask=turned(5) > 0)
write("opaque/a.tif", np.concatenate([ground() * (turned(5) > 0), np.full((1, 400, 400), 255, "u1")]), "PHOTOMETRIC=RGB ALPHA=YES")
write("truth-opaque/a.tif", ground(), mask=turned(5) > 0)
photo("notched/a.tif", np.maximum(23 - x, 37 - y), 0)
"#,
    );
    for (theme, most_lost) in [
        ("black", 0),
        ("diamond", 0),
        ("notched", 0),
        ("dark", 0),
        ("shadowed", 0),
        ("opaque", 0),
        ("tagged", 2500),
        ("noisy", 0),
        ("blended", 2000),
        ("speckled", 2500),
        ("white", 2500),
    ] {
        let truth = format!("truth-{theme}");
        load_each(&terra, &[theme, &truth], &[]);
        let stored = terra.stored();
        let [picture, truth] = [theme, &truth].map(|theme| stored.picture(Window::of(theme)));
        let pairs = || picture.pixels().iter().zip(truth.pixels());
        let left = pairs().filter(|(ours, truth)| !ours.is_empty() && truth.is_empty()).count();
        let lost = pairs().filter(|(ours, truth)| ours.is_empty() && !truth.is_empty()).count();
        let worst = pairs()
            .filter(|(ours, _)| !ours.is_empty())
            .map(|(ours, truth)| ours.0[1].abs_diff(truth.0[1]))
            .max()
            .unwrap();
        assert!(left == 0 && lost <= most_lost && worst < 45, "{theme}: {left} left, {lost} lost, off by {worst}");
    }
    terra.ok(&["load", "black", "--theme", "kept", "--collar", "keep"]);
    assert_eq!(terra.stored().picture(Window::of("kept")).coverage(), Coverage::Full);
}

#[test]
fn deep_imagery_loses_its_collar_too() {
    let terra = Terra::new();
    terra.python(
        r#"
y, x = np.mgrid[:400, :400]
for name, fill, kind in [("zero", 0, "u2"), ("one", 1, "u2"), ("white", 4095, "u2"), ("void", -9999, "f4")]:
    write(name + "/a.tif", np.where(x > 20 + y / 7.1, ground().astype(kind) * 9 + 400, fill).astype(kind))
write("truth/a.tif", ground(), mask=x > 20 + y / 7.1)
"#,
    );
    load_each(&terra, &["zero", "one", "white", "void", "truth"], &[]);
    let stored = terra.stored();
    assert!(stored.picture(Window::of("zero")).mask() == stored.picture(Window::of("truth")).mask());
    for theme in ["one", "white", "void"] {
        assert!(stored.theme(theme) == stored.theme("zero"), "{theme}: the fill has no say in the stretch");
    }
}

#[test]
fn shadows_snow_roofs_and_paper_stay_even_at_the_border() {
    let terra = Terra::new();
    terra.python(
        r#"
y, x = np.mgrid[:400, :400]
paint = lambda where, level: np.where(where, level, ground()).astype("u1")
write("shadow/a.tif", paint(x + 25 * np.sin(y / 17) + 9 * np.sin(y / 5) < 120 - y / 4, 0))
write("snow/a.tif", np.clip(ground() + (300.0 - y), 0, 255).astype("u1"))
write("roofs/a.tif", paint((x < 70) & (y < 50) | (y > 340) & (abs(x - 200) < 70), 255))
write("lake/a.tif", paint(np.hypot(x, y) < 180, 0))
write("paper/a.tif", ((x > 60) & (y > 90) & (x % 9 < 2)).astype("u1")[None], palette=[(255, 255, 255), (150, 90, 30)])
"#,
    );
    let themes = ["shadow", "snow", "roofs", "lake", "paper"];
    load_each(&terra, &themes, &[]);
    let stored = terra.stored();
    themes.iter().for_each(|theme| assert_eq!(drawn(&stored.picture(Window::of(theme))), 400 * 400, "{theme}"));
}

#[test]
fn a_shadow_that_touches_a_collar_stays() {
    let terra = Terra::new();
    terra.python(
        "y, x = np.mgrid[:400, :400]\nwrite('a.tif', np.where((x < 30 + y / 20) | (np.hypot(x - 45, y - 200) < 30), 0, ground()).astype('u1'))",
    );
    terra.ok(&["load", "a.tif"]);
    let picture = terra.stored().picture(Window::of("photo"));
    assert!(picture.get(35, 200).is_empty() && !picture.get(45, 200).is_empty());
}

#[test]
fn infrared_tagged_as_alpha_is_opaque_and_can_be_shown() {
    let terra = Terra::new();
    terra.python("p = ground(bands=4)\nwrite('naip/a.tif', p, 'PHOTOMETRIC=RGB ALPHA=YES')\nwrite('rgb/a.tif', p[:3])\nwrite('false/a.tif', p[[3, 0, 1]])");
    load_each(&terra, &["naip", "rgb", "false"], &[]);
    terra.ok(&["load", "naip", "--theme", "infrared", "--bands", "4,1,2"]);
    terra.ok(&["load", "naip", "--theme", "alpha", "--alpha", "4"]);
    let stored = terra.stored();
    assert!(stored.theme("naip") == stored.theme("rgb") && stored.theme("infrared") == stored.theme("false"));
    assert_eq!(stored.picture(Window::of("alpha")).coverage(), Coverage::Partial);
}

#[test]
fn infrared_over_water_or_snow_makes_no_holes() {
    let terra = Terra::new();
    terra.python(
        r#"
water, snow = ground(bands=4), ground(bands=4)
water[3] = 12
snow[3, 20:] = 255
write("water/a.tif", water, "PHOTOMETRIC=RGB ALPHA=YES")
write("snow/a.tif", snow, "PHOTOMETRIC=RGB ALPHA=NO TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=16")
"#,
    );
    load_each(&terra, &["water", "snow"], &[]);
    assert!(
        ["water", "snow"].iter().all(|theme| terra.stored().picture(Window::of(theme)).coverage() == Coverage::Full)
    );
}

#[test]
fn deep_neighbours_share_the_stretch_of_the_first_load() {
    let terra = Terra::new();
    terra.python(
        r#"
deep = ground().astype("u2") * 12 + 5000
east = deep.copy()
east[:, :, 200:] += 900
write("west.tif", deep)
write("east.tif", east, at=(420400, 1, 0, 4510000, 0, -1))
write("other.tif", ground().astype("u2") * 250 + 20000, at=(420800, 1, 0, 4510000, 0, -1))
"#,
    );
    terra.ok(&["load", "west.tif"]);
    terra.ok(&["load", "east.tif"]);
    terra.run(&["load", "other.tif"]).exits(3).says("--stretch");
    let stored = terra.stored();
    let [west, east] = [420_000.0, 420_400.0]
        .map(|x| stored.picture(Window { corner: [x, 4_510_000.0], size: [200, 400], ..Window::of("photo") }));
    assert_eq!(difference(&west, &east), (0.0, 0));
    let levels = || west.pixels().iter().map(|pixel| pixel.0[1]);
    assert!(levels().min().unwrap() < 50 && levels().max().unwrap() > 200);
}

#[test]
fn palettes_are_expanded_before_resampling_and_thin_lines_stay_crisp() {
    let terra = Terra::new();
    terra.python(
        r#"
y, x = np.mgrid[:200, :200]
lines, colours = (x % 10 == 0).astype("u1")[None] * 2, [(255, 255, 255), (0, 0, 255), (200, 0, 0)]
write("in/a.tif", lines, palette=colours, at=(420000.3, 1, 0, 4510000, 0, -1))
write("in/b.tif", 2 - lines, palette=colours[::-1], at=(420200.3, 1, 0, 4510000, 0, -1))
"#,
    );
    terra.ok(&["load", "in"]);
    let picture = terra.stored().picture(Window::of("topo"));
    for x in [50, 250] {
        let [line, paper] = [x, x + 3].map(|x| picture.get(x, 100).0);
        assert!(
            line[0] > 200 && line[1] < 90 && line[2] < 90 && paper.iter().all(|level| *level > 245),
            "{line:?} {paper:?}"
        );
    }
}

#[test]
fn a_printed_margin_never_covers_the_next_sheet() {
    let terra = Terra::new();
    let corner = terra.python(
        r#"
to_degrees = osr.CoordinateTransformation(system("EPSG:26716"), system("EPSG:4267"))
def sheet(path, west, colour, is_crop=False):
    x0, y0, _ = to_degrees.GetInverse().TransformPoint(west, 40.125)
    at = (x0 - 1500, 20, 0, y0 + 1200, 0, -20)
    rows, columns = np.mgrid[:860, :690] + 0.5
    points = np.array(to_degrees.TransformPoints(np.stack([at[0] + 20 * columns.ravel(), at[3] - 20 * rows.ravel()], 1)))
    lon, lat = points[:, 0].reshape(rows.shape), points[:, 1].reshape(rows.shape)
    inside = (abs(lon - west - 0.0625) < 0.0627) & (abs(lat - 40.0625) < 0.0627) | is_crop
    paper = np.hypot(rows - 400, columns - 350) < 60
    pixels = np.where(inside & ~paper, 1, np.where(~inside & (rows % 90 < 3) & (columns % 70 < 30), 2, 0))
    write(path, pixels.astype("u1")[None], crs="EPSG:26716", at=at, palette=[(255, 255, 255), colour, (0, 0, 0)])
sheet("in/a.tif", -85.875, (40, 200, 40))
sheet("in/b.tif", -85.75, (40, 40, 200))
sheet("crop.tif", -85.75, (40, 40, 200), is_crop=True)
print(json.dumps(osr.CoordinateTransformation(system("EPSG:4267"), system("EPSG:32616")).TransformPoint(-85.75, 40.0625)[:2]))
"#,
    );
    terra.ok(&["load", "in"]);
    terra.run(&["load", "crop.tif", "--theme", "crop", "--dry-run"]).says("margin    none");
    let [x, y]: [f64; 2] = serde_json::from_str(&corner).unwrap();
    let corner = [(x / 16.0).round() * 16.0 - 400.0 * 16.0, (y / 16.0).round() * 16.0 + 200.0 * 16.0];
    let picture = terra.stored().picture(Window { theme: "topo", scale: 14, zone: "16N", corner, size: [800, 400] });
    assert_eq!(picture.coverage(), Coverage::Full, "white paper within the map stays, and the join has no gap");
    assert!((0..400).all(|y| (300..500).all(|x| picture.get(x, y).0[0] < 90)));
    assert!(picture.get(397, 200).0[1] > 180 && picture.get(403, 200).0[2] > 180);
}

#[test]
fn a_sheet_passed_on_in_a_newer_datum_is_clipped_to_the_quadrangle_that_it_shows() {
    let terra = Terra::new();
    terra.python(
        r#"
rows, columns = np.mgrid[:1000, :1000] + 0.5
inside = ((abs(rows - 500) < 417) & (abs(columns - 500) < 417)).astype("u1")[None]
for name, datum in [("old", "EPSG:4267"), ("new", "EPSG:4269")]:
    write("sheet.tif", inside, crs=datum, at=(-122.0125, 0.00015, 0, 38.1375, 0, -0.00015), palette=[(255, 255, 255), (40, 200, 40)])
    gdal.Warp(name + ".tif", "sheet.tif", dstSRS="EPSG:26910").Close()
"#,
    );
    terra.run(&["load", "old.tif", "--dry-run"]).says("quadrangle in NAD27");
    terra.run(&["load", "new.tif", "--dry-run"]).says("quadrangle in NAD83");
}

#[test]
fn a_cutline_keeps_only_its_polygons() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("a.tif"), ground(0));
    let ring = |low: i32, high: i32| {
        [[low, low], [high, low], [high, high], [low, high], [low, low]].map(|[x, y]| [420_000 + x, 4_509_600 + y])
    };
    let crs = serde_json::json!({"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32612"}});
    let polygon = serde_json::json!({"type": "Polygon", "crs": crs, "coordinates": [ring(50, 350), ring(100, 200)]});
    std::fs::write(terra.path("area.geojson"), polygon.to_string()).unwrap();
    terra.ok(&["load", "a.tif", "--cutline", "area.geojson"]);
    assert_eq!(drawn(&terra.stored().picture(Window::of("photo"))), 300 * 300 - 100 * 100);
}

#[test]
fn mixed_scenes_make_one_mosaic_with_the_finer_on_top() {
    let terra = Terra::new();
    terra.python(
        r#"
flat = lambda side, *levels: np.ones((len(levels), side, side), "u1") * np.array(levels, "u1")[:, None, None]
write("in/z-coarse.tif", flat(100, 90), at=(419200, 16, 0, 4510400, 0, -16))
fine = flat(200, 200, 60, 60, 255)
fine[3, 90:170, 90:170] = 0
write("in/a-fine.tif", fine, "PHOTOMETRIC=RGB ALPHA=YES", at=(420000, 2, 0, 4510000, 0, -2))
"#,
    );
    terra.ok(&["load", "in"]);
    let stored = terra.stored();
    for (scale, side) in [(14, 100), (15, 50), (16, 25)] {
        let picture = stored.picture(Window {
            scale,
            corner: [419_200.0, 4_510_400.0],
            size: [side, side],
            ..Window::of("photo")
        });
        assert_eq!(picture.coverage(), Coverage::Full);
        assert!(picture.get(side * 57 / 100, side * 32 / 100).0[0] > 160 && picture.get(2, 2).0[0].abs_diff(90) < 4);
    }
    let served = terra_raster::jpeg::decode(&terra.serve(&[]).get("/tiles/photo/11/12N/1050/11274").body).unwrap();
    assert!(
        served.get(20, 20).0[0] > 190 && served.get(130, 130).0[0] < 110,
        "the coarse scene shows through the fine one's hole"
    );
}

#[test]
fn a_picture_in_pieces_has_no_line_at_the_joins() {
    let [whole, pieces] = [(); 2].map(|()| Terra::new());
    let scene = Scene { epsg: 3566, corner: [1_520_000.0, 7_450_000.0], pixel: 3.0, width: 600, height: 600 };
    scene.photo(&whole.path("in/whole.tif"), ground(0));
    for (left, top, width, height) in [(0, 0, 251, 333), (251, 0, 349, 333), (0, 333, 251, 267), (251, 333, 349, 267)] {
        let corner = [scene.corner[0] + 3.0 * f64::from(left), scene.corner[1] - 3.0 * f64::from(top)];
        Scene { corner, width, height, ..scene }
            .photo(&pieces.path(&format!("in/{left}-{top}.tif")), |x, y| ground(0)(left + x, top + y));
    }
    let [whole, pieces] = [whole, pieces].map(|terra| (terra.ok(&["load", "in"]), terra.stored()).1);
    assert!(whole.0.keys().eq(pieces.0.keys()));
    for (expected, tile) in whole.0.values().zip(pieces.0.values()) {
        let [expected, picture]: [Picture; 2] =
            [expected, tile].map(|tile| terra_raster::jpeg::decode(&tile.jpeg).unwrap());
        assert!(difference(&expected, &picture).1 <= 8, "{:?}", difference(&expected, &picture));
    }
    assert!(whole.0.values().zip(pieces.0.values()).all(|(a, b)| a.mask == b.mask));
}
