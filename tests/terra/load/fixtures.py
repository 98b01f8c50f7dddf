"""Helpers for the tests' fixture scripts, which write their files with GDAL."""

import json
import os

import numpy as np
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()
HERE = (420000, 1, 0, 4510000, 0, -1)


def ground(width=400, height=400, bands=3, seed=0):
    """Bands of a smooth pattern that is never near black or white."""
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / 7.3 + b + seed) * np.cos(y / 5.9) + np.sin((x + 1.7 * y) / (31 + 9 * b)) for b in range(bands)]
    return (128 + 42 * np.array(waves)).astype("u1")


def system(crs):
    reference = osr.SpatialReference()
    reference.SetFromUserInput(crs)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def write(path, pixels, options="", crs="EPSG:32612", at=HERE, nodata=None, mask=None, palette=None, edit=None):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(pixels.dtype)
    scene = gdal.GetDriverByName("MEM").Create("", pixels.shape[2], pixels.shape[1], len(pixels), kind)
    for index, band in enumerate(pixels):
        scene.GetRasterBand(index + 1).WriteArray(band)
        if nodata is not None:
            scene.GetRasterBand(index + 1).SetNoDataValue(nodata)
    if at:
        scene.SetGeoTransform(at)
    if crs:
        scene.SetSpatialRef(system(crs))
    if mask is not None:
        scene.CreateMaskBand(gdal.GMF_PER_DATASET)
        scene.GetRasterBand(1).GetMaskBand().WriteArray(mask.astype("u1") * 255)
    if palette:
        table = gdal.ColorTable()
        for index, colour in enumerate(palette):
            table.SetColorEntry(index, colour)
        scene.GetRasterBand(1).SetColorTable(table)
    if edit:
        edit(scene)
    driver = {"jpg": "JPEG", "png": "PNG"}.get(path.rsplit(".")[-1].lower(), "GTiff")
    gdal.GetDriverByName(driver).CreateCopy(path, scene, options=options.split()).Close()


def text(path, words):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w") as file:
        file.write(words)
