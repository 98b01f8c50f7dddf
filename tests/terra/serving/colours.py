"""Reads numbers and colours back with GDAL and Pillow."""

import numpy as np
from osgeo import gdal
from PIL import Image

gdal.UseExceptions()


def _numbers(dataset):
    return dataset.GetRasterBand(1).ReadAsMaskedArray().astype(float)


def _warped_like(path, model):
    left, pixel, _, top, _, _ = model.GetGeoTransform()
    width, height = model.RasterXSize, model.RasterYSize
    bounds = (left, top - height * pixel, left + width * pixel, top)
    place = {"dstSRS": model.GetProjection(), "outputBounds": bounds, "width": width, "height": height}
    return _numbers(gdal.Warp("", path, format="MEM", resampleAlg="bilinear", dstNodata=-1e6, **place))


def against_gdal(export, before, after, unit_m):
    """An exported difference, beside that of its two sources as GDAL warps them."""
    dataset = gdal.Open(export)
    ours = _numbers(dataset) * float(unit_m)
    theirs = _warped_like(after, dataset) - _warped_like(before, dataset)
    return {
        "unit": dataset.GetRasterBand(1).GetUnitType(),
        "pixels": int(ours.count()),
        "unlike_masks": int((np.ma.getmaskarray(ours) != np.ma.getmaskarray(theirs)).sum()),
        "worst_m": float(abs(ours - theirs).max()),
    }


def colours(path, *places):
    """As #rrggbb at each X,Y, or None where the picture is transparent."""
    picture = Image.open(path).convert("RGBA")
    pixels = [picture.getpixel(tuple(map(int, place.split(",")))) for place in places]
    return [f"#{bytes(pixel[:3]).hex()}" if pixel[3] else None for pixel in pixels]
