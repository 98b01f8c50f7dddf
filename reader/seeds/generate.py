"""Writes the seed files beside this script: a small georeferenced picture for every codec and layout that Terra reads.

The reader's and the loader's mutation tests damage these files. `pixels.tsv` records what GDAL reads from each, which
the reader's tests hold its own pixels against. Run this with the Python that has GDAL, numpy and Pillow.
"""

import io
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal, gdal_array, osr
from PIL import Image

FOLDER = Path(__file__).parent
# More than one tile of 16 each way, and not a whole number of them.
WIDTH = 26
HEIGHT = 19
UTM_12N = "EPSG:32612"
GEOTRANSFORM = (420_000.0, 1.0, 0.0, 4_510_000.0, 0.0, -1.0)
WORLD_FILE = "1\n0\n0\n-1\n420000.5\n4509999.5\n"
USER_DEFINED_CRS = "+proj=lcc +lat_0=40 +lon_0=-111.5 +lat_1=40.7 +lat_2=41.8 +x_0=400000 +y_0=4500000 +datum=NAD83"
TILED = "TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=16"
MAP_COLOURS = [(255, 255, 255), (0, 0, 0), (0, 151, 164), (203, 0, 23), (131, 66, 37)]
GREYS = [(level, level, level) for level in range(256)]
GEOJP2_UUID = bytes.fromhex("b14bf8bd083d4b43a5ae8cd7d5a6ce03")
GML = b"""<a xmlns:g="g"><g:RectifiedGrid><g:Point srsName="urn:ogc:def:crs:EPSG::32612">
<g:pos>420000.5 4509999.5</g:pos></g:Point>
<g:offsetVector>1 0</g:offsetVector><g:offsetVector>0 -1</g:offsetVector></g:RectifiedGrid></a>"""

