"""OWSLib reads the capabilities, and what it then asks for is answered."""

import io
import json
import unittest
import urllib.request

import numpy as np
from owslib.util import ServiceException
from owslib.wms import WebMapService
from owslib.wmts import WebMapTileService
from PIL import Image

import served

# The new scene covers the western 700 m of this, and the old one the eastern 700 m. The top 100 m are empty.
BOX = (424100, 4512700, 425200, 4513200)
ALPHA = 3


def pixels(reply):
    return np.asarray(Image.open(io.BytesIO(reply.read())).convert("RGBA")).astype(int)


class Wmts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.service = WebMapTileService(f"{served.url()}/wmts/WMTSCapabilities.xml")

    def test_a_layer_lists_web_mercator_first_with_its_vintages_and_one_template(self):
        photo = self.service["photo"]
        self.assertEqual(list(photo.tilematrixsetlinks), ["WebMercatorQuad", "UTM12N", "EPSG3566"])
        self.assertEqual(photo.dimensions["Time"]["values"], ["2015-06-14", "2021-01-01"])
        self.assertEqual(len(photo.resourceURLs), 1)
        self.assertEqual(photo.abstract, served.CREDIT)
        self.assertEqual(self.service.tilematrixsets["UTM12N"].tilematrix["10"].topleftcorner, (0, 13107200))

    def test_each_vintage_is_a_layer_too(self):
        vintages = [name for name in self.service.contents if "@" in name]
        self.assertEqual(vintages, ["desert@2010", "desert@undated", "photo@2021", "photo@2015-06-14"])
        tile = {"tilematrixset": "UTM12N", "tilematrix": "10", "row": 65535 - 22563, "column": 2123}
        pictures = set()
        for vintage in ["2021", "2015-06-14"]:
            layer = f"photo@{vintage}"
            self.assertEqual(self.service[layer].dimensions, {})
            with urllib.request.urlopen(self.service.buildTileResource(layer=layer, **tile)) as reply:
                picture = reply.read()
            self.assertEqual(picture, self.service.gettile(layer="photo", **tile, Time=vintage).read())
            pictures.add(picture)
        self.assertEqual(len(pictures), 2)

    def test_a_set_in_feet_has_the_scales_of_the_standard(self):
        scale = self.service.tilematrixsets["EPSG3566"].tilematrix["10"].scaledenominator
        cell_in_feet = scale * 0.00028 * 3937 / 1200
        self.assertAlmostEqual(np.log2(cell_in_feet), round(np.log2(cell_in_feet)), places=9)

    def test_the_native_set_returns_stored_bytes_by_both_routes(self):
        with urllib.request.urlopen(f"{served.url()}/tiles/photo@2021/10/12N/2121/22563.jpg") as reply:
            stored = reply.read()
        tile = {"layer": "photo", "tilematrixset": "UTM12N", "tilematrix": "10", "row": 65535 - 22563, "column": 2121}
        self.assertEqual(self.service.gettile(**tile).read(), stored)
        with urllib.request.urlopen(self.service.buildTileResource(**tile, Time="2021")) as reply:
            self.assertEqual(reply.read(), stored)

    def test_an_empty_tile_is_transparent_and_one_off_the_matrix_is_refused(self):
        tile = {"layer": "photo", "tilematrixset": "UTM12N", "tilematrix": "10", "format": "image/jpeg", "column": 2121}
        blank = pixels(self.service.gettile(**tile, row=65535 - 22563, Time="2015-06-14"))
        self.assertEqual((blank.shape, blank[..., ALPHA].max()), ((200, 200, 4), 0))
        with self.assertRaisesRegex(ServiceException, "TileOutOfRange"):
            self.service.gettile(**tile, row=65536)


class Wms(unittest.TestCase):
    version = "1.3.0"

    @classmethod
    def setUpClass(cls):
        cls.service = WebMapService(f"{served.url()}/wms", version=cls.version)

    def draw(self, layers, **more):
        request = {"srs": "EPSG:32612", "bbox": BOX, "size": (110, 50), "format": "image/png", "transparent": True}
        return pixels(self.service.getmap(layers=layers, **request | more))

    def test_capabilities(self):
        photo = self.service["photo"]
        self.assertEqual(photo.timepositions, ["2015-06-14", "2021-01-01"])
        self.assertEqual(photo.attribution["title"], served.CREDIT)
        self.assertLessEqual({"EPSG:3857", "EPSG:4326", "EPSG:32612", "EPSG:3566"}, set(photo.crsOptions))
        west, south, east, north = photo.boundingBoxWGS84
        lon, lat = served.middle("new", 4326)
        self.assertTrue(west < lon < east < lon + 0.02 and south < lat < north < lat + 0.02)

    def test_time_picks_a_vintage_and_the_default_shows_the_newest_on_top(self):
        new = self.draw(["photo"], time="2021")
        old = self.draw(["photo"], time="2015-06-14T10:00:00Z")
        both = self.draw(["photo"])
        self.assertEqual(new[30, [10, 55, 100], ALPHA].tolist(), [255, 255, 0])
        self.assertEqual(old[30, [10, 55, 100], ALPHA].tolist(), [0, 255, 255])
        np.testing.assert_array_equal(both[20:, 5:65], new[20:, 5:65])
        np.testing.assert_array_equal(both[20:, 75:105], old[20:, 75:105])

    def test_the_last_layer_is_on_top(self):
        stacked = self.draw(["photo@2021", "photo@2015-06-14"])
        np.testing.assert_array_equal(stacked[20:, 45:105], self.draw(["photo@2015-06-14"])[20:, 45:105])
        self.assertEqual(stacked[30, 10, ALPHA], 255)

    def test_the_background_shows_unless_the_map_is_transparent(self):
        self.assertEqual(self.draw(["photo"])[2, 50, ALPHA], 0)
        self.assertEqual(self.draw(["photo"], transparent=False, bgcolor="#102030")[2, 50].tolist(), [16, 32, 48, 255])

    def test_axis_order(self):
        lon, lat = served.middle("new", 4326)
        self.assertEqual(
            self.draw(["photo"], srs="EPSG:4326", bbox=(lon, lat, lon + 0.001, lat + 0.001))[..., ALPHA].min(), 255
        )

    def test_feature_info_gives_the_scene_its_date_and_the_height(self):
        request = {"srs": "EPSG:32612", "bbox": BOX, "size": (110, 50), "format": "image/png", "xy": (55, 30)}
        reply = self.service.getfeatureinfo(
            layers=["relief", "photo"], info_format="application/json", feature_count=1, **request
        )
        photo, relief = (feature["properties"] for feature in json.loads(reply.read())["features"])
        self.assertEqual((photo["name"], photo["vintage"]), ("new.tif", "2021"))
        self.assertAlmostEqual(relief["height_m"], served.height_at(555 / 2, 205 / 2), delta=0.02)
        page = self.service.getfeatureinfo(layers=["photo"], info_format="text/html", **request).read().decode()
        self.assertIn("Smith &amp; Sons &lt;b&gt;", page)

    def test_an_unknown_layer_is_an_exception(self):
        with self.assertRaisesRegex(ServiceException, "LayerNotDefined"):
            self.draw(["nothing"])


class OlderWms(Wms):
    version = "1.1.1"
