"""Scenes for masks.rs: each way in which GDAL marks pixels as missing, with GDAL's own reading of it."""

import io
from pathlib import Path

import numpy as np
from osgeo import gdal
from PIL import Image

from harness.rasters import ground, one_band, write, write_bytes

# Not a multiple of eight, so the rows of a JPEG's mask start within bytes.
WIDTH = 203
HEIGHT = 150
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
# A redaction in the middle, which no search for fill would find.
VALID = np.hypot(ROWS - 70, (COLUMNS - 95) / 1.4) > 37
PHOTO = ground(WIDTH, HEIGHT)
KEY_COLOUR = (255, 0, 200)


def keyed(colour, pixels=PHOTO):
    """With the colour where it is not valid, and some valid pixels that have it in one band only."""
    marked = np.where(VALID, pixels, np.reshape(colour, (-1, 1, 1))).astype(pixels.dtype)
    if len(colour) > 1:
        marked[0, 10:14, 10:60] = colour[0]
    return marked


def with_alpha(pixels, opaque):
    return np.concatenate([pixels, VALID[None] * opaque]).astype(pixels.dtype)


def mask_by_gdal(path):
    """Where GDAL has data in any band, or, with a mask file, in every band."""
    scene = gdal.Open(path)
    bands = [scene.GetRasterBand(number + 1) for number in range(scene.RasterCount)]
    masks = [
        band.GetMaskBand().ReadAsArray() > 0 for band in bands if band.GetColorInterpretation() != gdal.GCI_AlphaBand
    ]
    return np.all(masks, axis=0) if Path(f"{path}.msk").exists() else np.any(masks, axis=0)


def set_band_nodata(scene):
    for number, value in enumerate(KEY_COLOUR, start=1):
        scene.GetRasterBand(number).SetNoDataValue(value)


def set_nodata_values(scene):
    scene.SetMetadataItem("NODATA_VALUES", " ".join(map(str, KEY_COLOUR)))


def write_band_masks(path, masks):
    write(path, PHOTO)
    with gdal.config_option("GDAL_TIFF_INTERNAL_MASK", "NO"), gdal.Open(path) as scene:
        for number in masks:
            scene.GetRasterBand(number).CreateMaskBand(0)
        for number, mask in masks.items():
            scene.GetRasterBand(number).GetMaskBand().WriteArray(mask.astype("u1") * 255)


