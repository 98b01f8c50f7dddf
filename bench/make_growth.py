"""Writes Deflate-striped GeoTIFFs of any size or number quickly, by repeating rows of real NAIP pixels."""

import argparse
import math
import struct
import zlib
from pathlib import Path

import numpy as np
from osgeo import gdal

gdal.UseExceptions()
WEST, NORTH, EPSG = 409_600.3, 4_505_600.4, 26912


def strips(pixels: np.ndarray, width: int) -> list[bytes]:
    """One strip for each row of `pixels`, repeated to `width`, with the horizontal predictor."""
    rows = np.tile(pixels, (1, -(-width // pixels.shape[1]), 1))[:, :width]
    return [zlib.compress(np.diff(row, axis=0, prepend=np.uint8(0)).tobytes(), 1) for row in rows]


def write(path: Path, rows: list[bytes], width: int, height: int, corner: tuple[float, float]) -> None:
    with path.open("wb") as file:
        file.write(b"II+\0\x08\0\0\0" + bytes(8))
        lengths = np.array([file.write(rows[y % len(rows)]) for y in range(height)], "<u8")
        offsets = (16 + np.cumsum(lengths) - lengths).astype("<u8")
        shorts = {
            258: [8, 8, 8],
            259: [8],
            262: [2],
            277: [3],
            278: [1],
            317: [2],
            34735: [1, 1, 0, 1, 3072, 0, 1, EPSG],
        }
        tags = {tag: (3, np.array(values, "<u2")) for tag, values in shorts.items()}
        tags |= {256: (4, np.array([width], "<u4")), 257: (4, np.array([height], "<u4"))}
        tags |= {273: (16, offsets), 279: (16, lengths)}
        tags |= {33550: (12, np.array([1.0, 1, 0])), 33922: (12, np.array([0.0, 0, 0, *corner, 0]))}
        entries = b""
        for tag, (kind, values) in sorted(tags.items()):
            field = values.tobytes()
            if len(field) > 8:
                field = struct.pack("<Q", file.tell())
                file.write(values.tobytes())
            entries += struct.pack("<HHQ8s", tag, kind, len(values), field)
        directory = file.tell()
        file.write(struct.pack("<Q", len(tags)) + entries + bytes(8))
        file.seek(8)
        file.write(struct.pack("<Q", directory))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("side", type=int, help="of each scene, in pixels")
    parser.add_argument("count", type=int, help="of scenes, which abut in a square")
    parser.add_argument("--inset", type=int, default=0, help="metres from the usual north-west corner")
    arguments = parser.parse_args()
    side: int = arguments.side
    sheet = gdal.Open(str(arguments.shared / "bench" / "naip-chips.tif")).ReadAsArray(
        0, arguments.inset % 3000, 4096, 256
    )
    rows = strips(sheet[:3].transpose(1, 2, 0), side)
    arguments.out.mkdir(parents=True)
    for index in range(arguments.count):
        row, column = divmod(index, math.isqrt(arguments.count))
        corner = (WEST + arguments.inset + column * side, NORTH - arguments.inset - row * side)
        write(arguments.out / f"scene{index}-{arguments.inset}.tif", rows, side, side, corner)
