"""Site calibrations, old `.prj` files, and the ways to load a scene whose system or datum is refused."""

import math
import random
import re
import shlex

from osgeo import osr

import ground
from delivery import Delivery, shows
from rasters import FOOT_M, Place, Raster, esri_wkt, system, write, write_plain, write_with_geokeys

PIXELS = ground.photo(43)
UTM = "EPSG:32612"
SITE_GRID = 'LOCAL_CS["Quarry",LOCAL_DATUM["Peg 1",0],UNIT["metre",1]]'
PEGS = [(1000, 5000), (1090, 5010), (1070, 4920), (1005, 4930)]
USER_DEFINED = 32767
PROJECTED = {1024: 1, 1025: 1}
ERDAS = "IMAGINE GeoTIFF Support\n"


def photo_at(crs, left, top, pixel=1.0):
    return Raster(PIXELS, Place.at(crs, left, top, pixel))


class Site:
    """A photo in a local grid whose first peg is at a point of `crs`."""

    def __init__(self, crs=UTM, origin=(420_000, 4_510_000), scale=1.0, degrees=30, label=SITE_GRID):
        self.crs = crs
        self.origin = origin
        self.cosine = scale * math.cos(math.radians(degrees))
        self.sine = scale * math.sin(math.radians(degrees))
        self.local = photo_at(label, *PEGS[0], 0.5)
        left, top = origin
        across, up = 0.5 * self.cosine, 0.5 * self.sine
        self.placed = Raster(PIXELS, Place(crs, (left, across, up, top, up, -across)))

    def real(self, x, y):
        x -= PEGS[0][0]
        y -= PEGS[0][1]
        return self.origin[0] + self.cosine * x - self.sine * y, self.origin[1] + self.sine * x + self.cosine * y

    def rows(self, count=4):
        return [(*peg, *self.real(*peg)) for peg in PEGS[:count]]

    def rows_in_degrees(self, count=4):
        to_degrees = osr.CoordinateTransformation(system(self.crs), system("EPSG:4326"))
        return [(x, y, *to_degrees.TransformPoint(east, north)[:2]) for x, y, east, north in self.rows(count)]


