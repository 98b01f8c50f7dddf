"""Reads a GeoTIFF with Pillow, which ignores masks, and holds that against GDAL's reading."""

import numpy as np
from osgeo import gdal
from PIL import Image

from exports.compare import erode

# JPEG rings within the cell of 16 pixels that holds an edge.
RINGING_PIXELS = 17


def read_in_pillow(path):
    with Image.open(path) as picture:
        pixels = np.atleast_3d(np.asarray(picture)).transpose(2, 0, 1).astype(float)
    with gdal.Open(path) as dataset:
        in_gdal = dataset.ReadAsArray().reshape(pixels.shape)
        is_masked = erode(dataset.GetRasterBand(1).GetMaskBand().ReadAsArray() == 0, RINGING_PIXELS)
    return {
        "masked_pixels": int(is_masked.sum()),
        "masked_spread": np.ptp(pixels[:, is_masked]),
        "difference_from_gdal": np.abs(pixels - in_gdal).mean(),
    }
