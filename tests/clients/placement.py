"""Holds what a client read against GDAL's own warp of the source file."""

import numpy as np
from osgeo import gdal

import served

# Under the half pixel that confusing a pixel's corner with its centre would give.
MAX_SHIFT_PIXELS = 0.3
# Room for JPEG's loss.
MAX_MEAN_ERROR_LEVELS = 5
WINDOW_PIXELS = 300


def shift_and_error(picture, scene):
    """How many pixels a georeferenced picture lies from where the scene belongs, and its mean error in levels."""
    left, across, _, top, _, down = picture.GetGeoTransform()
    width = picture.RasterXSize
    height = picture.RasterYSize
    box = (left, top + height * down, left + width * across, top)
    options = {"outputBounds": box, "width": width, "height": height, "resampleAlg": "bilinear", "errorThreshold": 0}
    warped = gdal.Warp("", served.path(scene), format="MEM", dstSRS=picture.GetProjection(), **options)
    expected = warped.ReadAsArray()[:3].astype(float)
    actual = picture.ReadAsArray()[:3].astype(float)
    assert expected.std() > 10, "the window misses the scene"
    # A small shift changes each pixel by the shift times the slope there.
    slopes = np.stack([slope.ravel() for slope in np.gradient(expected.mean(0))], 1)
    shift = np.linalg.lstsq(slopes, (actual - expected).mean(0).ravel(), rcond=None)[0]
    return np.hypot(*shift), np.abs(actual - expected).mean()


def assert_placed(picture, scene):
    shift, error = shift_and_error(picture, scene)
    assert shift < MAX_SHIFT_PIXELS, f"shifted by {shift:.2f} pixels"
    assert error < MAX_MEAN_ERROR_LEVELS, f"off by {error:.1f} levels"


def window(dataset, scene, code):
    """The dataset's own pixels around the middle of a scene."""
    inverse = gdal.InvGeoTransform(dataset.GetGeoTransform())
    column, row = gdal.ApplyGeoTransform(inverse, *served.middle(scene, code))
    part = [int(column) - WINDOW_PIXELS // 2, int(row) - WINDOW_PIXELS // 2, WINDOW_PIXELS, WINDOW_PIXELS]
    return gdal.Translate("", dataset, format="MEM", srcWin=part)
