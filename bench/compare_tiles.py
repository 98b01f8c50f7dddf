"""Holds Terra's and GDAL's tiles against an exact warp, and prints each one's bytes and PSNR as JSON."""

import argparse
import io
import json
import random
import urllib.request
from pathlib import Path

import numpy as np
from osgeo import gdal
from PIL import Image

gdal.UseExceptions()
TILES = 200


def exact(scenes: list[str], scale: int, x: int, y: int) -> np.ndarray | None:
    """None unless the scenes fill the tile."""
    side_m = 200 * 2.0 ** (scale - 10)
    bounds = [x * side_m, y * side_m, (x + 1) * side_m, (y + 1) * side_m]
    options = gdal.WarpOptions(
        format="MEM",
        dstSRS="EPSG:32612",
        outputBounds=bounds,
        width=200,
        height=200,
        resampleAlg="bilinear",
        errorThreshold=0,
        srcBands=[1, 2, 3],
        dstAlpha=True,
    )
    pixels = gdal.Warp("", scenes, options=options).ReadAsArray()
    return pixels[:3].transpose(1, 2, 0).astype(float) if pixels[3].min() == 255 else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("gdal_tiles", type=Path)
    parser.add_argument("address", help="of a server that has the same scenes")
    arguments = parser.parse_args()
    scenes = sorted(map(str, arguments.scenes.glob("*.tif")))
    zoom = max(int(folder.name) for folder in arguments.gdal_tiles.iterdir() if folder.name.isdigit())
    files = sorted((arguments.gdal_tiles / str(zoom)).rglob("*.jp*g"))
    random.Random(0).shuffle(files)
    sizes, errors, count = np.zeros(2), np.zeros(2), 0
    for file in files:
        scale, x, y = 23 - zoom, int(file.parent.name), (8 << zoom) - 1 - int(file.stem)
        if count == TILES or (truth := exact(scenes, scale, x, y)) is None:
            continue
        with urllib.request.urlopen(f"http://{arguments.address}/tiles/photo/{scale}/12N/{x}/{y}.jpg") as reply:
            jpegs = [reply.read(), file.read_bytes()]
        sizes += [len(jpeg) for jpeg in jpegs]
        errors += [np.mean((np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB")) - truth) ** 2) for jpeg in jpegs]
        count += 1
    print(json.dumps({"bytes": list(sizes / count), "psnr": list(10 * np.log10(255**2 * count / errors))}))


if __name__ == "__main__":
    main()
