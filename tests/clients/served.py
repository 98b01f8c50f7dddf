"""Generated scenes, loaded into a warehouse and served once for all the tests. $TERRA names the binary."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal, osr

gdal.UseExceptions()
gdal.SetConfigOption("GDAL_PAM_ENABLED", "NO")
gdal.SetConfigOption("GDAL_ENABLE_WMS_CACHE", "NO")

FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)
CREDIT = 'Smith & Sons <b>"Air"</b>'
SIDE = 700

# name: system, top left corner, pixel, options for the load
SCENES = {
    "new": (32612, (424100, 4513100), 1, ["--vintage", "2021", "--attribution", CREDIT]),
    "old": (32612, (424500, 4513100), 1, ["--vintage", "2015-06-14"]),
    # Utah Central, in US survey feet.
    "county": (3566, (1530000, 7450000), 2, ["--theme", "county"]),
    # New Zealand's system, which puts the northing first.
    "south": (2193, (1748000, 5428000), 1, ["--theme", "south", "--vintage", "2020"]),
    "heights": (32612, (424100, 4513100), 2, []),
}


def path(name):
    return str(FOLDER / f"{name}.tif")


def height_at(column, row):
    return 1300 + 0.25 * column + 0.125 * row


def write(name, seed):
    code, (left, top), pixel, _ = SCENES[name]
    row, column = np.mgrid[:SIDE, :SIDE] + 0.5
    if name == "heights":
        bands, kind = [height_at(column, row)], gdal.GDT_Float32
    else:
        # Waves 10 to 60 pixels long, in every direction: a shift of a fraction of a pixel shows.
        random = np.random.default_rng(seed)
        waves = zip(random.uniform(0.1, 0.6, 8), random.uniform(0, 2 * np.pi, 8))
        texture = sum(np.sin(rate * (column * np.cos(angle) + row * np.sin(angle))) for rate, angle in waves)
        bands, kind = [level + 12 * texture for level in random.uniform(110, 145, 3)], gdal.GDT_Byte
    with gdal.GetDriverByName("GTiff").Create(path(name), SIDE, SIDE, len(bands), kind) as scene:
        system = osr.SpatialReference()
        system.ImportFromEPSG(code)
        scene.SetSpatialRef(system)
        scene.SetMetadataItem("flight", name)
        scene.SetGeoTransform((left, pixel, 0, top, 0, -pixel))
        scene.WriteArray(np.stack(bands))


def middle(name, code):
    """The middle of a scene in another system, east first."""
    own, (left, top), pixel, _ = SCENES[name]
    systems = [osr.SpatialReference(), osr.SpatialReference()]
    for system, number in zip(systems, (own, code)):
        system.ImportFromEPSG(number)
        system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return osr.CoordinateTransformation(*systems).TransformPoint(left + pixel * SIDE / 2, top - pixel * SIDE / 2)[:2]


@functools.cache
def url():
    """The server's address, with no trailing slash."""
    terra = [os.environ["TERRA"], "--warehouse", FOLDER / "warehouse"]
    for seed, (name, (*_, options)) in enumerate(SCENES.items()):
        write(name, seed)
        subprocess.run([*terra, "load", path(name), *options], check=True, stdout=subprocess.DEVNULL)
    options = ["--listen", "127.0.0.1:0", "--matrix-set", "EPSG:3566", "--matrix-set", "EPSG:2193"]
    server = subprocess.Popen([*terra, "serve", *options], stdout=subprocess.PIPE, text=True)
    atexit.register(server.communicate)
    atexit.register(server.terminate)
    announcement = server.stdout.readline()
    assert announcement.startswith("Serving on "), "the server did not start"
    return announcement.split()[-1].rstrip("/")
