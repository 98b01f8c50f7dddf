"""Scenes for values.rs, and what GDAL reads from their exports."""

import numpy as np
from osgeo import gdal

from harness.rasters import ground, north_up, write
from load.meaning import COLUMNS, ROWS, grainy, in_unit, named

BLUE, GREEN, RED, RED_EDGE, INFRARED = (grainy(5) * np.array([30, 40, 35, 60, 90])[:, None, None]).astype("f8")
WARMTH = 12 + grainy() / 9
# A turned flight's corners.
IS_FLOWN = abs(ROWS - 200) + abs(COLUMNS - 200) < 260


def difference(first, second):
    return (first - second) / (first + second)


def scaled(scale, offset=0, then=None):
    def edit(scene):
        for number in range(1, scene.RasterCount + 1):
            scene.GetRasterBand(number).SetScale(scale)
            scene.GetRasterBand(number).SetOffset(offset)
        if then:
            then(scene)

    return edit


def flown(values, fill):
    return np.where(IS_FLOWN, values, fill)


EXPECTED = {
    "ndvi": flown(difference(INFRARED, RED), np.nan),
    "ndre": flown(difference(INFRARED, RED_EDGE), np.nan),
    "ndwi": flown(difference(GREEN, INFRARED), np.nan),
    "landsat": difference(INFRARED * 2.75e-5 - 0.02, RED * 2.75e-5 - 0.02),
    "celsius": flown(WARMTH, np.nan),
    "kelvin": flown((WARMTH * 50 + 13650).round() / 50, np.nan),
    "steps": (difference(INFRARED, RED) * 1e4).round() / 1e4,
    "zeros": flown(difference(INFRARED, RED), np.nan),
    "tiny": WARMTH * 1e-12,
    "huge": WARMTH * 1e15,
}


def stacks():
    stack = flown(np.array([BLUE, GREEN, RED, RED_EDGE, INFRARED]), 0).astype("u2")
    options = "PHOTOMETRIC=MINISBLACK"
    write("2026/named.tif", stack, options, edit=named("Blue", "Green", "Red", "Red edge", "NIR"))
    write("unnamed.tif", stack, options)
    landsat = np.array([GREEN, RED, INFRARED]).astype("u2")
    write("LC08_2026.tif", landsat, options, edit=scaled(2.75e-5, -0.02, named("SR_B3", "SR_B4", "SR_B5")))


def measurements():
    write("celsius/roof.tif", flown(WARMTH, -10000).astype("f4"), edit=in_unit("degC"))
    in_fiftieths = flown((WARMTH * 50 + 13650).round(), 0).astype("u2")
    write("kelvin/lst.tif", in_fiftieths, edit=scaled(0.02, then=in_unit("Kelvin")))
    write("steps/field_ndvi.tif", (EXPECTED["steps"] * 1e4).round().astype("i2")[None])
    write("zeros/field_ndvi.tif", flown(difference(INFRARED, RED), 0).astype("f4")[None])
    write("tiny/a.tif", EXPECTED["tiny"].astype("f4"))
    write("huge/a.tif", EXPECTED["huge"].astype("f4"))
    write("bytes/ndvi.tif", ground(bands=1))


def temperatures_side_by_side():
    for place, unit in enumerate(["degC", "Celsius", "K"]):
        write(f"2026/{place}.tif", WARMTH.astype("f4"), at=north_up(420000 + 400 * place, 4510000), edit=in_unit(unit))


def patchwork():
    """Fields of two sizes, which repeat nowhere."""
    random = np.random.default_rng(2)
    fields = sum(np.kron(random.random((400 // side, 400 // side)), np.ones((side, side))) for side in [8, 25])
    write("patchwork_ndvi.tif", (fields / 2).astype("f4")[None])


def compare(name):
    """How the export NAME.tif differs from what is expected of it. The error is a fraction of the values' range."""
    export = gdal.Open(f"{name}.tif")
    band = export.GetRasterBand(1)
    expected = EXPECTED[name].reshape(400, 400)
    found = band.ReadAsArray()
    return {
        "error": float(np.nanmax(abs(found - expected)) / (np.nanmax(expected) - np.nanmin(expected))),
        "wrongly_masked": int(((band.GetMaskBand().ReadAsArray() == 0) != np.isnan(expected)).sum()),
        "unit": band.GetUnitType(),
    }