# Bands, then rows, then columns.
Pixels = NDArray[np.generic]
Palette = list[tuple[int, int, int]]

ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
PHOTO = np.array([40 + 7 * COLUMNS, 60 + 9 * ROWS, 30 + COLUMNS * ROWS // 3], "u1")
GREY = PHOTO[2:]
INSIDE = np.array([COLUMNS + ROWS > 8], "u1")
WITH_ALPHA = np.concatenate([PHOTO * INSIDE, INSIDE * 255])
MAP = np.array([(COLUMNS // 3 + ROWS // 4) % len(MAP_COLOURS)], "u1")
LINES = (MAP == 1).astype("u1")
HEIGHTS = 1400 + GREY.astype("f4") / 4


def in_memory(pixels: Pixels, palette: Palette | None = None, crs: str = UTM_12N) -> gdal.Dataset:
    scene = gdal.GetDriverByName("MEM").CreateCopy("", gdal_array.OpenArray(pixels))
    scene.SetGeoTransform(GEOTRANSFORM)
    system = osr.SpatialReference()
    system.SetFromUserInput(crs)
    scene.SetSpatialRef(system)
    if palette:
        table = gdal.ColorTable()
        for index, colour in enumerate(palette):
            table.SetColorEntry(index, colour)
        scene.GetRasterBand(1).SetColorTable(table)
    return scene


def write(name: str, scene: gdal.Dataset, options: str = "") -> Path:
    path = FOLDER / name
    with gdal.config_option("GDAL_PAM_ENABLED", "NO"):
        gdal.Translate(path, scene, creationOptions=options.split()).Close()
    if path.suffix != ".tif":
        write_sidecars(path)
    return path


def write_sidecars(picture: Path) -> None:
    picture.with_suffix(".wld").write_text(WORLD_FILE)
    picture.with_suffix(".prj").write_text(in_memory(GREY).GetSpatialRef().ExportToWkt(["FORMAT=WKT1_ESRI"]) + "\n")


def tiffs() -> Iterator[Path]:
    for name, pixels, options in [
        ("plain", PHOTO, "BLOCKYSIZE=5"),
        ("plain-tiled", GREY, TILED),
        ("plain-planar", PHOTO, "INTERLEAVE=BAND"),
        ("plain-11-bit", GREY.astype("u2") * 8, "NBITS=11"),
        ("bigtiff", PHOTO, "BIGTIFF=YES ENDIANNESS=BIG COMPRESS=LZW"),
        ("packbits", PHOTO, "COMPRESS=PACKBITS BLOCKYSIZE=7"),
        ("lzw-16-bit", PHOTO.astype("u2") * 16, "COMPRESS=LZW PREDICTOR=2 ENDIANNESS=BIG PHOTOMETRIC=RGB"),
        ("lzw-alpha", WITH_ALPHA, "COMPRESS=LZW PREDICTOR=2 PHOTOMETRIC=RGB ALPHA=YES"),
        ("deflate-tiled", PHOTO, f"COMPRESS=DEFLATE PREDICTOR=2 {TILED}"),
        ("deflate-planar", PHOTO, f"COMPRESS=DEFLATE INTERLEAVE=BAND {TILED}"),
        ("deflate-sparse", PHOTO * (COLUMNS < 16), f"COMPRESS=DEFLATE SPARSE_OK=YES {TILED}"),
        ("deflate-half-float", HEIGHTS, "COMPRESS=DEFLATE NBITS=16"),
        ("zstd-heights", HEIGHTS, "COMPRESS=ZSTD PREDICTOR=3"),
        ("jpeg-ycbcr", PHOTO, f"COMPRESS=JPEG PHOTOMETRIC=YCBCR {TILED}"),
        ("jpeg-strips", PHOTO, "COMPRESS=JPEG BLOCKYSIZE=8"),
        ("webp-lossy", PHOTO, f"COMPRESS=WEBP {TILED}"),
        ("webp-alpha", WITH_ALPHA, "COMPRESS=WEBP WEBP_LOSSLESS=YES PHOTOMETRIC=RGB ALPHA=YES"),
        ("lerc-heights", HEIGHTS, f"COMPRESS=LERC {TILED}"),
        ("lerc-deflate-alpha", WITH_ALPHA, "COMPRESS=LERC_DEFLATE PHOTOMETRIC=RGB ALPHA=YES"),
        ("lerc-zstd", HEIGHTS.astype("i2"), "COMPRESS=LERC_ZSTD"),
        ("fax-run-lengths", LINES, "NBITS=1 COMPRESS=CCITTRLE"),
        ("fax-group-3", LINES, "NBITS=1 COMPRESS=CCITTFAX3"),
        ("fax-group-4", LINES, "NBITS=1 COMPRESS=CCITTFAX4 PHOTOMETRIC=MINISWHITE"),
    ]:
        yield write(f"{name}.tif", in_memory(pixels), options)
    yield write("palette.tif", in_memory(MAP, MAP_COLOURS), "NBITS=4 COMPRESS=PACKBITS")
    yield write("user-defined-crs.tif", in_memory(GREY, crs=USER_DEFINED_CRS))

    masked = in_memory(PHOTO)
    masked.CreateMaskBand(gdal.GMF_PER_DATASET)
    masked.GetRasterBand(1).GetMaskBand().WriteArray(INSIDE[0] * 255)
    yield write("masked.tif", masked, "COMPRESS=DEFLATE")
    yield write("described.tif", described_heights(), "COMPRESS=DEFLATE")


def described_heights() -> gdal.Dataset:
    scene = in_memory(HEIGHTS.astype("u2") * INSIDE)
    scene.SetMetadata({"TIFFTAG_DATETIME": "2021:06:14 10:30:00", "SENSOR": "lidar"})
    band = scene.GetRasterBand(1)
    band.SetNoDataValue(0)
    band.SetScale(0.5)
    band.SetUnitType("ft")
    return scene


def everyday_pictures() -> Iterator[Path]:
    dated = in_memory(PHOTO)
    dated.SetMetadata({"EXIF_DateTimeOriginal": "2021:06:14 10:30:00"})
    yield write("baseline.jpg", dated)
    yield write("progressive.jpg", in_memory(PHOTO), "PROGRESSIVE=ON")
    yield write("grey-12-bit.jpg", in_memory(GREY.astype("u2") * 16))
    yield write("png-alpha.png", in_memory(WITH_ALPHA))
    yield write("png-16-bit.png", in_memory(HEIGHTS.astype("u2")))
    yield write("png-palette.png", in_memory(MAP, MAP_COLOURS), "NBITS=4")
    yield write("gif-palette.gif", in_memory(MAP, MAP_COLOURS))
    yield write("gif-grey.gif", in_memory(GREY, GREYS), "INTERLACING=ON")
    yield write("lossy.webp", in_memory(PHOTO))
    yield write("lossless-alpha.webp", in_memory(WITH_ALPHA), "LOSSLESS=YES")

    transparent = in_memory(MAP, MAP_COLOURS)
    transparent.GetRasterBand(1).SetNoDataValue(0)
    yield write("gif-transparent.gif", transparent)


def bmps() -> Iterator[Path]:
    """Written by Pillow, because GDAL pads their rows with whatever was in memory."""
    with_palette = Image.fromarray(MAP[0])
    with_palette.putpalette([level for colour in MAP_COLOURS for level in colour])
    for name, picture in [
        ("bmp-colour.bmp", Image.fromarray(PHOTO.transpose(1, 2, 0))),
        ("bmp-palette.bmp", with_palette),
        ("bmp-grey.bmp", Image.fromarray(GREY[0])),
    ]:
        path = FOLDER / name
        picture.save(path)
        write_sidecars(path)
        yield path


def placed_by_aux_xml() -> Path:
    path = FOLDER / "aux-xml.png"
    gdal.Translate(path, described_heights()).Close()
    return path


def box(kind: bytes, body: bytes) -> bytes:
    return (len(body) + 8).to_bytes(4, "big") + kind + body


def jpeg_2000s() -> Iterator[Path]:
    """Lossless, and written by Pillow, because this GDAL has no JPEG 2000 driver."""
    with tempfile.TemporaryDirectory() as folder:
        one_pixel = Path(folder) / "tags.tif"
        gdal.Translate(one_pixel, in_memory(GREY[:, :1, :1])).Close()
        geojp2 = box(b"uuid", GEOJP2_UUID + one_pixel.read_bytes())
    gmljp2 = box(b"asoc", box(b"asoc", box(b"xml ", GML)))
    for name, pixels, georeference, tile_size in [
        ("geojp2-tiled.jp2", PHOTO, geojp2, (16, 16)),
        ("gmljp2-alpha.jp2", WITH_ALPHA, gmljp2, None),
    ]:
        encoded = io.BytesIO()
        Image.fromarray(pixels.transpose(1, 2, 0)).save(encoded, "JPEG2000", tile_size=tile_size, num_resolutions=3)
        data = encoded.getvalue()
        codestream_box_at = data.index(b"jp2c") - 4
        path = FOLDER / name
        path.write_bytes(data[:codestream_box_at] + georeference + data[codestream_box_at:])
        yield path

    path = FOLDER / "codestream.j2k"
    Image.fromarray(GREY[0]).save(path, num_resolutions=3)
    write_sidecars(path)
    yield path


def ascii_grid() -> Path:
    path = write("heights.asc", in_memory(HEIGHTS))
    path.with_suffix(".wld").unlink()
    return path


def write_large_lerc_strip() -> None:
    """Too large to be a seed: one strip of 2,100 pixels a side, in which the first 100 rows are missing."""
    heights = np.full((1, 2100, 2100), 1400, "f4")
    heights[:, :100] = np.nan
    (FOLDER / "large").mkdir(exist_ok=True)
    write("large/lerc-one-strip.tif", in_memory(heights), "COMPRESS=LERC_ZSTD BLOCKYSIZE=2100")


def read_samples(path: Path) -> Pixels:
    """Pixel by pixel. A palette of greys is read as one band, and any other as red, green, blue and alpha."""
    if path.suffix in (".jp2", ".j2k"):
        return np.asarray(Image.open(path))
    with gdal.Open(path) as scene:
        samples = scene.ReadAsArray(interleave="pixel")
        table = scene.GetRasterBand(1).GetColorTable()
        is_one_bit = scene.GetRasterBand(1).GetMetadataItem("NBITS", "IMAGE_STRUCTURE") == "1"
        # GDAL makes up a palette for one-bit pictures.
        if table and not is_one_bit:
            colours = np.array([table.GetColorEntry(index) for index in range(table.GetCount())], "u1")
            is_grey = (colours[:, 0] == colours[:, 2]).all()
            return colours[samples, 0] if is_grey else colours[samples]
    return samples.astype("f4") if samples.dtype == np.float16 else samples


def main() -> None:
    gdal.UseExceptions()
    write_large_lerc_strip()
    paths = [*tiffs(), *everyday_pictures(), *bmps(), placed_by_aux_xml(), *jpeg_2000s(), ascii_grid()]
    lines = [f"{path.name}\t{zlib.crc32(read_samples(path).tobytes()):08x}\n" for path in sorted(paths)]
    (FOLDER / "pixels.tsv").write_text("file\tCRC-32 of its samples\n" + "".join(lines))


if __name__ == "__main__":
    main()
