"""Random contents for a file: a photo, a map or heights, in some sample type and with some kind of mask."""

import enum
from dataclasses import dataclass, field

import numpy as np
from osgeo import gdal

import ground
from comparison import Values
from differences import Difference
from rasters import FOOT_M, US_FOOT_M, Raster, in_memory, system


class Subject(enum.Enum):
    COLOUR = "8-bit colour"
    GREY = "8-bit grey"
    DEEP = "deep imagery"
    PALETTE = "palette"
    BILEVEL = "bilevel"
    HEIGHTS = "heights"


class Mask(enum.Enum):
    NONE = "no mask"
    NODATA = "nodata"
    NODATA_VALUES = "a nodata colour"
    ALPHA = "alpha"
    FEATHERED = "feathered alpha"
    BAND = "a mask band"
    UNTAGGED = "untagged fill"
    UNTAGGED_ALPHA = "untagged alpha"
    INFRARED = "infrared"
    INFRARED_AS_ALPHA = "infrared tagged as alpha"


# The masks that each subject comes with.
MASKS = {
    Subject.COLOUR: list(Mask),
    Subject.GREY: [Mask.NONE, Mask.NODATA, Mask.ALPHA, Mask.BAND, Mask.UNTAGGED],
    Subject.DEEP: [Mask.NONE, Mask.NODATA, Mask.ALPHA, Mask.BAND, Mask.INFRARED],
    Subject.PALETTE: [Mask.NONE, Mask.NODATA, Mask.BAND],
    Subject.BILEVEL: [Mask.NONE],
    Subject.HEIGHTS: [Mask.NONE, Mask.NODATA, Mask.NODATA, Mask.BAND, Mask.UNTAGGED],
}
DIFFERENCES = {
    Mask.FEATHERED: Difference.HALF_OPACITY,
    Mask.UNTAGGED_ALPHA: Difference.UNTAGGED_ALPHA,
    Mask.INFRARED_AS_ALPHA: Difference.INFRARED_AS_ALPHA,
}
UNITS_M = {"m": 1, "metre": 1, "meters": 1, "ft": FOOT_M, "foot": FOOT_M, "US survey foot": US_FOOT_M, "cm": 0.01}
# Vertical systems, with the metres upward in one unit of each.
VERTICAL_SYSTEMS = {"5703": 1, "3855": 1, "6360": US_FOOT_M, "8228": FOOT_M, "5715": -1}


@dataclass
class Contents:
    subject: Subject
    dataset: gdal.Dataset
    values: Values
    traits: list
    differences: set = field(default_factory=set)
    # The value of fill that no tag names.
    fill: float | None = None
    # The share of the pixels that have data, and the height of one stored step. These show what a format has lost.
    valid_share: float = 1
    step_m: float = 1