class Calibrations(Delivery):
    LOAD = f". --calibration pegs.csv --crs {UTM}"

    def deliver(self, site, rows, headings="local_x,local_y,easting,northing"):
        write(self.folder / "ortho.tif", site.local)
        lines = [headings, *(",".join(map(str, row)) for row in rows)]
        (self.folder / "pegs.csv").write_text("\n".join(lines))

    def test_any_turned_and_scaled_site_lands_on_its_pegs(self):
        dice = random.Random(7)
        for scale in [1, FOOT_M, 0.9996, 1.7]:
            site = Site(scale=scale, degrees=dice.uniform(-180, 180))
            self.job.empty_warehouse()
            self.deliver(site, site.rows(3))
            self.expect(shows(site.placed), loads=[self.LOAD])

    def test_two_pegs_in_longitude_and_latitude_need_no_system(self):
        site = Site()
        self.deliver(site, site.rows_in_degrees(2), "x,y,lon,lat")
        self.expect(shows(site.placed), loads=[". --calibration pegs.csv"])

    def test_qgis_names_the_system_of_its_points(self):
        site = Site("EPSG:2227", (6_050_000, 2_140_000), 1 / FOOT_M, label=UTM)
        rows = [(east, north, x, y, 1) for x, y, east, north in site.rows()]
        self.deliver(site, rows, f"#CRS: {system(site.crs).ExportToWkt()}\nmapX,mapY,sourceX,sourceY,enable")
        self.expect(shows(site.placed, crs=site.crs), loads=[". --calibration pegs.csv"])

    def test_the_fit_is_reported_and_remembered(self):
        site = Site()
        self.deliver(site, site.rows())
        self.assertRegex(self.job.load(*self.LOAD.split()).said, r"scale 1\.000000.*30\.0000°, residuals 0\.000")
        (self.folder / "pegs.csv").unlink()
        corrected = ground.photo(44)
        write(self.folder / "ortho.tif", site.local.holding(corrected))
        self.expect(shows(site.placed.holding(corrected)), loads=[". --force"])

    def test_a_corrected_calibration_moves_the_scene(self):
        self.deliver(Site(), Site().rows())
        self.expect(loads=[self.LOAD])
        moved = Site(origin=(421_000, 4_510_000))
        (self.folder / "pegs.csv").write_text("\n".join(" ".join(map(str, row)) for row in moved.rows()))
        self.expect(shows(moved.placed), loads=[self.LOAD])

    def test_pegs_that_fix_no_position_are_refused_with_the_cause(self):
        site = Site()
        rows = site.rows()
        for cause, wrong in [
            ("fewer than two", rows[:1]),
            ("coincident", [rows[0], rows[0]]),
            ("mirrored", [(y, x, east, north) for x, y, east, north in rows]),
            ("fits badly: pair 4", [*rows[:3], (*rows[3][:3], rows[3][3] + 9)]),
            ("no unit of length", [rows[0], (*rows[1][:3], rows[1][3] + 100)]),
            ("too far from", [(east, north, x, y) for x, y, east, north in rows]),
            ("outside the area", [(x, y, east + 3e6, north) for x, y, east, north in rows]),
        ]:
            self.deliver(site, wrong)
            self.expect_refusal(cause, load=self.LOAD)
        self.deliver(site, rows)
        self.expect_refusal("which system.*--crs", load=". --calibration pegs.csv")

    def test_a_site_is_not_put_in_a_system_that_is_used_at_its_origin(self):
        write(self.folder / "ortho.tif", Site().local)
        self.expect_refusal("local grid.*--calibration", load=". --crs EPSG:3414")

    def test_a_site_is_not_put_in_the_sea_at_an_origin(self):
        for photo in [photo_at("EPSG:27700", 1000, 1000, 0.05), photo_at("EPSG:4326", -0.001, 0.001, 5e-6)]:
            write(self.folder / "ortho.tif", photo)
            self.expect_refusal("local grid.*--calibration")

    def test_heights_on_a_site_in_feet_are_not_taken_for_metres(self):
        site = Site(scale=FOOT_M)
        self.deliver(site, site.rows())
        write(self.folder / "ortho.tif", site.local.holding(900 + PIXELS[:1] / 10), dtype="f4")
        self.expect_refusal("--z-units", load=f"{self.LOAD} --kind relief")


class WaysOut(Delivery):
    def suggested_system(self):
        return shlex.quote(re.search(r"--crs '(.*?)'", self.job.load(".").cause)[1])

    def test_a_code_that_is_too_new_is_given_as_a_prj(self):
        photo = photo_at("EPSG:10979", 1_600_200, 533_400, 0.5)
        write_with_geokeys(self.folder / "ortho.tif", photo, PROJECTED | {3072: 10979})
        self.expect_refusal("EPSG:10979.*WKT")
        (self.job.root / "gulf.prj").write_text(system("EPSG:10979").ExportToWkt())
        self.expect(shows(photo, shift_m=2), loads=[". --crs ../gulf.prj"])

    def test_a_bare_ellipsoid_loads_as_suggested(self):
        write(self.folder / "ortho.tif", photo_at("+proj=utm +zone=32 +ellps=GRS80", 565_000, 5_933_000, 0.1))
        placed = photo_at("EPSG:25832", 565_000, 5_933_000, 0.1)
        self.expect(shows(placed), loads=[f". --crs {self.suggested_system()}"])

    def test_grs_80_alone_is_hundreds_of_metres_in_doubt_in_greece(self):
        greek_grid = "+proj=tmerc +lon_0=24 +k=0.9996 +x_0=500000 +ellps=GRS80"
        write(self.folder / "ortho.tif", photo_at(greek_grid, 476_000, 4_203_000, 5))
        self.expect_refusal("datum is unknown.* 3.. m")
        self.expect(shows(photo_at("EPSG:2100", 476_000, 4_203_000, 5)), loads=[". --crs EPSG:2100"])

    def test_the_canaries_in_the_zone_of_madrid_load_as_suggested(self):
        photo = Raster(PIXELS, Place.near("EPSG:25830", -18.0, 27.8))
        write(self.folder / "ortho.tif", photo)
        self.expect(shows(photo), loads=[f". --crs {self.suggested_system()}"])


