"""Scenes for shards.rs."""

from harness.rasters import ground, north_up, write


def deep(width, height, floor):
    return ground(width, height, seed=floor).astype("u2") * 9 + floor


def deep_scenes_over_several_segments():
    """They are of two scales, and no one of them alone would get the stretch that they get together."""
    write("2021/long.tif", deep(7000, 300, 4000), at=north_up(418000.3, 4509000))
    write("2021/tall.tif", deep(250, 3600, 5000), at=north_up(422300, 4510000))
    write("2021/under.tif", deep(700, 500, 4500), at=north_up(417000, 4512000, 16))
