"""Several products of one flight, which cover the same ground. None may hide another."""

import numpy as np

import ground
from delivery import Delivery, stretched
from rasters import Raster, write

PHOTO = Raster(ground.photo(11))
RED, GREEN, BLUE = PHOTO.pixels
INFRARED = ground.infrared(PHOTO.pixels)[0]
TERRAIN = Raster(ground.terrain(11))


def bands(*planes, gain=1):
    return Raster(np.array(planes) * gain)


class Products(Delivery):
    def expect_themes(self, count):
        self.expect_or_refusal(lambda job: self.assertEqual(len(job.themes()), count), naming="--theme|--vintage")

    def test_natural_colour_comes_with_colour_infrared(self):
        write(self.folder / "2020/rgb/0868.tif", PHOTO)
        write(self.folder / "2020/cir/0868_cir.tif", bands(INFRARED, RED, GREEN))
        self.expect_themes(2)

    def test_ortho_comes_with_shaded_relief(self):
        south, east = np.gradient(TERRAIN.pixels[0])
        write(self.folder / "2020-06-01/ortho.tif", PHOTO)
        write(self.folder / "2020-06-01/shaded_relief.tif", bands((150 + 60 * (south + east)).clip(5, 250)))
        self.expect_themes(2)

    def test_pix4d_writes_a_file_for_each_band(self):
        for name, band in [("red", RED), ("green", GREEN), ("blue", BLUE)]:
            write(self.folder / f"2020-06-01/field_transparent_mosaic_{name}.tif", bands(band, gain=90), "u2")
        self.expect_or_refusal(stretched(PHOTO), naming="--theme|--vintage")
