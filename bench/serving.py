"""`terra serve` against Martin and MapProxy, over the `aligned` scene."""

import shutil
import sqlite3
import statistics
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import paths
from results import Result, more_a_second
from servers import Server, rate, terra
from workbench import Case, Workbench, run

GDAL_ZOOM = paths.COARSEST_SCALE - 10
GDAL_ROWS = paths.gdal_rows(GDAL_ZOOM)
# MBTiles needs a square grid, which GDAL's rows fit three zooms further down.
MARTIN_ZOOM = GDAL_ZOOM + 3
STORED_CONNECTIONS = 32
RENDERED_CONNECTIONS = 4


@dataclass(frozen=True)
class Contender:
    name: str
    server: Server
    requests: list[str]


def gdal_tiles(bench: Workbench) -> Path:
    """The scene as GDAL cuts it, for the peers to serve."""
    tiles = bench.scratch / "utm"
    if not tiles.exists():
        run([bench.shared / "bench" / "gdal_cut.sh", bench.scene_folder("aligned"), tiles], bench.gdal())
        for tile in list(tiles.rglob("*.jpg")):
            tile.rename(tile.with_suffix(".jpeg"))
    return tiles


def martin(bench: Workbench, options: list[str]) -> Server:
    program = bench.martin()
    file = bench.scratch / "photo.mbtiles"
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
    gunicorn = bench.gunicorn()
    settings = gdal_tiles(bench).with_name("mapproxy.yaml")
    shutil.copyfile(bench.shared / "bench" / "mapproxy.yaml", settings)
    application = f"mapproxy.wsgiapp:make_wsgi_app({str(settings)!r})"
    return lambda address: [gunicorn, "-w1", "--log-level", "warning", "-b", address, application]


def race(bench: Workbench, ours: Contender, peer: Contender | None, connections: int, min_ratio: float) -> Result:
    """Terra and any peer take turns, so that a machine whose speed drifts favours neither."""
    our_rates = []
    their_rates = []
    for _ in range(bench.runs):
        our_rates.append(rate(bench, ours.server, ours.requests, connections))
        if peer:
            their_rates.append(rate(bench, peer.server, peer.requests, connections))
    if not peer:
        return more_a_second(statistics.median(our_rates), "", None, min_ratio)
    return more_a_second(statistics.median(our_rates), peer.name, statistics.median(their_rates), min_ratio)


def stored(cache: str, martin_options: list[str], min_ratio: float, bench: Workbench) -> Result:
    tiles = paths.stored_tiles(bench)
    server = terra(bench, bench.warehouse("aligned"), "--cache", cache)
    ours = Contender("Terra", server, [f"/tiles/photo/10/12N/{x}/{y}.jpg" for x, y in tiles])
    peer = None
    if bench.with_peers:
        requests = [f"/photo/{MARTIN_ZOOM}/{x}/{GDAL_ROWS - 1 - y}" for x, y in tiles]
        peer = Contender("Martin", martin(bench, martin_options), requests)
    return race(bench, ours, peer, STORED_CONNECTIONS, min_ratio)


def rendered(choose: Callable[[Workbench], list[str]], our_path: str, their_path: str, bench: Workbench) -> Result:
    places = choose(bench)
    server = terra(bench, bench.warehouse("aligned"), "--cache", "0")
    ours = Contender("Terra", server, [our_path.format(place) for place in places])
    peer = None
    if bench.with_peers:
        peer = Contender("MapProxy", mapproxy(bench), [their_path.format(place) for place in places])
    return race(bench, ours, peer, RENDERED_CONNECTIONS, min_ratio=4)


# The number is how many times Martin's rate Terra's should be.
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
