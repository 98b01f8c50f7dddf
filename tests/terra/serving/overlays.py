"""GDAL's reading of vector tiles, for overlays.rs."""

import math
import random

from osgeo import gdal, ogr, osr

gdal.UseExceptions()
FINEST_ZOOM = 20
UNIT_M = 2 * math.pi * 6378137 / 2**FINEST_ZOOM / 4096


def system(epsg):
    crs = osr.SpatialReference(epsg=epsg)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def write_lakes():
    """Enough ragged lakes with islands, in UTM, that some tiles are stored and the others are cut on demand."""
    rng = random.Random(1)

    def ring(x, y, radius, corners):
        spokes = [(math.tau * corner / corners, radius * rng.uniform(0.7, 1)) for corner in range(corners)]
        points = [f"{x + length * math.cos(angle)} {y + length * math.sin(angle)}" for angle, length in spokes]
        return f"({','.join([*points, points[0]])})"

    with ogr.GetDriverByName("ESRI Shapefile").CreateDataSource("lakes.shp") as source:
        layer = source.CreateLayer("lakes", system(32615), ogr.wkbPolygon)
        for name, kind in [("NAME", ogr.OFTString), ("DEPTH", ogr.OFTReal), ("OWNER", ogr.OFTString)]:
            layer.CreateField(ogr.FieldDefn(name, kind))
        for number in range(100):
            x, y = 450_000 + number % 10 * 500, 5_230_000 + number // 10 * 500
            lake = ogr.Feature(layer.GetLayerDefn())
            lake.SetGeometry(ogr.CreateGeometryFromWkt(f"POLYGON({ring(x, y, 200, 95)},{ring(x, y, 50, 9)})"))
            lake["NAME"], lake["DEPTH"], lake["OWNER"] = f"Lake {number}", number / 4, "Unlisted Owner"
            layer.CreateFeature(lake)


def vertices(geometry):
    parts = [geometry.GetGeometryRef(index) for index in range(geometry.GetGeometryCount())]
    return [vertex for part in parts for vertex in vertices(part)] if parts else geometry.GetPoints()


def open_zoom(overlay_url, zoom, clip):
    options = ["TILE_EXTENSION=mvt", f"METADATA_FILE={overlay_url}.json", f"CLIP={clip}"]
    return gdal.OpenEx(f"MVT:{overlay_url}/{zoom}", gdal.OF_VECTOR, open_options=options)


def worst_vertex(overlay_url, path, samples):
    """The farthest, in tile units, that a sampled vertex is from one of its own feature in the finest tiles."""
    source = ogr.Open(path)
    layer = source.GetLayer()
    to_mercator = osr.CoordinateTransformation(layer.GetSpatialRef(), system(3857))
    numbered = [(row, vertex) for row, it in enumerate(layer, 1) for vertex in vertices(it.GetGeometryRef())]
    tiles = open_zoom(overlay_url, FINEST_ZOOM, "NO")
    drawn = tiles.GetLayer()
    worst = 0
    for row, vertex in random.Random(2).sample(numbered, int(samples)):
        x, y, _ = to_mercator.TransformPoint(*vertex[:2])
        drawn.SetSpatialFilterRect(x - 0.1, y - 0.1, x + 0.1, y + 0.1)
        own = [feature.GetGeometryRef().Clone() for feature in drawn if feature["mvt_id"] == row]
        assert all(geometry.IsValid() for geometry in own), row
        worst = max(worst, min(math.dist((x, y), it[:2]) for geometry in own for it in vertices(geometry)))
    return worst / UNIT_M


def whole_zoom(overlay_url, path, zoom):
    """What GDAL finds in all the tiles of a zoom, beside the source."""
    source = ogr.Open(path)
    shapes = [feature.GetGeometryRef().Clone() for feature in source.GetLayer()]
    for shape in shapes:
        shape.TransformTo(system(3857))
    tiles = open_zoom(overlay_url, zoom, "YES")
    layer = tiles.GetLayer()
    west, east, south, north = source.GetLayer().GetExtent()
    to_mercator = osr.CoordinateTransformation(source.GetLayer().GetSpatialRef(), system(3857))
    layer.SetSpatialFilterRect(*to_mercator.TransformBounds(west, south, east, north, 9))
    features = list(layer)
    measure = ogr.Geometry.GetArea if shapes[0].GetDimension() == 2 else ogr.Geometry.Length
    return {
        "features": len({feature["mvt_id"] for feature in features}),
        "invalid": sum(not feature.GetGeometryRef().IsValid() for feature in features),
        "size_ratio": sum(measure(feature.GetGeometryRef()) for feature in features) / sum(map(measure, shapes)),
        "last": max(features, key=lambda feature: feature["mvt_id"]).items(),
    }
