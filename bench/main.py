"""Times Terra and its peers in the same run, and prints one table row per case.

$TERRA_SHARED names the folder of benchmark material. GDAL, MapProxy and Martin are installed on first use under
~/.cache/terra; $TERRA_TOOLS (GDAL) and $TERRA_PEERS name other places. Exits 1 if a case misses its target.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import catalog
import cores
import drawing
import exports
import gazetteer
import growth
import loads
import quality
import serving
import upkeep
from results import HEADER
from workbench import ROOT, Workbench, build_terra

GROUPS = {
    "load": loads.CASES,
    "formats": loads.FORMATS,
    "quality": quality.CASES,
    "cores": cores.CASES,
    "growth": growth.CASES,
    "serve": serving.CASES,
    "draw": drawing.CASES,
    "catalog": catalog.CASES,
    "export": exports.CASES,
    "places": gazetteer.CASES,
    "upkeep": upkeep.CASES,
}
CASES = {name: case for group in GROUPS.values() for name, case in group.items()}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {group}: {' '.join(cases)}" for group, cases in GROUPS.items())
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog=f"groups and their cases:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help="cases or groups to run (default: all)")
    parser.add_argument("--terra", type=Path, help="a ready binary (default: build one)")
    parser.add_argument("--scenes", type=Path, help="where the scenes are; missing ones are generated there")
    parser.add_argument("--seed", type=int, default=0, help="changes the pixels and position of generated scenes")
    parser.add_argument("--grow", type=float, default=1.0, help="multiplies each side of generated scenes")
    parser.add_argument("--runs", type=int, default=3, help="runs of each command; the median counts (default: 3)")
    parser.add_argument("--seconds", type=int, default=5, help="length of each serving run (default: 5)")
    parser.add_argument("--no-peers", action="store_true", help="time Terra alone")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.cases if name not in CASES and name not in GROUPS]:
        parser.error(f"no such case: {', '.join(unknown)}")
    if not os.environ.get("TERRA_SHARED"):
        parser.error("set TERRA_SHARED to the folder that holds bench/make_scenes.py")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    names = [name for asked in arguments.cases or GROUPS for name in GROUPS.get(asked, [asked])]
    home = ROOT / "target" / "bench"
    home.mkdir(parents=True, exist_ok=True)
    # Not under /tmp: that is often held in memory, where an fsync is free.
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        bench = Workbench(
            terra=(arguments.terra or build_terra()).resolve(),
            shared=Path(os.environ["TERRA_SHARED"]).resolve(),
            tools=Path(os.environ["TERRA_TOOLS"]).resolve(),
            peers=Path(os.environ["TERRA_PEERS"]).resolve(),
            scenes=(arguments.scenes or home / f"scenes-{arguments.seed}-{arguments.grow}").resolve(),
            scratch=Path(scratch),
            seed=arguments.seed,
            grow=arguments.grow,
            runs=arguments.runs,
            seconds=arguments.seconds,
            with_peers=not arguments.no_peers,
        )
        print(HEADER, flush=True)
        missed = False
        for name in names:
            result = CASES[name](bench)
            print(result.row(name), flush=True)
            missed |= result.is_met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
