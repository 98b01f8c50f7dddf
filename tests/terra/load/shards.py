"""Scenes for shards.rs."""

from osgeo import gdal

from harness.rasters import ground, north_up, write


def deep(width, height, floor):
    return ground(width, height, seed=floor).astype("u2") * 9 + floor


def deep_scenes_over_several_segments():
    """They are of two scales, and no one of them alone would get the stretch that they get together."""
    write("2021/long.tif", deep(7000, 300, 4000), at=north_up(418000.3, 4509000))
    write("2021/tall.tif", deep(250, 3600, 5000), at=north_up(422300, 4510000))
    write("2021/under.tif", deep(700, 500, 4500), at=north_up(417000, 4512000, 16))


def scene_over_two_segments_with_one_corrupt_block():
    """The block is in the eastern segment, where inspecting the file does not come upon it."""
    write("2021/bad.tif", ground(1300, 1300), "COMPRESS=DEFLATE TILED=YES", at=north_up(421800, 4510200))
    scene = gdal.Open("2021/bad.tif")
    offset = int(scene.GetRasterBand(1).GetMetadataItem("BLOCK_OFFSET_3_4", "TIFF"))
    with open("2021/bad.tif", "r+b") as file:
        file.seek(offset + 500)
        file.write(bytes(64))
