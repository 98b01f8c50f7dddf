"""Outside judges: stac-api-validator, rasterio, and OGC's own DTDs and schemas."""

import json
import re
import unittest
import urllib.error
import urllib.request

from lxml import etree
from osgeo import gdal

import served
import validators
from placement import assert_placed, window

# The validator's option for each class. Its `features` also covers the two classes of OGC API - Features.
STAC_CLASSES = {
    "https://api.stacspec.org/v1.0.0/core": "core",
    "https://api.stacspec.org/v1.0.0/collections": "collections",
    "https://api.stacspec.org/v1.0.0/item-search": "item-search",
    "https://api.stacspec.org/v1.0.0/ogcapi-features": "features",
    "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/core": "features",
    "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/geojson": "features",
}
# WMTS counts tiles from 0, but this copy of its schema takes only positive numbers as limits.
TILE_ZERO = re.compile(r"(Min|Max)Tile(Row|Col)': '0' is not a valid value")


def get(path):
    """The body, whatever the status."""
    try:
        with urllib.request.urlopen(served.url() + path) as reply:
            return reply.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.read()


class Stac(unittest.TestCase):
    def test_stac_api_validator_passes_every_class_that_is_claimed(self):
        claimed = {STAC_CLASSES[name] for name in json.loads(get("/stac"))["conformsTo"]}
        point = {"type": "Point", "coordinates": served.middle("large", 4326)}
        ran = validators.run(
            "validate_stac.py",
            validators.installed("stac-1.0/pystac/validation/jsonschemas"),
            f"--root-url={served.url()}/stac",
            *(f"--conformance={name}" for name in claimed),
            "--collection=desert",
            f"--geometry={json.dumps(point)}",
            "--validate-pagination",
        )
        # The validator exits with 0 if it crashes.
        self.assertIn("Errors: none", ran.stdout, ran.stderr)
        self.assertNotIn("Refused to reach", ran.stdout)
        self.assertNotIn("returned 0 results", ran.stdout, "a check had no scene to run on")

    def test_rasterio_reads_a_large_asset_in_ranges(self):
        (item,) = json.loads(get("/stac/collections/desert@2010/items"))["features"]
        copy = served.path("copy")
        ran = validators.run("read_in_rasterio.py", item["assets"]["cutout"]["href"], copy)
        self.assertEqual(ran.returncode, 0, ran.stderr)
        with gdal.Open(copy) as picture:
            self.assertGreaterEqual(min(picture.RasterXSize, picture.RasterYSize), 1500)
            assert_placed(window(picture, "large", 32634), "large")


def ogc_schema(name):
    return str(validators.installed(f"lib/*/site-packages/mapproxy/test/schemas/{name}"))


class LocalOgcSchemas(etree.Resolver):
    def resolve(self, url, public_id, context):
        name = url.removeprefix("http://schemas.opengis.net/")
        return None if name == url else self.resolve_filename(ogc_schema(name), context)


class Ogc(unittest.TestCase):
    def assert_valid(self, path, schema):
        if schema.endswith(".dtd"):
            judge = etree.DTD(ogc_schema(schema))
        else:
            parser = etree.XMLParser(no_network=True)
            parser.resolvers.add(LocalOgcSchemas())
            judge = etree.XMLSchema(etree.parse(ogc_schema(schema), parser))
        judge.validate(etree.fromstring(get(path)))
        self.assertEqual([error.message for error in judge.error_log if not TILE_ZERO.search(error.message)], [])

    def test_wms_1_1_1_follows_its_dtds(self):
        self.assert_valid("/wms?VERSION=1.1.1", "wms/1.1.1/WMS_MS_Capabilities.dtd")
        self.assert_valid("/ogcmap.ashx?VERSION=1.1.1", "wms/1.1.1/WMS_MS_Capabilities.dtd")
        self.assert_valid("/wms?VERSION=1.1.1&REQUEST=GetMap", "wms/1.1.1/exception_1_1_1.dtd")

    def test_wms_1_3_0_follows_its_schemas(self):
        self.assert_valid("/wms?VERSION=1.3.0", "wms/1.3.0/capabilities_1_3_0.xsd")
        self.assert_valid("/wms?VERSION=1.3.0&REQUEST=GetMap", "wms/1.3.0/exceptions_1_3_0.xsd")

    def test_wmts_follows_its_schemas(self):
        self.assert_valid("/wmts/WMTSCapabilities.xml", "wmts/1.0/wmtsGetCapabilities_response.xsd")
        self.assert_valid("/wmts?REQUEST=GetTile", "ows/1.1.0/owsExceptionReport.xsd")
