"""Generated pixels, and the files that GDAL writes from them. Pixels are arrays of bands, rows and columns."""

from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()

DEFAULT_CRS = "EPSG:32612"
DRIVERS = {".jpg": "JPEG", ".png": "PNG"}
WHITE = (255, 255, 255)
BLACK = (0, 0, 0)


def north_up(west, north, pixel=1):
    """A geotransform, in GDAL's order."""
    return (west, pixel, 0, north, 0, -pixel)


# The same ground as `Scene::default()` in scene.rs.
DEFAULT_GEOTRANSFORM = north_up(420000, 4510000)


def ground(width=400, height=400, bands=3, seed=0):
    """A smooth pattern that is never near black or white."""
    y, x = np.mgrid[:height, :width]
    waves = [
        np.sin(x / 7.3 + band + seed) * np.cos(y / 5.9) + np.sin((x + 1.7 * y) / (31 + 9 * band))
        for band in range(bands)
    ]
    return (128 + 42 * np.array(waves)).astype("u1")


def one_band(values):
    """Rows and columns of booleans or small numbers, as one band of bytes."""
    return values.astype("u1")[None]


def system(crs):
    """A coordinate system, with east before north."""
    reference = osr.SpatialReference()
    reference.SetFromUserInput(crs)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def transform(source_crs, target_crs, x, y):
    """Where PROJ puts a point."""
    return osr.CoordinateTransformation(system(source_crs), system(target_crs)).TransformPoint(x, y)[:2]


def write(
    path, pixels, options="", crs=DEFAULT_CRS, at=DEFAULT_GEOTRANSFORM, nodata=None, mask=None, palette=None, edit=None
):
    """Writes a GeoTIFF, JPEG or PNG, by the path's extension.

    `options` are GDAL's creation options, `at` is the geotransform, and `edit` may change the dataset first.
    """
    bands, height, width = pixels.shape
    data_type = gdal_array.NumericTypeCodeToGDALTypeCode(pixels.dtype)
    scene = gdal.GetDriverByName("MEM").Create("", width, height, bands, data_type)
    for number, band in enumerate(pixels, start=1):
        scene.GetRasterBand(number).WriteArray(band)
        if nodata is not None:
            scene.GetRasterBand(number).SetNoDataValue(nodata)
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
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    driver = gdal.GetDriverByName(DRIVERS.get(Path(path).suffix.lower(), "GTiff"))
    driver.CreateCopy(path, scene, options=options.split()).Close()


def write_bytes(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def write_text(path, text):
    write_bytes(path, text.encode())
