"""Makes and measures the files of the terrain cases. It runs under GDAL's Python.

usage: make_terrain.py survey FOLDER YEAR SHEETS SIDE_PIXELS
       make_terrain.py length CONTOURS
"""

import json
import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt
from osgeo import gdal, ogr, osr

gdal.UseExceptions()
EPSG = 32612
WEST_M = 420_000
NORTH_M = 4_510_000
PIXEL_M = 0.25
STRIP_ROWS = 500
# Each wave's length and height. Together they are hills, with gullies and hummocks.
WAVES_M = [(1900, 40.0), (710, 14.0), (230, 4.0), (83, 1.3), (29, 0.4), (9.7, 0.12), (3.1, 0.04)]
# That of a good drone survey. It decides how well heights compress, and so how quickly they are read.
NOISE_M = 0.015


def heights(x: npt.NDArray[np.float64], y: npt.NDArray[np.float64], year: int) -> npt.NDArray[np.float32]:
    """To the centimetre, so that Terra and GDAL trace the same numbers."""
    waves = np.random.default_rng(0)
    along, down = [], []
    for length_m, height_m in [*WAVES_M, *WAVES_M]:
        east, north, phase = waves.uniform(0.6, 1.4, 3) * 2 * np.pi
        along.append(height_m * np.sin(east * x / length_m + phase))
        down.append(np.sin(north * y / length_m - phase))
    ground = 1500 + (np.array(down).T @ np.array(along)).astype("f4")
    noise = np.random.default_rng([year, int(x[0]), int(y[0])]).standard_normal(ground.shape, "f4")
    return np.asarray(np.round(ground + NOISE_M * noise, 2), "f4")


def survey(folder: Path, year: int, sheets: int, side: int) -> None:
    """Square sheets from west to east, and a polygon that takes in nearly all of them."""
    system = osr.SpatialReference()
    system.ImportFromEPSG(EPSG)
    for sheet in range(sheets):
        west_m = WEST_M + sheet * side * PIXEL_M
        path = folder / f"dsm_{sheet}_{year}.tif"
        model = gdal.GetDriverByName("GTiff").Create(path, side, side, 1, gdal.GDT_Float32, ["TILED=YES"])
        model.SetSpatialRef(system)
        model.SetGeoTransform((west_m, PIXEL_M, 0, NORTH_M, 0, -PIXEL_M))
        for top in range(0, side, STRIP_ROWS):
            rows = np.arange(top, min(top + STRIP_ROWS, side))
            model.WriteArray(heights(west_m + np.arange(side) * PIXEL_M, NORTH_M - rows * PIXEL_M, year), 0, top)
        model.Close()

    east_m = WEST_M + sheets * side * PIXEL_M
    south_m = NORTH_M - side * PIXEL_M
    ring = [(WEST_M + 5, NORTH_M - 1), (east_m - 1, NORTH_M - 5), (east_m - 5, south_m + 1), (WEST_M + 1, south_m + 5)]
    crs = {"type": "name", "properties": {"name": f"EPSG:{EPSG}"}}
    (folder / "area.geojson").write_text(json.dumps({"type": "Polygon", "crs": crs, "coordinates": [[*ring, ring[0]]]}))


def length(path: str) -> None:
    contours = ogr.Open(path)
    print(sum(line.GetGeometryRef().Length() for line in contours.GetLayer()))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["survey", folder, year, sheets, side]:
            survey(Path(folder), int(year), int(sheets), int(side))
        case ["length", path]:
            length(path)
        case _:
            sys.exit(__doc__)
