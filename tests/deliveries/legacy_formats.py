"""Writers for formats that GDAL reads but does not write. Each takes a north-up raster."""

from rasters import esri_wkt


def corners(raster):
    """Three corners and the last, each as a column, a row and a point."""
    rows, columns = raster.shape
    pixels = [(0, 0), (columns, 0), (0, rows), (columns, rows)]
    return [(column, row, *raster.place.point(column, row)) for column, row in pixels]


def mapinfo_table(picture, raster):
    """For a raster in UTM zone 10N of WGS 84."""
    points = [f'  ({x},{y}) ({column},{row}) Label "Pt"' for column, row, x, y in corners(raster)[:3]]
    return (
        f'!table\n!version 300\n!charset WindowsLatin1\n\nDefinition Table\n  File "{picture}"\n  Type "RASTER"\n'
        + ",\n".join(points)
        + '\n  CoordSys Earth Projection 8, 104, "m", -123, 0, 0.9996, 500000, 0\n  Units "m"\n'
    )


def ozi_map(picture, raster):
    """For a raster in degrees of WGS 84, north and west."""
    lines = ["OziExplorer Map Data File Version 2.2", "Sheet", picture, "1 ,Map Code,"]
    lines += ["WGS 84,WGS 84,   0.0000,   0.0000,WGS 84", "Reserved 1", "Reserved 2", "Magnetic Variation,,,E"]
    lines += ["Map Projection,Latitude/Longitude,PolyCal,No,AutoCalOnly,No,BSBUseWPX,No"]
    for number, (column, row, longitude, latitude) in enumerate(corners(raster), 1):
        north = f"{int(latitude)},{latitude % 1 * 60:.6f},N"
        west = f"{int(-longitude)},{-longitude % 1 * 60:.6f},W"
        lines.append(f"Point{number:02},xy,{column},{row},in, deg,{north},{west}, grid,   ,           ,           ,N")
    lines += ["Projection Setup,,,,,,,,,,", f"IWH,Map Image Width/Height,{raster.shape[1]},{raster.shape[0]}"]
    return "\r\n".join(lines) + "\r\n"


def ground_overlay(picture, raster, rotation):
    """KML. `rotation` turns the picture anticlockwise about its centre, in degrees."""
    west, north = raster.place.point(0, 0)
    east, south = raster.place.point(raster.shape[1], raster.shape[0])
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><GroundOverlay><name>Site</name><Icon><href>{picture}</href></Icon>
<LatLonBox><north>{north:.8f}</north><south>{south:.8f}</south><east>{east:.8f}</east><west>{west:.8f}</west>
<rotation>{rotation}</rotation></LatLonBox></GroundOverlay></kml>
"""


def write_gridfloat(path, raster):
    rows, columns = raster.shape
    left, bottom = raster.place.point(0, rows)
    header = {"ncols": columns, "nrows": rows, "xllcorner": left, "yllcorner": bottom}
    header |= {"cellsize": raster.place.geotransform[1], "NODATA_value": -9999, "byteorder": "LSBFIRST"}
    path.write_bytes(raster.pixels.astype("<f4").tobytes())
    path.with_suffix(".hdr").write_text("".join(f"{key:14}{value}\n" for key, value in header.items()))
    path.with_suffix(".prj").write_text(esri_wkt(raster.place.crs))


def usgs_dem(raster):
    """A 7.5-minute DEM in whole feet, in UTM zone 10 of NAD27: record A, then a record B for each column."""

    def integers(*values):
        return "".join(f"{int(value):6}" for value in values)

    def reals(*values):
        return "".join(f"{value:24.15E}".replace("E", "D") for value in values)

    rows, columns = raster.shape
    spacing = raster.place.geotransform[1]
    west, south = raster.place.point(0.5, rows - 0.5)
    east, north = raster.place.point(columns - 0.5, 0.5)
    header = "DAVIS, CA".ljust(144) + integers(1, 1, 1, 10) + reals(*[0] * 15) + integers(2, 1, 4)
    header += reals(west, south, west, north, east, north, east, south)
    header += reals(raster.pixels.min(), raster.pixels.max(), 0) + integers(0)
    header += f"{spacing:12.6E}{spacing:12.6E}{1:12.6E}" + integers(1, columns)
    # The datums are NGVD 29 and NAD27.
    records = [header.ljust(888) + " 2 1"]
    for column in range(columns):
        profile = raster.pixels[0, ::-1, column]
        start = reals(west + column * spacing, south, 0, profile.min(), profile.max())
        records.append(integers(1, column + 1, rows, 1) + start + integers(*profile))
    return "".join(record.ljust(1024) for record in records).encode()


def usgs_doq(raster):
    """A grey orthophoto quadrangle with the keyword header of 1996, in UTM zone 10 of NAD83."""
    rows, columns = raster.shape
    left, top = raster.place.point(0, 0)
    header_bytes = columns * 4
    lines = [
        "BEGIN_USGS_DOQ_HEADER",
        'QUADRANGLE_NAME "DAVIS" 3.75 or 7.5-min. name',
        "QUADRANT NE",
        "SOURCE_IMAGE_DATE 1993 6 15",
        f"SAMPLES_AND_LINES {columns} {rows}",
        "BITS_PER_PIXEL 8",
        'BAND_ORGANIZATION "SINGLE FILE"',
        "BAND_CONTENT BLACK&WHITE",
        "HORIZONTAL_DATUM NAD83",
        "HORIZONTAL_COORDINATE_SYSTEM UTM",
        "COORDINATE_ZONE 10",
        "HORIZONTAL_UNITS METERS",
        f"HORIZONTAL_RESOLUTION {raster.place.geotransform[1]}",
        f"XY_ORIGIN {left:.3f} {top:.3f}",
        f"BYTE_COUNT {header_bytes}",
        "END_USGS_HEADER",
    ]
    header = "".join(f"{line:78}*\n" for line in lines)
    return header.ljust(header_bytes).encode() + raster.pixels.astype("u1").tobytes()
