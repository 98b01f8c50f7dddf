"""Holds this Terra against another binary: fresh loads must store the same tiles, and are timed in turn.

A segment is named by the hash of its bytes, and holds nothing but tiles and their keys. So two new warehouses have the
same tiles if their segments have the same names. Catalogs and commits are not compared.
"""

import csv
import os
import shutil
import statistics
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import loads
from results import duration, table_header, table_row
from workbench import Command, Workbench, read_through, segment_names

REAL_FILES = "real-files"
CASES = [*loads.CASES, "16-bit", "jpeg", "png", REAL_FILES]
HEADER = table_header(
    ["Case", "Tiles", "Best", "Its best", "Ratio", "Median", "Its median", "Ratio", "Peak memory", "Its peak memory"]
)


@dataclass(frozen=True)
class Load:
    path: Path
    options: Command = ()


@dataclass
class Contender:
    """One binary, and its figures for one case so far."""

    bench: Workbench
    #: For each run, over all of the case's loads.
    seconds: list[float] = field(default_factory=list)
    peak_mb: float = 0

    def load(self, load: Load) -> set[str]:
        """Adds a load into a new warehouse to the current run, and gives the names of its segments."""
        warehouse = self.bench.scratch / "against"
        os.sync()
        timing = self.bench.run_terra(warehouse, "load", load.path, *load.options)
        self.seconds[-1] += timing.seconds
        self.peak_mb = max(self.peak_mb, timing.peak_mb)
        segments = segment_names(warehouse)
        shutil.rmtree(warehouse)
        if not segments:
            sys.exit(f"{self.bench.terra} stored no tiles for {load.path}")
        return segments


def real_files(bench: Workbench) -> list[Load]:
    folder = bench.shared / "data"
    found = []
    with (folder / "cases.tsv").open() as table:
        for case in csv.DictReader(table, delimiter="\t"):
            options = ["--kind", case["kind"]]
            if case["crs"]:
                options += ["--crs", case["crs"]]
            found.append(Load(folder / case["path"], options))
    return found


def time_cells(ours: float, theirs: float) -> list[str]:
    """A ratio above 1 means that this Terra is the quicker."""
    return [duration(ours), duration(theirs), f"{theirs / ours:.2f}×"]


def compare(case: str, bench: Workbench, other: Path) -> bool:
    """Prints the case's row, and says whether every load gave the same tiles."""
    if case == REAL_FILES:
        read_through(bench.shared / "data")
        case_loads = real_files(bench)
    else:
        case_loads = [Load(read_through(bench.scene_folder(case)))]

    ours = Contender(bench)
    theirs = Contender(replace(bench, terra=other))
    differing: set[Path] = set()
    for run in range(bench.runs):
        ours.seconds.append(0)
        theirs.seconds.append(0)
        # They take turns to go first, so that a machine whose speed drifts favours neither.
        first, second = [ours, theirs] if run % 2 == 0 else [theirs, ours]
        for load in case_loads:
            if first.load(load) != second.load(load):
                differing.add(load.path)

    cells = [
        case,
        f"DIFFER in {len(differing)} of {len(case_loads)}" if differing else f"same in {len(case_loads)}",
        *time_cells(min(ours.seconds), min(theirs.seconds)),
        *time_cells(statistics.median(ours.seconds), statistics.median(theirs.seconds)),
        f"{ours.peak_mb:.0f} MB",
        f"{theirs.peak_mb:.0f} MB",
    ]
    print(table_row(cells), flush=True)
    for path in sorted(differing):
        print(f"other tiles: {path}", file=sys.stderr)
    return not differing