def random_contents(dice, subject, mask, place):
    shape = (dice.randint(110, 270), dice.randint(110, 270))
    seed = dice.getrandbits(32)
    if mask in (Mask.NONE, Mask.INFRARED, Mask.INFRARED_AS_ALPHA):
        valid = np.ones(shape, bool)
    elif mask is Mask.UNTAGGED or dice.random() < 0.3:
        valid = ground.turned_frame(shape)
    else:
        valid = ground.flown_area(seed, shape)
        valid[shape[0] // 3 :, shape[1] // 2 :][:18, :14] = False
    blank = Raster(np.zeros((1, *shape)), place, valid)
    make = {Subject.HEIGHTS: heights, Subject.PALETTE: paletted, Subject.BILEVEL: paletted}.get(subject, imagery)
    contents = make(dice, seed, subject, mask, blank)
    contents.valid_share = valid.mean()
    contents.traits += [subject.value, mask.value]
    if mask in DIFFERENCES:
        contents.differences.add(DIFFERENCES[mask])
    if mask is Mask.BAND:
        contents.dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        contents.dataset.GetRasterBand(1).GetMaskBand().WriteArray(valid.astype("u1") * 255)
    return contents


def imagery(dice, seed, subject, mask, blank):
    colours = ground.photo(seed, blank.shape)
    if dice.random() < 0.3:
        colours = ground.hazy(colours)
    is_grey = subject is Subject.GREY or (subject is Subject.DEEP and mask is not Mask.INFRARED and dice.random() < 0.2)
    dtype, gain = ("u1", 1)
    if subject is Subject.DEEP:
        # One band of floats or signed integers is heights by custom, so grey photos are unsigned.
        deep_types = [("u2", 8), ("u2", 16), ("u2", 257), ("u2", 1)]
        dtype, gain = dice.choice(deep_types + ([] if is_grey else [("i2", 30), ("f4", 1 / 400), ("u4", 1000)]))
    raster = blank.holding((ground.grey(colours) if is_grey else colours) * gain)
    tags = ["Gray"] if is_grey else ["Red", "Green", "Blue"]
    opaque = 255 if dtype == "u1" else 65535
    contents = Contents(subject, None, Values.LEVELS if gain == 1 else Values.STRETCHED, [f"{dtype} x{gain:g}"])
    metadata = {}
    if mask is Mask.NODATA:
        metadata["nodata"] = dice.choice({"u1": [0, 255], "u2": [0, 65535], "u4": [0]}.get(dtype, [0, -9999]))
        if metadata["nodata"] == 0 and not is_grey:
            # Deep shade, where one band reaches the nodata value.
            raster.pixels[0, 50:62, 40:52] = 0
            contents.differences.add(Difference.NODATA_IN_ALL_BANDS)
        raster = raster.filled(metadata["nodata"])
    elif mask is Mask.NODATA_VALUES:
        metadata["tags"] = {"NODATA_VALUES": "255 0 255"}
        raster = raster.filled(np.reshape([255, 0, 255], (3, 1, 1)))
    elif mask is Mask.UNTAGGED:
        contents.fill = dice.choice([0, 255])
        contents.differences.add(Difference.UNTAGGED_COLLAR)
        raster = raster.filled(contents.fill)
    elif mask in (Mask.ALPHA, Mask.UNTAGGED_ALPHA):
        raster = raster.with_alpha(opaque)
        tags.append("Alpha" if mask is Mask.ALPHA else "Undefined")
    elif mask is Mask.FEATHERED:
        steps = [np.roll(raster.mask, step, 1) for step in (-1, 0, 1)]
        raster = raster.holding(np.concatenate([raster.pixels, [85 * np.sum(steps, axis=0)]]))
        tags.append("Alpha")
    elif mask in (Mask.INFRARED, Mask.INFRARED_AS_ALPHA):
        raster = raster.holding(np.concatenate([raster.pixels, ground.infrared(colours) * gain]))
        tags.append("Undefined" if mask is Mask.INFRARED else "Alpha")
    if mask is Mask.INFRARED and dice.random() < 0.5:
        raster = raster.holding(raster.pixels[[2, 1, 0, 3]])
        metadata["names"] = ["Blue", "Green", "Red", "NIR"]
        tags = ["Gray", "Undefined", "Undefined", "Undefined"]
        contents.differences.add(Difference.BAND_NAMES)
    if gain != 1:
        contents.differences.add(Difference.STRETCH)
    contents.dataset = in_memory(raster, dtype, colours=tags, **metadata)
    return contents


def paletted(dice, seed, subject, mask, blank):
    inks = ground.map_inks(seed, blank.shape)
    colours = [tuple(ink) for ink in ground.MAP_INKS.tolist()]
    if subject is Subject.BILEVEL:
        inks = inks > 1
        colours = [(255, 255, 255), (0, 0, 0)]
    raster = blank.holding(inks.astype(int))
    nodata = len(colours) if mask is Mask.NODATA else None
    if nodata:
        raster = raster.filled(nodata)
        colours.append((90, 0, 120))
    palette = gdal.ColorTable()
    for index, colour in enumerate(colours):
        palette.SetColorEntry(index, colour)
    dataset = in_memory(raster, nodata=nodata, colours=["Palette"])
    dataset.GetRasterBand(1).SetColorTable(palette)
    return Contents(subject, dataset, Values.LEVELS, [])


def heights(dice, seed, subject, mask, blank):
    lowest = dice.choice([-60, 3, 240, 900])
    metres = ground.terrain(seed, blank.shape, lowest, lowest + 300)
    contents = Contents(subject, None, Values.HEIGHTS, [], {Difference.METRES})
    crs = system(blank.place.crs)
    # With no unit, heights over a grid in feet are in doubt, and GDAL has no answer to compare.
    statements = ["unit"] * 2 + ["vertical system"] * blank.place.crs.startswith("EPSG")
    statement = dice.choice(statements + ["no unit"] * (crs.GetLinearUnits() == 1))
    unit = dice.choice(list(UNITS_M)) if statement == "unit" else None
    unit_m = UNITS_M.get(unit, 1)
    if statement == "vertical system":
        code = dice.choice(list(VERTICAL_SYSTEMS))
        unit_m = VERTICAL_SYSTEMS[code]
        blank = blank.labelled(f"{blank.place.crs}+{code}")
        statement = f"vertical system {code}"
    if unit_m < 0:
        contents.differences.add(Difference.DEPTHS)
        metres = metres - metres.max() - 2
    values = metres / unit_m
    dtype = dice.choice(["f4", "f4", "f4", "f8", "i2", "i4", "u2"])
    scale, offset = (1, 0)
    fits = np.dtype(dtype).kind == "f" or (values.min() > 0 or dtype != "u2") and abs(values).max() < 32000
    if not fits or dice.random() < 0.25:
        scale = 10 ** np.ceil(np.log10(np.ptp(values) / 30000))
        offset = np.floor(values.min()) - 10
        contents.traits.append("scale and offset")
    contents.step_m = scale * unit_m
    raster = blank.holding((values - offset) / scale)
    voids = {"u2": [65535], "i2": [-32768, -32767], "i4": [-999999]}.get(dtype, [-9999, -32767, np.nan, -3.4028234e38])
    void = dice.choice(voids)
    if mask is Mask.UNTAGGED:
        contents.fill = void
        contents.differences.add(Difference.UNTAGGED_VOIDS)
    if mask in (Mask.NODATA, Mask.UNTAGGED):
        raster = raster.filled(void)
        contents.traits.append(f"void {void:g}")
    contents.dataset = in_memory(raster, dtype, unit=unit, nodata=void if mask is Mask.NODATA else None)
    if (scale, offset) != (1, 0):
        contents.dataset.GetRasterBand(1).SetScale(scale)
        contents.dataset.GetRasterBand(1).SetOffset(offset)
    contents.traits += [dtype, f"unit {unit}" if unit else statement]
    return contents
