//! The same picture gives the same tiles, however it is stored.

use std::io::Write;

use terra_raster::Pixel;

use super::{Window, difference, drawn};
use crate::harness::{Scene, Terra, ground};

/// Loads each file in a folder as a vintage of its own, in one load, and holds each against the first.
#[track_caller]
fn assert_alike(terra: &Terra, script: &str, options: &[&str], most_mean_difference: f64) {
    let names = terra.python(&format!("names = []\ndef to(name):\n    names.append(name)\n    return f'in/{{1900 + len(names)}}/{{name}}'\n{script}\nprint(*names, sep='\\n')"));
    terra.ok(&[&["load", "in", "--theme", "t"], options].concat());
    let all = terra.stored();
    let layer = |index: usize| {
        let tiles = all.0.iter().filter(|((layer, _), _)| layer.vintage.year() == Some(1901 + index as u16));
        super::Stored(tiles.map(|(key, tile)| (key.clone(), tile.clone())).collect()).picture(Window::of("t"))
    };
    let expected = layer(0);
    assert!(drawn(&expected) > 10_000);
    for (index, name) in names.lines().enumerate().skip(1) {
        let (picture, most) = (layer(index), most_mean_difference);
        assert!(picture.mask() == expected.mask(), "{name} has other pixels");
        assert!(difference(&picture, &expected).0 <= most, "{name} differs by {:?}", difference(&picture, &expected));
    }
}

#[test]
fn every_lossless_layout_and_codec_gives_the_same_pixels() {
    let script = r#"
pixels = ground(2100, 150)
write(to("plain.tif"), pixels)
for options in [
    "BIGTIFF=YES", "ENDIANNESS=BIG", "BIGTIFF=YES ENDIANNESS=BIG TILED=YES", "BLOCKYSIZE=150", "INTERLEAVE=BAND",
    "TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=16", "COMPRESS=PACKBITS", "COMPRESS=LZW", "COMPRESS=LZW PREDICTOR=2 BLOCKYSIZE=7",
    "COMPRESS=DEFLATE PREDICTOR=2 TILED=YES INTERLEAVE=BAND", "COMPRESS=ZSTD BLOCKYSIZE=150", "COMPRESS=LERC TILED=YES",
    "COMPRESS=LERC_ZSTD", "COMPRESS=LERC_DEFLATE INTERLEAVE=BAND", "COMPRESS=WEBP WEBP_LOSSLESS=YES TILED=YES",
]:
    write(to(options + ".TIFF"), pixels, options)
write(to("world.PNG"), pixels, "WORLDFILE=YES")
def blue_first(scene):
    for band, colour in enumerate([gdal.GCI_BlueBand, gdal.GCI_GreenBand, gdal.GCI_RedBand]):
        scene.GetRasterBand(band + 1).SetColorInterpretation(colour)
write(to("bgr.tif"), pixels[::-1], edit=blue_first)
"#;
    assert_alike(&Terra::new(), script, &[], 0.0);
}

#[test]
fn one_huge_strip_is_streamed() {
    let script = r#"
pixels = np.tile(ground(), (1, 4, 9))
write(to("plain.tif"), pixels, "TILED=YES")
for options in ["COMPRESS=LZW", "COMPRESS=DEFLATE ZLEVEL=1 INTERLEAVE=BAND", "COMPRESS=PACKBITS", "COMPRESS=ZSTD ZSTD_LEVEL=1"]:
    write(to(options + ".tif"), pixels, options + " BLOCKYSIZE=1600")
"#;
    assert_alike(&Terra::new(), script, &[], 0.0);
}

#[test]
fn lossy_codecs_give_nearly_the_same_pixels() {
    let script = r#"
pixels = ground()
write(to("plain.tif"), pixels)
for options in ["COMPRESS=JPEG PHOTOMETRIC=YCBCR TILED=YES", "COMPRESS=JPEG PHOTOMETRIC=RGB BLOCKYSIZE=48",
                "COMPRESS=JPEG JPEGTABLESMODE=0 INTERLEAVE=BAND", "COMPRESS=WEBP WEBP_LEVEL=95"]:
    write(to(options + ".tif"), pixels, options + " JPEG_QUALITY=95")
write(to("large.jpg"), np.pad(pixels, ((0, 0), (0, 3700), (0, 3700)), "edge"), "QUALITY=95")
write(to("baseline.jpg"), pixels, "QUALITY=95")
write(to("progressive.JPG"), pixels, "QUALITY=95 PROGRESSIVE=ON")
"#;
    assert_alike(&Terra::new(), script, &[], 2.0);
}

