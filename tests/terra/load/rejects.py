"""Scenes for rejects.rs."""

import os
import struct
from enum import IntEnum
from pathlib import Path

import numpy as np
from osgeo import gdal

from harness.rasters import ground, north_up, write, write_bytes, write_text

# TIFF's types of field.
SHORT = 3
LONG = 4
DOUBLE = 12
TIFF_HEADER_BYTES = 8


class Tag(IntEnum):
    IMAGE_WIDTH = 256
    IMAGE_LENGTH = 257
    BITS_PER_SAMPLE = 258
    PHOTOMETRIC = 262
    TILE_WIDTH = 322
    TILE_LENGTH = 323
    TILE_OFFSETS = 324
    TILE_BYTE_COUNTS = 325
    MODEL_PIXEL_SCALE = 33550
    MODEL_TIEPOINT = 33922
    GEO_KEY_DIRECTORY = 34735


def tiff_entry(tag, field_type, count, value_or_offset):
    return struct.pack("<HHII", tag, field_type, count, value_or_offset)


def one_good_file_and_many_bad():
    write("in/good.tif", ground())
    away = north_up(430000, 4510000)
    for path, options in [("in/short.tif", "TILED=YES"), ("in/short.jpg", ""), ("in/short.png", "")]:
        write(path, ground(), options, at=away)
        os.truncate(path, os.path.getsize(path) // 2)
    write_text("in/empty.tif", "")
    write_text("in/words.tif", "a page that says 404")
    write_text("in/it's.sid", "msid")
    write_text("in/broken.zip", "PK")

    write("in/huge.tif", ground(300, 300), at=away)
    true_width = tiff_entry(Tag.IMAGE_WIDTH, SHORT, 1, 300)
    huge_width = tiff_entry(Tag.IMAGE_WIDTH, LONG, 1, 1 << 31)
    write_bytes("in/huge.tif", Path("in/huge.tif").read_bytes().replace(true_width, huge_width, 1))

    write("in/far.tif", ground(), at=north_up(4e9, 4510000))
    write("in/metres.tif", ground(), crs="EPSG:4326")
    write("in/degrees.tif", ground(), at=north_up(-111, 40, 1e-5))
    write("in/needle.tif", ground(9, 9), at=(430000, 1000, 0, 4510000, 0, -0.01))
    write("in/flat.tif", ground(), at=(430000, 1, 1, 4510000, 1, 1))
    write("in/nowhere.tif", ground(), crs=None, at=None)
    write("in/complex.tif", ground(bands=1).astype("c8"))
    write("in/world.tif", ground(), at=None)
    write_text("in/world.tfw", "1\n0\n0\n-1\n")
    write("spread/fine.tif", ground(), at=north_up(420000, 4510000, 0.01))
    write("spread/coarse.tif", ground(9, 9), at=north_up(420000, 4510000, 1000))


def scene_with_one_corrupt_block():
    write("in/bad.tif", ground(1300, 1300), "COMPRESS=DEFLATE TILED=YES")
    scene = gdal.Open("in/bad.tif")
    offset = int(scene.GetRasterBand(1).GetMetadataItem("BLOCK_OFFSET_3_4", "TIFF"))
    with open("in/bad.tif", "r+b") as file:
        file.seek(offset + 500)
        file.write(bytes(64))


def two_diagonal_strips():
    """Their boxes coincide, but not their data."""
    y, x = np.mgrid[:400, :400]
    for index in range(2):
        write(f"strips/{index}.tif", ground(), mask=abs(x - y - 90 * index) < 50)


def vast_scene():
    """A million pixels a side in a small file, because every tile points at the same noise."""
    side = 1 << 20
    tile_side = 2048
    tile_count = (side // tile_side) ** 2
    body = bytearray()

    def append(content):
        offset = TIFF_HEADER_BYTES + len(body)
        body.extend(content)
        return offset

    noise = np.random.default_rng(0).integers(40, 200, tile_side * tile_side, "u1").tobytes()
    noise_offset = append(noise)
    # A header for one key, and that key: the projected system.
    geokeys = [1, 1, 0, 1, 3072, 0, 1, 32612]
    entries = [
        tiff_entry(Tag.IMAGE_WIDTH, LONG, 1, side),
        tiff_entry(Tag.IMAGE_LENGTH, LONG, 1, side),
        tiff_entry(Tag.BITS_PER_SAMPLE, SHORT, 1, 8),
        tiff_entry(Tag.PHOTOMETRIC, SHORT, 1, 1),
        tiff_entry(Tag.TILE_WIDTH, LONG, 1, tile_side),
        tiff_entry(Tag.TILE_LENGTH, LONG, 1, tile_side),
        tiff_entry(Tag.TILE_OFFSETS, LONG, tile_count, append(struct.pack("<I", noise_offset) * tile_count)),
        tiff_entry(Tag.TILE_BYTE_COUNTS, LONG, tile_count, append(struct.pack("<I", len(noise)) * tile_count)),
        tiff_entry(Tag.MODEL_PIXEL_SCALE, DOUBLE, 3, append(struct.pack("<3d", 0.25, 0.25, 0))),
        tiff_entry(Tag.MODEL_TIEPOINT, DOUBLE, 6, append(struct.pack("<6d", 0, 0, 0, 370000, 4510000, 0))),
        tiff_entry(Tag.GEO_KEY_DIRECTORY, SHORT, 8, append(struct.pack("<8H", *geokeys))),
    ]
    no_next_directory = bytes(4)
    directory_offset = append(struct.pack("<H", len(entries)) + b"".join(entries) + no_next_directory)
    write_bytes("vast.tif", b"II*\0" + struct.pack("<I", directory_offset) + body)
