"""Deliveries with fill that must go, and with black or white ground that must stay."""

import numpy as np

import ground
from comparison import box_sum
from delivery import Delivery, shows, stretched
from rasters import DAVIS, Raster, write, write_plain, write_sidecars

SHAPE = (320, 320)
PHOTO = Raster(ground.photo(31, SHAPE))
OLDER = Raster(ground.photo(32, SHAPE))
FLOWN = Raster(PHOTO.pixels, valid=ground.flown_area(31, SHAPE))
FRAME = Raster(PHOTO.pixels, valid=ground.turned_frame(SHAPE))
ROWS, COLUMNS = np.indices(SHAPE)
JPEG_IN_TIFF = ["COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "TILED=YES", "JPEG_QUALITY=80"]
# Fill that JPEG has blended into the picture may take this much of the picture with it.
JPEG_RIM_PIXELS = 6


def wavy(seed, pixels):
    return pixels * ground.noise(np.random.default_rng(seed), SHAPE, 30)


def fading_to(level, share):
    """The photo, giving way to one level as `share` rises from 0 to 1, as exposure clips in snow or deep water."""
    share = share.clip(0, 1)
    return PHOTO.holding((PHOTO.pixels * (1 - share) + level * share).round())


class Tiled(Delivery):
    def write_tiles(self, raster, down=2, across=2, **options):
        for number, tile in enumerate(raster.tiles(down, across)):
            write(self.folder / f"2022/tile_{number}.tif", tile, **options)


class Fill(Tiled):
    def test_metashape_exports_a_ragged_white_background(self):
        write(self.folder / "ortho.tif", FLOWN.filled(255))
        self.expect(shows(FLOWN, rim_pixels=4))

    def test_ragged_white_background_is_saved_as_jpeg(self):
        path = write_plain(self.folder / "ortho.jpg", FLOWN.filled(255), quality=85)
        write_sidecars(path, FLOWN.place, ".jgw")
        self.expect(shows(FLOWN, rim_pixels=JPEG_RIM_PIXELS))

    def test_ragged_black_background_is_compressed_as_jpeg(self):
        write(self.folder / "ortho.tif", FLOWN.filled(0), options=JPEG_IN_TIFF)
        self.expect(shows(FLOWN, rim_pixels=JPEG_RIM_PIXELS))

    def test_jpeg_has_smeared_the_value_that_the_nodata_tag_gives(self):
        write(self.folder / "ortho.tif", FLOWN.filled(0), options=JPEG_IN_TIFF, nodata=0)
        self.expect(shows(FLOWN, rim_pixels=JPEG_RIM_PIXELS))

    def test_wavelet_codec_has_left_the_collar_nearly_black(self):
        speckle = np.random.default_rng(33).integers(0, 4, PHOTO.pixels.shape)
        write(self.folder / "from_sid.tif", FRAME.filled(speckle))
        self.expect(shows(FRAME, rim_pixels=4))

    def test_ragged_zero_surrounds_16_bit_imagery(self):
        write(self.folder / "ortho.tif", FLOWN.holding(FLOWN.pixels * 16).filled(0), "u2", options=["PHOTOMETRIC=RGB"])
        self.expect(stretched(FLOWN, rim_pixels=4))

    def test_alpha_is_opaque_over_the_fill(self):
        write(self.folder / "rendered.tif", Raster(FRAME.filled(0).pixels).with_alpha(), options=["ALPHA=YES"])
        self.expect(shows(FRAME, rim_pixels=4))

    def test_16_bit_alpha_goes_only_to_255(self):
        scene = FLOWN.holding(FLOWN.pixels * 200).filled(0).with_alpha(255)
        write(self.folder / "ortho.tif", scene, "u2", options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
        self.expect(stretched(FLOWN))

    def test_county_line_follows_a_river_through_the_tiles(self):
        county = Raster(PHOTO.pixels, valid=230 + 30 * np.sin(ROWS / 23) + 9 * np.sin(ROWS / 7) > COLUMNS)
        self.write_tiles(county.filled(255))
        self.expect(shows(county, rim_pixels=4))

    def test_fill_runs_on_through_the_corner_of_four_tiles(self):
        county = Raster(PHOTO.pixels, valid=(ROWS < 90) | (COLUMNS < 90))
        self.write_tiles(county.filled(0))
        self.expect_or_refusal(shows(county, rim_pixels=4), naming="tile_3")

    def test_county_leaves_a_few_pixels_of_ground_in_one_tile(self):
        county = Raster(PHOTO.pixels, valid=ROWS + COLUMNS + 20 * np.sin((ROWS - COLUMNS) / 30) ** 2 < 322)
        self.write_tiles(county.filled(0))
        self.expect(shows(county, rim_pixels=4))

    def test_ground_brightens_away_from_black_fill(self):
        inward = 230 + 10 * np.sin(ROWS / 14) - COLUMNS
        county = Raster((PHOTO.pixels / 2 + np.clip(8 * inward, 0, 120)).round(), valid=inward > 0)
        write(self.folder / "county.tif", county.filled(0))
        self.expect(shows(county, rim_pixels=6))

    def test_sparse_file_keeps_its_bands_apart(self):
        site = Raster(PHOTO.pixels, valid=(ROWS >= 64) | (COLUMNS >= 64))
        options = ["INTERLEAVE=BAND", "SPARSE_OK=YES", "TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=32"]
        write(self.folder / "site.tif", site.filled(254), nodata=254, options=options)
        self.expect(shows(site), loads=[". --collar keep"])

    def test_corridor_is_mostly_fill(self):
        corridor = Raster(PHOTO.pixels, valid=abs(ROWS - COLUMNS + 22 * np.sin(COLUMNS / 35)) < 28)
        write(self.folder / "pipeline.tif", corridor.filled(0))
        self.expect(shows(corridor, rim_pixels=4))

    def test_older_year_shows_through_ragged_fill(self):
        write(self.folder / "county_2018.tif", OLDER)
        write(self.folder / "site_2024.tif", FLOWN.filled(0))
        self.expect(shows(PHOTO.holding(np.where(FLOWN.mask, PHOTO.pixels, OLDER.pixels))))

    def test_two_counties_each_fill_their_side_of_a_shared_tile(self):
        west = 160 + 30 * np.sin(ROWS / 23) > COLUMNS
        # Each county's imagery is buffered a little way over the line.
        east = 148 + 30 * np.sin(ROWS / 23) < COLUMNS
        write(self.folder / "2022/yolo.tif", Raster(PHOTO.pixels, valid=west).filled(0))
        write(self.folder / "2022/solano.tif", Raster(PHOTO.pixels, valid=east).filled(0))
        self.expect(shows(PHOTO))

    def test_fill_reaches_the_border_only_along_one_side(self):
        bitten = Raster(PHOTO.pixels, valid=np.hypot(ROWS - 160, COLUMNS - 330) + wavy(40, 8) > 110)
        write(self.folder / "tile.tif", bitten.filled(0))
        self.expect(shows(bitten, rim_pixels=4))

    def test_mosaic_of_tiles_has_a_stepped_outline(self):
        stepped = Raster(PHOTO.pixels, valid=ROWS // 40 + COLUMNS // 40 > 3)
        write(self.folder / "county.tif", stepped.filled(255))
        self.expect(shows(stepped, rim_pixels=4))

    def test_reprojection_leaves_thin_slivers(self):
        frame = Raster(PHOTO.pixels, valid=ground.turned_frame(SHAPE, inset=0.025))
        write(self.folder / "tile.tif", frame.filled(0))
        self.expect(shows(frame, rim_pixels=4))

    def test_tag_names_white_and_the_fill_is_black(self):
        write(self.folder / "ortho.tif", FLOWN.filled(0), nodata=255)
        self.expect(shows(FLOWN, rim_pixels=4))

    def test_infrared_band_is_filled_too(self):
        scene = FLOWN.holding(np.concatenate([PHOTO.pixels, ground.infrared(PHOTO.pixels)]))
        write(self.folder / "rgbi.tif", scene.filled(0), options=["PHOTOMETRIC=RGB", "ALPHA=UNSPECIFIED"])
        self.expect(shows(FLOWN, rim_pixels=4))

    def test_dark_forest_runs_up_to_ragged_black_fill(self):
        forest = FLOWN.holding((PHOTO.pixels / 4 + 10).round())
        write(self.folder / "forest.tif", forest.filled(0))
        self.expect(shows(forest, rim_pixels=4))

    def test_bright_desert_runs_up_to_ragged_white_fill(self):
        desert = FLOWN.holding((PHOTO.pixels / 4 + 175).round())
        write(self.folder / "playa.tif", desert.filled(255))
        self.expect(shows(desert, rim_pixels=4))

    def test_resampling_has_feathered_the_ragged_edge(self):
        share = box_sum(FLOWN.mask.astype(int), 1) / 9
        write(self.folder / "warped.tif", PHOTO.holding((PHOTO.pixels * share).round()))
        self.expect(shows(FLOWN, rim_pixels=5))


class Traps(Tiled):
    def test_shadows_are_clipped_to_black_all_over_a_city(self):
        city = PHOTO.holding(np.where(PHOTO.pixels.max(axis=0) < 60, 0, PHOTO.pixels))
        write(self.folder / "downtown.tif", city)
        self.expect(shows(city))

    def test_roofs_are_burnt_out_all_over_a_city(self):
        city = PHOTO.holding(np.where(PHOTO.pixels.min(axis=0) > 200, 255, PHOTO.pixels))
        self.write_tiles(city, 4, 4)
        self.expect(shows(city))

    def test_lake_is_nearly_black_in_an_old_grey_photo(self):
        grain = np.random.default_rng(41).normal(6, 3, SHAPE).clip(0).round()
        lake = PHOTO.holding(np.where(ROWS + COLUMNS + wavy(41, 14) < 190, grain, ground.grey(PHOTO.pixels)))
        write(self.folder / "1948.tif", lake)
        self.expect(shows(lake))

    def test_dark_lake_is_flattened_by_jpeg(self):
        water = np.reshape([6, 12, 14], (3, 1, 1))
        lake = PHOTO.holding(np.where(ROWS + COLUMNS + wavy(42, 14) < 190, water, PHOTO.pixels))
        write(self.folder / "lake.tif", lake, options=JPEG_IN_TIFF)
        self.expect(shows(lake))

    def test_dark_lake_meets_black_fill(self):
        water = np.reshape([9, 16, 22], (3, 1, 1)) + np.random.default_rng(43).normal(0, 1.5, PHOTO.pixels.shape)
        lake = FRAME.holding(np.where(COLUMNS + wavy(43, 14) < 130, water.round(), PHOTO.pixels))
        write(self.folder / "frame.tif", lake.filled(0))
        self.expect(shows(lake, rim_pixels=4))

    def test_snowfield_is_burnt_out_at_a_corner(self):
        snowy = fading_to(255, (170 - np.hypot(ROWS, COLUMNS) + wavy(34, 10)) / 30)
        write(self.folder / "pass.tif", snowy)
        self.expect(shows(snowy))

    def test_snowfield_is_burnt_out_along_two_sides_and_compressed(self):
        snowy = fading_to(255, (90 - np.minimum(ROWS, COLUMNS) + wavy(35, 12)) / 24)
        write(self.folder / "glacier.tif", snowy, options=JPEG_IN_TIFF)
        self.expect(shows(snowy))

    def test_dark_lake_has_a_sharp_shore(self):
        water = np.reshape([3, 7, 10], (3, 1, 1)) + np.random.default_rng(36).normal(0, 1.5, PHOTO.pixels.shape)
        lake = PHOTO.holding(np.where(COLUMNS + wavy(36, 14) < 100, water.clip(0).round(), PHOTO.pixels))
        write(self.folder / "lake.tif", lake)
        self.expect(shows(lake))

    def test_shadow_of_a_cliff_is_clipped_to_black(self):
        shaded = fading_to(0, (ROWS + COLUMNS - 450 + wavy(37, 14)) / 36)
        scan = shaded.holding(ground.grey(shaded.pixels))
        write(self.folder / "canyon_1953.tif", scan)
        self.expect(shows(scan))

    def test_black_pond_lies_across_the_corner_of_four_tiles(self):
        pond = PHOTO.holding(np.where(np.hypot(ROWS - 160, COLUMNS - 160) + wavy(38, 6) < 75, 0, PHOTO.pixels))
        self.write_tiles(pond)
        self.expect(shows(pond))

    def test_white_roof_lies_across_tiles_that_are_loaded_one_by_one(self):
        roofed = PHOTO.holding(np.where(abs(ROWS - 160) + abs(COLUMNS - 160) < 85, 255, PHOTO.pixels))
        self.write_tiles(roofed)
        self.expect(shows(roofed), loads=[f"2022/tile_{number}.tif" for number in range(4)])

    def test_white_roof_stands_inside_white_fill(self):
        roofed = FLOWN.holding(np.where((abs(ROWS - 150) < 25) & (abs(COLUMNS - 170) < 40), 255, PHOTO.pixels))
        write(self.folder / "warehouse.tif", roofed.filled(255))
        self.expect(shows(roofed, rim_pixels=4))

    def test_white_roof_meets_black_fill(self):
        roofed = FRAME.holding(np.where((abs(ROWS - 160) < 22) & (COLUMNS < 80), 255, PHOTO.pixels))
        write(self.folder / "frame.tif", roofed.filled(0))
        self.expect(shows(roofed, rim_pixels=4))

    def test_white_roof_is_cut_by_the_edge_of_the_last_tile(self):
        roofed = PHOTO.holding(np.where((abs(ROWS - 130) < 30) & (COLUMNS > 270), 255, PHOTO.pixels))
        write(self.folder / "tile.tif", roofed)
        self.expect(shows(roofed))

    def test_alpha_says_that_a_white_corner_is_ground(self):
        cut = Raster(np.where(ROWS + COLUMNS < 110, 255, PHOTO.pixels), valid=ROWS + COLUMNS < 520)
        write(self.folder / "transparent_mosaic.tif", cut.filled(0).with_alpha(), options=["ALPHA=YES"])
        self.expect(shows(cut))

    def test_white_paper_of_a_map_is_not_fill(self):
        sheet = Raster(ground.topo(39, SHAPE), DAVIS)
        write(self.folder / "sheet.tif", sheet)
        self.expect(shows(sheet))
