"""A warehouse of 100,000 small scenes: loading it, changing it, and asking what it holds."""

import json
import statistics
import subprocess
from functools import cache, partial
from pathlib import Path

import growth
from results import Result, duration, quicker
from servers import started, terra
from workbench import Case, Timing, Workbench, read_through

SCENES = 100_000
SIDE = 64


def warehouse(bench: Workbench) -> Path:
    first_load(bench)
    return bench.scratch / "catalog"


@cache
def first_load(bench: Workbench) -> Timing:
    scenes = read_through(growth.scenes(bench, SIDE, SCENES))
    return bench.run_terra(bench.scratch / "catalog", "load", scenes, "--vintage", "2021")


def load(bench: Workbench) -> Result:
    timing = first_load(bench)
    return Result(duration(timing.seconds)).with_memory(timing.peak_mb)


def command(words: list[str], bench: Workbench) -> Result:
    return Result(duration(bench.run_terra(warehouse(bench), *words).seconds))


@cache
def changes(bench: Workbench) -> dict[str, Timing]:
    """A scene is added among the others and withdrawn, and the withdrawal is undone."""
    added = growth.scenes(bench, 300, inset=9111)
    return {
        "add": bench.run_terra(warehouse(bench), "load", added, "--vintage", "2021"),
        "withdraw": bench.run_terra(warehouse(bench), "withdraw", added),
        "undo": bench.run_terra(warehouse(bench), "undo"),
    }


def change(step: str, bench: Workbench) -> Result:
    return Result(duration(changes(bench)[step].seconds))


@cache
def operator_token(bench: Workbench) -> str:
    create = bench.command(warehouse(bench), "token", "create", "bench", "--operator")
    return subprocess.check_output(create, text=True).strip()


def request(template: str, bench: Workbench) -> Result:
    """The first such request to a new server, which is also the first after a commit, against later ones."""
    first_seconds = []
    later_seconds = []
    token = operator_token(bench)
    for _ in range(bench.runs):
        with started(terra(bench, warehouse(bench))) as client:
            west, south, east, north = json.loads(client.get("/api/themes").body)["themes"][0]["bounds"]
            lon = (west + east) / 2
            lat = (south + north) / 2
            path = template.format(lon=lon, lat=lat, box=f"{lon},{lat},{lon + 0.02},{lat + 0.02}", token=token)
            first_seconds.append(client.get(path).seconds)
            later_seconds += [client.get(path).seconds for _ in range(3)]
    return quicker(statistics.median(first_seconds), "Later ones", statistics.median(later_seconds))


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
    "status-page": "/api/status?token={token}",
}

CASES: dict[str, Case] = {
    "catalog-load": load,
    **{name: partial(request, template) for name, template in REQUESTS.items()},
    "catalog-status": partial(command, ["status"]),
    "catalog-log": partial(command, ["log"]),
    **{f"catalog-{step}": partial(change, step) for step in ["add", "withdraw", "undo"]},
}
