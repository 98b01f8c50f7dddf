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
from dataclasses import dataclass, field
from pathlib import Path

from places_data import MIN_ACCURACY, Corpus, write_grown
from places_queries import Query, Sampler
from servers import Client, Reply, percentile, started

# Exit status 3 means that some rows were rejected, and the rest are in.
IMPORTED = (0, 3)


def run_import(terra: Path, warehouse: Path, paths: list[Path]) -> dict[str, float]:
    command: list[str | Path] = [terra, "--warehouse", warehouse, "--json", "places", "import", *paths]
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in IMPORTED:
            sys.exit("the import failed")
        output.seek(0)
        report = json.load(output)
    counts = f"{report['imported']:,} rows, {report['places']:,} places"
    print(f"import: {counts}, {seconds:.1f} s, {usage.ru_maxrss // 1024} MB")
    return {"import_seconds": seconds, "import_mb": usage.ru_maxrss * 1024 / 1e6}


def ask(client: Client, path: str, parameters: dict[str, str]) -> Reply:
    return client.get(f"{path}?{urllib.parse.urlencode(parameters)}")


@contextmanager
def serving(terra: Path, warehouse: Path) -> Iterator[Client]:
    start = time.perf_counter()
    with started(lambda address: [terra, "--warehouse", warehouse, "serve", "--listen", address]) as client:
        listening = time.perf_counter() - start
        ask(client, "/api/places", {"q": "Paris"})
        answered = time.perf_counter() - start
        print(f"server: listening after {listening:.2f} s, first search answered after {answered:.2f} s")
        yield client


@dataclass
class Tally:
    """The queries of one form, or of all."""

    seconds: list[float] = field(default_factory=list)
    judged: int = 0
    right: int = 0

    def row(self, form: str) -> str:
        accuracy = f"{self.right / self.judged:.1%}" if self.judged else ""
        times = "".join(f"{1000 * percentile(self.seconds, fraction):8.2f}" for fraction in (0.5, 0.99, 1))
        return f"{form:26}{len(self.seconds):8}{accuracy:>8}{times}"


def measure(client: Client, forms: dict[str, list[Query]], show_misses: bool) -> dict[str, float]:
    """Asks each query once, in shuffled order. Gives the fraction of right first answers, and the 99th percentile."""
    # A collection over the corpus would be timed as the server's.
    gc.disable()
    shuffled = [(form, query) for form, queries in forms.items() for query in queries]
    random.Random(0).shuffle(shuffled)
    tallies = {form: Tally() for form in [*forms, "all"]}
    total = tallies["all"]
    for form, query in shuffled:
        reply = ask(client, query.path, query.parameters)
        for tally in (tallies[form], total):
            tally.seconds.append(reply.seconds)
        if query.answer is None:
            continue
        features = json.loads(reply.body)["features"]
        is_right = bool(features) and query.answer.is_met_by(features[0])
        for tally in (tallies[form], total):
            tally.judged += 1
            tally.right += is_right
        if show_misses and not is_right:
            label = features[0]["properties"]["label"] if features else None
            print(f"miss ({form}) {query.parameters}: wanted {query.answer}, got {label}")

    print(f"{'form':26}{'queries':>8}{'right':>8}{'p50 ms':>8}{'p99 ms':>8}{'max ms':>8}")
    for form, tally in tallies.items():
        print(tally.row(form))
    return {"accuracy": total.right / total.judged, "p99_seconds": percentile(total.seconds, 0.99)}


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
    if args.grow == 1 and figures["accuracy"] < MIN_ACCURACY:
        sys.exit(f"accuracy is under {MIN_ACCURACY:.0%}")


if __name__ == "__main__":
    main()
