"""Scenes for fill.rs: ragged fill, and blank ground that only neighbours tell from it."""

import numpy as np

from harness.rasters import ground, north_up, write

ROWS, COLUMNS = np.mgrid[:400, :400]
YCBCR_JPEG = "COMPRESS=JPEG PHOTOMETRIC=YCBCR TILED=YES"


def flown_area():
    angle = np.arctan2(ROWS - 200, COLUMNS - 200)
    return np.hypot(ROWS - 200, COLUMNS - 200) < 170 + 14 * np.sin(7 * angle) + 4 * np.sin(31 * angle)


def ragged_mosaics():
    """Each folder has the ground of `truth`, inside fill."""
    inside = flown_area()
    write("truth/a.tif", ground(), mask=inside)
    write("black/a.tif", ground() * inside, "COMPRESS=DEFLATE")
    write("white-jpeg/a.jpg", np.where(inside, ground(), 255).astype("u1"), "QUALITY=70")
    write("tagged-jpeg/a.tif", ground() * inside, YCBCR_JPEG, nodata=0)
    write("deep/a.tif", np.where(inside, ground().astype("u2") * 12, 65535).astype("u2"))
    noise = np.random.default_rng(0).integers(0, 4, (3, 400, 400))
    write("noisy/a.tif", np.where(inside, ground(), noise).astype("u1"))
    is_outer = np.hypot(ROWS - 200, COLUMNS - 200) > 196
    write("white-in-nodata/a.tif", np.where(inside, ground(), 255 * ~is_outer).astype("u1"), nodata=0)


def zero_round_height_models():
    inside = flown_area()
    write("plateau/a.tif", ((1400 + ground(bands=1) / 20) * inside).astype("f4"))
    from_shore = 170 - np.hypot(ROWS - 200, COLUMNS - 200)
    write("island/a.tif", (from_shore.clip(0) / 2)[None].astype("f4"))
    return int(inside.sum())


def write_tiles(folder, pixels, side=200):
    for top in range(0, 400, side):
        for left in range(0, 400, side):
            tile = pixels[:, top : top + side, left : left + side]
            write(f"{folder}/2021/{top}_{left}.tif", tile, at=north_up(420000 + left, 4510000 - top))


def turned_roof_on_four_tiles():
    """Each tile alone has a white corner with one straight edge, as a collar has."""
    is_roof = abs(ROWS - 199.5) + abs(COLUMNS - 199.5) < 110
    write_tiles("in", np.where(is_roof, 255, ground()).astype("u1"))


def county_line_through_sixteen_tiles():
    """Some tiles are wholly blank, and one has only a square corner of the fill. Gives the area with data."""
    inside = (COLUMNS < 170) | (ROWS < 160)
    write_tiles("in", np.where(inside, ground(), 255).astype("u1"), side=100)
    return int(inside.sum())


def white_corner_over_another_scene():
    is_corner = (COLUMNS > 300) & (ROWS > 290)
    write("2021/z.tif", np.where(is_corner, 255, ground()).astype("u1"))
    write("2021/a.tif", ground(), at=north_up(420250, 4509750))


def bay_in_the_side_of_a_large_scene():
    """Only a few of the blocks along its border are decoded at first, and the bay is in neither corner's."""
    rows, columns = np.ogrid[:3000, :3000]
    noise = np.random.default_rng(0).integers(60, 200, (1, 3000, 3000), dtype="u1")
    is_bay = np.hypot(rows - 1150, 2999 - columns) < 370 + 20 * np.sin(columns / 30)
    write("a.tif", noise * ~is_bay, "COMPRESS=DEFLATE ZLEVEL=1 TILED=YES BLOCKXSIZE=512 BLOCKYSIZE=512")