#[test]
fn jpeg_2000_is_placed_by_either_kind_of_box() {
    let script = r#"
import io
from PIL import Image
pixels = ground(2300, 2100)
write(to("plain.tif"), pixels)
write("tiny.tif", pixels[:1, :1, :1])
box = lambda kind, body: (len(body) + 8).to_bytes(4, "big") + kind + body
gml = b'''<a xmlns:g="g"><g:RectifiedGrid><g:Point srsName="urn:ogc:def:crs:EPSG::32612"><g:pos>420000.5 4509999.5</g:pos>
</g:Point><g:offsetVector>1 0</g:offsetVector><g:offsetVector>0 -1</g:offsetVector></g:RectifiedGrid></a>'''
geojp2 = box(b"uuid", bytes.fromhex("b14bf8bd083d4b43a5ae8cd7d5a6ce03") + open("tiny.tif", "rb").read())
for name, extra, tile in [("geo.jp2", geojp2, (256, 256)), ("gml.JP2", box(b"asoc", box(b"asoc", box(b"xml ", gml))), None)]:
    encoded = io.BytesIO()
    Image.fromarray(pixels.transpose(1, 2, 0)).save(encoded, "JPEG2000", tile_size=tile)
    head, tail = encoded.getvalue().split(b"jp2c", 1)
    text(path := to(name), "")
    open(path, "wb").write(head[:-4] + extra + head[-4:] + b"jp2c" + tail)
"#;
    let terra = Terra::new();
    assert_alike(&terra, script, &[], 0.0);
    // That looks at one corner. The untiled file is decoded in nine windows, by decoders that are used again.
    let all = terra.stored();
    let [plain, tiled, untiled] = [1901, 1902, 1903].map(|year| {
        let tiles = all.0.iter().filter(|((layer, _), _)| layer.vintage.year() == Some(year));
        tiles.map(|((_, key), tile)| (key, tile)).collect::<Vec<_>>()
    });
    assert!(plain.len() > 130 && tiled == plain && untiled == plain);
}

