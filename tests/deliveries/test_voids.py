"""Elevation models with fill that no tag names. Ground that looks like fill is among the traps in test_heights.py."""

import numpy as np

import ground
from comparison import box_sum
from delivery import Delivery, heights
from rasters import US_FOOT_M, Place, Raster, write

MODEL = Raster(ground.terrain(21), Place.at("EPSG:26910", 608_000, 4_268_000))
IN_FEET = MODEL.holding(MODEL.pixels / US_FOOT_M)
FLOWN = Raster(MODEL.pixels, valid=ground.flown_area(21))


class Voids(Delivery):
    def expect_void(self, fill, dtype="f4", **metadata):
        write(self.folder / "dsm.tif", FLOWN.filled(fill), dtype, **metadata)
        self.expect(heights(FLOWN))

    def test_fill_of_minus_999_is_untagged(self):
        self.expect_void(-999)

    def test_fill_of_9999_is_untagged(self):
        self.expect_void(9999)

    def test_greatest_float_is_untagged(self):
        self.expect_void(np.finfo("f4").max)

    def test_fill_is_not_the_value_that_the_tag_gives(self):
        self.expect_void(-10000, nodata=-9999)

    def test_ragged_zero_lies_far_below_the_ground(self):
        self.expect_void(0)

    def test_unsigned_model_is_filled_with_65535(self):
        model = FLOWN.holding(ground.terrain(24, lowest=900, highest=1300).round())
        write(self.folder / "dem.tif", model.filled(65535), "u2")
        self.expect(heights(model))

    def test_fill_in_a_model_in_feet_is_not_converted_into_a_depth(self):
        write(self.folder / "dsm.tif", FLOWN.holding(IN_FEET.pixels).filled(-10000), "f4", unit="ft")
        self.expect(heights(FLOWN))

    def test_only_one_corner_pixel_in_a_hundred_is_fill(self):
        rows, columns = np.indices(MODEL.shape)
        model = Raster(MODEL.pixels, valid=rows + columns > 20)
        write(self.folder / "dsm.tif", model.filled(-10000), "f4")
        self.expect(heights(model))

    def test_fill_of_minus_99_lies_beside_low_ground(self):
        model = FLOWN.holding(ground.terrain(33, lowest=2, highest=40))
        write(self.folder / "dsm.tif", model.filled(-99), "f4")
        self.expect(heights(model))

    def test_voids_are_scattered_within_the_model(self):
        model = Raster(MODEL.pixels, valid=ground.noise(np.random.default_rng(34), MODEL.shape, 14) < 1.7)
        write(self.folder / "dsm.tif", model.filled(-1000), "f4")
        self.expect(heights(model))

    def test_two_values_are_fill_in_one_mosaic(self):
        self.expect_void(np.where(np.arange(160) < 80, -10000, -999))

    def test_one_tile_is_all_fill(self):
        rows, columns = np.indices(MODEL.shape)
        model = Raster(MODEL.pixels, valid=(rows < 70) | (columns < 70))
        for number, tile in enumerate(model.filled(-10000).tiles(2, 2)):
            write(self.folder / f"dsm_{number}.tif", tile, "f4")
        self.expect_or_refusal(heights(model), naming="dsm_3")

    def test_resampling_has_blended_the_fill_into_the_edge(self):
        share = box_sum(FLOWN.mask.astype(int), 1) / 9
        write(self.folder / "dsm.tif", MODEL.holding(MODEL.pixels * share - 9999 * (1 - share)), "f4", nodata=-9999)
        self.expect(heights(FLOWN, rim_pixels=4))
