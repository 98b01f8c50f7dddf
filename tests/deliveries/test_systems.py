"""Deliveries whose coordinate system is oddly stated, wrongly stated, or right and only looks wrong."""

import ground
from delivery import Delivery, shows
from rasters import US_FOOT_M, Place, Raster, esri_wkt, system, write, write_plain, write_with_geokeys

PIXELS = ground.photo(41)
# A plate-fixed datum may be tied to WGS 84 in another way than PROJ's default, by up to this much.
REALISATION_M = 2.5
USER_DEFINED = 32767
SITE_GRID = 'LOCAL_CS["Local Coordinates (m)",LOCAL_DATUM["Local Datum",0],UNIT["metre",1]]'


def photo_at(crs, left, top, pixel=1.0):
    return Raster(PIXELS, Place.at(crs, left, top, pixel))


def photo_near(crs, longitude, latitude, pixel=1.0):
    return Raster(PIXELS, Place.near(crs, longitude, latitude, pixel))


def utm_keys(zone, geographic_keys):
    """GeoKeys for a northern UTM zone on a geographic system that has no code."""
    return {1024: 1, 1025: 1, 2048: USER_DEFINED, 3072: USER_DEFINED, 3074: 16000 + zone, 3076: 9001} | geographic_keys


class Placed(Delivery):
    def write_with_prj(self, photo, text):
        path = write_plain(self.folder / "ortho.tif", photo)
        path.with_suffix(".tfw").write_text(photo.place.world_file())
        path.with_suffix(".prj").write_text(text)

    def expect_placed(self, photo, **options):
        write(self.folder / "ortho.tif", photo)
        self.expect(shows(photo, **options))


class Statements(Placed):
    def test_european_datum_is_only_in_the_citation(self):
        photo = photo_at("EPSG:23030", 440_000, 4_475_000, 2)
        keys = utm_keys(
            30, {2049: "GCS Name = GCS_European_1950|Datum = D_European_1950", 2050: USER_DEFINED, 2056: 7022}
        )
        write_with_geokeys(self.folder / "hoja.tif", photo, keys)
        self.expect(shows(photo, shift_m=10))

    def test_datum_has_a_code_and_the_geographic_system_has_none(self):
        photo = photo_at("EPSG:26715", 480_000, 4_980_000, 2)
        write_with_geokeys(self.folder / "doq.tif", photo, utm_keys(15, {2050: 6267}))
        self.expect(shows(photo))

    def test_erdas_citation_gives_the_datum(self):
        photo = photo_at("EPSG:26710", 608_000, 4_268_000, 2)
        citation = "IMAGINE GeoTIFF Support\nUnable to match Ellipsoid (Datum) to a GeographicTypeGeoKey value\n"
        keys = utm_keys(10, {2049: citation + "Ellipsoid = Clarke 1866\nDatum = NAD27 (CONUS)", 2056: 7008})
        write_with_geokeys(self.folder / "doq.tif", photo, keys)
        self.expect(shows(photo, shift_m=10), or_asks_for="--crs EPSG:26710")

    def test_unit_key_says_feet_where_the_code_says_metres(self):
        photo = photo_at(f"+proj=utm +zone=10 +datum=NAD83 +to_meter={US_FOOT_M}", 1_995_000, 14_002_000, 3)
        write_with_geokeys(self.folder / "ortho.tif", photo, {1024: 1, 1025: 1, 3072: 26910, 3076: 9003})
        self.expect(shows(photo), or_asks_for="--crs '+proj=utm +zone=10 +datum=NAD83 +units=us-ft'")

    def test_prj_holds_only_a_code(self):
        photo = photo_at("EPSG:25832", 565_000, 5_933_000)
        self.write_with_prj(photo, "EPSG:25832\r\n")
        self.expect(shows(photo))

    def test_odm_prj_holds_a_proj_string(self):
        photo = photo_at("EPSG:32756", 334_000, 6_252_000)
        self.write_with_prj(photo, "+proj=utm +zone=56 +south +datum=WGS84 +units=m +no_defs +type=crs\n")
        self.expect(shows(photo))

    def test_arcinfo_prj_gives_a_state_plane_zone_in_feet(self):
        photo = photo_at("EPSG:2226", 6_630_000, 1_960_000, 2)
        lines = ["Projection STATEPLANE", "Fipszone 402", "Datum NAD83", "Spheroid GRS80", "Units FEET", "Zunits NO"]
        self.write_with_prj(photo, "\n".join([*lines, "Xshift 0.0", "Yshift 0.0", "Parameters", ""]))
        self.expect(shows(photo))

    def test_edited_prj_keeps_the_code_of_the_system_that_it_came_from(self):
        # Surveyors scale State Plane to the ground and move its origin, so that nobody mistakes one for the other.
        text = system("EPSG:2226").ExportToWkt().replace("6561666.667", "561666.667")
        photo = photo_at("EPSG:2226", 6_630_000, 1_960_000, 2)
        self.write_with_prj(photo_at("EPSG:2226", 630_000, 1_960_000, 2), text)
        self.expect_or_refusal(shows(photo), naming="--crs")

    def test_bessel_ellipsoid_with_no_datum_is_hundreds_of_metres_in_doubt(self):
        photo = photo_at("EPSG:3095", 388_000, 3_950_000)
        write_with_geokeys(self.folder / "ortho.tif", photo, utm_keys(54, {2050: USER_DEFINED, 2056: 7004}))
        self.expect(shows(photo, shift_m=10), or_asks_for="--crs EPSG:3095")


