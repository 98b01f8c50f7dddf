"""pystac-client browses and searches the scenes."""

import json
import unittest

from osgeo import gdal
from pystac_client import Client

import served
from placement import assert_placed, window


class Stac(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.client = Client.open(f"{served.url()}/stac")

    def test_collections_are_themes_and_items_are_scenes(self):
        themes = {theme.id for theme in self.client.get_collections()}
        self.assertEqual(themes, {"photo", "county", "south", "relief", "desert"})
        photo = self.client.get_collection("photo")
        self.assertEqual([time.year for time in photo.extent.temporal.intervals[0]], [2015, 2021])
        items = {item.properties["title"]: item for item in photo.get_items()}
        self.assertEqual(items.keys(), {"new.tif", "old.tif"})
        self.assertEqual(items["new.tif"].properties["terra:tags"], {"flight": "new"})
        self.assertEqual(photo.get_item(items["old.tif"].id).datetime.date().isoformat(), "2015-06-14")

    def test_searches_page_through_what_matches(self):
        lon, lat = served.middle("south", 4326)
        for search, expected in [
            ({}, set(served.SCENES)),
            ({"collections": ["photo", "relief"]}, {"new", "old", "heights"}),
            ({"collections": ["nothing"]}, set()),
            ({"collections": ["photo@2015-06-14"]}, {"old"}),
            ({"bbox": [170, -50, -170, -30]}, {"south"}),
            ({"intersects": {"type": "Point", "coordinates": [lon, lat]}}, {"south"}),
            # The box around this line holds the scene, but the line passes it by.
            (
                {"intersects": {"type": "LineString", "coordinates": [[lon - 1, lat + 0.5], [lon + 0.5, lat - 1]]}},
                set(),
            ),
            ({"datetime": "2021-07-04"}, {"new"}),
            ({"datetime": "../2020-02-01T00:00:00Z"}, {"old", "south", "large"}),
            ({"ids": ["nothing"]}, set()),
        ]:
            for method in ["GET", "POST"]:
                with self.subTest(method=method, **search):
                    items = self.client.search(method=method, limit=2, **search).items()
                    found = [item.properties["title"] for item in items]
                    self.assertCountEqual(found, [f"{name}.tif" for name in expected])

    def test_a_tag_finds_its_scene_whose_asset_opens(self):
        (item,) = self.client._stac_io.read_json(f"{served.url()}/stac/search?tag=flight=old")["features"]
        self.assertNotIn(str(served.FOLDER), json.dumps(item))
        assert_placed(window(gdal.Open(item["assets"]["cutout"]["href"]), "old", 32612), "old")
