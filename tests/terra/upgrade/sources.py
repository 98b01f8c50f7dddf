"""The fixture's source files: small generated scenes round the corner where four tiles of scale 10 meet."""

import json
import zipfile
from pathlib import Path

import numpy as np
from osgeo import gdal

from harness.rasters import DEFAULT_CRS, WHITE, ground, north_up, one_band, system, write, write_text

WIDTH = 120
HEIGHT = 100
WEST = 420140
NORTH = 4509850
DEFLATE = "COMPRESS=DEFLATE PREDICTOR=2"


def offset(east_m, south_m, pixel_m=1):
    return north_up(WEST + east_m, NORTH - south_m, pixel_m)


def photo(seed, bands=3):
    return ground(WIDTH, HEIGHT, bands, seed)


def write_overlapping_photos():
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    write("sources/2021/a.tif", photo(0), DEFLATE, at=offset(0, 0))
    with_collar = photo(1) * (x > 12 + y / 9)
    write("sources/2021/b.tif", with_collar, DEFLATE, at=offset(40.3, 30.6))
    # NAD27 lies some 60 m west and 200 m north of WGS 84 here.
    write("sources/2021/nad27.tif", photo(2), "COMPRESS=JPEG", crs="EPSG:26712", at=offset(80, 220, 0.5))
    write("sources/2021/coarse.tif", photo(3, bands=1), DEFLATE, at=offset(-100, -100, 4))
    write_text("sources/broken.tif", "not a picture")
    write("inbox/moved.tif", photo(4, bands=1), DEFLATE, at=offset(-60, 60))
    write("inbox/withdrawn.tif", photo(5, bands=1), DEFLATE, at=offset(20, -40))
    write("inbox/undone.tif", photo(6, bands=1), DEFLATE, at=offset(30, -50))


def write_zipped_photo():
    with gdal.config_option("GDAL_PAM_ENABLED", "NO"):
        write("unzipped/scene.png", photo(7), "WORLDFILE=YES", at=offset(90, -60))
    write_text("unzipped/scene.prj", system(DEFAULT_CRS).ExportToWkt(["FORMAT=WKT1_ESRI"]))
    with zipfile.ZipFile("sources/delivery.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(Path("unzipped").iterdir()):
            archive.write(path, path.name)


def write_photo_and_cutline():
    """The cutline keeps a square of 50 m."""
    write("sources/site.tif", photo(8), DEFLATE, at=offset(0, 0))
    ring = [[WEST + east, NORTH - south] for east, south in [(30, 20), (30, 70), (80, 70), (80, 20), (30, 20)]]
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32612"}}
    write_text("sources/site.geojson", json.dumps({"type": "Polygon", "crs": crs, "coordinates": [ring]}))


def write_scenes_that_need_options():
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    infrared = np.where(np.hypot(x - 60, y - 50) < 20, 7, photo(9, bands=4)).astype("u1")
    write("sources/infrared.tif", infrared, f"{DEFLATE} PHOTOMETRIC=RGB ALPHA=NO", crs=None, at=offset(0, 0))
    write("sources/black-edge.tif", photo(10, bands=1) * (x > 20), DEFLATE, at=offset(0, 0))
    write("sources/deep.tif", photo(11, bands=1).astype("u2") * 12, DEFLATE, at=offset(0, 0))
    # Loaded with no options, so that Terra chooses its stretch.
    write("sources/2017/deep.tif", photo(12, bands=1).astype("u2") * 9 + 3000, DEFLATE, at=offset(0, 0))


def write_other_themes():
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    feet = 4000 + photo(13, bands=1).astype("i2") // 4
    write("sources/heights.tif", feet, DEFLATE, at=offset(0, 0))
    lines = one_band((x % 15 == 0) | (y % 20 == 0))
    write("sources/map.tif", lines, "COMPRESS=LZW", at=offset(0, 0), palette=[WHITE, (150, 90, 30)])
    write("sources/secret.tif", photo(14), DEFLATE, at=offset(0, 0))


def write_all():
    write_overlapping_photos()
    write_zipped_photo()
    write_photo_and_cutline()
    write_scenes_that_need_options()
    write_other_themes()
    write_text("sources/places.csv", "name,lon,lat\nOld Mill,-111.9451,40.7355\nCañon Gate,-111.94,40.73\n")
