"""Deliveries whose kind, band order or range of values has to be worked out."""

import numpy as np
from osgeo import gdal

import ground
from delivery import Delivery, heights, kind, shows, stretched
from rasters import Place, Raster, in_memory, save, write

PHOTO = Raster(ground.photo(11))
GREY = PHOTO.holding(ground.grey(PHOTO.pixels))
HAZY = PHOTO.holding(ground.hazy(PHOTO.pixels))
RED, GREEN, BLUE = PHOTO.pixels
INFRARED = ground.infrared(PHOTO.pixels)[0]
RED_EDGE = (RED + INFRARED) / 2
FLOWN = Raster(PHOTO.pixels, valid=ground.flown_area(11))
TERRAIN = Raster(ground.terrain(11))
NO_COLOURS = ["PHOTOMETRIC=MINISBLACK"]


def bands(*planes, gain=1):
    return Raster(np.array(planes) * gain)


def slopes(model):
    """Rise over run to the south and to the east."""
    return np.gradient(model.pixels[0])


class Meaning(Delivery):
    def test_colour_tags_put_blue_first(self):
        colours = ["Blue", "Green", "Red"]
        write(self.folder / "ortho.tif", bands(BLUE, GREEN, RED), colours=colours, options=NO_COLOURS)
        self.expect(shows(PHOTO))

    def test_planet_scene_names_its_bands_in_lower_case(self):
        scene = bands(BLUE, GREEN, RED, INFRARED, gain=14)
        path = self.folder / "20230611_182233_12_2439_3B_AnalyticMS_SR.tif"
        write(path, scene, "u2", names=["blue", "green", "red", "nir"], nodata=0)
        self.expect(stretched(PHOTO))

    def test_micasense_bands_are_named_with_their_wavelengths(self):
        scene = Raster(bands(BLUE, GREEN, RED, RED_EDGE, INFRARED, gain=90).pixels, valid=FLOWN.valid)
        names = ["Blue-475", "Green-560", "Red-668", "Red edge-717", "NIR-842", "Alpha"]
        colours = ["Gray", *["Undefined"] * 4, "Alpha"]
        write(self.folder / "field.tif", scene.filled(0).with_alpha(65535), "u2", names=names, colours=colours)
        self.expect(stretched(FLOWN))

    def test_red_edge_comes_before_red(self):
        scene = bands(INFRARED, RED_EDGE, RED, GREEN, BLUE, gain=1 / 600)
        write(self.folder / "odm_orthophoto.tif", scene, "f4", names=["NIR", "RedEdge", "Red", "Green", "Blue"])
        self.expect(stretched(PHOTO))

    def test_sentinel_stack_names_its_bands_by_number(self):
        scene = bands(BLUE, GREEN, RED, INFRARED, gain=12).pixels
        path = self.folder / "S2A_MSIL2A_20230611T184921_stack.tif"
        write(path, Raster(scene), "u2", names=["B2", "B3", "B4", "B8"])
        self.expect(stretched(PHOTO), or_asks_for="--bands 3,2,1")

    def test_envi_header_gives_only_wavelengths(self):
        path = write(self.folder / "cube.img", bands(BLUE, GREEN, RED, INFRARED, gain=20), "u2", driver="ENVI")
        with path.with_suffix(".hdr").open("a") as header:
            header.write("wavelength units = Nanometers\nwavelength = {480.0, 560.0, 660.0, 840.0}\n")
        self.expect(stretched(PHOTO), or_asks_for="--bands 3,2,1")

    def test_raster_calculator_leaves_8_bit_levels_in_floats(self):
        write(self.folder / "ortho_calc.tif", HAZY, "f4")
        self.expect(kind("photo"), shows(HAZY))

    def test_arcgis_clip_promotes_to_16_bits_with_nodata_256(self):
        clipped = FLOWN.holding(HAZY.pixels)
        write(self.folder / "ortho_Clip.tif", clipped.filled(256), "u2", nodata=256)
        self.expect(shows(clipped))

    def test_arcgis_clip_promotes_a_grey_photo_to_signed_16_bits(self):
        clipped = Raster(GREY.pixels, valid=FLOWN.valid)
        write(self.folder / "aerial_1954_Clip.tif", clipped.filled(-32768), "i2", nodata=-32768)
        self.expect(shows(clipped), or_asks_for="--kind photo")

    def test_scanned_map_in_full_colour_is_named_as_one(self):
        sheet = Raster(ground.topo(12))
        write(self.folder / "USGS topo quads/davis_drg.tif", sheet)
        self.expect(kind("topo"), shows(sheet), or_asks_for="--kind topo")

    def test_unsigned_heights_have_only_a_vertical_system_to_show_it(self):
        model = TERRAIN.holding(ground.terrain(12, lowest=900, highest=1300).round())
        write(self.folder / "10SFH0868.tif", model.labelled("EPSG:32610+5773"), "u2")
        # Photogrammetry programs give orthophotos the project's vertical system too.
        self.expect(heights(model), or_asks_for="--kind relief")

    def test_tidal_flat_within_a_metre_of_sea_level_is_relief(self):
        model = TERRAIN.holding(ground.terrain(13, lowest=-0.7, highest=0.9))
        write(self.folder / "marsh_dtm.tif", model, "f4", unit="m")
        self.expect(heights(model))

    def test_vegetation_index_is_not_relief(self):
        index = bands((INFRARED - RED) / (INFRARED + RED))
        write(self.folder / "4_index/indices/ndvi/field_index_ndvi.tif", index, "f4", nodata=-10000)
        self.expect(kind("values"))

    def test_slope_in_degrees_is_not_relief(self):
        slope = bands(np.degrees(np.arctan(np.hypot(*slopes(TERRAIN)))))
        write(self.folder / "Slope_dem1.tif", slope, "f4")
        self.expect_or_refusal(kind("photo", "values"), naming="--kind|values")

    def test_temperature_is_not_relief(self):
        write(self.folder / "roof_survey.tif", GREY.holding(12 + GREY.pixels / 9), "f4", unit="degC")
        self.expect(kind("values"))

    def test_unnamed_temperatures_are_told_by_the_file_name(self):
        write(self.folder / "solar_farm_thermal_ortho.tif", GREY.holding(12 + GREY.pixels / 9), "f4")
        self.expect(kind("values"))

    def test_raster_calculator_leaves_a_grey_photo_in_floats(self):
        write(self.folder / "1954/frame_12_adjusted.tif", GREY, "f4")
        self.expect(shows(GREY), or_asks_for="--kind photo")

    def test_panchromatic_band_is_in_signed_integers(self):
        write(self.folder / "scene_pan.tif", GREY.holding(GREY.pixels * 8), "i2")
        self.expect(stretched(GREY), or_asks_for="--kind photo")

    def test_hillshade_is_in_floats(self):
        south, east = slopes(TERRAIN)
        write(self.folder / "dem_hs.tif", bands((150 + 60 * (south + east)).clip(5, 250)), "f4")
        self.expect_or_refusal(kind("photo", "values"), naming="--kind|values")

    def test_band_names_are_german(self):
        write(self.folder / "dop.tif", bands(INFRARED, RED, GREEN, BLUE), names=["NIR", "Rot", "Grün", "Blau"])
        self.expect(shows(PHOTO), or_asks_for="--bands 2,3,4")

    def test_file_name_gives_the_order_of_the_bands(self):
        write(self.folder / "field_BGRN.tif", bands(BLUE, GREEN, RED, INFRARED, gain=14), "u2")
        self.expect(stretched(PHOTO), or_asks_for="--bands 3,2,1")

    def test_eight_bands_begin_with_coastal_blue(self):
        scene = bands(BLUE * 0.8, BLUE, GREEN, (RED + GREEN) / 2, RED, RED_EDGE, INFRARED, INFRARED, gain=8)
        names = ["coastal_blue", "blue", "green", "yellow", "red", "red_edge", "nir", "nir2"]
        write(self.folder / "scene.tif", scene, "u2", names=names)
        self.expect(stretched(PHOTO))

    def test_surface_model_has_an_alpha_band(self):
        model = Raster(TERRAIN.pixels, valid=FLOWN.valid)
        write(self.folder / "dsm.tif", model.filled(0).with_alpha(), "f4", colours=["Gray", "Alpha"])
        self.expect(heights(model))


