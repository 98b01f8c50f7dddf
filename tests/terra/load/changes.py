"""Scenes for changes.rs."""

import os

import numpy as np

from harness.rasters import ground, north_up, write


def scene_with_no_geotransform():
    write("a.tif", ground(), at=None)


def six_pngs_with_one_truncated():
    for index in range(6):
        pixels = np.roll(ground(1100, 1000), 99 * index, axis=2)
        write(f"2021/{index}.png", pixels, at=north_up(420000 + 1100 * index, 4510000))
    os.truncate("2021/3.png", os.path.getsize("2021/3.png") * 3 // 4)
