"""Scenes for collars.rs: fill round a photo, things that only look like it, and the margins of map sheets."""

import numpy as np
from osgeo import gdal, osr

from harness.rasters import BLACK, WHITE, ground, north_up, one_band, system, transform, write

GREEN = (40, 200, 40)
BLUE = (40, 40, 200)
YCBCR_JPEG = "COMPRESS=JPEG PHOTOMETRIC=YCBCR"


def photos_with_collars():
    """Each `NAME/a.tif` has a collar, and `truth-NAME/a.tif` is the same photo with a mask in its place."""
    y, x = np.mgrid[:400, :400] - 199.5

    def depth_in_square(degrees, inset=0):
        """How far each pixel is inside the largest square that fits at this rotation. Outside, it is negative."""
        cos = np.cos(np.radians(degrees))
        sin = np.sin(np.radians(degrees))
        return 200 / (cos + sin) - inset - np.maximum(abs(x * cos + y * sin), abs(y * cos - x * sin))

    def write_with_truth(path, pixels, inside, truth, options="", nodata=None):
        write(path, pixels.astype("u1"), options, nodata=nodata)
        folder = path.split("/")[0]
        write(f"truth-{folder}/a.tif", truth.astype("u1"), mask=inside)

    def write_filled(path, depth, fill, options="", nodata=None):
        write_with_truth(path, np.where(depth > 0, ground(), fill), depth > 0, ground(), options, nodata)

    write_filled("black/a.tif", depth_in_square(3), 0)
    write_filled("diamond/a.tif", depth_in_square(44, inset=9), 255)
    write_filled("speckled/a.jpg", depth_in_square(7, inset=5), 0, "QUALITY=75")
    write_filled("white/a.tif", depth_in_square(20), 255, YCBCR_JPEG)
    write_filled("tagged/a.tif", depth_in_square(5), 255, YCBCR_JPEG, nodata=255)
    write_filled("noisy/a.tif", depth_in_square(6), np.random.default_rng(0).integers(0, 13, (3, 400, 400)))
    write_filled("notched/a.tif", np.maximum(23 - x, 37 - y), 0)

    depth = depth_in_square(11)
    write_with_truth("blended/a.tif", ground() * np.clip(depth + 0.5, 0, 1), depth > 0, ground())

    inside = depth_in_square(9) > 0
    dark = ground() // 14
    write_with_truth("dark/a.tif", dark * inside, inside, dark)
    shadowed = np.where(np.sin(x / 9) * np.sin(y / 13) > -0.4, 5, ground())
    write_with_truth("shadowed/a.tif", shadowed * inside, inside, shadowed)

    inside = depth_in_square(5) > 0
    with_opaque_alpha = np.concatenate([ground() * inside, np.full((1, 400, 400), 255)])
    write_with_truth("opaque/a.tif", with_opaque_alpha, inside, ground(), "PHOTOMETRIC=RGB ALPHA=YES")


def deep_photos_with_collars():
    y, x = np.mgrid[:400, :400]
    inside = x > 20 + y / 7.1
    for name, fill, dtype in [("zero", 0, "u2"), ("one", 1, "u2"), ("white", 4095, "u2"), ("void", -9999, "f4")]:
        pixels = ground().astype(dtype) * 9 + 400
        write(f"{name}/a.tif", np.where(inside, pixels, fill).astype(dtype))
    write("truth/a.tif", ground(), mask=inside)


def painted(where, level):
    return np.where(where, level, ground()).astype("u1")


def black_and_white_ground_at_the_border():
    y, x = np.mgrid[:400, :400]
    into_light = (x + 25 * np.sin(y / 17) + 9 * np.sin(y / 5) - 120 + y / 4) / 14
    write("shadow/a.tif", (ground() * into_light.clip(0, 1)).astype("u1"))
    write("snow/a.tif", np.clip(ground() + (300.0 - y), 0, 255).astype("u1"))
    write("roofs/a.tif", painted((x < 70) & (y < 50) | (y > 340) & (abs(x - 200) < 70), 255))
    write("lake/a.tif", painted(np.hypot(x, y) < 180, ground() // 16))
    write("paper/a.tif", one_band((x > 60) & (y > 90) & (x % 9 < 2)), palette=[WHITE, (150, 90, 30)])


def shadow_touching_a_collar():
    y, x = np.mgrid[:400, :400]
    collar = x < 30 + y / 20
    shadow = np.hypot(x - 45, y - 200) < 30
    write("a.tif", painted(collar | shadow, 0))


def write_map_sheet(path, west, colour, has_margin):
    """A 7.5-minute quadrangle in one colour, with a white patch in it and black lettering in its margin."""
    crs = "EPSG:26716"
    pixel_m = 20
    easting, northing = transform("EPSG:4267", crs, west, 40.125)
    left = easting - 1500
    top = northing + 1200
    rows, columns = np.mgrid[:860, :690] + 0.5
    points = np.stack([left + pixel_m * columns.ravel(), top - pixel_m * rows.ravel()], axis=1)
    degrees = np.array(osr.CoordinateTransformation(system(crs), system("EPSG:4267")).TransformPoints(points))
    lon = degrees[:, 0].reshape(rows.shape)
    lat = degrees[:, 1].reshape(rows.shape)

    in_quadrangle = (abs(lon - west - 0.0625) < 0.0627) & (abs(lat - 40.0625) < 0.0627)
    is_map = in_quadrangle | (not has_margin)
    is_patch = np.hypot(rows - 400, columns - 350) < 60
    is_lettering = ~is_map & (rows % 90 < 3) & (columns % 70 < 30)
    indexes = np.select([is_map & ~is_patch, is_lettering], [1, 2], default=0)
    write(path, one_band(indexes), crs=crs, at=north_up(left, top, pixel_m), palette=[WHITE, colour, BLACK])


def two_map_sheets_and_a_crop():
    """Gives the middle of the sheets' join, in zone 16N."""
    write_map_sheet("in/a.tif", -85.875, GREEN, has_margin=True)
    write_map_sheet("in/b.tif", -85.75, BLUE, has_margin=True)
    write_map_sheet("crop.tif", -85.75, BLUE, has_margin=False)
    return transform("EPSG:4267", "EPSG:32616", -85.75, 40.0625)


def map_sheets_of_two_datums_warped_to_nad83():
    rows, columns = np.mgrid[:1000, :1000] + 0.5
    inside = one_band((abs(rows - 500) < 417) & (abs(columns - 500) < 417))
    for path, datum in [("old.tif", "EPSG:4267"), ("new.tif", "EPSG:4269")]:
        write("sheet.tif", inside, crs=datum, at=north_up(-122.0125, 38.1375, 0.00015), palette=[WHITE, GREEN])
        gdal.Warp(path, "sheet.tif", dstSRS="EPSG:26910").Close()
