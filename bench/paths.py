"""The places that the serving cases ask for: all inside a scene, in a shuffled order."""

import json
import math
import random
import subprocess
from dataclasses import dataclass

from workbench import Workbench

HALF_WORLD_M = math.pi * 6_378_137
# The zoom whose pixels are nearest to the scene's 1 m.
ZOOM = 17
PIXEL_M = 2 * HALF_WORLD_M / 256 / 2**ZOOM
WMS_SIZE = (1024, 768)


@dataclass(frozen=True)
class Box:
    min_x: float
    min_y: float
    max_x: float
    max_y: float

    @staticmethod
    def within(corners: list[list[float]]) -> "Box":
        """The upright box inside a slightly turned one."""
        xs, ys = sorted(x for x, _ in corners), sorted(y for _, y in corners)
        return Box(xs[1], ys[1], xs[2], ys[2])

    def tiles(self, side: float) -> list[tuple[int, int]]:
        """The squares of a grid through (0, 0) that lie wholly inside."""
        columns = range(math.ceil(self.min_x / side), math.floor(self.max_x / side))
        rows = range(math.ceil(self.min_y / side), math.floor(self.max_y / side))
        tiles = [(x, y) for x in columns for y in rows]
        random.Random(0).shuffle(tiles)
        return tiles


def describe_scene(bench: Workbench, case: str = "aligned") -> tuple[Box, Box]:
    """The scene in zone 12N and in Web Mercator."""
    scene = bench.scene_folder(case) / "ortho.tif"
    info = json.loads(subprocess.check_output(["gdalinfo", "-json", scene], env=bench.gdal()))
    utm = [corner for name, corner in info["cornerCoordinates"].items() if name != "center"]
    mercator = [
        [lon / 180 * HALF_WORLD_M, math.asinh(math.tan(math.radians(lat))) / math.pi * HALF_WORLD_M]
        for lon, lat in info["wgs84Extent"]["coordinates"][0][:4]
    ]
    return Box.within(utm), Box.within(mercator)


def stored_tiles(bench: Workbench) -> list[tuple[int, int]]:
    """Column and row at scale 10, with rows counted northward."""
    return describe_scene(bench)[0].tiles(200)


def xyz_tiles(bench: Workbench, case: str = "aligned") -> list[str]:
    half = 2 ** (ZOOM - 1)
    return [f"{ZOOM}/{half + x}/{half - 1 - y}" for x, y in describe_scene(bench, case)[1].tiles(256 * PIXEL_M)]


def wms_queries(bench: Workbench) -> list[str]:
    """GetMap queries that lack only LAYERS and FORMAT."""
    box, choose = describe_scene(bench)[1], random.Random(0).uniform
    width, height = WMS_SIZE
    queries = []
    for _ in range(500):
        x, y = choose(box.min_x, box.max_x - width * PIXEL_M), choose(box.min_y, box.max_y - height * PIXEL_M)
        queries.append(
            f"SERVICE=WMS&VERSION=1.1.1&REQUEST=GetMap&STYLES=&SRS=EPSG:3857&WIDTH={width}"
            f"&HEIGHT={height}&BBOX={x},{y},{x + width * PIXEL_M},{y + height * PIXEL_M}"
        )
    return queries
