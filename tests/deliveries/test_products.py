"""Several products of one flight, which cover the same ground. None may hide another."""

import numpy as np

import ground
from delivery import Delivery, scenes, shows, stretched, vintages
from rasters import DAVIS, Place, Raster, write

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


class Traps(Delivery):
    """Scenes of one flight that overlap, and belong in one vintage."""

    def write_frames(self, step):
        """Three roughly placed frames, each with its own exposure and a dozen pixels from its true place."""
        strip = ground.grey(ground.photo(17, (260, 520)))
        for frame, (gain, error) in enumerate([(1.0, 0), (0.7, 12), (0.9, -9)]):
            left = step * frame
            pixels = (strip[..., 20 + error :, left:][..., :220, :220] * gain).round()
            write(self.folder / f"1962-07-14/roll3_{frame + 41}.tif", Raster(pixels, DAVIS.moved(left + error, 0)))

    def test_stereo_frames_overlap_by_60_percent(self):
        self.write_frames(step=88)
        self.expect(scenes(3), vintages("1962-07-14"))

    def test_stereo_frames_overlap_by_80_percent(self):
        self.write_frames(step=44)
        self.expect(scenes(3), vintages("1962-07-14"))

    def test_mosaic_comes_at_two_resolutions(self):
        coarse = PHOTO.pixels.reshape(3, 80, 2, 80, 2).mean(axis=(2, 4))
        write(self.folder / "2022/county_1m.tif", PHOTO)
        write(self.folder / "2022/county_2m.tif", Raster(coarse, Place.at(DAVIS.crs, *DAVIS.point(0, 0), 2)))
        self.expect(shows(PHOTO), vintages("2022"))

    def test_tile_comes_both_whole_and_compressed(self):
        write(self.folder / "2022/tiff/0868.tif", PHOTO)
        write(self.folder / "2022/jpeg/0868.jpg", PHOTO, driver="JPEG")
        self.expect(shows(PHOTO), vintages("2022"))
