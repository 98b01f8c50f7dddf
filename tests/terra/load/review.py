"""Scenes for review.rs, and GDAL's own drawing of what a thumbnail should show."""

import os

import numpy as np
from osgeo import gdal

from harness.rasters import system


def write_turned(path, geotransform, epsg):
    """Four quarters of different colours, of which the last is nodata."""
    pixels = np.zeros((3, 600, 2000), "u1")
    pixels[:, :300, :1000] = np.array([200, 50, 50])[:, None, None]
    pixels[:, :300, 1000:] = np.array([50, 170, 70])[:, None, None]
    pixels[:, 300:, :1000] = np.array([50, 80, 200])[:, None, None]
    os.makedirs(os.path.dirname(path), exist_ok=True)
    dataset = gdal.GetDriverByName("GTiff").Create(path, 2000, 600, 3)
    dataset.SetGeoTransform(geotransform)
    dataset.SetSpatialRef(system(f"EPSG:{epsg}"))
    dataset.WriteArray(pixels)
    for band in (1, 2, 3):
        dataset.GetRasterBand(band).SetNoDataValue(0)
    dataset.Close()


def delivery():
    write_turned("delivery/utah_2021-06-14.tif", (420000, 0.8, 0.6, 4510000, 0.6, -0.8), 32612)
    # 180° is at about 819,450 E there.
    write_turned("delivery/fiji_2021-06-14.tif", (818500, 0.8, -0.6, 8118000, -0.6, -0.8), 32760)
    write_turned("delivery/03-04-2021/doubtful.tif", (430000, 1, 0, 4510000, 0, -1), 32612)
    gdal.GetDriverByName("PNG").CreateCopy("delivery/scan.png", gdal.GetDriverByName("MEM").Create("", 1300, 200, 3))
    gdal.GetDriverByName("PNG").CreateCopy("delivery/small.png", gdal.GetDriverByName("MEM").Create("", 30, 20, 3))


def share_unlike_gdal(path, thumbnail, west, south, east, north):
    """The share of the thumbnail's pixels whose colour or transparency is not that of gdalwarp's."""
    ours = gdal.Open(thumbnail).ReadAsArray().astype(int)
    west, south, east, north = (float(edge) for edge in (west, south, east, north))
    width = np.radians((east - west) % 360) * 6378137
    bottom, top = np.arcsinh(np.tan(np.radians([south, north]))) * 6378137
    theirs = gdal.Warp(
        "",
        path,
        format="MEM",
        dstSRS=f"+proj=merc +a=6378137 +b=6378137 +lon_0={west} +nadgrids=@null",
        outputBounds=(0, bottom, width, top),
        width=ours.shape[2],
        height=ours.shape[1],
        dstAlpha=True,
    ).ReadAsArray()
    differs = np.abs(ours * (ours[3] > 0) - theirs).max(axis=0) > 30
    return float(differs.mean())
