"""Scenes for outlines.rs. Each is 400 m a side, and has no data in its north-west corner or in a large hole."""

import numpy as np

from harness.rasters import DEFAULT_CRS, ground, one_band, transform, write, write_text

ROW, COLUMN = np.mgrid[:400, :400]
IN_HOLE = (COLUMN >= 256) & (COLUMN < 384) & (ROW >= 256) & (ROW < 384)
IN_CORNER = COLUMN + ROW < 250
# One line of pixels crosses the corner.
HAS_DATA = ~(IN_HOLE | IN_CORNER) | (COLUMN == 10)
POINTS = {"Corner": (70, 70), "Hole": (320, 320), "Ground": (300, 100), "Line": (10, 30)}


def each_kind_of_transparency():
    """Gives the longitude and latitude of each of POINTS, which it also writes as places."""
    colours = ground() * HAS_DATA
    write("alpha/a.tif", np.vstack([ground(), one_band(HAS_DATA * 255)]), "ALPHA=YES")
    write("nodata/a.tif", colours, nodata=0)
    write("internal/a.tif", ground(), mask=HAS_DATA)
    write("sidecar/a.png", ground(), mask=HAS_DATA)
    write("sparse/a.tif", colours, "INTERLEAVE=PIXEL TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=16 SPARSE_OK=YES")
    write("voids/a.tif", np.where(HAS_DATA, ground(bands=1) + 1000.0, -9999).astype("f4"))

    def lon_lat(column, row):
        return transform(DEFAULT_CRS, "EPSG:4326", 420000.5 + column, 4509999.5 - row)

    points = {name: lon_lat(*pixel) for name, pixel in POINTS.items()}
    write_text("places.csv", "name,lon,lat\n" + "".join(f"{name},{lon},{lat}\n" for name, (lon, lat) in points.items()))
    return points
