"""Holds what a client read against GDAL's own warp of the source file."""

import numpy as np
from osgeo import gdal

import served

MAX_SHIFT_PIXELS = 0.3
WINDOW = 300


def shift_and_error(picture, scene):
    """How many pixels a georeferenced picture lies from where the scene belongs, and its mean error in levels."""
    left, across, _, top, _, down = picture.GetGeoTransform()
    width, height = picture.RasterXSize, picture.RasterYSize
    box = (left, top + height * down, left + width * across, top)
    options = {"outputBounds": box, "width": width, "height": height, "resampleAlg": "bilinear", "errorThreshold": 0}
    warped = gdal.Warp("", served.path(scene), format="MEM", dstSRS=picture.GetProjection(), **options)
    expected, actual = (dataset.ReadAsArray()[:3].astype(float) for dataset in (warped, picture))
    assert expected.std() > 10, "the window misses the scene"
    # A small shift changes each pixel by the shift times the slope there.
    slopes = np.stack([slope.ravel() for slope in np.gradient(expected.mean(0))], 1)
    shift = np.linalg.lstsq(slopes, (actual - expected).mean(0).ravel(), rcond=None)[0]
    return np.hypot(*shift), np.abs(actual - expected).mean()


def assert_placed(picture, scene):
    shift, error = shift_and_error(picture, scene)
    assert shift < MAX_SHIFT_PIXELS and error < 5, f"shifted by {shift:.2f} pixels, and off by {error:.1f} levels"


def window(dataset, scene, code):
    """The dataset's own pixels around the middle of a scene."""
    inverse = gdal.InvGeoTransform(dataset.GetGeoTransform())
    column, row = gdal.ApplyGeoTransform(inverse, *served.middle(scene, code))
    part = [int(column) - WINDOW // 2, int(row) - WINDOW // 2, WINDOW, WINDOW]
    return gdal.Translate("", dataset, format="MEM", srcWin=part)