class Mistakes(Placed):
    def expect_corrected(self, photo, stated_crs):
        write(self.folder / "ortho.tif", photo.labelled(stated_crs))
        self.expect(shows(photo), or_asks_for=f"--crs {photo.place.crs}")

    def test_state_plane_feet_are_labelled_with_the_code_for_metres(self):
        self.expect_corrected(photo_at("EPSG:2226", 6_630_000, 1_960_000, 2), "EPSG:26942")

    def test_state_plane_metres_are_labelled_with_the_code_for_feet(self):
        self.expect_corrected(photo_at("EPSG:26942", 2_021_000, 597_000), "EPSG:2226")

    def test_degrees_are_labelled_as_utm(self):
        self.expect_corrected(photo_at("EPSG:4326", -121.76, 38.55, 1e-5), "EPSG:32610")

    def test_utm_is_labelled_as_degrees(self):
        self.expect_corrected(photo_at("EPSG:32610", 608_000, 4_268_000), "EPSG:4326")

    def test_german_eastings_begin_with_their_zone(self):
        self.expect_corrected(photo_at("EPSG:4647", 32_565_000, 5_933_000), "EPSG:25832")

    def test_metashape_project_is_in_local_coordinates(self):
        write(self.folder / "ortho.tif", photo_at(SITE_GRID, -38.2, 41.7, 0.05))
        self.expect_refusal("local|site")

    def test_site_grid_is_labelled_as_utm_by_the_file_itself(self):
        write(self.folder / "ortho.tif", photo_at("EPSG:32617", 10_000, 5_000, 0.05))
        self.expect_refusal("local|site|--crs")

    def test_site_grid_is_labelled_as_state_plane(self):
        write(self.folder / "ortho.tif", photo_at("EPSG:2226", 5_000, 5_000, 0.2))
        self.expect_refusal("local|site|--crs")

    def test_site_grid_is_labelled_as_web_mercator(self):
        write(self.folder / "ortho.tif", photo_at("EPSG:3857", 1_000, 2_000, 0.05))
        self.expect_refusal("local|site|--crs")

    def test_flight_without_gps_is_placed_around_zero_degrees(self):
        write(self.folder / "ortho.tif", photo_at("EPSG:4326", -0.0004, 0.0004, 5e-6))
        self.expect_refusal("local|site|--crs|position")

    def test_world_file_of_an_unplaced_scan_counts_pixels(self):
        self.write_with_prj(photo_at("EPSG:26910", -0.5, 0.5), esri_wkt("EPSG:26910"))
        self.expect_refusal("local|site|--crs|position")