class Traps(Delivery):
    def test_place_names_are_not_a_band_order(self):
        write(self.folder / "Red Bluff/Green Valley_Blue Lake_nir_flight.tif", PHOTO)
        self.expect(shows(PHOTO))

    def test_snow_and_salt_are_as_white_as_a_map(self):
        snow = PHOTO.holding((255 - (255 - PHOTO.pixels) * (PHOTO.pixels[1] < 100)).round())
        write(self.folder / "winter.tif", snow)
        self.expect(kind("photo"), shows(snow))

    def test_city_surface_model_is_as_rough_as_a_photo(self):
        city = TERRAIN.holding(TERRAIN.pixels + 25 * (GREY.pixels > 200) + 9 * (GREY.pixels < 80))
        write(self.folder / "0868.tif", city, "f4")
        self.expect(kind("relief"))

    def test_whole_metres_below_256_are_heights(self):
        model = TERRAIN.holding(ground.terrain(16, lowest=20, highest=240).round())
        write(self.folder / "n38_w122_1arc_v3.tif", model, "i2")
        self.expect(heights(model))

    def test_naip_infrared_is_tagged_as_alpha(self):
        scene = bands(RED, GREEN, BLUE, INFRARED)
        write(self.folder / "m_3812127_ne_10_1_20120615.tif", scene, options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
        self.expect(shows(PHOTO))

    def test_four_unnamed_16_bit_bands_are_tagged_as_colour(self):
        scene = bands(RED, GREEN, BLUE, INFRARED, gain=200)
        write(self.folder / "dop20rgbi.tif", scene, "u2", options=["PHOTOMETRIC=RGB"])
        self.expect(stretched(PHOTO))

    def test_colour_infrared_is_shown_as_delivered(self):
        scene = bands(INFRARED, RED, GREEN)
        write(self.folder / "county_cir.tif", scene, names=["NIR", "Red", "Green"])
        self.expect(shows(scene))

    def test_dark_12_bit_tile_is_not_taken_for_8_bit_levels(self):
        pixels = ground.photo(14, (128, 384)) * 16
        pixels[..., :128] /= 17
        strip = Raster(pixels.round())
        for number, tile in enumerate(strip.tiles(1, 3)):
            write(self.folder / f"2021/tile_{number}.tif", tile, "u2")
        self.expect(stretched(strip))

    def test_dark_12_bit_tile_arrives_after_its_neighbours(self):
        pixels = ground.photo(15, (128, 384)) * 16
        pixels[..., 256:] /= 17
        strip = Raster(pixels.round())
        for name, tile in zip(["first/a", "first/b", "late/c"], strip.tiles(1, 3), strict=True):
            write(self.folder / f"2021/{name}.tif", tile, "u2")
        self.expect(stretched(strip), loads=["2021/first", "2021/late"], or_asks_for="--stretch 0,4095")

    def test_grey_scan_is_named_like_a_map(self):
        write(self.folder / "Map Library/photo_map_sheet_12_1947.tif", GREY)
        self.expect(kind("photo"), shows(GREY))

    def test_grey_scan_has_a_palette_of_greys(self):
        dataset = in_memory(GREY)
        palette = gdal.ColorTable()
        palette.CreateColorRamp(0, (0, 0, 0, 255), 255, (255, 255, 255, 255))
        dataset.GetRasterBand(1).SetColorTable(palette)
        save(self.folder / "1952/frame_114.tif", dataset)
        self.expect(kind("photo"), shows(GREY), or_asks_for="--kind photo")

    def test_ortho_comes_from_a_topographic_survey(self):
        write(self.folder / "Topo Survey/Smith_topo_ortho.tif", PHOTO)
        self.expect(kind("photo"), shows(PHOTO))

    def test_orthophoto_quad_is_named_like_a_usgs_topo_sheet(self):
        write(self.folder / "CA_Davis_100003_1975_24000_geo.tif", GREY)
        self.expect(shows(GREY))

    def test_16_bit_scan_has_dem_inside_a_word(self):
        write(self.folder / "Academy demolition/Dempsey_1961.tif", GREY.holding(GREY.pixels * 15), "u2")
        self.expect(kind("photo"), stretched(GREY))

    def test_hillshade_is_named_for_its_model(self):
        south, east = slopes(TERRAIN)
        shade = bands((150 + 60 * (south + east)).clip(5, 250).round())
        write(self.folder / "DEM/dem_hillshade.tif", shade)
        self.expect(shows(shade), or_asks_for="--kind photo")

    def test_coloured_picture_of_a_surface_model_is_not_heights(self):
        share = (TERRAIN.pixels[0] - 210) / 80
        picture = bands(40 + 200 * share, 60 + GREEN / 2, 230 - 200 * share)
        write(self.folder / "site_dsm.tif", picture.holding(picture.pixels.round()))
        self.expect(shows(picture))

    def test_lidar_intensity_lies_in_the_folder_of_the_models(self):
        write(self.folder / "Lidar DEM/intensity/tile_07_intensity.tif", GREY.holding(GREY.pixels * 11), "u2")
        self.expect(stretched(GREY), or_asks_for="--kind photo")

    def test_model_of_a_place_called_thermal_is_relief(self):
        model = Raster(TERRAIN.pixels, Place.near("EPSG:32611", -116.14, 33.64))
        write(self.folder / "Thermal Airport/north_slope_dtm.tif", model, "f4")
        self.expect(heights(model), or_asks_for="--kind relief")
