"""GDAL reads from the real server, and every pixel lands where GDAL's own warp of the source puts it."""

import json
import unittest
import urllib.request

import numpy as np
from osgeo import gdal

import served
from placement import assert_placed, shift_and_error, window

# Half the width of the Web Mercator world, in metres.
EDGE = 20037508.342789244


def fetch(path):
    with urllib.request.urlopen(served.url() + path) as reply:
        return reply.read()


def opened(name, body):
    gdal.FileFromMemBuffer(f"/vsimem/{name}", body)
    return gdal.Open(f"/vsimem/{name}")


def cutout(theme, scene, more):
    lon, lat = served.middle(scene, 4326)
    return fetch(f"/api/cutout?theme={theme}&lon={lon}&lat={lat}&width=300&height=200&{more}")


class Gdal(unittest.TestCase):
    def test_the_measure_finds_half_a_pixel(self):
        served.url()
        picture = window(gdal.Open(served.path("new")), "new", 32612)
        left, *rest = picture.GetGeoTransform()
        picture.SetGeoTransform((left + 0.5, *rest))
        self.assertAlmostEqual(shift_and_error(picture, "new")[0], 0.5, delta=0.05)

    def test_xyz(self):
        tile_json = json.loads(fetch("/xyz/photo.json"))
        for ending, pixels, zoom in [("", 256, tile_json["maxzoom"]), ("@2x.png", 512, 16), (".webp", 256, 17)]:
            with self.subTest(ending):
                template = tile_json["tiles"][0].replace("{", "${") + ending
                dataset = gdal.Open(
                    f"""<GDAL_WMS><Service name="TMS"><ServerUrl>{template}</ServerUrl></Service><DataWindow>
                    <UpperLeftX>{-EDGE}</UpperLeftX><UpperLeftY>{EDGE}</UpperLeftY><LowerRightX>{EDGE}</LowerRightX>
                    <LowerRightY>{-EDGE}</LowerRightY><TileLevel>{zoom}</TileLevel><YOrigin>top</YOrigin></DataWindow>
                    <Projection>EPSG:3857</Projection>
                    <BlockSizeX>{pixels}</BlockSizeX><BlockSizeY>{pixels}</BlockSizeY></GDAL_WMS>"""
                )
                assert_placed(window(dataset, "new", 3857), "new")

    def test_wmts(self):
        for layer, scene, matrix_set, code in [
            ("photo", "new", "WebMercatorQuad", 3857),
            ("photo", "new", "UTM12N", 32612),
            ("county", "county", "EPSG3566", 3566),
            ("south", "south", "UTM60S", 32760),
            ("south", "south", "EPSG2193", 2193),
        ]:
            with self.subTest(matrix_set):
                capabilities = f"{served.url()}/wmts/WMTSCapabilities.xml"
                dataset = gdal.Open(f"WMTS:{capabilities},layer={layer},tilematrixset={matrix_set}")
                self.assertEqual(dataset.GetSpatialRef().GetAuthorityCode(None), str(code))
                assert_placed(window(dataset, scene, code), scene)

    def test_a_native_set_opens_at_the_finest_scale_loaded(self):
        dataset = gdal.Open(f"WMTS:{served.url()}/wmts,layer=south,tilematrixset=UTM60S")
        self.assertAlmostEqual(dataset.GetGeoTransform()[1], 1)

    def test_wms(self):
        for version in ["1.1.1", "1.3.0"]:
            for layer, scene, code, reach in [
                ("photo", "new", 4326, 0.0013),
                ("photo", "new", 3857, 190),
                ("photo@2015-06-14", "old", 26912, 140),
                ("county", "county", 3566, 300),
                ("south", "south", 2193, 150),
            ]:
                with self.subTest(version=version, code=code):
                    x, y = served.middle(scene, code)
                    north_first = version == "1.3.0" and code in (4326, 2193)
                    key = "CRS" if version == "1.3.0" else "SRS"
                    dataset = gdal.Open(
                        f"""<GDAL_WMS><Service name="WMS"><Version>{version}</Version>
                        <ServerUrl>{served.url()}/wms?</ServerUrl>
                        <{key}>EPSG:{code}</{key}><Layers>{layer}</Layers><ImageFormat>image/png</ImageFormat>
                        <BBoxOrder>{"yxYX" if north_first else "xyXY"}</BBoxOrder></Service><DataWindow>
                        <UpperLeftX>{x - reach}</UpperLeftX><UpperLeftY>{y + reach}</UpperLeftY>
                        <LowerRightX>{x + reach}</LowerRightX><LowerRightY>{y - reach}</LowerRightY>
                        <SizeX>300</SizeX><SizeY>300</SizeY></DataWindow></GDAL_WMS>"""
                    )
                    assert_placed(dataset, scene)

    def test_wms_layers_open_from_the_capabilities(self):
        for version in ["1.1.1", "1.3.0"]:
            with self.subTest(version):
                listed = gdal.Open(f"WMS:{served.url()}/wms?VERSION={version}&REQUEST=GetCapabilities").GetSubDatasets()
                name = next(name for name, title in listed if title == "county")
                x, y = served.middle("county", 3857)
                box = [x - 120, y + 120, x + 120, y - 120]
                picture = gdal.Translate(
                    "", name, format="MEM", projWin=box, projWinSRS="EPSG:3857", width=300, height=300
                )
                assert_placed(picture, "county")

    def test_ogc_api_tiles(self):
        for matrix_set, code in [("WebMercatorQuad", 3857), ("UTM12N", 32612), ("EPSG3566", 3566)]:
            with self.subTest(matrix_set):
                options = ["API=TILES", f"TILEMATRIXSET={matrix_set}", "CACHE=NO"]
                dataset = gdal.OpenEx(
                    f"OGCAPI:{served.url()}/ogc/collections/county", gdal.OF_RASTER, open_options=options
                )
                assert_placed(window(dataset, "county", code), "county")

    def test_cutouts(self):
        for theme, scene, more, code, pixel in [
            ("photo", "new", "", 32612, 1),
            ("photo@2015-06-14", "old", "resolution=50cm", 32612, 0.5),
            ("county", "county", "crs=EPSG:3566&resolution=2", 3566, 2),
        ]:
            with self.subTest(theme):
                picture = opened("cutout.tif", cutout(theme, scene, more))
                self.assertEqual((picture.RasterXSize, picture.RasterYSize), (300, 200))
                self.assertEqual(picture.GetGeoTransform()[1], pixel)
                self.assertEqual(picture.GetSpatialRef().GetAuthorityCode(None), str(code))
                assert_placed(picture, scene)

    def test_a_world_file_places_a_jpeg_cutout(self):
        gdal.FileFromMemBuffer("/vsimem/plain.wld", cutout("photo", "new", "format=wld"))
        picture = gdal.Translate(
            "", opened("plain.jpg", cutout("photo", "new", "format=jpg")), format="MEM", outputSRS="EPSG:32612"
        )
        assert_placed(picture, "new")

    def test_terrarium_tiles_hold_heights(self):
        tile_json = json.loads(fetch("/xyz/relief.json?encoding=terrarium"))
        side = 2 * EDGE / 2**16
        x, y = served.middle("heights", 3857)
        column = int((x + EDGE) // side)
        row = int((EDGE - y) // side)
        path = tile_json["tiles"][0].format(z=16, x=column, y=row).removeprefix(served.url())
        red, green, blue = opened("heights.png", fetch(path)).ReadAsArray()[:3].astype(float)
        box = (column * side - EDGE, EDGE - (row + 1) * side, (column + 1) * side - EDGE, EDGE - row * side)
        options = {"outputBounds": box, "width": 256, "height": 256, "resampleAlg": "bilinear", "errorThreshold": 0}
        expected = gdal.Warp("", served.path("heights"), format="MEM", dstSRS="EPSG:3857", **options).ReadAsArray()
        self.assertLess(np.abs(red * 256 + green + blue / 256 - 32768 - expected).max(), 0.06)
