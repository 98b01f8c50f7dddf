"""usage: read_in_rasterio.py URL OUT.tif

Copies a picture from the server with rasterio, last block first, so that it cannot be read as one stream.
"""

import sys

import rasterio

url, out = sys.argv[1:]
with rasterio.open(url) as source, rasterio.open(out, "w", **source.profile) as copy:
    for _, window in reversed(list(source.block_windows())):
        copy.write(source.read(window=window), window=window)