def write_palette_with_nodata(path, driver):
    indexes = one_band(np.where(VALID, COLUMNS // 40, 6))
    palette = [(240 - 30 * index, 90, 20 + 25 * index) for index in range(7)]
    write("palette.tif", indexes, palette=palette)
    Path(path).parent.mkdir()
    gdal.Translate(path, "palette.tif", format=driver).Close()
    aux_xml = Path(f"{path}.aux.xml")
    band = '<PAMRasterBand band="1"><NoDataValue>6</NoDataValue></PAMRasterBand></PAMDataset>'
    aux_xml.write_text(aux_xml.read_text().replace("</PAMDataset>", band))


def write_jpeg_2000_with_one_bit_alpha(path):
    """Pillow writes one depth for all bands. A value of the alpha's depth is stored less half that depth's range."""
    samples = np.concatenate([PHOTO, VALID[None] + 127]).astype("u1")
    encoded = io.BytesIO()
    Image.fromarray(samples.transpose(1, 2, 0)).save(encoded, "JPEG2000")
    file = bytearray(encoded.getvalue())
    fourth_depth_at = file.index(b"\xff\x4f\xff\x51") + 42 + 3 * 3
    file[fourth_depth_at] = 0
    write_bytes(path, bytes(file))
    write("placed.png", PHOTO)
    Path("placed.png.aux.xml").rename(f"{path}.aux.xml")


def every_kind_of_mask():
    """Gives the folders. `truth/a.tif` has the mask that GDAL reads from each."""
    deep = PHOTO.astype("u2") * 200
    write("jpeg/a.jpg", PHOTO, mask=VALID)
    write("values-in-tiff/a.tif", keyed(KEY_COLOUR), edit=set_nodata_values)
    write("values-in-aux/a.tif", keyed(KEY_COLOUR), "PROFILE=BASELINE", edit=set_nodata_values)
    write("by-band/a.tif", keyed(KEY_COLOUR), "PROFILE=BASELINE", edit=set_band_nodata)
    write("png-colour/a.png", keyed(KEY_COLOUR), edit=set_nodata_values)
    write("png-deep-colour/a.png", keyed(KEY_COLOUR, deep), edit=set_nodata_values)
    write("png-grey/a.png", keyed([9], PHOTO[:1]), nodata=9)
    write("png-palette/a.png", one_band(VALID), palette=[(9, 9, 9, 0), (200, 90, 30, 255)])
    write("grey-alpha/a.png", with_alpha(PHOTO[:1], 255))
    write("deep-alpha/a.tif", with_alpha(deep, 65535), "PHOTOMETRIC=RGB ALPHA=YES")
    write("associated/a.tif", with_alpha(PHOTO * VALID, 255), "PHOTOMETRIC=RGB ALPHA=PREMULTIPLIED")
    write("deep-associated/a.tif", with_alpha(deep * VALID, 65535), "PHOTOMETRIC=RGB ALPHA=PREMULTIPLIED")
    write_band_masks("one-band-masked/a.tif", {2: VALID})
    write_band_masks("each-band-masked/a.tif", {1: VALID | (ROWS < 70), 2: VALID | (ROWS >= 70), 3: ROWS >= 0})
    write_palette_with_nodata("bmp/a.bmp", "BMP")
    for path in Path().glob("*/a.???"):
        assert np.array_equal(mask_by_gdal(str(path)), VALID), path

    # GDAL ignores a GIF's nodata in a sidecar, and has to be told this bit order. This build of it has no JPEG 2000.
    write_palette_with_nodata("gif/a.gif", "GIF")
    with gdal.config_option("JPEG_WRITE_MASK_BIT_ORDER", "MSB"):
        write("jpeg-msb/a.jpg", PHOTO, mask=VALID)
    write_jpeg_2000_with_one_bit_alpha("jpeg-2000/a.jp2")
    folders = sorted(path.parent.name for path in Path().glob("*/a.???"))
    write("truth/a.tif", PHOTO, mask=VALID)
    return folders


def half_opaque_deep_colours():
    """`faded/a.tif` is `whole/a.tif` at three quarters of full opacity in the west, and a quarter in the east."""
    deep = PHOTO.astype("u2") * 200
    alpha = np.where(COLUMNS < 100, 0.75, 0.25)[None]
    options = "PHOTOMETRIC=RGB ALPHA=PREMULTIPLIED"
    write("faded/a.tif", np.concatenate([deep * alpha, alpha * 65535]).astype("u2"), options)
    write("whole/a.tif", deep, mask=COLUMNS < 100)


def masks_that_cannot_be_read():
    write("whole.jpg", PHOTO, mask=VALID)
    whole = Path("whole.jpg").read_bytes()
    jpeg_bytes = int.from_bytes(whole[-4:], "little")
    middle = (jpeg_bytes + len(whole)) // 2
    for name, content in [
        ("cut-in-mask", whole[:middle]),
        ("cut-in-length", whole[:-2]),
        ("damaged", whole[:middle] + bytes([whole[middle] ^ 0x55]) + whole[middle + 1 :]),
    ]:
        write(f"{name}/a.jpg", PHOTO)
        write_bytes(f"{name}/a.jpg", content)
    write("not-a-mask/a.tif", PHOTO)
    write_bytes("not-a-mask/a.tif.msk", b"redacted")
    write("not-numbers/a.tif", PHOTO, edit=lambda scene: scene.SetMetadataItem("NODATA_VALUES", "pink"))
    write("other-trailer/a.jpg", PHOTO)
    write_bytes("other-trailer/a.jpg", whole[:jpeg_bytes] + b"xtra data from a camera")