class Realisations(Delivery):
    """Two years of one place, each in its own realisation, must lie rightly when exported in either system.

    PROJ is no oracle here: without grids it goes through WGS 84, and so puts realisations over a metre apart.
    """

    def expect_aligned(self, older, newer_crs, *, east_m=0.0, north_m=0.0, within_m):
        """Both systems have one projection, in which the ground has moved by `east_m` and `north_m`."""
        pixel = older.place.geotransform[1]
        moved = older.place.moved(east_m / pixel, -north_m / pixel).labelled(newer_crs)
        newer = Raster(ground.photo(42), moved)
        write(self.folder / "2012/ortho.tif", older)
        write(self.folder / "2023/ortho.tif", newer)
        self.expect(
            shows(older, layer="photo@2012", crs=older.place.crs),
            shows(newer, layer="photo@2023", crs=newer_crs),
            shows(Raster(older.pixels, moved), layer="photo@2012", crs=newer_crs, shift_m=within_m),
            shows(Raster(newer.pixels, older.place), layer="photo@2023", crs=older.place.crs, shift_m=within_m),
        )

    def test_gda94_and_gda2020_are_a_metre_and_a_half_apart_in_sydney(self):
        older = photo_near("EPSG:28356", 151.1, -33.8, 0.25)
        self.expect_aligned(older, "EPSG:7856", east_m=0.47, north_m=1.42, within_m=0.05)

    def test_harn_and_2011_agree_in_washington(self):
        self.expect_aligned(photo_near("EPSG:2926", -122.3, 47.6), "EPSG:6597", within_m=0.25)

    def test_nsrs2007_and_2011_agree_in_florida(self):
        self.expect_aligned(photo_near("EPSG:3517", -82.4, 28.0), "EPSG:6443", within_m=0.1)

    def test_nad83_and_csrs_agree_in_ontario(self):
        self.expect_aligned(photo_near("EPSG:26917", -79.4, 43.7, 0.25), "EPSG:2958", within_m=0.4)


class Traps(Placed):
    def test_town_in_kenya_is_on_the_equator(self):
        self.expect_placed(photo_near("EPSG:32637", 37.07, 0.0005, 0.5))

    def test_site_in_ecuador_has_a_northing_of_5000(self):
        self.expect_placed(photo_at("EPSG:32617", 816_000, 5_000, 0.05))

    def test_site_in_uganda_has_an_easting_of_500000(self):
        self.expect_placed(photo_at("EPSG:32636", 500_000, 50_000, 0.1))

    def test_sao_tome_is_near_zero_degrees(self):
        self.expect_placed(photo_at("EPSG:4326", 6.52, 0.0008, 1e-5))

    def test_scilly_is_near_the_origin_of_the_british_grid(self):
        self.expect_placed(photo_at("EPSG:27700", 90_000, 10_500, 0.25))

    def test_singapore_has_small_coordinates(self):
        self.expect_placed(photo_at("EPSG:3414", 10_000, 30_000, 0.1))

    def test_japanese_plane_coordinates_lie_around_zero(self):
        self.expect_placed(photo_at("EPSG:6677", -40, 60, 0.5))

    def test_low_distortion_projection_has_its_origin_on_the_site(self):
        crs = "+proj=tmerc +lat_0=44.05 +lon_0=-121.3 +k=1.00017 +x_0=5000 +y_0=5000 +datum=WGS84 +units=m"
        self.expect_placed(photo_at(crs, 5_000, 5_100, 0.1))

    def test_state_keeps_one_utm_zone_beyond_its_edge(self):
        self.expect_placed(photo_near("EPSG:25833", 5.32, 60.39))

    def test_datum_is_only_the_ellipsoid_of_wgs_84(self):
        self.expect_placed(photo_at("+proj=utm +zone=32 +ellps=WGS84", 565_000, 5_933_000, 2))

    def test_county_uses_the_state_plane_zone_next_door(self):
        self.expect_placed(photo_near("EPSG:2227", -121.76, 38.9, 2))

    def test_longitudes_run_to_360(self):
        write(self.folder / "ortho.tif", photo_at("EPSG:4326", 238.24, 38.55, 1e-5))
        self.expect(shows(photo_at("EPSG:4326", -121.76, 38.55, 1e-5)))

    def test_unknown_datum_does_not_matter_at_half_a_kilometre(self):
        photo = photo_at("EPSG:26710", 560_000, 4_300_000, 500)
        write_with_geokeys(self.folder / "overview.tif", photo, utm_keys(10, {2050: USER_DEFINED, 2056: 7008}))
        self.expect(shows(photo, shift_m=250))

    def test_unnamed_datum_on_grs_80_does_not_matter_at_two_metres(self):
        self.expect_placed(photo_at("+proj=utm +zone=32 +ellps=GRS80", 565_000, 5_933_000, 2), shift_m=REALISATION_M)

    def test_citation_tells_of_the_system_that_it_was_converted_from(self):
        photo = photo_at("EPSG:26910", 608_000, 4_268_000)
        keys = {1024: 1, 1025: 1, 1026: "Reprojected from NAD27 to NAD83", 3072: 26910}
        write_with_geokeys(self.folder / "ortho.tif", photo, keys)
        self.expect(shows(photo))
