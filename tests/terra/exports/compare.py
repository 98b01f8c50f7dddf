"""Reads exports with GDAL and holds each against GDAL's own warp of the scenes that went into it."""

import io
import json
import math
import sqlite3

import numpy as np
from osgeo import gdal
from osgeo_utils.samples import validate_cloud_optimized_geotiff, validate_gpkg
from PIL import Image

gdal.UseExceptions()

# Resamplers differ this close to the edge of the imagery, so those pixels are not compared.
EDGE_PIXELS = 3


def pmtiles_as_mbtiles(path):
    """GDAL draws no raster PMTiles, but it does unpack their header and tiles as a folder."""
    root = f"/vsipmtiles/{path}"
    copy = f"{path}.mbtiles"

    def read(name):
        with gdal.VSIFile(f"{root}/{name}", "rb") as file:
            return file.read()

    header = json.loads(read("pmtiles_header.json"))
    bounds = ",".join(str(header[edge + "_e7"] / 1e7) for edge in ("min_lon", "min_lat", "max_lon", "max_lat"))
    metadata = {
        **json.loads(read("metadata.json")),
        "bounds": bounds,
        "minzoom": header["min_zoom"],
        "maxzoom": header["max_zoom"],
    }
    with sqlite3.connect(copy) as database:
        database.execute("CREATE TABLE metadata (name TEXT, value TEXT)")
        database.execute(
            "CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB)"
        )
        database.executemany("INSERT INTO metadata VALUES (?, ?)", metadata.items())
        names = [name for name in gdal.ReadDirRecursive(root) if name.count("/") == 2 and not name.endswith("/")]
        assert len(names) == header["addressed_tiles_count"], (len(names), header)
        for name in names:
            zoom, column, row = map(int, name.split(".")[0].split("/"))
            database.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", (zoom, column, 2**zoom - 1 - row, read(name)))
    return copy


def violations(path):
    if path.endswith(".tif"):
        return validate_cloud_optimized_geotiff.validate(path, full_check=True)[1]
    if path.lower().endswith(".gpkg"):
        return [
            str(violation) for violation in validate_gpkg.check(path, abort_at_first_error=False, extra_checks=True)
        ]
    return []


def erode(mask, steps):
    for _ in range(steps):
        edged = np.pad(mask, 1)
        mask = mask & edged[2:, 1:-1] & edged[:-2, 1:-1] & edged[1:-1, 2:] & edged[1:-1, :-2]
    return mask


def differences(export, scenes):
    """`holes` and `spill` are counts of pixels, and `shift` is in pixels. The errors are in levels or metres."""
    left, across, _, top, _, down = export.GetGeoTransform()
    width = export.RasterXSize
    height = export.RasterYSize
    bands = min(3, export.RasterCount)
    exact = gdal.Warp(
        "",
        scenes,
        format="MEM",
        dstSRS=export.GetSpatialRef().ExportToWkt(),
        width=width,
        height=height,
        outputBounds=(left, top + down * height, left + across * width, top),
        resampleAlg="bilinear",
        errorThreshold=0,
        dstAlpha=True,
        outputType=gdal.GDT_Float32,
    ).ReadAsArray()
    expected = exact[:bands].astype(float)
    has_data = exact[-1] > 0
    actual = export.ReadAsArray().reshape(-1, height, width)[:bands].astype(float)
    drawn = export.GetRasterBand(1).GetMaskBand().ReadAsArray() > 0

    inside = erode(has_data, EDGE_PIXELS)
    both = inside & erode(drawn, 1)
    error = (actual - expected)[:, both]
    # To first order, a shifted picture differs from the true one by the shift times its slope.
    slopes = np.stack([np.gradient(expected, axis=axis)[:, both].ravel() for axis in (1, 2)], axis=1)
    shift = np.linalg.lstsq(slopes, error.ravel(), rcond=None)[0]
    return {
        "compared": int(both.sum()),
        "holes": int((inside & ~drawn).sum()),
        "spill": int((erode(~has_data, EDGE_PIXELS) & drawn).sum()),
        "shift": math.hypot(*shift),
        "mean_error": np.abs(error).mean(),
        "worst_error": np.abs(error).max(),
    }


def describe(path, scenes):
    readable = pmtiles_as_mbtiles(path) if path.endswith(".pmtiles") else path
    export = gdal.Open(readable)
    band = export.GetRasterBand(1)
    system = export.GetSpatialRef()
    overview = None
    if band.GetOverviewCount() > 0:
        overview = differences(gdal.OpenEx(readable, open_options=["OVERVIEW_LEVEL=0"]), scenes)
    return {
        **differences(export, scenes),
        "overview": overview,
        "violations": violations(path),
        "code": system.GetAuthorityCode(None),
        "proj": system.ExportToProj4(),
        "transform": export.GetGeoTransform(),
        "size": [export.RasterXSize, export.RasterYSize],
        "type": gdal.GetDataTypeName(band.DataType),
        "layout": export.GetMetadataItem("LAYOUT", "IMAGE_STRUCTURE"),
        "metadata": export.GetMetadata(),
    }


def describe_all(exports, scenes):
    """Each argument is names with spaces between them. Scenes go from the bottom one up."""
    return [describe(path, scenes.split()) for path in exports.split()]


def count_opaque_pixels(path, table):
    """In the finest tiles of a GeoPackage or MBTiles file, which reach past the bounds that GDAL would read."""
    finest = f"SELECT tile_data FROM {table} WHERE zoom_level = (SELECT max(zoom_level) FROM {table})"
    alphas = [Image.open(io.BytesIO(tile)).getchannel("A") for (tile,) in sqlite3.connect(path).execute(finest)]
    return sum(int(np.count_nonzero(alpha)) for alpha in alphas)
