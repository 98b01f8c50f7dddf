"""GDAL's answers about a site's home system."""

from osgeo import osr


def projected(definition, lon, lat):
    osr.UseExceptions()
    systems = [osr.SpatialReference(), osr.SpatialReference()]
    for system, text in zip(systems, ["EPSG:4326", definition], strict=True):
        system.SetFromUserInput(text)
        system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return osr.CoordinateTransformation(*systems).TransformPoint(float(lon), float(lat))[:2]
