#!/usr/bin/env python3
"""Measures the gazetteer: import time and memory, first-answer accuracy, and latency over HTTP.

    bench/places.py TERRA PLACES [--seed N] [--grow N] [--warehouse DIR]

PLACES holds geonames/ (cities500.zip, admin1CodesASCII.txt, countryInfo.txt) and GNIS's DomesticNames.zip.
Needs pyproj. Exits with 1 if accuracy is under 97%.
"""

import argparse
import gc
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import urllib.parse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from places_data import Corpus, write_grown
from places_queries import Query, Sampler
from servers import Client, percentile, started

LEAST_ACCURACY = 0.97


def run_import(terra: Path, warehouse: Path, paths: list[Path]) -> dict[str, float]:
    command: list[str | Path] = [terra, "--warehouse", warehouse, "--json", "places", "import", *paths]
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            sys.exit("the import failed")
        output.seek(0)
        report = json.load(output)
    print(
        f"import: {report['imported']:,} rows, {report['places']:,} places, {seconds:.1f} s, {usage.ru_maxrss // 1024} MB"
    )
    return {"import_seconds": seconds, "import_mb": usage.ru_maxrss * 1024 / 1e6}


def ask(client: Client, path: str, parameters: dict[str, str]) -> tuple[Any, float]:
    """The reply, and the milliseconds it took."""
    body, seconds = client.get(f"{path}?{urllib.parse.urlencode(parameters)}")
    return json.loads(body), seconds * 1000


@contextmanager
def serving(terra: Path, warehouse: Path) -> Iterator[Client]:
    start = time.perf_counter()
    with started(lambda address: [terra, "--warehouse", warehouse, "serve", "--listen", address]) as client:
        listening = time.perf_counter() - start
        ask(client, "/api/places", {"q": "Paris"})
        answered = time.perf_counter() - start
        print(f"server: listening after {listening:.2f} s, first search answered after {answered:.2f} s")
        yield client


def percentiles(milliseconds: list[float]) -> str:
    return "".join(f"{percentile(milliseconds, share):8.2f}" for share in (0.5, 0.99, 1))


def measure(client: Client, forms: dict[str, list[Query]], show_misses: bool) -> dict[str, float]:
    """Asks each query once, in shuffled order, and returns the share of right first answers and the slow end's time."""
    # A collection over the corpus would be timed as the server's.
    gc.disable()
    shuffled = [(form, query) for form, queries in forms.items() for query in queries]
    random.Random(0).shuffle(shuffled)
    times: dict[str, list[float]] = {form: [] for form in forms}
    verdicts: dict[str, list[bool]] = {form: [] for form in forms}
    for form, query in shuffled:
        reply, milliseconds = ask(client, query.path, query.parameters)
        times[form].append(milliseconds)
        if query.answer is not None:
            first = reply["features"][0] if reply["features"] else None
            verdicts[form].append(first is not None and query.answer.is_met_by(first))
            if show_misses and not verdicts[form][-1]:
                print(
                    f"miss ({form}) {query.parameters}: wanted {query.answer}, got {first and first['properties']['label']}"
                )
    times["all"] = [each for form in forms for each in times[form]]
    verdicts["all"] = [each for form in forms for each in verdicts[form]]
    print(f"{'form':26}{'queries':>8}{'right':>8}{'p50 ms':>8}{'p99 ms':>8}{'max ms':>8}")
    for form, right in verdicts.items():
        share = f"{sum(right) / len(right):.1%}" if right else ""
        print(f"{form:26}{len(times[form]):8}{share:>8}{percentiles(times[form])}")
    return {
        "accuracy": sum(verdicts["all"]) / len(verdicts["all"]),
        "p99_seconds": percentile(times["all"], 0.99) / 1000,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("terra", type=Path)
    parser.add_argument("places", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=200, help="queries of each form")
    parser.add_argument(
        "--grow", type=int, default=1, help="multiply the rows with made-up names; accuracy is then not judged"
    )
    parser.add_argument("--warehouse", type=Path, help="keep the warehouse here, or use the one that is here already")
    parser.add_argument("--misses", action="store_true", help="list the wrong answers")
    parser.add_argument("--figures", type=Path, help="also write the main figures here, as JSON")
    args = parser.parse_args()

    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        warehouse = args.warehouse or Path(scratch, "warehouse")
        # A child's peak memory starts from its parent's, so import before reading the corpus.
        if not warehouse.exists():
            paths = [args.places / "geonames", args.places / "DomesticNames.zip"]
            figures |= run_import(
                args.terra, warehouse, paths + write_grown(args.places, Path(scratch), args.grow, args.seed)
            )
        forms = Sampler(Corpus(args.places), args.seed).sample(args.each)
        with serving(args.terra, warehouse) as client:
            figures |= measure(client, forms, args.misses)
    if args.figures:
        args.figures.write_text(json.dumps(figures))
    if args.grow == 1 and figures["accuracy"] < LEAST_ACCURACY:
        sys.exit(f"accuracy is under {LEAST_ACCURACY:.0%}")


if __name__ == "__main__":
    main()
