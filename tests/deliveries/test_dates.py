"""Deliveries whose date is in their names, folders or tags, among numbers that are not dates."""

import ground
from delivery import Delivery, heights, shows, vintages
from rasters import DAVIS, Place, Raster, pack, write

PHOTO = Raster(ground.photo(1))
LATER_PHOTO = Raster(ground.photo(2))
STRIP = ground.photo(3, (100, 400))


class Dated(Delivery):
    def write_strip(self, names, place=DAVIS):
        """Neighbouring tiles of one flight, from west to east."""
        strip = Raster(STRIP[..., : 100 * len(names)], place)
        for name, tile in zip(names, strip.tiles(1, len(names)), strict=True):
            write(self.folder / name, tile)
        return strip

    def expect_date(self, name, date, **options):
        write(self.folder / name, PHOTO)
        self.expect(vintages(date), **options)


class Dates(Dated):
    def test_pix4d_project_is_dated_three_folders_up(self):
        name = "Quarry_2024-03-18/3_dsm_ortho/2_mosaic/Quarry_transparent_mosaic_group1.tif"
        self.expect_date(name, "2024-03-18")

    def test_odm_project_has_underscores_in_its_date(self):
        self.expect_date("2025_07_09 Landfill/odm_orthophoto/odm_orthophoto.tif", "2025-07-09")

    def test_dji_mission_folder_runs_date_and_time_together(self):
        self.expect_date("DJI_202405171032_003_Pit/map/result.tif", "2024-05-17")

    def test_month_is_abbreviated_to_four_letters(self):
        self.expect_date("Dam 3 Sept 2023/Dam_ortho.tif", "2023-09-03")

    def test_american_date_has_an_ordinal_and_a_comma(self):
        self.expect_date("Flown March 3rd, 2022/ortho.tif", "2022-03-03")

    def test_german_date_has_full_stops(self):
        self.expect_date("Befliegung 14.06.2021/Orthofoto.tif", "2021-06-14")

    def test_american_date_has_no_leading_zeros(self):
        self.expect_date("Stockpiles 6-23-2022.tif", "2022-06-23")

    def test_date_is_split_over_three_folders(self):
        self.expect_date("2023/08/21/ortho.tif", "2023-08-21")

    def test_folder_gives_the_day_of_the_year_in_the_name(self):
        self.expect_date("2023-04-12/ortho_2023.tif", "2023-04-12")

    def test_zip_is_named_for_the_flight(self):
        write(self.folder / "export/ortho.tif", PHOTO)
        pack(self.folder, "Pit_14Jun2022.zip")
        self.expect(vintages("2022-06-14"))

    def test_french_tiles_have_the_year_among_their_coordinates(self):
        names = [f"75-2021-{km:04}-6865-LA93-0M20-E080.tif" for km in (650, 651)]
        self.write_strip(names, Place.at("EPSG:2154", 650_900, 6_865_000))
        self.expect(vintages("2021"))

    def test_sibling_shows_that_days_come_first(self):
        write(self.folder / "Pit 03-04-2024/ortho.tif", PHOTO)
        write(self.folder / "Pit 25-04-2024/ortho.tif", LATER_PHOTO)
        dated = ["'Pit 03-04-2024' --vintage 2024-04-03", "'Pit 25-04-2024'"]
        self.expect(vintages("2024-04-03", "2024-04-25"), shows(LATER_PHOTO), or_asks_for="--vintage", then=dated)

    def test_later_flight_is_on_top_though_its_name_sorts_first(self):
        write(self.folder / "pit_2Oct2024.tif", LATER_PHOTO)
        write(self.folder / "pit_9Sep2024.tif", PHOTO)
        loads = ["pit_2Oct2024.tif", "pit_9Sep2024.tif"]
        self.expect(vintages("2024-09-09", "2024-10-02"), shows(LATER_PHOTO), loads=loads)

    def test_spring_and_fall_flights_do_not_share_a_vintage(self):
        write(self.folder / "Spring 2022/county.tif", PHOTO)
        write(self.folder / "Fall 2022/county.tif", LATER_PHOTO)
        dated = ["'Spring 2022' --vintage 2022-04", "'Fall 2022' --vintage 2022-10"]
        self.expect(vintages("2022.*", "2022.*"), shows(LATER_PHOTO), or_asks_for="--vintage", then=dated)

    def test_flights_before_and_after_a_blast_do_not_hide_each_other(self):
        write(self.folder / "20240517_preblast.tif", PHOTO)
        write(self.folder / "20240517_postblast.tif", LATER_PHOTO)
        self.expect_or_refusal(vintages("2024-05-17.*", "2024-05-17.*"), naming="--vintage|--theme")

    def test_second_load_of_the_same_year_does_not_hide_the_first(self):
        write(self.folder / "2024/site_leaf_off.tif", PHOTO)
        write(self.folder / "2024/site_leaf_on.tif", LATER_PHOTO)
        loads = ["2024/site_leaf_on.tif", "2024/site_leaf_off.tif"]
        dated = [f"{loads[0]} --vintage 2024-07", f"{loads[1]} --vintage 2024-02"]
        self.expect(vintages("2024.*", "2024.*"), loads=loads, or_asks_for="--vintage", then=dated)

    def test_undated_scene_is_not_buried_by_a_dated_one_in_the_same_load(self):
        write(self.folder / "ortho_1998.tif", PHOTO)
        write(self.folder / "final.tif", LATER_PHOTO)
        self.expect_refusal("--vintage")


