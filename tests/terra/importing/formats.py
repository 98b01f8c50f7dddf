"""Vector files for formats.rs, as GDAL writes them and as people then pack or edit them."""

import json
import struct
import zipfile
from pathlib import Path

from osgeo import gdal, ogr, osr

gdal.UseExceptions()

# NAD83 / Washington South, in US feet. GDAL and Terra agree on that datum's shift.
STATE_PLANE = 2286
EAST, NORTH = 1_100_000, 640_000
FIELDS = {"PIN": ogr.OFTString, "STREET": ogr.OFTString, "ROLL": ogr.OFTInteger64, "ACRES": ogr.OFTReal}
ROWS = [
    ("00123", "Rue Émile & Fils", 9_007_199_254_740_993, 1234567.125),
    ("00124", "Main", 7, 0.5),
    ("00125", None, None, None),
]


def square(left, bottom, side):
    corners = [(0, 0), (0, side), (side, side), (side, 0), (0, 0)]
    return "(" + ",".join(f"{EAST + left + x} {NORTH + bottom + y} 5 9" for x, y in corners) + ")"


# A plain lot, one with a hole, and one in two parts of which the second has a hole.
PARCELS = [
    f"MULTIPOLYGON ZM (({square(0, 0, 100)}))",
    f"MULTIPOLYGON ZM (({square(200, 0, 100)},{square(220, 20, 30)}))",
    f"MULTIPOLYGON ZM (({square(400, 0, 50)}),({square(500, 0, 100)},{square(520, 20, 30)}))",
]


def system(code):
    crs = osr.SpatialReference(epsg=code)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def write(path, shapes, driver="GPKG", kind=ogr.wkbMultiPolygonZM):
    with ogr.GetDriverByName(driver).CreateDataSource(path) as file:
        layer = file.CreateLayer("parcels", system(STATE_PLANE), kind)
        for name, of_type in FIELDS.items():
            layer.CreateField(ogr.FieldDefn(name, of_type))
        for index, shape in enumerate(shapes):
            feature = ogr.Feature(layer.GetLayerDefn())
            for name, value in zip(FIELDS, ROWS[index % len(ROWS)], strict=True):
                feature[name] = value
            feature.SetGeometry(shape and ogr.CreateGeometryFromWkt(shape))
            layer.CreateFeature(feature)


def convert(path, options=""):
    gdal.VectorTranslate(path, "source.gpkg", options=options).Close()


def in_every_format():
    """Gives the arguments that import each copy of the parcels."""
    write("source.gpkg", PARCELS)
    convert("zm.shp")
    convert("legacy.geojson", "-dim XY")
    convert("degrees.geojson", "-dim XY -t_srs EPSG:4326 -lco RFC7946=YES -lco COORDINATE_PRECISION=9")
    convert("lines.geojsonl", "-dim XY -f GeoJSONSeq -lco COORDINATE_PRECISION=9")
    convert("earth.kml", "-dim XYZ -f KML -mapFieldType Integer64=String")
    with zipfile.ZipFile("earth.kmz", "w") as kmz:
        kmz.write("earth.kml", "doc.kml")
    convert("two.gpkg", "-nln Parcels")
    convert("two.gpkg", "-update -nln old -limit 1")

    convert("western.shp", "-dim XY -lco ENCODING=CP1252")
    with zipfile.ZipFile("county.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("readme.txt", "x,y are in feet")
        archive.writestr("__MACOSX/GIS/._LOTS.SHP", "resource fork")
        for part in Path().glob("western.*"):
            archive.write(part, f"GIS/LOTS{part.suffix.upper()}")
    convert("bare.shp", "-dim XY")
    Path("bare.prj").unlink()
    Path("bare.shx").unlink()
    edited_in_place("edited.shp")

    plain = ["source.gpkg", "zm.shp", "legacy.geojson", "degrees.geojson", "lines.geojsonl", "earth.kml", "earth.kmz"]
    return [[name] for name in [*plain, "county.zip", "edited.shp"]] + [
        ["two.gpkg", "--layer", "parcels"],
        ["bare.shp", "--crs", f"EPSG:{STATE_PLANE}"],
    ]


def edited_in_place(path):
    """Its second record is deleted, and its first shape is at the end of the file, after the one that it replaced."""
    convert(path, "-dim XY -limit 0")
    with gdal.OpenEx(path, gdal.OF_UPDATE, open_options=["AUTO_REPACK=NO"]) as file, ogr.Open("source.gpkg") as source:
        layer = file.GetLayer()
        first, second, third = source.GetLayer()
        for feature in [first, third, second, third]:
            copy = ogr.Feature(layer.GetLayerDefn())
            copy.SetFrom(feature)
            if feature is first:
                copy.SetGeometry(ogr.CreateGeometryFromWkt("POLYGON ((0 0,0 1,1 1,0 0))"))
            layer.CreateFeature(copy)
        moved = layer.GetFeature(0)
        moved.SetGeometry(first.geometry())
        layer.SetFeature(moved)
        layer.DeleteFeature(1)


def distance_from_source(path, source="source.gpkg"):
    """Of the served shapes in a file: the largest mean gap from the source, in metres, and the worst misfit of area."""
    back = osr.CoordinateTransformation(system(4326), system(STATE_PLANE))
    worst_m, worst_share = 0, 0
    with ogr.Open(source) as file:
        wanted = [feature.geometry().GetLinearGeometry(0.1) for feature in file.GetLayer()]
    for served in json.loads(Path(path).read_text()):
        for geometry, original in zip(served, wanted, strict=True):
            shape = ogr.CreateGeometryFromJson(json.dumps(geometry))
            shape.Transform(back)
            original.FlattenTo2D()
            misfit = shape.SymDifference(original).Area()
            worst_m = max(worst_m, misfit / original.Boundary().Length() * 0.3048)
            worst_share = max(worst_share, abs(shape.Area() / original.Area() - 1))
    return [worst_m, worst_share]


def with_arcs():
    def point(x, y):
        return f"{EAST + x} {NORTH + y}"

    bulb = f"CIRCULARSTRING ({point(0, 0)},{point(50, 50)},{point(100, 0)})"
    bite = f"CIRCULARSTRING ({point(100, -90)},{point(50, -70)},{point(0, -90)})"
    lot = f"COMPOUNDCURVE ({bulb},({point(100, 0)},{point(100, -90)}),{bite},({point(0, -90)},{point(0, 0)}))"
    circle = f"CIRCULARSTRING ({point(40, -20)},{point(60, -20)},{point(40, -20)})"
    write("arcs.gpkg", [f"CURVEPOLYGON ({lot},{circle})"], kind=ogr.wkbCurvePolygon)


def with_bad_rows():
    """Rows 2, 4 and 5 cannot be drawn. Row 3 crosses itself, and can."""
    bow_tie = ",".join(f"{EAST + x} {NORTH + y}" for x, y in [(0, 0), (100, 100), (100, 0), (0, 100), (0, 0)])
    speck = ",".join([f"{EAST} {NORTH}"] * 4)
    shapes = [PARCELS[0], None, f"POLYGON (({bow_tie}))", f"POLYGON (({speck}))", PARCELS[1], PARCELS[2]]
    write("bad.shp", shapes, "ESRI Shapefile", ogr.wkbPolygon)
    (words,) = struct.unpack_from(">i", Path("bad.shx").read_bytes(), 100 + 4 * 8)
    with open("bad.shp", "r+b") as shp:
        # The fifth record's count of points.
        shp.seek(2 * words + 8 + 40)
        shp.write(struct.pack("<i", 2_000_000_000))
