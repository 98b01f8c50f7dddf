"""Generated scenes, loaded into a warehouse and served once for all the tests. $TERRA names the binary."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Scene:
    epsg: int
    left: float
    top: float
    pixel: float
    load_options: list[str]
    side: int = SIDE


SCENES = {
    "new": Scene(32612, 424100, 4513100, 1, ["--vintage", "2021", "--attribution", CREDIT]),
    "old": Scene(32612, 424500, 4513100, 1, ["--vintage", "2015-06-14"]),
    # Utah Central, in US survey feet.
    "county": Scene(3566, 1530000, 7450000, 2, ["--theme", "county"]),
    # New Zealand's system, which puts the northing first.
    "south": Scene(2193, 1748000, 5428000, 1, ["--theme", "south", "--vintage", "2020"]),
    "heights": Scene(32612, 424100, 4513100, 2, []),
    # Its GeoTIFF is many times what a client reads at once.
    "large": Scene(32634, 450000, 2270000, 1, ["--theme", "desert", "--vintage", "2010"], side=1500),
    # One of stac-api-validator's checks runs only if there are scenes between 20° and 21°, east and north.
    "small": Scene(32634, 460000, 2270000, 1, ["--theme", "desert"], side=100),
}


def path(name):
    return str(FOLDER / f"{name}.tif")


def height_at(column, row):
    return 1300 + 0.25 * column + 0.125 * row


def system(epsg):
    """With east before north."""
    reference = osr.SpatialReference(epsg=epsg)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def waves(column, row, seed):
    """Three bands of waves 10 to 60 pixels long, in every direction, so that a shift of part of a pixel shows."""
    random = np.random.default_rng(seed)
    rates = random.uniform(0.1, 0.6, 8)
    angles = random.uniform(0, 2 * np.pi, 8)
    texture = 0
    for rate, angle in zip(rates, angles, strict=True):
        texture += np.sin(rate * (column * np.cos(angle) + row * np.sin(angle)))
    return [level + 12 * texture for level in random.uniform(110, 145, 3)]


def write(name, seed):
    scene = SCENES[name]
    row, column = np.mgrid[: scene.side, : scene.side] + 0.5
    if name == "heights":
        bands = [height_at(column, row)]
        data_type = gdal.GDT_Float32
    else:
        bands = waves(column, row, seed)
        data_type = gdal.GDT_Byte
    with gdal.GetDriverByName("GTiff").Create(path(name), scene.side, scene.side, len(bands), data_type) as file:
        file.SetSpatialRef(system(scene.epsg))
        file.SetMetadataItem("flight", name)
        file.SetGeoTransform((scene.left, scene.pixel, 0, scene.top, 0, -scene.pixel))
        file.WriteArray(np.stack(bands))


def middle(name, epsg):
    """The middle of a scene in another system, east first."""
    scene = SCENES[name]
    half_side = scene.pixel * scene.side / 2
    transformation = osr.CoordinateTransformation(system(scene.epsg), system(epsg))
    return transformation.TransformPoint(scene.left + half_side, scene.top - half_side)[:2]


@functools.cache
def url():
    """The server's address, with no trailing slash."""
    terra = [os.environ["TERRA"], "--warehouse", FOLDER / "warehouse"]
    for seed, (name, scene) in enumerate(SCENES.items()):
        write(name, seed)
        subprocess.run([*terra, "load", path(name), *scene.load_options], check=True, stdout=subprocess.DEVNULL)
    options = ["--listen", "127.0.0.1:0", "--matrix-set", "EPSG:3566", "--matrix-set", "EPSG:2193"]
    server = subprocess.Popen([*terra, "serve", *options], stdout=subprocess.PIPE, text=True)
    atexit.register(server.communicate)
    atexit.register(server.terminate)
    announcement = server.stdout.readline()
    assert announcement.startswith("Serving on "), "the server did not start"
    return announcement.split()[-1].rstrip("/")
