"""Seeded pictures of ground that does not exist: farmland with buildings, terrain, and topographic maps.

Every function gives an array of (band, row, column), or of (row, column) for a mask.
"""

import numpy as np
from PIL import Image, ImageDraw

LAND_COVERS = np.array([(52, 96, 44), (176, 142, 84), (104, 150, 62), (150, 98, 62), (44, 84, 122), (196, 178, 112)])
ROOFS = [(238, 238, 234), (186, 72, 52), (226, 230, 238), (112, 116, 126)]
SHADOW = (20, 24, 34)
ROAD = (138, 136, 132)
MAP_PAPER = (255, 255, 255)
MAP_INKS = np.array([MAP_PAPER, (200, 228, 170), (168, 108, 56), (120, 180, 230), (20, 20, 20), (210, 40, 40)])


def noise(rng, shape, cell):
    """Smooth noise with a deviation of one, whose bumps are `cell` pixels wide."""
    rows, columns = shape
    coarse = rng.standard_normal((int(rows / cell) + 3, int(columns / cell) + 3)).astype("f4")
    smooth = np.asarray(Image.fromarray(coarse).resize((columns, rows), Image.Resampling.BICUBIC), "f8")
    return (smooth - smooth.mean()) / smooth.std()


def photo(seed, shape=(160, 160)):
    """Red, green and blue from 8 to 247: fields, a road, and roofs with their shadows."""
    rng = np.random.default_rng(seed)
    rows, columns = shape
    fields = np.argmax([noise(rng, shape, 36) for _ in LAND_COVERS], axis=0)
    picture = Image.fromarray(LAND_COVERS[fields].astype("u1"))
    pen = ImageDraw.Draw(picture)
    pen.line([(0, int(rng.integers(rows))), (columns, int(rng.integers(rows)))], ROAD, width=4)
    for number in range(4 + rows * columns // 2500):
        left = int(rng.integers(columns))
        top = int(rng.integers(rows))
        right = left + int(rng.integers(6, 16))
        bottom = top + int(rng.integers(6, 16))
        pen.rectangle([left + 3, top + 3, right + 3, bottom + 3], SHADOW)
        pen.rectangle([left, top, right, bottom], ROOFS[number % len(ROOFS)])
    texture = 7 * noise(rng, shape, 9) + 6 * noise(rng, shape, 3) + rng.normal(0, 2, (3, *shape))
    return (np.asarray(picture).transpose(2, 0, 1) + texture).clip(8, 247).round()


def grey(colours):
    return np.tensordot([0.3, 0.59, 0.11], colours, 1)[None].round()


def infrared(colours):
    """A near-infrared band: bright where plants grow, dark on water and in shadow."""
    red, green, blue = colours
    return (60 + 2.2 * (green - red).clip(0) + 0.7 * green - 0.5 * blue).clip(8, 247)[None].round()


def terrain(seed, shape=(160, 160), lowest=210.0, highest=290.0):
    """Heights of rolling ground."""
    rng = np.random.default_rng(seed)
    hills = noise(rng, shape, 70) + 0.4 * noise(rng, shape, 26) + 0.1 * noise(rng, shape, 10)
    return np.interp(hills, (hills.min(), hills.max()), (lowest, highest))[None]


def map_inks(seed, shape=(160, 160)):
    """Indexes into MAP_INKS: woods, contours, a lake, section lines and a road on white paper."""
    rng = np.random.default_rng(seed)
    heights = terrain(seed, shape, 0, 100)[0]
    contour_band = heights // 12
    rows, columns = np.indices(shape)
    inks = np.where(noise(rng, shape, 40) > 0.5, 1, 0)
    inks[(contour_band != np.roll(contour_band, 2, 0)) | (contour_band != np.roll(contour_band, 2, 1))] = 2
    inks[heights < 14] = 3
    inks[((rows + 20) % 64 < 2) | ((columns + 30) % 64 < 2)] = 4
    inks[abs(rows - 0.6 * columns - 25) < 2] = 5
    return inks[None]


def topo(seed, shape=(160, 160)):
    return MAP_INKS[map_inks(seed, shape)[0]].transpose(2, 0, 1).astype("f8")


def flown_area(seed, shape=(160, 160)):
    """True within a ragged outline, as of a drone's orthomosaic."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(shape)
    radius = np.hypot(rows / shape[0] - 0.5, columns / shape[1] - 0.5)
    angle = np.arctan2(rows / shape[0] - 0.5, columns / shape[1] - 0.5)
    lobes = sum(0.014 * np.sin(count * angle + rng.uniform(0, 6)) for count in (3, 5, 11, 19, 31))
    return radius < 0.41 + lobes


def hazy(colours):
    """The same picture in the middle half of the levels, which any stretch would change."""
    return (50 + colours / 2).round()


def turned_frame(shape=(160, 160), inset=0.16):
    """True within a rectangle whose corners touch the picture's sides, as of a reprojected frame."""
    rows, columns = shape
    corners = [(inset * columns, 0), (columns, inset * rows), ((1 - inset) * columns, rows), (0, (1 - inset) * rows)]
    mask = Image.new("1", (columns, rows))
    ImageDraw.Draw(mask).polygon(corners, 1)
    return np.array(mask)