#[test]
fn every_depth_gives_the_same_pixels_under_one_stretch() {
    let script = r#"
pixels = ground(bands=1) // 2
write(to("plain.tif"), pixels)
for kind in ["i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]:
    write(to(kind + ".tif"), pixels.astype(kind), "COMPRESS=LZW PREDICTOR=2 ENDIANNESS=BIG")
    write(to(kind + "-plain.tif"), pixels.astype(kind))
for kind, options in [("u1", "NBITS=7"), ("u2", "NBITS=11"), ("u2", "NBITS=12 TILED=YES ENDIANNESS=BIG"), ("u4", "NBITS=24"),
                      ("u4", "NBITS=24 ENDIANNESS=BIG"),
                      ("f4", "NBITS=16"), ("f4", "COMPRESS=ZSTD PREDICTOR=3"), ("f8", "COMPRESS=DEFLATE PREDICTOR=3"), ("f4", "COMPRESS=LERC")]:
    write(to(kind + options + ".tif"), pixels.astype(kind), options)
write(to("deep.png"), pixels.astype("u2"))
write(to("white.tif"), 255 - pixels, "PHOTOMETRIC=MINISWHITE")
write(to("deep-white.tif"), 65535 - pixels.astype("u2"), "PHOTOMETRIC=MINISWHITE")
"#;
    assert_alike(&Terra::new(), script, &["--kind", "photo", "--stretch", "0,127"], 0.0);
}

#[test]
fn a_negative_gets_the_same_stretch_as_its_positive() {
    let script = r#"
pixels = ground(bands=1).astype("u2") * 16 + 40
write(to("plain.tif"), pixels)
write(to("white.tif"), 65535 - pixels, "PHOTOMETRIC=MINISWHITE")
"#;
    assert_alike(&Terra::new(), script, &[], 1.0);
}

#[test]
fn a_stretch_for_deep_scenes_spares_those_of_eight_bits() {
    let script = r#"
write(to("plain.tif"), ground())
write(to("deep.tif"), ground().astype("u2") * 16)
"#;
    assert_alike(&Terra::new(), script, &["--stretch", "0,4080"], 1.0);
}

#[test]
fn one_bit_scans_match_in_every_fax_coding_and_polarity() {
    let script = r#"
bits = (ground(397, bands=1) > 150).astype("u1")
bits[:, :9] = 1
write(to("plain.tif"), bits * 255)
for options in ["COMPRESS=NONE", "COMPRESS=CCITTRLE", "COMPRESS=CCITTFAX3", "COMPRESS=CCITTFAX4", "COMPRESS=CCITTFAX4 TILED=YES"]:
    write(to(options + ".tif"), bits, "NBITS=1 " + options)
write(to("white.tif"), 1 - bits, "NBITS=1 PHOTOMETRIC=MINISWHITE COMPRESS=CCITTFAX4")
write(to("palette.tif"), 3 - bits, "NBITS=2", palette=[(9, 9, 9), (9, 9, 9), (255, 255, 255), (0, 0, 0)])
write(to("palette.png"), bits, "NBITS=4", palette=[(0, 0, 0), (255, 255, 255)])
"#;
    assert_alike(&Terra::new(), script, &["--kind", "topo"], 0.0);
}

#[test]
fn every_way_of_marking_no_data_hides_the_same_pixels() {
    let script = r#"
pixels, (y, x) = ground(), np.mgrid[:400, :400]
inside = (np.hypot(x - 200, y - 200) < 150) & ((x >= 128) | (y >= 128))
alpha = np.concatenate([pixels, [inside.astype("u1") * 255]])
write(to("alpha.tif"), alpha, "PHOTOMETRIC=RGB ALPHA=YES")
write(to("untagged.tif"), alpha, "PHOTOMETRIC=RGB ALPHA=NO")
write(to("lerc.tif"), alpha, "PHOTOMETRIC=RGB ALPHA=YES COMPRESS=LERC")
write(to("alpha.png"), alpha)
write(to("black.tif"), pixels * inside, nodata=0)
write(to("grey.tif"), np.where(inside, pixels, 7).astype("u1"), nodata=7)
write(to("sparse.tif"), pixels * inside, "TILED=YES BLOCKXSIZE=64 BLOCKYSIZE=64 SPARSE_OK=YES", nodata=0)
write(to("inner.tif"), pixels, "COMPRESS=DEFLATE", mask=inside)
with gdal.config_option("GDAL_TIFF_INTERNAL_MASK", "NO"):
    write(to("outer.tif"), pixels, mask=inside)
"#;
    let terra = Terra::new();
    assert_alike(&terra, script, &[], 0.0);
    assert!(terra.stored().picture(Window::of("t")).get(5, 5).is_empty());
}

#[test]
fn a_zip_loads_with_its_sidecars_and_the_clutter_is_passed_over() {
    let (terra, plain) = (Terra::new(), Terra::new());
    terra.python(
        r#"
with gdal.config_option("GDAL_PAM_ENABLED", "NO"):
    write("scene.png", ground())
    write("in/scene_preview.tif", ground(40, 40), crs=None, at=None)
    write("in/index.jpg", ground(40, 40))
for name in ["readme.txt", "scene.tif.ovr", "scene.xml", "._scene.tif", "index.shp", "report.pdf"]:
    text("in/" + name, "words")
text("scene.prj", system("EPSG:32612").ExportToWkt(["FORMAT=WKT1_ESRI"]))"#,
    );
    let mut zip = zip::ZipWriter::new(std::fs::File::create(terra.path("in/DELIVERY.ZIP")).unwrap());
    let [picture, prj] = ["scene.png", "scene.prj"].map(|name| std::fs::read(terra.path(name)).unwrap());
    for (name, bytes) in [
        ("a/Scene.PNG", &picture[..]),
        ("a/SCENE.PGW", b"1,0\r\n0\r\n0\r\n-1,0\r\n420000,5\r\n4509999,5"),
        ("a/scene.Prj", &prj),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
    assert_eq!(terra.json(&["load", "in"])["scenes"].as_array().unwrap().len(), 1);

    Scene::default().photo(&plain.path("scene.tif"), ground(0));
    plain.ok(&["load", "scene.tif"]);
    let [zipped, plain] = [terra, plain].map(|terra| terra.stored().picture(Window::of("photo")));
    assert!(zipped.mask() == plain.mask() && difference(&zipped, &plain).0 < 8.0);
}

#[test]
fn a_scene_that_is_cut_row_by_row_gives_the_same_tiles() {
    let [in_strips, in_tiles] = ["COMPRESS=ZSTD", "TILED=YES"].map(|options| {
        let terra = Terra::new();
        let turned = "(420000, 0.97, 0.2, 4510000, 0.2, -0.97)";
        terra.python(&format!("write('a.tif', ground(3600, 2000, 1), '{options}', at={turned})"));
        terra.ok(&["load", "a.tif"]);
        terra.stored()
    });
    assert!(in_tiles.0.len() > 250);
    in_strips.assert_same(&in_tiles);
}
