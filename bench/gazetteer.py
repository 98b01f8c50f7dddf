"""The gazetteer's figures from places.py, with the real names and with ten times as many."""

import json
import subprocess
from functools import cache, partial

from places_data import MIN_ACCURACY
from results import Result, Verdict, duration
from workbench import ROOT, Case, Command, Workbench

# With the real names. Typing should never wait for a search.
MAX_P99_SECONDS = 0.002


@cache
def figures(grow: int, bench: Workbench) -> dict[str, float]:
    report = bench.scratch / "places.json"
    options: Command = ["--seed", str(bench.seed), "--grow", str(grow), "--figures", report]
    script: Command = ["python", "-B", ROOT / "bench" / "places.py", bench.terra, bench.shared / "data" / "places"]
    # It also fails when too few answers are right, which is for the table to show.
    subprocess.run([*script, *options], env=bench.gdal(), stdout=subprocess.DEVNULL, check=False)
    found: dict[str, float] = json.loads(report.read_text())
    report.unlink()
    return found


def importing(grow: int, bench: Workbench) -> Result:
    return Result(duration(figures(grow, bench)["import_seconds"])).with_memory(figures(grow, bench)["import_mb"])


def searching(grow: int, bench: Workbench) -> Result:
    seconds = figures(grow, bench)["p99_seconds"]
    if grow > 1:
        return Result(duration(seconds))
    return Result(duration(seconds), target=duration(MAX_P99_SECONDS), verdict=Verdict.of(seconds <= MAX_P99_SECONDS))


def accuracy(bench: Workbench) -> Result:
    fraction = figures(1, bench)["accuracy"]
    return Result(f"{fraction:.1%}", target=f"{MIN_ACCURACY:.0%}", verdict=Verdict.of(fraction >= MIN_ACCURACY))


CASES: dict[str, Case] = {
    "places-import": partial(importing, 1),
    "places-search": partial(searching, 1),
    "places-right": accuracy,
    "places-import-tenfold": partial(importing, 10),
    "places-search-tenfold": partial(searching, 10),
}
