"""Elevation models whose unit, scale or sign has to be worked out. The right result is always in metres."""

import numpy as np

import ground
from delivery import Delivery, heights, kind
from rasters import FOOT_M, US_FOOT_M, Place, Raster, esri_wkt, in_memory, save, write, write_with_geokeys

MODEL = Raster(ground.terrain(21), Place.at("EPSG:26910", 608_000, 4_268_000))
IN_FEET = MODEL.holding(MODEL.pixels / US_FOOT_M)
STATE_PLANE = Place.at("EPSG:2226", 6_630_000, 1_960_000, 3)
UTM_KEYS = {1024: 1, 1025: 1, 3072: 26910}
FGDC_RECORD = """<?xml version="1.0"?>
<metadata><spref><vertdef><altsys><altdatum>North American Vertical Datum of 1988</altdatum>
<altres>0.01</altres><altunits>feet</altunits></altsys></vertdef></spref></metadata>
"""


class Units(Delivery):
    def test_feet_are_in_the_vertical_system_over_a_grid_in_metres(self):
        write(self.folder / "be_0868.tif", IN_FEET.labelled("EPSG:26910+6360"), "f4")
        self.expect(heights(MODEL))

    def test_global_mapper_gives_only_the_key_for_vertical_units(self):
        write_with_geokeys(
            self.folder / "export.tif", MODEL.holding(MODEL.pixels / FOOT_M), UTM_KEYS | {4099: 9002}, "f4"
        )
        self.expect(heights(MODEL))

    def test_usgs_gives_the_vertical_code_for_metres_and_the_unit_key_for_feet(self):
        write_with_geokeys(self.folder / "be_0868.tif", IN_FEET, UTM_KEYS | {4096: 5703, 4099: 9003}, "f4")
        self.expect(heights(MODEL))

    def test_feet_are_only_in_the_vertical_citation(self):
        keys = UTM_KEYS | {4096: 32767, 4097: "NAVD88 - Geoid12B (Feet)"}
        write_with_geokeys(self.folder / "be_0868.tif", IN_FEET, keys, "f4")
        self.expect(heights(MODEL), or_asks_for="--z-units us-ft")

    def test_esri_prj_has_a_vertical_system_after_the_horizontal_one(self):
        path = write(self.folder / "grid.asc", IN_FEET, "f4", driver="AAIGrid")
        path.with_suffix(".prj").write_text(esri_wkt("EPSG:26910+6360"))
        self.expect(heights(MODEL))

    def test_arcinfo_prj_gives_zunits(self):
        path = write(self.folder / "grid.asc", IN_FEET, "f4", driver="AAIGrid")
        lines = ["Projection UTM", "Zone 10", "Datum NAD83", "Zunits FEET", "Units METERS", "Spheroid GRS80"]
        path.with_suffix(".prj").write_text("\r\n".join([*lines, "Xshift 0.0", "Yshift 0.0", "Parameters", ""]))
        self.expect(heights(MODEL))

    def test_feet_are_only_in_the_fgdc_record(self):
        write(self.folder / "be_0868.tif", IN_FEET, "f4")
        (self.folder / "be_0868.tif.xml").write_text(FGDC_RECORD)
        self.expect(heights(MODEL), or_asks_for="--z-units ft")

    def test_feet_are_in_the_name_of_the_folder(self):
        write(self.folder / "DEM_NAVD88_feet/0868.tif", IN_FEET, "f4")
        self.expect(heights(MODEL), or_asks_for="--z-units ft")

    def test_feet_are_in_the_description_of_the_band(self):
        write(self.folder / "0868.tif", IN_FEET, "f4", names=["Elevation (ft)"])
        self.expect(heights(MODEL), or_asks_for="--z-units ft")

    def test_one_tile_has_lost_the_unit_that_its_neighbours_state(self):
        for number, tile in enumerate(IN_FEET.tiles(2, 2)):
            write(self.folder / f"dem_{number}.tif", tile, "f4", unit="US survey foot" if number else None)
        self.expect(heights(MODEL), or_asks_for="--z-units us-ft")

    def test_integers_are_millimetres(self):
        write(self.folder / "dtm.tif", MODEL.holding(MODEL.pixels * 1000), "i4", unit="mm")
        self.expect(heights(MODEL))

    def test_scale_and_offset_give_feet(self):
        dataset = in_memory(MODEL.holding((IN_FEET.pixels - 600) * 100), "u2", unit="ft")
        dataset.GetRasterBand(1).SetScale(0.01)
        dataset.GetRasterBand(1).SetOffset(600)
        save(self.folder / "0868.tif", dataset)
        self.expect(heights(MODEL))

    def test_soundings_are_in_feet_below_chart_datum(self):
        bed = MODEL.holding(ground.terrain(22, lowest=-19, highest=-3))
        soundings = bed.holding(-bed.pixels / US_FOOT_M).labelled("EPSG:26910+6358")
        write(self.folder / "channel.tif", soundings, "f4")
        self.expect(heights(bed))

    def test_surface_and_terrain_models_of_a_pix4d_project_do_not_hide_each_other(self):
        project = self.folder / "Pit 2024-03-18/3_dsm_ortho"
        surface = MODEL.holding(MODEL.pixels + 6 * (ground.photo(23)[:1] > 215))
        write(project / "1_dsm/Pit_dsm.tif", surface, "f4", nodata=-10000)
        write(project / "extras/dtm/Pit_dtm.tif", MODEL, "f4", nodata=-10000)
        self.expect_or_refusal(lambda job: self.assertEqual(len(job.themes()), 2), naming="--theme")

    def test_unit_is_spelt_as_arcgis_spells_it(self):
        write(self.folder / "0868.tif", IN_FEET, "f4", unit="Foot_US")
        self.expect(heights(MODEL))

    def test_unit_is_one_that_nobody_knows(self):
        write(self.folder / "0868.tif", IN_FEET, "f4", unit="pieds")
        self.expect(heights(MODEL), or_asks_for="--z-units ft")

    def test_unit_and_vertical_system_disagree(self):
        write(self.folder / "0868.tif", IN_FEET.labelled("EPSG:26910+5703"), "f4", unit="ft")
        self.expect(heights(MODEL), or_asks_for="--z-units ft")

    def test_name_says_that_the_integers_are_centimetres(self):
        low = MODEL.holding(ground.terrain(31, lowest=2, highest=19))
        write(self.folder / "dtm_height_cm.tif", low.holding(low.pixels * 100), "i2")
        self.expect(heights(low), or_asks_for="--z-units cm")

    def test_geopackage_calls_depths_heights(self):
        depths = MODEL.holding(ground.terrain(33, lowest=10, highest=90))
        write(self.folder / "0868.gpkg", depths.labelled("EPSG:26910+5715"), "f4", driver="GPKG")
        self.expect(heights(depths.holding(-depths.pixels)))

    def test_name_says_that_positive_values_are_depths(self):
        write(self.folder / "lake_depth_m.tif", MODEL.holding(ground.terrain(32, lowest=1, highest=19)), "f4")
        self.expect_or_refusal(kind("values"), naming="depth|--kind")


