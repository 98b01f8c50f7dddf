"""Reads exports with GDAL and holds each against GDAL's own warp of the scenes that went into it.

usage: compare.py EXPORT... -- SCENE...     (scenes from the bottom one up)
Prints a JSON list with one object for each export.
"""

import json
import math
import sqlite3
import sys

import numpy as np
from osgeo import gdal
from osgeo_utils.samples import validate_cloud_optimized_geotiff, validate_gpkg

gdal.UseExceptions()


def pmtiles_as_mbtiles(path):
    """GDAL draws no raster PMTiles, but it does unpack their header and tiles as a folder."""
    root, copy = f"/vsipmtiles/{path}", f"{path}.mbtiles"

    def read(name):
        with gdal.VSIFile(f"{root}/{name}", "rb") as file:
            return file.read()

    header = json.loads(read("pmtiles_header.json"))
    bounds = ",".join(str(header[edge + "_e7"] / 1e7) for edge in ("min_lon", "min_lat", "max_lon", "max_lat"))
    metadata = {**json.loads(read("metadata.json")), "bounds": bounds, "minzoom": header["min_zoom"], "maxzoom": header["max_zoom"]}
    with sqlite3.connect(copy) as database:
        database.execute("CREATE TABLE metadata (name TEXT, value TEXT)")
        database.execute("CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB)")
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
        return [str(fault) for fault in validate_gpkg.check(path, abort_at_first_error=False, extra_checks=True)]
    return []


def erode(mask, steps):
    for _ in range(steps):
        edged = np.pad(mask, 1)
        mask = mask & edged[2:, 1:-1] & edged[:-2, 1:-1] & edged[1:-1, 2:] & edged[1:-1, :-2]
    return mask


def differences(export, scenes):
    """`holes` and `spill` count pixels clear of the imagery's edge. `shift` is in pixels, the errors in levels or metres."""
    left, across, _, top, _, down = export.GetGeoTransform()
    width, height = export.RasterXSize, export.RasterYSize
    bands = min(3, export.RasterCount)
    exact = gdal.Warp(
        "", scenes, format="MEM", dstSRS=export.GetSpatialRef().ExportToWkt(), width=width, height=height,
        outputBounds=(left, top + down * height, left + across * width, top), resampleAlg="bilinear",
        errorThreshold=0, dstAlpha=True, outputType=gdal.GDT_Float32,
    ).ReadAsArray()
    expected, has_data = exact[:bands].astype(float), exact[-1] > 0
    actual = export.ReadAsArray().reshape(-1, height, width)[:bands].astype(float)
    drawn = export.GetRasterBand(1).GetMaskBand().ReadAsArray() > 0

    inside = erode(has_data, 3)
    both = inside & erode(drawn, 1)
    error = (actual - expected)[:, both]
    # To first order, a shifted picture differs from the true one by the shift times its slope.
    slopes = np.stack([np.gradient(expected, axis=axis)[:, both].ravel() for axis in (1, 2)], axis=1)
    shift = np.linalg.lstsq(slopes, error.ravel(), rcond=None)[0]
    return {
        "compared": int(both.sum()),
        "holes": int((inside & ~drawn).sum()),
        "spill": int((erode(~has_data, 3) & drawn).sum()),
        "shift": math.hypot(*shift),
        "mean_error": np.abs(error).mean(),
        "worst_error": np.abs(error).max(),
    }


def describe(path, scenes):
    readable = pmtiles_as_mbtiles(path) if path.endswith(".pmtiles") else path
    export = gdal.Open(readable)
    band, system = export.GetRasterBand(1), export.GetSpatialRef()
    has_overview = band.GetOverviewCount() > 0
    return {
        **differences(export, scenes),
        "overview": differences(gdal.OpenEx(readable, open_options=["OVERVIEW_LEVEL=0"]), scenes) if has_overview else None,
        "violations": violations(path),
        "code": system.GetAuthorityCode(None),
        "proj": system.ExportToProj4(),
        "transform": export.GetGeoTransform(),
        "size": [export.RasterXSize, export.RasterYSize],
        "type": gdal.GetDataTypeName(band.DataType),
        "layout": export.GetMetadataItem("LAYOUT", "IMAGE_STRUCTURE"),
        "metadata": export.GetMetadata(),
    }


if __name__ == "__main__":
    split = sys.argv.index("--")
    print(json.dumps([describe(path, sys.argv[split + 1 :]) for path in sys.argv[1:split]]))
