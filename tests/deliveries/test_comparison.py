"""The comparison that all the other tests rest on finds small faults, and passes GDAL's own warp."""

import unittest
from dataclasses import replace

import numpy as np
from osgeo import gdal

import ground
from comparison import Allowance, Values, assert_shows, grown
from rasters import Place, Raster, in_memory

STATE_PLANE = Place.at("EPSG:2226", 6_630_000, 1_960_000, 2)
PHOTO = Raster(ground.photo(61), STATE_PLANE, ground.flown_area(61))
DEEP_PHOTO = PHOTO.holding(PHOTO.pixels * 16)
MODEL = PHOTO.holding(ground.terrain(61))
HOLE = np.pad(np.ones((4, 4), bool), 78)

# What is wrong, the word that the failure starts with, what is shown, what is right, and what its values are.
FAULTS = [
    ("half a pixel east", "position", replace(PHOTO, place=STATE_PLANE.moved(0.5, 0)), PHOTO, Values.LEVELS),
    ("half a cell south", "position", replace(MODEL, place=STATE_PLANE.moved(0, 0.5)), MODEL, Values.HEIGHTS),
    ("another zone", "position", PHOTO.labelled("EPSG:2227"), PHOTO, Values.LEVELS),
    ("a small hole", "transparency", replace(PHOTO, valid=PHOTO.mask & ~HOLE), PHOTO, Values.LEVELS),
    ("fill drawn", "transparency", replace(PHOTO.filled(0), valid=None), PHOTO, Values.LEVELS),
    ("a black rim", "colour", replace(PHOTO.filled(0), valid=grown(PHOTO.mask, 1)), PHOTO, Values.LEVELS),
    ("a tenth too bright", "colour", PHOTO.holding(PHOTO.pixels * 1.1), PHOTO, Values.LEVELS),
    ("red and green swapped", "colour", PHOTO.holding(PHOTO.pixels[[1, 0, 2]]), DEEP_PHOTO, Values.STRETCHED),
    ("a negative", "colour", PHOTO.holding(255 - PHOTO.pixels), DEEP_PHOTO, Values.STRETCHED),
    ("too dark to see", "colour", PHOTO.holding(PHOTO.pixels / 16), DEEP_PHOTO, Values.STRETCHED),
    ("a foot too high", "height", MODEL.holding(MODEL.pixels + 0.3048), MODEL, Values.HEIGHTS),
]


def warped(raster):
    """The raster in UTM, as an export would give it."""
    source = in_memory(raster.filled(-9999), "f4", nodata=-9999)
    result = gdal.Warp("", source, format="MEM", dstSRS="EPSG:32610", xRes=0.5, yRes=0.5, resampleAlg="bilinear")
    pixels = result.ReadAsArray().reshape(-1, result.RasterYSize, result.RasterXSize)
    return Raster(pixels, Place("EPSG:32610", result.GetGeoTransform()), pixels[0] != -9999)


class Comparison(unittest.TestCase):
    def test_it_passes_a_right_warp(self):
        assert_shows(warped(PHOTO), PHOTO, Values.LEVELS, Allowance())
        assert_shows(warped(PHOTO), DEEP_PHOTO, Values.STRETCHED, Allowance())
        assert_shows(warped(MODEL), MODEL, Values.HEIGHTS, Allowance())

    def test_it_finds_each_fault(self):
        for fault, word, shown, right, values in FAULTS:
            with self.subTest(fault), self.assertRaisesRegex(AssertionError, f"^{word}"):
                assert_shows(warped(shown), right, values, Allowance())