class Traps(Delivery):
    def test_floor_of_a_quarry_is_flat_below_a_sheer_face(self):
        rows, columns = np.indices(MODEL.shape)
        model = MODEL.holding(np.where(rows + columns < 120, 100, MODEL.pixels))
        write(self.folder / "design_surface.tif", model, "f4")
        self.expect(kind("relief"), heights(model))

    def test_sea_at_zero_lies_below_a_low_quay(self):
        land = ground.terrain(35, lowest=3, highest=9)
        model = MODEL.holding(np.where(np.arange(160) < 60, 0, land))
        write(self.folder / "port_dtm.tif", model, "f4")
        self.expect(heights(model))

    def test_folder_is_named_for_the_contours_that_were_made_from_it(self):
        write(self.folder / "2 ft contours/dem.tif", MODEL, "f4")
        self.expect(heights(MODEL), or_asks_for="--z-units m")

    def test_name_gives_the_height_of_the_flight(self):
        write(self.folder / "pit_400ft_AGL_dsm.tif", MODEL, "f4")
        self.expect(heights(MODEL), or_asks_for="--z-units m")

    def test_3ft_in_the_name_is_the_cell_size(self):
        model = Raster(MODEL.pixels, Place.at("EPSG:26910", 608_000, 4_268_000, 3 * FOOT_M))
        write(self.folder / "dem_3ft.tif", model, "f4")
        self.expect(heights(model), or_asks_for="--z-units m")

    def test_1m_in_the_name_is_the_cell_size(self):
        model = Raster(MODEL.pixels, Place.at("EPSG:2226", 6_630_000, 1_960_000, 1 / US_FOOT_M))
        write(self.folder / "dem_1m.tif", model.holding(IN_FEET.pixels), "f4")
        self.expect(heights(model), or_asks_for="--z-units us-ft")

    def test_ft_in_the_name_is_a_fort(self):
        write(self.folder / "Ft Bragg/Ft_Bragg_dem.tif", MODEL, "f4")
        self.expect(heights(MODEL), or_asks_for="--z-units m")

    def test_stated_metres_outweigh_a_grid_in_feet(self):
        model = Raster(MODEL.pixels, STATE_PLANE)
        write(self.folder / "dem_stateplane_ft.tif", model.labelled("EPSG:2226+5703"), "f4")
        self.expect(heights(model))

    def test_death_valley_is_below_sea_level(self):
        model = Raster(ground.terrain(25, lowest=-86, highest=-41), Place.near("EPSG:32611", -116.8, 36.24))
        write(self.folder / "badwater_dem.tif", model, "f4")
        self.expect(heights(model))

    def test_dead_sea_is_flat_and_far_below_sea_level(self):
        shore = ground.terrain(26, lowest=-470, highest=-380).clip(-430)
        model = Raster(shore, Place.near("EPSG:32636", 35.4, 31.5, 4))
        write(self.folder / "dsm.tif", model, "f4")
        self.expect(heights(model))

    def test_ocean_trench_passes_through_minus_10000(self):
        floor = ground.terrain(27, lowest=-10_900, highest=-8_800).round()
        model = Raster(floor, Place.near("EPSG:32654", 142.5, 11.4, 100))
        write(self.folder / "challenger_deep_elevation.tif", model, "i2")
        self.expect(heights(model))

    def test_bathymetry_is_already_negative(self):
        bed = MODEL.holding(ground.terrain(28, lowest=-42, highest=-4))
        write(self.folder / "harbour_bathymetry_depth.tif", bed, "f4")
        self.expect_or_refusal(heights(bed), naming="--")

    def test_sea_is_flattened_to_zero_beside_a_beach(self):
        rising = np.linspace(-12, 16, 160) + ground.terrain(29, lowest=-3, highest=3)
        model = MODEL.holding(rising.clip(0))
        write(self.folder / "coast_dem.tif", model, "f4")
        self.expect(heights(model))

    def test_reservoir_is_flattened_at_a_corner(self):
        rows, columns = np.indices(MODEL.shape)
        model = MODEL.holding((MODEL.pixels + 0.8 * (rows + columns)).clip(335))
        write(self.folder / "hydroflattened_dem.tif", model, "f4")
        self.expect(heights(model))

    def test_plateau_is_higher_than_most_mountains(self):
        model = Raster(ground.terrain(30, lowest=4700, highest=5300), Place.near("EPSG:32719", -68.1, -16.3, 10))
        write(self.folder / "altiplano.tif", model, "f4")
        self.expect(heights(model))
