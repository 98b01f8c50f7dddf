"""Scenes for relief.rs."""

import numpy as np

from harness.rasters import DEFAULT_CRS, north_up, transform, write


def lon_lat(easting, northing):
    return transform(DEFAULT_CRS, "EPSG:4326", float(easting), float(northing))


def a_thousand_feet_said_in_four_ways():
    def name_the_unit(scene):
        scene.GetRasterBand(1).SetUnitType("Feet")

    def scale_to_metres(scene):
        scene.GetRasterBand(1).SetScale(0.1)
        scene.GetRasterBand(1).SetOffset(204.8)

    level = np.full((1, 40, 40), 1000, "i2")
    write("compound.tif", level, crs="EPSG:32612+6360")
    write("band.tif", level, edit=name_the_unit)
    write("scaled.tif", level, edit=scale_to_metres)
    write("plane.tif", level, crs="EPSG:3566", at=north_up(1520000, 7450000, 3))