class Statements(Delivery):
    def expect_keys(self, photo, keys, **options):
        self.job.empty_warehouse()
        write_with_geokeys(self.folder / "ortho.tif", photo, PROJECTED | keys)
        self.expect(shows(photo, **options))

    def test_a_citation_gives_what_the_keys_leave_out(self):
        in_feet = photo_at("EPSG:2227", 6_050_000, 2_140_000)
        in_utm = photo_at("EPSG:26710", 550_000, 4_180_000, 2)
        for photo, keys in [
            (in_feet, {1026: ERDAS + "Units = feet", 3073: ERDAS + "State Plane Zone -403\nNAD = 83", 3076: 9002}),
            (in_feet, {3073: ERDAS + "State Plane Zone 3326\nNAD = 83", 3076: 9003}),
            (in_feet, {1026: "PCS Name = NAD_1983_StatePlane_California_III_FIPS_0403_Feet"}),
            (in_utm, {3073: ERDAS + "UTM Zone 10N\nEllipsoid = Clarke 1866\nDatum = NAD27"}),
            (in_utm, {1026: "NAD27 / County grid", 3074: 16010, 2056: 7008}),
        ]:
            self.expect_keys(photo, {3072: USER_DEFINED} | keys)

    def test_keys_that_repeat_their_code_loosely_are_no_contradiction(self):
        photo = photo_at("EPSG:2872", 6_050_000, 2_140_000)
        lambert = {3075: 8, 3078: 38.433333, 3079: 37.066667, 3084: -120.5, 3085: 36.5}
        for keys in [{2048: 4269}, {2048: 4326}, {3074: 10433}, lambert | {3082: 2e6, 3083: 5e5}]:
            self.expect_keys(photo, {3072: 2872} | keys, crs="EPSG:2872")

    def test_keys_that_contradict_their_code_are_refused(self):
        photo = photo_at("EPSG:26910", 550_000, 4_180_000)
        for keys in [
            {2050: 6267},
            {2056: 7008},
            {3074: 16011},
            {3075: 1, 3080: -117.0, 3082: 5e5, 3092: 0.9996},
            {3073: "ESRI PE String = " + esri_wkt("EPSG:26911")},
            {3072: 28355, 2048: 7844},
            {3072: 2227, 3076: 9002},
        ]:
            write_with_geokeys(self.folder / "ortho.tif", photo, PROJECTED | {3072: 26910} | keys)
            self.expect_refusal("GeoTIFF keys.*--crs")

    def test_a_county_grid_on_an_enlarged_ellipsoid_lies_on_nad83(self):
        photo = photo_at("ESRI:103708", 500_000, 150_000, 0.5)
        write(self.folder / "ortho.tif", photo)
        self.expect(shows(photo, shift_m=0.1))

    def test_arcinfo_s_zones_are_where_gdal_puts_them(self):
        for zone, datum, lon, lat in [
            (3576, "NAD83", -84.3, 30.4),
            (3976, "NAD83", -84.5, 38.5),
            (5301, "NAD27", -86.8, 36.1),
            (6101, "NAD83", -134.4, 58.3),
            (6401, "NAD83", -84.5, 42.7),
        ]:
            lines = ["Projection STATEPLANE", f"Zone {zone}", f"Datum {datum}", "Units FEET", "Parameters"]
            crs = osr.SpatialReference()
            crs.ImportFromESRI(lines)
            photo = Raster(PIXELS, Place.near(crs.ExportToWkt(), lon, lat, 3))
            path = write_plain(self.folder / "ortho.tif", photo)
            path.with_suffix(".tfw").write_text(photo.place.world_file())
            path.with_suffix(".prj").write_text("\r\n".join(lines))
            self.job.empty_warehouse()
            self.expect(shows(photo))
