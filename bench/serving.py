"""`terra serve` against Martin and MapProxy, over the `aligned` scene."""

import shutil
import sqlite3
import statistics
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import paths
from results import Result, more_a_second
from servers import Server, rate, terra
from workbench import Case, Workbench, run

# GDAL's tile folders count zooms down from scale 23, and rows down from the top of a grid 8 tiles high at zoom 0.
GDAL_ZOOM = 23 - 10
GDAL_ROWS = 8 << GDAL_ZOOM
# MBTiles needs a square grid, which those rows fit three zooms further down.
MARTIN_ZOOM = GDAL_ZOOM + 3


def gdal_tiles(bench: Workbench) -> Path:
    """The scene as GDAL cuts it, for the peers to serve."""
    tiles = bench.scratch / "utm"
    if not tiles.exists():
        run([bench.shared / "bench" / "gdal_cut.sh", bench.scene_folder("aligned"), tiles], bench.gdal())
        for tile in list(tiles.rglob("*.jpg")):
            tile.rename(tile.with_suffix(".jpeg"))
    return tiles


def martin(bench: Workbench, options: list[str]) -> Server:
    program, file = bench.martin(), bench.scratch / "photo.mbtiles"
    if not file.exists():
        with closing(sqlite3.connect(file)) as database, database:
            database.executescript(
                """CREATE TABLE metadata (name TEXT, value TEXT);
                INSERT INTO metadata VALUES ('name', 'photo'), ('format', 'jpg');
                CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB);
                CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row);"""
            )
            for tile in (gdal_tiles(bench) / str(GDAL_ZOOM)).rglob("*.jpeg"):
                row = (MARTIN_ZOOM, int(tile.parent.name), GDAL_ROWS - 1 - int(tile.stem), tile.read_bytes())
                database.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", row)
    return lambda address: [program, "-W", "1", "--listen-addresses", address, *options, file]


def mapproxy(bench: Workbench) -> Server:
    gunicorn, settings = bench.gunicorn(), gdal_tiles(bench).with_name("mapproxy.yaml")
    shutil.copyfile(bench.shared / "bench" / "mapproxy.yaml", settings)
    application = f"mapproxy.wsgiapp:make_wsgi_app({str(settings)!r})"
    return lambda address: [gunicorn, "-w1", "--log-level", "warning", "-b", address, application]


def race(bench: Workbench, sides: list[tuple[Server, list[str]]], connections: int, peer: str, target: float) -> Result:
    """Terra and any peer take turns, so that a machine whose speed drifts favours neither."""
    rounds = [[rate(bench, server, requests, connections) for server, requests in sides] for _ in range(bench.runs)]
    ours, *theirs = map(statistics.median, zip(*rounds))
    return more_a_second(ours, peer, theirs[0] if theirs else None, target)


def stored(cache: str, martin_options: list[str], target: float, bench: Workbench) -> Result:
    tiles = paths.stored_tiles(bench)
    sides = [
        (
            terra(bench, bench.warehouse("aligned"), "--cache", cache),
            [f"/tiles/photo/10/12N/{x}/{y}.jpg" for x, y in tiles],
        )
    ]
    if bench.with_peers:
        sides.append(
            (martin(bench, martin_options), [f"/photo/{MARTIN_ZOOM}/{x}/{GDAL_ROWS - 1 - y}" for x, y in tiles])
        )
    return race(bench, sides, 32, "Martin", target)


def rendered(choose: Callable[[Workbench], list[str]], our_path: str, their_path: str, bench: Workbench) -> Result:
    places = choose(bench)
    sides = [(terra(bench, bench.warehouse("aligned"), "--cache", "0"), [our_path.format(place) for place in places])]
    if bench.with_peers:
        sides.append((mapproxy(bench), [their_path.format(place) for place in places]))
    return race(bench, sides, 4, "MapProxy", target=4)


CASES: dict[str, Case] = {
    "stored-cached": partial(stored, "512MB", [], 2),
    "stored-uncached": partial(stored, "0", ["--cache-size", "0"], 3),
    "xyz": partial(rendered, paths.xyz_tiles, "/xyz/photo/{}.jpg", "/tiles/web/webmercator/{}.jpeg"),
    "wms": partial(
        rendered,
        paths.wms_queries,
        "/wms?{}&LAYERS=photo&FORMAT=image/jpeg",
        "/service?{}&LAYERS=utm&FORMAT=image/jpeg",
    ),
    "wms-png": partial(
        rendered, paths.wms_queries, "/wms?{}&LAYERS=photo&FORMAT=image/png", "/service?{}&LAYERS=utm&FORMAT=image/png"
    ),
}
