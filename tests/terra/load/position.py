"""Scenes for position.rs. Each has a bright spot in its middle, and the functions say where GDAL finds it."""

import struct
from pathlib import Path

import numpy as np
from osgeo import gdal, osr

from harness.rasters import ground, north_up, one_band, system, transform, write, write_bytes, write_text

SIDE = 80
MIDDLE = SIDE // 2
SECONDS_PER_DEGREE = 3600.0


def spot_pixels():
    rows, columns = np.mgrid[:SIDE, :SIDE] + 0.5
    return one_band(60 + 180 * np.exp(-((rows - MIDDLE) ** 2 + (columns - MIDDLE) ** 2) / 30))


def centred_on(lon, lat, crs, step):
    """A geotransform. `step` is x for each column and row, then y for each column and row."""
    x, y = transform("EPSG:4326", crs, lon, lat)
    x_per_column, x_per_row, y_per_column, y_per_row = step
    left = x - MIDDLE * (x_per_column + x_per_row)
    top = y - MIDDLE * (y_per_column + y_per_row)
    return (left, x_per_column, x_per_row, top, y_per_column, y_per_row)


def find_spot(path, lon, lat, crs):
    """Reads the file back, and gives its middle in the UTM zone of that longitude and latitude."""
    scene = gdal.Open(path)
    zone = 1 + int((lon + 180) // 6)
    hemisphere = "N" if lat >= 0 else "S"
    utm = system(f"EPSG:{zone + {'N': 32600, 'S': 32700}[hemisphere]}")
    to_utm = osr.CoordinateTransformation(scene.GetSpatialRef() or system(crs), utm)
    middle = gdal.ApplyGeoTransform(scene.GetGeoTransform(), MIDDLE, MIDDLE)
    return {"path": path, "zone": f"{zone}{hemisphere}", "at": to_utm.TransformPoint(*middle)[:2]}


def spot(path, lon, lat, crs, step=(1, 0, 0, -1), edit=None):
    write(path, spot_pixels(), crs=crs, at=centred_on(lon, lat, crs, step), edit=edit)
    return find_spot(path, lon, lat, crs)


def coded_systems_and_odd_grids():
    def pixel_is_point(scene):
        scene.SetMetadataItem("AREA_OR_POINT", "Point")

    return [
        spot("in/utm.tif", -111.9, 40.7, "EPSG:26912", (0.6, 0, 0, -0.6)),
        spot("in/us-feet.tif", -111.8, 40.7, "EPSG:3566"),
        spot("in/feet.tif", -122.7, 45.5, "EPSG:2269", (3, 0, 0, -3)),
        spot("in/nad27.tif", -85.7, 40.0, "EPSG:26716", (2.4384, 0, 0, -2.4384)),
        spot("in/britain.tif", -1.5, 52.0, "EPSG:27700"),
        spot("in/north-first.tif", 174.8, -41.3, "EPSG:2193"),
        spot("in/degrees.tif", 11.5, 43.0, "EPSG:4326", (1e-5, 0, 0, -1e-5)),
        spot("in/mercator.tif", -122.3, 37.9, "EPSG:3857"),
        spot("in/rotated.tif", -111.7, 40.7, "EPSG:32612", (0.8, 0.6, 0.6, -0.8)),
        spot("in/south-up.tif", -111.6, 40.7, "EPSG:32612", (1, 0, 0, 1)),
        spot("in/point.tif", -111.5, 40.7, "EPSG:32612", edit=pixel_is_point),
        spot("in/polar.tif", -50.0, 75.0, "EPSG:3413", (10, 0, 0, -10)),
    ]


def user_defined_systems():
    projections = [
        "tmerc +lat_0=38 +lon_0=-79 +k=0.9999 +x_0=200000 +units=us-ft",
        "lcc +lat_0=36 +lon_0=-79.5 +lat_1=37 +lat_2=39.5 +y_0=1000 +units=ft",
        "lcc +lat_0=38 +lat_1=38 +lon_0=-79 +k_0=0.999",
        "aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5",
        "laea +lat_0=45 +lon_0=-100",
        "omerc +lat_0=38 +lonc=-79 +alpha=323.13 +gamma=323.13 +k=0.9999 +no_uoff",
        "omerc +lat_0=38 +lonc=-79 +alpha=30 +gamma=20",
        "merc +lon_0=-70 +lat_ts=30",
        "merc +lon_0=-70 +k=0.9",
        "stere +lat_0=90 +lat_ts=70 +lon_0=-45",
        "sterea +lat_0=40 +lon_0=-80 +k=0.9999",
        "poly +lat_0=37 +lon_0=-79",
        "cass +lat_0=37 +lon_0=-79",
        "eqdc +lat_1=33 +lat_2=45 +lon_0=-96",
        "sinu +lon_0=-70",
        "aeqd +lat_0=37 +lon_0=-79",
    ]
    spots = [
        spot(f"in/{index}.tif", -79 + index / 50, 38, f"+proj={projection} +datum=NAD83")
        for index, projection in enumerate(projections)
    ]
    bound = "+proj=tmerc +lon_0=9.1 +x_0=3500000 +ellps=bessel +towgs84=598.1,73.7,418.2,0.202,0.045,-2.455,6.7"
    spots.append(spot("in/bound.tif", 9, 50, bound))
    spots.append(spot("in/esri.tif", -100, 40, "ESRI:54009", (10, 0, 0, -10)))
    return spots


def web_mercator_known_only_by_name():
    found = spot("coded.tif", -122.3, 37.9, "EPSG:3857")
    old = system("+proj=merc +datum=WGS84")
    old.SetProjCS("Google Maps Global Mercator")
    write("old.tif", spot_pixels(), crs=old.ExportToWkt(), at=gdal.Open("coded.tif").GetGeoTransform())
    return found["at"]


def scenes_placed_by_sidecars():
    crs = "EPSG:2286"
    lat = 47.0
    spots = []
    with gdal.config_option("GDAL_PAM_ENABLED", "NO"):
        for path, lon, step, options, dialect in [
            ("in/esri.png", -122.4, (1, 0, 0, -1), "WORLDFILE=YES", "WKT1_ESRI"),
            ("in/ogc.tif", -122.3, (2, 1, 1, -2), "PROFILE=BASELINE TFW=YES", "WKT1"),
            ("in/wkt2.png", -122.2, (1, 0, 0, -1), "WORLDFILE=YES", "WKT2"),
        ]:
            write(path, spot_pixels(), options, crs=None, at=centred_on(lon, lat, crs, step))
            wkt = system(crs).ExportToWkt([f"FORMAT={dialect}", "MULTILINE=YES"])
            write_text(Path(path).with_suffix(".PRJ"), "\N{BYTE ORDER MARK}" + wkt)
            spots.append(find_spot(path, lon, lat, crs))
    spots.append(spot("in/aux.png", -122.1, lat, crs))
    return spots


def scenes_on_zone_edges():
    return [
        spot("in/seam.tif", -77.99999, 36.6, "EPSG:26917"),
        spot("in/equator.tif", 33.0, -0.0002, "EPSG:32636"),
        spot("in/fiji.tif", -179.99999, -16.8, "EPSG:32760"),
        spot("in/aleutians.tif", 179.99999, 51.9, "EPSG:4326", (1e-5, 0, 0, -1e-5)),
    ]


def scene_with_no_system():
    write("bare.tif", ground(), crs=None)


def uniform_shifts(first_seconds, second_seconds):
    """The four bands of a datum grid of 13 by 11 nodes: shifts of latitude and longitude, and their accuracies."""
    return np.stack([np.full((11, 13), value, "f4") for value in [first_seconds, second_seconds, 0, 0]])


def write_geotiff_grid(path, north_seconds, west_seconds):
    def describe(grid):
        grid.SetMetadata({"TYPE": "HORIZONTAL_OFFSET", "AREA_OR_POINT": "Point"})
        grid.GetRasterBand(1).SetDescription("latitude_offset")
        grid.GetRasterBand(2).SetDescription("longitude_offset")

    shifts = uniform_shifts(north_seconds, -west_seconds)
    options = "COMPRESS=DEFLATE PREDICTOR=3 INTERLEAVE=BAND"
    write(path, shifts, options, crs="EPSG:4314", at=north_up(4.5, 56.5), edit=describe)


def ntv2_record(name, value):
    """A name and a value, of eight bytes each."""
    if isinstance(value, str):
        packed = value.ljust(8).encode()
    elif isinstance(value, float):
        packed = struct.pack("<d", value)
    else:
        packed = struct.pack("<q", value)
    return name.ljust(8).encode() + packed


def write_ntv2_grid(path, north_seconds, west_seconds):
    """NTv2 counts longitude westward."""
    header = {
        "NUM_OREC": 11,
        "NUM_SREC": 11,
        "NUM_FILE": 1,
        "GS_TYPE": "SECONDS",
        "VERSION": "",
        "SYSTEM_F": "",
        "SYSTEM_T": "",
        "MAJOR_F": 0.0,
        "MINOR_F": 0.0,
        "MAJOR_T": 0.0,
        "MINOR_T": 0.0,
        "SUB_NAME": "A",
        "PARENT": "NONE",
        "CREATED": "",
        "UPDATED": "",
        "S_LAT": 46 * SECONDS_PER_DEGREE,
        "N_LAT": 56 * SECONDS_PER_DEGREE,
        "E_LONG": -17 * SECONDS_PER_DEGREE,
        "W_LONG": -5 * SECONDS_PER_DEGREE,
        "LAT_INC": SECONDS_PER_DEGREE,
        "LONG_INC": SECONDS_PER_DEGREE,
        "GS_COUNT": 11 * 13,
    }
    records = b"".join(ntv2_record(name, value) for name, value in header.items())
    write_bytes(path, records + uniform_shifts(north_seconds, west_seconds).transpose(1, 2, 0).tobytes())


def german_scene_and_datum_grids():
    """The grids have the names of Germany's, and shift everything one second north and two west."""
    write_geotiff_grid("new/de_adv_BETA2007.tif", north_seconds=1, west_seconds=2)
    write_ntv2_grid("old/BETA2007.gsb", north_seconds=1, west_seconds=2)
    write("scene.tif", spot_pixels(), crs="EPSG:4314", at=north_up(9 - 4e-4, 50 + 4e-4, 1e-5))
    return transform("EPSG:4326", "EPSG:32632", 9 - 2 / SECONDS_PER_DEGREE, 50 + 1 / SECONDS_PER_DEGREE)


def brightest(path):
    """The coordinates of a file's brightest pixel."""
    scene = gdal.Open(path)
    levels = scene.GetRasterBand(1).ReadAsArray()
    row, column = np.unravel_index(levels.argmax(), levels.shape)
    return gdal.ApplyGeoTransform(scene.GetGeoTransform(), column + 0.5, row + 0.5)
