"""Scenes for meaning.rs, stretches.rs and untagged_fill.rs."""

import numpy as np
from osgeo import gdal

from harness.rasters import ground, north_up, write, write_text

ROWS, COLUMNS = np.mgrid[:400, :400]


def hills():
    return (150 + 9 * np.sin(COLUMNS / 23) * np.cos(ROWS / 31) + COLUMNS / 7)[None]


def grainy(bands=1):
    grain = np.random.default_rng(1).integers(-20, 20, (bands, 400, 400))
    return ground(bands=bands) + grain


def named(*descriptions):
    def edit(scene):
        for number, description in enumerate(descriptions, start=1):
            scene.GetRasterBand(number).SetDescription(description)

    return edit


def in_unit(unit):
    return lambda scene: scene.GetRasterBand(1).SetUnitType(unit)


def one_band_of_each_sort():
    compound = "EPSG:32612+5703"
    write("a/tile.tif", hills().astype("u2"), crs=compound)
    write("b/tile.tif", (hills() + 1000).astype("u2"))
    write("c/dem.tif", hills().astype("u1"))
    write("d/marsh_dtm.tif", (hills() / 300).astype("f4"))
    write("e/red_mountain.tif", hills().astype("f4"))
    write("f/dem_slope.tif", (hills() / 9).astype("f4"))
    write("g/tile.tif", (grainy() * 12).astype("i2"))
    write("h/tile.tif", grainy().astype("u1"), crs=compound)
    write("i/tile.tif", (hills() / 5).astype("f4"), crs=compound, edit=named("LWIR"))
    write("j/tile.tif", np.where(COLUMNS % 50 == 0, 1.4, grainy() / 400).astype("f4"))
    write("k/tile.tif", (hills() / 300).astype("f4"))
    write("l/slope_dem.tif", (hills() / 9).astype("f4"))


def tiles_with_a_marsh():
    for place, heights in enumerate([hills(), hills(), grainy() / 400]):
        write(f"2021/tile_{place}.tif", heights.astype("f4"), at=north_up(420000 + 400 * place, 4510000))


def sheet():
    inks = np.array([[245, 240, 225], [150, 90, 40], [190, 220, 140]], "u1")
    return inks[np.where(ROWS % 17 == 0, 1, np.where(COLUMNS > 300, 2, 0))].transpose(2, 0, 1)


def maps_and_photos():
    write("a/UT_Draper_100001_1963_24000_geo.tif", sheet())
    write("b/topo/12.tif", sheet())
    write("c/topo/12.tif", ground())
    write("d/topo_ortho.tif", sheet())
    write("e/1952.tif", ground(bands=1), palette=[(level, level, level) for level in range(256)])


def stacks():
    red, green, blue, infrared = (ground(bands=4) * np.uint16(9)).astype("u2")
    edge = (red + infrared) // 2
    write("true/a.tif", np.array([red, green, blue]))
    write("false/a.tif", np.array([infrared, red, green]))
    five = np.array([blue, green, red, edge, infrared])
    write("micasense/a.tif", five, edit=named("Blue", "Green", "Red", "Red edge", "NIR"))
    write("wavelengths/a.tif", five, edit=named("475 nm", "560 nm", "668 nm", "717 nm", "842 nm"))
    write("sentinel/a.tif", five, edit=named("B02", "B03", "B04", "B05", "B08"))
    write("landsat/LE07_stack.tif", five, edit=named("B1", "B2", "B3", "B4", "B5"))
    write("planet/a_3B_AnalyticMS.tif", five[[0, 1, 2, 4]], options="PHOTOMETRIC=RGB")
    write("sequoia/a.tif", five[1:], edit=named("GRE", "RED", "REG", "NIR"))
    write("unnamed/a.tif", five, edit=named(*[f"Band {number}" for number in range(1, 6)]))


def level_models():
    """Each is 1,000 of something."""
    level = np.full((1, 400, 400), 1000, "f4")
    write("dem_navd88_ft.tif", level)
    write("dem_3ft.tif", level)
    write("arcinfo.tif", level)
    write_text("arcinfo.prj", "Projection UTM\nZone 12\nDatum WGS84\nZunits FEET\nUnits METERS\n")
    write("fgdc.tif", level)
    write_text("fgdc.tif.xml", "<metadata><altunits>feet</altunits></metadata>")
    write("channel.tif", level, crs="EPSG:32612+5866")
    write("scaled.tif", level, crs="EPSG:32612+5703", edit=lambda scene: scene.GetRasterBand(1).SetScale(0.1))
    write("conflict.tif", level, crs="EPSG:32612+5703", edit=in_unit("ft"))
    write("dem_stateplane_ftUS.tif", level)
    write("harbour_depth.tif", level)
    write("tiles/a.tif", level, edit=in_unit("ft"), at=north_up(419600, 4510000))
    write("tiles/b.tif", level)


def model_with_fill(fill, method, pixel):
    """Ground from 141 to 216 m, with a slanted edge, shifted and resampled by one who did not know of the fill."""
    write("sharp.tif", np.where(COLUMNS < 60 + ROWS / 3, float(fill), hills()).astype("f4"))
    bounds = (420000.3, 4509610.4, 420390.3, 4510000 - 9.6)
    gdal.Warp("dsm.tif", "sharp.tif", outputBounds=bounds, xRes=float(pixel), yRes=float(pixel), resampleAlg=method)


def widened_levels():
    write("plain/a.tif", ground())
    for factor in (1, 256, 257):
        write(f"times{factor}/a.tif", ground().astype("u2") * np.uint16(factor))


def deep_tile(path, place, gain):
    pixels = (ground() * float(gain)).astype("f4" if float(gain) < 0.1 else "u2")
    write(path, pixels, at=north_up(420000 + 400 * int(place), 4510000))