class Traps(Dated):
    def test_naip_name_ends_with_the_day_of_its_release(self):
        self.expect_date("m_3812127_ne_10_060_20221018_20230209.tif", "2022(-10-18)?")

    def test_landsat_name_has_the_day_of_its_processing(self):
        self.expect_date("LC08_L1TP_044033_20140712_20200911_02_T1_refl.tif", "2014(-07-12)?")

    def test_scanner_stamps_the_day_of_the_scan(self):
        tags = {"TIFFTAG_DATETIME": "2019:11:05 14:02:11", "TIFFTAG_SOFTWARE": "Adobe Photoshop CC 2019 (Windows)"}
        write(self.folder / "1938 flight/ABC-12-47.tif", PHOTO.holding(ground.grey(PHOTO.pixels)), tags=tags)
        self.expect(vintages("1938"))

    def test_job_number_begins_with_a_year(self):
        self.expect_date("Flown 2024-05-02/Job 2019-0457/ortho.tif", "2024-05-02")

    def test_job_number_has_eight_digits(self):
        self.expect_date("June 2023/Job_20110312_ortho.tif", "2023-06", or_asks_for="--vintage 2023-06")

    def test_street_number_is_not_a_year(self):
        self.expect_date("2024-06-02/1975 Main Street/ortho.tif", "2024-06-02", or_asks_for="--vintage 2024-06-02")

    def test_delivery_date_is_further_off_than_the_year_of_the_flight(self):
        self.expect_date("Delivered 2024-11-05/Ortho2023/tile.tif", "2023", or_asks_for="--vintage 2023")

    def test_place_name_begins_like_a_month(self):
        self.write_strip(["Decatur_2020.tif", "Marsh2020.tif", "Mayfield 2020.tif", "Augusta-2020.tif"])
        self.expect(vintages("2020"))

    def test_map_scale_and_tile_size_are_not_years(self):
        self.expect_date("Ortho 2018/2000ft_tiles/sheet_1-2000.tif", "2018")

    def test_plan_year_in_the_future_is_not_a_date(self):
        self.expect_date("Aerials 2021/General Plan 2090/base.tif", "2021")

    def test_frame_numbers_run_through_the_years(self):
        strip = self.write_strip([f"1956/roll12_{frame}.tif" for frame in range(1987, 1991)])
        self.expect(vintages("1956"), shows(strip))

    def test_british_grid_squares_are_not_years(self):
        names = [f"Aerial 2016/SU{east}87.tif" for east in (19, 20)]
        self.write_strip(names, Place.at("EPSG:27700", 419_900, 187_500))
        self.expect(vintages("2016"))

    def test_lone_british_grid_square_is_not_a_year(self):
        write(self.folder / "Aerial 2016/SU1987.tif", Raster(PHOTO.pixels, Place.at("EPSG:27700", 419_000, 188_000)))
        self.expect(vintages("2016"), or_asks_for="--vintage 2016")

    def test_state_plane_tile_is_named_for_its_corner(self):
        tile = Raster(PHOTO.pixels, Place.at("EPSG:2226", 6_630_000, 1_960_160))
        write(self.folder / "2022 Orthos/6630_1960.tif", tile)
        self.expect(vintages("2022"))

    def test_australian_datum_is_not_the_year(self):
        tile = Raster(PHOTO.pixels, Place.at("EPSG:7855", 320_000, 5_812_000))
        write(self.folder / "Melbourne 2018/melbourne_10cm_GDA2020_MGA55.tif", tile)
        self.expect(vintages("2018"))

    def test_geoid_and_vertical_datum_are_not_the_year(self):
        model = Raster(ground.terrain(1), Place.at("EPSG:2958", 630_000, 4_840_000))
        write(self.folder / "Lidar 2021/CGVD2013/dtm_EGM2008_epoch2010.tif", model, "f4")
        self.expect(vintages("2021"), heights(model, shift_m=2.5))

    def test_epsg_code_is_not_the_year(self):
        tile = Raster(PHOTO.pixels, Place.near("EPSG:2007", -61.2, 13.2))
        write(self.folder / "Kingstown 1978/ortho_EPSG2007.tif", tile)
        self.expect(vintages("1978"), or_asks_for="--vintage 1978")

    def test_program_version_is_not_the_year(self):
        self.expect_date("Flight 2023-09-14/Civil 3D 2021/ortho.tif", "2023-09-14", or_asks_for="--vintage 2023-09-14")

    def test_folder_is_named_for_jpeg_2000(self):
        self.expect_date("2018/JPEG2000/tile.tif", "2018")

    def test_folder_is_named_for_the_year_of_the_scanning(self):
        self.expect_date("1947/scans 2019/frame_12.tif", "1947", or_asks_for="--vintage 1947")

    def test_folder_is_named_for_the_year_of_a_reprojection(self):
        self.expect_date("Aerials 1998/reprojected_2021/tile.tif", "1998", or_asks_for="--vintage 1998")

    def test_tile_numbers_of_eight_digits_read_as_days(self):
        self.write_strip([f"2018/{number}.tif" for number in (20001005, 20051005, 20101005, 20151005)])
        self.expect(vintages("2018"), or_asks_for="--vintage 2018")

    def test_overlapping_frames_of_one_flight_share_a_vintage(self):
        for frame in range(3):
            left = 64 * frame
            write(self.folder / f"1962/frame_{frame}.tif", Raster(STRIP[..., left : left + 160], DAVIS.moved(left, 0)))
        self.expect(vintages("1962"), shows(Raster(STRIP[..., :288])))

    def test_undated_scene_beside_dated_ones_hides_nothing(self):
        strip = self.write_strip(["west_2019.tif", "east.tif"])
        self.expect(shows(strip))
