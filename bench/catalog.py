"""A warehouse of 100,000 small scenes: loading it, changing it, and asking what it holds."""

import json
import statistics
from functools import cache, partial
from pathlib import Path

import growth
from results import Result, duration, quicker
from servers import started, terra
from workbench import Case, Timing, Workbench, read_through

SCENES = 100_000
SIDE = 64


@cache
def loaded(bench: Workbench) -> tuple[Path, Timing]:
    warehouse = bench.scratch / "catalog"
    return warehouse, bench.do(warehouse, "load", read_through(growth.scenes(bench, SIDE, SCENES)), "--vintage", "2021")


def load(bench: Workbench) -> Result:
    timing = loaded(bench)[1]
    return Result(duration(timing.seconds)).with_memory(timing.peak_mb)


def command(words: list[str], bench: Workbench) -> Result:
    return Result(duration(bench.do(loaded(bench)[0], *words).seconds))


def change(step: int, bench: Workbench) -> Result:
    """One of three steps: a scene is added among the others, withdrawn, and the withdrawal undone."""
    return Result(duration(changes(bench)[step].seconds))


@cache
def changes(bench: Workbench) -> list[Timing]:
    warehouse, added = loaded(bench)[0], growth.scenes(bench, 300, inset=9111)
    steps: list[list[str | Path]] = [["load", added, "--vintage", "2021"], ["withdraw", added], ["undo"]]
    return [bench.do(warehouse, *words) for words in steps]


def request(template: str, bench: Workbench) -> Result:
    """The first such request to a new server, which is also the first after a commit, against later ones."""
    firsts, laters = [], []
    for _ in range(bench.runs):
        with started(terra(bench, loaded(bench)[0])) as client:
            west, south, east, north = json.loads(client.get("/api/themes")[0])["themes"][0]["bounds"]
            lon, lat = (west + east) / 2, (south + north) / 2
            path = template.format(lon=lon, lat=lat, box=f"{lon},{lat},{lon + 0.02},{lat + 0.02}")
            first, *later = (client.get(path)[1] for _ in range(4))
        firsts.append(first)
        laters += later
    return quicker(statistics.median(firsts), "Later ones", statistics.median(laters))


REQUESTS = {
    "wmts-capabilities": "/wmts/WMTSCapabilities.xml",
    "wms-capabilities": "/wms?SERVICE=WMS&REQUEST=GetCapabilities",
    "areas": "/api/areas",
    "vintages-in-box": "/api/vintages?bbox={box}",
    "coverage": "/api/coverage",
    "coverage-in-box": "/api/coverage?bbox={box}",
    "coverage-at-point": "/api/coverage?lon={lon}&lat={lat}",
    "stac": "/stac/search",
    "stac-by-box": "/stac/search?bbox={box}",
    "stac-by-date": "/stac/search?datetime=2021-06-01T00:00:00Z/..",
    "stac-no-match": "/stac/search?datetime=../1999-01-01T00:00:00Z",
    "place-with-imagery": "/api/places?q={lat:.5f},{lon:.5f}",
    "status-page": "/api/status",
}

CASES: dict[str, Case] = {
    "catalog-load": load,
    **{name: partial(request, template) for name, template in REQUESTS.items()},
    "catalog-status": partial(command, ["status"]),
    "catalog-log": partial(command, ["log"]),
    **{f"catalog-{name}": partial(change, step) for step, name in enumerate(["add", "withdraw", "undo"])},
}
