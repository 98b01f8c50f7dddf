"""Scenes for pictures.rs."""

import numpy as np

from harness.rasters import WHITE, ground, north_up, one_band, write

RGB_AND_ALPHA = "PHOTOMETRIC=RGB ALPHA=YES"


def four_bands_and_two_choices_of_three():
    pixels = ground(bands=4)
    write("naip/a.tif", pixels, RGB_AND_ALPHA)
    write("rgb/a.tif", pixels[:3])
    write("false/a.tif", pixels[[3, 0, 1]])


def infrared_over_water_and_snow():
    water = ground(bands=4)
    water[3] = 12
    write("water/a.tif", water, RGB_AND_ALPHA)
    snow = ground(bands=4)
    snow[3, 20:] = 255
    write("snow/a.tif", snow, "PHOTOMETRIC=RGB ALPHA=NO TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=16")


def deep_neighbours():
    """The western halves of `west` and `east` are the same. `other` has quite another range of values."""
    west = ground().astype("u2") * 12 + 5000
    east = west.copy()
    east[:, :, 200:] += 900
    write("west.tif", west)
    write("east.tif", east, at=north_up(420400, 4510000))
    write("other.tif", ground().astype("u2") * 250 + 20000, at=north_up(420800, 4510000))


def thin_lines_in_opposite_palettes():
    _, x = np.mgrid[:200, :200]
    lines = one_band(x % 10 == 0) * 2
    colours = [WHITE, (0, 0, 255), (200, 0, 0)]
    write("in/a.tif", lines, palette=colours, at=north_up(420000.3, 4510000))
    write("in/b.tif", 2 - lines, palette=colours[::-1], at=north_up(420200.3, 4510000))


def flat(side, levels):
    return np.stack([np.full((side, side), level, "u1") for level in levels])


def coarse_grey_and_fine_red_with_a_hole():
    write("in/z-coarse.tif", flat(100, [90]), at=north_up(419200, 4510400, 16))
    fine = flat(200, [200, 60, 60, 255])
    fine[3, 90:170, 90:170] = 0
    write("in/a-fine.tif", fine, RGB_AND_ALPHA, at=north_up(420000, 4510000, 2))
